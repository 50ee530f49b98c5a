"""A line's tokens: words, a few marks, and placeholders for what is not a word."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from unbraid.text.formatting import strip_formatting
from unbraid.text.marks import COMMAND, CORRECTION, FROWN, NICK, NOT_WORDS, PATH, SMILE, URL
from unbraid.text.memo import Memo
from unbraid.text.spelling import from_leet, respell

LONGEST_TEXT = 1000
"""Characters read from a line. IRC carries about 500; only a file can hold more."""
_LONGEST_WORD = 40

# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_LETTERS = "a-zß-öø-\u024f\u0430-\u045f"  # Latin and Cyrillic
_ONE_WORD = re.compile(rf'(?!xd)["(]?([{_LETTERS}][{_LETTERS}0-9]{{0,39}}+)[")]?([.,:?!]?)')
_STANDS_FOR = {
    "nick": NICK,
    "url": URL,
    "command": COMMAND,
    "path": PATH,
    "smile": SMILE,
    "frown": FROWN,
    "question": "?",
    "ellipsis": "...",
}
_PLAIN_MARKS = str.maketrans("’´‘。।、،؟", "'''..,,?")
_SUBSTITUTION = re.compile(r"s/[^/]+/(?P<new>[^/]*)/?[gi]*|-[a-z]\+[a-z]")
_STARRED = re.compile(r"\*[^\W_][\w'-]*|[^\W_][\w'-]*\*")


def split(text: str) -> list[str]:
    """The text's whitespace-separated chunks, without formatting codes."""
    return strip_formatting(text[:LONGEST_TEXT]).split()


def tokenise(chunks: Iterable[str]) -> tuple[str, ...]:
    """The chunks' tokens, in order. `NICK` in a chunk passes through."""
    tokens: list[str] = []
    for chunk in chunks:
        tokens += _TOKENS[chunk]
    return tuple(tokens)


def is_word(token: str) -> bool:
    return token not in NOT_WORDS


def is_correction(chunks: Sequence[str]) -> bool:
    """Whether the line mends an earlier one: `word*`, `*word`, `s/a/b/` or `-a+b`."""
    if not chunks:
        return False
    if chunks[0].startswith("s/"):
        return bool(_SUBSTITUTION.fullmatch(" ".join(chunks)))
    if len(chunks) > 3:
        return False
    # A second star makes it *emphasis* or an *action*.
    if "".join(chunks).count("*") == 1:
        return any(map(_STARRED.fullmatch, chunks)) and chunks[0] not in ("rm", "ls")
    return bool(_SUBSTITUTION.fullmatch(chunks[-1]))


def _read(chunk: str) -> tuple[str, ...]:
    if not chunk.isascii():
        chunk = unicodedata.normalize("NFKC", chunk.translate(_PLAIN_MARKS))
    chunk = chunk.lower()
    # Two chunks in three need no taking apart.
    if word := _ONE_WORD.fullmatch(chunk):
        return (*respell(word[1]), *word[2])
    return tuple(_scan(from_leet(chunk)))


_TOKENS = Memo(_read, 16_000)


@cache
def _token_pattern(all_scripts: bool) -> re.Pattern[str]:
    """The ranges of other scripts are slow to compile. For ASCII, one character stands for each."""
    unspaced = _UNSPACED if all_scripts else _UNSPACED[0]
    # `\w` leaves out combining marks, which are the vowels of Indic scripts.
    characters = map(chr, range(0x300, 0xE00 if all_scripts else 0x301))
    combining = "".join(c for c in characters if unicodedata.category(c)[0] == "M")
    letter = rf"[^\W_{unspaced}]"
    letters = rf"{letter}++(?:[{combining}]++{letter}*+)*+"
    tokens = rf"""
      (?P<nick>{NICK})
    | (?P<url>(?:(?<![a-z])[a-z]{{2,8}}://|\bwww\.)[^{unspaced}]*[\w/](?<![{unspaced}]))
    | (?P<command>^!(?=[a-z]))
    | (?P<path>^[("'`]?[~.]?/(?=[\w.]))
    | (?P<smile>(?:^[>o]?[:;=]|[:;])['-]?(?:\)+|[]dp>]+$)|^(?:xd+|\^[_.-]*\^|<3|\\o/|\(:)$
        |[\U0001f600-\U0001f60e\U0001f617-\U0001f61d\U0001f642\U0001f923\U0001f44d\u263a\u2764]+)
    | (?P<frown>(?:^>?[:;=]|:)['-]?(?:\(+|[\[/\\|so]$)|^(?:-_+-|>[_.]<|t_t|o[_.]o)$
        |[\U0001f610-\U0001f616\U0001f61e-\U0001f62d\U0001f641\U0001f44e\u2639]+)
    | (?P<unspaced>[{unspaced}]+)
    | (?P<word>\bw/o\b|{letters}(?:['._-]{letters})*(?:\+\+|(?<=\b[cf])\#)?)
    | (?P<question>[!1]*\?[?!1]*(?<!1))
    | (?P<ellipsis>\.\.+)
    | (?P<mark>[.!,:](?=[.!,:)"']*(?:$|[{unspaced}]))[!,]*|,)
    """
    return re.compile(tokens, re.VERBOSE)


def _scan(chunk: str) -> Iterator[str]:
    if substitution := _SUBSTITUTION.fullmatch(chunk):
        yield CORRECTION
        chunk = substitution["new"] or ""
    for match in _token_pattern(not chunk.isascii()).finditer(chunk):
        text = match[0]
        match match.lastgroup:
            case "word":
                yield from respell(text[:_LONGEST_WORD])
            case "unspaced":
                # Overlapping pairs of characters stand in for words, as in search engines.
                yield from (text[start : start + 2] for start in range(max(1, len(text) - 1)))
            case "mark":
                yield text[0]
            case kind:
                yield _STANDS_FOR[str(kind)]
