"""The faithful model for whole research tasks.

It has habits, not answers. A habit is a pattern and what to do when the prompt shows it; every
value that it uses is a group of that pattern. With no habit that applies, it fails the task.
"""

import re

from tests.standins.brains import Seen, plan, saying, turn


class Scholar:
    def __init__(self, *habits, check=None, perceive=None, planned=None):
        """`habits` run from the first step to the last; the last that applies is taken.
        `check` is the pattern, or function, by which it answers afresh as the validator."""
        self.habits, self.check, self.perceive, self.planned = habits, check, perceive, planned

    def __call__(self, body):
        seen = Seen(body)
        if seen.schema is None:
            return self.perceive(body)
        if seen.schema == "Plan":
            return self.planned or plan()
        if seen.schema == "Turn":
            return self._turn(seen)
        if seen.schema in ("FreshAnswer", "Review"):
            evidence = seen.text.rpartition("\nQuestion: ")[0]
            if callable(self.check):
                return saying(seen, self.check(seen.text))
            found = re.search(self.check, evidence, re.DOTALL)
            return saying(seen, found[found.re.groups] if found else "")
        return saying(seen, "")

    def _turn(self, seen):
        for pattern, act in reversed(self.habits):
            if found := re.search(pattern, seen.text):
                start = seen.text.rfind("\n", 0, found.end()) + 1
                number = re.match(r"\[(\d+)\] ", seen.text[start:])
                reply = act(found, int(number[1]) if number else None)
                assert f"\n{reply['action']['tool']} - " in seen.system, "that tool is not on offer"
                return reply
        raise AssertionError(f"Nothing in this prompt tells the next step:\n{seen.text}")


def call(tool, note=False, **arguments):
    """Arguments may hold `\\1` and so on. With `note`, the matched line is noted as a fact."""

    def act(found, line):
        filled = {k: found.expand(v) if isinstance(v, str) else v for k, v in arguments.items()}
        if tool in ("final_answer", "python_interpreter"):
            filled["lines"] = [line] if line else []
        return turn(tool, [(found[0], [line])] if note else [], **filled)

    return act


def search(query, note=False):
    return call("web_search", note, query=query)


def visit(url=r"\1", note=False, **arguments):
    return call("visit_webpage", note, url=url, **arguments)


def final(answer=r"\1", inference=""):
    return call("final_answer", answer=answer, inference=inference)


START = "Question: "
OUTPUT = r"# Output of call \d+\n(?:\[\d+\] .*\n)?\[\d+\] (.*)(?=\n[^\[])"


def result_for(title):
    """The address of a search result."""
    return rf"# {title}, (http[^\s,]+), search result"
