"""The words in which a log format is described."""

import re
from collections.abc import Iterable, Mapping

from msgspec import Struct

from unbraid.model import Kind

_NAME = r"[^\s\x00-\x1f<>()*=#:,.!@+~%&/\"-][^\s\x00-\x1f<>()!@,#]*"
_RANK = r"[~&@%+!]*"
# Old logs on irclogs.ubuntu.com have a space after any `]`, even in a nick.
_SPLITS = r"(?:(?<=\]) [^\s>]{0,30}){0,4}"

NICK = rf"{_RANK}(?P<nick>{_NAME})"
SPLIT_NICK = rf"(?P<nick>{_NAME}{_SPLITS})"
TARGET = rf"{_RANK}(?P<target>{_NAME})"
NEW_NICK = rf"{_RANK}(?P<text>{_NAME})"
HOST = r"[(\[<][^\s@]*@\S*? ?[)\]>]"
CHANNEL = r"(?P<channel>[#&][^\s,]*?)"
TEXT = r"(?P<text>.*)"
MODES = r"(?P<text>[+-]\w(?:.*?\S)??)"
# Some servers put quotes around a reason.
REASON = r'(?P<quoted>")?(?P<text>(?(quoted)[^"]*|.*))(?(quoted)")'
DATE = (
    r"\S+ +(?P<month>\S+) +(?P<day>\d\d?)"
    r"(?: (?P<hour>[01]\d|2[0-3]):(?P<minute>[0-5]\d):(?P<second>\d\d))? (?P<year>(?:19|20)\d\d)"
)

SPEAKER = rf"< *{_RANK}(?P<nick>[^\x00- >:]++(?:|{_SPLITS}))(?:|:[^\s>]*)>"
NOT_LOGGED = "-= THIS MESSAGE NOT LOGGED =-"
MESSAGE = rf"{SPEAKER}(?:[ \t]|$)(?!\x01ACTION |{NOT_LOGGED}$){TEXT}"

Patterns = str | tuple[str, ...]


class Rule(Struct, frozen=True):
    """One shape of row, after its stamp."""

    kind: Kind | None
    """None for the client's own remarks, such as a header."""
    pattern: re.Pattern[str]
    gives_date: bool
    modes: str
    """What goes before the text, for a mode that the client spells out in words."""


def rule(kind: Kind | None, pattern: str, modes: str = "") -> Rule:
    """Every rule gets the groups that a line is made from, so that readers need not ask."""
    for group in ("nick", "text", "target", "channel"):
        if f"(?P<{group}>" not in pattern:
            pattern += f"(?:|(?P<{group}>))"  # It matches nothing, and so is None.
    return Rule(kind, re.compile(rf"{pattern}\s*"), DATE in pattern, modes)


class Format:
    """What one client writes."""

    def __init__(
        self,
        name: str,
        mark: str = "",
        *,
        message: str = MESSAGE,
        header: Patterns = (),
        status: Patterns = (),
        private: Patterns = (),
        modes: Mapping[str, str] = {},
        stamped: bool = True,
        **events: Patterns,
    ) -> None:
        """`events` are named by their kind. They, `modes` and `status` rows start with `mark`.

        A `header` has neither stamp nor mark. It and a `status` row may hold a `DATE`.
        A `private` row has no mark: it was meant for the log's owner alone, and is skipped.
        """
        self.name = name
        self.marks_like_an_action = bool(re.fullmatch(mark, "* "))
        self.message = rule(Kind.MESSAGE, message)
        marked = [
            *(rule(Kind(kind), mark + one) for kind in events for one in _each(events[kind])),
            *(
                rule(Kind.MODE, rf"{mark}{NICK} {words} {TEXT}", f"{mode} ")
                for mode, words in modes.items()
            ),
            *(rule(None, mark + one) for one in _each(status)),
        ]
        headers = [rule(None, one) for one in _each(header)]
        self.stamped = marked if stamped else []
        self.private = [rule(None, one) for one in _each(private)]
        self.unstamped = headers if stamped else headers + marked


def _each(patterns: Patterns) -> Iterable[str]:
    return [patterns] if isinstance(patterns, str) else patterns
