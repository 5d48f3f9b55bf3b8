"""Whether a file still says what the index holds, and reading it again if not."""

import hashlib
import os
import stat
from functools import lru_cache
from pathlib import Path
from typing import Literal, NoReturn

from surefoot.corpus import files
from surefoot.corpus.database import connect
from surefoot.errors import ModelError, SurefootError
from surefoot.readers.files import MAX_FILE_BYTES, load_attachment
from surefoot.results import Attachment
from surefoot.settings import Settings
from surefoot.stop import Stop

State = Literal["same", "changed", "gone"]
REREAD_BYTES = 5_000_000
"""How many bytes of changed files one search reads again. The rest is left to `index`."""
LOCK_SECONDS = 2.0


def state_of(file: files.Known) -> State:
    try:
        # A link put in the file's place may lead to what the user never offered.
        status = os.lstat(file.path)
        if not stat.S_ISREG(status.st_mode):
            return "gone"
        stamp = files.stamp_of(status)
        if stamp == file.stamp:
            return "same"
        may_be_same = status.st_size <= MAX_FILE_BYTES
        return "same" if may_be_same and _digest(file.path, stamp) == file.digest else "changed"
    except OSError:
        return "gone"


@lru_cache(maxsize=10_000)
def _digest(path: str, stamp: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Rereader:
    """Reads changed files during one search. It starts no model, and does not wait for `index`."""

    def __init__(self, settings: Settings, database: Path) -> None:
        self._settings, self._database = settings, database
        self._bytes_left = REREAD_BYTES

    def reread(self, file: files.Known) -> bool:
        from surefoot.corpus.reading import read_chunks
        from surefoot.readers.perception import Perception

        wanted_a_model = False

        def no_model() -> NoReturn:
            nonlocal wanted_a_model
            wanted_a_model = True
            raise ModelError("A search starts no model.")

        try:
            status = os.lstat(file.path)
            if status.st_size > self._bytes_left or os.path.realpath(file.path) != file.path:
                return False
            self._bytes_left -= status.st_size
            data = load_attachment(Path(file.path)).data
            attachment = Attachment(file.name.rpartition("/")[2], data)
            perception = Perception(self._settings, no_model, {}, Stop())
            chunks, notes = read_chunks(attachment, file.name, perception)
        except (OSError, SurefootError):
            return False
        if wanted_a_model or not chunks:
            return False
        try:
            with connect(self._database, LOCK_SECONDS) as db:
                db.execute("BEGIN IMMEDIATE")
                # `--forget` may have taken it out meanwhile.
                for still in files.known(db, "path = ?", [os.fsencode(file.path)]):
                    stamp, digest = files.stamp_of(status), files.digest_of(data)
                    files.put(db, file.path, file.name, stamp, digest, chunks, notes)
                    files.keep_columns(db, still.id)
                db.commit()
        except SurefootError:
            self._bytes_left = -1
            return False
        return True
