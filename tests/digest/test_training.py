"""Training both models on a small invented log."""

from zlib import crc32

import numpy as np
import pytest

from tests.digest.chats import thread
from unbraid.digest.digester import digest_of
from unbraid.digest.whole import digest_whole
from unbraid.errors import UnbraidError
from unbraid.evaluation.corpus import LabelledDigest, LabelledLog
from unbraid.model import Line, Status
from unbraid.training import save

pytest.importorskip("jax", reason="training needs the `train` extra")

from unbraid.training import digest, whole_digest

# In this channel "blue" means that the answer worked, which only the labels can teach.
CONVERSATIONS = [
    (Status.CHAT, ["good morning"]),
    (Status.OPEN, ["how do I mount the disk?"]),
    (Status.ANSWERED, ["how do I mount the disk?", "use the mount command", "black"]),
    (Status.SOLVED, ["how do I mount the disk?", "use the mount command", "blue"]),
]


def labelled_log(repeats):
    lines, links, digests = [], set(), []
    for number, (status, texts) in enumerate(CONVERSATIONS * repeats):
        first, asker, helper = len(lines) + 1, f"asker{number}", f"helper{number}"
        said = zip([asker, helper, asker], ["", f"{asker}: ", f"{helper}: "], texts, strict=False)
        for line, (nick, address, text) in enumerate(said, first):
            lines.append(Line(line, 60.0 * line, nick, address + text))
            links.add((max(first, line - 1), line))
        question = () if status is Status.CHAT else (first,)
        answer = (first + 1,)[: len(texts) - 1]
        digests.append(
            LabelledDigest(first, status, question, answer, "Mount a disk", question, len(question))
        )
    return LabelledLog("invented", lines, frozenset(links), digests=digests)


def encode(texts):
    """Stands in for the encoder: a vector that depends on the words after any nick.

    All lean one way, as those of a question and its answer do.
    """
    seeds = [crc32(text.rpartition(": ")[2].encode()) for text in texts]
    return np.array([np.random.default_rng(s).integers(-64, 128, 384) for s in seeds], np.int8)


def taught():
    for status, texts in CONVERSATIONS:
        said = zip(["<ana> ", "<bo> ana: ", "<ana> bo: "], texts, strict=False)
        yield status, *thread(*map("".join, said))


@pytest.fixture(autouse=True)
def _true_threads_only(monkeypatch):
    # Here the tagger would join all that is said, as it is the same few lines again and again.
    monkeypatch.setattr("unbraid.training.digest.examples.found_tags", lambda log: [])


def test_a_live_model_serves_what_its_labels_taught(tmp_path):
    model = tmp_path / "digest.npz"
    arrays = digest.train([labelled_log(15)], seed=0, runs=1)
    save(arrays, model)
    assert not [word for word in arrays["words"] if word.startswith(("asker", "helper1"))]
    for status, lines, tags in taught():
        found = digest_of(lines, tags, str(model))
        assert (found.status, round(found.worth)) == (status, status is not Status.CHAT)


def test_a_whole_thread_model_serves_what_its_labels_taught(tmp_path):
    model = tmp_path / "whole_digest.npz"
    save(whole_digest.train([labelled_log(15)], seed=0, runs=2, encode=encode), model)
    for status, lines, tags in taught():
        found = digest_whole(lines, tags, encode([line.text for line in lines]), str(model))
        assert (found.status, round(found.worth)) == (status, status is not Status.CHAT)
        assert found.title == ("small talk" if status is Status.CHAT else "mount the disk")
        assert status is Status.CHAT or found.gist == (1, 2)[: len(lines)]


def test_too_few_labels_are_refused():
    with pytest.raises(UnbraidError, match="8 labelled threads are too few"):
        digest.train([labelled_log(2)], seed=0)
