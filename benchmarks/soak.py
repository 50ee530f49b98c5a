"""Send the real bot numbered lines through kills, disconnects and locks, and count what is lost.

The first half of the lines meets every kind of fault. The second half meets no kill, so that one
process lives long enough to show whether its memory grows.
"""

import bisect
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from datetime import datetime
from itertools import cycle
from pathlib import Path

import click
import psutil

from unbraid.ingest.filters import censored
from unbraid.logs import read_lines
from unbraid.model import Kind, Line
from unbraid.testing.demo import remarks
from unbraid.testing.server import HOST, Server, wait_until

NICK = "soaked"
SPEAKERS = 12
"""In each channel."""
STEP = 1000
"""Lines sent at once. The sender keeps within two steps of the archive."""
PATIENCE = 400
LONGEST_LULL = 90
LATE_DISCONNECTS = 4
"""Each one in the same process doubles the wait before it reconnects."""


class Soak:
    def __init__(self, server: Server, archive: Path, channels: int, texts: list[str]) -> None:
        self.server, self.archive = server, archive
        self.channels = [f"#soak{number}" for number in range(channels)]
        self.sent_at = array("q")
        """Each line's server-time, in milliseconds."""
        self.random = random.Random(9)
        self._texts = [cycle(texts[n:] + texts[:n]) for n in self._starts(len(texts))]
        self._deliverable = 0
        """The first line that the bot's present connection can have received."""
        server.play(
            (f"p{channel[5:]}x{speaker}", f"JOIN {channel}")
            for channel in self.channels
            for speaker in range(SPEAKERS)
        )
        self._spawn()
        self._await_return()

    def send(self, lines: int = STEP) -> None:
        """Send lines, without waiting for the archive."""
        self.server.play(self._script(lines))

    def lull(self) -> None:
        """Send slowly until the refiner commits, which it never does during a burst."""
        before, deadline = self.refined(), time.monotonic() + LONGEST_LULL
        while self.refined() == before and time.monotonic() < deadline:
            self.send(len(self.channels))
            time.sleep(1)

    def refined(self) -> int:
        return int(next(self.query("SELECT count(*) FROM vectors"))[0])

    def keep_pace(self) -> None:
        goal = len(self.sent_at) - STEP
        if goal >= self._deliverable:
            wait_until(lambda: self._stored_up_to() >= goal, PATIENCE)

    def kill(self) -> None:
        self.send()
        time.sleep(self.random.uniform(0, 0.2))
        self.stop(kill=True)
        self.server.drop(NICK)
        self._spawn()
        self.send()
        self._await_return()

    def disconnect(self) -> None:
        self.send()
        self.server.drop(NICK)
        self.send()
        self._await_return()

    def lock(self) -> None:
        with closing(sqlite3.connect(self.archive, timeout=PATIENCE)) as database:
            database.execute("BEGIN IMMEDIATE")
            self.send()
            self.send()
            time.sleep(self.random.uniform(0.5, 3))

    def stop(self, kill: bool = False) -> None:
        self.process.kill() if kill else self.process.terminate()
        self.process.wait()

    def query(self, sql: str) -> Iterator[tuple[str, ...]]:
        with closing(sqlite3.connect(self.archive, timeout=PATIENCE)) as database:
            yield from database.execute(sql)

    def _starts(self, count: int) -> list[int]:
        return [self.random.randrange(count) for _ in self.channels]

    def _script(self, lines: int) -> Iterator[tuple[str, str]]:
        for _ in range(lines):
            number = len(self.sent_at)
            index = number % len(self.channels)
            at = int(time.time() * 1000)
            self.sent_at.append(at)
            self.server.ircd.clock = lambda at=at: (at + 0.5) / 1000  # type: ignore[misc]
            nick = f"p{index}x{self.random.randrange(SPEAKERS)}"
            yield nick, f"PRIVMSG {self.channels[index]} :{next(self._texts[index])} n{number}"
        self.server.ircd.clock = time.time

    def _spawn(self) -> None:
        command = [sys.executable, "-m", "unbraid", "run", "--server", HOST, "--no-tls"]
        command += ["--port", str(self.server.port), "--nick", NICK, "--archive", str(self.archive)]
        settings = self.archive.with_name("empty.toml")
        settings.touch()
        command += ["--config", str(settings), *(f"--channel={name}" for name in self.channels)]
        with self.archive.with_name("bot.log").open("ab") as log:
            self.process = subprocess.Popen(command, stderr=log)

    def _await_return(self) -> None:
        wait_until(lambda: all(self.server.is_in(NICK, name) for name in self.channels), PATIENCE)
        self._deliverable = len(self.sent_at)

    def _stored_up_to(self) -> int:
        """The last line of the channel that is furthest behind, as channels take turns."""
        rows = self.query(
            """SELECT (SELECT text FROM lines WHERE channel = channels.id AND text != ''
                ORDER BY at DESC LIMIT 1) FROM channels"""
        )
        latest = [_number(text) for (text,) in rows if text]
        return min(latest) if len(latest) == len(self.channels) else -1


def _number(text: str) -> int:
    return int(text.rpartition(" n")[2])


def _milliseconds(moment: str) -> int:
    return round(datetime.fromisoformat(moment).timestamp() * 1000)


def tally(soak: Soak) -> dict[str, int]:
    messages = soak.query("SELECT text FROM channel_lines WHERE kind = 'message'")
    copies = Counter(_number(text) for (text,) in messages)
    gaps = defaultdict(list)
    for channel, at, until in soak.query("SELECT channel, at, until FROM channel_gaps ORDER BY at"):
        gaps[channel].append((_milliseconds(at), _milliseconds(until)))

    def in_gap(number: int) -> bool:
        spans, at = gaps[soak.channels[number % len(soak.channels)]], soak.sent_at[number]
        begun = bisect.bisect_right(spans, at, key=lambda span: span[0])
        return begun > 0 and at <= spans[begun - 1][1]

    missing = Counter(in_gap(number) for number in range(len(soak.sent_at)) if not copies[number])
    untagged = "SELECT count(*) FROM channel_lines WHERE kind = 'message' AND thread IS NULL"
    return {
        "sent": len(soak.sent_at),
        "stored": len(copies),
        "missing in recorded gaps": missing[True],
        "lost": missing[False],
        "doubled": copies.total() - len(copies),
        "untagged": int(next(soak.query(untagged))[0]),
        "read by the refiner": soak.refined(),
    }


def plan(steps: int, faults: int, rng: random.Random) -> list[tuple[int, str]]:
    """The faults, each with the number of lines after which it strikes, in order."""
    late = faults // 5
    early_kinds = [("kill", "disconnect", "lock")[n % 3] for n in range(faults - late)]
    late_kinds = ["disconnect" if n < LATE_DISCONNECTS else "lock" for n in range(late)]
    rng.shuffle(late_kinds)
    half = steps * STEP // 2
    return [
        (start + half * index // len(kinds), kind)
        for start, kinds in [(0, early_kinds), (half, late_kinds)]
        for index, kind in enumerate(kinds)
    ]


def read_texts(folder: Path | None) -> list[str]:
    """What people said, less the lines that the bot would rightly answer, withhold or alter."""
    if folder is None:
        return [remark.text for remark in remarks()]
    lines = (line for path in sorted(folder.glob("*.log")) for line in read_lines(path))
    said = (line.text[:300] for line in lines if line.kind is Kind.MESSAGE)
    probes = (Line(0, 0, "", f"{text} n0") for text in said if text[:1].isalnum())
    return [probe.text.removesuffix(" n0") for probe in probes if censored(probe) == probe]


@click.command(help=__doc__)
@click.option("--lines", default=1_000_000, show_default=True)
@click.option("--channels", default=50, show_default=True)
@click.option("--faults", default=100, show_default=True)
@click.option(
    "--logs",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of .log files to take the text from.  [default: the demo's conversation]",
)
def main(lines: int, channels: int, faults: int, logs: Path | None) -> None:
    with ExitStack() as stack:
        archive = Path(stack.enter_context(tempfile.TemporaryDirectory()), "soak.db")
        soak = Soak(stack.enter_context(Server()), archive, channels, read_texts(logs))
        stack.callback(lambda: soak.process.kill())
        pending, struck = plan(lines // STEP, faults, soak.random), Counter[str]()
        marks = list(range(lines // 2 + lines // 10, lines + 1, lines // 10))
        soak.send()
        soak.lull()
        while pending or len(soak.sent_at) < lines:
            if pending and len(soak.sent_at) >= pending[0][0]:
                _, kind = pending.pop(0)
                getattr(soak, kind)()
                struck[kind] += 1
            soak.send()
            soak.keep_pace()
            if marks and len(soak.sent_at) >= marks[0]:
                resident = psutil.Process(soak.process.pid).memory_info().rss
                click.echo(f"memory after {marks.pop(0):,} lines: {resident / 1e6:.0f} MB")
        soak.lull()
        soak.stop()
        click.echo("faults: " + ", ".join(f"{count} {kind}s" for kind, count in struck.items()))
        counts = tally(soak)
        for name, count in counts.items():
            click.echo(f"{name}: {count:,}")
        integrity = next(soak.query("PRAGMA integrity_check"))[0]
        click.echo(f"integrity: {integrity}")
        errors = archive.with_name("bot.log").read_text().count("Traceback")
        click.echo(f"tracebacks: {errors}")
    went_wrong = counts["lost"] or counts["doubled"] or integrity != "ok" or errors
    sys.exit(bool(went_wrong or not counts["read by the refiner"]))


if __name__ == "__main__":
    main()
