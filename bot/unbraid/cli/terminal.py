"""Printing other people's words so that a terminal shows them, and obeys none of them."""

import io
import json
import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from unbraid.model import Kind, Line
from unbraid.text.formatting import harmless as harmless

if TYPE_CHECKING:
    from rich.console import Console


def console(*, stderr: bool = False) -> "Console":
    """A console on which `[red]` and `:smile:` are only text. Style with `rich.text.Text`."""
    from rich.console import Console  # Slow to import, and no query needs it.

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # On Windows a pipe is not UTF-8.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_json(rows: Iterable[object]) -> None:
    """Print one object a line. It is ASCII, so that it is as harmless as the rest."""
    sys.stdout.writelines(f"{json.dumps(row)}\n" for row in rows)
    # Here click turns a closed pipe into a quiet exit; at shutdown it would be a traceback.
    sys.stdout.flush()


def said(line: Line) -> str:
    """`<ana> hi`, or `* ana waves`."""
    speaker = f"* {line.nick}" if line.kind is Kind.ACTION else f"<{line.nick}>"
    return harmless(f"{speaker} {line.text}")


def print_web_link(link: str, *, token_is_fixed: bool) -> None:
    """A token from the settings is shown only on a terminal, as it would outlast any log of it."""
    if token_is_fixed and not sys.stdout.isatty():
        link = link.partition("?")[0]
    print(f"The web archive is at {link}", flush=True)


@contextmanager
def progress_bar(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yields a function that sets how much is done. The bar shows only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.progress import Progress

    with Progress(console=console(stderr=True), transient=True) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.update(task, completed=done)


class _Formatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        return harmless(super().formatMessage(record))  # Servers' words are in it.


def start_logging(level: int) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("unbraid").setLevel(level)
