"""Importing large archives, and asking them things through each interface."""

import shutil
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from statistics import median
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener

from benchmarks.speed import processes
from benchmarks.speed.live import CHANNEL, Row, limnorias_rate
from benchmarks.speed.material import Material, on_the_wire
from benchmarks.speed.processes import (
    NETWORK,
    NICK,
    UNBRAID,
    Bot,
    await_stored,
    background,
    last_id,
    run,
)
from unbraid.archive import Archive, Thread
from unbraid.model import Status
from unbraid.testing.client import Client
from unbraid.testing.server import HOST

# The last is the worst case: a phrase that nobody has said, of the commonest word.
SEARCHES = ("the", "ubuntu install", "grub error boot partition", '"sudo apt-get"', '"the the the"')
_REPEATS = 5
_askers = (f"asker{number}" for number in count())

Timings = dict[str, float]


def everything(material: Material, folder: Path, sizes: Sequence[int]) -> Iterator[Row]:
    folder.mkdir(exist_ok=True)
    archives = {size: folder / f"{size}.db" for size in sizes}
    for size, archive in archives.items():
        if not archive.exists():
            yield from _import(material, archive, size)
    small, large = sizes[0], sizes[-1]
    for interface in (_commands, _terminal, _pages):
        timings = [interface(archives[size]) for size in (small, large)]
        for name in timings[0]:
            on_small, on_large = (round(timing[name] * 1000) for timing in timings)
            yield name, f"{on_small} ms at {small:,}; {on_large} ms at {large:,}"
    with processes.unbraid(archives[large], [CHANNEL]) as bot:
        yield f"Start to JOIN at {large:,} lines", f"{bot.seconds_to_join:.2f} s"
    spare = Path(shutil.copy(archives[small], folder / "spare.db"))
    for command in ("export", "retag"):
        yield (
            f"`{command}` of {small:,}",
            f"{run(command, '--archive', spare).cpu / small * 1e6:.0f} µs a line",
        )
    yield (
        f"`redact` of one line in {small:,}",
        f"{run('redact', 1000, '--archive', spare).seconds:.1f} s",
    )
    yield from _under_load(material, spare, small // 10)


def _import(material: Material, archive: Path, size: int) -> Iterator[Row]:
    log = archive.with_suffix(".log")
    text = material.write_log(log, size)
    before = limnorias_rate(material, archive.parent, min(size, 50_000))
    cost = run("import", log, "--archive", archive, "--channel", CHANNEL)
    theirs = (before + limnorias_rate(material, archive.parent, min(size, 50_000))) / 2
    log.unlink()
    ours = size / cost.seconds
    speed = f"{ours:,.0f} lines a second ({ours / theirs:.1f}× Limnoria)"
    space = f"archive {archive.stat().st_size / text:.2f}× the text"
    yield f"Import of {size:,}", f"{speed}, {cost.cpu / size * 1e6:.0f} µs of CPU a line; {space}"


def _sample(archive: Path) -> tuple[Thread, str]:
    """A recent solved thread, and the nick that answered it."""
    with Archive.open(archive) as opened, opened.reader(NETWORK, CHANNEL) as reader:
        thread = reader.threads(statuses=[Status.SOLVED], min_size=10, limit=1)[0]
    return thread, thread.answer.nick if thread.answer else "ubottu"


def _commands(archive: Path) -> Timings:
    """From sending the command to the first line of the reply."""
    thread, nick = _sample(archive)
    asked = {
        **{text: text for text in ("threads", "summary", "summary 2h", "summary 1y", "topics")},
        **{text: text for text in ("catchup 1d", "unanswered", "status", "help", "experts grub")},
        **{f"{name} THREAD": f"{name} {thread.name}" for name in ("summary", "similar", "show")},
        "summary NICK": f"summary {nick}",
        "search from:NICK the": f"search from:{nick} the",
        **{f"search {words}": f"search {words}" for words in SEARCHES},
    }
    with processes.unbraid(archive, [CHANNEL]) as bot:
        return {
            f"`!{name}`": median(_ask(bot, text) for _ in range(_REPEATS))
            for name, text in asked.items()
        }


def _ask(bot: Bot, text: str, settle: float = 0.3) -> float:
    with Client(bot.server.port, next(_askers)) as asker:
        asker.do(f"JOIN {CHANNEL}")
        time.sleep(settle)
        started = time.perf_counter()
        asker.send(f"PRIVMSG {NICK} :!{text}")
        reply = asker.message_from(NICK).params[-1]
        seconds = time.perf_counter() - started
    if any(refusal in reply for refusal in ("failed", "too busy", "Usage")) and len(reply) < 99:
        raise RuntimeError(f"!{text}: {reply}")
    return seconds


def _terminal(archive: Path) -> Timings:
    """The whole process, Python's start included."""
    thread, nick = _sample(archive)
    asked = {
        **{name: [name] for name in ("threads", "unanswered", "stats")},
        "threads --nick NICK": ["threads", "--nick", nick],
        "show THREAD": ["show", thread.name],
        **{f"search {words}": ["search", words] for words in SEARCHES},
    }
    return {
        f"`unbraid {name}`": median(
            run(*words, "--archive", archive).seconds for _ in range(_REPEATS)
        )
        for name, words in asked.items()
    }


def _pages(archive: Path) -> Timings:
    thread, _ = _sample(archive)
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    channel = f"/c/{NETWORK}/{CHANNEL[1:]}"
    day = time.strftime("%Y-%m-%d", time.gmtime(thread.at - 86_400))
    paths = {
        "front": "/",
        "channel": f"{channel}/",
        "day": f"{channel}/{day}",
        "thread": f"/{thread.name}",
    }
    paths |= {f"search {words}": f"{channel}/search?q={quote(words)}" for words in SEARCHES}
    opener = build_opener(ProxyHandler({}))

    def fetch(path: str) -> None:
        with opener.open(f"http://{HOST}:{port}{path}") as response:
            response.read()

    with background(
        [*UNBRAID, "serve", "--archive", archive, "--port", port, "--public"], archive.parent
    ):
        for _ in range(100):
            with suppress(OSError), socket.create_connection((HOST, port)):
                break
            time.sleep(0.1)
        return {f"Page: {name}": _median_seconds(fetch, path) for name, path in paths.items()}


def _median_seconds(fetch: Callable[[str], None], path: str) -> float:
    timings = []
    for _ in range(_REPEATS):
        started = time.perf_counter()
        fetch(path)
        timings.append(time.perf_counter() - started)
    return median(timings)


def _under_load(material: Material, archive: Path, count: int) -> Iterator[Row]:
    log = archive.with_suffix(".log")
    material.write_log(log, 2 * count)
    importing = [*UNBRAID, "import", log, "--archive", archive, "--channel", "#other"]
    with processes.unbraid(archive, [CHANNEL]) as bot:
        with background(importing, archive.parent) as process:
            waits = []
            while process.poll() is None:
                waits.append(_ask(bot, "search grub error", settle=0))
        yield "Slowest command during an import", f"{max(waits):.2f} s of {len(waits)}"
        for size in (count // 10, count):
            waits = []
            for round_ in range(_REPEATS):
                burst = [on_the_wire(line, CHANNEL) for line in material.lines(size, round_ * size)]
                stored = last_id(archive) + size
                bot.send(b"".join(burst))
                waits.append(_ask(bot, "search grub error", settle=0))
                await_stored(archive, stored)
            yield f"Slowest command behind a burst of {size:,}", f"{max(waits):.2f} s"
