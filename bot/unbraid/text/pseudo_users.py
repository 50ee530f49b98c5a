"""The names under which a bouncer or a server speaks in a channel. Their lines are not chat."""

PLAYBACK_NICK = "***"
"""ZNC's name on the two lines that it puts around a buffer that it plays back."""
PLAYBACK_START = "Buffer Playback..."
PLAYBACK_END = "Playback Complete."

_SERVICES = frozenset({"histserv", "bouncerserv"})


def is_pseudo_user(nick: str) -> bool:
    """Whether the nick is ZNC's (`***`, `*buffextras`, `*status`), Ergo's or soju's own.

    These retell joins and modes as messages, with hosts and channel keys in them.
    """
    return nick.startswith("*") or nick.lower() in _SERVICES
