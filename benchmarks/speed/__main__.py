"""python -m benchmarks.speed FOLDER..."""

import compileall
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import unbraid
import unbraid_migrations
import unbraid_plugins
from benchmarks.speed import archives, files, live, queries, refining
from benchmarks.speed.live import Row
from benchmarks.speed.material import Material

PARTS = (
    "burst",
    "single",
    "idle",
    "memory",
    "import",
    "refine",
    "day",
    "queries",
    "upkeep",
    "files",
)
_PATH = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("logs", nargs=-1, required=True, type=_PATH)
@click.option("--only", multiple=True, type=click.Choice(PARTS), help="Repeatable.")
@click.option("--scale", default=1.0, help="Multiply every size by this, for a quick look.")
@click.option("--keep", type=_PATH, help="Keep and reuse the queried archives in this folder.")
@click.option("--day", type=_PATH, help="A channel's log, whose median day is replayed.")
def main(
    logs: tuple[Path, ...], only: tuple[str, ...], scale: float, keep: Path | None, day: Path | None
) -> None:
    """Print a table of timings, on the chat in each of the folders LOGS."""
    for package in (unbraid, unbraid_migrations, unbraid_plugins):
        compileall.compile_dir(package.__path__[0], quiet=1)  # As pip did for Limnoria.
    materials, mixed = [Material([each]) for each in logs], Material(logs)

    def on_each(work: Callable[[Material, Path, int], Iterator[Row]], size: int) -> Iterator[Row]:
        for material in materials:
            for name, result in work(material, folder, int(size * scale)):
                yield f"{name} ({material.name})", result

    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        parts = {
            "burst": on_each(live.bursts, 50_000),
            "single": on_each(live.singles, 20),
            "idle": live.idle(mixed, folder),
            "import": on_each(archives.importing, 100_000),
            "refine": on_each(refining.beside_bare_encoder, 10_000),
            "day": refining.ordinary_day(day, folder) if day else iter(()),
            "memory": live.memory(mixed, folder, int(1300 * scale)),
            "queries": queries.everything(mixed, keep or folder, int(150_000 * scale)),
            "upkeep": archives.upkeep(mixed, folder, int(50_000 * scale)),
            "files": files.commands(mixed, folder, int(10_000 * scale)),
        }
        print("| Work | Result |\n|---|---|")
        for part in only or PARTS:
            for work, result in parts[part]:
                print(f"| {work} | {result} |", flush=True)
            print(f"| Load average after `{part}` | {os.getloadavg()[0]:.1f} |", flush=True)


main()
