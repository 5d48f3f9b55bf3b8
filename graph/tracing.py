"""Traces hold private text, so only Surefoot's own setting can send them to LangSmith."""

from contextlib import AbstractContextManager

import langsmith

from surefoot.settings import Settings


def tracing(settings: Settings) -> AbstractContextManager[None]:
    # Process-wide, since model calls run in threads that inherit no context.
    langsmith.configure(enabled=settings.tracing)
    return langsmith.tracing_context(enabled=settings.tracing)
