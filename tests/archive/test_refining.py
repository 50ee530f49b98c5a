"""Refining an archive: in any order, beside the live bot, and never against a person."""

import json
import logging
import sys
import time
import zlib

import numpy as np
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from tests.archive.invented import HERE, NOON, braid, bytes_on_disk, chatter, said, sql, store
from tests.archive.test_writer_thread import hear, running, until
from unbraid.archive import ChannelName, upkeep
from unbraid.archive.as_json import iso
from unbraid.archive.values import Period
from unbraid.cli import main
from unbraid.config import ChannelDefaults, Settings
from unbraid.encoder import WIDTH, Encoder
from unbraid.ingest.edits import faq_groups, refine
from unbraid.ingest.edits.corrections import Editor
from unbraid.ingest.edits.privacy import Privacy
from unbraid.ingest.edits.refine_all import refine_all as refine_channels
from unbraid.ingest.edits.retag import retag
from unbraid.ingest.live import faq_regrouper, refining_thread
from unbraid.ingest.recorder import Recorder
from unbraid.model import Digest, Kind, Line, Source, Status, Tag, Topic
from unbraid.pipeline import Pipeline
from unbraid.refining import Refiner
from unbraid.service.doctor import examine
from unbraid.testing.demo import Demo
from unbraid.testing.server import Server
from unbraid.whole_log import whole_threads

DEFAULTS = Settings().defaults


class WordCounter:
    """Stands in for the encoder, so that these tests need no download."""

    encode_lines = Encoder.encode_lines

    def __init__(self):
        self.texts = []

    def encode(self, texts, pause=lambda: None):
        pause()
        self.texts += texts
        vectors = np.zeros((len(texts), WIDTH), np.int8)
        for vector, text in zip(vectors, texts, strict=True):
            vector[[zlib.crc32(word.encode()) % WIDTH for word in text.split()]] = 100
        return vectors


@pytest.fixture(autouse=True)
def _short_stretches(monkeypatch):
    for module in ("unbraid.ingest.edits.refine", "unbraid.refining.stretch"):
        for name, lines in {"STRETCH": 30, "CONTEXT": 12, "HINDSIGHT": 6}.items():
            monkeypatch.setattr(f"{module}.{name}", lines)


@pytest.fixture
def one_thread(monkeypatch):
    """A refiner that makes every line a reply to the one before, which the live tagger does not."""

    def links(_, lines, vectors, settled):
        ids = [line.id for line in lines if line.kind is Kind.MESSAGE]
        chain = zip(ids, [None, *ids], strict=False)
        return [settled.get(n) or Tag(n, parent, ids[0], 1, Source.REFINED) for n, parent in chain]

    monkeypatch.setattr(Refiner, "links", links)


APART = ("ana why does my printer jam?", "cy why does the kernel panic?", "ed is the wiki down?")


def three_questions(archive):
    for hour, row in enumerate(APART):
        store(archive, said(row, start=NOON + 36_000 * hour))
    assert threads(archive) == ["t1", "t2", "t3"]


def threads(archive):
    return [name for (name,) in sql(archive.path, "SELECT thread FROM channel_lines")]


def refine_all(archive, encoder=None):
    refine_channels(archive, Settings(), archive.channels(), encoder or WordCounter())


def waiting(archive, settings=None):
    return refine.count_lines(refine.awaiting(archive, settings or Settings()))


def as_a_file(lines):
    numbered = [replace(line, id=number) for number, line in enumerate(lines, 1)]
    return [
        (thread.digest.title, thread.digest.status, [(t.line, t.parent) for t in thread.tags])
        for thread in whole_threads(numbered, encoder=WordCounter())
    ]


def as_stored(archive):
    with archive.reader("net", "#c") as reader:
        return [
            (t.title, t.status, [(e.line.id, e.tag.parent) for e in reader.lines_of(t.id)])
            for t in sorted(reader.threads(limit=999), key=lambda thread: thread.id)
        ]


