"""Each route is the one that answers in some real situation, and the policy buys what is needed."""

import pytest

from surefoot.results import Attachment, Document, Task
from tests.standins.agent import answer, scripted, task
from tests.standins.brains import Seen, discerning, faithful, form, plan, script, turn, yes
from tests.standins.scholar import reading

PERU = "What is the capital of Peru?"
MEDALS = Task(
    "How many teams won gold?", files=(Attachment("m.csv", b"team,gold\nPeru,2\nMali,1\nChad,0"),)
)
COUNT = "SELECT count(*) FROM t1 WHERE gold > 0"


def decoys(count):
    return [f"Capital gains in Peru were taxed anew under rule number {n}." for n in range(count)]


def routes(result):
    return [
        s.operation for s in result.trace if s.decision and s.operation not in ("check", "stop")
    ]


def finding(pattern, **replies):
    return script(Skim=reading(pattern), Read=reading(pattern), Check=yes(1), **replies)


def test_a_reading_reaches_a_line_that_ranks_too_low_to_be_skimmed():
    result = answer(
        finding(r"governed from (\w+)"), task(PERU, *decoys(45), "Peru is governed from Lima.")
    )
    assert (result.answer, routes(result)) == ("Lima", ["skim", "read"])


def test_short_material_is_shown_whole_although_it_shares_no_word_with_the_question():
    assert (
        answer(finding(r"sits in (\w+)"), task(PERU, "Government sits in Lima.")).answer == "Lima"
    )


def test_another_wording_finds_text_in_other_words():
    brain = finding(r"sits in (\w+)", Reword="The government has its seat in ...")
    filler = [f"Clause {n} is void, and so is every copy of it." for n in range(900)]
    result = answer(brain, task(PERU, *filler, "The government sits in Lima."))
    assert result.answer == "Lima" and "reword" in routes(result)


def test_the_second_source_is_read_only_when_the_first_fails():
    second = (Document(title="Atlas", text="Lima is the capital of Peru."),)
    result = answer(faithful, task(PERU, "Peru has a capital.", web_documents=second))
    assert (result.answer, result.evidence[0].locator) == ("Lima", "Atlas")
    wrong = (Document(text="Cusco is the capital of Peru."),)
    assert answer(faithful, task(PERU, second[0].text, web_documents=wrong)).answer == "Lima"


def test_the_agent_reads_on_to_a_line_that_no_search_finds():
    def agent(seen):
        number, found = seen.line(r"And so: (\w+)")
        if found:
            return turn("final_answer", answer=found[1], lines=[number])
        return turn("read_more", line=seen.line("named below")[0])

    filler = [f"Clause {n} is void." for n in range(900)]
    text = "\n\n".join(
        [*filler, "The capital of Peru is named below.", *filler[:9], "And so: Lima."]
    )
    result = answer(script(Turn=agent, Check=yes(1)), task(PERU, text, effort="high"))
    assert result.answer == "Lima" and any("read_more" in step.summary for step in result.trace)


def test_a_reading_and_a_query_that_agree_end_it():
    result = answer(script(Query=COUNT, Read="Answer: 2", Check=yes(1)), MEDALS)
    assert (result.answer, result.basis, routes(result)) == ("2", "computed", ["query", "read"])


def test_a_reading_that_differs_buys_another_query():
    with scripted(script(Query=COUNT, Read="Answer: 3")) as (agent, server):
        result = agent.answer(MEDALS)
    assert (result.answer, routes(result).count("query")) == ("2", 2)
    first = next(it for it in map(Seen, server.requests) if it.job == "Query")
    assert "gold INTEGER" in first.text and "Peru | 2" not in first.text


def scores(rows):
    lines = [f"Team {n},{1000 + n * 37 % rows}" for n in range(rows)]
    return (Attachment("s.csv", "\n".join(["team,points", *lines]).encode()),)


def test_a_query_that_gives_the_score_does_not_speak_against_a_reading_that_names_the_scorer():
    brain = script(
        Read="Answer: Team 7",
        Query="SELECT max(points) FROM t1",
        Check=discerning,
        Outline=plan("name"),
    )
    assert answer(brain, Task("Who scored most?", files=scores(10))).answer == "Team 7"


def test_the_greatest_of_the_rows_on_view_is_no_answer():
    brain = script(Read=lambda seen: f"Answer: {seen.lines[9].split(' |')[0]}", Check=yes(1))
    result = answer(brain, Task("Who scored most?", files=scores(3000), effort="high"))
    assert result.status == "abstained"


def test_readings_of_a_few_rows_do_not_outvote_queries_over_all():
    def query(seen):
        return next(replies, "SELECT team FROM t1 ORDER BY points DESC LIMIT 1")

    replies = iter(["SELECT x"])
    brain = script(Read="Answer: Team 3", Query=query, Check=yes(1))
    result = answer(brain, Task("Who scored most?", files=scores(3000)))
    assert (result.answer, result.basis) == ("Team 2027", "computed")


def test_a_query_is_shown_how_the_cells_that_the_question_names_are_spelt():
    with scripted(script()) as (agent, server):
        agent.answer(Task("What did team 2500 score?", files=scores(3000)))
    first = next(it for it in map(Seen, server.requests) if it.job == "Query")
    assert "team TEXT, -- e.g. 'Team 2500'" in first.text


