"""Reading, exporting, correcting and erasing from the terminal."""

import csv
import io
import json
import shutil
import subprocess

import pytest

from tests.archive.invented import NOON, bytes_on_disk, chatter, conversation, said, sql, store
from unbraid.archive import Archive, ChannelName
from unbraid.evaluation.corpus import load

HOSTILE = (
    "=cmd|' /C calc'!A0;@SUM(1) \x1b]0;owned\x07 \x9b2J \u202e<script> [x](javascript:1) zork?"
)
VIEWS = ("channel_lines", "channel_threads", "channel_topics")
ZEPPELIN = conversation(
    "z",
    "zelda how do I inflate the zeppelin? it says pressure too low",
    "bo zelda: open the helium valve first, then run inflate --slow",
    "zelda bo: that fixed it, thanks!",
)


@pytest.fixture(autouse=True)
def _filled(terminal):
    with Archive.open(terminal.archive, create=True) as archive:
        store(archive, ZEPPELIN + chatter(120, NOON + 7200))
        store(archive, said("op behind a closed door", start=NOON + 20_000), closed=True)
        store(archive, said(f"-eve {HOSTILE}", start=NOON + 30_000), closed=False)
        store(archive, said("yu 数据库被锁定了怎么办?"), ChannelName("net", "#zh"))


def test_search_finds_the_thread_and_show_prints_it(terminal):
    [hit] = terminal.rows("search", "inflating", "zeppelins")
    assert (hit["thread"], hit["status"], hit["answer"]["nick"]) == ("t1", "solved", "bo")
    assert [row["text"] for row in terminal.rows("show", "t3")] == [x.text for x in ZEPPELIN]
    assert terminal.rows("search", "数据库")[0]["channel"] == "#zh"


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        (["--nick", "ZELDA"], True),
        (["--nick", "nobody"], False),
        (["--status", "solved", "--channel", "#C"], True),
        (["--status", "open"], False),
        (["--channel", "#zh"], False),
        (["--since", "2023-11-14", "--until", "2023-11-14"], True),
        (["--since", "2023-11-14T13:00"], False),
        (["--until", "2023-11-13"], False),
    ],
)
@pytest.mark.parametrize("command", [["threads"], ["search", "zeppelin"]])
def test_filters(terminal, command, filters, found):
    names = [row["thread"] for row in terminal.rows(*command, *filters, "--limit", 999)]
    assert ("t1" in names) == found


def test_unanswered_lists_only_open_questions(terminal):
    rows = terminal.rows("unanswered")
    assert rows
    assert {row["status"] for row in rows} == {"open"}


def test_stats_agree_with_the_views(terminal):
    [figures] = terminal.rows("stats", "--channel", "#c")
    totals = "sum(status != 'chat'), sum(status IN ('answered', 'solved')), sum(status = 'solved')"
    [expected] = sql(terminal.archive, f"SELECT {totals} FROM channel_threads WHERE channel = '#c'")
    assert (figures["asked"], figures["answered"], figures["solved"]) == expected
    early = terminal.rows("stats", "--since", "2023-11-14T11:00", "--until", "2023-11-14T13:00")[0]
    assert (early["days"], early["lines"], early["asked"], early["solved"]) == (1, 3, 1, 1)
    assert figures["top_helpers"]["bo"] == 1
    assert (
        terminal.rows("stats", "--until", "2023-11-14T13:00")[0]["median_seconds_to_answer"] == 10
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["threads", "--since", "soon"], "not a time"),
        (["threads", "--channel", "#nope"], "it has #c on net"),
        (["show", "t99999"], "no line or thread"),
        (["show", "tom"], "not a thread"),
        (["merge", "t1", "t2"], "one thread already"),
        (["threads", "--nick", "caf\udce9"], "cannot encode"),
        (["undo"], "no correction"),
        (["search", "from:ana", "--nick", "bo"], "not both"),
        (["export", "--format", "labels", "-o", "x"], "no labels"),
    ],
)
def test_bad_input_gets_a_clear_error(terminal, words, message):
    assert message in terminal.run(*words, fails=True)


@pytest.mark.parametrize(
    "words",
    [
        ["threads"],
        ["search", "zork"],
        ["show", "125"],
        ["stats"],
        ["export"],
        ["export", "--format", "csv"],
        ["export", "--format", "markdown"],
    ],
)
def test_chat_sends_no_codes_to_the_terminal(terminal, words):
    assert not set(terminal.run(*words)) & set("\x1b\x07\x9b\u202e")


@pytest.mark.parametrize("separator", [",", ";"])
def test_csv_holds_no_formula(terminal, separator):
    text = terminal.run("export", "--format", "csv")
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
    assert any("calc" in cell for cell in cells)
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


