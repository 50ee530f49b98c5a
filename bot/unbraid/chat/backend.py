"""The parts that every network shares."""

from concurrent.futures import Executor
from dataclasses import dataclass

from unbraid.chat.server_notes import ServerNotes
from unbraid.commands.host import CommandHost
from unbraid.ingest.live.writer_thread import WriterThread


@dataclass(frozen=True)
class Backend:
    writer: WriterThread
    host: CommandHost
    pool: Executor
    """Where the host's blocking calls run."""
    notes: ServerNotes
