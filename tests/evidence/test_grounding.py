import pytest

from surefoot.evidence.computations import traced
from surefoot.evidence.desk import Desk
from surefoot.evidence.grounding import ground
from surefoot.evidence.library import Library
from surefoot.evidence.notebook import Candidate, Computation, Notebook, Proposal
from surefoot.evidence.sources import Passage, Source, Table

MEDALS = Table(columns=["Team", "Gold", "Silver"], rows=[["Peru", 3, 1], ["Mali", 2, 4]])


class Shelf(dict):
    put = dict.update


def desk_with(*blocks):
    desk = Desk(Notebook(), Library(Shelf()))
    blocks = [Passage(text=block) if isinstance(block, str) else block for block in blocks]
    if blocks:
        desk.add([Source(title="notes", blocks=blocks)], "given")
        desk.number(desk.in_order(desk.ids("given")))
    return desk


def basis(question, desk, answer, lines=(), inference="", on_view=()):
    proposal = Proposal(answer=answer, lines=list(lines), inference=inference)
    judged = ground(proposal, question, desk, on_view)
    return judged.basis if isinstance(judged, Candidate) else None


def computed(question, code, output, answer=None, text=None):
    """The basis of an answer that cites `output`, as if `code` had printed it."""
    desk = desk_with(*filter(None, [text]))
    is_sql = code.startswith("SELECT")
    tables = ["t1"] if "FROM t1" in code else []
    computation = Computation(language="sql" if is_sql else "python", code=code, tables=tables)
    rows = Table(columns=["out"], rows=[[line] for line in output.splitlines()])
    source = Source(title="out", blocks=[rows if is_sql else Passage(kind="verbatim", text=output)])
    shown = {n: desk.line(n).text for n in desk.valid(range(9))}
    desk.add([source], "output")
    desk.notebook.computations[source.id] = traced(computation, question, shown)
    return basis(question, desk, answer or output, desk.number(desk.in_order([source.id])))


def test_an_answer_missing_from_its_citation_is_never_grounded():
    desk = desk_with("Roos built the mill. It closed in 1984.")
    assert basis("Who built it?", desk, "Roos", [1]) == "quoted"
    assert basis("Who built it?", desk, "Roos", [2, 0, -1, 99]) is None
    assert basis("When did it close?", desk, "19", [2]) is None


def test_a_wrong_line_number_is_mended_from_the_lines_on_view():
    desk = desk_with("Roos built the mill. It closed in 1984.")
    assert ground(Proposal(answer="Roos", lines=[2]), "Who?", desk, [1, 2]).lines == [1, 2]


def test_each_item_of_a_list_needs_a_line():
    desk = desk_with("Oak grows here. Elm does too.")
    assert basis("Which trees?", desk, "elm, oak", [1, 2]) == "quoted"
    assert basis("Which trees?", desk, "elm, oak, ash", [1, 2]) is None


def test_a_number_may_be_rounded_or_scaled_only_as_asked():
    desk = desk_with("It drew 17,000 people and weighs 2.348 tons.")
    assert basis("How many came, in thousands?", desk, "17", [1]) == "quoted"
    assert basis("Its weight, to one decimal place?", desk, "2.3", [1]) == "quoted"
    assert basis("How many came?", desk, "17", [1]) is None
    assert basis("Its weight?", desk, "2.3", [1]) is None


def test_a_reading_of_an_image_is_labelled():
    desk = desk_with(Passage(text="The sign says Lima.", perceived=True))
    assert basis("What is on the sign?", desk, "Lima", [1]) == "perceived"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many teams won gold?", "3"),
        ("¿Cuántos equipos ganaron oro?", "3"),
        ("Which team won the most?", "Peru"),
        ("List all.", "Peru"),
    ],
)
@pytest.mark.parametrize("inference", ["", "I looked."])
def test_a_count_or_an_extreme_is_not_read_off_a_cell(question, answer, inference):
    assert basis(question, desk_with(MEDALS), answer, [2], inference) is None


def test_a_row_that_states_the_result_outright_may_be_quoted():
    facts = Table(columns=["", ""], rows=[["Episodes", 40], ["Seasons", 3]])
    assert basis("How many episodes are there?", desk_with(facts), "40", [2]) == "quoted"
    sales = Table(columns=["Land", "Sales"], rows=[["Peru", 40], ["Peru", 3]])
    assert basis("What is the total for Peru?", desk_with(sales), "40", [2]) is None
    assert basis("Which team won 4 silver?", desk_with(MEDALS), "Mali", [3]) == "quoted"


@pytest.mark.parametrize(
    ("question", "code", "output"),
    [
        ("Al has 17 figs and buys 25. How many now?", "print(17 + 25)", "42"),
        ("A $80 coat is 15% off. Its price?", "price = 80\nprint(round(price * 0.85, 2))", "68.0"),
        ("A trip takes three hours. In minutes?", "print(3 * 60)", "180"),
        ("Of 60 figs, Al takes 30 and Bo 10. How many are left?", "print(60 - 30 - 10)", "20"),
        ("Of 60 figs, Al takes 30. How many are left?", "al = 30\nn = 60 - al\nprint(n)", "30"),
        ("Two share 4 figs. How many has each?", "print(4 // 2)", "2"),
        ("Which is larger, 17 or 25?", "print(max(17, 25))", "25"),
        ("How many of oak, elm, ash?", "print(len(['oak', 'elm', 'ash']))", "3"),
        ("Reverse 'stressed'.", "print('stressed'[::-1])", "desserts"),
        ("Sum the numbers from 1 to 150.", "print(sum(range(1, 150 + 1)))", "11325"),
        ("How many won gold?", "SELECT count(*) FROM t1 WHERE gold > 0", "2"),
        ("How many won?", "SELECT sum(CASE WHEN gold > 2 THEN 1 ELSE 0 END) FROM t1", "1"),
        ("The mean?", "SELECT round(avg(gold), 2) FROM t1", "2"),
    ],
)
def test_code_on_real_data_grounds_its_output(question, code, output):
    assert computed(question, code, output) == "computed"


