"""Whether Hugging Face, or a mirror that holds only some models, serves a model by name.

It asks with the Hub's own client, so a fault in our downloading fails a test and skips none.
"""

import subprocess
import sys

_REFUSED = 3


def is_served(name):
    """In a child process, since tests have no network."""
    asked = subprocess.run(
        [sys.executable, "-P", __file__, name.removeprefix("hf:")], capture_output=True, text=True
    )
    assert asked.returncode in (0, _REFUSED), asked.stderr
    return asked.returncode == 0


if __name__ == "__main__":
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HfHubHTTPError

    try:
        snapshot_download(sys.argv[1], allow_patterns="config.json")
    except OSError as error:
        cause = error if isinstance(error, HfHubHTTPError) else error.__cause__
        if isinstance(cause, HfHubHTTPError) and cause.response.status_code in (403, 404):
            sys.exit(_REFUSED)
        raise
