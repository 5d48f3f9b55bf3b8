from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.models.backend import Completion
from surefoot.readers.media import frame_times
from surefoot.readers.media.frames import read_frames
from surefoot.readers.media.timestamps import times_in
from surefoot.results import Attachment
from surefoot.sources.source import Passage
from tests.standins.media import Perceiver, main_colour, perception_of, video

pytestmark = pytest.mark.usefixtures("no_extras")


@pytest.fixture(scope="module")
def film():
    """An even spread sees the blue at 01:05, and misses the red from 01:08 to 01:10."""
    return Attachment("film", video(["green"] * 32 + ["blue"] * 2 + ["red"] + ["green"] * 45))


@pytest.fixture
def watch(film, settings):
    def watch(question, reply=lambda colour: colour, said=()):
        model = Perceiver(lambda request: reply(main_colour(request.media.data)))
        perception = replace(perception_of(settings, model), question=question)
        return {block.where: block.text for block in read_frames(film, perception, said).blocks}

    return watch


def test_with_no_question_there_is_one_even_look(watch):
    seen = watch("")
    assert (len(seen), set(seen.values())) == (16, {"green", "blue"})


def test_a_time_in_the_question_is_looked_at(watch):
    assert watch("What is shown at 1:08?")["frame at 01:08"] == "red"


def test_the_time_of_matching_speech_is_looked_at(watch):
    said = [Passage(text="The wind.", where="00:00"), Passage(text="A kite!", where="01:06-01:12")]
    assert watch("What colour is the kite?", said=said)["frame at 01:09"] == "red"


def test_the_second_look_is_around_the_frame_that_the_model_rates_highest(watch):
    seen = watch("What follows?", lambda c: f"It is {c}.\n**Relevance:** {7 * (c == 'blue')}/9")
    assert (len(seen), seen["frame at 01:08"]) == (20, "It is red.")
    assert list(seen) == sorted(seen)


def test_without_ratings_it_is_around_the_frame_that_has_the_questions_words(watch):
    assert "red" in watch("What follows the blue?").values()


def test_a_frame_rated_0_gets_no_second_look_for_echoing_the_question(watch):
    assert len(watch("Is there a kite?", lambda _: "There is no kite.\nRelevance: 0")) == 16


def test_a_description_that_is_cut_off_is_not_passed_off_as_whole(watch):
    seen = watch("How many?", lambda _: Completion("There are 12", 1, 1, cut_off=True))
    assert all("cut off" in text for text in seen.values())


def test_only_clock_times_are_times():
    assert times_in("at 1:05, 1:02:03 and 90:00; not 16:9, 3:75 or 2020") == [65, 3723, 5400]


@given(st.floats(0.1, 7200), st.lists(st.integers(0, 9000), max_size=30))
def test_both_looks_keep_to_the_video_and_to_their_budget(seconds, times):
    clocks = [f"{time // 60}:{time % 60:02}" for time in times]
    said = [Passage(text="kite", where=clock) for clock in clocks]
    first = frame_times.first_look(seconds, f"kite {' '.join(clocks[:4])}", said)
    second = frame_times.second_look(seconds, dict.fromkeys(first, 1))
    assert 1 <= len(first) <= 16 and len(second) <= 8
    assert all(0 <= time < seconds for time in first + second)
    assert len({int(time) for time in first + second}) == len(first + second)
