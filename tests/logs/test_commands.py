"""`unbraid tag`, `topics` and `digest`. The chat is invented."""

import json
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from tests.logs.samples import IRSSI, write
from unbraid.cli import main
from unbraid.cli.files import replay
from unbraid.config import Algorithms
from unbraid.model import HISTORY, Line
from unbraid.pipeline import Pipeline
from unbraid.whole_log import whole_threads

TALK = [
    "=== ana [n=a@host]  has joined #orbit",
    "[10:00] <ana> my printer jams on every page, how do I fix that?",
    "[10:00] <bruno> which kernel has the new wifi driver?",
    "[10:01] <cleo> ana: clean the printer rollers, see https://example.org/rollers",
    "[10:01] <dev> bruno: kernel 6.1 has that wifi driver",
    "[10:02] <ana> [off] my address is 12 Elm Road",
    "[10:02] <ana> cleo: thanks, that fixed the printer",
    "[15:00] <eli> #topic Release planning",
    "[15:01]  * eli opens the agenda",
]
COMMANDS = ["tag", "topics", "digest"]


@pytest.fixture
def log(tmp_path):
    return write(tmp_path / "#orbit.log", *TALK)


def run(*arguments, status=0, **options):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    return result


def rows(*arguments, **options):
    return list(map(json.loads, run(*arguments, "--json", **options).stdout.splitlines()))


def test_tag_threads_the_spoken_lines_by_their_numbers(log):
    tags = {row["line"]: (row["parent"], row["thread"]) for row in rows("tag", log)}
    assert list(tags) == [2, 3, 4, 5, 7, 8, 9]
    assert [tags[line] for line in (2, 3, 4, 5, 7)] == [
        *((None, 2), (None, 3), (2, 2), (3, 3), (4, 2))
    ]


def test_tag_colours_by_thread_on_a_terminal_only(log):
    assert "10:01 t2     <cleo> ana: clean" in run("tag", log).stdout
    assert "\x1b" not in run("tag", log).stdout
    terminal = {"FORCE_COLOR": "1", "TERM": "xterm-256color", "NO_COLOR": None}
    painted = set(re.findall(r"\x1b\[([\d;]+)m(t\d+)", run("tag", log, env=terminal).stdout))
    assert len(painted) == len(dict(painted)) == len({name for _, name in painted}) > 1


def test_topics_have_a_title_a_span_people_and_threads(log):
    first, second = rows("topics", log)
    assert first | {"title": ""} == {
        "first_line": 1,
        "last_line": 7,
        "title": "",
        "size": 5,
        "people": ["ana", "bruno", "cleo", "dev"],
        "threads": [2, 3],
    }
    assert (second["first_line"], second["title"]) == (8, "Release planning")
    shown = run("topics", log, "--date", "2024-05-01", "--tz", "Asia/Tokyo").stdout
    assert "s8 Release planning\n  span     2024-05-01 15:00 to 15:01, lines 8 to 9\n" in shown
    assert "  threads  t2 (3), t3 (2)\n" in shown


def test_digest_quotes_the_question_and_the_answer(log):
    first = rows("digest", log)[0]
    assert (first["lines"], first["question"], first["answer"]) == ([2, 4, 7], 2, 4)
    assert first["links"] == ["https://example.org/rollers"]
    shown = run("digest", log).stdout
    assert "  question <ana> my printer jams" in shown
    assert "  answer   <cleo> ana: clean" in shown
    assert "  said     <eli> #topic Release planning" in shown


def test_topics_can_be_plotted(tmp_path):
    assert rows("topics", IRSSI, "--plot", tmp_path / "curve.png") == rows("topics", IRSSI)
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("command", COMMANDS)
def test_standard_input_reads_like_a_file(log, command):
    assert rows(command, "-", input=log.read_bytes()) == rows(command, log)
    assert run(command, "-", input=b"").stdout == ""


def test_an_export_reads_like_a_log(log, tmp_path):
    archive = ["--archive", tmp_path / "archive.db"]
    run("import", log, "--date", "2024-05-01", *archive)
    exported = run("export", *archive).stdout
    texts = [row["text"] for row in rows("tag", "-", input=exported)]
    assert texts == [row["text"] for row in rows("tag", log)]


@pytest.mark.parametrize("as_json", [[], ["--json"]])
@pytest.mark.parametrize("command", COMMANDS)
def test_chat_cannot_drive_the_terminal(tmp_path, command, as_json):
    text = "#topic [red]x[/] :smile: \x1b[2J \x9b31m \u202egnp \x07\x0304?"
    path = write(tmp_path / "log", f"[10:00] <a\x9bna> {text}", "\x1b[2J")
    result = run(command, path, *as_json)
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", result.output)
    assert command == "digest" or "[red]x[/] :smile:" in result.stdout
    assert "1 of the log's lines could not be read. The first is line 2" in result.stderr


