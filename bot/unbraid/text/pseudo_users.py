"""The names under which a bouncer or a server speaks in a channel. Their lines are not chat."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from unbraid.model import Kind, Line
from unbraid.text.formatting import strip_formatting

PLAYBACK_NICK = "***"
"""ZNC's name on the two lines that it puts around a buffer that it plays back."""
PLAYBACK_START = "Buffer Playback..."
PLAYBACK_END = "Playback Complete."

_HISTSERV = "histserv"
_SERVICES = frozenset({_HISTSERV, "bouncerserv"})
_RETOLD_MODE = re.compile(r"([^\s!]+)\S* set (?:channel )?modes?: ([+-].*)")


def is_pseudo_user(nick: str) -> bool:
    """Whether the nick is ZNC's (`***`, `*buffextras`, `*status`), Ergo's or soju's own.

    These retell joins and modes as messages, with hosts and channel keys in them.
    """
    return nick.startswith("*") or nick.lower() in _SERVICES


def is_server_notice(kind: Kind, nick: str) -> bool:
    """Whether a logged line is a server's. These tell of knocks and invitations, with hosts.

    A server's name has a dot. So may a nick that a bridge makes up, but that has a slash too.
    """
    return kind is Kind.NOTICE and "." in nick and "/" not in nick


def may_be_impostor(nick: str) -> bool:
    """Whether it is HistServ, a nick that anybody can take on a server other than Ergo."""
    return nick.lower() == _HISTSERV


def retold_mode(nick: str, text: str) -> tuple[str, str] | None:
    """Who set which modes, if that is what this pseudo-user's line tells.

    What an impostor may have said stays under the teller's nick, so that nobody takes it for fact.
    """
    found = _RETOLD_MODE.fullmatch(strip_formatting(text).strip())
    if found and nick.startswith("*"):  # No server allows such a nick.
        return found[1], found[2]
    return (nick, found[2]) if found and may_be_impostor(nick) else None


def without_pseudo_users(lines: Iterable[Line]) -> Iterator[Line]:
    """Of their news only modes are kept, as those tell when the channel was closed."""
    for line in lines:
        if not is_pseudo_user(line.nick):
            yield line
        elif found := retold_mode(line.nick, line.text):
            yield replace(line, kind=Kind.MODE, nick=found[0], text=found[1])
