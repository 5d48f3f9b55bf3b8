import pytest

from surefoot.errors import ModelError
from surefoot.readers.media.probes import SHOWN, SPOKEN, probe_audio, probe_vision
from tests.standins.media import Perceiver, perception_of

PROBES = [(probe_vision, SHOWN, b"\x89PNG"), (probe_audio, SPOKEN, b"RIFF")]


@pytest.mark.parametrize(("probe", "truth", "magic"), PROBES)
def test_a_probe_passes_afresh_each_time_on_a_model_that_perceives(settings, probe, truth, magic):
    model = Perceiver(f"It says: {truth.lower()}")
    perception = perception_of(settings, model)
    probe(perception)
    probe(perception)
    assert [request.media.data[:4] for request in model.requests] == [magic, magic]


@pytest.mark.parametrize("probe", [probe_vision, probe_audio])
@pytest.mark.parametrize(
    "model",
    [None, Perceiver(""), Perceiver(lambda r: r.messages[0][1]), Perceiver(SHOWN + SPOKEN, ())],
    ids=["absent", "silent", "echoes the prompt", "lacks the sense"],
)
def test_a_probe_fails_on_a_model_that_does_not(settings, probe, model):
    with pytest.raises(ModelError):
        probe(perception_of(settings, model))
