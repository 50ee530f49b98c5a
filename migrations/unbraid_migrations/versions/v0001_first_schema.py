"""The first schema.

Later migrations: `batch_alter_table` drops triggers, and autogenerate drops the FTS tables.
"""

from alembic import op

revision = "0001"
down_revision = None

TABLES = [
    """CREATE TABLE networks (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL COLLATE NOCASE UNIQUE,
        server TEXT COLLATE NOCASE
    )""",
    """CREATE TABLE channels (
        id INTEGER PRIMARY KEY,
        network INTEGER NOT NULL REFERENCES networks,
        name TEXT NOT NULL COLLATE NOCASE,
        revision INTEGER NOT NULL DEFAULT 0,
        unscrubbed BOOLEAN NOT NULL DEFAULT 0,
        UNIQUE (network, name)
    )""",
    """CREATE TABLE lines (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        channel INTEGER NOT NULL REFERENCES channels,
        at INTEGER NOT NULL,
        nick TEXT NOT NULL COLLATE NOCASE,
        text TEXT NOT NULL,
        kind INTEGER NOT NULL,
        target TEXT COLLATE NOCASE,
        account TEXT COLLATE NOCASE,
        relay TEXT,
        msgid TEXT,
        reply_to TEXT,
        closed INTEGER NOT NULL,
        command INTEGER NOT NULL,
        parent INTEGER,
        thread INTEGER,
        confidence INTEGER,
        pinned INTEGER NOT NULL
    )""",
    """CREATE TABLE threads (
        id INTEGER PRIMARY KEY,
        channel INTEGER NOT NULL REFERENCES channels,
        at INTEGER NOT NULL,
        last_at INTEGER NOT NULL,
        closed INTEGER NOT NULL,
        size INTEGER NOT NULL,
        status INTEGER NOT NULL,
        title TEXT NOT NULL,
        question INTEGER,
        answer INTEGER,
        first_answer INTEGER,
        settled INTEGER NOT NULL DEFAULT 0,
        retitled INTEGER NOT NULL DEFAULT 0
    )""",
    """CREATE TABLE topics (
        id INTEGER PRIMARY KEY,
        channel INTEGER NOT NULL REFERENCES channels,
        at INTEGER NOT NULL,
        closed INTEGER NOT NULL,
        title TEXT NOT NULL
    )""",
    """CREATE TABLE days (
        channel INTEGER NOT NULL REFERENCES channels,
        day INTEGER NOT NULL,
        closed INTEGER NOT NULL,
        lines INTEGER NOT NULL,
        first_id INTEGER NOT NULL,
        last_id INTEGER NOT NULL,
        last_at INTEGER NOT NULL,
        asked INTEGER NOT NULL DEFAULT 0,
        answered INTEGER NOT NULL DEFAULT 0,
        solved INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (channel, day, closed)
    ) WITHOUT ROWID""",
    "CREATE TABLE solutions (id INTEGER PRIMARY KEY REFERENCES lines)",
    """CREATE TABLE tombstones (
        id INTEGER PRIMARY KEY,
        channel INTEGER NOT NULL REFERENCES channels,
        heir INTEGER
    )""",
    """CREATE TABLE stays (
        id INTEGER PRIMARY KEY,
        channel INTEGER NOT NULL REFERENCES channels,
        nick TEXT NOT NULL,
        start INTEGER NOT NULL,
        until INTEGER NOT NULL
    )""",
    """CREATE TABLE corrections (
        id INTEGER PRIMARY KEY,
        channel INTEGER NOT NULL REFERENCES channels,
        at INTEGER NOT NULL,
        author TEXT NOT NULL COLLATE NOCASE,
        action TEXT NOT NULL,
        line INTEGER NOT NULL,
        value TEXT NOT NULL,
        "before" TEXT NOT NULL,
        undone_by TEXT COLLATE NOCASE
    )""",
    """CREATE TABLE opt_outs (
        network INTEGER NOT NULL REFERENCES networks,
        identity BLOB NOT NULL,
        owner BLOB,
        PRIMARY KEY (network, identity)
    ) WITHOUT ROWID""",
    """CREATE TABLE erasures (
        id INTEGER PRIMARY KEY,
        network INTEGER NOT NULL REFERENCES networks,
        identity BLOB NOT NULL,
        start INTEGER NOT NULL,
        until INTEGER NOT NULL,
        checksum INTEGER
    )""",
    *(
        f"""CREATE VIRTUAL TABLE {name} USING fts5(
            text, content='', columnsize=0, tokenize='porter unicode61 remove_diacritics 2'
        )"""
        for name in ("line_index", "solution_index")
    ),
]

INDEXES = [
    "CREATE INDEX lines_by_time ON lines (channel, at)",
    "CREATE INDEX lines_by_nick ON lines (channel, nick, at)",
    "CREATE INDEX lines_by_thread ON lines (thread) WHERE thread IS NOT NULL",
    "CREATE INDEX lines_by_account ON lines (channel, account, at) WHERE account IS NOT NULL",
    "CREATE INDEX lines_by_msgid ON lines (channel, msgid) WHERE msgid IS NOT NULL",
    """CREATE INDEX lines_untagged ON lines (channel, at)
        WHERE thread IS NULL AND kind < 2 AND command = 0""",
    "CREATE INDEX lines_of_modes ON lines (channel, at) WHERE kind = 9",
    "CREATE INDEX threads_by_status ON threads (channel, status, last_at)",
    "CREATE INDEX topics_by_time ON topics (channel, at)",
    "CREATE INDEX stays_by_time ON stays (channel, start)",
    "CREATE INDEX corrections_by_line ON corrections (line)",
]


