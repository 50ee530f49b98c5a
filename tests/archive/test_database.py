"""Opening, refusing and migrating archives."""

import os
import shutil
import sqlite3
import stat
import time
from contextlib import closing
from importlib.resources import files

import pytest
from alembic.script import ScriptDirectory

from tests.archive.invented import HERE, chatter, sql, store, transcript
from unbraid.archive import Archive, database, encoding, schema, upgrade, upkeep
from unbraid.archive.connections import ArchiveError
from unbraid.errors import UnbraidError


def change(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)


def test_the_tables_in_code_are_those_that_the_migrations_make(archive):
    assert ScriptDirectory(upgrade.SCRIPTS).get_current_head() == encoding.REVISION
    for table in schema.metadata.tables.values():
        made = [row[1] for row in sql(archive.path, f"PRAGMA table_info({table.name})")]
        assert made == table.columns.keys()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_the_archive_its_log_and_its_backups_are_the_owners_alone(archive, tmp_path):
    store(archive, chatter(5))
    archive.back_up(tmp_path / "copy.db")
    assert {stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()} == {0o600}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("a shopping list\n" * 99), "not an unbraid archive"),
        (lambda path: change(path, "CREATE TABLE pets (name)"), "some other program's database"),
        (
            lambda path: (
                Archive.open(path, create=True).close(),
                change(path, "UPDATE alembic_version SET version_num = '9999'"),
            ),
            "from a newer unbraid",
        ),
    ],
)
def test_a_file_that_is_not_ours_to_use_is_refused_untouched(tmp_path, spoil, message):
    path = tmp_path / "file.db"
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(UnbraidError, match=message):
        Archive.open(path, create=True)
    assert path.read_bytes() == before


def test_reading_creates_nothing(tmp_path):
    with pytest.raises(UnbraidError, match="no archive at"):
        Archive.open(tmp_path / "typo.db")
    assert not list(tmp_path.iterdir())


def test_a_closed_archive_is_one_whole_file(tmp_path):
    with Archive.open(tmp_path / "a #1?.db", create=True) as archive:
        store(archive, chatter(20))
        assert archive.channels()
    assert [file.name for file in tmp_path.iterdir()] == ["a #1?.db"]


@pytest.fixture
def next_format(archive, tmp_path, monkeypatch):
    """Pretend that a later release has one more migration, with this body."""
    store(archive, chatter(30))

    def release(body):
        scripts = shutil.copytree(files("unbraid_migrations"), tmp_path / "scripts")
        (scripts / "versions/v0003.py").write_text(
            "from alembic import op\nrevision = '0003'\ndown_revision = '0002'\n"
            f"def upgrade():\n    op.execute('CREATE TABLE extra (x)')\n    {body}\n"
        )
        monkeypatch.setattr(upgrade, "SCRIPTS", scripts)
        monkeypatch.setattr(database, "REVISION", "0003")

    return release


def test_a_migration_backs_up_first_and_the_backup_expires(archive, next_format):
    next_format("pass")
    Archive.open(archive.path).close()
    backup = upgrade.backup_path(archive.path, "0002")
    assert sql(archive.path, "SELECT * FROM alembic_version") == [("0003",)]
    assert sql(backup, "SELECT * FROM alembic_version") == [("0002",)]
    assert sql(backup, "SELECT kind, nick, text FROM channel_lines") == transcript(archive)
    long_ago = time.time() - (upgrade.BACKUP_DAYS + 1) * 86_400
    os.utime(backup, (long_ago, long_ago))
    Archive.open(archive.path).close()
    assert not backup.exists()


def test_a_migration_that_fails_changes_nothing(archive, next_format):
    next_format("op.execute('DELETE FROM lines'); 1 / 0")
    with pytest.raises(ZeroDivisionError):
        Archive.open(archive.path)
    assert sql(archive.path, "SELECT name FROM sqlite_master WHERE name = 'extra'") == []
    assert sql(archive.path, "SELECT * FROM alembic_version") == [("0002",)]
    assert len(transcript(archive)) == 30


def test_a_query_past_its_deadline_is_stopped(archive):
    endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT max(x) FROM n"
    with pytest.raises(ArchiveError, match="too long"), archive.connections.reading(0.01) as db:
        db.exec_driver_sql(endless)


def test_an_interrupted_writer_still_leaves_one_whole_file(tmp_path):
    with Archive.open(tmp_path / "a.db", create=True) as archive:
        store(archive, chatter(30))
        with pytest.raises(KeyboardInterrupt), archive.writing():
            raise KeyboardInterrupt
    assert [path.name for path in tmp_path.iterdir()] == ["a.db"]


def test_a_stream_left_half_read_keeps_no_later_reader_in_the_past(archive):
    store(archive, chatter(30))
    with archive.reader("net", "#c") as reader:
        next(stream := reader.stream())
    store(archive, chatter(5, start=2e9))
    with archive.reader("net", "#c") as reader:
        assert reader.count() == 35
    stream.close()


@pytest.mark.parametrize("line", [10**30, -(10**30)])
def test_an_id_past_what_sqlite_holds_is_simply_not_there(archive, line):
    with archive.reader("net", "#c") as reader:
        assert (reader.thread(line), reader.lines_of(line)) == (None, [])
    assert archive.channel_of(line) is None


def test_a_reader_cannot_write(archive):
    with pytest.raises(ArchiveError, match="readonly"), archive.reading() as store:
        store.catalog.add_channel(HERE)


def test_check_finds_what_a_hand_has_broken(tmp_path):
    with Archive.open(tmp_path / "a.db", create=True) as archive:
        store(archive, chatter(30))
        change(archive.path, "DELETE FROM threads")
        assert "in a thread that is missing" in upkeep.check(archive)[0]
