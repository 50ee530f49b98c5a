"""`unbraid evaluate` and `unbraid tune`: comparing algorithms on labelled logs."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import click
from msgspec import to_builtins
from rich import box
from rich.markup import escape
from rich.progress import track
from rich.table import Table

from unbraid import config, registry
from unbraid.cli import terminal
from unbraid.cli.options import (
    FILE,
    choose_algorithms,
    config_option,
    folders_argument,
    json_option,
)
from unbraid.config import Algorithms
from unbraid.errors import UnbraidError
from unbraid.evaluation import comparison, corpus, plots
from unbraid.evaluation.comparison import Scores
from unbraid.evaluation.corpus import LabelledLog
from unbraid.evaluation.tuned import Tuned
from unbraid.pipeline import Pipeline
from unbraid.registry import Role
from unbraid.training import tuning
from unbraid.training.tuning import GRIDS

_Item = TypeVar("_Item")

_TITLES = {
    "threads": "Threads",
    "digests": "Digests, on each tagger's threads",
    "topics": "Topics: P, R and F1 within {tolerance} lines; low Pk and WindowDiff are good",
    "agreement": "Agreement: a row's boundaries that are within {tolerance} lines of a column's",
}
_HEADINGS = {
    "shen_f": "Shen F",
    "link_f1": "Link F1",
    "vi": "VI",
    "ari": "ARI",
    "one_to_one": "1-1",
    "exact_f1": "Exact F1",
    "status": "Status",
    "question": "Question",
    "answer": "Answer",
    "open_precision": "Open P",
    "open_recall": "Open R",
    "solved_precision": "Solved P",
    "solved_recall": "Solved R",
    "boundaries": "Found",
    "precision": "P",
    "recall": "R",
    "f1": "F1",
    "f1_3": "F1 ±3",
    "pk": "Pk",
    "window_diff": "WindowDiff",
}


@click.command()
@folders_argument
@click.option(
    "--tagger",
    "taggers",
    metavar="NAME[:OPTIONS]",
    multiple=True,
    help="A tagger to score, like sp_nn or sp_nn:m=7,t=0.53. Repeatable.",
)
@click.option(
    "--detector",
    "detectors",
    metavar="NAME[:OPTIONS]",
    multiple=True,
    help="A detector to score, like lsa or texttiling:w=10,k=6. Repeatable.",
)
@click.option(
    "--tolerance",
    type=click.IntRange(min=0),
    default=10,
    show_default=True,
    help="How many lines a boundary may be off by.",
)
@config_option
@json_option
def evaluate(
    folders: Sequence[Path],
    taggers: Sequence[str],
    detectors: Sequence[str],
    tolerance: int,
    config_path: Path | None,
    as_json: bool,
) -> None:
    """Score taggers, digests and topic detectors on labelled logs.

    A folder holds NAME.log with NAME.links, NAME.topics or NAME.digests. With no algorithm named,
    it scores all those that the labels suit. Detectors can be compared with each other on logs
    that have no labels. Each tagger is scored alone, with no refining.
    """
    configured = config.load(config_path).defaults
    logs = corpus.load(folders)
    has_threads = any(log.links or log.digests for log in logs)
    has_topics = any(log.topics is not None for log in logs)
    if not taggers and not detectors:
        taggers = sorted(registry.installed("tagger").names) if has_threads else ()
        if has_topics or not has_threads:
            detectors = sorted(registry.installed("detector").names)
    if taggers and not has_threads:
        raise UnbraidError("taggers are scored against .links or .digests, and no log has either")
    if len(set(detectors)) == 1 and not has_topics:
        raise UnbraidError("no log has .topics; name two detectors to compare with each other")

    tagging = {spec: _entrant("tagger", spec, configured) for spec in taggers}
    detecting = {spec: _entrant("detector", spec, configured) for spec in detectors}
    rows = [
        *comparison.compare_taggers(logs, tagging, _track),
        *comparison.compare_detectors(logs, detecting, tolerance, _track),
    ]
    if as_json:
        terminal.print_json(
            {"table": row.table, "algorithm": row.algorithm}
            | {measure: round(score, 1) for measure, score in row.scores.items()}
            for row in rows
        )
    else:
        for table, title in _TITLES.items():
            if found := [row for row in rows if row.table == table]:
                _print_table(title.format(tolerance=tolerance), found)


def _entrant(role: Role, spec: str, configured: Algorithms) -> Algorithms:
    """The pipeline's settings for one algorithm, checked before any log is replayed."""
    if not re.fullmatch(r"[^:]+(:[^=,]+=[^,]*(,[^=,]+=[^,]*)*)?", spec):
        raise click.UsageError(f"{spec!r} is not like sp_nn or sp_nn:m=7,t=0.53")
    name, _, settings = spec.partition(":")
    options = [(name, key, value) for key, value in re.findall(r"([^=,]+)=([^,]*)", settings)]
    if role == "tagger":
        # Topics are not scored in this run, so it takes the cheapest detector.
        algorithms = choose_algorithms(configured, name, ["pause"], options)
    else:
        algorithms = choose_algorithms(configured, None, [name], options)
    Pipeline(algorithms)
    return algorithms


