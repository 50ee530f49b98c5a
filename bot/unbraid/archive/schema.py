"""The tables. The migrations create them, with their indexes, triggers and views."""

from sqlalchemy import Boolean, Column, Float, Integer, LargeBinary, MetaData, Table, Text

from unbraid.archive.encoding import KINDS, STATUSES
from unbraid.archive.sql import Coded, Json, Seconds
from unbraid.archive.values import Placement
from unbraid.model import Source

metadata = MetaData()

networks = Table(
    "networks",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text),
)

# The servers through which each network has been recorded. Format 0001 knew only their hosts.
servers = Table(
    "servers",
    metadata,
    Column("network", Integer, primary_key=True),
    Column("host", Text, primary_key=True),
    Column("port", Integer, primary_key=True),
    Column("own_name", Text),
    Column("network_name", Text),
)

channels = Table(
    "channels",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("network", Integer),
    Column("name", Text),
    Column("revision", Integer),
    # Set while removed text may still lie in the file's free space or in the search index.
    Column("unscrubbed", Boolean),
    Column("rewrites", Integer),
    # Where the latest closed period that the bot has watched without a break begins.
    Column("period_start", Integer),
    Column("period_after_id", Integer),
    # The positions whose lines may disagree with `mode_marks`. Only the operator sees any line up
    # to `hidden_to` meanwhile.
    Column("review_from", Integer),
    Column("review_to", Integer),
    Column("hidden_to", Integer),
)

lines = Table(
    "lines",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("channel", Integer),
    Column("at", Integer),
    Column("nick", Text),
    Column("text", Text),
    Column("kind", Coded(KINDS)),
    Column("target", Text),
    Column("account", Text),
    Column("relay", Text),
    Column("msgid", Text),
    Column("reply_to", Text),
    Column("closed", Boolean),
    Column("command", Boolean),
    Column("parent", Integer),
    Column("thread", Integer),
    Column("confidence", Integer),  # in hundredths
    Column("source", Coded(tuple(Source))),
    Column("nick_key", Text),  # the nick as `text.nicks.fold` spells it
    Column("author_key", Text),  # the same for zed, if the text reads like `<zed> hi`
    Column("inferred", Boolean),
)

threads = Table(
    "threads",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("channel", Integer),
    Column("at", Integer),
    Column("last_at", Integer),
    Column("closed", Boolean),
    Column("size", Integer),
    Column("status", Coded(STATUSES)),
    Column("title", Text),
    Column("question", Integer),
    Column("answer", Integer),
    Column("first_answer", Integer),
    # Whether people gave the status, and the title.
    Column("settled", Boolean),
    Column("retitled", Boolean),
    Column("worth", Float),
    Column("key", Json(tuple[int, ...])),
    Column("outcome", Integer),
    Column("feed", Boolean),
    Column("gist", Json(tuple[int, ...] | None)),
    # Whether it was digested whole. Its title then stays until it is digested whole again.
    Column("refined", Boolean),
    # A feed's nick, and the kind and number of its announcements, unless the thread must be read.
    Column("announcer", Text),
    Column("announces", Text),
    Column("announcements", Integer),
    # The signs of its question's vector, a bit each: small enough to compare them all.
    Column("sketch", LargeBinary),
)

topics = Table(
    "topics",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("channel", Integer),
    Column("at", Integer),
    Column("closed", Boolean),
    Column("title", Text),
    # The refined thread that it is titled after, if any.
    Column("thread", Integer),
)

# Running totals by UTC day, so that no calendar or statistic reads the lines themselves.
days = Table(
    "days",
    metadata,
    Column("channel", Integer, primary_key=True),
    Column("day", Integer, primary_key=True),
    Column("closed", Boolean, primary_key=True),
    Column("lines", Integer),
    Column("first_id", Integer),
    Column("last_id", Integer),
    Column("last_at", Integer),
    Column("asked", Integer),
    Column("answered", Integer),
    Column("solved", Integer),
)

# The ranges of positions that await refining. A trigger gives a new channel one that never ends.
unrefined = Table(
    "unrefined",
    metadata,
    Column("channel", Integer, primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("until", Integer),
)

# What the encoder made of a line: 384 signed bytes. A trigger deletes it with its line.
vectors = Table(
    "vectors", metadata, Column("id", Integer, primary_key=True), Column("vector", LargeBinary)
)

# The FAQ's questions when they were last grouped afresh. Those of one group share a label.
faq_groups = Table(
    "faq_groups",
    metadata,
    Column("channel", Integer, primary_key=True),
    Column("label", Integer, primary_key=True),
    Column("line", Integer, primary_key=True),
    # Whether the sketch is of the encoder's vector, and not of the words.
    Column("by_meaning", Boolean),
    Column("sketch", LargeBinary),
)

# An erased line's id, and a line of the thread that it was in, so that its links still work.
tombstones = Table(
    "tombstones",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("channel", Integer),
    Column("heir", Integer),
)

mode_marks = Table(
    "mode_marks",
    metadata,
    Column("channel", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("sign", Text, primary_key=True),
)

stays = Table(
    "stays",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("channel", Integer),
    Column("nick", Text),
    Column("start", Seconds),
    Column("until", Seconds),
)

ungreeted = Table(
    "ungreeted",
    metadata,
    Column("channel", Integer, primary_key=True),
    Column("identity", LargeBinary, primary_key=True),
)

watches = Table(
    "watches",
    metadata,
    Column("channel", Integer),
    Column("words", Text),
    Column("at", Seconds),
    Column("nick", Text),
    Column("account", Text),
    Column("visit", Text),
)

corrections = Table(
    "corrections",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("channel", Integer),
    Column("at", Seconds),
    Column("author", Text),
    Column("action", Text),
    Column("line", Integer),
    Column("value", Text),
    Column("before", Json(list[Placement])),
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
    Column("start", Seconds),
    Column("until", Seconds),
    Column("checksum", Integer),
)

sequences = Table("sqlite_sequence", MetaData(), Column("name", Text), Column("seq", Integer))
