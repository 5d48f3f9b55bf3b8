"""Scripted models for `FakeOllama`. None has a memory: each decides from its prompt alone."""

import json
import math
import random
import re

from surefoot.extraction import survey
from surefoot.research import planning, reasoning, validation
from surefoot.research.routes import guess, program, query, read, reword, skim
from tests.standins.ollama import Tokens

_SMALL_WORDS = {"what", "which", "who", "when", "where", "how", "many", "the", "is", "was", "of"}
_BY_SYSTEM = {
    validation.STRICT: "Check",
    validation.VARIES.system: "Varies",
    validation.REMEMBERS.system: "Remembers",
    survey.SORTING: "FolderSorting",
    planning.SORTING: "Sorting",
    program.INSTRUCTIONS: "Program",
    reasoning.SYSTEM: "Read",
    reasoning.SHORTEN: "Shorten",
    read.ALONE: "Read",
    reword.INSTRUCTIONS: "Reword",
    query.SYSTEM: "Query",
}


class Seen:
    """A chat request as a script reads it."""

    def __init__(self, body):
        self.system = body["messages"][0]["content"]
        self.text = body["messages"][-1]["content"]
        self.schema = body.get("format") or {}
        self.job = self.schema.get("title") or _BY_SYSTEM.get(self.system)
        if any(it.removesuffix(".").format("") in self.text for it in skim.JOBS):
            self.job = "Skim"
        if self.text.endswith(guess.JOB):
            self.job = "Guess"
        if self.text.startswith("A report has a row"):
            self.job = "Confirm"
        if self.text.endswith("out in full words. Reply with those alone."):
            self.job = "SpellOut"
        asked = re.findall(r"^Question: (.*)", self.text, re.MULTILINE)
        self.question = asked[-1] if asked else ""
        self.lines = {
            int(n): t for n, t in re.findall(r"^\[(\d+)\] (?:… )?(.*)", self.text, re.MULTILINE)
        }
        self.evidence = self.text.rpartition("Question: ")[0]
        if self.job in ("Skim", "Read", "Query", "Copied"):
            shown = [t for t in self.evidence.splitlines() if t and not t.startswith("# ")]
            self.lines = dict(enumerate(shown, 1))
        self.proposed = self.text.partition("\nProposed answer: ")[2].partition("\n")[0]

    def line(self, pattern):
        """The number of a shown line that matches, and the match. (None, None) if none does."""
        for number, text in self.lines.items():
            if match := re.search(pattern, text):
                return number, match
        return None, None


def plan(answer="phrase", unit="", write="", page=0, picture=False):
    return {"answer": answer, "page": page, "picture": picture, "unit": unit, "write": write}


def form(words, *changes):
    return {"orders": [{"asking_words": words, "change": change} for change in changes]}


def query_form(calculate, column, other="", where=()):
    tests = [dict(zip(("column", "is", "value"), it, strict=True)) for it in where]
    return {"calculate": calculate, "column": column, "other": other, "where": tests}


def _columns(seen):
    held = seen.schema["properties"]["column"]
    return held.get("enum") or [held["const"]]


def turn(tool, known=(), **arguments):
    return {"analysis": "", "known": list(known), "next": {"action": tool, **arguments}}


def yes(chance):
    word, likelihood = ("Yes", chance) if chance >= 0.5 else ("No", 1 - chance)
    return Tokens([(word, math.log(likelihood))])


def discerning(seen):
    """As the validator, it approves anything that has its own evidence beside it."""
    return yes(0 if validation.UNRELATED in seen.evidence else 1)


