"""MeetBot's commands in chat, in imports, on the web and in reports. All chat is invented."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.commands.talk import line_of, visible
from tests.web.site import HOME, NINE, OPERATOR, Page, Script, visit
from unbraid.archive import Archive
from unbraid.cli import main
from unbraid.testing import Sandbox
from unbraid.text.meetbot import MINUTED, Verb, instruction_in
from unbraid.text.spans import ALL_TIME, Span

WEEKLY = [
    ("ines", "#startmeeting Weekly sync"),
    ("clerk", "Meeting started Tue Mar 5 09:00:00 2024 UTC. The chair is ines."),
    ("ines", "#chair marla"),
    ("ines", "#topic Release date"),
    ("quill", "#info the installer is done"),
    ("quill", "friday would suit me"),
    ("marla", "#agreed we release on Thursday"),
    ("marla", "#undo"),
    ("marla", "#agree we release on Friday"),
    ("ines", "#topic Translations"),
    ("tobiah", "https://larkspur.example/strings"),
    ("ines", "#action tobiah to freeze the strings"),
    ("quill", "#action I will write the notes"),
    ("ines", "#endmeeting"),
]


UNDO, REMOVING = ("ines", "#undo"), "Removing item from minutes:"


@pytest.fixture
def bot():
    with Sandbox() as bot:
        yield bot


@pytest.fixture
def archive(tmp_path):
    with Archive.open(tmp_path / "archive.db", create=True) as archive:
        yield archive


def write(archive, chat, **options):
    """A number in the chat lets that many seconds pass."""
    with Script(archive, **options) as script:
        for step in chat:
            if isinstance(step, int):
                script.at += step
            else:
                script.say(*step)
    return script


def read(archive, span=ALL_TIME):
    with archive.reader("net", "#larkspur") as reader:
        notes = [note.text for note in reader.notes(span, MINUTED)]
        return list(reader.meetings(span))[::-1], notes[::-1]


def unbraid(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("#agreed ship it", (Verb.AGREED, "ship it")),
        (" #AGREE:\tship it ", (Verb.AGREED, "ship it")),
        ("#action \x02ana\x02 to tag", (Verb.ACTION, "ana to tag")),
        ("[ACTION] ana to tag", (Verb.ACTION, "ana to tag")),
        ("#halp testers", (Verb.HELP, "testers")),
        ("#endmeeting", (Verb.END, "")),
        ("https://a.example/x is the plan", (Verb.LINK, "https://a.example/x is the plan")),
        ("#action-cam is a fine channel", None),
        ("#information", None),
        ("#4103 is fixed", None),
        ("just say #agreed", None),
        ("see https://a.example", None),
    ],
)
def test_syntax(said, meant):
    assert instruction_in(said) == meant


def test_minutes(archive):
    write(archive, [("wren", "early"), *WEEKLY, ("pim", "late")])
    [meeting], _ = read(archive)
    assert (meeting.title, meeting.ended, meeting.chairs) == (
        "Weekly sync",
        True,
        ("ines", "marla"),
    )
    assert meeting.attendees == {"ines": 6, "marla": 3, "quill": 3, "tobiah": 1}
    assert [(topic.text, [n.verb for n in notes]) for topic, notes in meeting.items] == [
        ("Release date", ["info", "agreed"]),
        ("Translations", ["link", "action", "action"]),
    ]
    assert [note.text for note in meeting.decisions] == ["we release on Friday"]


START, END = ("ines", "#startmeeting"), ("ines", "#endmeeting")
A, B = ("ines", "#info a"), ("ines", "#info b")


@pytest.mark.parametrize(
    ("chat", "meetings"),
    [
        ([START, A, ("odo", "#endmeeting"), B, END], [("ab", True)]),
        ([START, A, ("odo", "#startmeeting"), B, END], [("ab", True)]),
        ([START, A, ("ines_", "#endmeeting"), B], [("a", True)]),
        ([START, START, A, END], [("a", True)]),
        ([START, A, 7200, B], [("a", False)]),
        ([START, A, 7200, B, END], [("ab", True)]),
        ([START, A, 86_400, B, END], [("a", False)]),
        ([START, A, ("odo", "#startmeeting"), B, ("odo", "#endmeeting")], [("a", 0), ("b", 1)]),
        ([START, A, ("odo", "#undo"), END], [("a", True)]),
        ([START, A, ("odo", "#chair odo"), ("odo", "#undo"), END], [("a", True)]),
        ([START, A, ("odo", "#info b"), ("odo", "#undo"), END], [("a", True)]),
        ([START, A, ("odo", "https://a.example"), ("ines", "#undo"), END], [("a", True)]),
        ([START, A, ("ines", "#chair odo, pim"), ("pim", "#undo"), END], [("", True)]),
        ([A, END], []),
    ],
)
def test_where_meetings_end_and_who_may_steer_them(archive, chat, meetings):
    write(archive, chat)
    found, _ = read(archive)
    assert [("".join(n.text for n in m.notes), m.ended) for m in found] == meetings


@pytest.mark.parametrize(
    ("after", "stands"),
    [
        ([UNDO], False),
        ([300, UNDO], True),
        ([("ines", "#agreed"), UNDO], True),
        ([UNDO, ("meetbot", f"{REMOVING} ACTION")], True),
        ([UNDO, ("openstack", f"{REMOVING} #agreed b")], True),
        ([UNDO, ("openstack", f"{REMOVING} #info b")], True),
        ([UNDO, ("openstack", f"{REMOVING} #info a")], False),
        ([300, UNDO, ("meetbot", f"{REMOVING} <MeetBot.items.Info object at 0x1>")], False),
    ],
)
def test_an_undo_of_a_note_that_was_not_stored_leaves_the_earlier_one(archive, after, stands):
    write(archive, [START, ("odo", "#info a"), *after, END])
    [meeting], _ = read(archive)
    assert [note.text for note in meeting.notes] == ["a"] * stands


def test_outside_a_meeting_only_the_four_count_and_undo_takes_back_ones_own(archive):
    said = ["#agreed a", "#help is the channel for that", "#link b", "#agreed", "[INFO] booting"]
    said += ["https://a.example", "#action c", "#info wrong", "#undo"]
    write(archive, [*(("ines", text) for text in said), ("odo", "#undo")])
    assert read(archive) == ([], ["a", "b", "c"])


def test_a_span_that_cuts_a_meeting_still_heeds_its_undo(archive):
    script = write(archive, WEEKLY)
    times = [entry.line.at for entry in script.entries]
    assert read(archive, Span(times[4], times[7])) == ([], ["the installer is done"])


def test_a_meeting_over_midnight_is_read_whole_and_once_however_old(archive):
    day, late = 86_400, NINE + 15 * 3600 - 420
    write(archive, [*WEEKLY, day - 60 * len(WEEKLY)] * 20, at=late)
    meetings, notes = read(archive)
    assert [(each.at, each.ended) for each in meetings] == [
        (late + n * day, True) for n in range(20)
    ]
    assert notes == [note.text for note in meetings[0].notes] * 20


def test_the_bot_is_silent_and_lists_when_asked(bot):
    assert bot.ask("pim", "!decisions").startswith("No decision")
    assert not any(bot.say(*line) for line in WEEKLY)
    bot.now += 7200
    assert not bot.say("marla", "#agreed drop Python 3.9")
    latest, earlier = visible(bot.ask("pim", "!decisions")).split(" · ")
    assert latest.endswith(" drop Python 3.9 (marla, just now)")
    assert "we release on Friday" in visible(bot.whisper("pim", f"show {earlier.split()[0]}"))
    assert "Friday" not in bot.ask("pim", "!decisions 1h")
    assert bot.ask("pim", "!actions").count(" · ") == 1
    assert "strings" in bot.ask("pim", "!actions @Tobiah")
    assert "strings" not in (own := bot.ask("pim", "!actions quill"))
    assert "notes" in own
    assert bot.ask("pim", "!actions ines").startswith("No action")
    assert bot.ask("pim", "!decisions whenever").startswith("Usage")


def test_closed_and_erased_notes_are_not_listed(bot):
    bot.say("marla", "#agreed erased plan")
    bot.closed.add("#test")
    bot.say("ines", "#agreed secret plan")
    assert "secret" in bot.ask("ines", "!decisions")
    bot.closed.clear()
    bot.say("ines", "#agreed public plan")
    assert line_of(bot, "#agreed erased plan")
    bot.whisper("marla", "forgetme")
    bot.whisper("marla", "forgetme confirm")
    reply = bot.ask("pim", "!decisions")
    assert ("public" in reply, "secret" in reply, "erased" in reply) == (True, False, False)


def test_the_web_gives_minutes_and_hides_closed_ones(archive):
    script = write(archive, [*WEEKLY, ("pim", "#info <script>the mirror moved</script>")])
    write(archive, [START, ("ines", "#agreed secret"), END], first=100, at=script.at, closed=True)
    site = visit(archive)
    assert f"{HOME}/meetings" in Page(site.get(HOME)).values("href")
    listing = Page(site.get(f"{HOME}/meetings"))
    assert [href for href in listing.values("href") if href.startswith("/m")] == ["/m1"]
    assert "<script>the mirror moved" in listing.text
    minutes = Page(site.get("/m1")).text
    assert "we release on Friday" in minutes
    assert "marla chair, 3 lines" in minutes
    assert "Thursday" not in minutes
    for shared in ("week/2024-03-05", "feed.atom"):
        text = site.get(f"{HOME}/{shared}", headers=OPERATOR).text
        assert ("/m1" in text, "release on Friday" in text, "secret" in text) == (True, True, False)
    assert site.get("/m6").location == "/m1"
    assert [site.get(page).status_code for page in ("/m15", "/m100", "/m999")] == [404] * 3
    assert "secret" in site.get("/m100", headers=OPERATOR).text
    data = site.get("/m1?format=json").json
    assert [item["topic"] for item in data["items"]] == ["Release date", "Translations"]
    assert [action["for"] for action in data["actions"]] == [["tobiah"], ["quill"]]


def test_an_imported_log_gives_minutes_in_the_report(tmp_path):
    hostile = "![x](https://evil.example) @everyone <img src=x>"
    chat = [("ines", f"#startmeeting {hostile}"), *WEEKLY[1:-1], ("ines", f"#topic {hostile}"), END]
    chat += [("pim", "#agreed the wiki moves"), ("pim", "#info the mirror is down")]
    log, file = tmp_path / "chat.log", tmp_path / "archive.db"
    log.write_text("".join(f"[10:{n:02}] <{who}> {text}\n" for n, (who, text) in enumerate(chat)))
    unbraid(
        "import", log, "--archive", file, "--channel", "#c", "--date", "2024-03-05", "--tz", "UTC"
    )
    asked = ["report", "--archive", file, "--since", "2024-03-04", "--until", "2024-03-10"]
    report = unbraid(*asked)
    minutes = report.partition("\n## Minutes")[2]
    for wanted in ("tobiah", "Release date", "we release on Friday", "freeze the strings"):
        assert wanted in minutes
    assert "Thursday" not in minutes
    assert "the mirror is down" in report.partition("## Noted")[2]
    assert [row for row in report.splitlines() if " <img" in row or " @everyone" in row] == []
    data = json.loads(unbraid(*asked, "--json"))
    assert [note["text"] for note in data["meetings"][0]["decisions"]] == ["we release on Friday"]
    assert data["commitments"][0]["title"] == "the wiki moves"


def test_an_archive_of_format_0001_has_its_notes(tmp_path):
    frozen, file = (
        Path(__file__).parents[1] / "archive/format-0001/archive.db.gz",
        tmp_path / "a.db",
    )
    file.write_bytes(gzip.decompress(frozen.read_bytes()))
    with closing(sqlite3.connect(file)) as old, old:
        said = "SELECT min(id) FROM lines WHERE kind = 0 AND NOT command AND NOT closed"
        [(line,)] = old.execute(said)
        old.execute("UPDATE lines SET text = '#agreed keep it' WHERE id = ?", [line])
    with Archive.open(file) as archive:
        name = archive.channel_of(line)
        with archive.reader(name.network, name.channel) as reader:
            assert [note.text for note in reader.notes(ALL_TIME, MINUTED)] == ["keep it"]
