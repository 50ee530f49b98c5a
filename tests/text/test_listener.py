"""Who speaks, and to whom. The chat is invented."""

import random

import pytest

from unbraid.model import Kind, Line
from unbraid.text.listener import Listener
from unbraid.text.marks import NICK
from unbraid.text.roster import MEMORY

PRESENT = ["Marla", "tibor|wk", "[[quill]]", "help", "printer", "dont_panic", "Иван", "bo"]


def said(nick, text, **fields):
    return Line(0, 0, nick, text, **fields)


def renamed(old, new):
    return Line(0, 0, old, new, Kind.NICK)


def last(*lines):
    return Listener().hear([*(said(nick, "hello") for nick in PRESENT), *lines])[-1]


@pytest.mark.parametrize(
    ("text", "addressees"),
    [
        ("marla: try again", ["marla"]),
        ("MARLA, try again", ["marla"]),
        ("marla try again", ["marla"]),
        ("@marla try again", ["marla"]),
        ("marla:try again", ["marla"]),
        ("marla：再试一次", ["marla"]),
        ("\x02marla\x02: try again", ["marla"]),
        ("m\u200barla: try again", ["marla"]),
        ("иван, попробуй ещё раз", ["иван"]),
        ("I think (marla) was right", ["marla"]),
        ("!paste | tibor|wk", ["tibor|wk"]),
        ("tibor|wk: ask marla, marla knows", ["tibor|wk", "marla"]),
        ("tibor: try again", ["tibor|wk"]),
        ("thanks tibor!", ["tibor|wk"]),
        ("quill: try again", ["{{quill}}"]),
        ("malra: try again", ["marla"]),
        ("bo: yes", ["bo"]),
        ("help: what is wrong?", ["help"]),
        ("ask @printer about it", ["printer"]),
        ("zorblat: are you still there?", ["zorblat"]),
        ("help me please", []),
        ("my printer is on fire", []),
        ("dont do that", []),
        ("error: no such file", []),
        ("https://example.org is down", []),
        ("https://example.org/marla is down", []),
        ("look in /home/marla or ~marla or marla/notes.txt", []),
        ("devon: note to self", []),
        ("", []),
    ],
)
def test_addressees(text, addressees):
    assert list(last(said("devon", text)).addressees) == addressees


def test_nicks_become_placeholders_in_words_but_not_in_tokens():
    utterance = last(said("devon", "marla: ask Иван?"))
    assert utterance.words == (NICK, ":", "ask", NICK, "?")
    assert utterance.tokens == ("marla", ":", "ask", "иван", "?")
    assert list(utterance.terms) == ["ask"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("marla try again", (NICK, "try", "again")),
        ("tibor|wk: try again", (NICK, ":", "try", "again")),
        ("marla:try again", (NICK, ":", "try", "again")),
        ("tibor|wk: ask marla", (NICK, ":", "ask", NICK)),
    ],
)
def test_an_address_is_one_placeholder_however_many_tokens_it_has(text, words):
    assert last(said("zed", text)).words == words


def test_only_spoken_lines_are_utterances_but_a_join_makes_a_nick_known():
    lines = [said("pim", "", kind=kind) for kind in Kind if kind is not Kind.NICK]
    heard = [u.line.kind for u in Listener().hear(lines)]
    assert heard == [Kind.MESSAGE, Kind.ACTION, Kind.NOTICE]
    joined = said("zorblat", "", kind=Kind.JOIN)
    assert last(joined, said("devon", "good to see you zorblat, at last")).addressees == (
        "zorblat",
    )


def test_a_speaker_keeps_their_name_through_changes_of_nick():
    changes = renamed("Marla", "marla_afk"), renamed("marla_afk", "wizard")
    assert last(*changes, said("wizard", "back")).speaker == "marla"
    for nick in ("marla", "marla_afk", "wizard"):
        assert last(*changes, said("devon", f"{nick}: hi")).addressees == ("marla",)


def test_whoever_takes_a_freed_nick_is_somebody_else():
    lines = renamed("Marla", "wizard"), said("marla", "hi, I am new")
    newcomer = last(*lines).speaker
    assert newcomer != "marla"
    assert last(*lines, said("devon", "marla: welcome")).addressees == (newcomer,)


def test_a_bridge_speaks_for_others():
    relayed = said("bridge", "<a\u200bna> marla: hi")
    assert (last(relayed).speaker, last(relayed).addressees) == ("ana", ("marla",))
    assert last(relayed).words == (NICK, ":", "hi")
    assert last(relayed, said("bridge", "<pim> thanks ana")).addressees == ("ana",)


@pytest.mark.parametrize("form", ["<{}>: hi", "[chat] <{}> hi", "[{}] hi", "[matrix] ({}) hi"])
def test_a_bridge_is_known_by_its_name_or_its_habits(form):
    heard = last(said("discord2", form.format("Ana")))
    assert (heard.speaker, heard.nick, heard.text) == ("ana", "Ana", "hi")
    assert last(said("zog", form.format("pim")), said("zog", form.format("ana"))).speaker == "ana"


def test_a_paste_or_a_feed_is_not_relayed():
    assert last(said("Marla", "[INFO] built"), said("Marla", "[ERROR] lost")).speaker == "marla"
    pushes = (said("zog", f"[{repo}] ana pushed 2 commits to main: x") for repo in ("ab", "cd"))
    assert last(*pushes).speaker == "zog"
    assert last(said("bridge", "marla: hi")).speaker == "bridge"


def test_a_commit_message_continues_its_announcement():
    heading = said("zog", "marla: 0a1b2c3d | ana | 3 files")
    message = last(heading, said("zog", "marla: Mend the parser"))
    assert (message.feed, message.from_bot, message.addressees) == ("commit", True, ())
    assert last(heading, said("devon", "marla: nice")).feed is None


def test_a_quotation_is_not_relayed():
    assert last(said("devon", "<marla> it works")).speaker == "devon"
    assert last(said("Marla", "<html> is the first tag")).speaker == "marla"
    assert last(said("ana", "<pim> it works", relay="bridge")).speaker == "ana"


@pytest.mark.parametrize("seed", range(3))
def test_only_recent_lines_matter(seed):
    rng = random.Random(seed)
    lines = []
    for number in range(3 * MEMORY):
        one, other = (f"nick{int(rng.paretovariate(0.5))}" for _ in range(2))
        text = rng.choice(
            [
                f"{other}: hi",
                f"ask {other} now",
                f"<{other}> hi",
                f"[{other}] hi",
                f"{other[1:]}, hi",
            ]
        )
        is_rename = rng.random() < 0.05
        lines.append(
            Line(number, 0, one, other, Kind.NICK) if is_rename else Line(number, 0, one, text)
        )
    replayed = Listener().hear(lines[MEMORY:])[MEMORY + 1 :]
    assert replayed == Listener().hear(lines)[-len(replayed) :]
