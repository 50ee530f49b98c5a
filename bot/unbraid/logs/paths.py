"""Finding logs in folders, and what their paths say about them."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta, timezone
from pathlib import Path
from typing import NoReturn

from unbraid.errors import UnbraidError
from unbraid.logs.source import STDIN
from unbraid.logs.stamps import month_number, offset_seconds
from unbraid.text.decoding import decode

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"(?<!\d){_YEAR}(?P<gap>[-_.]?)(?P<month>\d\d)(?P=gap)(?P<day>\d\d)(?!\d)[^/]*$",
        rf"\.(?P<day>\d\d)(?P<month>[A-Za-z]{{3}}){_YEAR}[^/]*$",  # eggdrop
        # A folder counts only if it is nothing but a date: `backup-2020-05-01` is no log's date.
        rf"/{_YEAR}[-/](?P<month>\d\d)[-/](?P<day>\d\d)[/.][^/]*$",
    )
]

_DATED_FOLDERS = r"(?:[\d-]+/)*"
_ENDING = (
    r"(?:[-_.](?:19|20)\d\d(?:[-_.]?\d\d){1,4}|\.(?:19|20)\d\d)?"
    r"(?:\.(?:log|txt|weechatlog|html?|colloquyTranscript)(?:[-.][^/]*)?)?(?:\.gz)?$"
)
_CHANNELS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"/mirc/logs/(?P<channel>#[^/]+?)\.[^/.]+(?:\.\d{8})?\.log$",
        r"/(?P<channel>#[^/\s,]+)\.chat/[^/]+$",  # Pidgin
        r"/(?P<channel>#[^/\s,]+)(?: [^/]*)?\.colloquyTranscript$",
        rf"[-/_.](?P<channel>#[^/\s,]+?){_ENDING}",
        rf"/(?P<channel>#[^/\s,]+)/{_DATED_FOLDERS}[^/]+$",
    )
]

_NETWORK = r"(?![\d-]+/)(?P<network>[^/#\s]+?)"
_NETWORKS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"/irc\.{_NETWORK}\.#[^/]*\.weechatlog[^/]*$",
        rf"/networks/{_NETWORK}/moddata/log/#",  # ZNC, for one network
        rf"/moddata/log/(?:[^/]+/)?{_NETWORK}/#",  # ZNC, for a user or for all
        rf"/(?:irclogs|ChannelLogger|hexchat/logs)/{_DATED_FOLDERS}{_NETWORK}/#",
        rf"/xchatlogs/{_NETWORK}-#",
        rf"/irc/{_NETWORK}/#[^/]+/out$",  # ii
        r"/mirc/logs/#[^/]+\.(?P<network>[a-z][^/.\s]*)(?:\.\d{8})?\.log$",
        rf"/{_NETWORK}(?: \(\w+\))?/Channels/#",  # Textual
        rf"/logs/[^/]+/{_NETWORK}-[0-9a-f-]*[0-9a-f]{{12}}/#",  # The Lounge
        rf"/logs/irc/[^/@]+@{_NETWORK}/#[^/]+\.chat/",  # Pidgin
        rf"/konversation/logs/{_NETWORK}_#",
        rf"/Colloquy Transcripts/{_NETWORK}/#",
        rf"/logs/[^/]+/{_NETWORK}/#[^/]+/\d{{4}}-\d\d-\d\d\.log(?:\.gz)?$",  # soju
    )
]


def find_logs(paths: Iterable[Path]) -> Iterator[Path]:
    """The paths, with each folder replaced by the files below it, the older ones first."""
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        for folder, folders, names in os.walk(path, onerror=_refuse):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            files = (Path(folder, name) for name in names if not name.startswith("."))
            # ii keeps a named pipe beside each log, and reading that would never end.
            yield from sorted(filter(Path.is_file, files), key=_age)


def date_in(path: Path) -> date | None:
    for pattern in _DATES:
        if found := pattern.search(_text(path)):
            with suppress(ValueError):
                return date(int(found["year"]), month_number(found["month"]), int(found["day"]))
    return None


def zone_in(path: Path) -> timezone | None:
    """The zone in the name of a Pidgin file, like `2024-05-01.160000+0200CEST.txt`."""
    found = re.match(r"\d{4}-\d\d-\d\d\.\d{6}([+-][01]\d[0-5]\d)", path.name)
    return timezone(timedelta(seconds=offset_seconds(found[1]))) if found else None


def channel_in(path: Path) -> str | None:
    return _first(_CHANNELS, path, "channel")


def network_in(path: Path) -> str | None:
    return _first(_NETWORKS, path, "network")


def _first(patterns: Iterable[re.Pattern[str]], path: Path, group: str) -> str | None:
    text = _text(path)
    return next((found[group] for each in patterns if (found := each.search(text))), None)


def _text(path: Path) -> str:
    if path == STDIN:
        return ""
    # A log fetched from the web has its `#` quoted.
    return decode(os.fsencode(path.absolute().as_posix())).replace("%23", "#")


def _age(path: Path) -> tuple[date, int, str]:
    """A key that sorts older files first. logrotate gives the oldest the highest number."""
    rotation = re.search(r"\.(\d{1,3})(?:\.gz)?$", path.name)
    return date_in(path) or date.max, -int(rotation[1]) if rotation else 1, path.name


def _refuse(error: OSError) -> NoReturn:
    raise UnbraidError(f"cannot read {error.filename}: {error.strerror}")
