"""The shipped models must not fall below these figures, from a log to its digests."""

import pytest
from msgspec.structs import asdict

from unbraid.evaluation.corpus import load
from unbraid.evaluation.digest_measures import score_digests
from unbraid.evaluation.recap_measures import score_recaps
from unbraid.whole_log import whole_threads

UBUNTU = {
    "status": 74,
    "question": 88,
    "answer": 62,
    "open_precision": 80,
    "open_recall": 80,
    "solved_precision": 55,
    "solved_recall": 40,
}
EVERYDAY = {
    "status": 75,
    "question": 70,
    "answer": 45,
    "open_precision": 70,
    "open_recall": 55,
    "solved_precision": 50,
    "solved_recall": 40,
    "title": 27,
    "key": 55,
}
RECAPS = {"useful": 65, "major": 55, "ending": 25}
EVERYDAY_LIVE = {
    "status": 75,
    "question": 65,
    "answer": 42,
    "open_precision": 65,
    "open_recall": 55,
    "title": 25,
    "key": 52,
    "useful": 55,
}


def too_low(logs, floors, encoder=None):
    found = [(log, list(whole_threads(log.lines, encoder=encoder))) for log in logs]
    digests = score_digests(
        (log, [tag for x in threads for tag in x.tags], [x.digest for x in threads])
        for log, threads in found
    )
    recaps = score_recaps((log, [(x.digest, x.lines) for x in threads]) for log, threads in found)
    scores = asdict(digests) | asdict(recaps)
    return {name: scores[name] for name, floor in floors.items() if scores[name] < floor}


@pytest.mark.parametrize(("name", "floors"), [("ubuntu", UBUNTU), ("everyday", EVERYDAY_LIVE)])
def test_live_digests(corpus, name, floors):
    assert not too_low(load([corpus / f"{name}-dev"]), floors)


@pytest.mark.parametrize(("name", "floors"), [("ubuntu", UBUNTU), ("everyday", EVERYDAY)])
def test_refined_digests(corpus, encoder, name, floors):
    assert not too_low(load([corpus / f"{name}-dev"]), floors, encoder)


def test_recaps(corpus, encoder):
    """The development set has too few major threads. These were trained on, so this is lenient."""
    assert not too_low(load([corpus / "everyday-train"])[::3], RECAPS, encoder)