def _print_table(title: str, rows: Sequence[Scores]) -> None:
    names = [row.algorithm for row in rows]
    headings = _HEADINGS
    if rows[0].table == "agreement":
        headings = _HEADINGS | {name: f"({number})" for number, name in enumerate(names, 1)}
        names = [f"{headings[name]} {name}" for name in names]
    table = Table("", box=box.SIMPLE_HEAD, collapse_padding=True)
    for measure in rows[0].scores:
        table.add_column(headings[measure], justify="right")
    for name, row in zip(names, rows, strict=True):
        table.add_row(name, *(str(round(score, 1)) for score in row.scores.values()))
    console = terminal.console()
    # To fit a narrow terminal, Rich would cut figures short.
    console.width = 10_000
    console.print(title, style="bold")
    console.print(table)


def _tunable(role: Role) -> str:
    return f"One of {', '.join(GRIDS[role])}. Repeatable."


@click.command()
@folders_argument
@click.option("--tagger", "taggers", metavar="NAME", multiple=True, help=_tunable("tagger"))
@click.option("--detector", "detectors", metavar="NAME", multiple=True, help=_tunable("detector"))
@click.option(
    "--plot",
    type=FILE,
    help="Draw the score against each setting, into a .png, .svg or .pdf.",
)
@json_option
def tune(
    folders: Sequence[Path],
    taggers: Sequence[str],
    detectors: Sequence[str],
    plot: Path | None,
    as_json: bool,
) -> None:
    """Find the papers' algorithms' best settings for some labelled logs, and print them as TOML.

    Taggers are tuned by Shen's F against .links, and detectors by F1 within ten lines against
    .topics. With no algorithm named, it tunes all those that the labels suit.
    """
    if plot:
        plots.check(plot)
    results = []
    for role, name, logs in _tuning_jobs(corpus.load(folders), taggers, detectors):
        results.append(tuning.tune(role, name, logs, _track))
        if as_json:
            terminal.print_json([to_builtins(results[-1])])
        else:
            click.echo(_as_toml(results[-1]))
    if plot:
        plots.plot_tuning(results, plot)


def _tuning_jobs(
    logs: Sequence[LabelledLog], taggers: Sequence[str], detectors: Sequence[str]
) -> list[tuple[Role, str, list[LabelledLog]]]:
    roles: list[tuple[Role, Sequence[str], str, list[LabelledLog]]] = [
        ("tagger", taggers, ".links", [log for log in logs if log.links]),
        ("detector", detectors, ".topics", [log for log in logs if log.topics is not None]),
    ]
    jobs = []
    for role, names, ending, labelled in roles:
        if labelled and not taggers and not detectors:
            names = list(GRIDS[role])
        for name in dict.fromkeys(names):
            if name not in GRIDS[role]:
                known = ", ".join(GRIDS[role])
                raise UnbraidError(f"cannot tune the {role} {name!r}; choose from {known}")
            if not labelled:
                raise UnbraidError(f"{name} is tuned against {ending}, and no log has them")
            jobs.append((role, name, labelled))
    if not jobs:
        raise UnbraidError("no log has .links or .topics to tune against")
    return jobs


def _as_toml(tuned: Tuned) -> str:
    held_out = "" if tuned.held_out is None else f"; {tuned.held_out:.1f} on held-out folds"
    return (
        f"# {tuned.measure}: {tuned.score:.1f}{held_out}\n"
        f"[defaults.options.{tuned.algorithm}]\n"
        + "".join(f"{setting} = {value}\n" for setting, value in sorted(tuned.settings.items()))
    )


def _track(items: Sequence[_Item], description: str) -> Iterable[_Item]:
    console = terminal.console(stderr=True)
    return track(
        items, escape(description), console=console, transient=True, disable=not console.is_terminal
    )
