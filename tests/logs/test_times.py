"""Dates, zones, midnight, summer time and 12-hour clocks. The chat is invented."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.logs.samples import CLIENTS, read, utc, write
from unbraid.errors import UnbraidError
from unbraid.logs import read_lines
from unbraid.logs.stamps import month_number

DAY = date(2024, 10, 27)
BERLIN = ZoneInfo("Europe/Berlin")


@pytest.fixture
def times(tmp_path):
    """The times of lines with these stamps, as `DD HH:MM` in UTC."""

    def read_times(*stamps, **options):
        rows = (stamp if stamp.startswith("-") else f"[{stamp}] <ana> hi" for stamp in stamps)
        _, lines = read(write(tmp_path / "log", *rows), **{"day": DAY, **options})
        return [utc(line)[8:16] for line in lines]

    return read_times


def test_midnight_starts_a_new_day(times):
    assert times("23:59", "00:00", "23:50", "09:00") == [
        *("27 23:59", "28 00:00", "28 23:50", "29 09:00")
    ]


def test_a_twelve_hour_clock_goes_round_twice_a_day(times):
    assert times("11:59", "12:59", "01:00", "11:59", "12:00", "01:00") == [
        *("27 11:59", "27 12:59", "27 13:00", "27 23:59", "28 00:00", "28 01:00")
    ]


def test_a_twelve_hour_log_that_opens_at_twelve_opens_at_midnight(times):
    assert times("12:59", "01:00", "12:10", "06:00") == [
        *("27 00:59", "27 01:00", "27 12:10", "27 18:00")
    ]


def test_an_afternoon_far_below_shows_that_the_clock_has_24_hours(times):
    assert times(*["10:00"] * 2500, "08:00", "15:00")[-2:] == ["28 08:00", "28 15:00"]


@pytest.mark.parametrize("day", ["", "2024-10-27 "])
def test_the_hour_that_comes_twice_keeps_its_order(times, day):
    stamps = (day + time for time in ("01:50", "02:10", "02:50", "02:05", "02:55", "03:00"))
    assert times(*stamps, zone=BERLIN) == [
        *("26 23:50", "27 00:10", "27 00:50", "27 01:05", "27 01:55", "27 02:00")
    ]


def test_the_hour_that_is_left_out_takes_no_time(times):
    assert times("01:59", "03:00", zone=BERLIN, day=date(2024, 3, 31)) == ["31 00:59", "31 01:00"]


def test_a_small_step_back_keeps_the_order_of_the_rows(times):
    assert times("02:30", "02:29", "02:31", zone=BERLIN) == ["27 00:30", "27 00:30", "27 00:31"]


def test_the_repeated_hour_with_no_zone_keeps_its_stamps_and_is_reported(times, tmp_path):
    assert times("02:59", "02:00", "02:30", "03:01") == [
        *("27 02:59", "27 02:00", "27 02:30", "27 03:01")
    ]
    warning = read(tmp_path / "log")[0].tally.warnings["time"]
    assert "59 min at line 2" in warning
    assert "--tz" in warning


@pytest.mark.parametrize("stray", ["15:50", "23:59", "09:00"])
def test_one_stray_stamp_moves_no_other_line(times, tmp_path, stray):
    found = times("15:00", "15:02", stray, "15:03", "15:20")
    assert found[:2] + found[3:] == ["27 15:00", "27 15:02", "27 15:03", "27 15:20"]
    in_order = [utc(line)[11:16] for line in read_lines(tmp_path / "log")]
    assert in_order == ["15:00", "15:02", "15:03", "15:03", "15:20"]


@pytest.mark.parametrize("form", ["%H:%M", "%Y-%m-%d %H:%M:%S", "%d.%m.%Y %I:%M %p", "%b %d %H:%M"])
def test_a_log_with_its_newest_line_first_is_read_from_the_end(tmp_path, form):
    moments = [datetime(2024, 10, 27, 22) + timedelta(minutes=n) for n in range(4000)]
    rows = [f"[{moment:{form}}] <ana> point {n}" for n, moment in enumerate(moments)]
    log, lines = read(write(tmp_path / "log", "Our channel", *reversed(rows)), day=DAY)
    assert [utc(line) for line in lines] == list(map(str, moments))
    assert (lines[0].id, lines[0].text, log.tally.unread) == (4001, "point 0", 0)
    assert list(log.tally.warnings) == ["order"]


def test_twelve_after_a_new_day_is_midnight_only_on_a_twelve_hour_clock(times):
    opened, changed = "--- Log opened Tue Oct 01 {}:00:00 2024", "--- Day changed Wed Oct 02 2024"
    assert times(opened.format(23), "11:50", changed, "12:10") == ["01 23:50", "02 00:10"]
    assert times(opened.format(11), "11:50", changed, "12:10") == ["01 11:50", "02 12:10"]


def test_dates_with_slashes_are_read_only_if_something_shows_their_order(times, tmp_path):
    assert times("01/05/2024 10:00", "13/05/2024 10:00", day=None) == ["01 10:00", "13 10:00"]
    assert times("01/05/2024 10:00", day=date(2024, 1, 5)) == ["05 10:00"]
    with pytest.raises(UnbraidError, match="day or the month first"):
        times("01/05/2024 10:00", day=None)


def test_logs_joined_out_of_order_keep_their_dates(times, tmp_path):
    assert times("2024-10-27 10:00", "2024-10-20 10:00") == ["27 10:00", "20 10:00"]
    first, second = read_lines(tmp_path / "log")
    assert first.at == second.at


def test_a_header_sets_the_day_after_any_silence(times):
    assert times(
        "--- Log opened Tue Oct 01 09:00:00 2024",
        "09:00",
        "--- Day changed Sat Oct 05 2024",
        "23:30",
    ) == ["01 09:00", "05 23:30"]


def test_untimed_lines_take_the_time_above_or_else_the_first(tmp_path):
    rows = ["=== ana waves", "[10:00] <ana> hi", "=== ana nods", "[10:05] <ana> bye"]
    _, lines = read(write(tmp_path / "log", *rows))
    assert [utc(line)[11:16] for line in lines] == ["10:00", "10:00", "10:00", "10:05"]


def test_eggdrop_is_dated_by_a_mark_far_below(tmp_path):
    rows = ["[09:00] Action: ana waves"] * 2500
    path = write(tmp_path / "log", *rows, "[00:00] --- Fri Jan  1 2027", "[00:01] <ana> hi")
    _, lines = read(path, need_date=True)
    assert [utc(lines[0]), utc(lines[-1])] == ["2026-12-31 09:00:00", "2027-01-01 00:01:00"]


def test_no_date_is_guessed(tmp_path):
    excerpt = ["23:00 <ana> hi", "--- Day changed Sat Oct 05 2024", "09:00 <ana> hi"]
    for path in (
        CLIENTS / "one-day/eggdrop/logs/orbit-help.log",
        write(tmp_path / "excerpt", *excerpt),
        write(tmp_path / "no-year", "Dec 31 21:11:58 <ana>\thi"),
        write(tmp_path / "backup-2020-05-01/#orbit.log", "[10:00] <ana> hi"),
    ):
        with pytest.raises(UnbraidError, match="--date"):
            read(path, need_date=True)


def test_a_given_date_settles_only_what_is_open(tmp_path):
    _, [line] = read(write(tmp_path / "2020-05-01.log", "[10:00] <ana> hi"), day=DAY)
    assert utc(line) == "2020-05-01 10:00:00"


def test_a_day_that_does_not_exist_is_unread(tmp_path):
    rows = ["2021-02-28 10:00 <ana> hi", "2021-02-30 10:00 <ana> hi", "2021-03-01 10:00 <ana> hi"]
    log, lines = read(write(tmp_path / "log", *rows))
    assert ([line.id for line in lines], log.tally.first_unread) == ([1, 3], (2, rows[1]))


@pytest.mark.parametrize(
    ("stamp", "given", "assumed"),
    [
        ("[10:00]", None, UTC),
        ("[10:00]", BERLIN, BERLIN),
        ("1798774771", BERLIN, None),
        ("[2024-01-01T10:00:05Z]", BERLIN, None),
    ],
)
def test_the_log_says_which_zone_it_assumed(tmp_path, stamp, given, assumed):
    log, _ = read(write(tmp_path / "log", f"{stamp} <ana> hi"), zone=given)
    assert log.zone == assumed


@pytest.mark.parametrize(
    "months",
    [
        "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
        "Jan Feb Mär Apr Mai Jun Jul Aug Sep Okt Nov Dez",
        "janv. févr. mars avril mai juin juil. août sept. oct. nov. déc.",
        "ene feb mar abr may jun jul ago sep oct nov dic",
        "gen feb mar apr mag giu lug ago set ott nov dic",
        "jan fev mar abr mai jun jul ago set out nov dez",
        "jan feb mrt apr mei jun jul aug sep okt nov dec",
        "tammi helmi maalis huhti touko kesä heinä elo syys loka marras joulu",
        "sty lut mar kwi maj cze lip sie wrz paź lis gru",
        "янв фев мар апр мая июн июл авг сен окт ноя дек",
        "1월 2월 3월 4월 5월 6월 7월 8월 9월 10월 11월 12월",
    ],
)
def test_months_are_known_in_other_languages(months):
    assert [month_number(name) for name in months.split()] == list(range(1, 13))
