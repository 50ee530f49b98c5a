"""`unbraid export`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import click

from unbraid.archive.new_file import new_file
from unbraid.cli.export import formats, labels
from unbraid.cli.scope import Scope, stopping_cleanly, with_scope, with_span
from unbraid.errors import UnbraidError
from unbraid.ingest.imports.exporter import records
from unbraid.text.spans import Span

_BY_ENDING = {".md": "markdown", ".csv": "csv"}


@click.command()
@with_scope
@with_span
@click.option(
    "--format",
    "shape",
    type=click.Choice(["jsonl", "markdown", "csv", "labels"]),
    help="labels: corrected threads, for `unbraid train`.  [default: by --output, else jsonl]",
)
@click.option("--json", "shape", flag_value="jsonl", help="The same as --format jsonl.")
@click.option(
    "--output", "-o", type=click.Path(path_type=Path), help="A new file; for labels, a folder."
)
@click.option(
    "--shareable", is_flag=True, help="Leave out invite-only and keyed periods, and all but lines."
)
def export(
    scope: Scope, span: Span, shape: str | None, output: Path | None, shareable: bool
) -> None:
    """Write the archive out. JSON Lines can be imported again, whole."""
    shape = shape or _BY_ENDING.get(output.suffix.lower() if output else "", "jsonl")
    names = scope.channels()
    with scope.archive.reading() as store:
        readers = [store.reader(name, "none" if shareable else "all") for name in names]
        if shape == "labels":
            if output is None:
                raise click.UsageError("labels need a folder: give --output")
            for file, text in labels.files(store, readers, span):
                with _opened(output / file) as out:
                    out.write(text)
            return
        with _opened(output) as out:
            if shape == "jsonl":
                formats.write_jsonl(out, records(store, names, span, shareable))
            else:
                write = formats.write_csv if shape == "csv" else formats.write_markdown
                write(out, readers, span)
            out.flush()


@contextmanager
def _opened(path: Path | None) -> Iterator[TextIO]:
    """Standard output, or a new private file. It replaces none, as that might be the archive."""
    if path is None or path == Path("-"):
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
        yield sys.stdout
        return
    if path.suffix == ".gz":
        raise UnbraidError("to compress an export, pipe it: unbraid export | gzip > FILE")
    if path.exists():
        raise UnbraidError(f"{path} exists already")
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        stopping_cleanly(),
        new_file(path) as partial,
        partial.open("w", encoding="utf-8", newline="") as file,
    ):
        yield file
