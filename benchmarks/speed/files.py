"""The commands that read a file, at two sizes, to show how each grows."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.live import Row
from benchmarks.speed.material import Material
from benchmarks.speed.processes import run
from unbraid.registry import installed


def commands(material: Material, folder: Path, labelled: Path, count: int) -> Iterator[Row]:
    yield "`--help`", f"{min(run('--help').seconds for _ in range(3)) * 1000:.0f} ms"
    logs = {size: folder / f"{size}.log" for size in (100, count // 5, count)}
    for size, log in logs.items():
        material.write_log(log, size)
    jobs = [["tag", "--tagger", name] for name in sorted(installed("tagger").names)]
    jobs += [["topics", "--detector", name] for name in sorted(installed("detector").names)]
    for job in [*jobs, ["digest"]]:
        start, *rest = (run(*job, log, "--json").cpu for log in logs.values())
        sizes = list(logs)[1:]
        costs = [
            f"{(cpu - start) / size * 1e6:.0f} µs a line at {size:,}"
            for cpu, size in zip(rest, sizes, strict=True)
        ]
        yield f"`{' '.join(job)}`", f"{start:.2f} s to start; {', '.join(costs)}"
    lines = sum(log.read_bytes().count(b"\n") for log in labelled.glob("*.log"))
    cpu = run("evaluate", labelled, "--tagger", "sp_rank").cpu
    yield f"`evaluate --tagger sp_rank` on {lines:,} lines", f"{cpu:.1f} s"