def _day_of(row: str) -> str:
    return f"channel = {row}.channel AND day = {row}.at / 86400000000000 AND closed = {row}.closed"


def _count_thread(row: str, sign: str) -> str:
    return f"""UPDATE days SET
        asked = asked {sign} ({row}.status >= 1),
        answered = answered {sign} ({row}.status >= 2),
        solved = solved {sign} ({row}.status = 3)
        WHERE {_day_of(row)};"""


TRIGGERS = [
    f"""CREATE TRIGGER line_removed AFTER DELETE ON lines WHEN old.kind < 2
        BEGIN UPDATE days SET lines = lines - 1 WHERE {_day_of("old")}; END""",
    f"""CREATE TRIGGER thread_added AFTER INSERT ON threads WHEN new.status > 0
        BEGIN {_count_thread("new", "+")} END""",
    f"""CREATE TRIGGER thread_removed AFTER DELETE ON threads WHEN old.status > 0
        BEGIN {_count_thread("old", "-")} END""",
    f"""CREATE TRIGGER thread_changed AFTER UPDATE OF status ON threads
        WHEN old.status != new.status
        BEGIN {_count_thread("old", "-")} {_count_thread("new", "+")} END""",
]


def _iso(position: str) -> str:
    return f"strftime('%Y-%m-%dT%H:%M:%fZ', {position} / 1000000 / 1000.0, 'unixepoch')"


def _names(code: str, names: str) -> str:
    cases = " ".join(f"WHEN {number} THEN '{name}'" for number, name in enumerate(names.split()))
    return f"CASE {code} {cases} END"


_PLACE = "JOIN channels c ON c.id = {}.channel JOIN networks n ON n.id = c.network"
_IN_TOPIC = """l.channel = s.channel AND l.at >= s.at AND l.at < coalesce(
    (SELECT min(at) FROM topics WHERE channel = s.channel AND at > s.at), 9223372036854775807)"""

VIEWS = [
    f"""CREATE VIEW channel_lines AS SELECT
        n.name AS network, c.name AS channel, {_iso("l.at")} AS at,
        {_names("l.kind", "message action notice join part quit nick kick topic mode")} AS kind,
        l.nick, l.text, 't' || l.thread AS thread,
        (SELECT 's' || id FROM topics WHERE channel = l.channel AND at <= l.at
            ORDER BY at DESC LIMIT 1) AS topic,
        l.id, l.parent, l.confidence / 100.0 AS confidence,
        l.target, l.account, l.relay, l.closed, l.at AS position
        FROM lines l {_PLACE.format("l")}
        ORDER BY l.channel, l.at""",
    f"""CREATE VIEW channel_threads AS SELECT
        n.name AS network, c.name AS channel, 't' || t.id AS thread,
        {_iso("t.at")} AS at, {_iso("t.last_at")} AS last_at, t.size,
        {_names("t.status", "chat open answered solved")} AS status, t.title,
        q.nick AS asker, q.text AS question, a.nick AS helper, a.text AS answer, t.closed
        FROM threads t {_PLACE.format("t")}
        LEFT JOIN lines q ON q.id = t.question LEFT JOIN lines a ON a.id = t.answer""",
    f"""CREATE VIEW channel_topics AS SELECT
        n.name AS network, c.name AS channel, 's' || s.id AS topic, {_iso("s.at")} AS at,
        (SELECT {_iso("max(l.at)")} FROM lines l WHERE {_IN_TOPIC}) AS last_at,
        (SELECT count(l.thread) FROM lines l WHERE {_IN_TOPIC}) AS size,
        s.title,
        (SELECT group_concat(DISTINCT l.nick) FROM lines l
            WHERE {_IN_TOPIC} AND +l.thread IS NOT NULL) AS people,
        (SELECT group_concat(DISTINCT 't' || l.thread) FROM lines l WHERE {_IN_TOPIC}) AS threads,
        s.closed
        FROM topics s {_PLACE.format("s")}""",
    f"""CREATE VIEW channel_gaps AS SELECT
        n.name AS network, c.name AS channel, {_iso("g.until")} AS at, {_iso("g.back")} AS until
        FROM (SELECT channel, until,
            lead(start) OVER (PARTITION BY channel ORDER BY start) AS back FROM stays) g
        {_PLACE.format("g")} WHERE g.back > g.until""",
]


def upgrade() -> None:
    for statement in (*TABLES, *INDEXES, *TRIGGERS, *VIEWS):
        op.get_bind().exec_driver_sql(statement)
    # The writer hands out line ids from this counter, which SQLite would only start later.
    op.execute("INSERT INTO sqlite_sequence (name, seq) VALUES ('lines', 0)")
