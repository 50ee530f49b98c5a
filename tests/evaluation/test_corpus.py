import gzip

import pytest

from unbraid.errors import UnbraidError
from unbraid.evaluation.corpus import LabelledDigest, LabelledLog, load
from unbraid.model import Status

LOG = "[10:00] <quill> is it down?\n[10:01] <marla> quill: no\n"


def folder(path, files):
    path.mkdir(exist_ok=True)
    for name, text in files.items():
        (path / name).write_text(text, "utf-8")
    return path


def test_every_label_counts_lines_from_one(tmp_path):
    files = {
        "a.b.log": LOG,
        "a.b.links": "\ufeff0 0 -\r\n1 0 - \r\n\r\n",
        "a.b.topics": "2\n",
        "a.b.digests": '{"thread": 1, "status": "answered", "question": [1], "answer": [2]}\n',
        "bare.log": LOG,
    }
    log, bare = load([folder(tmp_path, files)])
    assert (log.name, [line.id for line in log.lines]) == ("a.b", [1, 2])
    assert (log.links, log.topics) == ({(1, 1), (1, 2)}, [2])
    assert log.digests == [LabelledDigest(1, Status.ANSWERED, (1,), (2,))]
    assert (bare.links, bare.topics, bare.digests) == (None, None, None)


def test_the_public_corpus_layout(tmp_path):
    files = {
        "a.raw.txt": LOG.replace("no", "nö"),
        "a.ascii.txt": LOG,
        "a.tok.txt": "<s> is it down ? </s>\n",
        "a.annotation.txt": "0 1 -\n",
    }
    [log] = load([folder(tmp_path, files)])
    assert (log.lines[1].text, log.links) == ("quill: nö", {(1, 2)})


def test_labels_may_lie_in_another_folder(tmp_path):
    logs = folder(tmp_path / "logs", {"a.log": LOG})
    labels = folder(tmp_path / "labels", {"a.topics": "2"})
    assert [log.topics for log in load([labels, logs, logs])] == [[2]]
    twin = folder(tmp_path / "twin", {"a.log": LOG, "a.topics": ""})
    assert [log.topics for log in load([logs, twin])] == [None, []]
    with pytest.raises(UnbraidError, match="2 logs have that name"):
        load([logs, labels, twin])


def test_nothing_private_is_loaded(tmp_path):
    text = f"[09:58] <quill> [off] a secret\n[09:59] <quill> msg nickserv identify hunter2\n{LOG}"
    [log] = load([folder(tmp_path, {"a.log": text})])
    assert [line.id for line in log.lines] == [2, 3, 4]
    assert "hunter2" not in log.lines[0].text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.links", "0 0 -\n1 -\n"),
        ("a.links", "0 0 -\n-1 1 -\n"),
        ("a.topics", "2\n0\n"),
        ("a.topics", "2\nthree\n"),
        ("a.digests", '\n{"thread": 1, "status": "fine"}\n'),
        ("a.digests", "\n{\n"),
    ],
)
def test_a_bad_label_is_named(tmp_path, name, text):
    with pytest.raises(UnbraidError, match=f"{name}, line 2: expected a row like"):
        load([folder(tmp_path, {"a.log": LOG, name: text})])


def test_a_folder_without_logs(tmp_path):
    with pytest.raises(UnbraidError, match="found no logs"):
        load([tmp_path])


def test_stretches_are_cut_from_a_file_in_another_folder(tmp_path):
    pool = folder(tmp_path / "pool", {})
    (pool / "all.log.gz").write_bytes(gzip.compress(f"[09:00] <pim> early\n{LOG}{LOG}".encode()))
    files = {
        "stretches.tsv": "perl6.a\tall.log.gz\t2\t2\nperl6.b\tall.log.gz\t4\t2\n",
        "perl6.a.digests": '{"thread": 1, "status": "chat", "worth": 2, "outcome": [2]}',
    }
    labels = folder(tmp_path / "labels", files)
    [log] = load([labels, pool], labelled_only=True)
    assert [(line.id, line.nick) for line in log.lines] == [(1, "quill"), (2, "marla")]
    assert (log.community, log.digests[0].worth, log.digests[0].outcome) == ("raku", 2, (2,))
    with pytest.raises(UnbraidError, match="give its folder too"):
        load([labels])


@pytest.mark.parametrize(
    ("name", "channel", "community"),
    [
        ("2005-02-06.train-c", "ubuntu", "ubuntu"),
        ("2018-05-29.rust.0", "rust", "rust"),
        ("juju-dev.2013-01-10T080600", "juju-dev", "ubuntu"),
    ],
)
def test_a_logs_name_gives_its_community(name, channel, community):
    log = LabelledLog(name, [])
    assert (log.channel, log.community) == (channel, community)