def test_an_archive_gets_a_files_threads_and_digests_however_its_lines_came(new_archive):
    lines, at_once, bit_by_bit = chatter(140, pace=900), new_archive(), new_archive()
    store(at_once, lines)
    assert waiting(at_once) == sum(line.kind is Kind.MESSAGE for line in lines)
    refine_all(at_once, encoder := WordCounter())
    assert sorted(encoder.texts) == sorted({x.text for x in lines if x.kind is Kind.MESSAGE})
    for start, end in ((0, 1), (1, 38), (38, 41), (41, 80), (80, 140)):
        store(bit_by_bit, lines[start:end])
        refine_all(bit_by_bit)
    assert as_stored(at_once) == as_stored(bit_by_bit) == as_a_file(lines)
    assert waiting(at_once) == waiting(bit_by_bit) == 0


def test_a_second_look_digests_only_the_threads_that_have_changed(archive, monkeypatch):
    three_questions(archive)
    refine_all(archive)
    store(archive, said("flo ed: the wiki is up for me", start=NOON + 72_010))
    digested, digest_members = [], refine.digest_members

    def noting(due, *rest):
        digested.extend([entry.line.id for entry in members] for members in due)
        return digest_members(due, *rest)

    monkeypatch.setattr(refine, "digest_members", noting)
    refine_all(archive)
    assert (threads(archive), digested) == (["t1", "t2", "t3", "t3"], [[3, 4]])


def test_a_thread_that_a_restore_adds_to_is_digested_again(new_archive):
    whole, part = new_archive(), new_archive()
    lines = said("ed is the wiki down?", "flo ed: restart the wiki", "ed flo: thanks, that worked")
    for archive, count in ((whole, 3), (part, 2)):
        store(archive, lines[:count])
        refine_all(archive)
    with whole.reading() as source, part.writing() as target:
        Recorder(DEFAULTS).restore(target.channel(HERE), source.channel(HERE).lines.by_id([3]))
    refine_all(part)
    digests = "SELECT size, title, worth FROM threads"
    assert sql(part.path, digests) == sql(whole.path, digests)


def test_stopping_loses_nothing_and_the_newest_lines_come_first(archive):
    store(archive, lines := chatter(140))
    total = waiting(archive)
    refiner = refine.ChannelRefiner(archive, HERE, DEFAULTS, WordCounter())
    newest = refine.stretches_of(refine.awaiting(archive, Settings())[HERE])[0]
    assert refiner.commit(refiner.work_out(newest), 1)
    assert refine.awaiting(archive, Settings())[HERE] == [range(30 * newest)] != [range(total)]
    refine_all(archive)
    assert as_stored(archive) == as_a_file(lines)


def test_lines_filled_into_the_past_are_refined_too(archive):
    lines = chatter(100)
    store(archive, lines[:40] + lines[50:])
    refine_all(archive)
    store(archive, lines)
    assert waiting(archive)
    refine_all(archive)
    sources = "SELECT DISTINCT source FROM lines WHERE thread"
    assert sql(archive.path, sources) == [(Source.REFINED,)]


@pytest.mark.parametrize(
    ("change", "commits"),
    [
        (lambda archive: Privacy(archive, Settings(), "net").redact("#c", [2]), False),
        (lambda archive: Editor(archive, HERE, DEFAULTS, "op").merge(1, 3), False),
        (lambda archive: store(archive, said("bo filled in", start=NOON + 60)), False),
        (lambda archive: store(archive, said("ed anyone?", start=NOON + 72_010)), True),
    ],
)
@pytest.mark.parametrize("midway", [False, True])
def test_a_commit_is_dropped_if_its_stretch_has_changed(
    archive, one_thread, change, commits, midway
):
    three_questions(archive)
    pending = [change]

    def change_once():
        if pending:
            pending.pop()(archive)

    pause = change_once if midway else lambda: None
    refiner = refine.ChannelRefiner(archive, HERE, DEFAULTS, WordCounter(), pause)
    refinement = refiner.work_out(0)
    change_once()
    upkeep.scrub(archive)
    before = braid(archive)
    assert refiner.commit(refinement, 1) == commits
    assert (braid(archive) != before) == commits
    assert waiting(archive)


