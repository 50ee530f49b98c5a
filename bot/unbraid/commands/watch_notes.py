"""The private note that tells a watcher of a thread."""

import threading
from collections import deque

from msgspec import Struct

from unbraid.commands.context import Context
from unbraid.commands.safe_text import BREAK, plain
from unbraid.commands.throttle import Throttle
from unbraid.commands.watches import Match
from unbraid.commands.wording import label, said, size
from unbraid.text.nicks import same_nick

BURST, INTERVAL = 5, 600.0
"""One person gets this many notes at once, then one in this many seconds."""
_REMEMBERED, _COMPARED = 2000, 40
_LEAST_QUOTED = 60


class WatchNote(Struct, frozen=True):
    """The two wordings of a note to a watcher."""

    quoting: str
    bare: str
    """For when it has waited to be sent for so long that the line may have been erased."""


class WatchNotes:
    """Decides whether a match is news to its watcher, and words it."""

    def __init__(self) -> None:
        self._allowance = Throttle(BURST, INTERVAL)
        self._told: deque[tuple[str, str | int, int]] = deque(maxlen=_REMEMBERED)
        """Network, person and line, for the first and the matching line of the latest notes."""
        self._lock = threading.Lock()

    def note(self, ctx: Context, network: str, match: Match) -> WatchNote | None:
        """The note, if one is due. `ctx` is the watcher's, so it holds only what they may see."""
        if ctx.settings.replies == "none" or not {"search", "watch"} <= ctx.bot.commands.keys():
            return None
        reader, asker = ctx.reader, ctx.asker
        entry, thread = reader.entry(match.line), reader.thread(match.line)
        if not (entry and thread) or entry.line.at < match.watch.at:
            return None
        speakers = (each.line for each in reader.lines_of(thread.id))
        if any(asker.wrote(line) or same_nick(line.nick, asker.nick) for line in speakers):
            return None
        person = asker.account or asker.key
        with self._lock:
            told = [
                t for net, who, t in self._told if net == network and who in (person, asker.key)
            ]
            if any(each and each.id == thread.id for each in map(reader.thread, told[-_COMPARED:])):
                return None
            if not self._allowance.spend((network, person), ctx.now):
                return None
            # Refining may yet part the two, and neither part is news then.
            self._told += [(network, person, line) for line in {thread.id, match.line}]
        lead = f"In {ctx.channel}, {label(thread)} is about {match.watch.words}"
        tail = f"See {ctx.link(thread) or ctx.spell(f'show {thread.name}')}"
        room = max(_LEAST_QUOTED, ctx.width - size(lead + tail))
        quoted = said(entry.line, room).replace(BREAK, "")
        return WatchNote(plain(f"{lead}. {quoted} {tail}"), plain(f"{lead}. {tail}"))
