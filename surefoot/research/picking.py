"""From a figure's name to its cell. Code ranks the rows, and the model confirms or picks one."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any, Literal, TypeVar

from pydantic import create_model

from surefoot.audit.computations import Input
from surefoot.errors import ToolError
from surefoot.models.session import Prompt
from surefoot.research.case import Case
from surefoot.sources.statements import Figure, Figures, words, years_in
from surefoot.values.matching import find

CONFIRMED_ROWS, TABLES, TABLE_ROWS = 3, 8, 45
POSSIBLE = 0.2
"""How well a label must match a name to be put to the model."""
EVEN = 0.5
"""The chance of yes that a row needs."""
LABEL_CHARACTERS = 70
ABBREVIATION_LETTERS = 5
CLOSE = 0.75
"""The share of its letters that a misspelt word keeps."""
READER = "You read reports."
# Offered a list of similar labels, a 3B model picks by position. Singly, it tells them apart.
CONFIRM = 'A report has a row "{}". Is that the figure for "{}" as a whole? Reply Yes or No.'
PICK = "Pick one of the options. Reply in JSON."
SPELL_OUT = 'Write "{}" out in full words. Reply with those alone.'
SIGNS = {"a payment, a cost or a deduction": 1, "a loss, or a net result below zero": -1}
T = TypeVar("T")
Ranked = list[tuple[float, Figure]]


def pick(question: str, options: Mapping[str, T], case: Case) -> T:
    if len(options) == 1:
        return next(iter(options.values()))
    choice: Any = Literal[tuple(options)]
    prompt = Prompt(PICK, "\n".join([*(f"- {it}" for it in options), "", question]))
    picked: Any = case.models.ask("research", prompt, create_model("Pick", pick=(choice, ...)), 60)
    return options[picked.value.pick]


class Picker:
    """Finds a formula's inputs. Names that differ only in their year share one row."""

    def __init__(self, figures: Figures, known: Sequence[Input], case: Case) -> None:
        """`known` are those of an earlier formula, which need not be picked again."""
        self._figures, self._case = figures, case
        self._chances: dict[str, float] = {}
        cells = {(it.ref, it.column): it for it in figures.every}
        self._rows = {_item(it.name): cells[it.line, it.column] for it in known}
        self._signs = {
            it.line: -1 if it.value < 0 else 1
            for it in known
            if cells[it.line, it.column].is_bracketed
        }

    def find(self, names: Sequence[str]) -> list[tuple[Figure, Input]]:
        found = []
        for name in names:
            if (item := _item(name)) not in self._rows:
                periods = [self._periods(other) for other in names if _item(other) == item]
                self._rows[item] = self._row(name, periods, is_the_answer=len(names) == 1)
            figure = self._cell(self._rows[item], name)
            value = figure.size * self._sign(figure)
            found.append(
                (figure, Input(name=name, line=figure.ref, column=figure.column, value=value))
            )
        return found

    def _periods(self, name: str) -> set[str]:
        asked = years_in(self._case.topic)
        return years_in(name) or (asked if len(asked) == 1 else set())

    def _row(self, name: str, periods: list[set[str]], *, is_the_answer: bool) -> Figure:
        """One with a column for each of the periods."""
        wanted, in_full = self._spellings(self._figures.without_subject(name))
        first, *others = (self._figures.ranked(in_full, it) for it in periods)
        complete = [{id(it.table) for _, it in ranked} for ranked in others]
        ranked = [it for it in first if all(id(it[1].table) in tables for tables in complete)]
        if ranked and ranked[0][0] == 1 and wanted == in_full:
            return ranked[0][1]
        likely = _labelled([it for match, it in ranked if match >= POSSIBLE], CONFIRMED_ROWS)
        for figure in likely.values():
            # A variable's name may be short for a label that the question has in full.
            is_asked = words(in_full) < words(figure.label) and find(figure.label, self._case.topic)
            if is_asked or self._chance(figure, in_full) >= EVEN:
                return figure
        if ranked:
            # No label has the name's words, as "sales" lacks "revenue", so a whole table is shown.
            # The name is given as asked, in case it was spelt out wrongly.
            figure = self._from_a_table([it for _, it in ranked], wanted, is_the_answer)
            # It is taken if the ranking had it first too, or if the validator is yet to see it.
            if is_the_answer or figure.label in [it.label for it in likely.values()][:1]:
                return figure
            if any(self._chance(figure, it) >= EVEN for it in (in_full, wanted)):
                return figure
        raise ToolError(f"No table has {name}.")

    def _spellings(self, name: str) -> tuple[str, str]:
        """The name in words, with any abbreviation as the question writes it, and then in full."""
        parts = (it for it in name.split("_") if not years_in(it) and it.lower() != "fy")
        wanted = " ".join(map(self._mended, parts))
        is_short = any(
            len(it) <= ABBREVIATION_LETTERS and it.isalpha() and not self._figures.knows(it)
            for it in words(wanted)
        )
        for written in re.findall(r"\b[A-Z][A-Z&]+\b", self._case.topic):
            letters = r" ?(?:and )?".join(written.replace("&", ""))
            wanted, count = re.subn(rf"(?i)\b{letters}\b", written, wanted)
            is_short |= bool(count)
        if not is_short:
            return wanted or name, wanted
        prompt = Prompt(READER, SPELL_OUT.format(wanted))
        return wanted, self._case.models.write("research", prompt, 20).strip()

    def _mended(self, word: str) -> str:
        """A word that no label has may be short for one of the question's, or a slip for one."""
        asked = re.findall(r"\w+", self._case.topic.lower())
        if word.lower() in asked or self._figures.has_words(word):
            return word
        longer = [it for it in asked if len(word) > 2 and it.startswith(word.lower())]
        return [*longer, *get_close_matches(word, asked, 1, CLOSE), word][0]

    def _chance(self, figure: Figure, wanted: str) -> float:
        text = CONFIRM.format(figure.label[:LABEL_CHARACTERS], wanted)
        if text not in self._chances:
            chance = self._case.models.chance_of_yes("validate", Prompt(READER, text))
            self._chances[text] = chance or 0
        return self._chances[text]

    def _from_a_table(self, figures: list[Figure], wanted: str, is_the_answer: bool) -> Figure:
        tables = sorted(
            {id(it.table): it.table for it in figures}.values(), key=self._figures.merit
        )
        # A formula's inputs may stand in tables that the question calls by other names.
        tables = [it for it in tables if is_the_answer and self._figures.is_named(it)] or tables
        titled = {self._figures.title(it): it for it in tables[-TABLES:]}
        context = f"{self._case.topic}\n" * is_the_answer
        question = f'{context}Which of these tables gives "{wanted}"?'
        table = pick(question, dict(reversed(titled.items())), self._case)
        rows = sorted((it for it in figures if it.table is table), key=lambda it: it.row)
        question = f'Which of these rows is the same thing as "{wanted}"?'
        return pick(question, _labelled(rows, TABLE_ROWS), self._case)

    def _cell(self, row: Figure, name: str) -> Figure:
        cells = [
            (match, it)
            for match, it in self._figures.ranked(name, self._periods(name))
            if it.table is row.table and (it.label, it.section) == (row.label, row.section)
        ]
        if not cells:
            raise ToolError(f'The row "{row.label}" has no column for {name}.')
        best = max(match for match, _ in cells)
        left = sorted((it for match, it in cells if match == best), key=lambda it: it.column)
        if len({it.printed for it in left}) == 1:
            return left[0]
        question = f"{self._case.topic}\nWhich of these columns gives {name}?"
        return pick(question, {it.header.replace('"', "'"): it for it in left}, self._case)

    def _sign(self, figure: Figure) -> int:
        if figure.is_bracketed and figure.ref not in self._signs:
            self._signs[figure.ref] = pick(f'What is "{figure.label}"?', SIGNS, self._case)
        return self._signs[figure.ref] if figure.is_bracketed else 1


def _labelled(figures: Sequence[Figure], most: int) -> dict[str, Figure]:
    """The first figure under each of the first so many labels."""
    options: dict[str, Figure] = {}
    for figure in figures:
        label = figure.label[:LABEL_CHARACTERS].replace('"', "'") or "(no label)"
        if len(options) < most and label.lower() not in map(str.lower, options):
            options[label] = figure
    return options


def _item(name: str) -> frozenset[str]:
    return frozenset(words(name) - years_in(name) - {"fy"})
