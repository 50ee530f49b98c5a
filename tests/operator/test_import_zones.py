"""Importing one log under several time zones. The chat is invented."""

import random
from datetime import UTC, datetime
from itertools import permutations
from zoneinfo import ZoneInfo

import pytest

from tests.archive.invented import NOON, chatter, sql, store
from tests.logs.samples import write
from unbraid.archive import Archive
from unbraid.ingest.imports import importer
from unbraid.model import Kind, Line

COUNT = "SELECT count(*) FROM channel_lines"


def logged(path, lines, zone):
    wall = (datetime.fromtimestamp(line.at, ZoneInfo(zone)) for line in lines)
    rows = (f"{at:%FT%T} <{x.nick}> {x.text}" for at, x in zip(wall, lines, strict=True))
    return write(path, *rows)


@pytest.mark.parametrize("day", ["2024-03-30", "2024-10-26"])
@pytest.mark.parametrize("zone", ["Europe/Berlin", "Europe/London"])
@pytest.mark.parametrize(("order", "batch"), [(0, 2000), (1, 2000), (1, 90)])
def test_another_zone_doubles_nothing_across_summer_time(
    terminal, tmp_path, monkeypatch, day, zone, order, batch
):
    monkeypatch.setattr(importer, "BATCH", batch)
    start = datetime.fromisoformat(f"{day} 20:00").replace(tzinfo=UTC).timestamp()
    lines = [line for line in chatter(250, start, pace=140) if line.kind == "message"]
    log = logged(tmp_path / "#c.log", lines, zone)
    for options in list(permutations([[], ["--tz", zone]]))[order]:
        [report] = terminal.rows("import", log, *options)
    assert (report["new"], report["duplicate"]) == (0, len(lines))
    assert sql(terminal.archive, COUNT) == [(len(lines),)]


def test_even_a_short_log_is_known_again_when_its_zone_is_added(terminal, tmp_path):
    log = write(tmp_path / "#c.log", "2024-05-01 10:00 <ana> hi", "2024-05-01 10:01 <ana> ok")
    terminal.run("import", log)
    assert "is --tz right?" in terminal.run("import", log, "--tz", "Europe/Berlin")
    assert sql(terminal.archive, COUNT) == [(2,)]


@pytest.mark.parametrize(
    ("rows", "stored"),
    [
        (["10:00 <ana> is it down?", "10:01 <bo> yes", "10:01 <cy> looking"], 3),
        (["10:00 <ana> is it down?", "10:20 <bo> ok", "10:21 <bo> ok", "10:22 <bo> fixed"], 4),
        (["10:00 <monitor> backup started", "10:20 <monitor> backup done"], 4),
    ],
)
def test_a_short_talk_is_known_again_when_its_zone_is_left_out(terminal, tmp_path, rows, stored):
    log = write(tmp_path / "#c.log", *(f"2024-05-01 {row}" for row in rows))
    terminal.run("import", log, "--tz", "Europe/Berlin")
    terminal.run("import", log)
    assert sql(terminal.archive, COUNT) == [(stored,)]


def test_a_zone_that_explains_only_the_winter_doubles_no_summer_line(terminal, tmp_path):
    start = datetime(2024, 10, 26, 22, tzinfo=UTC).timestamp()
    lines = [line for line in chatter(300, start, pace=400) if line.kind == "message"]
    log = logged(tmp_path / "#c.log", lines, "Europe/London")
    terminal.run("import", log, "--tz", "Europe/London")
    assert terminal.rows("import", log, "--tz", "Asia/Kolkata")[0]["new"] == 0


@pytest.mark.parametrize(
    "times",
    [
        ["02:50", "02:55", "02:10", "02:20"],  # Summer time ends, and no zone is given.
        ["02:59", "02:10", "02:15", "02:20"],  # The mode's stamp is late.
        ["02:30", "02:35", "02:10", "02:40"],
    ],
)
@pytest.mark.parametrize("batch", [1, 2, 2000])
def test_a_stamp_that_goes_back_opens_no_closed_line(terminal, tmp_path, monkeypatch, times, batch):
    monkeypatch.setattr(importer, "BATCH", batch)
    said = ["*** op sets mode: +i", "<op> secret one", "<op> secret two", "*** op sets mode: -i"]
    rows = [f"[{time}] {row}" for time, row in zip(times, said, strict=True)]
    log = write(tmp_path / "#c.log", "[01:30] <op> before", *rows, "[13:10] <op> after")
    for _ in range(2):
        terminal.run("import", log, "--date", "2024-10-27")
        public = "SELECT text FROM channel_lines WHERE kind = 'message' AND NOT closed"
        assert sql(terminal.archive, public) == [("before",), ("after",)]
        assert sql(terminal.archive, COUNT) == [(6,)]


@pytest.mark.parametrize("seed", range(12))
def test_no_order_of_stamps_and_no_batching_opens_a_closed_line(tmp_path, monkeypatch, seed):
    chance, modes, lines = random.Random(seed), set(), []
    monkeypatch.setattr(importer, "BATCH", chance.choice([1, 3, 2000]))
    for number in range(24):
        at = NOON + 200 * number - chance.choice([0, 0, 0, 1500, 3600])
        if chance.random() < 0.3:
            letter = chance.choice("ik")
            lines.append(Line(0, at, f"op{number}", "+-"[letter in modes] + letter, Kind.MODE))
            modes ^= {letter}
        else:
            lines.append(Line(0, at, "ana", f"{'secret' if modes else 'public'} {number}"))
    with Archive.open(tmp_path / "archive.db", create=True) as archive:
        outcome = store(archive, lines)
        assert (outcome.new, outcome.withheld) == (len(lines), 0)
        assert sql(archive.path, f"{COUNT} WHERE text LIKE 'secret%' AND NOT closed") == [(0,)]


def test_a_file_that_holds_a_closed_period_twice_doubles_no_mode(terminal, tmp_path):
    said = ["<a> before", "*** a sets mode: +i", "<a> secret", "*** a sets mode: -i", "<a> after"]
    rows = [f"2024-05-01 1{hour}:00:00 {row}" for hour, row in enumerate(said)]
    [report] = terminal.rows("import", write(tmp_path / "#c.log", *rows, *rows))
    assert (report["new"], report["duplicate"], report["withheld"]) == (5, 5, 0)
    public = "SELECT text FROM channel_lines WHERE kind = 'message' AND NOT closed"
    assert sql(terminal.archive, public) == [("before",), ("after",)]


def test_an_hourly_report_is_not_taken_for_the_day_before_in_another_zone(terminal, tmp_path):
    for day, hours in (("01", range(24)), ("02", range(3))):
        rows = [f"2024-05-{day} {hour:02}:00:00 <monitor> all is well" for hour in hours]
        log = write(tmp_path / f"#c.2024-05-{day}.log", *rows)
        [report] = terminal.rows("import", log, "--tz", "America/New_York")
        assert (report["new"], report["duplicate"]) == (len(rows), 0)


def test_someone_who_comes_and_goes_again_a_zone_later_is_stored_again(terminal, tmp_path):
    for start in "2024-05-01 22:3", "2024-05-02 02:3":
        rows = f"{start}0:00 *** ana has joined #c", f"{start}1:00 *** ana has quit IRC"
        log = write(tmp_path / f"#c.{start[:10]}.log", *rows)
        [report] = terminal.rows("import", log, "--tz", "America/New_York")
        assert (report["new"], report["duplicate"]) == (2, 0)