def test_markdown_holds_no_markup_from_chat(terminal):
    assert r"\<script\> \[x\](javascript:1)" in terminal.run("export", "--format", "markdown")


@pytest.mark.parametrize("shape", ["jsonl", "csv", "markdown"])
def test_a_shareable_export_leaves_out_closed_periods(terminal, shape):
    assert "closed door" in terminal.run("export", "--format", shape)
    assert "closed door" not in terminal.run("export", "--format", shape, "--shareable")


def test_an_export_imports_back_whole(terminal, elsewhere, tmp_path):
    terminal.run("merge", "t1", "t125")
    terminal.run("retitle", "t1", "The", "zeppelin")
    terminal.run("redact", "2")
    terminal.run("optout", "shy")
    terminal.run("export", "-o", tmp_path / "all.jsonl")
    elsewhere.run("import", tmp_path / "all.jsonl")
    assert elsewhere.run("export") == (tmp_path / "all.jsonl").read_text("utf-8")
    threads = "SELECT * FROM channel_threads ORDER BY thread"
    assert sql(elsewhere.archive, threads) == sql(terminal.archive, threads)
    assert elsewhere.rows("import", tmp_path / "all.jsonl")[0]["new"] == 0
    assert elsewhere.run("check") == "ok\n"


def test_an_export_keeps_its_threads_in_an_archive_that_has_other_ids(
    terminal, elsewhere, write_log
):
    terminal.run("retitle", "t1", "The zeppelin")
    elsewhere.run("import", write_log("#x.log", said("a one", "b two")))
    elsewhere.run("import", "-", input=terminal.run("export"))
    [hit] = elsewhere.rows("search", "zeppelin")
    assert (hit["thread"], hit["size"], hit["title"]) == ("t3", 3, "The zeppelin")


def test_a_restore_that_was_stopped_goes_on(terminal, elsewhere):
    terminal.run("split", "2")
    whole = terminal.run("export")
    cut = "\n".join(whole.splitlines()[:40])
    assert "cut short" in elsewhere.run("import", "-", input=cut, fails=True)
    for _ in range(2):
        elsewhere.run("import", "-", input=whole)
        assert elsewhere.run("export") == whole
    elsewhere.run("undo")
    assert len(elsewhere.rows("show", "t1")) == 3


def test_a_filtered_export_still_gives_a_sound_archive(terminal, elsewhere):
    rows = [row for row in terminal.run("export").splitlines() if json.loads(row).get("id", 1) % 3]
    elsewhere.run("import", "-", input="\n".join(rows))
    assert elsewhere.run("check") == "ok\n"


def test_an_old_export_does_not_undo_an_erasure(terminal):
    before = terminal.run("export")
    terminal.run("forget", "zelda", "yu", "--yes")
    assert terminal.rows("import", "-", input=before)[0]["new"] == 0
    assert b"pressure" not in bytes_on_disk(terminal.archive)


def test_forget_asks_first(terminal):
    terminal.run("forget", "zelda", input="n\n", fails=True)
    assert terminal.rows("search", "pressure")


def test_corrections_are_listed_survive_retag_and_become_labels(terminal, tmp_path):
    assert "(2 lines)" in terminal.run("split", "2")
    terminal.run("retag")
    assert [row["id"] for row in terminal.rows("show", "t3")] == [2, 3]
    terminal.run("export", "--format", "labels", "-o", tmp_path / "labels")
    links = sorted(
        row for f in (tmp_path / "labels").glob("*.links") for row in f.read_text().splitlines()
    )
    assert links == ["0 0 -", "1 1 -", "1 2 -"]
    assert load([tmp_path / "labels"])
    terminal.run("undo")
    [correction] = terminal.rows("corrections")
    assert correction["author"] == correction["undone_by"] != ""
    assert len(terminal.rows("show", "t3")) == 3


def test_a_backup_is_whole_and_replaces_nothing(terminal, elsewhere):
    terminal.run("backup", elsewhere.archive)
    assert elsewhere.run("export") == terminal.run("export")
    assert "exists" in terminal.run("backup", terminal.archive, fails=True)
    assert "exists" in terminal.run("export", "-o", terminal.archive, fails=True)


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="the sqlite3 shell is not installed")
@pytest.mark.parametrize("view", VIEWS)
def test_the_views_work_in_the_plain_shell(terminal, view):
    query = f"SELECT * FROM {view} LIMIT 1"
    shown = subprocess.run(["sqlite3", terminal.archive, query], capture_output=True, check=True)
    assert shown.stdout.startswith(b"net|#c|")
