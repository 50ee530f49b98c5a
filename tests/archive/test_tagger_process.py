"""A large import tags in a second process, and nothing shows that it did."""

from contextlib import closing

import pytest
from msgspec.structs import replace

from tests.archive.invented import HERE, NOON, braid, chatter, conversation, sql
from unbraid.archive import ChannelName
from unbraid.config import Settings
from unbraid.ingest.edits.retag import retag
from unbraid.ingest.imports import files, importer
from unbraid.ingest.imports.files import FileImport, Hints
from unbraid.ingest.imports.importer import Importer
from unbraid.ingest.recorder import Outcome
from unbraid.model import Kind, Line
from unbraid.tagging.process import RemoteTagger, TaggerProcess

THERE = ChannelName("net", "#d")
HOURS = 3 * 3600


@pytest.fixture
def taggers():
    with closing(TaggerProcess()) as process:
        yield process


def imported(archive, logs, taggers=None, progress=lambda: None):
    job = Importer(archive, Settings())
    job.taggers = taggers
    for name, lines in logs:
        job.add_log(name, lines, Outcome(), progress=progress)
    return [sql(archive.path, f"SELECT * FROM {table}") for table in ("lines", "threads", "topics")]


def test_the_archive_is_the_same(new_archive, taggers, monkeypatch):
    monkeypatch.setattr(importer, "BATCH", 700)
    closing_period = chatter(300, NOON + 2 * HOURS, seed=3)
    closing_period[100] = replace(closing_period[100], kind=Kind.MODE, text="+i")
    joins = [Line(0, NOON + HOURS - 300 + n, f"guest{n}", kind=Kind.JOIN) for n in range(300)]
    logs = [
        (HERE, chatter(900)),
        (THERE, chatter(300, seed=1)),
        (HERE, joins + chatter(300, NOON + HOURS, seed=2)),
        (THERE, conversation("a", "ana is it down?", "bo yes", start=NOON + HOURS)),
        (HERE, closing_period),
    ]
    assert imported(new_archive(), logs, taggers) == imported(new_archive(), logs)


def test_no_line_is_lost_if_the_process_is_killed(new_archive, taggers, monkeypatch, caplog):
    monkeypatch.setattr(importer, "BATCH", 100)
    whole, broken, logs = new_archive(), new_archive(), [(HERE, chatter(300))]
    imported(whole, logs)
    imported(broken, logs, taggers, progress=taggers._process.kill)
    assert "stored untagged" in caplog.text
    retag(broken, HERE, Settings(), everything=False)
    assert braid(broken) == braid(whole)


@pytest.mark.parametrize(("large", "parts"), [(10, 1), (1000, 0)])
def test_only_a_large_import_starts_it(archive, tmp_path, monkeypatch, large, parts):
    begun, begin = [], RemoteTagger.begin
    monkeypatch.setattr(RemoteTagger, "begin", lambda *given: begun.append(begin(*given)))
    monkeypatch.setattr(files, "LARGE", large)
    monkeypatch.setattr(files, "usable_cores", lambda: 2)
    (log := tmp_path / "#c.log").write_text("2024-05-01 10:00 <ana> is it down?\n")
    [report] = FileImport(archive, Settings(), [log], Hints(), False).run(lambda done: None)
    assert (report.new, len(begun)) == (1, parts)
