"""What the language of a document says about the figures in its tables."""

import re

from surefoot.sources.source import Passage, Source, Table

_SAMPLE_CHARACTERS = 20_000
_WITH_A_DECIMAL_POINT = re.compile(
    r"(?i)\b(?:the|and|of|with|from|for|by|this|that|are|were|which)\b|[぀-ヿ一-鿿가-힣]{2}"
)
"""Common words of English, and any of Chinese, Japanese or Korean."""
_CHARACTERS_PER_WORD = 150
"""English prose has one of those words in about every 30 characters."""


def with_decimal_mark(source: Source) -> Source:
    """Sets `Table.decimal_mark` where the prose is in a language that writes one and a half as
    1.5, so that `12,400` in a table of it is twelve thousand four hundred."""
    if not source.tables:
        return source
    texts = [it.text[:_SAMPLE_CHARACTERS] for it in source.blocks[:500] if isinstance(it, Passage)]
    prose = " ".join(texts)[:_SAMPLE_CHARACTERS]
    if len(_WITH_A_DECIMAL_POINT.findall(prose)) * _CHARACTERS_PER_WORD <= len(prose):
        return source
    blocks = [
        it.model_copy(update={"decimal_mark": "."}) if isinstance(it, Table) else it
        for it in source.blocks
    ]
    return source.model_copy(update={"blocks": blocks})
