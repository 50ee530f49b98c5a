"""How often search and `!similar` put the wanted thread in the top three.

All of the corpus's #ubuntu logs go into one channel, and labels/queries/ is asked of it.
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

import click
import msgspec

from unbraid.archive import Archive, ChannelName, ChannelReader, Hit, Query
from unbraid.commands.notices import is_strong
from unbraid.config import Settings
from unbraid.ingest.edits.corrections import Editor
from unbraid.ingest.imports.importer import Importer
from unbraid.ingest.recorder import Outcome
from unbraid.logs import open_log
from unbraid.model import Line, Status
from unbraid.text.spans import Span

QUERIES = Path(__file__).parents[1] / "labels/queries"
CHANNEL = ChannelName("corpus", "#ubuntu")
ASKED_FROM = 1.6e9
"""After the last log."""
DAY = 86_400


class Case(msgspec.Struct):
    set: str
    log: str
    line: int
    query: str


def cases(name: str) -> list[Case]:
    return msgspec.json.Decoder(Case).decode_lines((QUERIES / f"{name}.jsonl").read_bytes())


def lines_of(path: Path) -> Iterator[Line]:
    with open_log(path, day=date.fromisoformat(path.name[:10])) as log:
        yield from log.lines()


def fill(archive: Archive, corpus: Path) -> None:
    importer = Importer(archive, Settings())
    for path in sorted(corpus.glob("ubuntu-*/*.log"), key=lambda path: path.name):
        importer.add_log(CHANNEL, lines_of(path), Outcome())


def wanted_line(reader: ChannelReader, corpus: Path, case: Case) -> int:
    """The archive's number for the question that the case was written from."""
    line = next(line for line in lines_of(corpus / f"{case.log}.log") if line.id == case.line)
    nearby = reader.latest(Span(line.at, line.at + 60), nick=line.nick, limit=20)
    return next(entry.line.id for entry in nearby if entry.line.text == line.text)


def rank_of(reader: ChannelReader, line: int, hits: Sequence[Hit]) -> float:
    wanted = reader.thread(line)
    return next((n for n, hit in enumerate(hits, 1) if hit.thread == wanted), float("inf"))


def report(name: str, asked: Sequence[Case], ranks: Sequence[float]) -> None:
    by_set = defaultdict(list)
    for case, rank in zip(asked, ranks, strict=True):
        by_set[case.set].append(rank)
    for part, found in sorted(by_set.items(), reverse=True):
        tops = ", ".join(f"top {n}: {sum(rank <= n for rank in found)}" for n in (1, 3, 10))
        click.echo(f"{name}, {part}: {len(found)} queries; {tops}")


def measure_search(archive: Archive, corpus: Path) -> None:
    asked = cases("search")
    with archive.reader(CHANNEL.network, CHANNEL.channel, seconds=None) as reader:
        found = [reader.search(Query.parse(case.query, ASKED_FROM)) for case in asked]
        wanted = [wanted_line(reader, corpus, case) for case in asked]
        report(
            "search", asked, [rank_of(reader, *pair) for pair in zip(wanted, found, strict=True)]
        )


def measure_similar(archive: Archive, corpus: Path) -> None:
    """First as the digest model left the threads, then with the wanted ones marked by `!solved`."""
    asked = cases("similar")
    questions = [
        Line(n, ASKED_FROM + n * DAY, f"asker{n}", case.query) for n, case in enumerate(asked)
    ]
    Importer(archive, Settings()).add_log(CHANNEL, questions, Outcome())
    with archive.reader(CHANNEL.network, CHANNEL.channel, seconds=None) as reader:
        wanted = [wanted_line(reader, corpus, case) for case in asked]
        stored = reader.entries(Span(ASKED_FROM))
    editor = Editor(archive, CHANNEL, Settings().defaults, "benchmark")
    for entry in stored:
        if entry.tag and entry.tag.parent:  # the tagger is not what is measured here
            editor.split(entry.line.id)
    with archive.reader(CHANNEL.network, CHANNEL.channel, seconds=None) as reader:
        ask_similar(reader, "similar", asked, wanted)
    for line in wanted:
        editor.settle(line, Status.SOLVED)
    with archive.reader(CHANNEL.network, CHANNEL.channel, seconds=None) as reader:
        ask_similar(reader, "similar after !solved", asked, wanted)


def ask_similar(
    reader: ChannelReader, name: str, asked: Sequence[Case], wanted: Sequence[int]
) -> None:
    threads = reader.threads(Span(ASKED_FROM), limit=len(asked))[::-1]
    found = [reader.similar(thread, limit=10) for thread in threads]
    ranks = [rank_of(reader, *pair) for pair in zip(wanted, found, strict=True)]
    report(name, asked, ranks)
    hinted = [rank for rank, hits in zip(ranks, found, strict=True) if hits and is_strong(hits[0])]
    click.echo(f"{name}: {len(hinted)} hints, {hinted.count(1)} of them to the wanted thread")


def count_unwanted(archive: Archive) -> None:
    """Few of the logs' own questions repeat a solved one, so few should be matched."""
    with archive.reader(CHANNEL.network, CHANNEL.channel, seconds=None) as reader:
        unsolved = reader.threads(statuses=[Status.OPEN, Status.ANSWERED], limit=500)
        best = [hit for thread in unsolved for hit in reader.similar(thread, limit=1)]
    hints = sum(map(is_strong, best))
    click.echo(f"the last {len(unsolved)} unsolved questions: {len(best)} matched, {hints} hints")


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(corpus: Path) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Archive.open(Path(folder) / "archive.db", create=True) as archive,
    ):
        fill(archive, corpus)
        measure_search(archive, corpus)
        count_unwanted(archive)
        measure_similar(archive, corpus)


if __name__ == "__main__":
    main()
