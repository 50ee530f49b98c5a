"""The running bot: bursts, single lines, idling and memory."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import islice, product
from pathlib import Path
from statistics import median
from tempfile import mkdtemp
from uuid import uuid4

from benchmarks.speed import processes
from benchmarks.speed.material import Material, on_the_wire
from benchmarks.speed.processes import NICK, Bot, await_stored, last_id, revisions
from unbraid.ingest.live.refining_thread import PERIOD
from unbraid.model import Line
from unbraid.testing.client import Client

Row = tuple[str, str]
CHANNEL = "#c"
ROUNDS = 3
_STRETCHES = 10
_RATES = (3, 10, 30, 100)
_IN_TURN, _TURN, _PAUSE = 500, 50, 0.002


def bursts(material: Material, folder: Path, count: int) -> Iterator[Row]:
    ours, theirs = [], []
    for round_ in range(ROUNDS):
        data = b"".join(on_the_wire(x, CHANNEL) for x in material.lines(count, round_ * count))
        archive = Path(mkdtemp(dir=folder), "live.db")
        with processes.unbraid(archive, [CHANNEL]) as bot:
            ours.append(_timed(bot, data, _until_stored(archive, count)))
        with processes.limnoria(archive.parent, [CHANNEL]) as bot:
            theirs.append(_timed(bot, data, _until_answered(bot)))
    (cpu, seconds), (their_cpu, their_seconds) = (
        map(median, zip(*runs, strict=True)) for runs in (ours, theirs)
    )
    yield (
        f"Burst of {count:,}: CPU a line",
        _beside(cpu / count * 1e6, their_cpu / count * 1e6, " µs"),
    )
    yield f"Burst of {count:,}: lines a second", _beside(count / seconds, count / their_seconds, "")


def limnorias_rate(material: Material, folder: Path, count: int) -> float:
    """The lines that it logs in a second."""
    data = b"".join(on_the_wire(line, CHANNEL) for line in material.lines(count))
    with processes.limnoria(Path(mkdtemp(dir=folder)), [CHANNEL]) as bot:
        return count / _timed(bot, data, _until_answered(bot))[1]


def singles(material: Material, folder: Path, seconds: int) -> Iterator[Row]:
    """So many seconds at each rate, after enough lines to fill the bots' memory."""
    archive = Path(mkdtemp(dir=folder), "live.db")
    with (
        processes.unbraid(archive, [CHANNEL]) as us,
        processes.limnoria(archive.parent, [CHANNEL]) as them,
    ):
        warm_up = b"".join(on_the_wire(line, CHANNEL) for line in material.lines(5000))
        _timed(us, warm_up, _until_stored(archive, 5000))
        _timed(them, warm_up, _until_answered(them))
        time.sleep(1)
        lines = material.lines(10**6, 5000)
        yield _in_turn(us, them, archive, list(islice(lines, _IN_TURN)))
        for rate in _RATES:
            count, before = rate * seconds, (us.cpu(), them.cpu())
            for line in islice(lines, count):
                for bot in (us, them):
                    bot.send(on_the_wire(line, CHANNEL))
                    time.sleep(0.5 / rate)
            time.sleep(0.5)
            costs = _each(us, them, before, count)
            yield f"One line at a time, {rate} a second: CPU a line", _beside(*costs, " µs")


def _in_turn(us: Bot, them: Bot, archive: Path, lines: Sequence[Line]) -> Row:
    """Each line is a batch of one. Both bots get ample time, as Limnoria does not flush its log.

    They take short turns, as a shared machine's speed drifts.
    """
    before = us.cpu(), them.cpu()
    with closing(sqlite3.connect(archive)) as database:
        for start, bot in product(range(0, len(lines), _TURN), (us, them)):
            for line in lines[start : start + _TURN]:
                version = database.execute("PRAGMA data_version").fetchone()
                bot.send(on_the_wire(line, CHANNEL))
                time.sleep(_PAUSE)
                while bot is us and database.execute("PRAGMA data_version").fetchone() == version:
                    time.sleep(_PAUSE)
    costs = _each(us, them, before, len(lines))
    return "One line at a time, each once the last is committed: CPU a line", _beside(*costs, " µs")


def _each(us: Bot, them: Bot, before: tuple[float, float], lines: int) -> tuple[float, float]:
    """Each bot's µs of CPU time a line, since it had used `before`."""
    return (us.cpu() - before[0]) / lines * 1e6, (them.cpu() - before[1]) / lines * 1e6


def memory(material: Material, folder: Path, each: int) -> Iterator[Row]:
    """Each channel hears its own chat, with message ids, and then the refiner works on it."""
    for number in (3, 100):
        archive, channels = Path(mkdtemp(dir=folder), "live.db"), [f"#c{n}" for n in range(number)]
        with processes.unbraid(archive, channels, refine=True) as bot:
            streams = {name: material.lines(each, n * each) for n, name in enumerate(channels)}
            stored = last_id(archive) + each * number
            heard = ((next(lines), name) for _ in range(each) for name, lines in streams.items())
            bot.send(b"".join(_with_msgid(on_the_wire(line, name)) for line, name in heard))
            await_stored(archive, stored)
            for _ in range(_STRETCHES):
                _await_stretch(archive)
            refining = bot.megabytes()
            bot.ask("faq", channels[0])
            sizes = f"{refining:.0f} MB; {bot.megabytes():.0f} MB after `!faq`"
            yield f"Most memory: {number} channels of {each:,} lines", sizes


def _await_stretch(archive: Path) -> None:
    before, deadline = revisions(archive), time.monotonic() + 3 * PERIOD
    while revisions(archive) == before:
        if time.monotonic() > deadline:
            raise TimeoutError("the refiner is not at work")
        time.sleep(0.1)


def idle(material: Material, folder: Path) -> Iterator[Row]:
    """With the refiner and the pages on, for long enough to hold one of the refiner's looks."""
    archive = Path(mkdtemp(dir=folder), "live.db")
    with processes.unbraid(archive, [CHANNEL], refine=True, web=True) as bot:
        bot.send(b"".join(on_the_wire(line, CHANNEL) for line in material.lines(100)))
        _await_stretch(archive)
        time.sleep(1)
        before = bot.cpu()
        time.sleep(PERIOD)
        yield f"Idle: CPU in {PERIOD:.0f} s", f"{(bot.cpu() - before) * 1000:.1f} ms"


def _with_msgid(line: bytes) -> bytes:
    return b"@msgid=%s %s" % (uuid4().hex.encode(), line)


def _timed(bot: Bot, data: bytes, wait: Callable[[], None]) -> tuple[float, float]:
    cpu, started = bot.cpu(), time.perf_counter()
    bot.send(data)
    wait()
    return bot.cpu() - cpu, time.perf_counter() - started


def _until_stored(archive: Path, count: int) -> Callable[[], None]:
    expected = last_id(archive) + count
    return lambda: await_stored(archive, expected)


def _until_answered(bot: Bot) -> Callable[[], None]:
    """Limnoria handles lines in order, so a reply shows that it has logged all before."""

    def wait() -> None:
        with Client(bot.server.port, "probe") as probe:
            probe.say(NICK, f"seen {CHANNEL} nobody")
            probe.message_from(NICK)

    return wait


def _beside(ours: float, theirs: float, unit: str) -> str:
    return f"{ours:,.0f}{unit}; Limnoria {theirs:,.0f}{unit} ({ours / theirs:.2f}×)"
