"""The live bot's writer, through restarts, locks, full disks and failing taggers."""

import sqlite3
import threading
import time
from contextlib import closing, contextmanager

import pytest
from msgspec.structs import replace

from tests.archive.invented import (
    HERE,
    NOON,
    braid,
    chatter,
    conversation,
    said,
    sql,
    store,
    transcript,
)
from unbraid.archive import upkeep
from unbraid.archive.connections import ArchiveError, insist
from unbraid.config import ChannelDefaults, Settings
from unbraid.errors import UnbraidError
from unbraid.ingest.edits.corrections import Editor
from unbraid.ingest.edits.retag import Retagger, retag
from unbraid.ingest.live import maintenance, writer_thread
from unbraid.ingest.live.writer_thread import WriterThread
from unbraid.model import Line, Tag
from unbraid.pipeline import Pipeline
from unbraid.tagging.sp_rank import SpRank


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(writer_thread, "_PATIENCE", 0.05)
    monkeypatch.setattr(writer_thread, "_RETRY", 0.05)


@contextmanager
def running(archive, settings=None):
    writer = WriterThread(archive, settings or Settings())
    writer.claim("net", "#c")
    writer.start()
    try:
        yield writer
    finally:
        writer.close()


def hear(writer, lines, **how):
    for line in lines:
        writer.hear("net", "#c", line, **how)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def untagged(archive):
    query = "SELECT text FROM channel_lines WHERE kind = 'message' AND thread IS NULL"
    return [text for (text,) in sql(archive.path, query)]


def test_restarts_change_neither_threads_nor_topics(new_archive):
    lines, steady, restarted = chatter(2000), new_archive(), new_archive()
    store(steady, lines)
    for start, end in ((0, 3), (3, 700), (700, 1801), (1801, 2000)):
        with running(restarted) as writer:
            hear(writer, lines[start:end])
    assert braid(restarted) == braid(steady)
    topics = "SELECT at, title FROM channel_topics"
    assert sql(restarted.path, topics) == sql(steady.path, topics)


def test_a_reply_tag_reaches_a_thread_from_long_ago(archive):
    old = conversation("q", "ana who owns the zeppelin?", "bo I do")
    store(archive, old[:1] + chatter(1700, start=NOON + 60))
    with running(archive) as writer:
        hear(writer, [Line(0, NOON + 99_000, "bo", "I do", reply_to="q0")])
    assert sql(archive.path, "SELECT thread, parent FROM channel_lines WHERE nick = 'bo'") == [
        ("t1", 1)
    ]


@pytest.mark.parametrize(("opened_between", "parent"), [(False, 1), (True, None)])
def test_a_reply_tag_reaches_back_through_one_closed_period_only(archive, opened_between, parent):
    asked = Line(0, NOON, "ana", "who owns the zeppelin?", msgid="q0", closed=True)
    between = [
        replace(line, msgid=f"m{number}", closed=not (opened_between and number == 50))
        for number, line in enumerate(chatter(100, start=NOON + 60))
    ]
    with running(archive) as writer:
        hear(writer, [asked, *between])
        hear(writer, [Line(0, NOON + 9e5, "bo", "is lunch on?", reply_to="q0", closed=True)])
    assert sql(archive.path, "SELECT parent FROM channel_lines WHERE nick = 'bo'") == [(parent,)]


def test_commands_are_stored_in_no_thread(archive):
    with running(archive) as writer:
        hear(writer, said("ana !threads"), command=True)
    assert untagged(archive) == ["!threads"]


def test_lines_keep_their_order_when_servers_disagree_about_the_time(archive):
    with running(archive) as writer:
        hear(writer, [Line(0, NOON + skew, "ana", str(n)) for n, skew in enumerate((5, 0, 0, 9))])
    assert [text for _, _, text in transcript(archive)] == ["0", "1", "2", "3"]


