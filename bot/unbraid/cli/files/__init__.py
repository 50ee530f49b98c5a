"""`tag`, `topics`, `digest` and `recap`: the bot's pipeline, run on a log file with no archive."""

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, tzinfo
from pathlib import Path
from typing import Any

import click

from unbraid import config
from unbraid.cli.files import for_programs
from unbraid.cli.files.for_people import Printer
from unbraid.cli.files.replay import WholeTopic, as_the_bot_hears, whole_topics
from unbraid.cli.options import (
    FILE,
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
from unbraid.config import Algorithms
from unbraid.digest.recap import recap as choose
from unbraid.encoder import Encoder, EncoderUnavailableError, load_encoder
from unbraid.evaluation import plots
from unbraid.logs import Log, in_order, open_log
from unbraid.model import Line
from unbraid.whole_log import tagged_lines, whole_threads


@dataclass(frozen=True)
class _OpenLog:
    """A log's lines, the algorithms chosen for its channel, and a printer for its times."""

    lines: Iterable[Line]
    algorithms: Algorithms
    encoder_folder: Path | None
    printer: Printer

    def encoder(self) -> Encoder | None:
        """The encoder, if the threads are to be refined and it can be had."""
        try:
            return load_encoder(self.encoder_folder) if self.algorithms.refines else None
        except EncoderUnavailableError as error:
            click.echo(f"Note: these threads are not refined: {harmless(str(error))}", err=True)
            return None


def _log_command(command: Callable[..., None]) -> click.Command:
    """Adds the argument and options that these commands share, and passes an `_OpenLog` first."""

    @click.command(
        epilog="LOG is a client's log or an export, gzipped or not; - is standard input."
    )
    @click.argument("path", metavar="LOG", type=click.Path(allow_dash=True, path_type=Path))
    @tagger_option
    @algorithm_options
    @zone_option
    @date_option
    @encoding_option
    @config_option
    @json_option
    @functools.wraps(command)
    def opening(
        path: Path,
        zone: tzinfo | None,
        day: date | None,
        encoding: str | None,
        config_path: Path | None,
        tagger: str | None,
        options: Sequence[AlgorithmOption],
        detectors: Sequence[str] = (),
        **rest: Any,
    ) -> None:
        settings = config.load(config_path)
        with open_log(path, zone=zone, day=day, encoding=encoding, need_date=False) as log:
            configured = settings.defaults
            if isinstance(log, Log) and log.network and log.channel:
                configured = settings.channel(log.network, log.channel)
            lines = as_the_bot_hears(in_order(log.lines()), configured)
            algorithms = choose_algorithms(configured, tagger, detectors, options)
            printer = Printer(zone or UTC, log.dated)
            command(_OpenLog(lines, algorithms, settings.encoder, printer), **rest)
        for warning in log.tally.warnings.values():
            click.echo(f"Warning: {warning}.", err=True)
        if log.tally.first_unread:
            number, row = log.tally.first_unread
            click.echo(
                f"Warning: {log.tally.unread} of the log's lines could not be read. "
                f"The first is line {number}: {harmless(row[:100])}",
                err=True,
            )

    return opening


@_log_command
def tag(log: _OpenLog, as_json: bool) -> None:
    """Print a log with each line's thread."""
    batches = tagged_lines(log.lines, log.algorithms, log.encoder())
    if as_json:
        print_json(for_programs.tags(batches))
    else:
        log.printer.tags(batches)


@_log_command
@detectors_option
@click.option(
    "--plot",
    type=FILE,
    help="Also draw the similarity curve and its boundaries, as .png, .svg or .pdf.",
)
def topics(log: _OpenLog, as_json: bool, plot: Path | None) -> None:
    """Print where a log's topic changes."""
    found = _plotted(log, plot) if plot else whole_topics(log.lines, log.algorithms)
    if as_json:
        print_json(map(for_programs.topic, found))
    else:
        log.printer.topics(found)


@_log_command
def digest(log: _OpenLog, as_json: bool) -> None:
    """Print what each thread of a log asked, and what came of it."""
    threads = whole_threads(log.lines, log.algorithms, log.encoder())
    if as_json:
        print_json(map(for_programs.digest, threads))
    else:
        log.printer.digests(threads)


@_log_command
@click.option(
    "--lines",
    "budget",
    type=click.IntRange(1),
    default=20,
    show_default=True,
    help="Quote at most this many lines.",
)
def recap(log: _OpenLog, as_json: bool, budget: int) -> None:
    """Print what someone who missed a log would want to know."""
    threads = list(whole_threads(log.lines, log.algorithms, log.encoder()))
    said = {whole.digest.thread: whole.lines for whole in threads}
    found = choose((whole.digest for whole in threads), lambda _: said, budget)
    if as_json:
        print_json(for_programs.recap(found))
    else:
        log.printer.recap(found)


def _plotted(log: _OpenLog, path: Path) -> Iterable[WholeTopic]:
    plots.check(path)
    lines = list(log.lines)
    found = list(whole_topics(lines, log.algorithms))
    plots.plot_topics(lines, [each.topic.first_line for each in found], log.algorithms, path)
    return found
