"""The names under which a bouncer or a server speaks in a channel. Their lines are not chat."""

import re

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
