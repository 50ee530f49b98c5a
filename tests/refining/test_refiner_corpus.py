"""The shipped refiner on the labelled corpus. docs/threads.md has its figures."""

from unbraid.evaluation.corpus import load
from unbraid.evaluation.thread_measures import score_threads
from unbraid.whole_log import tagged_lines


def refined_scores(folder, encoder):
    return score_threads(
        (log, [tag for batch in tagged_lines(log.lines, encoder=encoder) for _, tag in batch])
        for log in load([folder])
    )


def test_ordinary_channels(corpus, encoder):
    scores = refined_scores(corpus / "everyday-dev", encoder)
    assert scores.one_to_one >= 75
    assert scores.shen_f >= 79
    assert scores.exact_f1 >= 42


def test_ubuntu(corpus, encoder):
    scores = refined_scores(corpus / "ubuntu-dev", encoder)
    assert scores.one_to_one >= 86
    assert scores.exact_f1 >= 51
