"""The parts that every network shares, and starting and stopping them."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from unbraid.archive import Archive
from unbraid.chat.server_notes import ServerNotes
from unbraid.commands.host import CommandHost
from unbraid.config import Network, Settings
from unbraid.ingest.live.refining_thread import RefiningThread
from unbraid.ingest.live.writer_thread import WriterThread

_COMMAND_THREADS = 4


@dataclass(frozen=True)
class Backend:
    """What a connection writes to and asks."""

    writer: WriterThread
    host: CommandHost
    pool: Executor
    """Where the host's blocking calls run."""
    notes: ServerNotes


@contextmanager
def open_backend(
    archive: Archive, settings: Settings, networks: Sequence[Network]
) -> Iterator[Backend]:
    """Claim the networks' channels. On the way out, every line heard is written."""
    with ExitStack() as stack:
        writer = WriterThread(archive, settings)
        stack.callback(writer.close)
        for network in networks:
            for channel in network.channels:
                writer.claim(network.name, channel.name)
        host = CommandHost(archive, writer, settings)
        writer.start()
        refining = RefiningThread(archive, writer, settings)
        refining.start()
        stack.callback(refining.close)
        pool = ThreadPoolExecutor(_COMMAND_THREADS, "command")
        stack.callback(pool.shutdown, cancel_futures=True)
        yield Backend(writer, host, pool, ServerNotes(archive.path))
