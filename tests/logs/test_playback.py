"""What a bouncer played back into a client's log. The chat is invented."""

from datetime import UTC, date

import pytest

from tests.logs.samples import utc, write
from unbraid.logs import open_log
from unbraid.logs.playback import without_playback

START, END = "15:00:00 <***> Buffer Playback...", "15:00:00 <***> Playback Complete."


@pytest.fixture
def said(tmp_path):
    def read_said(*rows):
        with open_log(write(tmp_path / "log", *rows), day=date(2024, 5, 2)) as log:
            lines = list(without_playback(log.lines(), UTC, log.tally))
        assert (log.tally.read, log.tally.skipped) == (len(lines), len(rows) - len(lines))
        return [f"{utc(line)[8:16]} {line.nick} {line.text}" for line in lines]

    return read_said


def test_only_what_was_missed_is_kept_and_at_its_own_time(said):
    buffer = ["[23:00:00] last night", "[09:10:01] ok", "[12:00:00] ok"]
    assert said("09:10:00 <ana> ok", START, *(f"15:00:00 <ana> {x}" for x in buffer), END) == [
        *("02 09:10 ana ok", "01 23:00 ana last night", "02 12:00 ana ok")
    ]


def test_a_bouncer_in_another_zone_doubles_nothing(said):
    logged = ["09:10:00 <ana> one", "09:11:00 <bo> two"]
    buffer = ["15:00:00 <ana> [07:10:00] one", "15:00:00 <bo> [07:11:00] two"]
    assert said(*logged, START, *buffer, END) == ["02 09:10 ana one", "02 09:11 bo two"]


def test_a_buffer_that_never_ends_loses_no_later_line(said):
    assert said(START, "15:00:00 <ana> [09:10] one", "16:00:00 <bo> [10:00] is the time") == [
        *("02 09:10 ana one", "02 16:00 bo [10:00] is the time")
    ]


def test_of_a_pseudo_users_news_only_modes_are_kept(said):
    assert said(
        "09:00 <HistServ> cy joined the channel",
        "09:00 <*buffextras> cy!~cy@host quit: bye",
        "09:01 <*buffextras> boss!~b@host set mode: +i ",
        "09:02 <HistServ> boss set channel modes: -i",
        "09:03 <BouncerServ> boss set channel modes: -k",
    ) == ["02 09:01 boss +i", "02 09:02 HistServ -i"]
