"""However a log was saved, it reads the same, and every row is accounted for."""

import gzip
import io
import sys
import tracemalloc
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.logs.samples import CLIENTS, IRSSI, WEECHAT, read, rows_counted, write
from unbraid.errors import UnbraidError
from unbraid.logs import STDIN, Log, NotALog
from unbraid.logs.grammar import MAX_ROW
from unbraid.logs.source import open_source
from unbraid.text.decoding import decode

SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
    "no last newline": lambda text: text[:-1].encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzipped utf-16": lambda text: gzip.compress(text.encode("utf-16")),
}
REAL_ROWS = sorted(
    {
        row
        for path in CLIENTS.glob("one-day/*/**/*")
        if path.is_file()
        for row in path.read_bytes().split(b"\n")
    }
)


def saved(folder, data):
    (folder / "log").write_bytes(data)
    return folder / "log"


@pytest.mark.parametrize("clean", [IRSSI, WEECHAT], ids=["irssi", "weechat"])
@pytest.mark.parametrize("way", SAVED)
def test_a_log_reads_the_same_however_it_was_saved(tmp_path, monkeypatch, clean, way):
    data = SAVED[way](clean.read_text("utf-8"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    expected_log, expected = read(clean)
    for path in saved(tmp_path, data), STDIN:
        log, lines = read(path, need_date=True)
        assert (lines, log.tally) == (expected, expected_log.tally)


def test_a_heading_and_blank_rows_keep_their_numbers(tmp_path):
    heading = "\ufeff=== Our channel ===\nSaved for the wiki\n"
    text = heading + IRSSI.read_text("utf-8").replace("\n", "\n \n")
    log, lines = read(saved(tmp_path, text.encode()), need_date=True)
    assert lines == [replace(line, id=2 * line.id + 1) for line in read(IRSSI)[1]]
    assert (log.tally.unread, rows_counted(log)) == (0, text.count("\n"))


def test_legacy_bytes_are_windows_1252_and_spare_their_neighbours(tmp_path):
    data = "[10:00] <josé> “größe” €5\n".encode("cp1252") + "[10:00] <ana> 日本".encode()
    _, lines = read(saved(tmp_path, data + b"\xe9\x81" + "語\n".encode()))
    assert [(line.nick, line.text) for line in lines] == [
        ("josé", "“größe” €5"),
        ("ana", "日本é\ufffd語"),
    ]


def test_only_a_line_feed_ends_a_row(tmp_path):
    text = "a\rb\x0bc\x1dd\x85e\u2028f"
    _, [line] = read(write(tmp_path / "log", f"[10:00] <ana> {text}"))
    assert line.text == text


def test_joined_files_may_each_have_a_byte_order_mark(tmp_path):
    _, lines = read(saved(tmp_path, "[10:00] <ana> hi\n".encode("utf-8-sig") * 2))
    assert len(lines) == 2


def test_the_first_unread_row_is_kept(tmp_path):
    data = b"[10:00] <ana> hi\nwhat?\n\n[10:01] <ana> hi\n[10:0"
    log, _ = read(saved(tmp_path, data))
    assert (log.tally.read, log.tally.skipped, log.tally.unread) == (2, 1, 2)
    assert log.tally.first_unread == (2, "what?")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("excess", [0, 1, 20 * MAX_ROW])
def test_a_row_past_the_limit_is_unread(tmp_path, excess, ending):
    rows = ["[10:00] <ana> hi", "[10:00] <ana> ".ljust(MAX_ROW + excess, "x"), "[10:00] <ana> hi"]
    log, lines = read(saved(tmp_path, ending.join(rows).encode()))
    assert [line.id for line in lines] == ([1, 3] if excess else [1, 2, 3])
    assert log.tally.unread == bool(excess)


def test_endless_noise_is_refused(monkeypatch):
    class Noise(io.RawIOBase):
        def readable(self):
            return True

        def readinto(self, buffer):
            buffer[:] = b"x" * len(buffer)
            return len(buffer)

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Noise()))
    with pytest.raises(NotALog, match="standard input"):
        read(STDIN)


def test_an_empty_file_has_no_lines(tmp_path):
    log, lines = read(write(tmp_path / "log", ""), need_date=True)
    assert (log.format, lines) == ("empty", [])


def test_a_file_that_cannot_be_read_is_named(tmp_path):
    with pytest.raises(UnbraidError, match=r"cannot read .*missing: No such file"):
        read(tmp_path / "missing")
    for copies in 1, 100:
        with pytest.raises(UnbraidError, match="log is a damaged or incomplete gzip file"):
            read(saved(tmp_path, gzip.compress(WEECHAT.read_bytes() * copies)[:-20]))


def test_a_long_log_streams_in_flat_memory(tmp_path):
    path = saved(tmp_path, WEECHAT.read_bytes() * 600)
    with open_source(path) as file:
        log = Log(file)
        assert 0 < file.position < file.size
        tracemalloc.start()
        count = sum(1 for _ in log.lines())
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert (count, file.position) == (54 * 600, path.stat().st_size)
    assert peak < file.size / 10


@given(st.binary(), st.text(), st.text())
def test_decoding_never_fails_and_keeps_valid_text(noise, before, after):
    text = decode(f"{before} ".encode() + noise + f" {after}".encode())
    assert text.startswith(before)
    assert text.endswith(after)


@given(st.binary())
def test_any_bytes_are_read_or_refused(tmp_path_factory, data):
    with suppress(UnbraidError):
        log, lines = read(saved(tmp_path_factory.getbasetemp(), data))
        assert log.tally.read == len(lines)


@st.composite
def damaged_rows(draw):
    row = draw(st.sampled_from(REAL_ROWS))
    cut = draw(st.integers(0, len(row)))
    return row[:cut] + draw(st.binary(max_size=3)) + row[cut + draw(st.integers(0, 3)) :]


@given(st.lists(damaged_rows(), max_size=40))
def test_every_row_of_a_damaged_log_is_accounted_for(tmp_path_factory, rows):
    data = WEECHAT.read_bytes() + b"".join(row + b"\n" for row in rows)
    log, lines = read(saved(tmp_path_factory.getbasetemp(), data))
    assert rows_counted(log) == data.count(b"\n")
    assert lines[:54] == read(WEECHAT)[1]


@pytest.mark.parametrize(
    ("encoding", "text"), [("cp1251", "да"), ("iso2022_jp", "こんにちは"), ("gbk", "你好")]
)
def test_another_script_needs_its_encoding_and_is_never_garbled(tmp_path, encoding, text):
    path = saved(tmp_path, f"[10:00] <ana> hi\n[10:00] <ana> {text}\n".encode(encoding))
    log, lines = read(path, encoding=encoding)
    assert ([line.text for line in lines], log.tally.warnings) == (["hi", text], {})
    log, lines = read(path)
    assert (len(lines), log.tally.unread) == (1, 1)
    assert "not UTF-8, as line 2 shows" in log.tally.warnings["encoding"]
