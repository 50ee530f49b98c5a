"""Importing what the archive has in part already."""

import random
from itertools import pairwise, permutations

import pytest
from msgspec.structs import replace
from sqlalchemy import event

from tests.archive.invented import HERE, NOON, braid, chatter, said, sql, store, transcript
from unbraid.archive.store import lines as stored_lines
from unbraid.config import Settings
from unbraid.ingest.imports import importer
from unbraid.ingest.recorder import Outcome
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


def test_a_closure_lasts_through_daily_logs_in_any_order(new_archive):
    days = [
        ["ana where is the open door?", "op +ik sesame", "op ana: the first secret"],
        ["op -k sesame", "op the second secret"],
        ["op the third secret", "op -i", "op open again"],
    ]
    for order in permutations(range(3)):
        archive = new_archive()
        for day in order:
            lines = said(*days[day], start=NOON + day * 86_400)
            store(archive, [replace(x, kind=Kind.MODE) if x.text[0] in "+-" else x for x in lines])
        with archive.reader("net", "#c") as reader:
            seen = repr([reader.entries(), reader.threads(), reader.topics()])
        assert "secret" not in seen
        assert "open door" in seen
        # While the middle day is missing, the key seems to be set still.
        assert "open again" in seen or order[2] == 1


@pytest.mark.parametrize("closed", [True, False])
def test_importing_again_corrects_which_lines_are_closed(archive, closed):
    lines = chatter(200)
    store(archive, lines, closed=not closed)
    assert store(archive, lines[50:150], closed=closed).new == 0
    assert len(closed_texts(archive)) == 100
    for part in ("thread", "topic"):
        groups = f"SELECT 1 FROM channel_lines WHERE {part} > '' GROUP BY {part}"
        assert sql(archive.path, f"{groups} HAVING min(closed) != max(closed)") == []


def test_bots_that_repeat_themselves_on_a_schedule_are_no_overlap(archive):
    for day in range(3):
        lines = [
            Line(
                0,
                NOON + day * 86_400 + minute * 60 + n,
                nick,
                f"{nick} reports that part {n} is well",
            )
            for minute in range(0, 1440, 5 if day else 60)
            for n, nick in enumerate(["ci", "ci", "monitor", "monitor", "feed", "feed"])
        ]
        assert store(archive, lines).new == len(lines)


@pytest.mark.parametrize(("count", "later"), [(2, 480), (1, 40)])
def test_a_question_repeated_just_after_midnight_is_kept(archive, count, later):
    question = ["ana my wifi does not work since the update", "ana can anyone help me"][:count]
    store(archive, said(*question, start=NOON - 30))
    assert store(archive, said(*question, start=NOON - 30 + later)).new == count


@pytest.mark.parametrize("cut_first", [True, False])
def test_a_cut_last_line_gives_the_same_result_as_the_whole(archive, cut_first):
    whole = chatter(20) + said("ana the number is 4111 1111 1111", start=NOON + 150)
    cut = [*whole[:-1], replace(whole[-1], text="the number is 4111 11")]
    for lines in (cut, whole) if cut_first else (whole, cut):
        store(archive, lines)
    assert transcript(archive) == rows(whole)


@pytest.mark.parametrize("with_more", [True, False])
@pytest.mark.parametrize("speakers", [["monitor"], ["monitor", "ci"]])
def test_a_report_repeated_half_a_day_later_moves_nothing(archive, speakers, with_more):
    report = [f"{nick} disk number {n} is nearly full" for n in range(5) for nick in speakers]
    first = chatter(40) + said(*report, start=NOON + 6 * 3600)
    second = said(*report, start=NOON + 18 * 3600)
    second += chatter(40 * with_more, NOON + 20 * 3600, seed=1)
    store(archive, first)
    assert store(archive, second).new == len(second)
    with archive.reader("net", "#c") as reader:
        assert [e.line.at for e in reader.entries(limit=200)] == [x.at for x in first + second]


@pytest.mark.parametrize("closed", [None, True])
def test_a_log_of_rare_visits_reads_only_the_lines_around_them(archive, monkeypatch, closed):
    lines, outcome, read = chatter(600, pace=1200), Outcome(), []
    store(archive, lines, closed=closed)
    entry_of = stored_lines.entry_of
    monkeypatch.setattr(stored_lines, "entry_of", lambda row: read.append(row) or entry_of(row))
    new = Line(0, lines[300].at + 1, "zed", "anybody here?")
    visits = [*lines[:3], lines[300], new, *lines[-3:]]
    importer.Importer(archive, Settings()).add_log(HERE, visits, outcome)
    assert (outcome.new, outcome.duplicate, outcome.closed) == (1, 7, int(bool(closed)))
    assert len(read) < len(lines) / 10
    store(archive, [])


def test_spans_are_looked_up_in_the_index(archive):
    store(archive, chatter(5))
    asked = []
    with archive.reading() as stored:
        lines = stored.channel(HERE).lines
        event.listen(lines._connection, "before_cursor_execute", lambda *x: asked.append(x[2:4]))
        assert len(lines.within([(0, 1), (2, 2**62)])) == 5
        assert len(lines.positions([(0, 1), (2, 2**62)])) == 5
    for query, values in asked:
        assert "at>? AND at<?" in str(sql(archive.path, f"EXPLAIN QUERY PLAN {query}", *values))
