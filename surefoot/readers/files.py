"""From a path to an attachment."""

from pathlib import Path

from surefoot.errors import UnreadableFile
from surefoot.results import Attachment

MAX_FILE_BYTES = 200_000_000


def load_attachment(path: Path) -> Attachment:
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise UnreadableFile(f"{path} is not a file. For a folder, run: surefoot index FOLDER")
        if size > MAX_FILE_BYTES:
            raise UnreadableFile(
                f"{path} is {size // 10**6} MB, over the limit of {MAX_FILE_BYTES // 10**6} MB."
                " Split it."
            )
        return Attachment(path.name, path.read_bytes())
    except OSError as error:
        raise UnreadableFile(f"Cannot read {path}: {error.strerror}.") from error
