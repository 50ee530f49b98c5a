"""The plugin interface: what a command's author imports. The bot's side is in `host.py`."""

from unbraid.archive import (
    Entry,
    FaqEntry,
    Hit,
    Query,
    Results,
    SharedLink,
    Stretch,
    Subject,
    Thread,
)
from unbraid.archive.read.minutes import Note
from unbraid.commands.command import Command, command
from unbraid.commands.context import Context
from unbraid.commands.reply import Refusal, Reply, Row, UsageError
from unbraid.text.bots import is_automatic, is_bot
from unbraid.text.meetbot import DECISIONS, Verb
from unbraid.text.spans import ALL_TIME, Span

__all__ = [
    "ALL_TIME",
    "DECISIONS",
    "Command",
    "Context",
    "Entry",
    "FaqEntry",
    "Hit",
    "Note",
    "Query",
    "Refusal",
    "Reply",
    "Results",
    "Row",
    "SharedLink",
    "Span",
    "Stretch",
    "Subject",
    "Thread",
    "UsageError",
    "Verb",
    "command",
    "is_automatic",
    "is_bot",
]