def test_replayed_history_is_stored_once_at_its_own_time(archive):
    lines = chatter(60)
    with running(archive) as writer:
        hear(writer, lines[:20] + lines[50:])
        hear(writer, lines, replayed=True)
        hear(writer, lines[10:], replayed=True)
        until(lambda: not writer.waiting and not untagged(archive))
    assert transcript(archive) == [(x.kind, x.nick, x.text) for x in lines]


def test_a_command_waits_for_its_own_channel_and_not_for_a_flood(archive, monkeypatch):
    monkeypatch.setattr(writer_thread, "CATCH_UP", 60)
    flood = chatter(20_000)
    with running(archive) as writer:
        hear(writer, flood)
        writer.hear("net", "#quiet", Line(0, NOON, "ana", "anyone here?"))
        with writer.caught_up("net", "#c"), writer.caught_up("net", "#quiet"):
            assert sql(archive.path, "SELECT text FROM channel_lines WHERE channel = '#quiet'")
            assert writer.waiting
    assert sql(archive.path, "SELECT count(*) FROM channel_lines") == [(len(flood) + 1,)]


def test_a_slow_batch_commits_before_it_takes_another_channel(archive, monkeypatch):
    feed, stored_by_then = Pipeline.feed, []

    def slow_feed(*arguments):
        stored_by_then.append(len(sql(archive.path, "SELECT id FROM channel_lines")))
        time.sleep(writer_thread._LONG_BATCH * 1.1)
        return feed(*arguments)

    monkeypatch.setattr(Pipeline, "feed", slow_feed)
    with running(archive) as writer:
        for channel in ("#a", "#b", "#c"):
            writer.hear("net", channel, Line(0, NOON, "ana", "hello"))
    assert stored_by_then == [0, 1, 2]


def test_a_locked_archive_loses_nothing(archive):
    with running(archive) as writer, closing(sqlite3.connect(archive.path, timeout=30)) as other:
        other.execute("BEGIN IMMEDIATE")
        hear(writer, chatter(50))
        until(lambda: writer.trouble)
        assert "locked" in writer.trouble
        other.rollback()
        until(lambda: not writer.trouble)
    assert len(transcript(archive)) == 50


def test_a_full_disk_loses_nothing(new_archive, monkeypatch):
    archive, reference, lines = new_archive(), new_archive(), chatter(1500)
    store(reference, lines)
    pages = [1]

    def begin_on_a_small_disk(database, *how):
        database.execute(f"PRAGMA max_page_count = {pages[0]}")
        insist(database, *how)

    monkeypatch.setattr("unbraid.archive.connections.insist", begin_on_a_small_disk)

    with running(archive) as writer:
        writer.present("net", "#c", "bot", NOON)
        hear(writer, lines)
        until(lambda: writer.trouble)
        assert "full" in writer.trouble
        pages[0] = 10**6
    assert braid(archive) == braid(reference)


def test_a_taggers_exception_costs_no_line_and_only_its_own_tag(archive, monkeypatch):
    feed = Pipeline.feed

    def fussy(self, lines, settled=None):
        if any(line.text == "poison" for line in lines):
            raise ValueError("cannot stomach that")
        return feed(self, lines, settled)

    lines = chatter(40)
    with monkeypatch.context() as patch, running(archive) as writer:
        patch.setattr(Pipeline, "feed", fussy)
        hear(writer, [*lines[:20], Line(0, lines[19].at, "ana", "poison"), *lines[20:]])
        until(lambda: untagged(archive) == ["poison"])
    assert len(transcript(archive)) == 41
    with running(archive) as writer:
        writer.present("net", "#c", "bot", NOON)
        until(lambda: not untagged(archive))


def test_a_tag_that_cannot_be_stored_does_not_block_the_lines(archive, monkeypatch):
    with running(archive) as writer:
        with monkeypatch.context() as patch:
            patch.setattr(
                SpRank, "feed", lambda _, heard: [Tag(u.line.id, {}, u.line.id) for u in heard]
            )
            hear(writer, said("ana hello"))
            until(lambda: not writer.waiting)
        hear(writer, said("bo hello", start=NOON + 10))
    assert len(transcript(archive)) == 2
    retag(archive, HERE, Settings(), everything=False)


