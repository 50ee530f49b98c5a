"""`unbraid import`, as an operator runs it."""

import gzip
import json
import signal
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path

import pytest

from tests.archive.invented import NOON, chatter, said, sql

CLIENTS = Path(__file__).parents[1] / "logs/clients"
MESSAGES = "SELECT nick, text FROM channel_lines WHERE kind = 'message'"
CLIENT_NAMES = ["eggdrop", "ii", "irssi", "limnoria", "weechat", "znc"]


@pytest.mark.parametrize("client", CLIENT_NAMES)
def test_a_clients_log_gives_the_true_messages_at_their_times(terminal, client):
    folder = CLIENTS / "one-day"
    terminal.run("import", folder / client, "--date", "2027-01-01")
    truth = [json.loads(row) for row in (folder / "truth.jsonl").read_bytes().splitlines()]
    truth = [e for e in truth if e["kind"] == "message" and "[nolog]" not in e["text"]]
    stored = sql(terminal.archive, MESSAGES.replace("text", "at, channel, thread"))
    assert [row[0] for row in stored] == [event["nick"] for event in truth]
    for (_, at, channel, thread), event in zip(stored, truth, strict=True):
        assert abs(datetime.fromisoformat(at).timestamp() - event["utc"]) < 61
        assert channel == "#orbit-help"
        assert (thread is None) == (event["text"] == "!threads")


def test_twelve_logs_of_one_conversation_add_each_message_once(terminal):
    for client in CLIENT_NAMES:
        terminal.run(
            "import", CLIENTS / "one-day" / client, "--date", "2027-01-01", "--network", "n"
        )
    once = sql(terminal.archive, MESSAGES)
    assert len(once) == len(set(once)) == 26
    for client in CLIENT_NAMES:
        terminal.run(
            "import", CLIENTS / "over-midnight" / client, "--tz", "-03:39:48", "--network", "n"
        )
    assert sql(terminal.archive, MESSAGES) == once


def test_the_report_accounts_for_every_row_and_shows_the_first_unread(terminal):
    log = "[10:00] <ana> one\n\n[10:01] <ana> [off] two\ngarbled \x1b[2J\n[10:02] <bo> three\n"
    options = ("import", "-", "--channel", "#c", "--date", "2024-03-31", "--tz", "Europe/Berlin")
    [report] = terminal.rows(*options, input=log)
    counts = [report[what] for what in ("new", "duplicate", "withheld", "skipped", "unread")]
    assert counts == [2, 0, 1, 1, 1]
    assert sql(terminal.archive, "SELECT min(at) FROM channel_lines") == [
        ("2024-03-31T08:00:00.000Z",)
    ]
    told = terminal.run(*options, input=log)
    assert "0 new, 2 duplicate, 1 unread" in told
    assert "Europe/Berlin" in told
    assert "line 4: garbled" in told
    assert "\x1b" not in told


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("[10:00] <ana> hi\n", ["--channel", "#c"], "--date"),
        ("[10:00] <ana> hi\n", ["--date", "2024-01-01"], "--channel"),
        ("[10:00] <ana> hi\n", ["--date", "2024-01-01", "--channel", "c"], "like '#python'"),
        ("[10:00] <ana> hi\n", ["--date", "2999-01-01", "--channel", "#c"], "in the future"),
        ("Dear diary,\nit rained.\n", ["--channel", "#c"], "not an IRC log"),
    ],
)
def test_what_is_missing_is_named_and_nothing_is_guessed(
    terminal, tmp_path, text, options, message
):
    (tmp_path / "chat.txt").write_text(text)
    assert message in terminal.run("import", tmp_path / "chat.txt", *options, fails=True)
    assert sql(terminal.archive, MESSAGES) == []


def test_a_dry_run_counts_and_writes_nothing(terminal, write_log):
    lines = said(*(f"ana line number {n}" for n in range(30)))
    whole = write_log("#c.log", lines)
    assert terminal.rows("import", whole, "--dry-run")[0]["new"] == 30
    assert not terminal.archive.exists()
    terminal.run("import", write_log("half/#c.log", lines[:10]))
    before = terminal.archive.read_bytes()
    [report] = terminal.rows("import", whole, "--dry-run")
    assert (report["new"], report["duplicate"]) == (20, 10)
    assert terminal.archive.read_bytes() == before


def test_channel_option_never_merges_channels_or_sweeps_in_a_private_chat(terminal, write_log):
    write_log("logs/#a.log", said("ana in a"))
    write_log("logs/#b.log", said("ana in b"))
    query = write_log("logs/bruno.log", said("bruno between ourselves"))
    assert "bruno.log names no channel" in terminal.run("import", query.parent, "--channel", "#a")
    stored = sql(terminal.archive, "SELECT channel, text FROM channel_lines")
    assert stored == [("#a", "in a"), ("#b", "in b")]


def test_nor_does_it_where_no_path_names_a_channel(terminal, tmp_path):
    (tmp_path / "logs").mkdir()
    logs = {
        "orbit": "=== ana [a@h] has joined #orbit\n[10:00] <ana> in orbit\n",
        "staff": "=== ana [a@h] has joined #staff\n[10:00] <ana> in staff\n",
        "bob": "[10:00] <bob> between ourselves\n",
    }
    for name, text in logs.items():
        (tmp_path / f"logs/{name}.log").write_text(text)
    terminal.run("import", tmp_path / "logs", "--channel", "#orbit", "--date", "2024-01-01")
    stored = sql(terminal.archive, MESSAGES.replace("nick", "channel"))
    assert stored == [("#orbit", "in orbit"), ("#staff", "in staff")]


