"""The SQLite archive: its schema, and the only code that reads or writes it."""

from unbraid.archive.database import Archive
from unbraid.archive.read.faq.values import Faq, FaqEntry
from unbraid.archive.read.query import Query, QueryError
from unbraid.archive.read.reader import ChannelReader
from unbraid.archive.read.subject import Subject
from unbraid.archive.store import ChannelStore, Store
from unbraid.archive.values import (
    ChannelName,
    Day,
    Entry,
    Hit,
    Results,
    SharedLink,
    Stretch,
    Thread,
)

__all__ = [
    "Archive",
    "ChannelName",
    "ChannelReader",
    "ChannelStore",
    "Day",
    "Entry",
    "Faq",
    "FaqEntry",
    "Hit",
    "Query",
    "QueryError",
    "Results",
    "SharedLink",
    "Store",
    "Stretch",
    "Subject",
    "Thread",
]
