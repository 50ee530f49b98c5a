import random

import numpy as np
import pytest

from tests.boundaries.conversations import BACKUPS, BICYCLE, BREAD, conversation
from unbraid.config import Algorithms
from unbraid.errors import UnbraidError
from unbraid.evaluation.corpus import LabelledLog, load
from unbraid.evaluation.replay import replay
from unbraid.evaluation.topic_measures import score_topics
from unbraid.training import blend, save
from unbraid.training.blend.examples import made_channels


def meeting(seed):
    """Shuffled talk, in which only the chair's "banana" marks a new topic."""
    rng = random.Random(seed)
    talk = "\n".join(script.strip() for script in (BACKUPS, BREAD, BICYCLE)).split("\n")
    rows, starts = [], []
    for _ in range(8):
        rows += rng.sample(talk, rng.randrange(12, 25))
        rows.append("dee banana")
        starts.append(len(rows))
    lines = conversation("\n".join(rows + rng.sample(talk, 15)))
    return LabelledLog(f"meeting{seed}", lines, topics=starts)


def test_a_trained_model_learns_a_channels_own_cue_and_the_seed_fixes_it(tmp_path):
    logs = [meeting(seed) for seed in range(8)]
    arrays = blend.train(logs, seed=1)
    again = blend.train(logs, seed=1)
    assert all(np.array_equal(arrays[name], again[name]) for name in arrays)
    assert {"ana", "dee"}.isdisjoint(arrays["words"].tolist())
    save(arrays, tmp_path / "blend.npz")
    algorithms = Algorithms(options={"blend": {"model": str(tmp_path / "blend.npz")}})
    unseen = meeting(99)
    assert score_topics([(unseen, replay(unseen.lines, algorithms).starts)]).f1_3 > 90


def test_too_few_logs_are_refused():
    still = LabelledLog("still", conversation(BREAD), topics=[])
    with pytest.raises(UnbraidError, match="4 logs or more"):
        blend.train([meeting(0), meeting(1), meeting(2), still], seed=0)


def test_made_channels_change_topic_only_between_conversations():
    lines = conversation(BACKUPS, BREAD, BICYCLE)
    links = frozenset((n - (n % 20 != 1), n) for n in range(1, 61))
    openings = {line.text for line in lines[::20]}
    made = list(made_channels([LabelledLog("linked", lines, links)] * 6, [], random.Random(0)))
    assert {"ana", "speaker1"} <= {u.speaker for example in made for u in example.utterances}
    for example in made:
        assert example.starts.tolist() == [u.line.text in openings for u in example.utterances]


def test_the_shipped_model_meets_its_floor_on_meetings(corpus):
    logs = load([corpus / "meetings-dev"])
    scores = score_topics((log, replay(log.lines, Algorithms()).starts) for log in logs)
    assert scores.f1_3 >= 58
    assert scores.pk <= 19
