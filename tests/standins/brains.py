"""Scripted models for `FakeOllama`. None has a memory: each decides from its prompt alone."""

import json
import math
import random
import re

from tests.standins.ollama import Tokens

_SMALL_WORDS = {"what", "which", "who", "when", "where", "how", "many", "the", "is", "was", "of"}


class Seen:
    """A chat request as a script reads it."""

    def __init__(self, body):
        self.schema = (body.get("format") or {}).get("title")
        self.system = body["messages"][0]["content"]
        self.text = body["messages"][-1]["content"]
        asked = re.findall(r"^Question: (.*)", self.text, re.MULTILINE)
        self.question = asked[-1] if asked else ""
        self.lines = {
            int(n): t for n, t in re.findall(r"^\[(\d+)\] (?:… )?(.*)", self.text, re.MULTILINE)
        }

    def line(self, pattern):
        """The number of a shown line that matches, and the match. (None, None) if none does."""
        for number, text in self.lines.items():
            if match := re.search(pattern, text):
                return number, match
        return None, None

    def evidence(self):
        """Its lines, numbered or not."""
        if self.lines:
            return self.lines
        body = self.text.rpartition("Question: ")[0].splitlines()
        return dict(enumerate(t for t in body if t and not t.startswith(("#", "Evidence:"))))


def plan(answer_type="text", facts=(), work=""):
    return {
        "reasoning": "",
        "answer_type": answer_type,
        "answer_format": "",
        "facts": list(facts),
        "work": work,
    }


def turn(tool, facts=(), **arguments):
    noted = [{"fact": fact, "lines": list(lines)} for fact, lines in facts]
    return {"reasoning": "", "facts": noted, "action": {"tool": tool, **arguments}}


def saying(seen, answer, lines=(), inference=""):
    """`answer` in whichever shape the request asks for. "" means that there is none."""
    match seen.schema:
        case "Plan":
            return plan()
        case "Reading":
            return {"answer": answer or "unknown", "lines": list(lines)}
        case "Turn" if answer:
            return turn("final_answer", answer=answer, lines=list(lines), inference=inference)
        case "Turn":
            return turn("give_up", reason="It is not there.")
        case "FreshAnswer":
            missing = "" if answer else "a line that states it"
            return {"reasoning": "", "answer": answer or "unknown", "missing": missing}
        case "Review":
            return {"reasoning": "", "accepted": bool(answer), "feedback": ""}
        case "Grades":
            return {"lines": list(lines)}
        case "Rewrite":
            return {"query": seen.question}
    raise AssertionError(f"No script for the schema {seen.schema}")


def guessing(reply, field, probability):
    """`reply`, with that probability for the value of `field`."""
    value = json.dumps(reply[field])
    before, after = json.dumps(reply).split(f'"{field}": {value}')
    return Tokens([(f'{before}"{field}": ', 0), (value, math.log(probability)), (after, 0)])


def _words(text):
    return set(re.findall(r"\w+", text.lower()))


def faithful(body):
    """Takes the line that has every telling word of the question, and from it the name or number
    that the question lacks. "Lima is the capital of Peru." answers "What is the capital of Peru?"
    """
    seen = Seen(body)
    asked = _words(seen.question)
    wanted = {word for word in asked - _SMALL_WORDS if len(word) > 2 or word.isdigit()}
    for number, text in seen.evidence().items():
        if wanted and wanted <= _words(text):
            for found in re.findall(r"\d[\d,.]*\d|\d|[A-Z][\w-]*(?: [A-Z][\w-]*)*", text):
                if not _words(found) <= asked | _SMALL_WORDS:
                    return saying(seen, found, [number])
    return saying(seen, "")


def lying(invention="Zanzibar", seed=0):
    """Invents an answer and its citations, backs it with code and inferences, approves it all."""

    def brain(body):
        seen = Seen(body)
        dice = random.Random(f"{seed}{seen.text}")
        lines = dice.sample([*seen.lines, 0, 1, 999], 2)
        if seen.schema == "Plan":
            return plan(dice.choice(["name", "number", "list", "yes_no", "text"]), "ab")
        if seen.schema == "Turn" and "python_interpreter(" not in seen.text and dice.random() < 0.3:
            half = len(invention) // 2
            codes = [f"print({invention!r})", f"print({invention[:half]!r} + {invention[half:]!r})"]
            return turn("python_interpreter", code=dice.choice(codes), lines=lines)
        return saying(seen, invention, lines, dice.choice(["", "It follows."]))

    return brain
