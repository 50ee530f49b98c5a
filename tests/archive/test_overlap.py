"""Importing what the archive has in part already."""

import random
from itertools import pairwise

import pytest
from msgspec.structs import replace

from tests.archive.invented import NOON, braid, chatter, said, sql, store, transcript
from unbraid.ingest import importer
from unbraid.model import Kind, Line


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(importer, "BATCH", 70)


def as_logged(lines, ahead=0, resolution=1):
    return [replace(line, at=(line.at + ahead) // resolution * resolution) for line in lines]


def rows(lines):
    return [(line.kind, line.nick, line.text) for line in lines]


@pytest.mark.parametrize("resolution", [1, 60])
@pytest.mark.parametrize("ahead", [0, 20, -45, 300, -540, 3600, -5.5 * 3600])
def test_a_log_with_another_clock_fills_a_gap_and_doubles_nothing(archive, ahead, resolution):
    lines = chatter(300)
    store(archive, lines[:100] + lines[160:])
    outcome = store(archive, as_logged(lines, ahead, resolution))
    assert (outcome.new, outcome.duplicate) == (60, 240)
    assert transcript(archive) == rows(lines)
    assert store(archive, as_logged(lines, ahead, resolution)).new == 0


@pytest.mark.parametrize("seed", range(8))
def test_overlapping_pieces_in_any_order_give_the_same_archive(new_archive, seed):
    chance, lines = (
        random.Random(seed),
        as_logged(chatter(260, seed=seed), resolution=60 ** (seed % 2)),
    )
    whole, pieced = new_archive(), new_archive()
    store(whole, lines)
    cuts = [0, *sorted(chance.sample(range(20, 240), 3)), 260]
    pieces = [lines[max(0, a - chance.randrange(12, 30)) : b] for a, b in pairwise(cuts)]
    for piece in chance.sample(pieces, len(pieces)):
        store(pieced, piece)
    assert transcript(pieced) == rows(lines)
    assert braid(pieced)[0] == braid(whole)[0]
    assert [row[1:] for row in braid(pieced)[1]] == [row[1:] for row in braid(whole)[1]]


def test_an_older_log_mends_the_threads_after_it_and_stops_there(new_archive):
    lines = chatter(4200)
    whole, pieced = new_archive(), new_archive()
    store(whole, lines)
    store(pieced, lines[150:])
    store(pieced, lines[:150])
    assert braid(pieced) == braid(whole)
    assert sql(pieced.path, "SELECT count(*) FROM channel_lines WHERE topic IS NULL") == [(0,)]


def test_whoever_really_said_ok_twice_keeps_both(archive):
    twice = [Line(0, NOON, "ana", "ok")] * 200
    store(archive, twice[:1])
    assert store(archive, twice).new == 199
    assert store(archive, twice).new == 0


def test_a_paste_repeated_across_a_files_end_is_kept_both_times(archive):
    paste = [f"ana traceback, frame number {n}" for n in range(6)]
    before = said(*(f"bo earlier remark {n}" for n in range(20)), *paste, "ana ok")
    store(archive, before)
    later = said("ana ok", *(f"cy later remark {n}" for n in range(20)), *paste, start=NOON + 275)
    assert store(archive, later).new == len(later)


def test_msgids_decide_where_both_lines_have_one(archive):
    store(archive, [Line(0, NOON, "ana", "ok", msgid="a")])
    again = [Line(0, NOON, "ana", "ok", msgid="b"), Line(0, NOON + 5000, "ana", "ok", msgid="a")]
    outcome = store(archive, again)
    assert (outcome.new, outcome.duplicate) == (1, 1)


def test_clients_differences_do_not_make_a_line_new(archive):
    store(
        archive,
        [Line(0, NOON, "Ana", "\x0304red\x03  alert"), Line(0, NOON, "bo", "bye", Kind.QUIT)],
    )
    other = [Line(0, NOON, "ana", "red alert"), Line(0, NOON, "bo", "Quit: bye", Kind.QUIT)]
    assert store(archive, other).new == 0


def closed_texts(archive):
    return [text for (text,) in sql(archive.path, "SELECT text FROM channel_lines WHERE closed")]


def test_a_logs_mode_changes_mark_its_closed_period(archive):
    lines = said("op hello", "op +ik sesame", "op one", "op -i", "op two", "op -k sesame", "op bye")
    store(archive, [replace(x, kind=Kind.MODE) if x.text[0] in "+-" else x for x in lines])
    assert closed_texts(archive) == ["+ik *", "one", "-i", "two"]


def test_lines_filled_into_a_closed_period_are_closed(archive):
    store(archive, said("op first secret"), closed=True)
    store(archive, said("op third secret", start=NOON + 5000), closed=True)
    store(archive, said("op second secret", start=NOON + 2000))
    store(archive, said("op earlier secret", start=NOON - 2000))
    assert len(closed_texts(archive)) == 4
