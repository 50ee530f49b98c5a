"""`unbraid import`."""

from contextlib import ExitStack
from datetime import date, tzinfo
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import msgspec

from unbraid import config
from unbraid.archive import Archive
from unbraid.cli.options import (
    archive_option,
    config_option,
    date_option,
    encoding_option,
    json_option,
    zone_option,
)
from unbraid.cli.scope import blaming_damage
from unbraid.cli.terminal import harmless, print_json, progress_bar
from unbraid.ingest.edits.refine import awaiting, count_lines
from unbraid.ingest.edits.retag import retag
from unbraid.ingest.imports.files import FileImport, FileReport, Hints


@click.command("import")
@click.argument(
    "paths", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True, path_type=Path)
)
@config_option
@archive_option
@click.option("--network", metavar="NAME", help="[default: the path's, or the archive's only one]")
@click.option("--channel", metavar="'#NAME'", help="[default: the path's or the log's own]")
@zone_option
@date_option
@encoding_option
@click.option(
    "--closed/--open",
    default=None,
    help="Say that the channel was, or was not, invite-only or keyed throughout.",
)
@click.option("--dry-run", is_flag=True, help="Count what would be added, and write nothing.")
@json_option
def import_logs(
    paths: tuple[Path, ...],
    config_path: Path | None,
    archive_path: Path | None,
    network: str | None,
    channel: str | None,
    zone: tzinfo | None,
    day: date | None,
    encoding: str | None,
    closed: bool | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Add logs to the archive: files, folders, .gz, or - for standard input.

    Nothing is added twice, so it is safe to stop it and run it again.
    """
    settings = config.load(config_path)
    path = archive_path or settings.archive
    reports = []
    with ExitStack() as stack:
        if dry_run and not path.exists():
            path = Path(stack.enter_context(TemporaryDirectory()), path.name)
        archive = stack.enter_context(Archive.open(path, create=True))
        stack.enter_context(blaming_damage(archive))
        hints = Hints(network, channel, zone, day, closed, encoding)
        job = FileImport(archive, settings, paths, hints, dry_run)
        with progress_bar("Importing", job.size) as advance:
            for report in job.run(advance):
                reports.append(report)
                if as_json:
                    print_json([msgspec.to_builtins(report)])
                else:
                    print(harmless(_describe(report)))
        for name in [] if dry_run else job.channels:
            with progress_bar("Threading what was filled in", None) as advance:
                retag(archive, name, settings, everything=False, progress=advance)
        unrefined = 0 if dry_run or as_json else count_lines(awaiting(archive, settings))
    if not as_json and (len(reports) > 1 or dry_run):
        print(f"In all: {_counts(reports)}." + (" Nothing was written." if dry_run else ""))
    if unrefined and any(report.new for report in reports):
        print(f"{unrefined:,} lines await refining: the bot does that, or run `unbraid refine`.")
    _fail_if_needed(reports)


def _describe(report: FileReport) -> str:
    if report.passed_over:
        return f"passed over: {report.passed_over}"
    if report.error and not report.format:
        return f"not imported: {report.file}"
    about = [report.format, report.channel and f"{report.channel} on {report.network}"]
    about.append(report.zone and f"times taken as {report.zone}")
    parts = [f"{report.file} ({', '.join(filter(None, about))}): {_counts([report])}"]
    if report.first_unread:
        number, row = report.first_unread
        parts.append(f"first unread is line {number}: {row[:200]}")
    parts += report.warnings
    if report.closed:
        parts.append(f"{report.closed} are marked as said in an invite-only or keyed channel")
    if report.clock_behind:
        way = "behind" if report.clock_behind > 0 else "ahead of"
        minutes = abs(report.clock_behind) / 60
        parts.append(f"its clock is {minutes:.0f} min {way} the archive's lines; is --tz right?")
    if report.corrections_left_out:
        parts.append(f"{report.corrections_left_out} corrections left out: the channel was not new")
    return "; ".join(parts)


def _counts(reports: list[FileReport]) -> str:
    totals = {
        what: sum(getattr(report, what) for report in reports)
        for what in ("new", "duplicate", "unread", "withheld", "skipped")
    }
    always = ("new", "duplicate", "unread")
    return ", ".join(f"{n} {what}" for what, n in totals.items() if n or what in always)


def _fail_if_needed(reports: list[FileReport]) -> None:
    errors = [report.error for report in reports if report.error]
    if not errors and all(report.passed_over for report in reports):
        errors = ["found no channel's log there"]
    for error in errors:
        click.echo(f"Error: {harmless(error)}", err=True)
    if errors:
        raise SystemExit(1)
