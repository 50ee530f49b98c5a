"""What a line says by itself, for a reader who has not seen the lines around it."""

import re
from collections.abc import Container

from msgspec import Struct

from unbraid.digest.filler import DULL
from unbraid.digest.speakers import as_said, name_of
from unbraid.digest.titles import subject_of
from unbraid.model import Line
from unbraid.text.bots import is_automatic
from unbraid.text.words import split

_SAYS_NOTHING = subject_of(
    "fyi btw imo imho iirc afaik fwiw atm ie eg ok yep yup nope hah heh ahh ooh go work check"
)
_CONTRACTION = re.compile(r"\w+n't\b|'(?:s|ll|d|re|ve|m)\b")
_ROUTINE = re.compile(
    r"""\b(?: review(?:ed|ing)?\b(?![-_]) | codereview | r=me | lgtm | pastebin[ ]
    | ^thanks | thanks[ ]for | (?:take|have)[ ]a[ ](?:\w+[ ])?look
    | agenda | meeting | mtg | topics?\b | move[ ]on | (?:any|other|\d)[ ]updates )""",
    re.VERBOSE,
)
_ASIDE = re.compile(
    r"""\b(?: no[ ](?:idea|clue) | not[ ](?:yet[ ]|really[ ])?sure | don't[ ]know | dunno | jk
    | can't[ ]think | ^cheers )\b | ^i(?:'m|[ ]am)[ ]\w+ing\b | \w\+\+[ ]
    | (?:^|\b(?:wan+a|want[ ]to|should|could|better|maybe|please|try)[ ])
      (?:ask(?:ing)?\b|check[ ]w(?:ith\b|/)|(?:talk|speak)[ ](?:to|with)\b|contact\b)""",
    re.VERBOSE,
)
_FOUND_OUT = re.compile(
    r"""\b(?: (?:figured|found|worked)[ ]out\b.*\b(?:why|what|how) | i[ ](?:know|see)[ ]why
    | found[ ]the[ ](?:cause|reason|problem) )\b(?!.*(?:[:;.,][ ]|because))""",
    re.VERBOSE,
)
_REPLIES = re.compile(r"\W*(?:yes|yea?h?|no(?=[,.])|sure|nope|nah|ok|okay|well)\b")
_GOES_ON = re.compile(r"\W*(?:which|or|because|except|then|with|to|i\.?e|e\.?g)\b|\(|.*:$")
_POINTS_BACK = re.compile(
    r"""(?<![\w./-])
    (?: (?<!\bis[ ])it(?!(?:[ ](?:seems|looks|appears|turns|possible|would[ ]be))|'d[ ]be)
      | (?<!think[ ])(?<!noticed[ ])(?<!seems[ ])that(?![ ](?:the|an?|i|we|you|there)\b)
      | this(?![ ](?:week|morning|month|\w+day))
      | these | those | they | them | he | she | him | his | her | its
      | the[ ](?:same|other|above|latter|former) | ditto | otherwise | instead | \^+
    )(?![\w/-]|\.\w)""",
    re.VERBOSE,
)
_NAMED = 2
"""After this many telling words, a pronoun may well stand for one of them."""
_YOU = re.compile(r"\b(?:you|your|u)\b(?! (?:guys|folks|all|know|think|notice))")
_ADDRESSING = 80
"""After this many characters, "you" is likelier to mean anybody."""
_CODE = re.compile(r"[{}]|[;=]\s|=\"|</|\w\(.*\)|^\S*[$#%] |^[+>\[]|\w: .*\w: ")
_PRINTOUT = re.compile(r"^<.*>$|\b0x[\da-f]{6}")
_TICKET = re.compile(r"\b[A-Z]{2,10}-\d{2,}\b|(?:(?<=#)|(?<=[Bb]ug[ /]))\d{3,}\b")
_ASKS = re.compile(r"[?？](?:\s|$)")
_WORDED_AS_A_QUESTION = re.compile(
    r"""[?？؟](?!\w+=) | \b(?:any[ ]?(?:one|body)|wonder\w*|how[ ](?:do|can|to))\b
    | (?:^|[.,:][ ])(?:how|why|what|where|when[ ]do|is|are|does|do|can|could|should)\b""",
    re.IGNORECASE | re.VERBOSE,
)


class Remark(Struct, frozen=True):
    line: Line
    speaker: str
    words: set[str]
    """The stems of its telling words. Nicks and links are none."""
    tickets: set[str]
    """The numbers of those that it cites, also inside a link."""
    is_talk: bool
    """It is no bot's line and no paste."""
    leans: bool
    """It goes on from another line, or says "it" or "that" before it has named anything."""
    replies: bool
    """It begins as a reply does, with "yes" or "ok"."""
    is_to_one: bool
    """It says "you" to one person, and so rests on what the two of them know."""
    is_routine: bool
    text: str
    """In lower case, and without the names of those in its thread."""
    asks: bool

    @property
    def flaws(self) -> int:
        return self.leans + self.replies + self.is_to_one + self.is_routine

    @property
    def is_aside(self) -> bool:
        """Whether it shrugs, applauds, says whom to ask, or what its speaker is busy with."""
        return bool(_ASIDE.search(self.text))

    @property
    def withholds(self) -> bool:
        """Whether it says that its speaker has found something out, and stops short of what."""
        return bool(_FOUND_OUT.search(self.text))

    @property
    def is_printout(self) -> bool:
        """Whether a program wrote it, though it may have words enough to pass for talk."""
        return not self.is_talk or bool(_PRINTOUT.search(self.text))

    @property
    def objects(self) -> bool:
        return self.text.startswith("but ")

    def stands_alone(self, fewest_words: int = _NAMED) -> bool:
        return len(self.words) >= fewest_words and self.is_talk and not self.leans


def remark_of(line: Line, people: Container[str] = ()) -> Remark:
    """`people` has the names of those in its thread. Only English is seen to lean."""
    said = as_said(line)
    chunks = split(said.text.lower().replace("’", "'"))
    text = " ".join([chunk for chunk in chunks if name_of(chunk.strip("@,:.?!")) not in people])
    small_words = sum(chunk in DULL for chunk in chunks)
    back = _POINTS_BACK.search(text)
    return Remark(
        line,
        name_of(said.nick),
        _telling(text),
        set(_TICKET.findall(said.text)),
        is_talk=2 * len(_CODE.findall(text)) <= small_words and not is_automatic(said),
        leans=bool(_GOES_ON.match(text) or (back and len(_telling(text[: back.start()])) < _NAMED)),
        replies=bool(_REPLIES.match(text)),
        is_routine=is_routine(text),
        text=text,
        is_to_one=bool(_YOU.search(text, 0, _ADDRESSING)),
        asks=bool(_ASKS.search(text)),
    )


def is_routine(text: str) -> bool:
    """Whether it asks for a review or a paste, thanks somebody, or runs a meeting."""
    return bool(_ROUTINE.search(text.lower()))


def is_worded_as_a_question(text: str) -> bool:
    return bool(_WORDED_AS_A_QUESTION.search(text))


def _telling(text: str) -> set[str]:
    return subject_of(_CONTRACTION.sub("", text)) - _SAYS_NOTHING
