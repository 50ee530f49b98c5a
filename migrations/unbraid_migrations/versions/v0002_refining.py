"""Tags get a source, notices join threads, and lines can be refined."""

from alembic import op

from unbraid.archive.connections import driver_of
from unbraid.archive.encoding import KINDS, LATEST
from unbraid.archive.fulltext import indexed, row_of
from unbraid.archive.rows import author_key
from unbraid.text.formatting import strip_formatting
from unbraid.text.modes import closing_change
from unbraid.text.nicks import fold
from unbraid.text.pseudo_users import is_pseudo_user, is_server_notice, may_be_impostor, retold_mode

revision = "0002"
down_revision = "0001"


def _placed_by(actions: str) -> str:
    return f"""SELECT json_extract(placed.value, '$[0]')
        FROM corrections, json_each("before") AS placed
        WHERE action IN ({actions}) AND undone_by IS NULL"""


SOURCES = [
    "ALTER TABLE lines RENAME COLUMN pinned TO source",
    "UPDATE lines SET source = 3 WHERE source = 1",
    # A title or a status used to pin its whole thread, though nobody had placed those lines.
    f"""UPDATE lines SET source = 0 WHERE id IN ({_placed_by("'retitle', 'settle'")})
        AND id NOT IN ({_placed_by("'merge', 'split', 'move'")})""",
    """UPDATE lines SET source = 2 WHERE source = 0 AND reply_to IS NOT NULL
        AND reply_to = (SELECT msgid FROM lines AS earlier WHERE earlier.id = lines.parent)""",
    "ALTER TABLE channels ADD COLUMN rewrites INTEGER NOT NULL DEFAULT 0",
]

DIGESTS = [
    "ALTER TABLE threads ADD COLUMN worth REAL NOT NULL DEFAULT 0",
    """ALTER TABLE threads ADD COLUMN "key" TEXT NOT NULL DEFAULT '[]'""",
    "ALTER TABLE threads ADD COLUMN outcome INTEGER",
    "ALTER TABLE threads ADD COLUMN feed INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE threads ADD COLUMN gist TEXT NOT NULL DEFAULT 'null'",
    "UPDATE threads SET answer = NULL WHERE settled AND status < 2",
    # A rough worth, so that catch-ups tell of old threads until refining digests them again.
    "UPDATE threads SET worth = min(size / 25.0, 1) + 0.5 * (status > 0)",
]

# Each stored notice starts a thread of its own, until refining takes a second look.
NOTICES = [
    "UPDATE lines SET thread = id, confidence = 0 WHERE kind = 2 AND command = 0",
    """INSERT INTO threads (id, channel, at, last_at, closed, size, status, title, feed)
        SELECT id, channel, at, at, closed, 1, 0, substr(strip_formatting(text), 1, 60), 1
        FROM lines WHERE kind = 2 AND command = 0""",
    """UPDATE days SET lines = days.lines + notices.count FROM (
        SELECT channel, at / 86400000000000 AS day, closed, count(*) AS count
        FROM lines WHERE kind = 2 GROUP BY 1, 2, 3) AS notices
        WHERE (days.channel, days.day, days.closed)
            = (notices.channel, notices.day, notices.closed)""",
    "DROP INDEX lines_untagged",
    """CREATE INDEX lines_untagged ON lines (channel, at)
        WHERE thread IS NULL AND kind < 3 AND command = 0""",
    "DROP TRIGGER line_removed",
    """CREATE TRIGGER line_removed AFTER DELETE ON lines WHEN old.kind < 3
        BEGIN UPDATE days SET lines = lines - 1
        WHERE channel = old.channel AND day = old.at / 86400000000000 AND closed = old.closed;
        END""",
]

_ALL_TIME = f"-{2**63 - 1}, {2**63 - 1}"
REFINING = [
    "CREATE TABLE vectors (id INTEGER PRIMARY KEY REFERENCES lines, vector BLOB NOT NULL)",
    """CREATE TRIGGER vector_removed AFTER DELETE ON lines
        BEGIN DELETE FROM vectors WHERE id = old.id; END""",
    """CREATE TABLE unrefined (
        channel INTEGER NOT NULL REFERENCES channels,
        start INTEGER NOT NULL,
        until INTEGER NOT NULL,
        PRIMARY KEY (channel, start)
    ) WITHOUT ROWID""",
    f"INSERT INTO unrefined SELECT id, {_ALL_TIME} FROM channels",
    f"""CREATE TRIGGER channel_added AFTER INSERT ON channels
        BEGIN INSERT INTO unrefined VALUES (new.id, {_ALL_TIME}); END""",
    "ALTER TABLE threads ADD COLUMN refined INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE topics ADD COLUMN thread INTEGER",
    "CREATE INDEX topics_by_thread ON topics (thread) WHERE thread IS NOT NULL",
]

