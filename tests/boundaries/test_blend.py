import random
from itertools import accumulate, pairwise, permutations

import numpy as np
import pytest
from msgspec.structs import replace

from tests.algorithms.chat import SUBJECTS, heard
from tests.boundaries.conversations import BACKUPS, BICYCLE, BREAD, conversation
from unbraid import models
from unbraid.boundaries.blend import Blend
from unbraid.boundaries.blend.cues import score_cues
from unbraid.boundaries.blend.pace import PauseMeter
from unbraid.boundaries.blend.ties import COUNTS, LOOKAHEAD, Ties
from unbraid.errors import UnbraidError
from unbraid.model import Line, Tag
from unbraid.tagging.sp_rank import SpRank
from unbraid.text.listener import Listener
from unbraid.text.phrases import Phrases

HOUR = 3600


def boundaries(lines, *, flush=True):
    utterances = Listener().hear(lines)
    blend = Blend()
    return blend.feed(utterances, SpRank().feed(utterances)) + (blend.flush() if flush else [])


def then(lines, pause, nick, text):
    return [*lines, Line(len(lines) + 1, lines[-1].at + pause, nick, text)]


def test_it_is_at_most_twelve_lines_late():
    assert Blend().delay <= 12


@pytest.mark.parametrize("pause", [5, 20, 120])
@pytest.mark.parametrize("scripts", [*permutations([BACKUPS, BREAD, BICYCLE], 2)], ids=range(6))
def test_it_finds_a_change_of_subject_with_no_pause_cue_or_newcomer(scripts, pause):
    [found] = boundaries(conversation(*scripts, pause=pause))
    assert abs(found - 21) <= 3


@pytest.mark.parametrize("script", [BACKUPS, BREAD, BICYCLE], ids=range(3))
def test_one_subject_is_one_topic(script):
    assert boundaries(conversation(script)) == []


def test_a_long_silence_starts_a_topic_at_once():
    lines = then(conversation(BACKUPS), HOUR, "dee", "does anyone sell a used piano?")
    assert boundaries(lines, flush=False) == [21]


def test_the_same_silence_is_nothing_in_a_slow_channel():
    lines = then(conversation(BACKUPS, pause=HOUR / 2), HOUR, "cyd", "the backup ran")
    assert boundaries(lines) == []


def test_an_answer_after_a_night_stays_with_its_question():
    lines = then(conversation(BACKUPS), 20, "ana", "can zstd use several threads for the dump?")
    lines = then(lines, 9 * HOUR, "ben", "ana: yes, give zstd the -T0 flag")
    assert 22 not in boundaries(lines)


def test_a_very_slow_channel_is_cut_at_its_changes_and_not_at_every_line():
    rng = random.Random(0)
    lines = conversation(BACKUPS, BREAD, BICYCLE)
    times = accumulate(rng.expovariate(1 / (6 * HOUR)) for _ in lines)
    found = boundaries([replace(line, at=at) for line, at in zip(lines, times, strict=True)])
    assert len(found) <= 5
    assert all(any(abs(line - change) <= 3 for line in found) for change in (21, 41))


def test_talk_that_never_changes_is_still_divided():
    rng = random.Random(0)
    words = SUBJECTS[0].split()
    lines = [
        Line(n, 4.1 * n, f"person{rng.randrange(6)}", " ".join(rng.sample(words, 3)))
        for n in range(1, 1500)
    ]
    sizes = [end - start for start, end in pairwise([1, *boundaries(lines), 1500])]
    assert max(sizes) < 300
    assert np.median(sizes) > 100


def test_pauses_are_relative_to_the_pace_and_one_night_does_not_set_it():
    times = accumulate([*[100] * 40, 12 * HOUR, 100])
    utterances = Listener().hear([Line(n, at, "ana", "ok") for n, at in enumerate(times)])
    seconds, multiples = PauseMeter().measure(utterances)
    assert seconds[:2] == [0, 100]
    assert multiples[39] == 1
    assert multiples[40] > 300
    assert 0.7 < multiples[41] < 1


def test_a_clock_that_goes_back_makes_no_pause():
    utterances = Listener().hear([Line(n, at, "ana", "ok") for n, at in enumerate([50, 10, 20])])
    assert PauseMeter().measure(utterances)[0] == [0, 0, 10]


def test_ties_are_counted_by_where_they_end():
    utterances = heard("printer toner", "toner", "sourdough printer", "sourdough")
    tags = [Tag(1, None, 1), Tag(2, 1, 1), Tag(3, None, 3), Tag(4, 3, 3)]
    ties = Ties()
    before_third = np.vstack([ties.feed(utterances, tags), ties.flush()])[LOOKAHEAD - 1 + 2]
    assert {name: count for name, count in zip(COUNTS, before_third, strict=True) if count} == {
        "early speaker ties that lead nowhere": 2,
        "early parent ties that lead nowhere": 1,
        "early parent ties that stop short": 1,
        "early thread ties that lead nowhere": 1,
        "early thread ties that stop short": 1,
        "early word ties that lead nowhere": 1,
        "early word ties that stop short": 1,
        "early word ties that cross": 1,
    }


def test_a_lines_cue_is_the_damped_sum_of_its_phrases():
    # Phrases: 0 any other, 1 the line break, 2 "moving", 3 "on", 4 "moving on".
    phrases = Phrases(["moving", "on"], np.array([[2, 3]]))
    weights = np.array([[0.0], [0], [1], [10], [100]])
    cues = score_cues(heard("ok moving on", "", "on to moving"), phrases, weights)
    assert cues[:, 0].tolist() == [111 / 2, 0, 11 / 2]


def test_the_model_knows_no_project_words():
    words = set(models.load("blend")["words"].tolist())
    assert {"anything", "else", "next", "moving"} <= words
    assert words.isdisjoint({"ubuntu", "canonical", "launchpad", "kernel", "sru", "uds"})


def test_another_kind_of_model_is_refused():
    with pytest.raises(UnbraidError, match="not a blend model"):
        Blend(model=str(models.SHIPPED / "lsa.npz"))