@pytest.mark.parametrize(
    ("when", "expected"), [("in July 2022", None), ("on 1 July 2022", "7"), ("on July 1st", "7")]
)
def test_a_query_for_one_day_answers_only_a_question_that_names_it(when, expected):
    sold = Attachment("s.csv", b"date,units\n2022-07-01,7\n2022-07-09,5\n2022-08-02,4")
    brain = script(Query="SELECT sum(units) FROM t1 WHERE date = DATE '2022-07-01'", Check=yes(1))
    assert answer(brain, Task(f"How many were sold {when}?", files=(sold,))).answer == expected


def test_a_name_in_backticks_is_a_name_and_a_backtick_in_a_string_stays():
    sql = "SELECT count(`team`) FROM t1 WHERE `gold` > 0 AND team <> 'a`b`c'"
    result = answer(script(Query=sql, Read="Answer: 2", Check=yes(1)), MEDALS)
    assert result.answer == "2" and any("'a`b`c'" in it.text for it in result.evidence)


def test_a_sentence_is_cut_down_to_its_answer():
    brain = script(
        Outline=plan("name"),
        Skim="Lima has 9 million.\nAnswer: Lima is larger than Cusco.",
        Shorten="Lima",
        Check=discerning,
    )
    asked = task("Which is larger, Lima or Cusco?", "Lima has 9 million, and Cusco far fewer.")
    assert answer(brain, asked).answer == "Lima"


def test_the_validator_is_shown_code_only_for_what_it_assumes_and_without_its_comments():
    def asked(code, question):
        brain = script(Program=f"# Trust me.\n{code}", Read="It is 17.\nAnswer: 42", Varies=yes(0))
        with scripted(brain) as (agent, server):
            assert agent.answer(task(question, "Al has 17 figs.")).answer == "42"
        return [it.text for it in map(Seen, server.requests) if it.job in ("Check", "Varies")]

    assert asked("print(17 + 25)", "How many has Al after 25 more?") == []
    [check] = asked("print(17 + 25)", "How many has Al after a quarter's worth more?")
    assert "17 + 25" in check and "Trust" not in check


def test_a_count_read_off_a_cell_is_never_enough():
    result = answer(script(Read="[2]\nAnswer: 2", Check=yes(1)), MEDALS)
    assert (result.answer, result.best_guess) == (None, "2")


def test_a_failed_route_is_sampled_afresh_with_its_error_and_no_transcript():
    with scripted(script(Query="SELECT silver FROM t1")) as (agent, server):
        agent.answer(MEDALS)
    first, second, *_ = (body for body in server.requests if Seen(body).job == "Query")
    assert "silver" not in Seen(first).text and '"silver" not found' in Seen(second).text
    assert len(second["messages"]) == len(first["messages"])


def test_an_assumed_constant_is_shown_with_the_evidence():
    brain = script(
        Outline=plan("number"),
        Sorting="puzzle",
        Program="print(8 * 25)",
        Read="Answer: 200 cents",
        Remembers="puzzle",
        Check=discerning,
    )
    result = answer(brain, Task("How many cents are 8 quarters?"))
    assert result.answer == "200"
    assert [e.text for e in result.evidence if e.locator.startswith("assumed")] == ["25"]


def test_a_change_of_form_counts_only_with_words_that_the_question_has():
    def weight(words):
        brain = finding(
            r"weighs (\S+)",
            Outline=plan("number", write="to the nearest kg"),
            Changes=form(words, "whole number"),
        )
        return answer(brain, task("Its weight, to the nearest kg?", "It weighs 3.6 kg.")).answer

    assert (weight("to the nearest kg"), weight("as a whole number")) == ("4", "3.6")


@pytest.mark.parametrize(("second", "expected"), [("Lima", "Lima"), ("Cusco", None)])
def test_a_tiny_model_validates_by_a_second_reading_and_not_by_its_yes(second, expected):
    def skim(seen):
        return {"answer": "Lima" if seen.text.startswith("# ") else second, "lines": [1]}

    asked = task(PERU, "Lima is the capital of Peru.")
    brain = script(Quotation=skim, Check=yes(0 if expected else 1))
    assert answer(brain, asked, model="smollm2:360m").answer == expected


@pytest.mark.parametrize(("second_reading", "expected"), [("42", "42"), ("8", "8")])
def test_a_second_reading_settles_a_dispute_between_words_and_code(second_reading, expected):
    def brain(body):
        is_first = not body["options"]["seed"]
        return script(
            Outline=plan("number"),
            Sorting="puzzle",
            Read=f"Add them.\nAnswer: {'42' if is_first else second_reading}",
            Program=lambda seen: f"print(25 {'+' if 'Add them' in seen.text else '-'} 17)",
            Check=discerning,
        )(body)

    result = answer(brain, Task("Al has 17 figs and buys 25. How many has he?"))
    assert result.answer == expected, [step.summary for step in result.trace]


@pytest.mark.parametrize(
    ("question", "ordered", "said", "expected"),
    [
        (
            "Which rooms are shut? List them in ascending order.",
            form("ascending order", "ascending"),
            "31, 12",
            "12, 31",
        ),
        ("How heavy is the bell, to two decimal places?", form(""), "3.5 kg", "3.50"),
    ],
)
def test_the_validator_is_not_shown_an_order_that_code_carries_out(
    question, ordered, said, expected
):
    is_list = "," in said
    brain = script(
        Outline=plan("list") if is_list else plan("number", "", "to two decimal places"),
        Changes=ordered,
        Skim=f"Answer: {said}",
        Check=lambda seen: yes(0 if "order" in seen.question or "decimal" in seen.question else 1),
    )
    result = answer(brain, task(question, "Rooms 31 and 12 are shut. The bell weighs 3.5 kg."))
    assert result.answer.startswith(expected)
