"""The policy alone, with the operations that the agent really declares."""

from itertools import chain, repeat

from hypothesis import given
from hypothesis import strategies as st

from nodes.operations import grading, reading, rewriting, turn
from nodes.research import check
from surefoot.policy.choice import DOCUMENT_BUDGET, RESEARCH_BUDGET, Situation, decide
from surefoot.policy.operations import Attempt, Operation

CHECK = check(2)
WEB_TURN = turn.operation(tool_cost=4)
LOCAL = [
    *(move.operation for move in (*reading.MOVES, grading.MOVE, rewriting.MOVE)),
    turn.operation(tool_cost=1),
]
EVERYTHING = frozenset(need for operation in LOCAL for need in operation.needs) - {"graded text"}


def simulate(operations, outcomes, budget, conditions=EVERYTHING, verdicts=(True,), once=True):
    """`outcomes` gives each step `barren`, `lead`, `evidence` or `candidate`."""
    operations, outcomes, verdicts = [CHECK, *operations], iter(outcomes), iter(verdicts)
    attempts, names, spent, candidate = [], [], 2, False
    while True:
        holding = {"candidate"} if candidate else conditions
        decision = decide(
            operations, Situation(frozenset(holding), frozenset(), attempts, budget, spent)
        )
        if not decision.chosen:
            return names, spent, False
        operation = next(o for o in operations if o.name == decision.chosen.operation)
        names.append(operation.name)
        spent += operation.cost
        if operation is CHECK:
            if next(verdicts):
                return names, spent, True
            attempts[-1], candidate = Attempt(family=attempts[-1].family, progress="barren"), False
            continue
        if once:
            conditions = conditions - {f"{operation.name} is untried"}
        candidate = (outcome := next(outcomes)) == "candidate"
        progress = "evidence" if candidate else outcome
        reached = ["evidence"] * (progress == "evidence") + ["answered", "grounded"] * candidate
        attempts.append(Attempt(family=operation.family, progress=progress, reached=reached))


def test_an_easy_question_is_read_once_and_checked():
    assert simulate(LOCAL, ["candidate"], DOCUMENT_BUDGET) == (["read_shallow", "check"], 7, True)


def test_a_source_that_keeps_failing_gives_way_to_the_next():
    names, _, _ = simulate(LOCAL, repeat("barren"), DOCUMENT_BUDGET, once=False)
    assert names[0] == "read_shallow"
    assert 0 < names.index("read_second") <= 3


def test_a_failure_lowers_the_whole_family_and_no_other():
    def scores(attempts):
        situation = Situation(EVERYTHING, frozenset(), attempts, 30, 2)
        return {o.name: decide([CHECK, o], situation).chosen.total for o in (LOCAL[1], LOCAL[3])}

    before, after = scores([]), scores([Attempt(family="documents", progress="barren")])
    assert after["read_deep"] < before["read_deep"]
    assert after["read_second"] == before["read_second"]


def test_research_survives_five_dead_ends_at_any_point():
    for hops in range(8):
        outcomes = [*["lead", "evidence"] * hops, *["barren"] * 5, "candidate"]
        assert simulate([WEB_TURN], outcomes, RESEARCH_BUDGET)[2]


def test_ten_hops_and_some_dead_ends_fit_the_default():
    outcomes = [*["lead", "lead"] * 3, *["lead", "evidence"] * 10, "barren", "barren", "candidate"]
    assert simulate([WEB_TURN], outcomes, RESEARCH_BUDGET)[2]


def test_a_hopeless_question_ends_well_before_the_budget():
    names, spent, _ = simulate([WEB_TURN], repeat("barren"), RESEARCH_BUDGET)
    assert (len(names), spent) == (6, 38)
    assert simulate([WEB_TURN], repeat("lead"), RESEARCH_BUDGET)[1] < 0.6 * RESEARCH_BUDGET


def test_three_rounds_fit_the_default_even_with_a_miss_in_each():
    outcomes = ["barren", "candidate"] * 3
    names, spent, passed = simulate(LOCAL, outcomes, DOCUMENT_BUDGET, verdicts=[False, False, True])
    assert passed and names.count("check") == 3 and spent <= DOCUMENT_BUDGET


def test_lookahead_picks_a_step_that_gains_nothing_itself():
    key = Operation("key", "a", 2, unlocks=frozenset({"open"}), chance=0.9)
    prize = Operation("prize", "b", 2, {"answered": 0.9}, frozenset({"open"}))
    situation = Situation(frozenset(), frozenset(), [], 30, 0)
    chosen = decide([key, prize], situation).chosen
    assert (chosen.operation, chosen.gain) == ("key", 0)
    assert decide([key], situation).chosen is None


def test_ties_go_to_the_first_listed():
    twins = [Operation(name, name, 2, {"answered": 0.5}) for name in "ba"]
    assert decide(twins, Situation(frozenset(), frozenset(), [], 30, 0)).chosen.operation == "b"


@given(st.lists(st.sampled_from(["barren", "lead", "evidence"]), max_size=30), st.integers(2, 220))
def test_the_budget_holds_and_a_candidate_can_always_be_checked(steps, budget):
    outcomes = iter(chain(steps, ["candidate"]))
    _, spent, passed = simulate([*LOCAL[:-1], WEB_TURN], outcomes, budget)
    assert spent <= budget
    assert passed == (next(outcomes, None) is None)
