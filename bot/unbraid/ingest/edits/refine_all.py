"""Refining all that waits, in this process or in one for each core."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from unbraid.archive import Archive, ChannelName
from unbraid.archive.connections import LOCK_SECONDS
from unbraid.config import Settings
from unbraid.cores import usable_cores
from unbraid.encoder import Encoder, load_encoder
from unbraid.errors import UnbraidError
from unbraid.ingest.edits.refine import ChannelRefiner, awaiting, stretches_of

_STRETCHES_A_JOB = 8
_STRETCHES_WORTH_A_PROCESS = 24
_MOST_PROCESSES = 12
"""More would mostly wait for their turn to commit."""
_MOST_ROUNDS = 3


class _Job(NamedTuple):
    """A run of one channel's stretches, from the newest."""

    name: ChannelName
    stretches: list[int]

    def run(self, archive: Archive, settings: Settings, encoder: Encoder) -> Iterator[int]:
        """Yields the number of lines in each stretch, once it is committed."""
        algorithms = settings.channel(self.name.network, self.name.channel)
        refiner = ChannelRefiner(archive, self.name, algorithms, encoder)
        refiner.encode_ahead(self.stretches[-1], self.stretches[0])
        for stretch in self.stretches:
            if (done := refiner.work_out(stretch)) and refiner.commit(done, LOCK_SECONDS):
                yield len(done.links)


def refine_all(
    archive: Archive,
    settings: Settings,
    names: Sequence[ChannelName],
    encoder: Encoder,
    progress: Callable[[int], None] = lambda _: None,
    cores: int | None = 1,
) -> None:
    """Refine what waits in these channels, newest first. `progress` is told the lines done.

    With several `cores`, or None for all, much work goes to other processes. Those load the
    settings' encoder, and only the main thread can start them.
    """
    lines_done = 0
    # A round may leave a neighbour to do again. A running bot never stops adding lines.
    for _ in range(_MOST_ROUNDS):
        jobs = [*_jobs(archive, settings, names)]
        if (processes := _processes_for(jobs, cores)) > 1:
            counts = _in_processes(processes, archive.path, settings, jobs)
        else:
            counts = (count for job in jobs for count in job.run(archive, settings, encoder))
        with closing(counts):
            for count in counts:
                lines_done += count
                progress(lines_done)


def _jobs(archive: Archive, settings: Settings, names: Sequence[ChannelName]) -> Iterator[_Job]:
    waiting = awaiting(archive, settings)
    for name in names:
        run: list[int] = []
        for stretch in stretches_of(waiting.get(name, ())):
            if run and (len(run) == _STRETCHES_A_JOB or stretch != run[-1] - 1):
                yield _Job(name, run)
                run = []
            run.append(stretch)
        if run:
            yield _Job(name, run)


def _processes_for(jobs: Sequence[_Job], cores: int | None) -> int:
    worthwhile = sum(len(job.stretches) for job in jobs) // _STRETCHES_WORTH_A_PROCESS
    return min(worthwhile, _MOST_PROCESSES, cores or usable_cores()) if worthwhile > 1 else 1


def _in_processes(count: int, path: Path, settings: Settings, jobs: list[_Job]) -> Generator[int]:
    """Threads would not do, as over half of the work holds Python's lock."""
    # An open archive must not be forked.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(count, context, _start_worker, (gc.get_threshold(),))
    try:
        with _ctrl_c_ignored():  # The workers start here, and inherit that.
            counts = pool.map(partial(_run_in_worker, path, settings), jobs)
        yield from counts
    except BrokenProcessPool:
        raise UnbraidError(
            "a refining process was killed, perhaps for lack of memory: run it again to go on"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _ctrl_c_ignored() -> Iterator[None]:
    """It is the parent's to handle. A worker that is still importing would print a traceback."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _start_worker(gc_threshold: tuple[int, int, int]) -> None:
    gc.set_threshold(*gc_threshold)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Windows it is not inherited.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Or the workers of a parent that is killed would wait for jobs for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


_workers_archive = cache(Archive.open)


def _run_in_worker(path: Path, settings: Settings, job: _Job) -> int:
    encoder = load_encoder(settings.encoder, download=False)
    return sum(job.run(_workers_archive(path), settings, encoder))
