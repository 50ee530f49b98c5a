"""What the writer does with redactions and replays, and with work that keeps failing."""

import pytest
from msgspec.structs import replace

from tests.archive.invented import HERE, NOON, bytes_on_disk, said, sql, store, transcript
from tests.archive.test_closed_periods import log, seen
from tests.archive.test_writer_thread import hear, running, untagged, until
from unbraid.archive import upgrade, upkeep
from unbraid.config import Settings
from unbraid.ingest.closed_periods import review
from unbraid.ingest.edits import erase
from unbraid.ingest.edits.retag import retag
from unbraid.ingest.live import maintenance, writer_thread
from unbraid.model import Line

REGRETTED = Line(0, NOON, "ana", "my password is heliotrope", msgid="m1")


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(writer_thread, "_RETRY", 0.05)
    monkeypatch.setattr(writer_thread, "_LAST_TRY", 0.1)
    monkeypatch.setattr(maintenance, "_RETRY", 0.05)


def fail(*_, **__):
    raise ValueError("cannot stomach that")


def texts(archive):
    return [text for (text,) in sql(archive.path, "SELECT text FROM channel_lines ORDER BY id")]


def test_a_redaction_that_fails_takes_the_words_at_once_and_the_rest_later(archive, monkeypatch):
    with running(archive) as writer:
        hear(writer, [REGRETTED])
        with monkeypatch.context() as patch:
            patch.setattr(erase, "rethread", fail)
            writer.redact("net", "#c", "m1")
            hear(writer, said("bo later", start=NOON + 9000))
            until(lambda: texts(archive) == ["", "later"])
        until(lambda: texts(archive) == ["later"])
        assert writer.scrub(60)
    assert b"heliotrope" not in bytes_on_disk(archive.path)
    assert store(archive, [REGRETTED]).withheld == 1


def test_no_title_quotes_a_line_whose_redaction_has_failed(archive, monkeypatch):
    def titles():
        query = "SELECT title FROM channel_threads UNION ALL SELECT title FROM channel_topics"
        return [title for (title,) in sql(archive.path, query)]

    asked = replace(REGRETTED, text="why does heliotrope crash the heliotrope importer?")
    store(archive, [asked, Line(0, NOON + 9, "bo", "ana: upgrade the firmware, the firmware")])
    assert ["heliotrope" in title for title in titles()] == [True, True]
    with running(archive) as writer:
        with monkeypatch.context() as patch:
            patch.setattr(erase, "rethread", fail)
            writer.redact("net", "#c", "m1")
            until(lambda: texts(archive)[0] == "")
            assert titles() == ["untitled", "untitled"]
        until(lambda: ["firmware" in title for title in titles()] == [True, True])
        until(lambda: not upkeep.needs_scrub(archive))


def test_a_redaction_that_failed_is_finished_after_a_restart(archive, monkeypatch):
    store(archive, [REGRETTED])
    with monkeypatch.context() as patch, running(archive) as writer:
        patch.setattr(erase, "rethread", fail)
        writer.redact("net", "#c", "m1")
        until(lambda: not writer.waiting)
    assert texts(archive) == [""]
    with running(archive) as writer:
        writer.present("net", "#c", "unbraid", NOON + 9000)
        until(lambda: not texts(archive) and b"heliotrope" not in bytes_on_disk(archive.path))


def test_a_review_that_fails_hides_its_lines_and_blocks_none(archive, monkeypatch):
    secret, opened, later = log("secret -i later")
    store(archive, [secret])
    with monkeypatch.context() as patch, running(archive) as writer:
        patch.setattr(review, "rethread", fail)
        hear(writer, [opened, later])
        until(lambda: not writer.waiting)
    assert seen(archive) == "later"
    retag(archive, HERE, Settings(), everything=False)
    assert (seen(archive), seen(archive, "all")) == ("later", "secret later")
    assert upkeep.check(archive) == []


def test_a_channel_that_keeps_failing_holds_up_no_other_and_loses_nothing(archive, caplog):
    faults = [fail]
    with running(archive) as writer:
        writer.change("net", "#c", lambda _: [fault() for fault in faults])
        hear(writer, said("ana waiting"))
        writer.hear("net", "#d", Line(0, NOON, "bo", "elsewhere"))
        until(lambda: texts(archive) == ["elsewhere"] and writer.trouble)
        faults.clear()
        until(lambda: not writer.trouble)
    assert texts(archive) == ["elsewhere", "waiting"]
    assert "upkeep is put off" not in caplog.text


def test_a_stop_threads_the_lines_that_upkeep_has_not_reached(archive, monkeypatch):
    monkeypatch.setattr(maintenance.Maintenance, "do_next", lambda _: None)
    with running(archive) as writer:
        hear(writer, said("bo later", start=NOON + 9000))
        hear(writer, said("ana earlier"), replayed=True)
        assert writer.drain(60)
        assert untagged(archive) == ["earlier"]
    assert untagged(archive) == []


@pytest.mark.parametrize(("msgid", "is_kept"), [("m1", False), ("unknown", True)])
def test_a_redaction_deletes_the_backup_of_a_migration(archive, msgid, is_kept):
    store(archive, [REGRETTED])
    archive.back_up(backup := upgrade.backup_path(archive.path, "0001"))
    with running(archive) as writer:
        writer.redact("net", "#c", msgid)
    assert backup.exists() == is_kept
    upkeep.scrub(archive)


def test_replayed_replies_under_any_nick_that_the_bot_had_are_not_stored(archive):
    reply = Line(0, NOON + 5, "unbrai417", "t1 Q (ana): a quote")
    with running(archive) as writer:
        writer.present("net", "#c", "unbrai417", NOON)
        writer.absent("net", "#c", NOON + 10)
        writer.present("net", "#c", "unbraid", NOON + 20)
        hear(writer, [reply, replace(reply, nick="bo", text="thanks")], replayed=True)
    assert transcript(archive) == [("message", "bo", "thanks")]
