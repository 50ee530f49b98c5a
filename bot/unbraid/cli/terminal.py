"""Printing other people's words so that a terminal shows them, and obeys none of them."""

import io
import json
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from unbraid.text.formatting import harmless

if TYPE_CHECKING:
    from rich.console import Console

__all__ = ["console", "harmless", "print_json"]


def console(*, stderr: bool = False) -> "Console":
    """A console on which `[red]` and `:smile:` are only text. Style with `rich.text.Text`."""
    from rich.console import Console

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # On Windows a pipe is not UTF-8.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_json(rows: Iterable[object]) -> None:
    """One object a line. It is ASCII, so that it is as harmless as the rest."""
    sys.stdout.writelines(f"{json.dumps(row)}\n" for row in rows)
    # Here click turns a closed pipe into a quiet exit; at shutdown it would be a traceback.
    sys.stdout.flush()
