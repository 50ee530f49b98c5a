"""Importing into an archive, and the work on a whole one."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.speed import processes
from benchmarks.speed.live import CHANNEL, Row, limnorias_rate
from benchmarks.speed.material import Material, on_the_wire
from benchmarks.speed.processes import UNBRAID, await_stored, background, last_id, run

_BURSTS = 3


def importing(material: Material, folder: Path, count: int) -> Iterator[Row]:
    """Limnoria is timed before and after, as a shared machine's speed drifts."""
    archive = Path(mkdtemp(dir=folder), "imported.db")
    log = archive.with_suffix(".log")
    text = material.write_log(log, count)
    before = limnorias_rate(material, folder, count // 10)
    cost = run("import", log, "--archive", archive, "--channel", CHANNEL)
    theirs = (before + limnorias_rate(material, folder, count // 10)) / 2
    ours = count / cost.seconds
    speed = f"{ours:,.0f} lines a second; Limnoria {theirs:,.0f} ({ours / theirs:.2f}×)"
    space = f"archive {archive.stat().st_size / text:.1f}× the text"
    yield f"Import of {count:,}", f"{speed}; {cost.cpu / count * 1e6:.0f} µs of CPU a line; {space}"


def upkeep(material: Material, folder: Path, count: int) -> Iterator[Row]:
    archive = Path(mkdtemp(dir=folder), "kept.db")
    log = archive.with_suffix(".log")
    material.write_log(log, count)
    run("import", log, "--archive", archive, "--channel", CHANNEL)
    for command in ("export", "retag"):
        cpu = run(command, "--archive", archive).cpu
        yield f"`{command}` of {count:,}", f"{cpu / count * 1e6:.0f} µs a line"
    seconds = run("redact", count // 2, "--archive", archive).seconds
    yield f"`redact` of one line in {count:,}", f"{seconds:.1f} s"
    yield from _commands_under_load(material, archive, log, count // 10)


def _commands_under_load(material: Material, archive: Path, log: Path, burst: int) -> Iterator[Row]:
    importing = [*UNBRAID, "import", log, "--archive", archive, "--channel", "#other"]
    with processes.unbraid(archive, [CHANNEL]) as bot:
        bot.ask("search grub error", CHANNEL)
        with background(importing, archive.parent) as process:
            waits = []
            while process.poll() is None:
                waits.append(bot.ask("search grub error", CHANNEL))
        yield "Slowest command during an import", f"{max(waits):.2f} s of {len(waits)}"
        waits = []
        for round_ in range(_BURSTS):
            stored = last_id(archive) + burst
            bot.send(
                b"".join(on_the_wire(x, CHANNEL) for x in material.lines(burst, round_ * burst))
            )
            waits.append(bot.ask("search grub error", CHANNEL, pause=0))
            await_stored(archive, stored)
        yield f"Slowest command behind a burst of {burst:,}", f"{max(waits):.2f} s"
