"""Telling a channel's bots from its people."""

from itertools import islice

from unbraid.archive.encoding import SECOND
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.rows import said_by
from unbraid.archive.schema import lines
from unbraid.archive.values import Entry
from unbraid.text.bots import bots_among, is_bot
from unbraid.text.called_bots import (
    PROMPTLY,
    calls,
    reads_as_stock,
    repeats_itself,
    uses_set_phrases,
)
from unbraid.text.spans import ALL_TIME

_LINES_READ = 30
_CALLS_SOUGHT = 9
_ONE_UNPROMPTED_IN = 3
"""A bot may pass on a message, or report on a long job."""
_LINES_BEFORE = 12


def is_program(view: Visibility, nick: str) -> bool:
    """Whether the nick is named as bots are, or its last lines read or come like a bot's."""
    if is_bot(nick):
        return True
    theirs = view.during(lines, ALL_TIME) & said_by(nick)
    latest = [x for x in view.entries(theirs, limit=_LINES_READ, newest_first=True) if x.threadable]
    said = [entry.line for entry in latest]
    if bots_among(said) or uses_set_phrases(said) or repeats_itself(said):
        return True
    if not reads_as_stock(said):
        return False
    # Each line takes a query, so this stops at the one that was one too many without a call.
    sought = latest[:_CALLS_SOUGHT]
    unprompted = (entry for entry in sought if not _was_called(view, entry))
    return next(islice(unprompted, len(sought) // _ONE_UNPROMPTED_IN, None), None) is None


def _was_called(view: Visibility, entry: Entry) -> bool:
    # A second more, as the positions of lines with equal times differ a little.
    just_before = view.between(lines, entry.position - (PROMPTLY + 1) * SECOND, entry.position)
    earlier = view.entries(just_before, limit=_LINES_BEFORE, newest_first=True)
    return any(calls(each.line, entry.line) for each in earlier)
