"""The times that a channel's archive lacks and that a server's history may fill."""

from itertools import pairwise

from msgspec import Struct

from unbraid.archive import ChannelStore
from unbraid.archive.encoding import MICROSECOND, position_of
from unbraid.archive.values import Stay
from unbraid.model import SPOKEN, Kind
from unbraid.text.nicks import fold, same_nick

MOST_GAPS = 10
_LINES_READ = 50
_OVERLAP = 10.0


class Gap(Struct, frozen=True):
    """A time between two of the bot's stays."""

    start: float
    end: float
    earliest: float
    latest: float
    """The times to ask for. They reach a little into the stays, as clocks differ."""
    follows_chat: bool
    """Whether the bot heard chat before it. History that lacks it may lack the gap's start."""
    own_nicks: frozenset[str]
    """Those that the bot has had in the channel, folded."""


def gaps_to_fill(channel: ChannelStore) -> list[Gap]:
    """The newest gaps, newest first. One that a kick began is the channel's wish, and stays."""
    stays = sorted(channel.presence.stays(), key=lambda stay: stay.start)
    breaks = [(left, back) for left, back in pairwise(stays) if back.start > left.until]
    gaps, nicks = [], frozenset(fold(stay.nick) for stay in stays)
    for left, back in reversed(breaks[-MOST_GAPS:]):
        last = channel.lines.before(position_of(left.until) + 10 * MICROSECOND, _LINES_READ)
        lines = [entry.line for entry in last if entry.line.at >= stays[0].start]
        put_out = (line for line in lines if line.kind in (Kind.KICK, Kind.PART))
        if not any(
            line.at >= left.start and same_nick(line.target or line.nick, left.nick)
            for line in put_out
        ):
            earliest = max(left.until - _OVERLAP, left.start)
            latest = min(back.start + _OVERLAP, back.until)
            follows_chat = any(line.kind in SPOKEN for line in lines)
            gaps.append(Gap(left.until, back.start, earliest, latest, follows_chat, nicks))
    return gaps


def mark_filled(channel: ChannelStore, start: float, end: float) -> None:
    """Record that the archive has all that was said from `start`, in a gap, up to the gap's end."""
    # Stays are ordered by their start, so this one must begin after even an empty one before it.
    nudged = start + 1e-6
    channel.presence.prolong_those_ending(start, nudged)
    channel.presence.add(Stay("", nudged, max(nudged, end)))
