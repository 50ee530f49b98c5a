import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbraid.text.formatting import strip_formatting
from unbraid.text.marks import NICK
from unbraid.text.words import is_correction, is_word, split, tokenise


def tokens(text):
    return " ".join(tokenise(split(text)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Is It LOUD in here", "is it loud in here"),
        # Shorthand
        ("thx, can u help any1 plz", "thanks , can you help anyone please"),
        ("idk brb", "i do not know be right back"),
        ("hahaha ROFL looool", "lol lol lol"),
        # Apostrophes, present or not
        ("don't dont don’t", "do not do not do not"),
        ("im sure it wont", "i am sure it will not"),
        ("we're well", "we are well"),
        ("marla's marlas", "marlas marlas"),
        # Leetspeak, and names that only look like it
        ("l33t n00b h4x0r @11 133+", "leet newbie hacker all leet"),
        ("k3b mp3 i386 e2fsck 411 m3", "k3b mp3 i386 e2fsck 411 m3"),
        # Stretched letters, and words that only look stretched
        ("wwwhhhaaat sooo goooood helllp", "what so good help"),
        ("kerneeeeel ubuntuuu", "kernel ubuntu"),
        ("pppoe ieee 1000", "pppoe ieee 1000"),
        # Emoticons
        (
            ":) ;-) :D xD ^_^ done:) 👍",
            "<smile> <smile> <smile> <smile> <smile> done <smile> <smile>",
        ),
        (":( :/ -_- 😢", "<frown> <frown> <frown> <frown>"),
        ("std::pair host:port", "std pair host port"),
        # Marks
        ("what?!?1?! no!!! so...slow. ok", "what ? no ! so ... slow . ok"),
        ("apt-get 8.04 sources.list c++ c#", "apt-get 8.04 sources.list c++ c#"),
        # Placeholders
        ("see https://example.org/a?b=1, or (www.example.org)", "see <url> , or <url>"),
        ("edit /etc/fstab", "edit <path> etc fstab"),
        ("!paste", "<command> paste"),
        (f"{NICK}: hi {NICK}?", "<nick> : hi <nick> ?"),
        ("s/stoer/store/", "<correction> store"),
        ("store*", "store"),
        # Colour codes
        ("\x0304,12red\x03 \x02bo\x02ld", "red bold"),
        # Other scripts
        ("Привет, КАК дела?", "привет , как дела ?"),
        ("नमस्ते दुनिया।", "नमस्ते दुनिया ."),
        ("电脑坏了？装ubuntu吧", "电脑 脑坏 坏了 ? 装 ubuntu 吧"),
        ("看https://example.org吧", "看 <url> 吧"),
        ("ｆｕｌｌ cafe\u0301", "full café"),
        ("", ""),
    ],
)
def test_tokens(text, expected):
    assert tokens(text) == expected


def test_marks_and_placeholders_are_not_words():
    assert list(filter(is_word, tokenise(split("ok? :) /tmp www.example.org")))) == ["ok", "tmp"]


def test_only_the_start_of_a_huge_line_is_read():
    assert len(tokenise(split("word " * 1_000_000))) == 200


@given(st.text())
def test_any_text_gives_tokens_that_are_not_empty(text):
    assert all(tokenise(split(text)))


@pytest.mark.parametrize(
    "text", ["store*", "*store", "the store*", "s/stoer/store/", "s/a b/c d", "Hey Dam! -m+n"]
)
def test_corrections(text):
    assert is_correction(split(text))


@pytest.mark.parametrize(
    "text", ["", "*", "*sighs*", "*big sigh*", "rm core*", "2 * 3", "s/he", "try to remove gnome*"]
)
def test_not_corrections(text):
    assert not is_correction(split(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\x034,12a\x03b", "ab"),
        ("\x03041st", "1st"),
        ("\x034,a", ",a"),
        ("\x03,4", ",4"),
        ("\x04ff0000,00ff00a", "a"),
        ("\x02\x1d\x1f\x1e\x11\x16a\x0f", "a"),
        ("a\tb", "a\tb"),
    ],
)
def test_formatting_is_stripped(text, expected):
    assert strip_formatting(text) == expected
