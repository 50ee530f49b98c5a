"""An archive and an export that release 0.1.0 made, of invented chat, open whole."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.archive.invented import HERE, NOON, said, sql, store
from unbraid import config
from unbraid.archive import Archive, Query, upkeep
from unbraid.config import Settings
from unbraid.ingest.edits.corrections import Editor
from unbraid.ingest.edits.erase import expire
from unbraid.ingest.edits.privacy import Privacy
from unbraid.ingest.edits.retag import retag
from unbraid.ingest.imports.files import FileImport, Hints
from unbraid.model import Source, Status

FROZEN = Path(__file__).with_name("format-0001")


def thawed(path):
    path.write_bytes(gzip.decompress((FROZEN / "archive.db.gz").read_bytes()))
    return path


@pytest.fixture(params=["archive", "export"])
def old(request, tmp_path):
    path = tmp_path / "a.db"
    with Archive.open(thawed(path) if request.param == "archive" else path, create=True) as archive:
        if request.param == "export":
            job = FileImport(archive, Settings(), [FROZEN / "export.jsonl"], Hints(), False)
            assert [(report.error, report.unread) for report in job.run(print)] == [(None, 0)]
        yield archive
        assert upkeep.check(archive) == []


def test_lines_threads_and_gaps_are_as_they_were(old, tmp_path):
    original = thawed(tmp_path / "original.db")
    for query in (
        "SELECT id, at, kind, nick, text, closed FROM channel_lines",
        "SELECT id, parent, thread FROM channel_lines WHERE kind != 'notice'",
        "SELECT * FROM channel_gaps",
        "SELECT author, action, line, value, undone_by FROM corrections",
    ):
        assert sql(old.path, query) == sql(original, query) != []


def test_corrections_hold_and_can_be_undone(old):
    with old.reader("net", "#c") as reader:
        assert (reader.thread(4).title, reader.thread(4).status) == (
            "Panics on boot",
            Status.SOLVED,
        )
        sources = [reader.entry(line).tag.source for line in (1, 2, 4, 10)]
    assert sources == [Source.LIVE, Source.REPLY_TAG, Source.LIVE, Source.PERSON]
    editor = Editor(old, HERE, Settings().defaults, "op")
    assert [editor.undo().action for _ in range(3)] == ["settle", "retitle", "merge"]
    with old.reader("net", "#c") as reader:
        assert reader.thread(4).title != "Panics on boot"
        assert reader.thread(10).id == 10


def test_erasures_and_opt_outs_hold(old):
    with old.reader("net", "#c") as reader:
        assert (reader.entry(6), reader.thread(6).id) == (None, 7)
        assert reader.thread(11) is None  # from a closed period
    assert store(old, said("zelda how do I unlock quetzalcoatl?", start=NOON + 4000)).withheld == 1
    assert store(old, said("quiet hello", start=NOON + 99_000)).withheld == 1


def test_a_notice_is_threaded_found_and_erased_like_other_lines(old):
    with old.reader("net", "#c") as reader:
        assert [hit.line.id for hit in reader.search(Query.like("larkspur tagged"))] == [8]
    assert Privacy(old, Settings(), "net").redact("#c", [8]) == 1
    upkeep.scrub(old)


def test_every_line_awaits_refining(old):
    with old.reading() as snapshot:
        waiting = snapshot.channel(HERE).refining.waiting()
    [(spoken,)] = sql(old.path, "SELECT count(thread) FROM channel_lines")
    assert waiting == [range(spoken)]


def test_lines_that_were_wrongly_open_are_hidden_from_the_upgrade_on(tmp_path):
    path = thawed(tmp_path / "a.db")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE lines SET kind = 9, text = '-k *' WHERE id = 8")
    with Archive.open(path) as archive:
        for _ in range(2):
            with archive.reader("net", "#c") as reader:
                assert reader.entries()[0].line.id == 8
            retag(archive, HERE, Settings(), everything=False)
        assert upkeep.check(archive) == []


@pytest.mark.parametrize("source", ["archive", "export"])
@pytest.mark.parametrize("nick", ["*buffextras", "HistServ"])
def test_a_bouncers_remarks_go_and_the_modes_that_they_told_count(tmp_path, source, nick):
    path, remark = tmp_path / "a.db", "boss!b@quokka.example set mode: -k sesame"
    if source == "archive":
        with closing(sqlite3.connect(thawed(path))) as database, database:
            database.execute("UPDATE lines SET nick = ?, text = ? WHERE id = 4", [nick, remark])
            for table in ("threads", "topics"):
                holder = f"SELECT max(id) FROM {table} WHERE id <= 4"
                database.execute(f"UPDATE {table} SET title = ? WHERE id = ({holder})", [remark])
    with Archive.open(path, create=True) as archive:
        if source == "export":
            rows = list(map(json.loads, (FROZEN / "export.jsonl").read_text().splitlines()))
            next(row for row in rows if row.get("id") == 4).update(nick=nick, text=remark)
            (export := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
            list(FileImport(archive, Settings(), [export], Hints(), False).run(print))
        upkeep.scrub(archive)
        assert b"quokka" not in path.read_bytes()
        retag(archive, HERE, Settings(), everything=False)
        assert sql(path, "SELECT id, closed FROM channel_lines WHERE id <= 5 ORDER BY id") == [
            *[(1, True), (2, True), (3, True), (5, False)]
        ]
        upkeep.scrub(archive)
        assert upkeep.check(archive) == []


def test_retention_reaches_the_migrations_backup(tmp_path):
    settings = config.parse({"defaults": {"retention_days": 30}})
    with Archive.open(thawed(tmp_path / "a.db")) as archive:
        assert not expire(archive, HERE, Settings(), 1)
        assert list(tmp_path.glob("*.backup"))
        assert expire(archive, HERE, settings, 1)
    assert not list(tmp_path.glob("*.backup"))
