"""A line's sentences as words, each with the part that it can play in a title."""

import re
from collections.abc import Container, Iterator

from msgspec import Struct

from unbraid.digest.filler import DULL, REQUEST
from unbraid.digest.speakers import name_of
from unbraid.text.marks import NOT_WORDS
from unbraid.text.memo import Memo
from unbraid.text.weights import idf, rarest
from unbraid.text.words import split, tokenise

# The parts that a word can play. They are no enum, as titles are cut on the live path.
CONTENT = "content"
DETERMINER = "determiner"
PREPOSITION = "preposition"
"""Starts a part that the phrase before it can do without."""
CONJUNCTION = "conjunction"
"""Starts a clause."""
AUXILIARY = "auxiliary"
LOOSE = "loose"
"""Any other word that leaves a phrase unfinished if it comes last."""


class Word(Struct, frozen=True, gc=False):
    text: str
    """As it was typed. A quotation or a call in code is one word, so that it is never cut."""
    token: str
    """Its longest token, which is empty if it has only marks."""
    name: str
    """Whose name it would be, as `name_of` gives it."""
    part: str
    dull: bool
    ends_clause: bool


class Sentence(Struct, frozen=True, gc=False):
    words: list[Word]
    asks: bool


_PARTS = {
    word: part
    for part, words in {
        DETERMINER: "a an the my our your his her their some any these those",
        PREPOSITION: "in on at for from by with without about via into after before during "
        "using like regarding within under instead",
        CONJUNCTION: "but so because cause cuz if when whenever while since though although "
        "which whether unless until however where why and or",
        AUXILIARY: "is are was were has have had do does did can could will would should "
        "might must isn't aren't wasn't doesn't don't didn't can't won't seems",
        LOOSE: "of to as than that this i i'm im i've i'll i'd we you he she they it's its "
        "that's there's am be been not no very really just also even only still how what who "
        "then get got getting please pls plz thanks thx guys lol btw anyone someone",
    }.items()
    for word in words.split()
}
_SENTENCES_READ = 6
_GLUE = "\x1f"
"""Stands for the spaces inside a quotation. No text still has it once formatting is gone."""

_ADDRESSEE = re.compile(r"(?P<at>@?)(?P<name>[^\s:,]{2,30})(?: [/&] \w+)*(?P<mark> ?[:,])? ")
_TO_A_PERSON = re.compile(
    r"(?:i|i'\w+|you|we|can|could|do|did|have|how|what|why|thanks?|please|yes|no|ok|hi|hey)\b",
    re.IGNORECASE,
)
_QUOTATION = re.compile(
    r"""(?=["'`“«(])  # only to save time
    (?: (?<![\w"'`])(?:"[^"]{1,58}"|`[^`]{1,58}`|'[^'\s][^']{0,56}'(?!\w))
      | “[^”]{1,58}” | «[^»]{1,58}» | (?<=\S)\([^()]{1,58}\) )""",
    re.VERBOSE,
)
_ASIDE = re.compile(r" \([^()]+\)(?=[ ,.?!])")
_SENTENCE_END = re.compile(
    rf"""(?=[ ?.!;。？！，…])  # only to save time
    (?: (\?[?!]*(?=[ ])|？) | (?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!]+(?=[ ]) | (?<=[a-z]);(?=[ ])
      | (?<![.(\[])\.{{3,}} | [。！，…]
      | [ ](?: (?:(?:at|see|here:?|in|on|from)[ ])?[<(]?(?:https?://|www\.)\S+  # a link
             | [:;=]-?[][()DPpO/|Ss]+ | \\o/? | o/ | [xX]D | \^\^  # an emoticon
             | <?--?>? | [|¦—–*] | \[[^][]*\][.,:]?
             | (?=[a-f]*\d)[0-9a-f]{{7,40}}(?:(?:[ ][\w.-]+){{1,3}}:)?  # a commit and its author
             )(?=[ ])
      | [ ](?={REQUEST}) )""",
    re.VERBOSE | re.IGNORECASE,
)
_EDGES = ",.:;!?，、"


def plain(text: str) -> str:
    """The text on one line, without formatting codes or characters that cannot be shown."""
    text = " ".join(split(text))
    if text.isprintable():
        return text
    # Joiners are unprintable, and part of Persian words and of emoji.
    return " ".join("".join(c for c in text if c.isprintable() or c in "\u200c\u200d").split())


def sentences(text: str, people: Container[str] = ()) -> Iterator[Sentence]:
    """The first few, without addressing or asides. A link or an emoticon ends one too."""
    text = _without_addressees(plain(text), people)
    text = _QUOTATION.sub(lambda quoted: quoted[0].replace(" ", _GLUE), text)
    # The split gives each sentence, and then its question mark or None.
    parts = _SENTENCE_END.split(_ASIDE.sub("", f" {text} "))
    found = (
        (part.strip(), mark) for part, mark in zip(parts[::2], [*parts[1::2], None], strict=True)
    )
    for sentence, mark in [pair for pair in found if pair[0]][:_SENTENCES_READ]:
        yield Sentence([_WORDS[chunk] for chunk in sentence.split(" ") if chunk], bool(mark))


def _without_addressees(text: str, people: Container[str]) -> str:
    while (match := _ADDRESSEE.match(text)) and _is_addressee(match, people):
        text = text[match.end() :]
    return text


def _is_addressee(match: re.Match[str], people: Container[str]) -> bool:
    """`ana: hi` and `@ana can you` are addressed. `grub: no disk` and `@rows is empty` are not."""
    name = match["name"]
    if not match["at"] and not match["mark"]:
        return name_of(name) in people and idf(name.lower()) == rarest()
    if name_of(name) in people:
        return True
    if not match["mark"]:
        return name.isalnum() and bool(_TO_A_PERSON.match(match.string, match.end()))
    return bool(match["at"]) or (name.isascii() and idf(name.lower()) == rarest())


def _word(chunk: str) -> Word:
    text = chunk.replace(_GLUE, " ")
    tokens = [token for token in tokenise(text.split()) if token not in NOT_WORDS]
    part = _PARTS.get(text.rstrip(_EDGES).lower().replace("’", "'"), CONTENT)
    dull = part != CONTENT or DULL.issuperset(tokens)
    name = name_of(text.strip(f"@{_EDGES}"))
    return Word(text, max(tokens, key=len, default=""), name, part, dull, text[-1] in _EDGES)


_WORDS = Memo(_word, 8_000)
