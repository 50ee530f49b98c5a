"""Titles of invented lines."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbraid.digest.titles import LONGEST, SMALL_TALK, title_of


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("hi all, does anyone know how to rotate the logs?", "rotate the logs"),
        ("Hey guys! Quick question: is there a way to pin a version? thanks", "pin a version"),
        ("marla: my wifi drops after suspend :(", "wifi drops after suspend"),
        ("hello marla, I'm having a problem with the nightly backup", "nightly backup"),
        ("@marla can I undo a merge?", "undo a merge"),
        ("<quill> how do I undo a merge", "undo a merge"),
        ("grub: no such partition", "grub: no such partition"),
        ("\x02\x0304,01database is locked\x0f after 2.4", "database is locked after 2.4"),
        ("I'm on 22.04. The screen freezes after login. Any ideas?", "screen freezes after login"),
        ("I can't reach the server", "can't reach the server"),
        ("is 2.4 broken?", "is 2.4 broken"),
        ("where is the config file?", "where is the config file"),
        ("A/B tests never finish", "A/B tests never finish"),
        ("so-called safe mode hangs", "so-called safe mode hangs"),
        ("sync hangs, log at https://example.org/p/1", "sync hangs, log"),
        ("https://www.example.org/release-notes", "example.org/release-notes"),
        ("the queue is stuck, anyone seen this?", "queue is stuck"),
        ("Hallo, wie sichere ich die Datenbank?", "wie sichere ich die Datenbank"),
        ("大家好，请问怎么备份数据库？", "请问怎么备份数据库"),
        ("привет, как сделать резервную копию?", "как сделать резервную копию"),
    ],
)
def test_greetings_addressing_and_filler_are_cut(text, title):
    assert title_of(text) == title


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (
            "the importer skips the last row of a file without a newline",
            "importer skips the last row of a file without a newline",
        ),
        (
            "nightly backups fill the second disk again, and nobody gets the warning mail",
            "nightly backups fill the second disk again",
        ),
        (
            "export every playlist and every podcast feed to an external disk overnight",
            "export every playlist and every podcast feed",
        ),
        ("数据库" * 30, ("数据库" * 30)[: LONGEST - 1] + "…"),
    ],
)
def test_a_long_title_ends_where_a_phrase_does(text, title):
    assert title_of(text) == title


pieces = st.sampled_from(["hi ", "ana: ", "the ", "? ", "(x) ", "http://a.b ", "\x03", "\x1b[2J"])


@given(st.lists(pieces | st.text(max_size=20)).map("".join))
def test_a_title_is_short_safe_and_never_empty(text):
    title = title_of(f"{text} x")
    assert 0 < len(title) <= LONGEST
    assert not any(unicodedata.category(character) == "Cc" for character in title)


def test_a_discussion_is_named_after_its_telling_line(digest):
    found = digest("<ana> morning", "<bo> hi ana", "<ana> the tulips opened in our garden today")
    assert found.title == "tulips opened in our garden today"


def test_a_bots_line_does_not_name_a_discussion(digest):
    found = digest("<ana> #startmeeting docs", "<meetbot> Meeting started at 07:22, chaired by ana")
    assert found.title == "#startmeeting docs"


@pytest.mark.parametrize("text", ["o/", "\\o", "g'night", "hi all", "???", "lol :)", "thanks!"])
def test_a_greeting_is_no_title(digest, text):
    assert digest(f"<ana> {text}").title == SMALL_TALK
    assert "importer" in digest(f"<ana> {text}", "<ana> the importer skips the last row").title


@pytest.mark.parametrize(
    ("text", "identifier"),
    [
        ('why does say("hi. hello") print nothing?', 'say("hi. hello")'),
        ("@rows is empty after the second call", "@rows"),
        ("@Override fails to compile with the old plugin", "@Override"),
        ("how do I sort @rows by date?", "@rows"),
        ("does Foo::Bar.new-from-path(...) leak handles?", "Foo::Bar.new-from-path(...)"),
        ("is empty? slower than size == 0 in `list.empty? or x`", "`list.empty? or x`"),
        ("c++ bindings crash in /usr/lib/liborbit.so.2, any ideas?", "/usr/lib/liborbit.so.2"),
        ('I keep getting "No space left. Abort" from the installer', '"No space left. Abort"'),
    ],
)
def test_identifiers_and_quotations_stay_whole(text, identifier):
    assert identifier in title_of(text)


def test_a_persons_name_is_not_part_of_the_title(digest):
    found = digest("<ana> @bo nightly backups fill the second disk", "<bo> since when?")
    assert found.title == "nightly backups fill the second disk"


def test_a_discussion_is_not_named_after_the_code_that_it_runs(digest):
    found = digest(
        "<ana> m: my $rows = Table.new; say $rows.sorted",
        "<camelia> rakudo-moar 0a1b2c3d4: OUTPUT: «No such method sorted»",
        "<ana> tables should have a sorted method, like lists do",
        "<bo> agreed, sorting tables comes up often",
    )
    assert found.title.startswith("tables should have a sorted method")


def test_a_push_is_named_after_its_commit(digest):
    found = digest(
        "<hub> [orbit] odo pushed 1 new commit to main: https://example.org/c/1",
        "<hub> orbit/main 3f2a9c1 Odo Marsh: Cache the playlist index on disk",
    )
    assert (found.title, found.feed) == ("Cache the playlist index on disk", True)
