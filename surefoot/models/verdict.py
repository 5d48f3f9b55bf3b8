"""Reading a yes or a no, and its probability, from a short reply."""

import math
import re

from surefoot.models.backend import Completion

_FIRST_WORD = re.compile(r"[\W_]*(yes|no)(?![^\W_])", re.IGNORECASE)


def says_yes(text: str) -> bool | None:
    """None if the first word is neither yes nor no."""
    word = _FIRST_WORD.match(text)
    return word[1].lower() == "yes" if word else None


def probability_of_yes(reply: Completion) -> float | None:
    """The probability that the model put on any spelling of yes, where its first word stands.

    Probability on every other token counts against a yes, as does any that the server left out.
    None if the log-probabilities do not cover a first word that is a yes or a no.
    """
    word = _FIRST_WORD.match("".join(token for token, _ in reply.logprobs))
    if not word:
        return None
    places = tokens_within(reply, *word.span(1))
    chosen = reply.logprobs[places[0]][0]
    rivals = reply.top_logprobs[places[0]] if reply.top_logprobs else []
    chances = [math.exp(p) for token, p in rivals if token != chosen and says_yes(token)]
    if says_yes(word[1]):
        chances.append(math.exp(sum(reply.logprobs[place][1] for place in places)))
    return min(1.0, sum(chances))


def tokens_within(reply: Completion, start: int, end: int) -> list[int]:
    """The places in `reply.logprobs` of the tokens that overlap a span of their joined text."""
    places, position = [], 0
    for place, (token, _) in enumerate(reply.logprobs):
        if position < end and position + len(token) > start:
            places.append(place)
        position += len(token)
    return places