@pytest.mark.parametrize(
    "decide",
    [
        lambda editor: editor.settle(2, Status.SOLVED),
        lambda editor: editor.retitle(2, "Panics"),
        lambda editor: editor.merge(2, 3),
    ],
)
def test_it_overrules_no_person_and_goes_on_after_an_undo(archive, one_thread, decide):
    three_questions(archive)
    decide(editor := Editor(archive, HERE, DEFAULTS, "op"))
    refine_all(archive)
    assert threads(archive) == ["t1", "t2", "t2"]
    editor.undo()
    refine_all(archive)
    assert threads(archive) == ["t1"] * 3


def test_it_overrules_no_reply_tag_and_crosses_no_closed_edge(archive, one_thread):
    lines = said("ana one", "bo two", "cy three", "op secret", "op plans", "di open again")
    lines[0], lines[2] = replace(lines[0], msgid="m"), replace(lines[2], reply_to="m")
    with running(archive) as writer:
        hear(writer, [replace(line, closed=line.nick == "op") for line in lines])
    refine_all(archive)
    parents = sql(archive.path, "SELECT parent FROM channel_lines")
    assert parents == [(None,), (1,), (1,), (None,), (4,), (None,)]


def test_closed_lines_from_before_the_bot_was_away_are_read_apart(archive, monkeypatch):
    store(archive, said("op secret", "op plans"), closed=True)
    with archive.writing() as writing:
        channel = writing.channel(HERE)
        state = channel.state()
        channel.modes.begin_period(Period(state.last_position + 1, state.last_id))
        channel.revise(rewrite=True)
    store(archive, said("ana hello", "bo welcome", start=NOON + 600), closed=True)
    windows, links = set(), Refiner.links

    def noting(refiner, lines, *rest):
        windows.add(tuple(line.text for line in lines))
        return links(refiner, lines, *rest)

    monkeypatch.setattr(Refiner, "links", noting)
    refine_all(archive)
    assert windows == {("secret", "plans"), ("hello", "welcome")}


def test_live_lines_join_refined_threads_with_no_replay(archive, one_thread, monkeypatch):
    with running(archive) as writer:
        for hour, row in enumerate(APART):
            hear(writer, said(row, start=NOON + 36_000 * hour))
        assert writer.drain(60)
        refine_all(archive)
        [(title,)] = sql(archive.path, "SELECT title FROM channel_threads")
        monkeypatch.setattr(Pipeline, "restore", lambda *_: pytest.fail("it replayed"))
        hear(writer, said("flo ed: the wiki is up for me", "ed flo: thanks", start=NOON + 72_010))
    assert sql(archive.path, "SELECT thread, size, title FROM channel_threads") == [
        ("t1", 5, title)
    ]


def test_a_topic_takes_a_persons_title_for_its_main_thread_and_loses_it_on_undo(archive):
    store(archive, said("zelda how do I unlock my quetzalcoatl?"))
    refine_all(archive)
    titles, editor = "SELECT title FROM channel_topics", Editor(archive, HERE, DEFAULTS, "op")
    before = sql(archive.path, titles)
    editor.retitle(1, "Locked out")
    assert sql(archive.path, titles) == [("Locked out",)]
    editor.undo()
    assert sql(archive.path, titles) == before


def test_a_topic_follows_its_main_thread_and_forgets_an_erased_title(archive, one_thread):
    store(archive, said("bo hm", "zelda how do I unlock my quetzalcoatl?", "bo ok"))
    store(archive, [Line(0, NOON + 40, "op", "Release day", Kind.TOPIC)])
    store(archive, said("bo yes", start=NOON + 50))
    with archive.writing() as stored:
        stored.channel(HERE).topics.save([Topic(2, NOON + 10, "unlock")])
    refine_all(archive)
    [(title,)] = sql(archive.path, "SELECT title FROM channel_threads")
    assert "quetzalcoatl" in title
    titles = sql(archive.path, "SELECT title FROM channel_topics ORDER BY at")
    assert titles == [(title,), ("unlock",), ("Release day",)]
    Privacy(archive, Settings(), "net").redact("#c", [2])
    upkeep.scrub(archive)
    assert b"quetzalcoatl" not in bytes_on_disk(archive.path)


