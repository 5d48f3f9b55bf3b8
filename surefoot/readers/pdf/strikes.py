"""Text that a line is drawn through."""

from bisect import bisect

from surefoot.readers.pdf.geometry import Rule, Word, text_of
from surefoot.readers.runs import struck_out


def with_strikes(words: list[Word], level: list[Rule]) -> tuple[list[Word], list[Rule]]:
    """The words, with those that are struck out marked, and the rules that are left."""
    if not level:
        return words, level
    order = sorted(
        (word.middle, word.left, index) for index, word in enumerate(words) if not word.turn
    )
    marked: dict[int, Word | None] = {}
    left = []
    for rule in level:
        near = order[bisect(order, (rule.at - 3,)) : bisect(order, (rule.at + 3,))][:500]
        hit = sorted((x, n) for _, x, n in near if _is_through(rule, words[n]))
        struck = [words[index] for _, index in hit]
        # A chart's grid also runs through words, but does not start and end with them.
        if not struck or not _is_flush(rule, struck):
            left.append(rule)
        elif not any(index in marked for _, index in hit):
            marked |= dict.fromkeys(index for _, index in hit)
            text, first, last = text_of(struck), struck[0], struck[-1]
            start = _letters(first, rule.start - first.left)
            end = len(text) - _letters(last, last.right - rule.end)
            text = text[:start] + struck_out(text[start:end]) + text[end:]
            marked[hit[0][1]] = struck[0]._replace(text=text, right=struck[-1].right)
    return [kept for n, word in enumerate(words) if (kept := marked.get(n, word))], left


def _is_through(rule: Rule, word: Word) -> bool:
    covered = min(rule.end, word.right) - max(rule.start, word.left)
    return abs(rule.at - word.middle) < 0.2 * word.height and covered > min(
        (word.right - word.left) / 2, 0.35 * word.height
    )


def _letters(word: Word, width: float) -> int:
    """About how many characters take up that width."""
    return max(round(len(word.text) * width / max(word.right - word.left, 1)), 0)


def _is_flush(rule: Rule, words: list[Word]) -> bool:
    is_text = any(character.isalnum() for word in words for character in word.text)
    slack = 0.6 * words[0].height
    return is_text and words[0].left - rule.start < slack and rule.end - words[-1].right < slack
