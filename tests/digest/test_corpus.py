"""The shipped models must not fall below these figures."""

from unbraid.config import Algorithms
from unbraid.evaluation.corpus import load
from unbraid.evaluation.digest_measures import score_digests
from unbraid.evaluation.replay import replay

FLOORS = {
    "status": 74,
    "question": 88,
    "answer": 62,
    "open_precision": 80,
    "open_recall": 80,
    "solved_precision": 55,
    "solved_recall": 40,
}


def test_digests_of_found_threads_on_ubuntu_dev(corpus):
    replays = [(log, replay(log.lines, Algorithms())) for log in load([corpus / "ubuntu-dev"])]
    scores = score_digests((log, found.tags, found.digests) for log, found in replays)
    too_low = {name for name, floor in FLOORS.items() if getattr(scores, name) < floor}
    assert not too_low, scores
