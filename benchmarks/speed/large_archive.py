"""The archives that queries are timed on.

Refining five million lines takes hours. So only the small archive is imported and refined, and the
large one is copies of its rows, each with later ids and times than the last. Both then get a day of
new chat that ends now, and that awaits refining.
"""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from benchmarks.speed.live import CHANNEL
from benchmarks.speed.material import PACE, Material
from benchmarks.speed.processes import NETWORK, last_id, run
from unbraid.archive import Archive, ChannelName, fulltext
from unbraid.archive.encoding import DAY, LATEST, seconds_of
from unbraid.ingest.edits.faq_groups import FaqRegrouping

COPIES = 34
_DAY = 86_400
WEEK = 7 * _DAY

_IDS = {
    "lines": ("id", "parent", "thread"),
    "vectors": ("id",),
    "topics": ("id", "thread"),
    "threads": ("id", "question", "answer", "first_answer", "outcome"),
    "days": ("first_id", "last_id"),
}
"""The tables that are copied, and their columns that hold a line's id."""


def small_and_large(material: Material, folder: Path, count: int) -> tuple[Path, Path]:
    """Those that the folder has already are only brought up to now."""
    small, large, log = folder / "small.db", folder / "large.db", folder / "chat.log"
    if not small.exists():
        material.write_log(log, count, end=time.time() - _DAY)
        run("import", log, "--archive", small, "--channel", CHANNEL)
        run("refine", "--archive", small)
    if not large.exists():
        _repeat(small, large)
    for archive in (small, large):
        silence = min(WEEK, time.time() - seconds_of(last_position(archive)) - PACE)
        if material.write_log(log, min(count, int(silence // PACE))):
            run("import", log, "--archive", archive, "--channel", CHANNEL)
        with Archive.open(archive) as opened:  # As `unbraid refine` and the bot do.
            FaqRegrouping(ChannelName(NETWORK, CHANNEL), refines=True).run(opened)
    return small, large


def last_position(archive: Path) -> int:
    with closing(sqlite3.connect(archive)) as database:
        return int(database.execute("SELECT max(last_at) FROM days").fetchone()[0])


def _repeat(small: Path, large: Path) -> None:
    """Indexes and triggers are set aside meanwhile: the triggers' totals are copied as they are."""
    Archive.open(large, create=True).close()
    with closing(sqlite3.connect(large)) as database, database:
        database.create_function("indexed_text", 1, fulltext.indexed)
        database.execute("ATTACH ? AS small", [str(small)])
        set_aside = database.execute(
            "SELECT type, name, sql FROM main.sqlite_master"
            " WHERE type IN ('index', 'trigger') AND sql IS NOT NULL"
        ).fetchall()
        for kind, name, _ in set_aside:
            database.execute(f"DROP {kind} main.{name}")
        for table in ("networks", "channels"):
            database.execute(f"INSERT INTO main.{table} SELECT * FROM small.{table}")
        [days] = database.execute("SELECT max(day) - min(day) + 1 FROM small.days").fetchone()
        for copy in range(COPIES):
            for table in _IDS:
                _copy(database, table, copy * last_id(small), (copy + 1 - COPIES) * days)
        database.execute(
            "INSERT INTO main.line_index (rowid, text) SELECT ? + id, indexed_text(text)"
            " FROM main.lines WHERE kind < 3 AND command = 0 ORDER BY id",
            [fulltext.row_of(1, 0)],
        )
        database.execute("UPDATE main.sqlite_sequence SET seq = (SELECT max(id) FROM main.lines)")
        never_ending = (last_position(small) + 1, LATEST)
        database.execute("INSERT INTO main.unrefined VALUES (1, ?, ?)", never_ending)
        for _, _, sql in set_aside:
            database.execute(sql)


def _copy(database: sqlite3.Connection, table: str, ids: int, days: int) -> None:
    """Add the small archive's rows, with their ids and their times moved on by so much."""

    def each_moved(column: str) -> str:
        return f'(SELECT json_group_array(value + {ids}) FROM json_each(threads."{column}"))'

    moved = {name: f"{name} + {ids}" for name in _IDS[table]} | {
        "at": f"at + {days * DAY}",
        "last_at": f"last_at + {days * DAY}",
        "day": f"day + {days}",
        "key": each_moved("key"),
        "gist": f"iif(gist = 'null', gist, {each_moved('gist')})",
    }
    columns = [row[1] for row in database.execute(f"PRAGMA main.table_info({table})")]
    values = ", ".join(moved.get(name, f'"{name}"') for name in columns)
    database.execute(f"INSERT INTO main.{table} SELECT {values} FROM small.{table}")
