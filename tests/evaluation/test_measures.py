"""The measures, on cases worked out by hand."""

from math import log

import pytest
from msgspec.structs import asdict

from unbraid.evaluation.corpus import LabelledDigest, LabelledLog
from unbraid.evaluation.digest_measures import score_digests
from unbraid.evaluation.thread_measures import score_threads
from unbraid.evaluation.topic_measures import agreement, matches, score_topics, window_errors
from unbraid.model import Digest, Line, Status, Tag


def labelled(size=0, **labels):
    return LabelledLog("log", [Line(n, n, "marla", "hm") for n in range(1, size + 1)], **labels)


# True threads {1, 2, 3} {4, 5} {6}; found {1, 2} {3} {4, 5}, and line 6 is not tagged.
LINKS = frozenset({(1, 1), (1, 2), (2, 3), (4, 4), (4, 5), (6, 6)})
TAGS = [Tag(1, None, 1), Tag(2, 1, 1), Tag(3, None, 3), Tag(4, None, 4), Tag(5, 4, 4)]


def test_thread_measures():
    # Found threads refine the true ones, so VI is only the entropy of splitting 3 into 2 and 1.
    variation = (2 * log(3 / 2) + log(3)) / 6
    assert asdict(score_threads([(labelled(links=LINKS), TAGS)])) == pytest.approx(
        {
            "shen_f": 100 * (3 * 0.8 + 2 + 1) / 6,
            "link_f1": 100 * 5 / 6,
            "vi": 100 * (1 - variation / log(6)),
            "ari": 100 * (2 - 8 / 15) / (3 - 8 / 15),
            "one_to_one": 100 * 5 / 6,
            "exact_f1": 50,
        }
    )


def test_logs_are_pooled_but_share_no_thread():
    alone = (labelled(links=frozenset({(1, 1)})), [Tag(1, None, 1)])
    scores = score_threads([(labelled(links=LINKS), TAGS), alone, (labelled(), TAGS)])
    assert scores.shen_f == pytest.approx(100 * 6.4 / 7)


def test_a_line_with_two_parents_joins_their_threads():
    log = labelled(links=frozenset({(1, 5), (6, 6), (5, 7), (6, 7), (8, 8)}))
    assert log.threads() == {5: 1, 6: 1, 7: 1, 8: 8}


def test_boundaries_match_one_to_one():
    assert matches([10, 12], [11], tolerance=3) == 1
    assert matches([10, 14], [7, 11, 30], tolerance=3) == 2
    assert matches([10], [6, 14], tolerance=3) == 0


def test_pk_and_window_diff():
    # Eight lines and two topics make the window 2. The six windows hold true boundaries
    # 0 0 1 1 0 0 and found ones 0 0 1 2 1 0.
    assert window_errors(8, [5], [5, 6]) == pytest.approx((1 / 6, 2 / 6))
    assert window_errors(1, [], []) == (0, 0)


def test_the_first_topic_is_no_boundary():
    scores = score_topics([(labelled(100, topics=[20, 60]), [1, 25, 58, 90])])
    assert (scores.boundaries, scores.recall, scores.f1, scores.f1_3) == (3, 100, 80, 40)


def test_agreement_is_the_first_detectors_precision():
    many, few = [[10, 50], [10, 90]], [[12], []]
    assert (agreement(many, few, 10), agreement(few, many, 10)) == (25, 100)


def test_digests_are_found_by_the_thread_that_holds_the_question():
    labels = [
        LabelledDigest(1, Status.SOLVED, (3,), (4,)),
        LabelledDigest(4, Status.OPEN, (4, 5)),
        LabelledDigest(6, Status.CHAT),
    ]
    digests = [
        Digest(3, Status.CHAT, "", 1),
        Digest(3, Status.OPEN, "", 1, question=3),
        Digest(4, Status.OPEN, "", 2, question=5),
    ]
    assert asdict(score_digests([(labelled(digests=labels), TAGS, digests)])) == pytest.approx(
        {
            "status": 200 / 3,
            "question": 100,
            "answer": 0,
            "open_precision": 50,
            "open_recall": 100,
            "solved_precision": 0,
            "solved_recall": 0,
        }
    )
