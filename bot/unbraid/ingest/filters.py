"""What may be stored of a line: nothing said off the record, and no secret or host."""

import re

from msgspec.structs import replace

from unbraid.model import Kind, Line
from unbraid.text.formatting import strip_formatting

HIDDEN = "[hidden]"
_OFF_THE_RECORD = re.compile(r"\s*\[(nolog|off)\]", re.IGNORECASE)
_SERVICE = r"(?:nickserv|chanserv|authserv|userserv|ns|cs|[qx]@\S+)(?:@\S+)?"
_LOGIN = r"(?:identify|id|register|ghost|recover|regain|release|login|auth|set\s+password|setpass)"
_SECRET = re.compile(
    rf"""(
        (?:msg\s*|\b){_SERVICE}[\s:,]+{_LOGIN}\s+   # to a service, whatever became of the slash
      | ^\W*identify\s+(?=\S+(?:\s+\S+)?\s*$)       # typed in the wrong window
    )\S+(?:\s+\S+)?""",
    re.IGNORECASE | re.VERBOSE,
)
_MAY_HOLD_SECRET = re.compile(r"serv\b|identify|[nc]s[\s:,]|[qx]@")
_HOST = re.compile(
    r"""\S*@\S+                                 # a mask
      | \b\d{1,3}(?:[.-]\d{1,3}){3}\S*          # IPv4, bare or inside a provider's host name
      | (?<![\w:])(?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{0,4}(?![\w:])(?<!\b\d\d:\d\d:\d\d)   # IPv6
      | (?<![\w/.-])[\w-]+(?:\.[\w-]+)+\.[a-z]{2,}\b(?!/)   # a host name that is not in a link
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MODES_OF_MEMBERS = frozenset("ovhlimntspcrRgC")


def off_the_record(text: str) -> bool:
    return "[" in text and _OFF_THE_RECORD.match(strip_formatting(text)) is not None


def censored(line: Line) -> Line:
    """The line without passwords, channel keys, or the hosts that events carry."""
    if line.kind is Kind.MODE:
        text = _modes_alone(line.text)
    elif line.kind in (Kind.PART, Kind.QUIT, Kind.KICK):
        text = _HOST.sub(HIDDEN, line.text)
    elif _MAY_HOLD_SECRET.search(line.text.lower()):
        text, found = _SECRET.subn(rf"\1{HIDDEN}", strip_formatting(line.text))
        text = text if found else line.text
    else:
        return line
    return line if text == line.text else replace(line, text=text)


def _modes_alone(text: str) -> str:
    """Keep the arguments only where all are nicks or numbers, and so none is a key or a mask."""
    letters, *arguments = text.split() or [""]
    if set(letters) - {"+", "-"} <= _MODES_OF_MEMBERS:
        return text
    return " ".join([letters, *("*" for _ in arguments)])
