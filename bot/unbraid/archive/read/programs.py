"""Telling a channel's bots from its people."""

from unbraid.archive.read.visibility import Visibility
from unbraid.archive.rows import said_by
from unbraid.archive.schema import lines
from unbraid.text.bots import bots_among, is_bot
from unbraid.text.spans import ALL_TIME

_LINES_READ = 30


def is_program(view: Visibility, nick: str) -> bool:
    """Whether the nick is named as bots are, or its last lines read like a bot's."""
    theirs = view.during(lines, ALL_TIME) & said_by(nick)
    latest = view.entries(theirs, limit=_LINES_READ, newest_first=True)
    return is_bot(nick) or bool(bots_among(entry.line for entry in latest if entry.threadable))
