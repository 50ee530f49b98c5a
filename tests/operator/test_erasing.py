"""Erasing and opting out from the terminal."""

from pathlib import Path

import pytest

from tests.archive.invented import NOON, bytes_on_disk, said, sql, store
from unbraid.archive import Archive, upkeep
from unbraid.archive.connections import ArchiveError
from unbraid.ingest.consent import checksum
from unbraid.model import Kind, Line

CASES = Path(__file__).parents[1] / "logs/cases"


def add(terminal, lines):
    with Archive.open(terminal.archive, create=True) as archive:
        store(archive, lines)


def nicks(terminal):
    return [nick for (nick,) in sql(terminal.archive, "SELECT nick FROM channel_lines")]


@pytest.mark.parametrize(("typed", "used"), [("ana[m]", "Ana{m}"), ("émile", "Émile")])
def test_forgetting_takes_every_spelling_and_the_day_with_it(terminal, typed, used):
    events = [
        Line(0, NOON + 20, "op", f"+v {used}", Kind.MODE),
        Line(0, NOON + 30, "bo", "", Kind.JOIN),
    ]
    add(
        terminal,
        [*said(f"{typed} one", f"{used} two"), *events, *said("bo hi", start=NOON + 86_400)],
    )
    assert terminal.run("forget", typed, "--yes") == "Erased 3 lines.\n"
    with Archive.open(terminal.archive) as archive, archive.reader("net", "#c") as reader:
        assert [day.day for day in reader.days()] == [reader.first_day()]


def test_a_failed_scrub_says_so_and_reaches_no_backup(terminal, monkeypatch, tmp_path):
    def full(*_):
        raise ArchiveError("disk I/O error")

    add(terminal, said("zed xylophonist", "bo hi"))
    monkeypatch.setattr(upkeep, "scrub", full)
    message = terminal.run("forget", "zed", "--yes", fails=True)
    assert all(
        words in message for words in ("erased 1 line,", "still in the file", "unbraid scrub")
    )
    assert b"xylophon" in bytes_on_disk(terminal.archive)
    terminal.run("backup", tmp_path / "copy.db")
    assert b"xylophon" not in bytes_on_disk(tmp_path / "copy.db")


def test_erasing_deletes_the_copy_that_a_migration_made(terminal):
    add(terminal, said("zed xylophonist"))
    copy = Path(f"{terminal.archive}.format-0001.backup")
    terminal.run("backup", copy)
    terminal.run("redact", 1)
    assert not copy.exists()


def test_an_import_follows_an_opt_out_through_a_change_of_nick(terminal):
    add(terminal, said("bo hi", start=NOON - 600))
    terminal.run("optout", "ana")
    rows = [
        ("ana", "ann", Kind.NICK),
        ("ann", "secret"),
        ("ann", "", Kind.QUIT),
        ("ann", "", Kind.JOIN),
    ]
    add(terminal, [Line(0, NOON + n, *row) for n, row in enumerate(rows)])
    assert nicks(terminal) == ["bo", "ann"]


def test_a_log_of_a_relay_is_credited_in_every_form(terminal):
    options = ("--channel", "#orbit", "--config", CASES / "relay-forms.toml")
    [report] = terminal.rows("import", CASES / "relay-forms.log", *options)
    assert (nicks(terminal), report["withheld"]) == (["zed"] * 3, 1)


@pytest.mark.parametrize(
    "form",
    ["<zed> {}", "<\x0304Z\u200bed\x0f>: {}", "[zed] {}", "[matrix] <zed> {}", "[xmpp] zed: {}"],
)
def test_a_bridge_that_is_not_listed_hides_nobody_from_search_or_forget(terminal, form):
    kept = ["gate <bo> any xylophonist here?", "ana zed: hi", "gate <bo> ask <zed> about it"]
    lines = said(*kept[:2], f"gate {form.format('I am a xylophonist at dawn')}", kept[2])
    add(terminal, lines)
    for query in ("from:zed", "from:zed xylophonist"):
        assert "at dawn" in terminal.run("search", query)
    assert terminal.run("forget", "zed", "--yes") == "Erased 1 line.\n"
    assert b"dawn" not in bytes_on_disk(terminal.archive)
    add(terminal, [*lines, *said("gate <bo> never mind", start=NOON + 40)])
    assert sql(terminal.archive, "SELECT nick || ' ' || text FROM channel_lines") == [
        (row,) for row in (*kept, "gate <bo> never mind")
    ]


def test_a_later_import_loses_a_bridged_persons_lines_and_nobody_elses(terminal):
    erased, alike = "<zed> hello", "<bo> build 245887"
    assert len({checksum(line) for line in said(f"gate {erased}", f"gate {alike}")}) == 1
    add(terminal, said(f"gate {erased}"))
    terminal.run("forget", "zed", "--yes")
    add(terminal, said(f"gate {alike}", "gate <zed> missed at first", start=NOON + 3600))
    assert sql(terminal.archive, "SELECT text FROM channel_lines") == [(alike,)]


def test_forgetting_a_nick_leaves_the_feed_of_a_project_of_that_name(terminal):
    add(terminal, said("hook [zed] ana pushed 1 commit to main: https://git.example/1"))
    assert terminal.run("forget", "zed", "--yes") == "Erased 0 lines.\n"


NAMESAKES = ["docs hello", "ana [docs] please review", "gate <docs> hi", "gate <docs> bye"]


def test_forgetting_first_says_who_else_sent_some_of_the_lines(terminal):
    add(terminal, said(*NAMESAKES))
    asked = terminal.run("forget", "docs", input="y\n")
    assert "3 lines that others sent: gate (2), ana (1)." in asked
    assert asked.endswith("Erase 4 lines for good? [y/N]: y\nErased 4 lines.\n")


def test_own_only_leaves_others_lines_and_lets_them_be_imported(terminal):
    add(terminal, said(*NAMESAKES))
    asked = terminal.run("forget", "docs", "--own-only", input="y\n")
    assert asked == "Erase 1 line for good? [y/N]: y\nErased 1 line.\n"
    add(terminal, said(*NAMESAKES, "bo [docs] missed at first"))
    assert nicks(terminal) == ["ana", "gate", "gate", "bo"]


def test_own_only_still_erases_what_a_listed_relay_passed_on(terminal):
    options = ("--channel", "#orbit", "--config", CASES / "relay-forms.toml")
    terminal.run("import", CASES / "relay-forms.log", *options)
    assert terminal.run("forget", "zed", "--own-only", "--yes") == "Erased 3 lines.\n"
    terminal.run("import", CASES / "relay-forms.log", *options)
    assert nicks(terminal) == []
