"""How `serve --public` lets a bot in another process know that anyone can read the archive.

Each such server locks a file beside the archive. A lock ends with its process, however that ends.
"""

import glob
import secrets
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_NAME = "{archive}-public-{server}.lock"
"""It must fit none of an operator's own files, as taking a lock may empty its file."""
_LOOKING = threading.Lock()
"""A look takes each lock for a moment, and another look must not mistake it for a server."""


@contextmanager
def declared_public(archive: Path) -> Iterator[None]:
    """Raises OSError if the archive's folder cannot be written to."""
    for left in _lock_files(archive):
        # That of a server that was killed.
        with _LOOKING, suppress(OSError), FileLock(left, timeout=0):
            left.unlink()
    # Not the process's id, which is the same in every container.
    path = archive.with_name(_NAME.format(archive=archive.name, server=secrets.token_hex(4)))
    try:
        with FileLock(path):
            yield
    finally:
        path.unlink(missing_ok=True)


def is_served_publicly(archive: Path) -> bool:
    with _LOOKING:
        return any(map(_is_held, _lock_files(archive)))


def _lock_files(archive: Path) -> Iterable[Path]:
    return archive.parent.glob(_NAME.format(archive=glob.escape(archive.name), server="*"))


def _is_held(path: Path) -> bool:
    try:
        with FileLock(path, timeout=0):
            return False
    except OSError:  # It is held, or another user's, which may be.
        return True
