"""Training on a small invented log."""

import pytest

from tests.digest.chats import thread
from unbraid.digest import digest_of
from unbraid.errors import UnbraidError
from unbraid.evaluation.corpus import LabelledDigest, LabelledLog
from unbraid.model import Line, Status
from unbraid.training import save

pytest.importorskip("jax", reason="training needs the `train` extra")

from unbraid.training.digest import train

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
            lines.append(Line(line, 600.0 * number, nick, address + text))
            links.add((max(first, line - 1), line))
        question = () if status is Status.CHAT else (first,)
        digests.append(LabelledDigest(first, status, question, (first + 1,)[: len(texts) - 1]))
    return LabelledLog("invented", lines, frozenset(links), digests=digests)


def test_a_trained_model_serves_what_its_labels_taught(tmp_path, monkeypatch):
    # Here the tagger would join all that is said, as it is the same few lines again and again.
    monkeypatch.setattr("unbraid.training.digest.found_tags", lambda log: [])
    monkeypatch.setattr("unbraid.training.digest._RUNS", 2)
    monkeypatch.setattr("unbraid.training.digest._FEWEST_SHOWN", 4000)
    model = tmp_path / "digest.npz"
    arrays = train([labelled_log(15)], seed=0)
    save(arrays, model)
    assert not [word for word in arrays["words"] if word.startswith(("asker", "helper1"))]
    for status, texts in CONVERSATIONS:
        said = zip(["<ana> ", "<bo> ana: ", "<ana> bo: "], texts, strict=False)
        assert digest_of(*thread(*map("".join, said)), model=str(model)).status is status


def test_too_few_labels_are_refused():
    with pytest.raises(UnbraidError, match="8 labelled threads are too few"):
        train([labelled_log(2)], seed=0)
