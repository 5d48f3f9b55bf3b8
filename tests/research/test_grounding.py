"""What code makes of a proposal, with real SQL and a real sandbox and no model."""

from contextlib import ExitStack
from dataclasses import replace

import pytest

from graph.assembly import Assembly
from surefoot.research.case import Strategy
from surefoot.research.grounding import computed, ground
from surefoot.research.log import Plan, Planned, Prepared
from surefoot.results import Attachment, Task
from surefoot.sources.library import Library
from surefoot.sources.source import Passage, Source, Table
from surefoot.sources.view import View
from surefoot.stop import Stop
from surefoot.tools import python_interpreter, query_table
from surefoot.values.form import Form

MEDALS = Table(columns=["Team", "Gold", "Silver"], rows=[["Peru", 3, 1], ["Mali", 2, 4]])
FIGS = "Al has 17 figs and buys 25. What then?"


class Store(dict):
    put = dict.update


@pytest.fixture
def case_of(settings):
    assembly = Assembly(settings, {}, Strategy(None, [], None, 16384, 2), "mcp")
    with ExitStack() as stack:

        def make(question, *blocks, files=(), **plan):
            task, library = Task(question, files=files), Library(Store(), Stop())
            case = stack.enter_context(assembly.case(task, library, Stop()))
            blocks = [Passage(text=it) if isinstance(it, str) else it for it in blocks]
            ids = library.add([Source(title="notes", blocks=blocks)] if blocks else [])
            log = [Prepared(opened=dict.fromkeys(ids, "given")), Planned(plan=Plan(**plan))]
            return replace(case, log=log), View(library, library.in_order(ids))

        yield make


@pytest.fixture
def said(case_of):
    def propose(answer, *blocks, lines=(1,), **plan):
        case, view = case_of("What?", *blocks, **plan)
        return ground(answer, view.cited(lines), view.refs, case)

    return propose


@pytest.fixture
def ran(case_of):
    def run(question, code, *blocks, **options):
        is_sql = code.startswith("SELECT")
        case, view = case_of(question, *blocks, *[MEDALS] * is_sql, **options)
        tool = query_table if is_sql else python_interpreter
        arguments = tool.Arguments(sql=code) if is_sql else tool.Arguments(code=code)
        return computed(tool.run(arguments, case, view).computation, case)

    return run


def test_an_answer_in_no_line_is_never_quoted(said):
    text = "Roos built the mill. It closed in 1984."
    assert said("Roos", text).basis == "quoted"
    assert said("19", text, lines=[2]).basis is None
    assert said("Holm", text, lines=[0, -1, 99]).basis is None
    assert said("Holm", text).basis == "derived"


def test_a_wrong_line_number_is_mended_from_the_lines_on_view(said):
    proposal = said("Roos", "Roos built the mill. It closed in 1984.", lines=[2])
    assert [line for _, line in proposal.lines] == [0, 1]


def test_each_item_of_a_list_needs_a_line(said):
    assert said("elm, oak", "Oak grows here. Elm does too.").basis == "quoted"
    assert said("elm, oak, ash", "Oak grows here. Elm does too.").basis != "quoted"
    assert said("4, 9", "Pages 4 and 5 are lost.").basis is None


def test_the_end_of_a_longer_name_is_no_quote(said):
    assert said("Virginia", "It lies in West Virginia.").basis != "quoted"
    assert said("Virginia", "In Virginia it rains.").basis == "quoted"
    surname = Form(words="surname", name_part="last")
    assert said("Roos", "It is by Anna Roos.", form=surname).basis == "quoted"


def test_code_copies_the_sources_accents(said):
    assert said("Gdansk", "It was cast in Gdańsk.").answer == "Gdańsk"


@pytest.mark.parametrize(
    ("form", "answer"),
    [
        ({"scale": 1000}, "17"),
        ({"step": "0.1"}, "2.3"),
        ({"date_pattern": "mm/dd/yyyy"}, "04/15/2018"),
    ],
)
def test_a_value_may_be_rounded_scaled_or_respelt_only_as_asked(said, form, answer):
    text = "On 15 April 2018 it drew 17,000 people and weighed 2.348 tons."
    assert said(answer, text, form=Form(words="as asked", **form)).basis == "quoted"
    assert said(answer, text).basis != "quoted"


@pytest.mark.parametrize("answer", ["500", "$500", "€500", "500 euros"])
def test_a_number_in_another_unit_than_the_asked_one_grounds_nothing(said, answer):
    assert said(answer, "The fee is $500.", form=Form(unit="euros")).basis is None


def test_a_reading_of_an_image_is_labelled(said):
    assert said("Lima", Passage(text="The sign says Lima.", perceived=True)).basis == "perceived"


def test_a_cell_of_a_row_that_the_question_does_not_name_is_no_quotation(said):
    assert said("3", MEDALS, lines=[2]).basis != "quoted"


def test_only_a_question_that_stands_alone_is_its_own_premise(said):
    assert said("piano").basis == "derived"
    assert said("piano", "It has keys.", lines=[]).basis is None
    assert said("88").basis is None


