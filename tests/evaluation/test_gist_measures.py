"""Scoring gists against labels that are made up for the purpose."""

from unbraid.evaluation.corpus import LabelledDigest, LabelledLog
from unbraid.evaluation.gist_measures import GistScores, score_gists
from unbraid.model import Digest, Status


def test_each_measure_counts_its_own_lines_and_threads():
    starts = {1: 1, 2: 1, 3: 1, 4: 4, 5: 4, 6: 6}
    labels = [
        LabelledDigest(1, Status.CHAT, post=3, subject=(1,), ending=(3,)),
        LabelledDigest(4, Status.CHAT, post=2, subject=(4,), ending=(5,)),
        LabelledDigest(6, Status.CHAT, post=0),
    ]
    links = frozenset((thread, line) for line, thread in starts.items())
    found = [
        Digest(gist[0], Status.CHAT, "", len(gist), worth=worth, gist=gist)
        for worth, gist in ((1.5, (1, 3, 2)), (1.0, (4,)), (2.0, (6,)))
    ]
    # A quarter of a week has room for two of the ten.
    assert score_gists([(LabelledLog("c.1", [], links, digests=labels), found)]) == GistScores(
        subject=100, following=50, told=100, ended=50, top_matters=100, good_in_top=50
    )
