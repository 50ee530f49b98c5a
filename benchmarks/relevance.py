"""How often search and `!similar` put the wanted thread in the top three.

One channel holds everyday-train, everyday-pool, ubuntu-train and ubuntu-dev, log after log, and
is refined. The queries are those of labels/queries/, and the titles of labelled threads.
"""

import random
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import msgspec
from msgspec.structs import replace

from unbraid.archive import Archive, ChannelName, ChannelReader, Hit, Query, Thread
from unbraid.commands.notices import is_strong
from unbraid.config import Settings
from unbraid.encoder import load_encoder
from unbraid.evaluation.corpus import LabelledLog, load
from unbraid.ingest.edits.refine_all import refine_all
from unbraid.ingest.imports.importer import Importer
from unbraid.ingest.recorder import Outcome
from unbraid.logs import read_lines
from unbraid.model import Line, Status
from unbraid.text.spans import Span

QUERIES = Path(__file__).parents[1] / "labels/queries"
CHANNEL = ChannelName("corpus", "#all")
START, END = 2e8, 1.7e9
"""Before the first log, and after the last."""
DAY = 86_400
TITLES_IN_A_SET = 300


class Case(msgspec.Struct):
    """A query, and the line of a log whose thread it should find."""

    set: str
    log: str
    line: int
    query: str


def logs_of(corpus: Path) -> list[LabelledLog]:
    """In a fixed random order, each moved to start a day after the one before has ended."""
    logs = load(corpus / name for name in ("everyday-train", "ubuntu-train", "ubuntu-dev"))
    labelled = {(line.at, line.nick, line.text) for log in logs for line in log.lines}
    for path in sorted(corpus.glob("everyday-pool/*.log.gz")):
        rest = [x for x in read_lines(path) if (x.at, x.nick, x.text) not in labelled]
        logs.append(LabelledLog(path.name, rest))
    random.Random(0).shuffle(logs)
    start = START
    for number, log in enumerate(logs):
        moved = [replace(line, at=line.at - log.lines[0].at + start) for line in log.lines]
        logs[number] = replace(log, lines=moved)
        start = max((line.at for line in moved), default=start) + DAY
    return logs


def fill(archive: Archive, logs: Sequence[LabelledLog]) -> None:
    importer = Importer(archive, Settings())
    for log in logs:
        importer.add_log(CHANNEL, log.lines, Outcome())


def written_cases(name: str) -> list[Case]:
    return msgspec.json.Decoder(Case).decode_lines((QUERIES / f"{name}.jsonl").read_bytes())


def title_cases(logs: Sequence[LabelledLog]) -> Iterator[Case]:
    """Titles drawn at random, each to find its thread's question, or else its first key line."""
    titled = [
        (log.name, (digest.question or digest.key)[0], digest.title)
        for log in logs
        for digest in log.digests or ()
        if digest.title and (digest.question or digest.key)
    ]
    for number, drawn in enumerate(random.Random(0).sample(titled, 2 * TITLES_IN_A_SET)):
        yield Case("test" if number % 2 else "tune", *drawn)


def wanted_thread(reader: ChannelReader, logs: Sequence[LabelledLog], case: Case) -> Thread | None:
    log = next(log for log in logs if log.name == Path(case.log).name)
    line = next(line for line in log.lines if line.id == case.line)
    nearby = reader.latest(Span(line.at - 1, line.at + 60), nick=line.nick, limit=50)
    return next((reader.thread(e.line.id) for e in nearby if e.line.text == line.text), None)


def rank_of(wanted: Thread | None, hits: Sequence[Hit]) -> float:
    return next((n for n, hit in enumerate(hits, 1) if hit.thread == wanted), float("inf"))


def report(name: str, cases: Sequence[Case], ranks: Sequence[float]) -> None:
    by_set = defaultdict(list)
    for case, rank in zip(cases, ranks, strict=True):
        by_set[case.set].append(rank)
    for part, found in sorted(by_set.items(), reverse=True):
        shares = (f"top {n}: {sum(r <= n for r in found) / len(found):.0%}" for n in (1, 3, 10))
        click.echo(f"{name}, {part}: {len(found)} queries; {', '.join(shares)}")


def measure_search(reader: ChannelReader, logs: Sequence[LabelledLog]) -> None:
    for name, cases in {"search": written_cases("search"), "titles": [*title_cases(logs)]}.items():
        wanted = (wanted_thread(reader, logs, case) for case in cases)
        found = (reader.search(Query.parse(case.query, END)) for case in cases)
        report(name, cases, list(map(rank_of, wanted, found)))


def measure_similar(reader: ChannelReader, logs: Sequence[LabelledLog]) -> None:
    """Each query stands as the question of a new thread, which has yet to be refined."""
    cases = written_cases("similar")
    questions = (Line(0, END, "newcomer", case.query) for case in cases)
    asked = (Thread(0, END, END, 1, Status.OPEN, "", line, None, None) for line in questions)
    found = [reader.similar(thread, limit=10) for thread in asked]
    ranks = list(map(rank_of, (wanted_thread(reader, logs, case) for case in cases), found))
    report("similar", cases, ranks)
    strong = [rank for rank, hits in zip(ranks, found, strict=True) if hits and is_strong(hits[0])]
    click.echo(f"similar: {len(strong)} strong matches, {strong.count(1)} of them the wanted one")


def count_unwanted(reader: ChannelReader) -> None:
    """Few of the logs' own questions repeat an answered one, so few should be matched."""
    unanswered = reader.threads(statuses=[Status.OPEN], limit=300)
    best = [hit for thread in unanswered for hit in reader.similar(thread, limit=1)]
    strong = sum(map(is_strong, best))
    click.echo(f"the last {len(unanswered)} open questions: {len(best)} matched, {strong} strongly")


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--archive", "kept", type=Path, help="Keep the archive here, for the next run.")
@click.option("--refine/--no-refine", default=True, help="Or take the archive as it is.")
def main(corpus: Path, kept: Path | None, refine: bool) -> None:
    logs = logs_of(corpus)
    with (
        tempfile.TemporaryDirectory() as folder,
        Archive.open(kept or Path(folder) / "archive.db", create=True) as archive,
    ):
        if not archive.channels():
            fill(archive, logs)
        if refine:
            refine_all(archive, Settings(), [CHANNEL], load_encoder())
        with archive.reader(CHANNEL.network, CHANNEL.channel, seconds=None) as reader:
            measure_search(reader, logs)
            measure_similar(reader, logs)
            count_unwanted(reader)


if __name__ == "__main__":
    main()
