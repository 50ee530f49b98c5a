"""The plugin interface: what a command's author imports. The bot's side is in `host.py`."""

from unbraid.archive import Entry, Hit, Query, Stretch, Thread
from unbraid.commands.command import Command, command
from unbraid.commands.context import Context
from unbraid.commands.reply import Refusal, Reply, Row, UsageError
from unbraid.text.bots import is_bot
from unbraid.text.spans import ALL_TIME, Span

__all__ = [
    "ALL_TIME",
    "Command",
    "Context",
    "Entry",
    "Hit",
    "Query",
    "Refusal",
    "Reply",
    "Row",
    "Span",
    "Stretch",
    "Thread",
    "UsageError",
    "command",
    "is_bot",
]
