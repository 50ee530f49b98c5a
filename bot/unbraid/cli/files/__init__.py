"""`tag`, `topics`, `digest` and `recap`: the bot's pipeline, run on a log file with no archive."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from unbraid.cli.options import (
    AlgorithmOption,
    algorithm_options,
    choose_algorithms,
    config_option,
    date_option,
    detectors_option,
    encoding_option,
    json_option,
    tagger_option,
    zone_option,
)
from unbraid.cli.terminal import harmless, print_json

if TYPE_CHECKING:
    from unbraid.cli.files.for_people import Printer
    from unbraid.cli.files.replay import WholeTopic
    from unbraid.config import Algorithms
    from unbraid.encoder import Encoder
    from unbraid.model import Line


def _log_command(function: Any) -> click.Command:
    """A command with the argument and options that `_opened` takes, and `--json`."""
    for decorate in (
        json_option,
        config_option,
        encoding_option,
        date_option,
        zone_option,
        algorithm_options,
        tagger_option,
        click.argument("path", metavar="LOG", type=click.Path(allow_dash=True, path_type=Path)),
    ):
        function = decorate(function)
    epilog = "LOG is a client's log or an export, gzipped or not; - is standard input."
    return click.command(epilog=epilog)(function)


@_log_command
def tag(as_json: bool, **given: Any) -> None:
    """Print a log with each line's thread."""
    from unbraid.cli.files import for_programs
    from unbraid.whole_log import tagged_lines

    with _opened(**given) as (printer, lines, algorithms):
        batches = tagged_lines(lines, algorithms, _encoder(algorithms, given["config_path"]))
        if as_json:
            print_json(for_programs.tags(batches))
        else:
            printer.tags(batches)


@_log_command
@detectors_option
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also draw the similarity curve and its boundaries, as .png, .svg or .pdf.",
)
def topics(as_json: bool, plot: Path | None, **given: Any) -> None:
    """Print where a log's topic changes."""
    from unbraid.cli.files import for_programs, replay

    with _opened(**given) as (printer, lines, algorithms):
        found = (
            _plotted(list(lines), algorithms, plot)
            if plot
            else replay.whole_topics(lines, algorithms)
        )
        if as_json:
            print_json(map(for_programs.topic, found))
        else:
            printer.topics(found)


@_log_command
def digest(as_json: bool, **given: Any) -> None:
    """Print what each thread of a log asked, and what came of it."""
    from unbraid.cli.files import for_programs
    from unbraid.whole_log import whole_threads

    with _opened(**given) as (printer, lines, algorithms):
        threads = whole_threads(lines, algorithms, _encoder(algorithms, given["config_path"]))
        if as_json:
            print_json(map(for_programs.digest, threads))
        else:
            printer.digests(threads)


@_log_command
@click.option(
    "--lines",
    "budget",
    type=click.IntRange(1),
    default=20,
    show_default=True,
    help="Quote at most this many lines.",
)
def recap(as_json: bool, budget: int, **given: Any) -> None:
    """Print what someone who missed a log would want to know."""
    from unbraid.cli.files import for_programs
    from unbraid.digest.recap import recap as choose
    from unbraid.whole_log import whole_threads

    with _opened(**given) as (printer, lines, algorithms):
        threads = list(whole_threads(lines, algorithms, _encoder(algorithms, given["config_path"])))
        said = {whole.digest.thread: whole.lines for whole in threads}
        found = choose((whole.digest for whole in threads), lambda _: said, budget)
        if as_json:
            print_json(for_programs.recap(found))
        else:
            printer.recap(found)


def _encoder(algorithms: "Algorithms", config_path: Path | None) -> "Encoder | None":
    """The encoder, if the threads are to be refined and it can be had."""
    from unbraid import config
    from unbraid.encoder import EncoderUnavailableError, load_encoder

    try:
        return load_encoder(config.load(config_path).encoder) if algorithms.refines else None
    except EncoderUnavailableError as error:
        click.echo(f"Note: these threads are not refined: {harmless(str(error))}", err=True)
        return None


def _plotted(lines: list["Line"], algorithms: "Algorithms", path: Path) -> Iterable["WholeTopic"]:
    from unbraid.cli.files.replay import whole_topics
    from unbraid.evaluation import plots

    plots.check(path)
    found = list(whole_topics(lines, algorithms))
    plots.plot_topics(lines, [each.topic.first_line for each in found], algorithms, path)
    return found


@contextmanager
def _opened(
    path: Path,
    zone: tzinfo | None,
    day: date | None,
    encoding: str | None,
    config_path: Path | None,
    tagger: str | None,
    options: Sequence[AlgorithmOption],
    detectors: Sequence[str] = (),
) -> Iterator[tuple["Printer", Iterable["Line"], "Algorithms"]]:
    """A printer for the log, its lines, and the algorithms chosen for its channel."""
    from unbraid import config
    from unbraid.cli.files.for_people import Printer
    from unbraid.cli.files.replay import as_the_bot_hears
    from unbraid.logs import Log, in_order, open_log

    settings = config.load(config_path)
    with open_log(path, zone=zone, day=day, encoding=encoding, need_date=False) as log:
        configured = settings.defaults
        if isinstance(log, Log) and log.network and log.channel:
            configured = settings.channel(log.network, log.channel)
        lines = as_the_bot_hears(in_order(log.lines()), configured)
        algorithms = choose_algorithms(configured, tagger, detectors, options)
        yield Printer(zone or UTC, log.dated), lines, algorithms
    for warning in log.tally.warnings.values():
        click.echo(f"Warning: {warning}.", err=True)
    if log.tally.first_unread:
        number, row = log.tally.first_unread
        click.echo(
            f"Warning: {log.tally.unread} of the log's lines could not be read. "
            f"The first is line {number}: {harmless(row[:100])}",
            err=True,
        )


COMMANDS = [tag, topics, digest, recap]
