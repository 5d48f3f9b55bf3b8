from surefoot.research.tally import leader, tally

from surefoot.audit.computations import Computation
from surefoot.research.log import Attempt, Proposal, Verdict


def said(route, answer, basis="quoted", **fields):
    return Attempt(route=route, proposal=Proposal(answer=answer, basis=basis, **fields))


def support(*log):
    return {candidate.best.answer: candidate.support for candidate in tally(log)}


def test_two_routes_count_for_more_than_any_number_of_samples_of_one():
    assert support(said("skim", "Lima"), said("read", "Lima")) == {"Lima": 2}
    assert support(*[said("read", "Lima")] * 5) == {"Lima": 1.5}


def test_a_bare_number_does_not_bridge_two_currencies():
    counted = tally([said("a", "500"), said("b", "$500"), said("c", "€500")])
    assert [candidate.routes for candidate in counted] == [["a", "b"], ["c"]]


def test_an_ungrounded_answer_supports_a_value_but_is_never_the_one_returned():
    guess = said("read", "75 figs", basis=None)
    assert leader([guess, guess]) is None
    assert leader([said("program", "75", "computed", needs=2), guess]).best.answer == "75"


def test_one_output_cited_twice_is_one_opinion():
    ran = Computation(language="sql", code="SELECT", output="id")
    twice = [said(route, "2", "computed", computation=ran) for route in ("query", "agent_turn")]
    assert support(*twice) == {"2": 1}


def test_a_better_supported_rival_keeps_a_candidate_from_validation():
    rival = [said(route, "Cusco", basis=None) for route in ("skim", "read")]
    assert leader([said("agent_turn", "Lima"), *rival]) is None


def test_a_rejection_stands_until_there_is_more_support_or_other_evidence():
    log = [said("skim", "Lima"), Verdict(answer="Lima", support=1, chance=0.8, accepted=False)]
    assert leader(log) is None
    assert leader([*log, said("read", "Lima")])
    assert leader([*log, said("read", "Cusco")]).lead == 1
