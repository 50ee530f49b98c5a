"""The shipped model on the labelled corpus. docs/threads.md has its figures."""

from collections import Counter
from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace

from unbraid import models
from unbraid.evaluation.corpus import load
from unbraid.evaluation.thread_measures import score_threads
from unbraid.tagging.sp_rank import SpRank
from unbraid.text.listener import Listener


@cache
def tagged(folder, stretch=1):
    return [
        (log, SpRank().feed(Listener().hear([replace(x, at=x.at * stretch) for x in log.lines])))
        for log in load([folder])
    ]


def test_everyday_channels(corpus):
    scores = score_threads(tagged(corpus / "everyday-dev"))
    assert scores.one_to_one >= 68
    assert scores.shen_f >= 70
    assert scores.exact_f1 >= 27


def test_ubuntu(corpus):
    scores = score_threads(tagged(corpus / "ubuntu-dev"))
    assert scores.link_f1 >= 74.5
    assert scores.vi >= 93.8
    assert scores.one_to_one >= 83.5
    assert scores.exact_f1 >= 44


@pytest.mark.parametrize("name", ["linux-dev", "other-dev"])
def test_other_channels(corpus, name):
    assert score_threads(tagged(corpus / name)).one_to_one >= 80


def test_time_stretched_a_hundredfold(corpus):
    scores = score_threads(tagged(corpus / "ubuntu-dev", stretch=100))
    assert scores.link_f1 >= 74
    assert scores.one_to_one >= 83


def test_confidence_is_the_chance_of_the_right_thread(corpus):
    rows = []
    for log, tags in tagged(corpus / "ubuntu-dev"):
        labelled = log.threads()
        threads = {parent: labelled[reply] for parent, reply in log.links} | labelled
        for tag in tags:
            if tag.line in labelled:
                starts = (tag.line, tag.line) in log.links
                right = threads.get(tag.parent) == threads[tag.line] if tag.parent else starts
                rows.append((tag.confidence, right))
    confidences, right = np.array(rows).T
    bands = np.digitize(confidences, [0.6, 0.8, 0.95])
    for band in range(4):
        claimed, found = confidences[bands == band], right[bands == band]
        standard_error = np.sqrt(claimed.mean() * (1 - claimed.mean()) / len(claimed))
        assert found.mean() == pytest.approx(claimed.mean(), abs=0.01 + 2.5 * standard_error)


def test_the_vocabulary_has_no_nicks(corpus):
    """The channel's regulars, that is. Passers-by call themselves `ubuntu` or `guest`."""
    logs_of = Counter(
        nick
        for log, _ in tagged(corpus / "ubuntu-dev")
        for nick in {line.nick.lower() for line in log.lines}
    )
    regulars = {nick for nick, logs in logs_of.items() if logs > 1} - {"ubuntu", "root"}
    assert len(regulars) > 30
    assert regulars.isdisjoint(models.load("sp_rank")["vocabulary"].tolist())
