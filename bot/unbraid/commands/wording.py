"""The phrases that replies share, so that every command sounds like the same bot."""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime

from unbraid.archive import Thread
from unbraid.commands.command import Command
from unbraid.commands.layout import cut, size
from unbraid.commands.manners import plain
from unbraid.commands.manners import unlit as unlit
from unbraid.model import Kind, Line, Status

_UNITS = (("y", 365 * 86_400), ("mo", 30 * 86_400), ("d", 86_400), ("h", 3600), ("m", 60))
_ADDRESS = re.compile(r"@?([^\s:,]+) ?[:,]+\s+(?=\S)")
_ELLIPSIS = "…"


def age(seconds: float) -> str:
    """`40s`, `3m`, `5h`, `2d`: as people type a span, and rounded down."""
    for unit, length in _UNITS:
        if seconds >= (length if unit == "m" else 2 * length):
            return f"{seconds // length:.0f}{unit}"
    return f"{max(0, int(seconds))}s"


def ago(then: float, now: float) -> str:
    return "just now" if now - then < 60 else f"{age(now - then)} ago"


def day(at: float) -> str:
    return f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d}"


def counted(count: float, noun: str) -> str:
    return f"{count:,.10g} {noun}{'' if count == 1 else 's'}"


def clip(text: str, limit: int) -> str:
    """At most `limit` bytes. An ellipsis marks the cut, and never touches a link."""
    text = plain(text)
    if size(text) <= limit:
        return text
    kept = cut(text, limit - size(f" {_ELLIPSIS}"))[0].rstrip(" ,;:")
    return kept + " " * ("://" in kept.rpartition(" ")[2]) + _ELLIPSIS


def quote(line: Line, limit: int, to: Collection[str] = ()) -> str:
    """The line in quotation marks, less a leading `nick:` for one of the people in `to`."""
    text = plain(line.text)
    address = _ADDRESS.match(text)
    if address and address[1].lower() in {nick.lower() for nick in to}:
        text = text[address.end() :]
    if line.kind is Kind.ACTION:
        text = f"* {unlit(line.nick)} {text}"
    text = clip(text, limit - len('" "'))
    # Clients take a quotation mark that touches a link for a part of it.
    return f'"{text}{" " * ("://" in text.rpartition(" ")[2])}"'


def said(line: Line, limit: int, to: Collection[str] = ()) -> str:
    """`marla: "set journal_mode=delete"`, in at most `limit` bytes."""
    speaker = f"{unlit(line.nick)}: "
    return speaker + quote(line, limit - size(speaker), to)


def people(nicks: Sequence[str], most: int = 3) -> str:
    """`quill, marla, odo +4`."""
    others = f" +{len(nicks) - most}" if len(nicks) > most else ""
    return ", ".join(map(unlit, nicks[:most])) + others


def label(thread: Thread) -> str:
    """`t41 [solved]`. A thread that asks nothing has no status to show."""
    return thread.name if thread.status is Status.CHAT else f"{thread.name} [{thread.status}]"


def headline(thread: Thread, limit: int = 60) -> str:
    """`t41 [solved] database locked after 2.4`, with at most `limit` bytes of title."""
    return f"{label(thread)} {clip(thread.title, limit)}"


def exchange(thread: Thread, question_limit: int, answer_limit: int) -> list[str]:
    """`Q (quill): "…"` and `A (marla): "…"`, as far as the thread has them."""
    question, answer = thread.question, thread.answer
    nicks = [line.nick for line in (question, answer) if line]
    parts = []
    for role, line, limit in (("Q", question, question_limit), ("A", answer, answer_limit)):
        if line:
            lead = f"{role} ({unlit(line.nick)}): "
            parts.append(lead + quote(line, limit - size(lead), nicks))
    return parts


def usage(command: Command, spell: Callable[[str], str], examples: int = 1) -> str:
    """`Usage: !show THREAD, as in !show t41`."""
    shown = [spell(each) for each in command.examples if each != command.name][:examples]
    text = f"Usage: {spell(command.name)} {command.usage}".strip()
    return f"{text}, as in {' or '.join(shown)}" if shown else text
