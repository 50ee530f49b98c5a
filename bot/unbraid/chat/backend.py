"""The parts that every network shares."""

from concurrent.futures import Executor
from dataclasses import dataclass

from unbraid.commands.host import Host
from unbraid.ingest.scribe import Scribe


@dataclass(frozen=True)
class Backend:
    scribe: Scribe
    host: Host
    pool: Executor
    """Where the host's blocking calls run."""
