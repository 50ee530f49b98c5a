"""Asking a small and a large archive things: in chat, on the web and from the terminal."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener

from benchmarks.speed import processes
from benchmarks.speed.large_archive import WEEK, last_position, small_and_large
from benchmarks.speed.live import CHANNEL, Row
from benchmarks.speed.material import Material
from benchmarks.speed.processes import NETWORK, Bot, last_id, revisions, run
from unbraid.archive import Archive, ChannelName, Thread
from unbraid.archive.encoding import LATEST, SECOND
from unbraid.ingest.live.refining_thread import FIRST_LOOK
from unbraid.model import Status
from unbraid.testing.server import HOST

# The last is the worst case: a phrase that nobody has said, of the commonest word.
SEARCHES = ("the", "grub error boot partition", '"sudo apt-get"', '"the the the"')
_COMMANDS = (
    *("threads", "topics", "unanswered", "catchup 1d", "catchup 1w"),
    *("summary", "summary 30d", "summary 1y"),
    *("summary THREAD", "summary NICK", "show THREAD", "similar THREAD", "experts grub"),
    *("faq", "faq wireless", "about #1234", "about #1", "links"),
    *("decisions", "actions", "status"),
    *(f"search {words}" for words in (*SEARCHES, "from:NICK the")),
)
_PAGES = (
    *("/", "/THREAD", "CHANNEL/", "CHANNEL/YESTERDAY", "CHANNEL/threads", "CHANNEL/week/WEEK"),
    *("CHANNEL/faq", "CHANNEL/meetings", "CHANNEL/feed.atom", "CHANNEL/questions.atom"),
    *(f"CHANNEL/search?q={words}" for words in SEARCHES),
)
_TERMINAL = (
    *(["threads"], ["unanswered"], ["stats"], ["show", "THREAD"], ["report"], ["faq"]),
    *(["search", words] for words in SEARCHES[1::2]),
)
_REPEATS = 5
_LABELLED = Path(__file__).parents[2] / "labels/queries/search.jsonl"
_THREADS = 30

Timings = dict[str, list[float]]


def everything(material: Material, folder: Path, count: int) -> Iterator[Row]:
    """Each row gives milliseconds: the slowest try, which is mostly the first, and the median."""
    small, large = small_and_large(material, folder, count)
    sizes = f"{last_id(small):,} lines; {last_id(large):,}; the same while the bot refines"
    yield "Queries: the slowest / the median, in ms", sizes
    columns = [_timings(small, False), _timings(large, False), _timings(large, True)]
    for name in columns[0]:
        cells = (f"{max(x[name]) * 1000:.0f} / {median(x[name]) * 1000:.0f}" for x in columns)
        yield name, "; ".join(cells)


def _timings(archive: Path, refining: bool) -> Timings:
    _set_awaiting(archive, WEEK if refining else 0)
    with processes.unbraid(archive, [CHANNEL], refine=True, web=True) as bot:
        time.sleep(FIRST_LOOK * refining)
        refined = revisions(archive)
        timings = {
            name: [query() for _ in range(_REPEATS)] for name, query in _queries(bot, archive)
        }
        for name, commands in _varied_commands(archive).items():
            timings[name] = [bot.ask(command, CHANNEL) for command in commands]
        if (revisions(archive) != refined) != refining:
            raise RuntimeError(f"the refiner should {'' if refining else 'not '}have been at work")
        cost = f"joined in {bot.seconds_to_join:.2f} s, and reached {bot.megabytes():.0f} MB"
        print(f"On {archive.name}, the bot {cost}.", file=sys.stderr)
    return timings


def _set_awaiting(archive: Path, seconds: int) -> None:
    """Have only the lines of the last so many seconds await refining."""
    end = last_position(archive) + 1
    with Archive.open(archive) as opened, opened.writing() as store:
        refining = store.channel(ChannelName(NETWORK, CHANNEL)).refining
        refining.finish(-LATEST, end)
        refining.request(end - seconds * SECOND)


def _queries(bot: Bot, archive: Path) -> Iterator[tuple[str, Callable[[], float]]]:
    thread = _solved_threads(archive)[0]
    samples = {
        "THREAD": thread.name,
        "NICK": thread.answer.nick if thread.answer else "ubottu",
        "CHANNEL": f"/c/{NETWORK}/{CHANNEL[1:]}",
        "YESTERDAY": time.strftime("%Y-%m-%d", time.gmtime(time.time() - 86_400)),
        "WEEK": time.strftime("%G-W%V", time.gmtime(time.time() - WEEK / 2)),
    }

    def filled(text: str) -> str:
        for placeholder, sample in samples.items():
            text = text.replace(placeholder, sample)
        return text

    for command in _COMMANDS:
        yield f"`!{command}`", partial(bot.ask, filled(command), CHANNEL)
    for path in _PAGES:
        yield f"`{path}`", partial(_fetch, bot.web_port, quote(filled(path), safe="/?="))
    for words in _TERMINAL:
        yield f"`unbraid {' '.join(words)}`", partial(_run, archive, [*map(filled, words)])


def _varied_commands(archive: Path) -> dict[str, list[str]]:
    """Each is asked once."""
    searches = [json.loads(row)["query"] for row in _LABELLED.read_text().splitlines()]
    return {
        f"`!search`, {len(searches)} labelled queries": [f"search {each}" for each in searches],
        f"`!similar`, {_THREADS} threads": [f"similar {t.name}" for t in _solved_threads(archive)],
    }


def _solved_threads(archive: Path) -> list[Thread]:
    with Archive.open(archive) as opened, opened.reader(NETWORK, CHANNEL) as reader:
        return reader.threads(statuses=[Status.SOLVED], min_size=10, limit=_THREADS)


def _fetch(port: int, path: str) -> float:
    opener, started = build_opener(ProxyHandler({})), time.perf_counter()
    with opener.open(f"http://{HOST}:{port}{path}") as response:
        response.read()
    return time.perf_counter() - started


def _run(archive: Path, words: list[str]) -> float:
    """The whole process, Python's start included."""
    return run(*words, "--archive", archive).seconds