@pytest.mark.parametrize(
    ("code", "output"),
    [
        ("print(42)", "42"),
        ("x = 17\nprint(x)", "17"),
        ("print(17 + 0)", "17"),
        ("print(17 * 1)", "17"),
        ("print(7 + 0 * 17 * 25)", "7"),
        ("n = 17 + 25\nprint(17)", "17"),
        ("print(17 + 25)\nprint(17)", "17"),
        ("print(17 + 26 - 1 + 83)", "125"),
        ("print(4 * 10 + 2)", "42"),
        ("print('Li' + 'ma')", "Lima"),
        ("n = 17 + 25\nprint('Lima')", "Lima"),
        ("n = 17 + 25\nprint('There are 99')", "There are 99"),
        ("print(len(['Lima', 'Quito']) + 17)", "19"),
        ("SELECT 42", "42"),
        ("SELECT 7 FROM t1", "7"),
        ("SELECT count(*) * 0 + 7 FROM t1", "7"),
        ("SELECT 'Lima', team FROM t1", "Lima"),
    ],
)
def test_constants_and_invented_data_ground_nothing(code, output):
    assert computed("Al has 17 figs and buys 25. What then?", code, output) is None


def test_data_may_come_from_a_line():
    assert computed("Its age?", "print(1984 - 1821)", "163", text="It ran 1821–1984.") == "computed"
    assert computed("Its age?", "print(1984 - 1821)", "163", text="It shut in 1984.") is None


def test_one_cell_of_a_dump_is_no_count():
    assert computed("How many won?", "SELECT gold FROM t1", "3\n2", "2") is None
    assert computed("Who won most?", "SELECT team FROM t1", "Peru\nMali", "Mali") is None
    ranked = "SELECT team FROM t1 ORDER BY gold DESC"
    assert computed("Who won most?", ranked, "Peru\nMali", "Peru") == "computed"
    years = "SELECT year FROM t1 ORDER BY gold DESC"
    assert computed("Which year had the most number of wins?", years, "1998\n2002", "1998")
    assert not computed("What was the number of wins?", years, "1998\n2002", "1998")


@pytest.mark.parametrize(
    ("question", "answer", "lines", "expected"),
    [
        ("Is the mill older than the ferry?", "yes", [1], "derived"),
        ("Which is older, the mill or the bridge?", "the bridge", [1], "derived"),
        ("Translate the mill's name into English.", "Rose", [1], "derived"),
        ("Is the mill older than the ferry?", "yes", [], None),
        ("Who built the mill?", "yes", [1], None),
        ("Roos Mill, the old one, was built by whom?", "yes", [1], None),
        ("Who built the mill for Napoleon?", "Napoleon", [1], None),
        ("Who built the mill?", "Napoleon", [1], None),
        ("Translate its age into years.", "205", [1], None),
    ],
)
def test_an_inference_needs_premises_and_a_question_that_calls_for_one(
    question, answer, lines, expected
):
    desk = desk_with("Roos Mill dates from 1821.")
    assert basis(question, desk, answer, lines, "It follows.") == expected


def test_only_a_question_that_carries_data_is_its_own_premise():
    puzzle = "I have keys and open no door. What am I?"
    assert basis(puzzle, desk_with(), "piano", inference="A riddle.") == "derived"
    recall = "What is the capital of Peru? Give only the name."
    chatty = "I am planning a trip. What is the capital of Peru?"
    assert basis(chatty, desk_with(), "Lima", inference="I know it.") is None
    assert basis(recall, desk_with(), "Lima", inference="I know it.") is None


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ('Was "Jaws" filmed at sea?', "yes", None),
        ('On the Wikipedia page "Timber": which is denser, elm or oak?', "oak", None),
        ("See https://mills.example. Is the mill still open?", "no", None),
        ('What is the opposite of "up"?', "down", "derived"),
        (
            "Elm is denser than fir, and oak than elm. Which is denser, fir or oak?",
            "oak",
            "derived",
        ),
    ],
)
def test_a_title_or_a_pointer_to_a_source_is_no_premise(question, answer, expected):
    assert basis(question, desk_with(), answer, inference="It follows.") == expected


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("When did it open, as MM/DD/YYYY?", "04/15/2018", "quoted"),
        ("When did it open, as MM/DD/YYYY?", "15/04/2018", None),
        ("When did it open?", "04/15/2018", None),
        ("How long is it, to the nearest km?", "87", "quoted"),
        ("How long is it, to the nearest km?", "86", None),
        ("How long is it?", "87", None),
    ],
)
def test_an_answer_may_take_the_asked_form_of_what_the_line_says(question, answer, expected):
    desk = desk_with("The line opened on 15 April 2018, and is 86.6 km long.")
    assert basis(question, desk, answer, [1]) == expected
