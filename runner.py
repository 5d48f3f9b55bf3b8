"""The `surefoot` command. In a clone: uv run runner.py --help"""

from surefoot.cli.main import main

if __name__ == "__main__":
    main()
