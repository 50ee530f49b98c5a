"""The words in which a log format is described."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from unbraid.model import Kind

_NAME = r"[^\s\x00-\x1f<>()*=#:,.!@+~%&/\"-][^\s\x00-\x1f<>()!@,#]*"
_RANK = r"[~&@%+!]*"
# Old logs on irclogs.ubuntu.com have a space after any `]`, even in a nick.
_SPLITS = r"(?:(?<=\]) [^\s>]{0,30}){0,4}"

NICK = rf"{_RANK}(?P<nick>{_NAME})"
SPLIT_NICK = rf"(?P<nick>{_NAME}{_SPLITS})"
MASK = rf"{NICK}(?:!\S+?)?"
"""A nick, perhaps as `nick!user@host`."""
YOU_OR_NICK = rf"(?:You|{NICK})"
SENDER = (
    r"(?!(?:INFO|DEBUG|TRACE|WARN|WARNING|ERROR|FATAL|CRITICAL)\b)"
    rf"{_RANK}(?P<nick>{_NAME}|\*\*\*|\*\w+)"
)
"""A speaker with no brackets around it: a nick or a module of ZNC, but no level of a log."""
TARGET = rf"{_RANK}(?P<target>{_NAME})"
NEW_NICK = rf"{_RANK}(?P<text>{_NAME})"
RENAMED = rf"{NICK} is now known as {NEW_NICK}"
HOST = r"[(\[<][^\s@]*@\S*? ?[)\]>]"
CHANNEL = r"(?P<channel>[#&][^\s,]*?)"
SOME_MEMBERS = r"[~&@%+]+[#&]\S*?"
"""The part of a channel that has a rank, as `@#orbit` for its operators."""
TEXT = r"(?P<text>.*)"
MODES = r"(?P<text>[+-]\w(?:.*?\S)??)"
CLOSING_MODES = r"(?P<text>\+[A-Za-z]*[ik][A-Za-z]*)"
"""The modes that a channel has on joining, if they show that it is invite-only or keyed."""
# Some servers put quotes around a reason.
REASON = r'(?P<quoted>")?(?P<text>(?(quoted)[^"]*|.*))(?(quoted)")'
WHY = rf"(?: \({REASON}\))?"
# A row that goes on with a host is an event, though cut short or unknown, and no action.
DOES = rf"(?: (?! *(?:(?:has )?(?:joined|left|quit|parted)\b[^(\[]*)?[(\[][^\s@]*@){TEXT})?"
# A bar or a label such as `Joins:` is a theme's decoration, and nobody's nick.
ACTOR = rf"(?=\S*[\w^`]){NICK}(?<!:)"
# After two spaces, a star is always an action.
STAR = r"(?<!  )\*[ \t]+"
# A mark such as `-!-` or `---` is no sender.
BARE_NOTICE = r"-(?=\S*\w)[^\s#]+-[ \t].*"

YEAR = r"(?P<year>(?:19|20)\d\d)"
ISO_DATE = rf"{YEAR}-(?P<month>\d\d)-(?P<day>\d\d)"
DATE = (
    r"\S+ +(?P<month>\S+) +(?P<day>\d\d?)"
    rf"(?: (?P<hour>[01]\d|2[0-3]):(?P<minute>[0-5]\d):(?P<second>\d\d))? {YEAR}"
)

SPEAKER = (
    rf"<(?!->) *{_RANK} *(?P<nick>[^\x00- >:!]++(?:|{_SPLITS}))"
    rf"(?:>|(?: +|:(?!{SOME_MEMBERS})[^\s>]*)>)"
)
NOT_LOGGED = "-= THIS MESSAGE NOT LOGGED =-"
MESSAGE = rf"{SPEAKER}(?:[ \t]|$|: )(?!\x01ACTION |{NOT_LOGGED}$){TEXT}"

Patterns = str | tuple[str, ...]


class Rule:
    """One shape of row, after its stamp and its mark."""

    def __init__(self, kind: Kind | None, pattern: str, modes: str = "") -> None:
        self.kind = kind
        """None for a row that is skipped, such as a header."""
        self.modes = modes
        """What goes before the text, for a mode that the client spells out in words."""
        self.gives_date = YEAR in pattern
        self._pattern = pattern

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Compiled when first needed, as one log needs few of the rules."""
        # Every rule gets the groups that a line is made from, so that readers need not ask.
        # An added group matches nothing, and so is None.
        missing = (
            f"(?:|(?P<{group}>))"
            for group in ("nick", "text", "target", "channel")
            if f"(?P<{group}>" not in self._pattern
        )
        return re.compile(rf"{self._pattern}{''.join(missing)}\s*")


class RuleSet:
    """The rules for the rows that start with one mark."""

    def __init__(self, rules: Sequence[Rule], mark: str = "") -> None:
        self.rules = rules
        self.mark = re.compile(mark)


class Format:
    """What one client writes."""

    def __init__(
        self,
        name: str,
        mark: str = "",
        *,
        message: str = MESSAGE,
        marked_message: Patterns = (),
        header: Patterns = (),
        status: Patterns = (),
        private: Patterns = (),
        modes: Mapping[str, str] = {},
        found_modes: Mapping[str, str] = {},
        stamped: bool = True,
        stars_are_actions: bool = True,
        **events: Patterns,
    ) -> None:
        """`events` are named by their kind. They, `modes` and `status` rows start with `mark`.

        `modes` gives the words that follow the nick, with a `TEXT` where the mode has an argument.
        `found_modes` gives the rows that tell of a mode in words, without a nick that set it.
        A `header` has neither stamp nor mark. It and a `status` row may hold a date.
        A `private` row has no mark: it was meant for the log's owner alone, and is skipped.
        Where `* nick does` is not how the client writes an action, `stars_are_actions` is false.
        """
        self.name = name
        self.stars_are_actions = stars_are_actions
        self.marks_like_an_action = bool(re.fullmatch(mark, "* "))
        self.message = Rule(Kind.MESSAGE, message)
        marked = [
            *(Rule(Kind(kind), one) for kind in events for one in _each(events[kind])),
            *(Rule(Kind.MESSAGE, one) for one in _each(marked_message)),
            *(
                Rule(Kind.MODE, f"{YOU_OR_NICK} {words}", f"{mode} " if TEXT in words else mode)
                for mode, words in modes.items()
            ),
            *(Rule(Kind.MODE, words, mode) for mode, words in found_modes.items()),
            *(Rule(None, one) for one in _each(status)),
        ]
        events_and_status = [RuleSet(marked, mark)] if marked else []
        self.stamped = events_and_status if stamped else []
        self.private = _skipped(private)
        self.unstamped = _skipped(header) + ([] if stamped else events_and_status)


def _skipped(patterns: Patterns) -> list[RuleSet]:
    return [RuleSet([Rule(None, one) for one in _each(patterns)])] if patterns else []


def _each(patterns: Patterns) -> Iterable[str]:
    return [patterns] if isinstance(patterns, str) else patterns