@pytest.mark.parametrize("rules", [{"refine": False}, {"tagger": "sp_nn"}])
def test_another_tagger_works_alone_and_retag_goes_back_to_it(new_archive, one_thread, rules):
    archive, plain, alone = (
        new_archive(),
        new_archive(),
        Settings(defaults=ChannelDefaults(**rules)),
    )
    store(plain, chatter(20), settings=alone)
    assert waiting(plain, alone) == 0
    store(archive, chatter(20))
    refine_all(archive)
    refined = braid(archive)
    retag(archive, HERE, Settings(), everything=True)
    assert braid(archive) == refined
    assert waiting(archive)
    retag(archive, HERE, alone, everything=True)
    assert braid(archive) == braid(plain) != refined


@pytest.fixture
def bot(archive, monkeypatch):
    monkeypatch.setattr(refining_thread, "FIRST_LOOK", 0)
    monkeypatch.setattr(refining_thread, "PERIOD", 0.02)
    with running(archive) as writer:
        thread = refining_thread.RefiningThread(archive, writer, Settings())
        yield writer, thread
        thread.close()


def test_the_bot_refines_its_backlog_and_new_lines_and_then_rests(archive, bot, monkeypatch):
    writer, thread = bot
    monkeypatch.setattr(refining_thread, "load_encoder", lambda _: WordCounter())
    store(archive, (lines := chatter(90))[:70])
    thread.start()
    hear(writer, lines[70:])
    until(lambda: not writer.waiting and not waiting(archive))
    assert as_stored(archive) == as_a_file(lines)
    with archive.reading() as snapshot:
        version = snapshot.version()
    until(lambda: thread._idle_at == version)


@pytest.mark.parametrize(
    ("command", "why"),
    [
        (["/no/such/python"], "No such file"),
        ([sys.executable, "-c", "raise MemoryError"], "#c: MemoryError"),
        ([sys.executable, "-c", "import os; os._exit(9)"], "#c: exit status 9"),
        ([sys.executable, "-c", "import time; time.sleep(60)"], "#c: it took too long"),
    ],
)
def test_a_regrouping_that_fails_rests_and_holds_up_no_refining(
    archive, bot, monkeypatch, caplog, command, why
):
    writer, thread = bot
    monkeypatch.setattr(refining_thread, "load_encoder", lambda _: WordCounter())
    monkeypatch.setattr(faq_groups, "WORTH_REGROUPING", 0)
    monkeypatch.setattr(faq_groups.FaqRegrouping, "command", lambda *_: command)
    if "too long" in why:
        monkeypatch.setattr(faq_regrouper, "LONGEST", 0)
    store(archive, (lines := chatter(20))[:10])
    thread.start()
    until(lambda: not waiting(archive))
    hear(writer, lines[10:])
    until(lambda: not writer.waiting and not waiting(archive))
    [warning] = (each for each in caplog.messages if "FAQ" in each)
    assert why in warning


def test_live_lines_before_refined_ones_from_the_future_are_refined(archive, bot, monkeypatch):
    writer, thread = bot
    monkeypatch.setattr(refining_thread, "load_encoder", lambda _: WordCounter())
    three_questions(archive)
    thread.start()
    until(lambda: not waiting(archive))
    hear(writer, chatter(5))
    until(lambda: not writer.waiting and not waiting(archive))
    sources = sql(archive.path, "SELECT source FROM lines WHERE thread IS NOT NULL")
    assert sources == [(1,)] * 5


def test_the_bot_gives_way_to_a_command(archive, bot, monkeypatch):
    writer, thread = bot
    encoder, loaded = WordCounter(), []
    monkeypatch.setattr(refining_thread, "load_encoder", lambda _: loaded.append(1) or encoder)
    three_questions(archive)
    with writer.caught_up("net", "#c"):
        thread.start()
        until(lambda: loaded)
        time.sleep(0.3)
        assert not encoder.texts
    until(lambda: not waiting(archive))


