"""Writing a file so that it appears under its name whole, or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from unbraid.errors import UnbraidError


@contextmanager
def new_file(target: Path) -> Iterator[Path]:
    """Yields an empty file that only its owner can read. If all goes well it becomes `target`."""
    try:
        descriptor, name = tempfile.mkstemp(".partial", f".{target.name}.", target.parent)
        try:
            with os.fdopen(descriptor, "wb") as file:
                yield Path(name)
                os.fsync(file)
            Path(name).replace(target)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise UnbraidError(f"cannot write {target}: {error.strerror}") from None
