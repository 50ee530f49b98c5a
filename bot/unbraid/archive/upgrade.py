"""Creating an archive, and bringing an older one up to date."""

import glob
import os
import time
from pathlib import Path

from sqlalchemy import Connection, column, func, inspect, select, table

import unbraid_migrations
from unbraid.archive.encoding import APPLICATION_ID
from unbraid.errors import UnbraidError

SCRIPTS = Path(unbraid_migrations.__file__).parent
BACKUP_DAYS = 14


def revision_of(connection: Connection, path: Path) -> str | None:
    """The archive's format, or None for an empty database. Any other file is refused."""
    tables = inspect(connection).get_table_names() + inspect(connection).get_view_names()
    is_ours = connection.exec_driver_sql("PRAGMA application_id").scalar() == APPLICATION_ID
    if is_ours and "alembic_version" in tables:
        versions = table("alembic_version", column("version_num"))
        return str(connection.scalar(select(func.max(versions.c.version_num))))
    if tables:
        raise UnbraidError(f"{path} is some other program's database, not an unbraid archive")
    return None


def refuse_unknown(revision: str, path: Path) -> None:
    from alembic.script import ScriptDirectory  # slow to import, and seldom needed

    if revision not in {script.revision for script in ScriptDirectory(SCRIPTS).walk_revisions()}:
        raise UnbraidError(
            f"{path} has format {revision}, from a newer unbraid; upgrade unbraid to open it"
        )


def migrate(connection: Connection) -> None:
    """Apply the missing migrations inside the caller's transaction."""
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    command.upgrade(settings, "head")
    connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")


def backup_path(path: Path, revision: str) -> Path:
    return path.with_name(f"{path.name}.format-{revision}.backup")


def delete_backups(path: Path, older_than_days: float = 0) -> None:
    """Delete the copies that migrations made of an archive. They would keep what is erased."""
    for backup in path.parent.glob(f"{glob.escape(path.name)}.format-*.backup"):
        is_old = backup.stat().st_mtime < time.time() - older_than_days * 86_400
        if (is_old or not older_than_days) and os.access(path.parent, os.W_OK):
            backup.unlink(missing_ok=True)
