"""What is never stored, and that what is erased is gone."""

import pytest
from msgspec.structs import replace

from tests.archive.invented import (
    HERE,
    NOON,
    bytes_on_disk,
    chatter,
    conversation,
    said,
    sql,
    store,
    transcript,
)
from unbraid.archive import ChannelName, Query, upkeep
from unbraid.config import ChannelDefaults, Settings
from unbraid.ingest.edits.corrections import Editor
from unbraid.ingest.edits.erase import expire
from unbraid.ingest.edits.privacy import Author, Privacy
from unbraid.ingest.filters import censored
from unbraid.model import Kind, Line, Status

SECRETIVE = conversation(
    "z",
    "zelda how do I unlock quetzalcoatl with xylophonist?",
    "bo zelda: hold the reset button",
    "zelda that fixed quetzalcoatl, thanks",
    "bo great",
    start=NOON + 703.5,
)


@pytest.fixture
def privacy(archive):
    store(archive, sorted(chatter(900) + SECRETIVE, key=lambda line: line.at))
    return Privacy(archive, Settings(), "net")


def line_id(archive, words):
    return sql(archive.path, "SELECT id FROM channel_lines WHERE text LIKE ?", f"%{words}%")[0][0]


@pytest.mark.parametrize("text", ["[nolog] hunter2", " [OFF]hunter2", "\x02[off]\x02 hunter2"])
def test_off_the_record_is_never_stored(archive, text):
    assert store(archive, [Line(0, NOON, "ana", text)]).withheld == 1
    assert b"hunter2" not in bytes_on_disk(archive.path)


@pytest.mark.parametrize(
    ("kind", "text", "stored"),
    [
        ("message", " /msg NickServ identify hunter2", " /msg NickServ identify [hidden]"),
        ("message", "msg nickserv IDENTIFY ana hunter2", "msg nickserv IDENTIFY [hidden]"),
        ("message", "/msgnickserv identify hunter2", "/msgnickserv identify [hidden]"),
        ("message", "\\ns id hunter2", "\\ns id [hidden]"),
        ("message", "identify hunter2", "identify [hidden]"),
        ("message", ".msg NickServ register hunter2 a@b.c", ".msg NickServ register [hidden]"),
        ("message", "nickserv ghost ana hunter2", "nickserv ghost [hidden]"),
        ("message", "/msg nicksev identfy correct horse staple", "/msg nicksev identfy [hidden]"),
        ("message", " /id hunter2", " /id [hidden]"),
        ("message", "/quote PASS hunter2", "/quote PASS [hidden]"),
        ("message", "oops /msg nickserv identify a b c", "oops /msg nickserv identify [hidden] c"),
        ("message", "identify the problem", None),
        ("message", "in CS, login shells are common", None),
        ("message", "pass the salt", None),
        ("message", "identify the cause with dmesg", None),
        ("message", "the dns id is 7, ping 192.0.2.1", None),
        ("message", "nickserv is down again", None),
        ("mode", "+b *!*@host.example.org", "+b *"),
        ("mode", "+R *!*@host.example.org", "+R *"),
        ("mode", "+ok ana sesame", "+ok * *"),
        ("mode", "+o-v ana bo", None),
        ("quit", "K-lined: 192.0.2.7", "K-lined: [hidden]"),
        ("quit", "Closing link (ana@2001:db8::7)", "Closing link [hidden]"),
        ("quit", "Killed by 2001:db8::7 at 10:30:15", "Killed by [hidden] at 10:30:15"),
        ("kick", "banned dsl-7.isp.example.net", "banned [hidden]"),
        ("quit", "WeeChat 3.8 https://www.example.org/", None),
    ],
)
def test_secrets_and_hosts_are_hidden_and_nothing_else(kind, text, stored):
    assert censored(Line(0, 0, "ana", text, Kind(kind))).text == (stored or text)


def test_forgetting_leaves_no_byte_and_keeps_the_rest_of_the_thread(archive, privacy):
    question = line_id(archive, "xylophonist")
    editor = Editor(archive, HERE, Settings().defaults, "zelda")
    editor.settle(question, Status.SOLVED)
    editor.retitle(question, "Unlocking quetzalcoatl")
    assert b"quetzalcoatl" in bytes_on_disk(archive.path)
    assert privacy.forget(Author.called("Zelda")) == 2
    upkeep.scrub(archive)
    left = bytes_on_disk(archive.path).lower()
    assert b"quetzalc" not in left
    assert b"xylophon" not in left
    assert sql(archive.path, "SELECT count(*) FROM channel_lines WHERE nick = 'zelda'") == [(0,)]
    with archive.reader("net", "#c") as reader:
        assert reader.lines_of(reader.thread(question).id)[0].line.nick == "bo"
        assert reader.search(Query.like("quetzalcoatl")) == []


def test_a_title_goes_with_a_line_that_has_since_left_its_thread(archive, privacy):
    editor, reply = (
        Editor(archive, HERE, Settings().defaults, "op"),
        line_id(archive, "reset button"),
    )
    editor.retitle(reply, "swordfish")
    editor.split(reply)
    privacy.redact("#c", [reply])
    upkeep.scrub(archive)
    assert b"swordfish" not in bytes_on_disk(archive.path)