def test_the_network_defaults_to_the_only_one_and_must_be_named_among_several(terminal, write_log):
    terminal.run("import", write_log("#a.log", said("ana hi")), "--network", "one")
    assert terminal.rows("import", write_log("#b.log", said("ana hi")))[0]["network"] == "one"
    terminal.run("import", write_log("#c.log", said("ana hi")), "--network", "two")
    assert "--network" in terminal.run("import", write_log("#d.log", said("ana hi")), fails=True)


def test_one_bad_file_stops_only_itself(terminal, write_log, tmp_path):
    (tmp_path / "#a.log").write_text("[10:00] <ana> undated\n")
    good = write_log("#b.log", said("ana dated"))
    assert "#a.log" in terminal.run("import", tmp_path / "#a.log", good, fails=True)
    assert sql(terminal.archive, MESSAGES) == [("ana", "dated")]


def test_a_killed_import_can_be_run_again(terminal, write_log):
    lines = [line for line in chatter(15_000, NOON) if line.kind == "message"]
    log = write_log("#c.log", lines)
    terminal.run("import", write_log("start/#c.log", lines[:10]))
    command = [sys.executable, "-m", "unbraid", "import", log, "--archive", terminal.archive]
    with subprocess.Popen(command) as process:
        while sql(terminal.archive, "SELECT count(*) FROM lines") == [(10,)]:
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(signal.SIGKILL)
    terminal.run("import", log)
    assert sql(terminal.archive, MESSAGES) == [(line.nick, line.text) for line in lines]
    assert terminal.run("check") == "ok\n"


def test_the_whole_corpus_imports_with_every_row_accounted_for(terminal, corpus, tmp_path):
    quick = tmp_path / "quick.toml"
    quick.write_text("[defaults]\ntagger = 'sp_nn'\ndetector = 'pause'\n")
    for folder in sorted(path for path in corpus.iterdir() if path.is_dir()):
        logs = sorted(folder.glob("*.log*"))
        options = ["--channel", f"#{folder.name}", "--date", "2008-01-01", "--config", quick]
        for log, report in zip(logs, terminal.rows("import", *logs, *options), strict=True):
            counted = sum(report[what] for what in ("new", "duplicate", "withheld", "skipped"))
            with (gzip.open if log.suffix == ".gz" else open)(log, "rb") as file:
                assert counted == file.read().count(b"\n"), report
    assert terminal.run("check") == "ok\n"


def test_what_is_a_command_live_is_one_on_import(terminal, write_log, tmp_path):
    settings = tmp_path / "settings.toml"
    settings.write_text('[[networks]]\nname = "n"\nserver = "127.0.0.1"\nnick = "Bot"\n')
    texts = ["bot: search x", "\x02!summary\x02", "!SUMMARY", "bot: hello", "! summary", "!other"]
    log = write_log("#c.log", said(*(f"ana {text}" for text in texts)))
    terminal.run("import", log, "--config", settings)
    threaded = sql(terminal.archive, "SELECT text FROM channel_lines WHERE thread IS NOT NULL")
    assert [text for (text,) in threaded] == texts[3:]


def test_a_channels_log_that_cannot_be_read_fails_its_folder(terminal, write_log):
    good = write_log("logs/#a.log", said("ana hi"))
    (good.parent / "#b.log").write_text("10:00 ana » an unknown theme\n" * 9)
    assert "#b.log is not an IRC log" in terminal.run("import", good.parent, fails=True)


def test_with_no_settings_a_call_by_the_default_nick_is_a_command(terminal, write_log):
    terminal.run("import", write_log("#c.log", said("ana unbraid: search x", "ana bo: search x")))
    threaded = sql(terminal.archive, "SELECT text FROM channel_lines WHERE thread IS NOT NULL")
    assert threaded == [("bo: search x",)]


def test_an_unlisted_bridge_can_pass_on_a_line_off_the_record(terminal, write_log):
    rows = "discord zed: [nolog] one", "discord zed: see [1]", "ana zed: [nolog] hides a line"
    terminal.run("import", write_log("#c.log", said(*rows)))
    assert sql(terminal.archive, "SELECT text FROM channel_lines ORDER BY position") == [
        *[("zed: see [1]",), ("zed: [nolog] hides a line",)]
    ]


def test_no_event_names_a_later_nick_of_someone_who_opted_out(terminal, write_log):
    terminal.run("import", write_log("#c.log", said("bo hi")))
    terminal.run("optout", "ana")
    events = "ana is now known as zz", "bo sets mode: +o zz", "zz was kicked by bo (bye)"
    log = "".join(f"[10:00] *** {event}\n" for event in (*events, "bo sets mode: +v zz"))
    terminal.run("import", "-", "--channel", "#c", "--date", "2020-05-01", input=log)
    events = sql(terminal.archive, "SELECT text FROM channel_lines WHERE kind != 'message'")
    assert events == [("+v zz",)]
