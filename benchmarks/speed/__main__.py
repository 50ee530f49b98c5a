"""python -m benchmarks.speed FOLDER..."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.speed import archives, files, live
from benchmarks.speed.material import Material

PARTS = ("burst", "single", "memory", "files", "archive")


@click.command()
@click.argument("logs", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(PARTS), help="Repeatable.")
@click.option("--scale", default=1.0, help="Multiply every size by this, for a quick look.")
@click.option("--keep", type=click.Path(path_type=Path), help="Keep and reuse the archives here.")
def main(logs: tuple[Path, ...], only: tuple[str, ...], scale: float, keep: Path | None) -> None:
    """Print a table of timings, on the chat in the folders LOGS."""
    material = Material(list(logs))
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sizes = [int(size * scale) for size in (500_000, 1_000_000, 5_000_000)]
        parts: dict[str, Callable[[], Iterator[live.Row]]] = {
            "burst": lambda: live.bursts(material, folder, int(50_000 * scale)),
            "single": lambda: live.singles(material, folder),
            "memory": lambda: live.memory(material, folder, sizes[1]),
            "files": lambda: files.commands(material, folder, logs[0], int(50_000 * scale)),
            "archive": lambda: archives.everything(material, keep or folder, sizes),
        }
        print("| Work | Result |\n|---|---|")
        for part in only or PARTS:
            for work, result in parts[part]():
                print(f"| {work} | {result} |", flush=True)


main()
