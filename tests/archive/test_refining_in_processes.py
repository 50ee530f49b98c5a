"""Refining in several processes, with the real encoder and stretches."""

import multiprocessing
import os
import signal
import subprocess
import sys

import pytest

from tests.archive.invented import HERE, chatter, sql, store
from unbraid.config import Settings
from unbraid.errors import UnbraidError
from unbraid.ingest.edits import refine_all as module
from unbraid.ingest.edits.refine import awaiting
from unbraid.ingest.edits.refine_all import refine_all

LINES = chatter(2500, pace=60)
TAGS = "SELECT id, parent, thread, confidence FROM lines"
DIGESTS = "SELECT id, size, title, status, worth, refined FROM threads"


@pytest.fixture(autouse=True)
def _small_jobs(monkeypatch):
    monkeypatch.setattr(module, "_STRETCHES_A_JOB", 1)
    monkeypatch.setattr(module, "_STRETCHES_WORTH_A_PROCESS", 1)


def test_processes_give_what_one_does(new_archive, encoder):
    alone, together, workers = new_archive(), new_archive(), set()
    for archive, cores in ((alone, 1), (together, 2)):
        store(archive, LINES)
        note = lambda _: workers.update(multiprocessing.active_children())  # noqa: E731
        refine_all(archive, Settings(), [HERE], encoder, note, cores)
    assert len(workers) >= 2
    assert not multiprocessing.active_children()
    assert not awaiting(together, Settings())
    for query in (TAGS, DIGESTS):
        assert sql(together.path, query) == sql(alone.path, query)


def test_a_killed_worker_is_told_of_and_the_next_run_goes_on(archive, encoder):
    def kill(_):
        for worker in multiprocessing.active_children():
            worker.kill()

    store(archive, LINES)
    with pytest.raises(UnbraidError, match="run it again"):
        refine_all(archive, Settings(), [HERE], encoder, kill, cores=2)
    refine_all(archive, Settings(), [HERE], encoder)
    assert not awaiting(archive, Settings())


def test_ctrl_c_ends_no_worker_even_as_it_starts(archive, encoder, monkeypatch):
    start = multiprocessing.get_context("spawn").Process.start
    handler = signal.getsignal(signal.SIGINT)

    def interrupted(worker):
        start(worker)
        os.kill(worker.pid, signal.SIGINT)

    monkeypatch.setattr("multiprocessing.context.SpawnProcess.start", interrupted)
    store(archive, LINES[:400])
    refine_all(archive, Settings(), [HERE], encoder, cores=2)
    assert not awaiting(archive, Settings())
    assert signal.getsignal(signal.SIGINT) is handler


def test_workers_end_with_a_parent_that_is_killed(archive, encoder):
    store(archive, LINES)
    program = """
import os, pathlib, sys
from unbraid.archive import Archive
from unbraid.config import Settings
from unbraid.ingest.edits import refine_all as module
module._STRETCHES_A_JOB = module._STRETCHES_WORTH_A_PROCESS = 1
archive = Archive.open(pathlib.Path(sys.argv[1]))
module.refine_all(archive, Settings(), archive.channels(), None, lambda _: os._exit(9), cores=2)
"""
    # The workers hold its output open, so this returns only once they have gone.
    ended = subprocess.run(
        [sys.executable, "-c", program, archive.path], capture_output=True, timeout=30, check=False
    )
    assert ended.returncode == 9
