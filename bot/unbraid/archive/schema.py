"""The tables as the writing side sees them. The migrations create them, with indexes and views."""

from sqlalchemy import Boolean, Column, Integer, LargeBinary, MetaData, Table, Text

metadata = MetaData()

networks = Table(
    "networks",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text),
    Column("server", Text),
)

channels = Table(
    "channels",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("network", Integer),
    Column("name", Text),
    # Raised by every change but an append, so that other writers drop what they remember.
    Column("revision", Integer),
    # Set while removed text may still lie in the file's free space or in the search index.
    Column("unscrubbed", Boolean),
)

lines = Table(
    "lines",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("channel", Integer),
    Column("at", Integer),
    Column("nick", Text),
    Column("text", Text),
    Column("kind", Integer),
    Column("target", Text),
    Column("account", Text),
    Column("relay", Text),
    Column("msgid", Text),
    Column("reply_to", Text),
    Column("closed", Integer),
    Column("command", Integer),
    Column("parent", Integer),
    Column("thread", Integer),
    Column("confidence", Integer),
    Column("pinned", Integer),
)

threads = Table(
    "threads",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("channel", Integer),
    Column("at", Integer),
    Column("last_at", Integer),
    Column("closed", Integer),
    Column("size", Integer),
    Column("status", Integer),
    Column("title", Text),
    Column("question", Integer),
    Column("answer", Integer),
    Column("first_answer", Integer),
    Column("settled", Integer),
    Column("retitled", Integer),
)

topics = Table(
    "topics",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("channel", Integer),
    Column("at", Integer),
    Column("closed", Integer),
    Column("title", Text),
)

# Running totals by UTC day, so that no calendar or statistic reads the lines themselves.
days = Table(
    "days",
    metadata,
    Column("channel", Integer, primary_key=True),
    Column("day", Integer, primary_key=True),
    Column("closed", Integer, primary_key=True),
    Column("lines", Integer),
    Column("first_id", Integer),
    Column("last_id", Integer),
    Column("last_at", Integer),
    Column("asked", Integer),
    Column("answered", Integer),
    Column("solved", Integer),
)

# The lines that are in the index of solutions as well as in the index of all lines.
solutions = Table("solutions", metadata, Column("id", Integer, primary_key=True))

# An erased line's id, and a line of the thread that it was in, so that its links still work.
tombstones = Table(
    "tombstones",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("channel", Integer),
    Column("heir", Integer),
)

stays = Table(
    "stays",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("channel", Integer),
    Column("nick", Text),
    Column("start", Integer),
    Column("until", Integer),
)

corrections = Table(
    "corrections",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("channel", Integer),
    Column("at", Integer),
    Column("author", Text),
    Column("action", Text),
    Column("line", Integer),
    Column("value", Text),
    Column("before", Text),
    Column("undone_by", Text),
)

opt_outs = Table(
    "opt_outs",
    metadata,
    Column("network", Integer, primary_key=True),
    Column("identity", LargeBinary, primary_key=True),
    Column("owner", LargeBinary),
)

erasures = Table(
    "erasures",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("network", Integer),
    Column("identity", LargeBinary),
    Column("start", Integer),
    Column("until", Integer),
    Column("checksum", Integer),
)

sequences = Table("sqlite_sequence", MetaData(), Column("name", Text), Column("seq", Integer))
