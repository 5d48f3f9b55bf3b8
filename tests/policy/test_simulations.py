"""The policy alone, on the priors and patience that the real routes declare."""

from dataclasses import replace
from itertools import chain, repeat

from hypothesis import given
from hypothesis import strategies as st

from surefoot.policy.choice import Situation, decide, out_of_budget
from surefoot.policy.effort import LEVELS
from surefoot.policy.operations import Operation, Outcome, cost_of
from surefoot.research.choosing import CHECK, operation_of
from surefoot.research.routes import agent_turn, query, read, skim

SKIM = operation_of(skim.ROUTE, skim.ROUTE.cost(None))
QUERY = operation_of(query.ROUTE, query.ROUTE.cost(None))
READ = operation_of(read.ROUTE, cost_of(read.TOKENS, 100))
SEEK = operation_of(agent_turn.ROUTE, 7)
WEB_BUDGET = LEVELS["normal"].web_budget


def score(operation, *outcomes):
    decision = decide([operation], Situation(outcomes, 30, 2, CHECK.cost))
    return (decision.chosen or decision.runners_up[0]).total


def seek(news, budget=WEB_BUDGET):
    """Steps taken and budget spent, before the policy stops or `news` runs out."""
    outcomes, spent = [], 2
    for item in news:
        if not decide([SEEK], Situation(outcomes, budget, spent, CHECK.cost)).chosen:
            break
        outcomes.append(Outcome(SEEK.name, None, item))
        spent += SEEK.cost
    return len(outcomes), spent


def test_a_failure_lowers_every_route_on_the_same_material():
    failed = Outcome("skim", success=False)
    assert score(READ, failed) < score(READ) and score(QUERY, failed) < score(QUERY)


def test_of_two_routes_that_are_as_likely_the_cheaper_goes_first():
    dear = replace(SKIM, name="dear", cost=READ.cost)
    assert decide([dear, SKIM], Situation([], 30, 2, 2)).chosen.operation == "skim"


def test_a_route_that_has_had_its_tries_is_worth_another_once_there_is_more_to_read():
    tried = Outcome("skim", success=True)
    assert score(SKIM, tried) < 0 < score(SKIM, tried, Outcome("hop", None, "lead"))


def test_a_second_opinion_is_bought_from_the_cheap_route():
    wanted = [replace(it, is_wanted=True) for it in (READ, SKIM)]
    assert decide(wanted, Situation([Outcome("skim", True)], 30, 4, 2)).chosen.operation == "skim"


def test_a_chain_survives_four_dead_ends_at_any_point():
    for hops in range(8):
        news = [*["lead", "evidence"] * hops, *["none"] * 4, "evidence"]
        assert seek(news)[0] == len(news)


def test_a_hopeless_search_ends_well_before_the_budget():
    assert seek(repeat("none"))[1] < 0.25 * WEB_BUDGET
    assert seek(repeat("lead"))[1] < 0.6 * WEB_BUDGET


def test_lookahead_pays_for_a_step_that_does_not_pay_for_itself():
    alone = Operation("key", "evidence", 3, 0.25)
    assert score(alone) < 0 < score(replace(alone, unlocks=SKIM))


def test_ties_go_to_the_first_listed():
    twins = [replace(SKIM, name=name) for name in "ba"]
    assert decide(twins, Situation([], 30, 0, 2)).chosen.operation == "b"


def test_the_budget_is_blamed_only_if_something_was_worth_doing():
    assert out_of_budget([SKIM], Situation([], 30, 27, 2))
    assert not out_of_budget([SKIM], Situation([Outcome("skim", False)], 30, 27, 2))


@given(st.lists(st.sampled_from(["none", "lead", "evidence"]), max_size=30), st.integers(4, 220))
def test_the_budget_holds_and_a_candidate_can_always_be_checked(news, budget):
    _, spent = seek(chain(news, repeat("evidence")), budget)
    assert decide([CHECK], Situation([], budget, spent, 2)).chosen
