"""Imports and restores that are cut, stopped and repeated. The chat is invented."""

import itertools
import json
import random
from contextlib import contextmanager

import pytest

from tests.archive.invented import HERE, NOON, chatter, conversation, sql, store
from unbraid.archive import Archive, ChannelName
from unbraid.ingest.imports import importer, restorer

DAY = 86_400


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    for module in importer, restorer:
        monkeypatch.setattr(module, "BATCH", 25)


@pytest.fixture
def whole(terminal, tmp_path):
    """The export of two channels with corrections, an erasure and an opt-out."""
    with Archive.open(terminal.archive, create=True) as archive:
        for day, name in itertools.product(range(2), [HERE, ChannelName("net", "#d")]):
            store(archive, chatter(30, NOON + day * DAY, seed=day + len(name.channel)), name)
    replies = "SELECT thread, id FROM lines WHERE parent AND id <= 30 ORDER BY thread"
    (first, erased), *_, (_, other) = sql(terminal.archive, replies)
    last = terminal.rows("threads", "--channel", "#d")[0]["thread"]
    for words in (
        ["redact", erased],
        ["split", other],
        ["retitle", last, "A title"],
        ["settle", first, "open"],
        ["optout", "asker1"],
        ["optout", "helper2"],
    ):
        terminal.run(*words)
    terminal.run("export", "-o", tmp_path / "whole.jsonl")
    return tmp_path / "whole.jsonl"


@contextmanager
def stopping_at(count):
    """Ctrl-C comes during the transaction with this number."""
    writing, counter = Archive.writing, itertools.count(1)

    @contextmanager
    def stopping(*given):
        with writing(*given) as store:
            yield store
            if next(counter) == count:
                raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Archive, "writing", stopping)
        yield


def state(terminal):
    views = ("channel_lines", "channel_threads")
    rows = [sql(terminal.archive, f"SELECT * FROM {view}") for view in views]
    return terminal.run("export"), rows, terminal.run("check")


@pytest.mark.parametrize("seed", range(6))
def test_any_interruption_and_repetition_ends_in_the_same_archive(
    whole, elsewhere, tmp_path, write_log, seed
):
    chance = random.Random(seed)
    logs = [
        write_log(f"{n}/#e.log", chatter(70, NOON + 3 * DAY)[n * 25 : n * 25 + 45]) for n in (0, 1)
    ]
    cut = "".join(whole.read_text().splitlines(True)[: chance.randrange(1, 120)])
    steps = [[whole], [*logs, "--network", "net"]]
    undisturbed = type(elsewhere)(tmp_path / "undisturbed.db")
    for words in steps:
        undisturbed.run("import", *words)

    if seed % 2:
        elsewhere.run("import", "-", input=cut, fails=True)
    for words in steps:
        for count in [seed % 3 + 1, *(chance.randint(1, 12) for _ in range(3))]:
            with stopping_at(count):
                elsewhere.run("import", *words, fails=None)
        elsewhere.run("import", *words)
    elsewhere.run("import", *chance.choice(steps))
    assert state(elsewhere) == state(undisturbed)


def test_a_restore_stopped_at_any_point_gives_the_whole_archive(terminal, whole, tmp_path):
    for count in range(1, 13):
        target = type(terminal)(tmp_path / f"{count}.db")
        with stopping_at(count):
            target.run("import", whole, fails=None)
        [report] = target.rows("import", whole)
        assert target.run("export") == whole.read_text(), count
        assert report["corrections_left_out"] == 0


def test_ids_survive_when_the_channel_went_on_meanwhile(terminal, whole, elsewhere):
    with stopping_at(2):
        elsewhere.run("import", whole, fails=True)
    with Archive.open(elsewhere.archive) as archive:
        store(archive, chatter(10, NOON + 9 * DAY, seed=9))
    elsewhere.run("import", whole)
    restored = "SELECT id, nick, text, thread FROM lines WHERE id <= 120"
    assert sql(elsewhere.archive, restored) == sql(terminal.archive, restored)
    assert elsewhere.run("check") == "ok\n"


@pytest.mark.parametrize("cut", [-1, -30, 2000])
def test_a_cut_export_is_refused_whole(whole, elsewhere, tmp_path, cut):
    text = whole.read_text()
    (tmp_path / "cut.jsonl").write_text(text[: text.rindex("{") if cut == -1 else cut])
    assert "cut short" in elsewhere.run("import", tmp_path / "cut.jsonl", fails=True)
    assert sql(elsewhere.archive, "SELECT count(*) FROM lines") == [(0,)]


def test_an_archives_own_export_adds_nothing_and_brings_back_nothing(terminal, whole):
    with Archive.open(terminal.archive) as archive:
        text = "ana oops /msg nickserv identify a b c d"
        store(archive, conversation("x", text, start=NOON + 2 * DAY))
    titled = terminal.rows("threads", "--channel", "#d")[0]["thread"]
    terminal.run("redact", titled[1:])
    before = terminal.run("export")
    terminal.run("import", whole)
    terminal.run("import", "-", input=before)
    assert terminal.run("export") == before
    assert "A title" not in before


def test_a_correction_of_very_many_lines_is_restored(whole, elsewhere):
    rows = [json.loads(row) for row in whole.read_text().splitlines()]
    split = next(row for row in rows if row.get("action") == "split")
    split["before"] *= 20_000 // len(split["before"])
    whole.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    elsewhere.run("import", whole)
    assert list(map(json.loads, elsewhere.run("export").splitlines())) == rows


def test_a_cut_export_is_refused_from_a_pipe_too(whole, elsewhere):
    cut = "".join(whole.read_text().splitlines(keepends=True)[:-1])
    assert "nothing was imported" in elsewhere.run("import", "-", input=cut, fails=True)
    assert elsewhere.rows("threads") == []
