"""Answers exact-match questions with evidence that code has checked, or abstains.

>>> surefoot.ask("Who designed it?", files=["lighthouse.md"]).answer
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from surefoot.client import Client, ask, extract
    from surefoot.errors import SurefootError
    from surefoot.results import Attachment, Document, Result, Step

__all__ = ["Attachment", "Client", "Document", "Result", "Step", "SurefootError", "ask", "extract"]
_HOMES = {"Client": "client", "ask": "client", "extract": "client", "SurefootError": "errors"}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'surefoot' has no attribute {name!r}")
    return getattr(import_module(f"surefoot.{_HOMES.get(name, 'results')}"), name)
