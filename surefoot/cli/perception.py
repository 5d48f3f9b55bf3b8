"""Perception for `read` and `index`, which start a model only if a file needs one."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from surefoot.errors import ModelUnavailable, SurefootError
from surefoot.home import private_folder
from surefoot.models.session import Session
from surefoot.readers.media.cache import FolderMemo
from surefoot.readers.perception import Perception
from surefoot.settings import Settings
from surefoot.stop import Stop


@contextmanager
def lazy_perception(settings: Settings, *, yes: bool) -> Iterator[Perception]:
    stop = Stop()
    with ExitStack() as stack:

        @cache
        def start() -> Session | SurefootError:
            from surefoot.models.connect import connect

            try:
                backends = stack.enter_context(connect(settings, yes=yes))
            except SurefootError as error:
                return error
            return Session(backends, settings.call_deadline, stop)

        def models() -> Session:
            if isinstance(started := start(), SurefootError):
                raise ModelUnavailable(str(started)) from started
            return started

        memo = FolderMemo(private_folder(settings.home, "transcripts"))
        yield Perception(settings, models, memo, stop, "agreed" if yes else "ask")
