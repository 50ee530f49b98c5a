"""The parts that every network shares."""

from concurrent.futures import Executor
from dataclasses import dataclass

from unbraid.commands.host import Host
from unbraid.ingest.live.writer_thread import WriterThread


@dataclass(frozen=True)
class Backend:
    writer: WriterThread
    host: Host
    pool: Executor
    """Where the host's blocking calls run."""