GREETINGS = [
    """CREATE TABLE ungreeted (channel INTEGER NOT NULL REFERENCES channels,
        identity BLOB NOT NULL, PRIMARY KEY (channel, identity)) WITHOUT ROWID""",
]

WATCHES = [
    """CREATE TABLE watches (channel INTEGER NOT NULL REFERENCES channels, words TEXT NOT NULL,
        at INTEGER NOT NULL, nick TEXT NOT NULL, account TEXT, visit TEXT)""",
    "CREATE INDEX watches_by_channel ON watches (channel, at)",
]

MEETINGS = [
    "CREATE INDEX lines_marked ON lines (channel, at) WHERE ltrim(text) GLOB '#[A-Za-z]*'",
]

LONG_THREADS = [
    """CREATE INDEX threads_lasting ON threads (channel, last_at)
        WHERE last_at - at > 604800000000000""",
]

# For the FAQ and for a summary of months, which have no time to read each thread's row.
LONG_SPANS = [
    "DROP INDEX threads_by_status",
    """CREATE INDEX threads_by_status
        ON threads (channel, status, last_at, at, closed, size, feed, question, refined)""",
    "CREATE INDEX threads_worthy ON threads (channel, worth, last_at, at) WHERE worth > 1",
    "ALTER TABLE threads ADD COLUMN announcer TEXT",
    "ALTER TABLE threads ADD COLUMN announces TEXT",
    "ALTER TABLE threads ADD COLUMN announcements INTEGER",
    """CREATE INDEX threads_of_feeds
        ON threads (channel, last_at, at, closed, worth, announcer, announces, announcements, feed)
        WHERE feed = 1""",
]

NICK_KEYS = [
    "DROP INDEX lines_by_nick",
    "ALTER TABLE lines ADD COLUMN nick_key TEXT NOT NULL DEFAULT ''",
    "UPDATE lines SET nick_key = fold(nick)",
    "CREATE INDEX lines_by_nick ON lines (channel, nick_key, at)",
    "ALTER TABLE lines ADD COLUMN author_key TEXT",
    "UPDATE lines SET author_key = author_key(text) WHERE author_key(text) IS NOT NULL",
    "CREATE INDEX lines_by_author ON lines (channel, author_key, at) WHERE author_key IS NOT NULL",
]

EMPTY_DAYS = [
    """DELETE FROM days WHERE NOT EXISTS (SELECT 1 FROM lines WHERE channel = days.channel
        AND at BETWEEN day * 86400000000000 AND last_at AND closed = days.closed)""",
]

SEARCH = [
    "DROP TABLE solution_index",
    "DROP TABLE solutions",
    # The index gains notices, and tells c++ from c.
    "INSERT INTO line_index (line_index) VALUES ('delete-all')",
    """INSERT INTO line_index (rowid, text) SELECT row_of(channel, id), indexed_text(text)
        FROM lines WHERE kind < 3 AND command = 0 ORDER BY channel, id""",
    "CREATE INDEX lines_closed ON lines (channel, at) WHERE closed = 1",
    "ALTER TABLE threads ADD COLUMN sketch BLOB",
    """CREATE INDEX threads_sketched ON threads (channel, at, closed, status, sketch)
        WHERE status >= 2 AND sketch IS NOT NULL""",
    # What a search needs of thousands of scattered rows, in a tenth of the pages that those fill.
    "CREATE INDEX lines_for_search ON lines (id, thread)",
    """CREATE INDEX threads_for_search
        ON threads (id, channel, at, closed, status, size, question, sketch)""",
]

FAQ = [
    """CREATE TABLE faq_groups (channel INTEGER NOT NULL REFERENCES channels,
        label INTEGER NOT NULL, line INTEGER NOT NULL REFERENCES lines,
        by_meaning INTEGER NOT NULL, sketch BLOB NOT NULL,
        PRIMARY KEY (channel, label, line)) WITHOUT ROWID""",
    "CREATE INDEX faq_groups_by_line ON faq_groups (line)",
    """CREATE TRIGGER question_removed AFTER DELETE ON lines
        BEGIN DELETE FROM faq_groups WHERE channel = old.channel
            AND label = (SELECT label FROM faq_groups WHERE line = old.id); END""",
]

_LIVE = """EXISTS (SELECT 1 FROM stays WHERE stays.channel = lines.channel
    AND lines.at BETWEEN start AND until + 1000000000)"""
_MIXED = """SELECT thread FROM lines JOIN threads ON threads.id = thread
    WHERE lines.closed != threads.closed"""

