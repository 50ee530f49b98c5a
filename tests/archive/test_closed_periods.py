"""When in doubt, a line is closed, by whichever way it came in."""

from datetime import UTC, datetime

import pytest
from msgspec import json
from msgspec.structs import replace

from tests.archive.invented import HERE, NOON, chatter, conversation, sql, store
from unbraid.archive import upkeep
from unbraid.config import ChannelDefaults, Settings
from unbraid.ingest.closed_periods import review
from unbraid.ingest.edits.corrections import Editor
from unbraid.ingest.edits.privacy import Author, Privacy
from unbraid.ingest.edits.retag import retag
from unbraid.ingest.imports import importer
from unbraid.ingest.imports.exporter import records
from unbraid.ingest.imports.restorer import Restorer
from unbraid.ingest.live.channel import Heard, LiveChannel, Presence
from unbraid.ingest.recorder import Outcome
from unbraid.logs import Tally, export
from unbraid.logs.playback import without_playback
from unbraid.model import Kind, Line
from unbraid.text.spans import ALL_TIME

HOUR, YEAR = 3600, 365 * 86_400


def log(script, start=NOON):
    """A line for each word: boss sets the modes, and ana says the rest."""
    return [
        Line(0, start + 10 * n, *(("boss", word, Kind.MODE) if word[0] in "+-" else ("ana", word)))
        for n, word in enumerate(script.split())
    ]


def visit(archive, *parts, replayed=False):
    """One run of the bot. Each part is some lines, and whether they are closed."""
    lines = [replace(line, closed=closed) for part, closed in parts for line in part]
    items = [Presence(lines[0].at, "unbraid"), *(Heard(x, replayed=replayed) for x in lines)]
    with archive.writing() as stored:
        LiveChannel(HERE, Settings().defaults).write(stored, items)


def seen(archive, closed="none"):
    with archive.reader("net", "#c", closed=closed) as reader:
        return " ".join(e.line.text for e in reader.entries() if e.line.kind is Kind.MESSAGE)


SCRIPTS = {
    "a +i secret -i b": "a b",
    "secret -i b": "b",
    "secret -k b +k secret": "b",
    "a +ik secret -i secret -k b": "a b",
    "secret +i secret -i secret -k b": "b",
    "a +i secret -i secret -i b": "a b",
    "a +k secret -k+k secret -k b": "a b",
    "a +m b -m c": "a b c",
}


@pytest.mark.parametrize("script", SCRIPTS)
@pytest.mark.parametrize("way", ["import", "small batches", "replay"])
def test_the_modes_before_and_after_a_line_decide(archive, monkeypatch, script, way):
    monkeypatch.setattr(importer, "BATCH", 1 if way == "small batches" else 100)
    if way == "replay":
        visit(archive, (log(script), False), replayed=True)
    else:
        assert store(archive, log(script)).closed >= script.count("secret")
    assert seen(archive) == SCRIPTS[script]


@pytest.mark.parametrize("how", ["opted out", "forgotten", "ignored"])
def test_a_mode_counts_though_its_line_is_not_stored(archive, how):
    store(archive, log("a", NOON - HOUR))
    privacy = Privacy(archive, Settings(), "net")
    if how == "opted out":
        privacy.opt_out("boss", None)
    elif how == "forgotten":
        privacy.forget(Author.called("boss"))
    settings = Settings(defaults=ChannelDefaults(ignore=("boss",) * (how == "ignored")))
    for _ in range(2):
        store(archive, log("+i secret -i b"), settings=settings)
        assert seen(archive) == "a b"
    assert sql(archive.path, "SELECT * FROM channel_lines WHERE kind = 'mode'") == []


def test_a_mode_still_counts_when_its_line_has_been_erased(archive):
    store(archive, log("a +k"))
    Privacy(archive, Settings(), "net").forget(Author.called("boss"))
    upkeep.scrub(archive)
    store(archive, log("secret", NOON + HOUR))
    assert seen(archive) == "a"


@pytest.mark.parametrize("order", ["012", "021", "102", "120", "201", "210"])
def test_the_order_of_logs_and_the_bot_does_not_matter(archive, order):
    steps = {
        "0": lambda: store(archive, log("a")),
        "1": lambda: store(archive, log("b +i secret -i c", NOON + HOUR)),
        "2": lambda: visit(archive, (log("secret", NOON + 3 * HOUR), True)),
    }
    for step in order:
        steps[step]()
    store(archive, log("secret", NOON + 2 * HOUR))
    assert seen(archive) == "a b c"


def test_modes_listed_on_joining_close_what_came_before(archive):
    store(archive, [*log("secret"), Line(0, NOON + HOUR, "", "+knt", Kind.MODE)])
    assert seen(archive) == ""


def test_a_long_history_is_hidden_at_once_and_closed_page_by_page(archive, monkeypatch):
    monkeypatch.setattr(review, "PAGE", 20)
    store(archive, chatter(100))
    visit(archive, (log("secret", NOON + HOUR), True))
    assert sql(archive.path, "SELECT 1 FROM channel_lines WHERE NOT closed")
    assert seen(archive) == ""
    assert "partly hidden" in upkeep.check(archive)[0]
    retag(archive, HERE, Settings(), everything=False)
    assert not sql(archive.path, "SELECT 1 FROM channel_lines WHERE NOT closed")
    assert seen(archive, "current") == "secret"


def test_what_the_bot_saw_or_the_operator_stated_stands(archive):
    store(archive, log("a", NOON - HOUR), closed=False)
    visit(archive, (log("b"), False))
    store(archive, log("secret -k c", NOON + HOUR))
    assert seen(archive) == "a b c"