def test_a_later_import_does_not_bring_back_what_was_erased(archive, privacy):
    privacy.redact("#c", [line_id(archive, "xylophonist")])
    as_a_client_logged = [Line(0, x.at + 40, x.nick, x.text) for x in SECRETIVE]
    outcome = store(archive, as_a_client_logged)
    assert (outcome.new, outcome.withheld) == (0, 1)
    privacy.forget(Author.called("zelda"))
    assert store(archive, as_a_client_logged + said("zelda older", start=NOON + 9000)).new == 0
    upkeep.scrub(archive)


def test_an_account_is_forgotten_under_every_nick_but_a_namesake_stays(archive):
    store(archive, said("ana one", "ana_ two", account="ana"))
    store(archive, said("ana by someone else", start=NOON + 50_000))
    assert Privacy(archive, Settings(), "net").forget(Author(account="ANA")) == 2
    upkeep.scrub(archive)
    for zone in (0, 7200):
        assert store(archive, said("ana one", "ana_ two", start=NOON + zone)).new == 0
    assert transcript(archive) == [("message", "ana", "by someone else")]


def test_forgetting_takes_the_events_that_name_them_and_stays_on_one_network(archive):
    events = [Line(0, NOON, "old", "zelda", Kind.NICK), Line(0, NOON, "op", "", Kind.KICK, "zelda")]
    events.append(Line(0, NOON, "op", "+v Zelda", Kind.MODE))
    store(archive, events)
    store(archive, said("zelda a namesake"), ChannelName("other", "#c"))
    assert Privacy(archive, Settings(), "net").forget(Author.called("zelda")) == 3
    upkeep.scrub(archive)
    assert transcript(archive) == [("message", "zelda", "a namesake")]


def test_only_the_account_that_opted_out_can_opt_back_in(archive, privacy):
    privacy.opt_out("ana", "ana-account")
    privacy.opt_out("ana", "impostor")
    privacy.opt_in(account="impostor")
    later = said("ana hello", start=NOON + 9000) + said(
        "anna hi", start=NOON + 9010, account="ana-account"
    )
    assert store(archive, later).withheld == 2
    assert privacy.opt_in(account="ana-account")
    assert store(archive, later).withheld == 1  # the nick is disputed, and left to the operator
    assert privacy.opt_in(nick="ana")
    assert store(archive, later).withheld == 0


def test_retention_frees_the_space_and_ids_are_not_used_again(archive):
    store(archive, chatter(3000))
    archive.compact()
    full = archive.path.stat().st_size
    assert expire(archive, HERE, Settings(defaults=ChannelDefaults(retention_days=30)), 1)
    upkeep.scrub(archive)
    assert archive.path.stat().st_size < full / 3
    assert b"printer" not in bytes_on_disk(archive.path)
    store(archive, said("ana hello"))
    assert sql(archive.path, "SELECT id FROM channel_lines") == [(3001,)]


def everything_seen(reader):
    """The result of every query, as text."""
    threads = [reader.thread(line) for line in range(1, 12)]
    return repr(
        [
            threads,
            [(reader.entry(n), reader.topic(n), reader.lines_of(n)) for n in range(1, 12)],
            [reader.similar(thread) for thread in threads if thread],
            [
                reader.search(Query.parse(text, NOON))
                for text in ("vault", "from:op", "vault from:op")
            ],
            reader.entries(),
            list(reader.stream()),
            reader.latest(limit=99),
            reader.threads(),
            reader.threads(nick="op"),
            reader.threads_by_id(range(12)),
            reader.topics(),
            reader.headings(Query().span),
            reader.addressed_to("ana", Query().span),
        ]
    )


@pytest.mark.parametrize(
    ("view", "seen"),
    [
        ({}, {"ancient", "public"}),
        ({"closed": "current"}, {"ancient", "public", "current"}),
        ({"closed": "all"}, {"ancient", "former", "public", "current"}),
        ({"horizon": NOON + 10}, {"public"}),
    ],
)
def test_a_reader_sees_its_channel_its_periods_and_no_further_back(archive, view, seen):
    periods = {"ancient": False, "former": True, "public": False, "current": True}
    for number, (word, closed) in enumerate(periods.items()):
        lines = conversation(word, f"op ana: where is the {word} vault?", start=NOON + 60 * number)
        store(archive, [replace(lines[0], reply_to="former0")], closed=closed)
    store(archive, said("op ana: the foreign vault"), ChannelName("other", "#c"))
    store(archive, said("op ana: the neighbour vault"), ChannelName("net", "#d"))
    with archive.reader("net", "#C", **view) as reader:
        text = everything_seen(reader).replace("former0", "")
        assert sum(day.lines for day in reader.days()) <= max(2, len(seen) + 1)
    assert {word for word in (*periods, "foreign", "neighbour") if word in text} == seen


def test_a_vector_is_seen_and_erased_with_its_line(archive):
    store(archive, said("ana in the open", "zelda soon erased"))
    store(archive, said("op behind a key", start=NOON + 60), closed=True)
    with archive.writing() as stored:
        stored.channel(HERE).refining.add_vectors({n: b"vector%d." % n * 48 for n in (1, 2, 3)})
    Privacy(archive, Settings(), "net").forget(Author.called("zelda"))
    upkeep.scrub(archive)
    assert b"vector2" not in bytes_on_disk(archive.path)
    with archive.writing() as stored:
        assert stored.channel(HERE).refining.vectors([1, 2, 3]).keys() == {1, 3}