def test_the_bot_builds_on_a_correction_made_beside_it(archive):
    first, second = (
        conversation("a", "ana printers?", "bo yes"),
        conversation("b", "cy kernels?", "di no"),
    )
    settings = Settings(defaults=ChannelDefaults(tagger="sp_nn"))
    with running(archive, settings) as writer:
        hear(writer, [first[0], second[0]])
        until(lambda: not writer.waiting)
        Editor(archive, HERE, settings.defaults, "op").merge(1, 2)
        hear(writer, second[1:])
    assert sql(archive.path, "SELECT thread, size FROM channel_threads") == [("t1", 3)]


def test_absences_are_recorded_from_the_last_sign_of_life(archive):
    with running(archive) as writer:
        writer.present("net", "#c", "bot", NOON)
        writer.absent("net", "#c", NOON + 10)
        writer.present("net", "#c", "bot", NOON + 20)
        writer.present("net", "#c", "bot_", NOON + 25)
        hear(writer, said("ana the last line before a crash", start=NOON + 30))
    with running(archive) as writer:
        writer.present("net", "#c", "bot", NOON + 90)
    with archive.reader("net", "#c") as reader:
        assert reader.gaps() == [(NOON + 10, NOON + 20), (NOON + 30, NOON + 90)]
    assert len(sql(archive.path, "SELECT * FROM channel_gaps")) == 2
    assert store(archive, said("bot t1 Q (ana): a quote", start=NOON + 95)).withheld == 1


def test_retention_runs_by_itself(archive):
    store(archive, said("ana long ago") + said("ana just now", start=time.time()))
    with running(archive, Settings(defaults=ChannelDefaults(retention_days=30))) as writer:
        until(lambda: len(transcript(archive)) == 1)
        assert writer.scrub(60)
    assert transcript(archive) == [("message", "ana", "just now")]


@pytest.mark.parametrize("failing", [(upkeep, "needs_scrub"), (Retagger, "step")])
def test_upkeep_that_keeps_failing_does_not_stop_retention(archive, monkeypatch, failing):
    def fail(*_):
        raise ArchiveError("the disk is full")

    store(archive, said("ana long ago"))
    monkeypatch.setattr(*failing, fail)
    monkeypatch.setattr(maintenance, "_RETRY", 0)
    monkeypatch.setattr(maintenance, "_REST_AFTER_SCRUB", 0)
    chores = maintenance.Maintenance(archive, Settings(defaults=ChannelDefaults(retention_days=30)))
    chores.ask_for_tags(HERE)
    chores.ask_for_scrub()
    for _ in range(10):
        chores.do_next()
    monkeypatch.undo()
    upkeep.scrub(archive)
    assert transcript(archive) == []


def test_a_second_bot_is_refused_the_same_channel_but_not_another(archive):
    with running(archive):
        second = WriterThread(archive, Settings())
        with pytest.raises(UnbraidError, match="another bot"):
            second.claim("NET", "#C")
        second.claim("net", "#d")
        second.close()


def test_a_detector_that_needs_the_whole_log_is_refused(archive):
    with pytest.raises(UnbraidError, match="files only"):
        WriterThread(archive, Settings(defaults=ChannelDefaults(detector="optimal"))).claim(
            "net", "#c"
        )


def test_a_call_runs_on_the_writing_thread_and_brings_back_its_error(archive):
    with running(archive) as writer:
        assert writer.call(lambda: threading.current_thread().name) == "writer"
        with pytest.raises(UnbraidError, match="none of this channel"):
            writer.call(lambda: Editor(archive, HERE, Settings().defaults, "op").split(1))
    with pytest.raises(UnbraidError, match="stopping"):
        writer.call(lambda: None)
