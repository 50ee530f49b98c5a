"""Who says a line, as far as the line itself shows."""

import re

from unbraid.model import Line
from unbraid.text.memo import Memo
from unbraid.text.nicks import fold
from unbraid.text.relays import Form, credit_speaker, readings

_NICK_ENDING = re.compile(r"(?<=\w)(?:\|.*|\{.*\}|[_-](?:away|afk|work|home))?[_`^]*$")
_NAMES = Memo(lambda nick: _NICK_ENDING.sub("", fold(nick), count=1), 4000)
_LONGEST_PREFIX = 40


def name_of(nick: str) -> str:
    """The name that `ana`, `Ana_` and `ana|away` share."""
    return _NAMES[nick]


def as_said(line: Line) -> Line:
    """The line itself, or ana's if it reads `<ana> hi` and so comes over a bridge."""
    if line.relay or "<" not in line.text[:_LONGEST_PREFIX]:
        return line
    found = readings(line.text)
    return credit_speaker(line) if found and found[0].form is Form.ANGLED else line
