"""The commands that read a log file."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.live import Row
from benchmarks.speed.material import Material
from benchmarks.speed.processes import run
from unbraid.registry import installed


def commands(material: Material, folder: Path, count: int) -> Iterator[Row]:
    yield "`--help`", f"{min(run('--help').seconds for _ in range(3)) * 1000:.0f} ms"
    short, long = folder / "short.log", folder / "long.log"
    material.write_log(short, 10)
    material.write_log(long, count + 10)
    jobs = [["tag", "--tagger", name] for name in sorted(installed("tagger").names)]
    jobs += [["topics", "--detector", name] for name in sorted(installed("detector").names)]
    for job in [*jobs, ["digest"], ["recap"]]:
        start, whole = (run(*job, log, "--json").cpu for log in (short, long))
        each = f"{(whole - start) / count * 1e6:,.0f} µs a line of {count:,}"
        yield f"`{' '.join(job)}`", f"{start:.2f} s to start; {each}"
