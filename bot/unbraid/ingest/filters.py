"""What may be stored of a line: nothing said off the record, and no secret or host."""

import re

from msgspec.structs import replace

from unbraid.model import Kind, Line
from unbraid.text.formatting import strip_formatting
from unbraid.text.modes import is_mode_word, mode_changes

HIDDEN = "[hidden]"
_OFF_THE_RECORD = re.compile(r"\s*\[(nolog|off)\]", re.IGNORECASE)
_SERVICE = r"(?:n[ick]{2,4}s[erv]{2,5}|nickerv|chanserv|authserv|userserv|[qx](?=@))(?:@\S+)?"
_LOGIN = r"""(?:id|i?n?d[en]{1,3}t\w*|reg|reg[is]{1,3}t\w*
    |ghost|recover|regain|release|login|auth|set\s*pass\w*)"""
# What follows a login in talk about it, and is no account or password.
_NO_SECRET = rf"""(?:{re.escape(HIDDEN)}|<[^>]*(?:pass|nick|name|account)[^>]*>|\.\.\.|
    (?:the|your|my|it|to|with|as|this|that|what|which|yourself|myself|first|is|was|and|or
      |in|on|for|if|but|does|doesn't|fails|failed|works|command)(?!\S))"""
_FILE_ENDINGS = (
    "png|jpe?g|gif|tiff?|svg|webp|bmp|pdf|ico|heic|avif|psd|eps|xcf|p[bgnp]m|raw|mp4|txt"
)
# `identify` is a verb too, and ImageMagick's command.
_NO_LOGIN = rf"-|an?\s|[~.]?/|.*(?:\?|\.(?:{_FILE_ENDINGS}))\s*$"
_MISTYPED = re.compile(
    rf"""^\W*(?:
        (?:msg|privmsg|query)\s*{_SERVICE}[\s:,]+{_LOGIN}
      | {_SERVICE}[\s:,]+{_LOGIN}(?!\s+{_NO_SECRET})
      | msg\s+[nc]s\s+(?:id|identify|register|ghost)
      | [nc]s\s+(?:id|identify|register|ghost)(?!\s+{_NO_SECRET})
      | (?<=[/\\])(?:id|identify|oper|(?:(?:quote|raw)\s+)?pass)
      | identify(?=\s+(?!{_NO_SECRET}|{_NO_LOGIN})\S+(?:\s+\S+)?\s*$)
    )\s+(?=\S)""",
    re.IGNORECASE | re.VERBOSE,
)
# In the middle of a line it is more often advice, so only an account and a password are hidden.
_QUOTED = re.compile(
    rf"((?:msg\s*|\b){_SERVICE}[\s:,]+{_LOGIN}\s+)(?!{_NO_SECRET})\S+(?:\s+(?!{_NO_SECRET})\S+)?",
    re.IGNORECASE | re.VERBOSE,
)
_HOST = re.compile(
    r"""\S*@\S+                                 # a mask
      | \b\d{1,3}(?:[.-]\d{1,3}){3}\S*          # IPv4, bare or inside a provider's host name
      | (?<![\w:])(?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{0,4}(?![\w:])(?<!\b\d\d:\d\d:\d\d)   # IPv6
      | (?<![\w/.-])[\w-]+(?:\.[\w-]+)+\.[a-z]{2,}\b(?!/)   # a host name that is not in a link
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LEAVING = frozenset({Kind.PART, Kind.QUIT, Kind.KICK})
_HARMLESS_MODES = frozenset("ovhlimntspcrRgC")
"""Those whose argument, if they have one, is a nick or a number, and so no key or mask."""


def off_the_record(text: str) -> bool:
    return "[" in text and _OFF_THE_RECORD.match(strip_formatting(text)) is not None


def censored(line: Line) -> Line:
    """The line without passwords, channel keys, or the hosts that events carry.

    A line that it has censored passes unchanged, or importing an export would add it again.
    """
    if line.kind is Kind.MODE:
        text = _without_keys_and_masks(line.text)
    elif line.kind in _LEAVING:
        text = _HOST.sub(HIDDEN, line.text)
    else:
        text = _without_password(line.text)
    return line if text == line.text else replace(line, text=text)


def _without_password(text: str) -> str:
    bare = text if text.isprintable() else strip_formatting(text)
    if found := _MISTYPED.match(bare):
        return found[0] + HIDDEN
    if "serv" in bare.lower() and _QUOTED.search(bare):
        return _QUOTED.sub(rf"\1{HIDDEN}", bare)
    return text


def _without_keys_and_masks(modes: str) -> str:
    """Unless all of the change is harmless, each of its arguments becomes `*`."""
    first, *rest = modes.split() or [""]
    arguments = {change.argument for change in mode_changes([first, *rest])}
    rest = [word if is_mode_word(word) and word not in arguments else "*" for word in rest]
    hidden = " ".join([first, *rest])
    return modes if set(hidden) - set("+-* ") <= _HARMLESS_MODES and "@" not in modes else hidden
