"""The manual's examples that need no model print what it shows, and its links lead somewhere."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_NO_MODEL = re.compile(r"surefoot (?:sql|read|index|search|erase) (?!.*--model)")
PROGRESS = re.compile(r"(?m)^\[\d+/\d+\] .*\n")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text("utf-8"))


def commands(page):
    """Each with the output that the page shows for it."""
    steps = (it for block in blocks(page, "console") for it in re.split(r"(?m)^\$ ", block))
    return [step.split("\n", 1) for step in steps if NEEDS_NO_MODEL.match(step)]


def sessions(page):
    return [block for block in blocks(page, "pycon") if not re.search(r"\.(ask|extract)\(", block)]


def anchors(page):
    prose = re.sub(r"(?ms)^```.*?^```$", "", page.read_text("utf-8"))
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings}


def named(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def test_there_are_examples_to_run():
    assert sum(len(commands(page)) for page in PAGES) > 5 and any(map(sessions, PAGES))


@named(list(filter(commands, PAGES)))
def test_a_command_prints_what_the_page_shows(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for command, shown in commands(page):
        ran = subprocess.run(
            [sys.executable, "-u", ROOT / "runner.py", *shlex.split(command)[1:]],
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        printed = PROGRESS.sub("", ran.stdout)
        assert (ran.returncode, printed.rstrip()) == (0, shown.rstrip()), command


@named(list(filter(sessions, PAGES)))
def test_python_gives_what_the_page_shows(page):
    test = doctest.DocTestParser().get_doctest("".join(sessions(page)), {}, page.name, None, 0)
    assert doctest.DocTestRunner().run(test).failed == 0


@named(PAGES)
def test_every_link_leads_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []
