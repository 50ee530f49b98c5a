"""Starting the programs under test, and reading what they cost."""

import os
import socket
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from unbraid.testing.client import Client
from unbraid.testing.server import HOST, Server

UNBRAID = [sys.executable, "-m", "unbraid"]
NICK = "bench"
NETWORK = "default"
_REFUSALS = ("failed", "Not done", "Too many", "Usage", "too long")
_askers = (f"asker{number}" for number in count())

_LIMNORIA = """
supybot.nick: {nick}
supybot.networks: net
supybot.networks.net.servers: {host}:{port}
supybot.networks.net.ssl: False
supybot.networks.net.channels: {channels}
supybot.reply.whenAddressedBy.chars: %
supybot.abuse.flood.command: False
supybot.protocols.irc.throttleTime: 0.0
supybot.plugins: ChannelLogger Seen
supybot.plugins.ChannelLogger: True
supybot.plugins.Seen: True
"""


@dataclass
class Cost:
    seconds: float
    cpu: float


def run(*words: object) -> Cost:
    """Run `unbraid` to its end."""
    started = time.perf_counter()
    process = subprocess.Popen([*UNBRAID, *map(str, words)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise RuntimeError(f"unbraid {words} failed")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - started, cpu)


@dataclass
class Bot:
    server: Server
    pid: int
    seconds_to_join: float
    web_port: int = 0

    def cpu(self) -> float:
        """Over all its threads, to the nanosecond: this is `clock_getcpuclockid` on Linux."""
        return time.clock_gettime((~self.pid << 3) | 2)

    def megabytes(self) -> float:
        """The most memory that it has had resident so far."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6

    def send(self, data: bytes) -> None:
        self.server.inject(NICK, data)

    def ask(self, command: str, channel: str, pause: float = 0.08) -> float:
        """The seconds from a new member's sending the command to the first line of the reply.

        In the pause, the refiner takes up the work that it left for the last command.
        """
        with Client(self.server.port, next(_askers)) as asker:
            asker.do(f"JOIN {channel}")
            time.sleep(pause)
            started = time.perf_counter()
            asker.send(f"PRIVMSG {NICK} :!{command}")
            reply = asker.message_from(NICK).params[-1]
            seconds = time.perf_counter() - started
        if any(refusal in reply for refusal in _REFUSALS) and len(reply) < 99:
            raise RuntimeError(f"!{command}: {reply}")
        return seconds


@contextmanager
def background(command: Sequence[object], folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    with (
        (folder / "output.txt").open("ab") as output,
        subprocess.Popen(
            list(map(str, command)), cwd=folder, stdout=output, stderr=output
        ) as process,
    ):
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def unbraid(
    archive: Path, channels: Sequence[str], refine: bool = False, web: bool = False
) -> Iterator[Bot]:
    """With no pause between the lines of its replies. Refining has a cost of its own."""
    with socket.create_server((HOST, 0)) as free:
        web_port = free.getsockname()[1]
    with Server() as server:
        settings = archive.with_suffix(".toml")
        listed = ", ".join(f"{{name = '{channel}'}}" for channel in channels)
        settings.write_text(
            f"archive = '{archive}'\n[[networks]]\nname = '{NETWORK}'\nserver = '{HOST}'\n"
            f"port = {server.port}\ntls = false\nnick = '{NICK}'\nsend_interval = 0\n"
            f"channels = [{listed}]\n[defaults]\nrefine = {str(refine).lower()}\n"
            f"public = true\n[web]\nenabled = {str(web).lower()}\nport = {web_port}\n"
        )
        command = [*UNBRAID, "run", "--config", settings]
        with _joined(server, command, archive.parent, channels) as bot:
            bot.web_port = web_port
            yield bot


@contextmanager
def limnoria(folder: Path, channels: Sequence[str]) -> Iterator[Bot]:
    with Server() as server:
        values = {"nick": NICK, "host": HOST, "port": server.port, "channels": " ".join(channels)}
        (folder / "bot.conf").write_text(_LIMNORIA.format(**values))
        program = Path(sys.executable).with_name("limnoria")
        with _joined(server, [program, "--allow-root", "bot.conf"], folder, channels) as bot:
            yield bot


@contextmanager
def _joined(
    server: Server, command: Sequence[object], folder: Path, channels: Sequence[str]
) -> Iterator[Bot]:
    started = time.perf_counter()
    with background(command, folder) as process:
        while not server.is_in(NICK, channels[-1]):
            if process.poll() is not None:
                raise RuntimeError((folder / "output.txt").read_text())
            time.sleep(0.005)
        bot = Bot(server, process.pid, time.perf_counter() - started)
        time.sleep(1.5)
        yield bot


def last_id(archive: Path) -> int:
    with closing(sqlite3.connect(archive)) as database:
        return int(database.execute("SELECT max(id) FROM lines").fetchone()[0] or 0)


def revisions(archive: Path) -> list[tuple[int, int]]:
    """Differs whenever the refiner has finished a stretch."""
    with closing(sqlite3.connect(archive)) as database:
        return database.execute("SELECT id, revision FROM channels").fetchall()


def await_stored(archive: Path, up_to_id: int) -> None:
    deadline = time.monotonic() + 900
    while last_id(archive) < up_to_id:
        if time.monotonic() > deadline:
            raise TimeoutError(f"{up_to_id - last_id(archive)} lines were not stored")
        time.sleep(0.02)
