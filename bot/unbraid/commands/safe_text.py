"""Making text fit to say: it highlights nobody, and gives no orders to a client or a bot."""

import re
from collections import defaultdict
from functools import lru_cache

from unbraid.text.formatting import strip_formatting

BREAK = "\u200b"
"""A space with no width. Inside a nick, it keeps that person's client from ringing."""

_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BROKEN_NICK = re.compile(rf"(\S){BREAK}([\w\[\]\\`^{{|}}-]+)")
_STEM = re.compile("[a-z0-9]+")
_PROGRAMS = (
    "sudo|apt|apt-get|aptitude|dpkg|dnf|yum|pacman|snap|pip|npm|git|ssh|scp|rsync|curl|wget|"
    "systemctl|journalctl|docker|chown|chmod|chgrp|adduser|useradd|usermod|passwd|umount|"
    "ls|cd|cp|mv|rm|mkdir|grep"
)
_VERBATIM = re.compile(
    rf"""(?P<link>\b(?:https?|ftp)://[^\s"]+|\bwww\.[^\s"]+)
       | (?P<shell>
            `[^`]+`
          | (?<![\w-])(?:{_PROGRAMS})\ (?:(?![,.?!]\ |\ ·|\ \(|\ \w+://)[^"])+
          | (?<![^\s"])[~.]?/[^\s"]+
         )""",
    re.VERBOSE,
)


def plain(text: str) -> str:
    """The text without formatting, line breaks, CTCP marks, terminal codes or direction changes."""
    return _UNSAFE.sub(" ", strip_formatting(text)).strip()


def unlit(nick: str) -> str:
    """The nick as it can be said without highlighting its owner."""
    return f"{nick[:1]}{BREAK}{nick[1:]}"


def without_highlights(text: str, members: frozenset[str], own_nick: str = "") -> str:
    """Break the nicks of `members`, and of anyone whom the text names through `unlit`.

    The bot's own stays whole, since people copy it from `/msg bot optout`.
    An invisible break would spoil a link or a shell command, so those get one that means nothing
    to a browser or a shell.
    """
    named = [first + rest for first, rest in _BROKEN_NICK.findall(text)]
    lowered = text.lower()
    by_stem = _by_stem(members)
    stems = {"", *_STEM.findall(lowered)} & by_stem.keys()
    named += [nick for stem in stems for nick in by_stem[stem]]
    nicks = {nick for nick in named if len(nick) > 1 and nick.lower() in lowered} - {own_nick}
    if not nicks:
        return text
    anyone = "|".join(map(re.escape, sorted(nicks, key=len, reverse=True)))
    verbatim = list(_VERBATIM.finditer(text))

    def broken(found: re.Match[str]) -> str:
        nick = found[0]
        around = next((v for v in verbatim if v.start() <= found.start() < v.end()), None)
        if around is None:
            return unlit(nick)
        if around["link"]:
            return nick if found.start() < _path_start(around) else _percent_encoded(nick)
        return nick if re.fullmatch(_PROGRAMS, nick) else f"{nick[0]}''{nick[1:]}"

    return re.sub(rf"(?<![a-z0-9])(?:{anyone})(?![a-z0-9])", broken, text, flags=re.IGNORECASE)


def harmless_start(line: str) -> str:
    """The line with a start that no bot obeys, as they do a sign such as `!`, `.` or `@`."""
    return line if line[:1].isalnum() or line.startswith("… ") else f"» {line}"


@lru_cache(maxsize=8)
def _by_stem(members: frozenset[str]) -> dict[str, list[str]]:
    """The nicks by their first run of letters, so that no reply is searched for thousands."""
    nicks = defaultdict(list)
    for nick in members:
        stem = _STEM.search(nick.lower())
        nicks[stem[0] if stem else ""].append(nick)
    return nicks


def _path_start(link: re.Match[str]) -> int:
    return link.start() + len(re.split(r"(?<![:/])/|[?#]", link[0])[0])


def _percent_encoded(nick: str) -> str:
    return "".join(f"%{byte:02X}" for byte in nick[0].encode()) + nick[1:]
