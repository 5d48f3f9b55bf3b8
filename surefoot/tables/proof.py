"""How much it takes to prove that a row is a total, and to suspect one that does not add up."""

from collections.abc import Mapping

from surefoot.tables.reading import Gravity
from surefoot.tables.row_traits import RowTraits
from surefoot.tables.sums import Match

LIKELY = 1.5
"""The `Match.evidence` that proves a row whose label only hints at a total."""
STRONG = 3.0
"""Proves a pattern of rows without labels, or a labelled row that looks like a record."""
BEYOND_CHANCE = 4.5
"""Holds when a row is tried against every run of rows above it, wherever that begins."""

_STATING = ("total", "named total", "balance")
"""The labels that say outright that a row is worked out from others."""


def is_proof(traits: RowTraits, match: Match) -> bool:
    """The less a row looks like a total, and the more ways were tried, the more it takes."""
    n, word, evidence = match.row, traits.words.get(match.row), match.evidence
    filled, is_difference = len(traits.figures.filled(n)), match.operation == "difference"
    is_most = len(match.columns) * 2 >= filled and match.parts > 1
    if n in traits.formulas:
        # `Other`, worked out as a given total less the rows between, is one of its parts.
        is_given = traits.words.get(match.span[0]) in _STATING and not match.from_a_total
        return bool(word) or not (is_difference and is_given)
    if is_difference and not (word == "result" or (word in _STATING and match.from_a_total)):
        return False
    if word == "total" and n == traits.rows[-1] and not match.is_group:
        return False
    if word in (None, "part", "statistic") and n not in traits.nameless:
        is_strong = len(match.columns) > 1 and evidence >= BEYOND_CHANCE
        return is_strong and is_most and not traits.is_record(n)
    is_bracket = word == "balance" and word in map(
        traits.words.get, (match.span[0], match.span[-1])
    )
    if traits.own_words(n) > (word is None) and not (is_bracket and match.evidence >= LIKELY / 2):
        return is_most and evidence >= STRONG and len(match.columns) > (word != "total")
    is_dated = traits.has_a_date(n) and word not in ("total", "balance")
    is_dated &= traits.words.get(match.span[0]) != "balance" or word != "whole"
    if not match.is_group or (is_dated and traits.repeats[traits.label(n)] == 1):
        needed = STRONG if match.is_group else BEYOND_CHANCE
        return is_most and evidence >= needed and not (is_dated and is_difference)
    if is_difference:
        return is_most and (match.from_a_total or evidence >= LIKELY)
    if word in _STATING or (word is None and len(traits.nameless) > 2):
        # A year that is repeated from the one row above is not its sum.
        return len(match.columns) >= filled or (is_most if word is None else match.parts > 1)
    if word == "mean":
        columns = [traits.figures.columns[c] for c in match.columns]
        varies = any(column[n] != column[match.span[0]] for column in columns)
        is_apart = traits.is_set_apart(n) or traits.repeats[traits.label(n)] > 1
        return is_most and varies and (match.from_a_total or (is_apart and evidence >= LIKELY))
    is_usual = traits.repeats[traits.label(n)] > 1 or (
        traits.is_outside(n) and not traits.has_a_name(n)
    )
    return is_most and (is_usual or evidence >= LIKELY)


def is_near_proof(traits: RowTraits, match: Match) -> bool:
    is_most = len(match.columns) * 2 >= len(traits.figures.filled(match.row))
    return match.is_group and match.parts > 1 and is_most and match.evidence >= LIKELY


def suspicion(traits: RowTraits, n: int, proven: Mapping[int, Match]) -> Gravity | None:
    """How strongly a row that does not add up still says that it is not data."""
    word, is_own, repeats = (
        traits.words.get(n),
        traits.own_words(n),
        traits.repeats[traits.label(n)],
    )
    if word == "total":
        return "mild" if is_own and repeats == 1 and not traits.is_large(n) else "grave"
    if n in traits.formulas:
        is_suspect = bool(word) or traits.is_outside(n)
    elif word == "balance":
        is_suspect = not is_own or repeats < 3
    elif word == "named total":
        has_peers = any(traits.words.get(it) == word for it in proven) and repeats < 3
        is_large = repeats < 3 and not traits.has_a_date(n) and traits.is_large(n)
        is_suspect = not is_own and (traits.has_gaps(n) or has_peers or is_large)
    elif is_own or repeats > 2:
        is_suspect = False
    elif word in ("mean", "statistic"):
        is_name = traits.label(n) == "max" and not {n - 1, n + 1} & traits.words.keys()
        is_last = traits.is_below(n) and (word == "statistic" or traits.lies_within(n))
        is_suspect = not is_name and (is_last or traits.has_gaps(n))
    elif word == "result":
        is_suspect = n - 1 in proven and not traits.has_a_date(n)
    else:
        is_suspect = traits.is_outside(n) and traits.is_large(n, by_sum=traits.has_a_name(n))
    return "grave" if is_suspect else None
