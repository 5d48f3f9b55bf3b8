import shutil
import subprocess

import pytest
import yaml

from surefoot.course import showcase
from surefoot.errors import SurefootError, UsageError
from surefoot.home import CHECKOUT
from tests.standins.hub import TOKEN


@pytest.fixture
def clone(tmp_path, monkeypatch):
    root = tmp_path / "clone"
    shutil.copytree(CHECKOUT / "deploy" / "showcase", root / "deploy" / "showcase")
    write(root, "runner.py", "README.md", "nodes/plan.py", "docs/course.md")
    monkeypatch.setattr(showcase, "CHECKOUT", root)
    return root


def write(root, *names, text="text"):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


def staged(folder):
    showcase.stage(folder)
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_the_code_goes_and_nothing_private_does(clone, tmp_path, monkeypatch):
    monkeypatch.setenv("SUREFOOT_HOME", str(clone / "surefoot" / "home"))
    write(clone, ".env", "surefoot.yaml", ".local/a.py", "answers.jsonl", "nodes/.env")
    write(clone, "surefoot/home/attachments/task.py", "docs/.notes/a.md", "nodes/task.xlsx")
    space = tmp_path / "space"
    assert staged(space) == {
        "README.md",
        "index.html",
        "runner.py",
        "nodes/plan.py",
        "docs/course.md",
    }
    front_matter = yaml.safe_load((space / "README.md").read_text("utf-8").split("---")[1])
    assert front_matter["sdk"] == "static" and (space / front_matter["app_file"]).is_file()
    assert len(front_matter["short_description"]) <= 60


def test_links_are_not_followed(clone, tmp_path):
    write(tmp_path, "private/a.py")
    try:
        (clone / "nodes" / "a.py").symlink_to(tmp_path / "private" / "a.py")
        (clone / "graph").symlink_to(tmp_path / "private", target_is_directory=True)
    except OSError:
        pytest.skip("This account may not create links.")
    assert not [name for name in staged(tmp_path / "space") if name.endswith("a.py")]


@pytest.mark.parametrize("secret", [TOKEN, "key-for-the-service", "key-for-a-provider"])
def test_a_secret_in_the_code_stops_everything(clone, tmp_path, secret):
    dotenv = "SUREFOOT_API_KEYS=other,key-for-the-service\nPROVIDER_KEY=key-for-a-provider"
    write(tmp_path, ".env", text=dotenv)
    write(clone, "nodes/plan.py", text=f'KEY = "{secret}"')
    with pytest.raises(SurefootError, match=r"nodes/plan\.py") as raised:
        showcase.stage(tmp_path / "space")
    assert secret not in str(raised.value) and not (tmp_path / "space").exists()


def test_a_folder_that_holds_anything_is_refused(clone):
    with pytest.raises(UsageError, match="not empty"):
        showcase.stage(clone)


@pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="Needs Git's list of files.")
def test_every_file_that_the_program_needs_is_staged(tmp_path):
    command = ["git", "ls-files", "runner.py", "state.py", "graph", "nodes", "surefoot"]
    tracked = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=True)
    assert set(tracked.stdout.split()) - staged(tmp_path / "space") == set()