def test_the_bot_gives_way_to_a_page_but_not_for_ever(archive, bot, monkeypatch):
    encoder, loaded = WordCounter(), []
    monkeypatch.setattr(refining_thread, "load_encoder", lambda _: loaded.append(1) or encoder)
    monkeypatch.setattr(refining_thread, "_FOR_PAGES", 2)
    three_questions(archive)
    with archive.reader("net", "#c"):
        bot[1].start()
        until(lambda: loaded)
        time.sleep(0.3)
        assert not encoder.texts
        until(lambda: encoder.texts)


def test_without_the_encoder_the_log_and_doctor_say_what_waits(archive, bot, caplog, tmp_path):
    three_questions(archive)
    with caplog.at_level(logging.WARNING):
        bot[1].start()
        until(lambda: "3 lines await refining: cannot load the sentence encoder" in caplog.text)
    settings = Settings(archive=archive.path, encoder=tmp_path / "typo")
    [found] = [f for f in examine(settings, [], tmp_path / "none") if f.subject == "refining"]
    assert found.level == "warning"
    assert found.text.startswith("3 lines await it; cannot load the sentence encoder from")


@pytest.fixture
def terminal(tmp_path):
    log, lines = tmp_path / "#c.log", [x for x in chatter(80) if x.kind is Kind.MESSAGE]
    stamped = (f"{iso(line.at)[:19]}  <{line.nick}> {line.text}\n" for line in lines)
    log.write_text("".join(stamped))
    places = {"LOG": str(log), "ARCHIVE": str(tmp_path / "a.db")}
    return lambda words: CliRunner().invoke(main, [places.get(w, w) for w in words.split()])


def test_import_refine_and_tag_agree(terminal, encoder, tmp_path):
    imported = terminal("import LOG --channel #c --archive ARCHIVE")
    tags = [json.loads(row) for row in terminal("tag LOG --json").stdout.splitlines()]
    assert f"{len(tags)} lines await refining" in imported.stdout
    assert terminal("refine --archive ARCHIVE").stdout == f"Refined {len(tags)} lines.\n"
    stored = sql(tmp_path / "a.db", "SELECT parent, confidence FROM channel_lines")
    assert stored == [(tag["parent"], tag["confidence"]) for tag in tags]
    assert terminal("refine --archive ARCHIVE").stdout == "Nothing awaits refining.\n"
    assert terminal("tag LOG --json --tagger sp_rank").stdout != terminal("tag LOG --json").stdout


def test_without_the_encoder_files_get_the_live_threads_and_a_note(terminal):
    live, default = terminal("digest LOG --json --tagger sp_rank"), terminal("digest LOG --json")
    assert (default.stdout, live.stderr) == (live.stdout, "")
    assert "not refined: cannot load the sentence encoder" in default.stderr
    terminal("import LOG --channel #c --archive ARCHIVE")
    refused = terminal("refine --archive ARCHIVE")
    assert (refused.exit_code, "cannot load the sentence encoder" in refused.stderr) == (1, True)


def test_a_reader_gets_all_of_a_digest(archive):
    three_questions(archive)
    digest = Digest(1, Status.CHAT, "Jams", 1, worth=1.5, key=(3, 1), outcome=2, feed=True)
    with archive.writing() as stored:
        channel = stored.channel(HERE)
        channel.threads.save([digest], channel.lines.by_id([1]))
    with archive.reader("net", "#c") as reader:
        thread = reader.thread(1)
    assert (thread.worth, thread.feed, thread.outcome.nick) == (1.5, True, "cy")
    assert [line.nick for line in thread.key] == ["ed", "ana"]


def test_the_demo_has_nothing_to_refine_and_so_downloads_nothing(archive):
    with Server() as server:
        settings = Demo(server).settings(archive.path)
    [network] = settings.networks
    store(archive, said("ana hello"), ChannelName(network.name, network.channels[0].name))
    assert (waiting(archive), waiting(archive, settings)) == (1, 0)
