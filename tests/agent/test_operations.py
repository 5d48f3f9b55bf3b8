"""Each operation over documents is the one that answers in some real situation."""

import re

from surefoot.results import Document
from tests.standins.agent import answer, operations, task
from tests.standins.brains import Seen, faithful, plan, saying, turn

PERU = "What is the capital of Peru?"


def reading(pattern, **replies):
    """Answers with the group of `pattern` whenever a shown line has it."""

    def brain(body):
        seen = Seen(body)
        if seen.schema in replies:
            return replies[seen.schema](seen)
        if seen.schema == "Plan" and "Turn" in replies:
            return plan(facts=["a name", "what is said of it"])
        for number, text in seen.evidence().items():
            if found := re.search(pattern, text):
                return saying(seen, found[1], [number])
        return saying(seen, "")

    return brain


def decoys(count):
    return [f"Capital gains in Peru were taxed anew under rule number {n}." for n in range(count)]


def research(result):
    assert result.answer == "Lima", result.trace
    return operations(result)[2:-2]


def test_shallow_reading_answers_when_the_best_lines_do():
    assert research(answer(faithful, task(PERU, "Lima is the capital of Peru."))) == [
        "read_shallow"
    ]


def test_deep_reading_reaches_a_line_that_ranks_lower():
    texts = [*decoys(25), "Peru is governed from Lima."]
    result = answer(reading(r"governed from (\w+)"), task(PERU, *texts))
    assert research(result) == ["read_shallow", "read_deep"]


def test_grading_picks_one_passage_from_a_crowd():
    texts = [*decoys(90), "Peru has a seat of government. That is Lima."]
    brain = reading(r"That is (\w+)", Grades=lambda seen: {"lines": [seen.line("seat")[0]]})
    assert research(answer(brain, task(PERU, *texts)))[-2:] == ["grade", "read_graded"]


def test_a_rewrite_finds_text_that_shares_no_word_with_the_question():
    brain = reading(r"sits in (\w+)", Rewrite=lambda _: {"query": "Peruvian government"})
    result = answer(brain, task(PERU, "The Peruvian government sits in Lima.", "Herons nest."))
    assert research(result) == ["rewrite", "read_shallow"]


def test_the_second_source_is_read_only_when_the_first_fails():
    second = (Document(title="Atlas", text="Lima is the capital of Peru."),)
    result = answer(faithful, task(PERU, "Peru has a capital.", web_documents=second))
    assert research(result) == ["read_shallow", "read_second"]
    assert result.evidence[0].locator == "Atlas"
    wrong = (Document(text="Cusco is the capital of Peru."),)
    assert answer(faithful, task(PERU, second[0].text, web_documents=wrong)).answer == "Lima"


def test_the_agent_searches_for_a_second_hop_with_what_the_first_found():
    def agent(seen):
        first, builder = seen.line(r"built by (\w+)")
        second, town = seen.line(r"grew up in (\w+)")
        if town:
            return turn("final_answer", answer=town[1], lines=[second], inference="")
        return turn("search_documents", [(builder[0], [first])], query=builder[1])

    texts = ["The mill was built by Roos.", *decoys(400), "Roos grew up in Lima."]
    brain = reading(r"grew up in (\w+)", Turn=agent)
    result = answer(brain, task("Which town is the mill's builder from?", *texts))
    assert research(result)[-2:] == ["agent_turn", "agent_turn"]
    assert [e.text for e in result.evidence] == ["Roos grew up in Lima.", texts[0]]


def test_the_agent_reads_on_to_a_line_that_no_search_finds():
    def agent(seen):
        number, found = seen.line(r"And so: (\w+)")
        if found:
            return turn("final_answer", answer=found[1], lines=[number], inference="")
        return turn("read_more", line=seen.line("named below")[0])

    rest = "\n\n".join(f"Clause {n} is void." for n in range(500))
    parts = ["The capital of Peru is named below.", *["Wait for it."] * 9, "And so: Lima.", rest]
    text = "\n\n".join(parts)
    result = answer(reading(r"And so: (\w+)", Turn=agent), task(PERU, text))
    assert result.answer == "Lima" and any("read_more" in step.summary for step in result.trace)
