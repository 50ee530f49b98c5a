"""Logs and their labels. Here every line is known by its number in the file, counted from 1."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from scipy.cluster.hierarchy import DisjointSet

from unbraid.errors import UnbraidError
from unbraid.evaluation.communities import channel_of, community_of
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
    title: str = ""
    key: tuple[int, ...] = ()
    """The lines that give its point."""
    worth: int | None = None
    """To a regular who was away: 0 for nothing, up to 2 if they would be sorry to miss it."""
    outcome: tuple[int, ...] | None = None
    """The lines that say how it ended. None where that was not labelled."""
    post: int | None = None
    """Its place in a weekly report: 0 for none, up to 3 among the week's top matters."""
    subject: tuple[int, ...] | None = None
    """The lines that say by themselves what it is about. None where that was not labelled."""
    ending: tuple[int, ...] = ()
    """The lines that tell how it came out, to someone who has read only its subject."""
    good: tuple[int, ...] = ()
    """The other lines that make sense after its subject, and add to it."""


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

    @property
    def channel(self) -> str:
        return channel_of(self.name)

    @property
    def community(self) -> str:
        return community_of(self.channel)

    def threads(self) -> dict[int, int]:
        """The true thread of each labelled line, known by the first line that it is linked to."""
        links = sorted(self.links or ())
        parts = DisjointSet(line for link in links for line in link)
        for link in links:
            parts.merge(*link)
        first = {line: min(part) for part in parts.subsets() for line in part}
        return {reply: first[reply] for reply in sorted(reply for _, reply in links)}


class _Extent(Struct, frozen=True):
    """Where a log's text is: a whole file, or a stretch of it."""

    file: Path
    first: int = 1
    count: int | None = None


def load(folders: Iterable[Path], *, labelled_only: bool = False) -> list[LabelledLog]:
    """Every log in the folders. Labels with no log beside them go to its namesake in another.

    A folder's `stretches.tsv` names further logs, which are cut from files in any of the folders.
    """
    files = [file for folder in folders for file in sorted(folder.resolve().glob("*"))]
    sources = _sources(files)
    if not sources:
        raise UnbraidError("found no logs: expected NAME.log, NAME.raw.txt or NAME.ascii.txt")

    labels: dict[Path, dict[str, Any]] = defaultdict(dict)
    for ending, kind in _LABEL_ENDINGS.items():
        for file in (file for file in files if file.name.endswith(ending)):
            stem = _stem(file, ending)
            owners = [stem] if stem in sources else [s for s in sources if s.name == stem.name]
            if len(owners) != 1:
                raise UnbraidError(
                    f"{file} labels {stem.name}, but {len(owners)} logs have that name"
                )
            labels[owners[0]][kind] = _read_rows(file, kind)
    read = cache(_on_record)
    return [
        LabelledLog(stem.name, _cut(read(source.file), source), **labels[stem])
        for stem, source in sources.items()
        if stem in labels or not labelled_only
    ]


def _sources(files: list[Path]) -> dict[Path, _Extent]:
    """Where each log's text is, by its path without the ending."""
    sources = {
        _stem(file, ending): _Extent(file)
        for ending in _LOG_ENDINGS
        for file in files
        if file.name.endswith(ending)
    }
    by_name = {file.name: file for file in files}
    for table in (file for file in files if file.name == "stretches.tsv"):
        for name, file_name, first, count in _read_rows(table, "stretches"):
            if file_name not in by_name:
                raise UnbraidError(f"{table} cuts a log from {file_name}: give its folder too")
            sources[table.with_name(name)] = _Extent(by_name[file_name], first, count)
    return sources


def _on_record(file: Path) -> list[Line]:
    """What the bot would keep of a log, so that no model learns a password or an `[off]` line."""
    return [censored(line) for line in read_lines(file) if not off_the_record(line.text)]


def _cut(lines: list[Line], source: _Extent) -> list[Line]:
    if source.count is None:
        return lines
    numbers = range(source.first, source.first + source.count)
    return [replace(line, id=line.id - source.first + 1) for line in lines if line.id in numbers]


def _stem(file: Path, ending: str) -> Path:
    return file.with_name(file.name.removesuffix(ending))


def _read_rows(file: Path, kind: str) -> Any:
    parse, gather, example = _LABEL_FORMATS[kind]
    rows = file.read_text("utf-8-sig", errors="replace").split("\n")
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


def _stretch(row: str) -> tuple[str, str, int, int]:
    name, file_name, first, count = row.split("\t")
    return Path(name).name, file_name, _line_number(first), _line_number(count)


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
    "stretches": (_stretch, list, "NAME, FILE, FIRST LINE and LINES, with tabs between"),
    "topics": (_line_number, lambda starts: sorted(set(starts)), "37"),
    "digests": (
        msgspec.json.Decoder(LabelledDigest).decode,
        list,
        '{"thread": 4, "status": "solved", "question": [4], "answer": [9]}',
    ),
}
