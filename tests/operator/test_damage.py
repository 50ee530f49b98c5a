"""Damaged files, full disks and awkward surroundings. The chat is invented."""

import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from tests.archive.invented import NOON, chatter, conversation, said, sql, store
from unbraid.archive import Archive, database
from unbraid.cli import main
from unbraid.cli.export import formats

READING = [["threads"], ["search", "printer"], ["stats"], ["export"], ["check"]]
PAGE = 4096
FULL = Path("/dev/full")


@pytest.fixture
def filled(terminal):
    with Archive.open(terminal.archive, create=True) as archive:
        store(archive, chatter(300))
    return terminal


def change(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


def process(terminal, *words, before=(), **how):
    command = [*before, sys.executable, "-m", "unbraid", *words, "--archive", terminal.archive]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False, **how)


def others(terminal):
    return [path.name for path in terminal.archive.parent.iterdir() if path != terminal.archive]


def test_damaged_pages_give_an_error_and_no_traceback(filled):
    sound, chance, failures = filled.archive.read_bytes(), random.Random(0), 0
    for page in range(0, len(sound) // PAGE, 3):
        damaged = bytearray(sound)
        for _ in range(200):
            damaged[page * PAGE + chance.randrange(100, PAGE)] = chance.randrange(256)
        filled.archive.write_bytes(damaged)
        for words in READING:
            result = CliRunner().invoke(
                main, [*words, "--archive", filled.archive], catch_exceptions=False
            )
            failures += result.exit_code
    assert failures


@pytest.mark.parametrize("table", ["lines", "line_index_data"])
def test_a_damaged_archive_gives_no_backup(filled, tmp_path, table):
    if table == "lines":
        [(page,)] = sql(filled.archive, "SELECT rootpage FROM sqlite_schema WHERE name = 'lines'")
        with filled.archive.open("r+b") as file:
            file.seek((page - 1) * PAGE)
            file.write(bytes(PAGE))
    else:
        change(filled.archive, "UPDATE line_index_data SET block = zeroblob(99) WHERE id > 10")
    assert "is damaged" in filled.run("backup", tmp_path / "copy.db", fails=True)
    assert not [name for name in others(filled) if "copy" in name]


def test_an_invalid_byte_is_reported_and_stops_nothing(filled, write_log):
    [(line,)] = sql(filled.archive, "SELECT max(id) FROM lines WHERE text LIKE 'how do I%'")
    damaged = "CAST(x'ff' AS TEXT) || substr(text, 2)"
    change(filled.archive, f"UPDATE lines SET text = {damaged} WHERE id = {line}")
    report = CliRunner().invoke(main, ["check", "--archive", filled.archive]).stdout
    assert f"unbraid redact {line}" in report
    assert "\ufffd" in filled.run("export")
    assert "\ufffd" in filled.run("show", line)
    later = write_log("#c.log", said("ana a new line", start=NOON + 2200))
    filled.run("import", later)
    assert sql(filled.archive, "SELECT thread NOT NULL FROM lines WHERE id = 301") == [(1,)]
    filled.run("redact", line)
    assert filled.run("check") == "ok\n"


@pytest.mark.skipif(not FULL.exists(), reason="needs /dev/full")
@pytest.mark.parametrize("words", [["threads"], ["export"]])
def test_output_to_a_full_disk_is_one_line_of_error(filled, words):
    with FULL.open("w") as full:
        result = process(filled, *words, stdout=full)
    assert (result.returncode, result.stderr) == (1, "Error: No space left on device\n")


@pytest.mark.parametrize("words", [["backup"], ["export", "-o"]])
def test_a_file_that_does_not_fit_is_not_left(filled, tmp_path, words):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    result = process(filled, *words, tmp_path / "copy", preexec_fn=limit)
    assert result.stderr.startswith(f"Error: cannot write {tmp_path / 'copy'}")
    assert not [name for name in others(filled) if "copy" in name]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("words", [["backup"], ["export", "-o"]])
def test_a_file_that_was_stopped_is_not_left(filled, tmp_path, monkeypatch, words, stop):
    for module, name in (database, "damage_in"), (formats, "write_jsonl"):
        monkeypatch.setattr(module, name, lambda *_: signal.raise_signal(stop))
    filled.run(*words, tmp_path / "copy", fails=True)
    assert not [name for name in others(filled) if "copy" in name]


def test_a_read_only_archive_in_a_read_only_folder_is_read(filled, tmp_path):
    # Permissions bind the superuser only once it has given up this capability.
    before = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    expected = {"export": filled.run("export"), "check": "ok\n"}
    for name in others(filled):
        (tmp_path / name).unlink()
    filled.archive.chmod(0o444)
    tmp_path.chmod(0o555)
    try:
        for command, output in expected.items():
            assert process(filled, command, before=before, stdout=subprocess.PIPE).stdout == output
        assert process(filled, "retag", before=before).stderr.startswith("Error: ")
        assert others(filled) == []
    finally:
        tmp_path.chmod(0o755)


def test_an_old_sqlite_is_named_before_anything_is_made(terminal, write_log, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    error = terminal.run("import", write_log("#c.log", said("ana hi")), fails=True)
    assert "needs SQLite 3.35 or later, and this Python has 3.34.1" in error
    assert not terminal.archive.exists()


def test_check_passes_over_a_complaint_that_sqlite_3_44_makes_of_any_index():
    class Sqlite344:
        def execute(self, _):
            complaint = "unable to validate the inverted index for FTS5 table main.line_index"
            return [(f"{complaint}: attempt to write a readonly database",), ("page 7 is bad",)]

    assert database.damage_in(Sqlite344()) == ["page 7 is bad"]


def test_a_thread_that_lasts_ten_days_is_listed_on_its_first(terminal):
    first, last = conversation("a", "ana does it build?", "bo it does now")
    with Archive.open(terminal.archive, create=True) as archive:
        store(archive, [first, replace(last, at=NOON + 10 * 86_400)])
    [thread] = terminal.rows("threads", "--since", "2023-11-14", "--until", "2023-11-14")
    assert thread["size"] == 2
