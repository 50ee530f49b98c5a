"""Importing one log under several time zones. The chat is invented."""

from datetime import UTC, datetime
from itertools import permutations
from zoneinfo import ZoneInfo

import pytest

from tests.archive.invented import chatter, sql
from tests.logs.samples import write
from unbraid.ingest.imports import importer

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
def test_a_stamp_that_goes_back_opens_no_closed_line(terminal, tmp_path, times):
    said = ["*** op sets mode: +i", "<op> secret one", "<op> secret two", "*** op sets mode: -i"]
    rows = [f"[{time}] {row}" for time, row in zip(times, said, strict=True)]
    log = write(tmp_path / "#c.log", "[01:30] <op> before", *rows, "[13:10] <op> after")
    for _ in range(2):
        terminal.run("import", log, "--date", "2024-10-27")
        public = "SELECT text FROM channel_lines WHERE kind = 'message' AND NOT closed"
        assert sql(terminal.archive, public) == [("before",), ("after",)]
        assert sql(terminal.archive, COUNT) == [(6,)]
