"""MeetBot's commands, such as `#agreed`, as people type them in a channel."""

import re
from enum import StrEnum
from typing import NamedTuple

from unbraid.text.formatting import strip_formatting
from unbraid.text.links import link_spans


class Verb(StrEnum):
    """A MeetBot command, by its main spelling."""

    START = "startmeeting"
    END = "endmeeting"
    TITLE = "meetingtopic"
    NAME = "meetingname"
    CHAIR = "chair"
    UNCHAIR = "unchair"
    NICK = "nick"
    UNDO = "undo"
    TOPIC = "topic"
    SUBTOPIC = "subtopic"
    AGREED = "agreed"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    ACTION = "action"
    INFO = "info"
    LINK = "link"
    IDEA = "idea"
    HELP = "help"


DECISIONS = frozenset({Verb.AGREED, Verb.ACCEPTED, Verb.REJECTED})
ANY_TIME = frozenset({Verb.AGREED, Verb.ACTION, Verb.INFO, Verb.LINK})
"""Those that count outside a meeting too. There, `#help` or `#idea` is likelier a channel."""
MINUTED = ANY_TIME | DECISIONS | {Verb.TOPIC, Verb.SUBTOPIC, Verb.IDEA, Verb.HELP}
"""Those whose text goes into a meeting's minutes."""

_VERBS = {verb.value: verb for verb in Verb} | {
    "agree": Verb.AGREED,
    "accept": Verb.ACCEPTED,
    "reject": Verb.REJECTED,
    "halp": Verb.HELP,
    "progress": Verb.SUBTOPIC,
}
# The word must end there, or `#action-cam is a good channel` would be an action.
_COMMAND = re.compile(r"(?:#([a-z]+)(?::|\s|$)|\[([a-z]+)\]:?)(.*)", re.IGNORECASE | re.DOTALL)
_REMOVAL = re.compile(r"Removing item from minutes: (?:(?P<sign>#)|<[\w.]*\.)?(?P<kind>[A-Za-z]+)")
"""MeetBots go on with `ACTION`, `#action ...` or `<MeetBot.items.Action object ...>`."""


class Instruction(NamedTuple):
    verb: Verb
    text: str


def instruction_in(said: str) -> Instruction | None:
    """The command that the line starts with.

    As in MeetBot, a line that starts with an address is a `#link`. Ubuntu's version also takes
    `[ACTION]` for `#action`.
    """
    said = strip_formatting(said).strip()
    if found := _COMMAND.match(said):
        verb = _VERBS.get((found[1] or found[2]).lower())
        return Instruction(verb, found[3].strip()) if verb else None
    starts_with_link = any(start == 0 for start, _ in link_spans(said))
    return Instruction(Verb.LINK, said) if starts_with_link else None


def undone_in(said: str) -> Instruction | None:
    """The note that was taken back, if the line is a MeetBot's answer to `#undo`.

    Its text is empty unless that MeetBot repeats it.
    """
    found = _REMOVAL.match(said)
    if not (found and (verb := _VERBS.get(found["kind"].lower()))):
        return None
    return Instruction(verb, strip_formatting(said[found.end() :]).strip() if found["sign"] else "")
