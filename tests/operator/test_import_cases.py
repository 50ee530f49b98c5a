"""Small invented logs in the shapes of real ones, each of which was once misread."""

from collections import Counter
from pathlib import Path

import pytest

from tests.archive.invented import bytes_on_disk, sql

CASES = Path(__file__).parents[1] / "logs/cases"
OPTIONS = ("--channel", "#orbit", "--date", "2024-05-01")
SEVEN = [f"point number {n}" for n in range(1, 8)]

# What each file stores, and how many of its rows are unread.
EXPECTED = {
    "irssi-bar-theme.log": ({"join": 1, "message": 2, "quit": 1}, 0),
    "irssi-padded-nick.log": ({"message": 4}, 0),
    "irssi-colon-theme.log": ({"message": 2, "join": 1}, 0),
    "irccloud-events.log": ({"join": 1, "topic": 1}, 0),
    "chat-taken-as-heading.log": ({"message": 2}, 2),
    "znc-playback-in-client-log.log": ({"message": 3}, 0),
    "eggdrop-housekeeping.log": ({"join": 1, "message": 1, "quit": 1}, 0),
    "ircii-events.log": ({"message": 3, "join": 1, "quit": 1}, 0),
    "pidgin.log": ({"message": 7, "quit": 1}, 0),
    "konversation.log": ({"message": 7, "join": 1}, 0),
    "colloquy-text.log": ({"message": 7, "join": 1}, 0),
    "dircproxy.log": ({"message": 7, "join": 1}, 0),
    "colon-after-nick.log": ({"message": 7}, 0),
    "irclog2html.html": ({"message": 7}, 0),
}


def column(terminal, name, where="1"):
    rows = sql(terminal.archive, f"SELECT {name} FROM channel_lines WHERE {where}")
    return [value for (value,) in rows]


@pytest.mark.parametrize("name", EXPECTED)
def test_each_row_is_stored_as_what_it_is(terminal, name):
    [report] = terminal.rows("import", CASES / name, *OPTIONS)
    kinds = Counter(column(terminal, "kind"))
    assert (kinds, report["unread"]) == EXPECTED[name]
    assert set(column(terminal, "nick")) <= {"ana", "bo", "cy"}
    assert kinds["message"] != 7 or column(terminal, "text", "kind = 'message'") == SEVEN
    assert b".example" not in bytes_on_disk(terminal.archive)
    counted = sum(report[what] for what in ("new", "skipped", "unread"))
    assert counted == (CASES / name).read_bytes().count(b"\n")


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("one-late-stamp.log", ["01T09:00", "01T09:20", "01T09:40", "01T09:59"]),
        ("mirc-12-hour-midnight.log", ["01T23:50", "02T00:10", "02T01:10"]),
    ],
)
def test_each_line_keeps_its_time(terminal, name, times):
    terminal.run("import", CASES / name, *OPTIONS)
    assert column(terminal, "substr(at, 9, 8)") == times


@pytest.mark.parametrize(
    ("name", "encoding", "text"),
    [
        ("cp1251.log", "cp1251", "Как настроить принтер?"),
        ("iso2022jp.log", "iso2022_jp", "こんにちは"),
    ],
)
def test_another_encoding_is_reported_and_then_read(terminal, name, encoding, text):
    assert "not UTF-8" in terminal.run("import", CASES / name, *OPTIONS, fails=True)
    terminal.run("import", CASES / name, *OPTIONS, "--encoding", encoding)
    assert column(terminal, "text") == [text]


def test_an_unknown_encoding_is_refused(terminal):
    options = (CASES / "cp1251.log", *OPTIONS, "--encoding", "hex")
    assert "not an encoding" in terminal.run("import", *options, fails=True)


def test_sojus_folders_name_their_networks(terminal):
    terminal.run("import", CASES / "soju")
    assert sorted(column(terminal, "network")) == ["alpha", "beta"]


def test_a_log_without_times_says_so(terminal):
    error = terminal.run("import", CASES / "no-timestamps.log", *OPTIONS, fails=True)
    assert "times are missing" in error