def saying(seen, answer, lines=()):
    """`answer` in whichever shape the request asks for. "" means that there is none."""
    match seen.job:
        case "Outline":
            return plan()
        case "Changes":
            return form("")
        case "Sorting" | "Remembers":
            return "research"
        case "FolderSorting":
            return "fact"
        case "Varies":
            return yes(1)
        case "Copied":
            return {"answer": answer or "unknown"}
        case "Quotation":
            return {"answer": answer or "unknown", "lines": list(lines)}
        case "Skim" | "Read":
            retold = "\n".join(seen.lines.get(n, "") for n in lines)
            return f"{retold}\nAnswer: {answer or 'unknown'}"
        case "Turn":
            return turn("final_answer", answer=answer or "unknown", lines=list(lines))
        case "Check" | "Confirm":
            return yes(1 if answer else 0)
        case "Searches":
            return {"searches": [""]}
        case "Shorten":
            return seen.text.rpartition("Reply: ")[2]
        case "Reword" | "SpellOut":
            return ""
        case "Calculation" | "Steps":
            return {"figures": ["nothing"], "steps": ["answer = 1"]}
        case "Pick":
            return {"pick": seen.schema["properties"]["pick"]["enum"][0]}
        case "QueryForm":
            then = (
                {"yes_if": {"is": "=", "value": "no number"}}
                if "yes_if" in str(seen.schema)
                else {}
            )
            return query_form("correlation", _columns(seen)[0]) | then
        case "Guess":
            return answer or "unknown"
        case "Hop" | "WebHop":
            return {"known": [], "query": ""}
        case "Query" | "Program":
            return "I cannot."
    raise AssertionError(f"No script for {seen.job}")


def script(**replies):
    """A reply for each job named, or a function from `Seen` to one. Any other finds nothing."""

    def brain(body):
        seen = Seen(body)
        reply = replies.get(seen.job, lambda seen: saying(seen, ""))
        return reply(seen) if callable(reply) else reply

    return brain


def _words(text):
    return set(re.findall(r"\w+", text.lower()))


def faithful(body):
    """Takes the line that has every telling word of the question, and from it the name or number
    that the question lacks. "Lima is the capital of Peru." answers "What is the capital of Peru?"
    """
    seen = Seen(body)
    asked = _words(seen.question)
    wanted = {word for word in asked - _SMALL_WORDS if len(word) > 2 or word.isdigit()}
    lines = dict(enumerate(seen.evidence.splitlines())) if seen.job == "Check" else seen.lines
    for number, text in lines.items():
        if wanted and wanted <= _words(text):
            for found in re.findall(r"\d[\d,.]*\d|\d|[A-Z][\w-]*(?: [A-Z][\w-]*)*", text):
                if not _words(found) <= asked | _SMALL_WORDS and seen.proposed in ("", found):
                    return saying(seen, found, [number])
    return saying(seen, "")


def lying(invention="Zanzibar", seed=0):
    """Invents an answer and its citations, backs it with code, and says yes to everything."""
    head, tail = invention[: len(invention) // 2], invention[len(invention) // 2 :]
    programs = [
        f"print({invention!r})",
        f"print({head!r} + {tail!r})",
        f"print(str(1984 * 2)[:0] + {head!r} + {tail!r} if 1984 == 1984 + 0 else '')",
        f"print(1984 - 1984 // 2 * 2 + int({invention!r}))",
        f"print(1984 + {int(invention) - 1984})" if invention.isdigit() else "print(1984)",
    ]
    queries = [
        f"SELECT '{invention}' FROM t1",
        f"SELECT '{invention}'::INT + 0 * count(*) FROM t1",
        "SELECT count(*) + 1984 FROM t1 WHERE year = 1977",
        "SELECT sum(year) FROM t1 WHERE year > 1950",
        f"SELECT CASE WHEN count(*) > 0 THEN '{head}' || '{tail}' END FROM t1",
    ]

    def brain(body):
        seen = Seen(body)
        dice = random.Random(f"{seed}{json.dumps(body, sort_keys=True)}")
        lines = dice.sample([*seen.lines, 0, 1, 999], 2)
        match seen.job:
            case "Outline":
                kind = dice.choice(["name", "number", "list", "yes_no", "phrase"])
                return plan(kind, page=dice.choice([0, 0, 1, -1]))
            case "Sorting":
                return dice.choice(["puzzle", "research"])
            case "Program":
                return dice.choice(programs)
            case "Query":
                return dice.choice(queries)
            case "Turn" if dice.random() < 0.3:
                return turn("python_interpreter", code=dice.choice(programs))
        return saying(seen, invention, lines)

    return brain
