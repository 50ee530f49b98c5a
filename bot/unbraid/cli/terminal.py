"""Printing other people's words so that a terminal shows them, and obeys none of them."""

import io
import json
import re
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from unbraid.text.formatting import strip_formatting

if TYPE_CHECKING:
    from rich.console import Console

_BREAKS = re.compile(r"[\t-\r\x85\u2028\u2029]")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """One line with no IRC colours, escape codes, control characters or direction overrides."""
    return _CONTROLS.sub("\ufffd", _BREAKS.sub(" ", strip_formatting(text)))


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