def test_options_override_the_channels_settings(log, tmp_path):
    def threads(*options):
        return len({row["thread"] for row in rows("tag", log, "--config", config, *options)})

    log = log.rename(write(tmp_path / "irclogs/net/#orbit.log"))
    config = write(
        tmp_path / "unbraid.toml",
        '[[networks]]\nname = "net"\nserver = "127.0.0.1"',
        '[[networks.channels]]\nname = "#orbit"\ntagger = "sp_b"\noptions.sp_b.t = 0.99',
    )
    assert threads() == 7
    assert threads("--option", "sp_b.t=0.05") < 7
    assert threads("--tagger", "sp_rank") < 7


def test_relays_and_ignored_nicks_are_treated_as_the_bot_treats_them(tmp_path):
    settings = ['relays = ["bridge"]', 'ignore = ["spam*"]', "retention_days = 1"]
    config = write(tmp_path / "unbraid.toml", "[defaults]", *settings)
    talk = ["<Bridge> <ana> hi", "<bridge> <ana> [nolog] psst", "<spammer> buy"]
    talk += ["<unlisted> <cy> [off] psst", "<*buffextras> cy!~cy@host quit: bye"]
    path = write(tmp_path / "log", *(f"[10:00] {row}" for row in talk))
    found = rows("tag", path, "--config", config, "--date", "2019-03-08")
    assert [(row["nick"], row["text"]) for row in found] == [("ana", "hi")]


@pytest.mark.parametrize(
    ("options", "status", "complaint"),
    [
        (["--tagger", "best"], 1, "unknown tagger 'best'"),
        (["--detector", "best"], 1, "unknown detector 'best'"),
        (["--option", "m"], 2, "'m' is not like sp_nn.m=50"),
        (["--option", "sp_nn.m=5"], 2, "--option names 'sp_nn', but in use are sp_rank"),
        (["--tagger", "sp_nn", "--option", "sp_nn.m=many"], 1, "option sp_nn.m"),
        *(
            (["--tz", zone], 2, "is not a zone")
            for zone in ("Mars", "Europe", "+25:00", "../x", "")
        ),
        (["--date", "01/02/2024"], 2, "--date"),
    ],
)
def test_a_wrong_option_is_named(log, options, status, complaint):
    assert complaint in run("topics", log, *options, status=status).stderr


@pytest.mark.parametrize("as_json", [[], ["--json"]])
def test_a_closed_pipe_is_no_error_message(log, as_json):
    command = [sys.executable, "-m", "unbraid", "tag", "--tagger", "sp_nn", log, *as_json]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def long_log():
    """Bursts of 50 lines, a day apart, each about a word of its own."""
    for index in range(4 * HISTORY):
        burst = index // 50
        word = "".join(chr(ord("k") + int(digit)) for digit in f"{burst:03}")
        yield Line(index + 1, burst * 86400 + index, f"nick{index % 3}", f"a{word}ing")


@pytest.mark.parametrize("gather", [whole_threads, replay.whole_topics])
def test_results_come_before_the_log_ends(gather):
    lines = long_log()
    next(gather(lines, Algorithms(tagger="sp_nn", detector="pause")))
    assert next(lines, None)


@pytest.mark.parametrize("detector", ["texttiling", "optimal"])
def test_streaming_loses_nothing(detector):
    algorithms = Algorithms(tagger="sp_nn", detector=detector)
    pipeline = Pipeline(algorithms)
    at_once = pipeline.feed(list(long_log()))
    final = {topic.first_line: topic for topic in at_once.topics + pipeline.flush()}

    topics = list(replay.whole_topics(long_log(), algorithms))
    assert [whole.topic for whole in topics] == [final[start] for start in sorted(final)]
    assert sum(whole.people.total() for whole in topics) == 4 * HISTORY
    threads = list(whole_threads(long_log(), algorithms))
    assert [whole.digest for whole in threads] == sorted(at_once.digests, key=lambda d: d.thread)
    assert all(len(whole.lines) == whole.digest.size for whole in threads)


def test_a_log_with_its_newest_line_first_has_the_same_topics(tmp_path):
    talk = [f"[{10 + n // 20 * 3}:{n % 20:02}] <ana> point {n}" for n in range(60)]
    found = [
        [(topic["title"], topic["size"]) for topic in rows("topics", path, "--detector", "pause")]
        for path in (write(tmp_path / "a", *talk), write(tmp_path / "b", *reversed(talk)))
    ]
    assert found[0] == found[1]
    assert len(found[0]) == 3


def test_recap_quotes_no_more_lines_than_asked_and_folds_feeds(tmp_path):
    commit = "[01:00] <orbitbot> [orbit] eli pushed 1 commit to main: Speed up the parser"
    log = write(tmp_path / "#orbit.log", commit, *TALK[1:])
    *threads, feed = rows("recap", log, "--lines", 3)
    quoted = [line for row in threads for line in row["quotes"]]
    assert 0 < len(quoted) <= 3
    assert set(quoted) <= {2, 3, 4, 5, 7}
    assert all(row["title"] and row["people"] for row in threads)
    assert (feed["title"], feed["counts"], feed["quotes"]) == ("orbitbot", {"push": 1}, [])
    shown = run("recap", log).stdout
    assert "clean the printer rollers" in shown
    assert "orbitbot (1 push)" in shown