@pytest.mark.parametrize(
    ("question", "code", "answer"),
    [
        (FIGS, "print(17 + 25)", "42"),
        (FIGS, "n = 17 + 25\nprint(f'Al now has {n} figs.')", "42"),
        ("A $80 coat is 15% off. Its price?", "price = 80\nprint(round(price * 0.85, 2))", "68"),
        ("Of 60 figs, Al takes 30. How many are left?", "al = 30\nn = 60 - al\nprint(n)", "30"),
        ("Two share 4 figs. How many has each?", "print(4 / 2)", "2"),
        ("Add 0.1 to 0.2.", "print(0.1 + 0.2)", "0.3"),
        ("Which is smaller, 17 or 25?", "print(min(17, 25))", "17"),
        ("Is 17 less than 25?", "print(17 < 25)", "yes"),
        ("How many of oak, elm, ash?", "print(len(['oak', 'elm', 'ash']))", "3"),
        ("Reverse 'stressed'.", "print('stressed'[::-1])", "desserts"),
        ("Sum the numbers from 1 to 150.", "print(sum(range(1, 151)))", "11325"),
        ("How many won gold?", "SELECT count(*) FROM t1 WHERE gold > 0", "2"),
        ("How many won over 2?", "SELECT sum(CASE WHEN gold > 2 THEN 1 ELSE 0 END) FROM t1", "1"),
        ("The mean?", "SELECT round(avg(gold), 2) FROM t1", "2.5"),
        ("Who won most?", "SELECT team, gold FROM t1 ORDER BY gold DESC LIMIT 1", "Peru"),
        (
            "Who won over 2, Peru or Mali?",
            "SELECT team FROM t1 WHERE team IN ('Peru', 'Mali') AND gold > 2",
            "Peru",
        ),
        ("Did all win?", "SELECT CASE WHEN min(gold) > 0 THEN 'yes' ELSE 'no' END FROM t1", "yes"),
    ],
)
def test_code_on_real_data_grounds_its_output(ran, question, code, answer):
    proposal = ran(question, code)
    assert (proposal.answer, proposal.basis) == (answer, "computed")


def test_several_rows_are_an_answer_only_to_a_question_that_wants_a_list(ran):
    sql = "SELECT team FROM t1 ORDER BY team"
    assert ran("Which teams?", sql, kind="list").answer == "Mali, Peru"
    assert ran("Which team?", sql, kind="name").answer == ""


@pytest.mark.parametrize(
    "code",
    [
        "print(42)",
        "print(int('4774'))",
        "import random\nprint(random.random() + 17)",
        "x = 17\nprint(x)",
        "print(17 + 0)",
        "print(7 + 0 * 17 * 25)",
        "n = 17 + 25\nprint(17)",
        "print(17 + 25)\nprint(17)",
        "print(4 * 10 + 2)",
        "print('Li' + 'ma')",
        "print('Lima' if 17 < 25 else 'Quito')",
        "n = 17 + 25\nprint('There are 99')",
        "SELECT 42",
        "SELECT 7 FROM t1",
        "SELECT '4392'::INT FROM t1",
        "SELECT count(*) * 0 + 7 FROM t1",
        "SELECT count(*) + random() FROM t1",
        "SELECT x FROM (SELECT 4392 AS x FROM t1)",
        "SELECT team FROM t1 WHERE team = 'Peru'",
    ],
)
def test_constants_and_chance_ground_nothing(ran, code):
    assert ran(FIGS, code).basis is None


def test_opening_a_file_is_not_depending_on_it(ran):
    files = (Attachment("a.txt", b"one two three"),)
    assert (
        ran("Words?", "print(len(open('a.txt').read().split()))", files=files).basis == "computed"
    )
    assert ran("Words?", "open('a.txt').read()\nprint(40 + 7)", files=files).basis is None


def test_data_may_come_from_a_line_which_is_then_cited(ran):
    proposal = ran("Its age?", "print(1984 - 1821)", "It is red. It ran 1821–1984.")
    assert (proposal.answer, [line for _, line in proposal.lines]) == ("163", [1])


def test_a_constant_from_general_knowledge_is_listed(ran):
    proposal = ran("How many cents are 8 quarters?", "print(8 * 25)", stands_alone=True)
    assert proposal.computation.assumptions == ["25"]


def test_a_remembered_figure_cannot_stand_in_for_one_that_must_be_looked_up(ran):
    proposal = ran("How old was Roos in 1850?", "print(1850 - 1799)", "Roos was a miller.")
    assert not proposal.basis or proposal.computation.assumptions == ["1799"]


def test_zero_from_a_filter_is_not_yet_an_answer(ran):
    assert ran("How many?", "SELECT count(*) FROM t1 WHERE team = 'Chad'").computation.doubt


def test_python_reads_a_table_as_typed_rows(ran):
    proposal = ran("How many?", "print(sum(row['gold'] for row in table('t1')))", MEDALS)
    assert (proposal.answer, proposal.basis, proposal.computation.tables) == (
        "5",
        "computed",
        ["t1"],
    )


@pytest.mark.parametrize(
    "rows", ["[row['x'] for row in table('t1')]", "map(float, open('notes').read().split())"]
)
def test_python_cannot_settle_a_column_with_two_readings(ran, rows):
    table, file = Table(columns=["x"], rows=[["1.800"], ["950"]]), Attachment("notes", b"1.800 950")
    proposal = ran("The sum?", f"print(sum({rows}))", table, files=(file,))
    assert not proposal.basis and "'1.800'" in proposal.fault
