"""Logs and their labels. Here every line is known by its number in the file, counted from 1."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from scipy.cluster.hierarchy import DisjointSet

from unbraid.errors import UnbraidError
from unbraid.ingest.filters import censored, off_the_record
from unbraid.logs import read_lines
from unbraid.model import Line, Status

Link = tuple[int, int]
"""A parent and its reply. They are equal where a line starts a thread."""


class LabelledDigest(Struct, frozen=True):
    """What a true thread came to. A digest may quote any of the lines listed."""

    thread: int
    status: Status
    question: tuple[int, ...] = ()
    answer: tuple[int, ...] = ()


class LabelledLog(Struct, frozen=True):
    """A log, with None for each kind of label that it lacks.

    Labels may name lines that are not spoken, or that are not in `lines` at all.
    """

    name: str
    lines: list[Line]
    links: frozenset[Link] | None = None
    topics: list[int] | None = None
    """The line at which each topic after the first starts."""
    digests: list[LabelledDigest] | None = None

    def threads(self) -> dict[int, int]:
        """The true thread of each labelled line, known by the first line that it is linked to."""
        links = sorted(self.links or ())
        parts = DisjointSet(line for link in links for line in link)
        for link in links:
            parts.merge(*link)
        first = {line: min(part) for part in parts.subsets() for line in part}
        return {reply: first[reply] for reply in sorted(reply for _, reply in links)}


def load(folders: Iterable[Path]) -> list[LabelledLog]:
    """Every log in the folders. Labels with no log beside them go to its namesake in another."""
    logs: dict[Path, Path] = {}
    label_files: list[tuple[Path, str, Path]] = []
    for folder in folders:
        files = sorted(folder.resolve().glob("*"))
        for ending in _LOG_ENDINGS:
            logs |= {_stem(file, ending): file for file in files if file.name.endswith(ending)}
        for ending, kind in _LABEL_ENDINGS.items():
            label_files += [(_stem(f, ending), kind, f) for f in files if f.name.endswith(ending)]
    if not logs:
        raise UnbraidError("found no logs: expected NAME.log, NAME.raw.txt or NAME.ascii.txt")

    labels: dict[Path, dict[str, Any]] = defaultdict(dict)
    for stem, kind, file in label_files:
        owners = [stem] if stem in logs else [log for log in logs if log.name == stem.name]
        if len(owners) != 1:
            raise UnbraidError(f"{file} labels {stem.name}, but {len(owners)} logs have that name")
        labels[owners[0]][kind] = _read_labels(file, kind)
    return [LabelledLog(stem.name, _on_record(file), **labels[stem]) for stem, file in logs.items()]


def _on_record(file: Path) -> list[Line]:
    """What the bot would keep of a log, so that no model learns a password or an `[off]` line."""
    return [censored(line) for line in read_lines(file) if not off_the_record(line.text)]


def _stem(file: Path, ending: str) -> Path:
    return file.with_name(file.name.removesuffix(ending))


def _read_labels(file: Path, kind: str) -> object:
    parse, gather, example = _LABEL_FORMATS[kind]
    try:
        rows = file.read_text("utf-8-sig", errors="replace").split("\n")
    except OSError as error:
        raise UnbraidError(f"cannot read {file}: {error.strerror}") from None
    labels = []
    for number, row in enumerate(rows, 1):
        try:
            if row.strip():
                labels.append(parse(row))
        except (ValueError, msgspec.MsgspecError):
            raise UnbraidError(f"{file}, line {number}: expected a row like {example}") from None
    return gather(labels)


def _link(row: str) -> Link:
    # The public corpus counts from 0, and puts the two lines in either order.
    parent, reply = sorted(_line_number(int(field) + 1) for field in row.split()[:2])
    return parent, reply


def _line_number(field: str | int) -> int:
    if int(field) < 1:
        raise ValueError(field)
    return int(field)


# Where a log comes in several forms, the last of them is read.
_LOG_ENDINGS = (".ascii.txt", ".raw.txt", ".log")
_LABEL_ENDINGS = {
    ".annotation.txt": "links",
    ".links": "links",
    ".topics": "topics",
    ".digests": "digests",
}
_LABEL_FORMATS: dict[str, tuple[Callable[[str], Any], Callable[[list[Any]], object], str]] = {
    "links": (_link, frozenset, "12 15 -"),
    "topics": (_line_number, lambda starts: sorted(set(starts)), "37"),
    "digests": (
        msgspec.json.Decoder(LabelledDigest).decode,
        list,
        '{"thread": 4, "status": "solved", "question": [4], "answer": [9]}',
    ),
}