CLOSED_PERIODS = [
    "DROP INDEX lines_of_modes",
    """CREATE TABLE mode_marks (channel INTEGER NOT NULL REFERENCES channels,
        position INTEGER NOT NULL, sign TEXT NOT NULL,
        PRIMARY KEY (channel, position, sign)) WITHOUT ROWID""",
    "ALTER TABLE lines ADD COLUMN inferred INTEGER NOT NULL DEFAULT 0",
    *(
        f"ALTER TABLE channels ADD COLUMN {name} INTEGER"
        for name in ("period_start", "period_after_id", "review_from", "review_to", "hidden_to")
    ),
    f"UPDATE lines SET inferred = 1 WHERE NOT closed AND NOT {_LIVE}",
    """INSERT INTO mode_marks SELECT channel, at, closing_change(text) FROM lines
        WHERE kind = 9 AND closing_change(text) != ''""",
    """INSERT INTO mode_marks SELECT channel, at, retold_change(nick, text) FROM lines
        WHERE kind < 3 AND is_remark(kind, nick) AND retold_change(nick, text) != ''""",
    """INSERT OR IGNORE INTO mode_marks
        SELECT channel, at, iif(closed, 'closed', 'open') FROM lines WHERE id IN (
            SELECT (SELECT id FROM lines WHERE channel = stays.channel
                AND at BETWEEN start AND until ORDER BY at LIMIT 1) FROM stays)""",
    # Imports used to miss some closed periods. The bot, or `retag`, now looks again.
    f"UPDATE channels SET review_from = {-LATEST}, review_to = {LATEST}",
    # Until then, nothing shows up to the last open line that the marks on either side close.
    f"""UPDATE channels SET hidden_to = (
        SELECT max((SELECT max(at) FROM lines WHERE channel = channels.id AND inferred
            AND at > iif(sign GLOB '*-*' OR sign = 'closed', previous, position)
            AND at < iif(sign GLOB '*+*' OR sign = 'closed', next, position)))
        FROM (SELECT position, sign, lag(position, 1, {-LATEST}) OVER in_order AS previous,
                lead(position, 1, {LATEST}) OVER in_order AS next
            FROM mode_marks WHERE channel = channels.id WINDOW in_order AS (ORDER BY position)))""",
    # An undo could leave closed lines in an open thread. Such threads are made anew.
    f"""UPDATE lines SET thread = NULL, parent = NULL, confidence = NULL, source = 0
        WHERE thread IN ({_MIXED})""",
    "DELETE FROM threads WHERE id IN (SELECT id FROM lines WHERE thread IS NULL)",
]

_REMARKS = "FROM lines WHERE is_remark(kind, nick)"

# What bouncers and servers said, with hosts and keys, used to be stored as chat. It is blanked
# here, with the titles that may quote it. The bot, or `retag`, then removes the empty lines.
REMARKS = [
    f"UPDATE channels SET unscrubbed = 1 WHERE id IN (SELECT channel {_REMARKS})",
    f"UPDATE threads SET title = '' WHERE id IN (SELECT thread {_REMARKS})",
    f"""UPDATE topics SET title = '' WHERE id IN (SELECT (
        SELECT id FROM topics WHERE channel = lines.channel AND at <= lines.at
        ORDER BY at DESC LIMIT 1) {_REMARKS})""",
    f"""UPDATE lines SET nick = '', nick_key = '', author_key = NULL, text = ''
        WHERE id IN (SELECT id {_REMARKS})""",
]

SERVERS = [
    """CREATE TABLE servers (network INTEGER NOT NULL REFERENCES networks,
        host TEXT NOT NULL COLLATE NOCASE, port INTEGER NOT NULL,
        own_name TEXT NOT NULL COLLATE NOCASE, network_name TEXT NOT NULL COLLATE NOCASE,
        PRIMARY KEY (network, host, port)) WITHOUT ROWID""",
    "INSERT INTO servers SELECT id, server, 0, '', '' FROM networks WHERE server IS NOT NULL",
    "ALTER TABLE networks DROP COLUMN server",
]


def _is_remark(kind: int, nick: str) -> bool:
    return is_pseudo_user(nick) or is_server_notice(KINDS[kind], nick)


def _retold_change(nick: str, text: str) -> str:
    """The sign of the mode mark that a pseudo-user's line gives, if it gives one."""
    _, modes = retold_mode(nick, text) or ("", "")
    change = closing_change(modes)
    return f"hearsay {change}" if change and may_be_impostor(nick) else change


def upgrade() -> None:
    database = driver_of(op.get_bind())
    database.create_function("strip_formatting", 1, strip_formatting)
    database.create_function("indexed_text", 1, indexed)
    database.create_function("row_of", 2, row_of)
    database.create_function("closing_change", 1, closing_change)
    database.create_function("fold", 1, fold)
    database.create_function("author_key", 1, author_key)
    database.create_function("is_remark", 2, _is_remark)
    database.create_function("retold_change", 2, _retold_change)
    for statement in (
        *SOURCES,
        *DIGESTS,
        *NOTICES,
        *REFINING,
        *GREETINGS,
        *WATCHES,
        *MEETINGS,
        *LONG_THREADS,
        *LONG_SPANS,
        *NICK_KEYS,
        *EMPTY_DAYS,
        *CLOSED_PERIODS,
        *REMARKS,
        *SERVERS,
        *SEARCH,
        *FAQ,
    ):
        op.get_bind().exec_driver_sql(statement)
