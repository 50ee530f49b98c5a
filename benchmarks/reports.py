"""How much of each labelled week its report has, and how fit its quotes are.

POOL is the corpus's everyday-pool, and the labels are those of labels/weeks/.
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

import click
import msgspec

from unbraid.archive import Archive, ChannelName, ChannelReader
from unbraid.config import Settings
from unbraid.encoder import load_encoder
from unbraid.evaluation.digest_measures import percent
from unbraid.ingest.edits.refine_all import refine_all
from unbraid.ingest.imports.importer import Importer
from unbraid.ingest.recorder import Outcome
from unbraid.logs import read_lines
from unbraid.model import Line
from unbraid.reports.report import report_of
from unbraid.text.spans import Span

LABELS = Path(__file__).parents[1] / "labels/weeks"
NETWORK = "n"
WEEK = 7 * 86_400
TOP, BELONGS = 3, 2
UNFIT, GOOD = 0, 2


class Matter(msgspec.Struct):
    rank: int
    spans: list[tuple[int, int]]

    def has(self, line: int) -> bool:
        return any(first <= line <= last for first, last in self.spans)


class Ratings(msgspec.Struct):
    subject: int
    following: dict[int, int]


def labels_of(week: str, ending: str, kind: type) -> list:
    return msgspec.json.Decoder(kind).decode_lines((LABELS / f"{week}.{ending}").read_bytes())


def items_of(reader: ChannelReader, monday: str, log: Sequence[Line]) -> Iterator[list[int]]:
    """Each thread in the report, as the log's numbers of its quotes, or else of its first line."""
    numbers = {(line.at // 60, line.text): line.id for line in log}
    start = datetime.fromisoformat(monday).replace(tzinfo=UTC).timestamp()
    for section in report_of(reader, Span(start, start + WEEK)).sections:
        for bullet in (bullet for bullet in section.bullets if bullet.thread):
            shown = [quote.line.id for quote in bullet.best()] or [bullet.thread]
            stored = (reader.entry(line).line for line in shown)
            yield [numbers[line.at // 60, line.text] for line in stored]


def verdicts(week: str, items: Sequence[Sequence[int]]) -> Iterator[tuple[str, bool]]:
    matters = labels_of(week, "matters", Matter)
    for matter in (matter for matter in matters if matter.rank >= BELONGS):
        measure = "top matters" if matter.rank == TOP else "other matters"
        yield measure, any(matter.has(item[0]) for item in items)
    rated = {each.subject: each.following for each in labels_of(week, "quotes", Ratings)}
    for subject, *following in items:
        yield "items on a matter", any(matter.has(subject) for matter in matters)
        yield "items with a following line", bool(following)
        for rating in (rated.get(subject, {}).get(line) for line in following):
            yield "following lines that are rated", rating is not None
            if rating is not None:
                yield "good following lines", rating >= GOOD
                yield "unfit following lines", rating == UNFIT


def fill(archive: Archive, logs: Mapping[str, Sequence[Line]]) -> None:
    importer = Importer(archive, Settings())
    for channel, lines in logs.items():
        importer.add_log(ChannelName(NETWORK, f"#{channel}"), lines, Outcome())
    refine_all(archive, Settings(), archive.channels(), load_encoder(), cores=None)


@click.command(help=__doc__)
@click.argument("pool", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--archive", "kept", type=Path, help="Keep the archive here, or use the one here.")
def main(pool: Path, kept: Path | None) -> None:
    weeks = sorted(file.stem for file in LABELS.glob("*.matters"))
    channels = sorted({week.partition(".")[0] for week in weeks})
    logs = {name: list(read_lines(next(pool.glob(f"{name}.*.log.gz")))) for name in channels}
    found = defaultdict(list)
    with (
        tempfile.TemporaryDirectory() as folder,
        Archive.open(kept or Path(folder) / "archive.db", create=True) as archive,
    ):
        if not archive.channels():
            fill(archive, logs)
        for week in weeks:
            channel, monday = week.split(".")
            with archive.reader(NETWORK, f"#{channel}", seconds=None) as reader:
                items = list(items_of(reader, monday, logs[channel]))
            for measure, holds in verdicts(week, items):
                found[measure].append(holds)
    for measure, each in found.items():
        click.echo(f"{measure}: {percent(each):.0f}% of {len(each):,}")


if __name__ == "__main__":
    main()