def test_members_see_no_closed_line_from_before_the_bot_was_away(archive):
    visit(archive, (log("a"), False), (log("+k first", NOON + 60), True))
    assert seen(archive, "current") == "a first"
    visit(archive, (log("second", NOON + 90), True))
    assert seen(archive, "current") == "a second"
    with archive.reader("net", "#c", closed="current") as reader:
        assert [thread.size for thread in reader.threads()] == [1, 1]


def test_a_jump_of_the_clock_brings_no_period_back(archive):
    first = [*log("+k first"), *log("future", NOON + YEAR)]
    again = log("+k second", NOON + 2 * HOUR)
    visit(archive, (first, True), (log("-k a", NOON + HOUR), False), (again, True))
    retag(archive, HERE, Settings(), everything=False)
    assert seen(archive, "current") == "a second"
    with archive.reader("net", "#c", closed="current") as reader:
        assert "future" not in repr([reader.threads(), reader.topics()])


def test_two_periods_stay_apart_when_nothing_between_them_is_stored(archive):
    store(archive, log("a", NOON - HOUR))
    Privacy(archive, Settings(), "net").opt_out("boss", None)
    parts = [("+k first", True), ("-k", False), ("+k second", True)]
    visit(archive, *((log(x, NOON + 60 * n), closed) for n, (x, closed) in enumerate(parts)))
    assert seen(archive, "current") == "a second"


@pytest.mark.parametrize("titled", [False, True])
def test_no_undo_or_title_brings_a_closed_question_into_the_open(archive, titled):
    secret = conversation("s", "zed how do I open the xylophone vault?", start=NOON + 60)
    store(archive, conversation("a", "ana good morning") + secret)
    editor = Editor(archive, HERE, Settings().defaults, "op")
    with archive.reader("net", "#c") as reader:
        if len(reader.threads()) == 2:
            editor.merge(1, 2)
    editor.split(2)
    if titled:
        editor.retitle(1, "morning")
        editor.merge(1, 2)
        editor.retitle(1, "the xylophone vault")
    store(archive, secret, closed=True)
    editor.undo()
    with archive.reader("net", "#c") as reader:
        assert len(reader.threads()) == 1
        assert "xylophone" not in repr([reader.threads(), reader.topics()])


@pytest.mark.parametrize("shareable", [False, True])
def test_an_export_keeps_what_is_open_and_what_is_known_of_the_modes(new_archive, shareable):
    archive, restored = new_archive(), new_archive()
    store(archive, log("a", NOON - HOUR))
    Privacy(archive, Settings(), "net").opt_out("boss", None)
    store(archive, log("+i secret -i b +k"))
    with archive.reading() as stored:
        made = list(records(stored, [HERE], ALL_TIME, shareable))
    Restorer(importer.Importer(restored, Settings()), Outcome(), lambda: None).restore(made)
    assert seen(restored) == "a b"
    store(restored, log("later", NOON + HOUR))
    assert ("later" in seen(restored)) == shareable


def test_a_server_that_is_slow_to_tell_the_modes_closes_no_history(archive):
    store(archive, log("a", NOON - HOUR))
    visit(archive, (log("doubtful"), True), (log("b", NOON + 60), False))
    assert seen(archive) == "a b"


def test_an_export_of_the_first_release_is_judged_again_where_the_bot_was_away(archive):
    lines = log("secret -i a +k live1 live2 secret -k b")
    moments = [datetime.fromtimestamp(line.at, UTC) for line in lines]
    old = [
        export.Header(1, len(lines)),
        *(
            export.LineRecord("net", "#c", n, at, line.kind, line.nick, line.text)
            for n, (at, line) in enumerate(zip(moments, lines, strict=True), 1)
        ),
        export.StayRecord("net", "#c", "unbraid", moments[4], moments[5]),
    ]
    for _ in range(2):
        Restorer(importer.Importer(archive, Settings()), Outcome(), lambda: None).restore(old)
        retag(archive, HERE, Settings(), everything=False)
        assert seen(archive) == "a live1 live2 b"


def retold(lines):
    """A script's words that begin with `~` as modes that HistServ tells of."""
    told = [
        replace(x, nick="HistServ", text=f"boss set channel modes: {x.text[1:]}")
        if x.text[0] == "~"
        else x
        for x in lines
    ]
    return list(without_playback(told, UTC, Tally()))


@pytest.mark.parametrize(
    ("script", "public"),
    [
        ("a +i b ~-i c -i d", "a d"),
        ("a +k b ~-k c", "a"),
        ("a ~+i b -i c", "c"),
        ("a ~+i b ~-i c", "a c"),
    ],
)
def test_a_mode_that_histserv_retells_closes_lines_and_opens_none(archive, script, public):
    store(archive, retold(log(script)))
    assert seen(archive) == public
    modes = sql(archive.path, "SELECT text FROM channel_lines WHERE kind = 'mode'")
    assert [text for (text,) in modes] == [word for word in script.split() if word[0] in "+-"]


def test_an_export_keeps_what_histserv_retold(new_archive):
    archive, restored = new_archive(), new_archive()
    store(archive, retold(log("a ~+k b")))
    with archive.reading() as stored:
        text = json.encode(list(records(stored, [HERE], ALL_TIME, False)))
    made = json.decode(text, type=list[export.Record])
    Restorer(importer.Importer(restored, Settings()), Outcome(), lambda: None).restore(made)
    store(restored, log("later", NOON + HOUR))
    assert seen(restored) == "a"
