"""The rule for each basis, on logs written by hand."""

from surefoot.audit.computations import Computation
from surefoot.research.judge import candidates, leader, wanted
from surefoot.research.log import Proposal, Proposed, Reason, Verdict


def said(answer, basis="quoted", line=0, **fields):
    return Proposed(proposal=Proposal(answer=answer, basis=basis, lines=[("a", line)], **fields))


def ran(answer, code, **fields):
    return said(answer, "computed", computation=Computation(language="sql", code=code, **fields))


def test_a_quotation_goes_to_the_validator_at_once():
    assert leader([said("Lima")]).best.answer == "Lima"


def test_an_inference_needs_a_second_reading():
    log = [said("no", "derived")]
    assert (leader(log), wanted(log)) == (None, "reading")
    assert leader([*log, said("no", "derived")]).opinions == 2


def test_a_computation_needs_a_second_one():
    log = [ran("2", "a")]
    assert (leader(log), wanted(log)) == (None, "computation")
    assert leader([*log, ran("2", "b")]).opinions == 2


def test_one_output_cited_twice_is_one_opinion():
    first = ran("2", "a")
    retold = Proposed(proposal=first.proposal.model_copy(update={"is_retold": True}))
    assert leader([first, retold]) is None


def test_computed_numbers_agree_within_floating_point_noise():
    assert leader([ran("436.50", "a"), ran("436.5", "b")])
    assert leader([ran("0.123456789012345", "a"), ran("0.123456789012346", "b")])
    assert leader([ran("436.5", "a"), ran("436.6", "b")]) is None


def test_two_queries_that_raise_the_same_doubt_do_not_confirm_each_other():
    assert leader([ran("0", code, doubt="Its filter matches no row.") for code in "ab"]) is None


def test_a_bare_number_does_not_bridge_two_currencies():
    assert [it.opinions for it in candidates([said("500"), said("$500"), said("€500")])] == [2, 1]


def test_an_ungrounded_answer_is_never_returned_and_is_no_rival():
    guesses = [said("Cusco", basis=None)] * 3
    assert leader(guesses) is None
    assert leader([*guesses, said("Lima")]).best.answer == "Lima"


def test_a_grounded_rival_with_as_much_behind_it_keeps_a_candidate_from_validation():
    log = [said("Lima"), said("Cusco", line=1)]
    assert [it.reason for it in candidates(log)] == [Reason.DISPUTED] * 2
    assert leader([*log, said("Lima")]).best.answer == "Lima"


def test_a_no_stands_against_any_number_of_votes_until_there_is_other_evidence():
    no = Verdict(answer="Lima", basis="quoted", lines=[("a", 0)], reason=Reason.REFUSED)
    log = [said("Lima"), no]
    assert leader([*log, *[said("Lima")] * 5]) is None
    assert leader([*log, said("Lima", line=7)]).best.lines == [("a", 7)]
