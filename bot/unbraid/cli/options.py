"""The options that several commands share."""

import re
from collections.abc import Sequence
from datetime import date, datetime, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo

import click

from unbraid.config import Algorithms

FILE = click.Path(dir_okay=False, path_type=Path)
AlgorithmOption = tuple[str, str, str]
"""An algorithm's name, the name of one of its options, and the value."""


def _zone(_context: click.Context, _option: click.Parameter, name: str | None) -> tzinfo | None:
    if name is None:
        return None
    try:
        return (
            datetime.strptime(name, "%z").tzinfo if name.startswith(("+", "-")) else ZoneInfo(name)
        )
    except (KeyError, ValueError, OSError):
        raise click.BadParameter(f"{name!r} is not a zone like Europe/Berlin or +02:00") from None


def _day(_context: click.Context, _option: click.Parameter, day: datetime | None) -> date | None:
    return day.date() if day else None


def _encoding(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    try:
        "".encode(name or "utf-8")
    except (LookupError, UnicodeError):
        raise click.BadParameter(f"{name!r} is not an encoding like cp1251 or gbk") from None
    return name


def _algorithm_options(
    _context: click.Context, _option: click.Parameter, settings: Sequence[str]
) -> list[AlgorithmOption]:
    options = []
    for setting in settings:
        if not (parts := re.fullmatch(r"([^.=]+)\.([^=]+)=(.*)", setting)):
            raise click.BadParameter(f"{setting!r} is not like sp_nn.m=50")
        options.append((parts[1], parts[2], parts[3]))
    return options


config_option = click.option(
    "--config",
    "config_path",
    type=FILE,
    help="The settings file.  [default: unbraid.toml in your configuration folder]",
)
archive_option = click.option(
    "--archive",
    "archive_path",
    type=FILE,
    help="The archive.  [default: the settings', else archive.db in your data folder]",
)
folders_argument = click.argument(
    "folders",
    metavar="DIR...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
zone_option = click.option(
    "--tz",
    "zone",
    metavar="ZONE",
    callback=_zone,
    help="The zone of times that name none, like Europe/Berlin or +02:00.  [default: UTC]",
)
date_option = click.option(
    "--date",
    "day",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    callback=_day,
    help="The day on which a log starts, if it does not say.",
)
encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    callback=_encoding,
    help="The encoding of a log that is not in UTF-8, like cp1251 or iso2022_jp.",
)
tagger_option = click.option(
    "--tagger",
    metavar="NAME",
    help="What threads the lines: sp_rank, sp_b, sp_wc, sp_nn, sp_wnn, sp_lf or a plugin. "
    "It then works alone, with no refining.",
)
detectors_option = click.option(
    "--detector",
    "detectors",
    metavar="NAME",
    multiple=True,
    help="What finds topics: blend, pause, texttiling, lsa, optimal or a plugin. Repeatable.",
)
algorithm_options = click.option(
    "--option",
    "options",
    metavar="ALGORITHM.NAME=VALUE",
    multiple=True,
    callback=_algorithm_options,
    help="Set an algorithm's option, like sp_nn.m=50. Repeatable.",
)


def choose_algorithms(
    configured: Algorithms,
    tagger: str | None,
    detectors: Sequence[str],
    options: Sequence[AlgorithmOption],
) -> Algorithms:
    """The configured algorithms, overridden by `--tagger`, `--detector` and `--option`."""
    refine = configured.refine and not (tagger or any(o[0] == configured.tagger for o in options))
    tagger, detectors = tagger or configured.tagger, tuple(detectors) or configured.detectors
    merged = {name: dict(values) for name, values in configured.options.items()}
    for algorithm, name, value in options:
        if algorithm not in (tagger, *detectors):
            in_use = ", ".join((tagger, *detectors))
            raise click.UsageError(f"--option names {algorithm!r}, but in use are {in_use}")
        merged.setdefault(algorithm, {})[name] = value
    return Algorithms(tagger=tagger, detector=detectors, options=merged, refine=refine)
