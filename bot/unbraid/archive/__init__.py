"""The SQLite archive: its schema, and the only code that reads or writes it."""

from unbraid.archive.database import Archive
from unbraid.archive.read.query import Query
from unbraid.archive.read.reader import ChannelReader
from unbraid.archive.store import ChannelStore, Store
from unbraid.archive.values import ChannelName, Day, Entry, Hit, Stretch, Thread

__all__ = [
    "Archive",
    "ChannelName",
    "ChannelReader",
    "ChannelStore",
    "Day",
    "Entry",
    "Hit",
    "Query",
    "Store",
    "Stretch",
    "Thread",
]
