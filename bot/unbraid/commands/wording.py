"""The phrases that replies share, so that every command sounds like the same bot."""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime

from unbraid.archive import Thread
from unbraid.commands.layout import SEPARATOR as SEPARATOR
from unbraid.commands.layout import cut
from unbraid.commands.layout import size as size
from unbraid.commands.reply import CommandHelp
from unbraid.commands.safe_text import plain as plain
from unbraid.commands.safe_text import unlit as unlit
from unbraid.model import Kind, Line, Status, thread_name
from unbraid.text.wording import counted as counted
from unbraid.text.wording import some_of, without_address

_UNITS = (("y", 365 * 86_400), ("mo", 30 * 86_400), ("d", 86_400), ("h", 3600), ("m", 60))
_PREAMBLE = re.compile(
    r"""(?:(?: (?:hi|hello|hey|howdy)(?:\ (?:all|guys|folks|there|every(?:one|body)))?
             | (?:i\ have\ a|quick)\ question
             | (?:can|could)\ (?:any|some)(?:one|body)\ (?:help|assist)(?:\ me)?(?=[,.?!])
           )[\ ,.:?!]+)+""",
    re.IGNORECASE | re.VERBOSE,
)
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


def clip(text: str, limit: int) -> str:
    """The text in at most `limit` bytes. An ellipsis marks the cut, and never touches a link."""
    text = plain(text)
    if size(text) <= limit:
        return text
    kept = cut(text, max(0, limit - size(f" {_ELLIPSIS}")))[0].rstrip(" ,;:")
    return kept + " " * ("://" in kept.rpartition(" ")[2]) + _ELLIPSIS


def quote(line: Line, limit: int, to: Collection[str] = ()) -> str:
    """The line in quotation marks, less a leading `nick:` for one of the people in `to`.

    One that is too long loses its greeting first, and then its end.
    """
    text = without_address(plain(line.text), to)
    if line.kind is Kind.ACTION:
        text = f"* {unlit(line.nick)} {text}"
    limit -= len('" "')
    if size(text) > limit and (preamble := _PREAMBLE.match(text)):
        text = _ELLIPSIS + text[preamble.end() :]
    text = clip(text, limit)
    # Clients take a quotation mark that touches a link for a part of it.
    return f'"{text}{" " * ("://" in text.rpartition(" ")[2])}"'


def said(line: Line, limit: int, to: Collection[str] = ()) -> str:
    """`marla: "set journal_mode=delete"`, in at most `limit` bytes."""
    speaker = "" if line.kind is Kind.ACTION else f"{unlit(line.nick)}: "
    return speaker + quote(line, limit - size(speaker), to)


def people(nicks: Sequence[str], most: int = 3) -> str:
    """`quill, marla, odo +4`."""
    return some_of([unlit(nick) for nick in nicks], most)


def label(thread: Thread) -> str:
    """`t41 [solved]`. A thread that asks nothing has no status to show."""
    return thread_label(thread.id, thread.status)


def thread_label(thread: int, status: Status) -> str:
    return thread_name(thread) + f" [{status}]" * (status is not Status.CHAT)


def headline(thread: Thread, limit: int = 60) -> str:
    """`t41 [solved] database locked after 2.4`, with at most `limit` bytes of title."""
    return f"{label(thread)} {clip(thread.title, limit)}"


def question_of(thread: Thread, limit: int) -> str:
    """`Q (quill): "…"` in at most `limit` bytes, or "" if the thread has no question."""
    return _in_role("Q", thread.question, thread, limit)


def answer_of(thread: Thread, limit: int) -> str:
    """`A (marla): "…"`, likewise."""
    return _in_role("A", thread.answer, thread, limit)


def exchange(thread: Thread, limit: int) -> str:
    """The question and the answer. Each may use the room that the other does not need."""
    needed = size(answer_of(thread, limit * 3 // 5))
    question = question_of(thread, limit - needed - 1)
    return f"{question} {answer_of(thread, limit - size(question) - 1)}".strip()


def parties(thread: Thread) -> list[str]:
    """Who asked and who answered."""
    return [line.nick for line in (thread.question, thread.answer) if line]


def usage(command: CommandHelp, spell: Callable[[str], str], examples: int = 1) -> str:
    """`Usage: !show THREAD, as in !show t41`."""
    shown = [spell(each) for each in command.examples if each != command.name][:examples]
    text = f"Usage: {spell(command.name)} {command.usage}".strip()
    return f"{text}, as in {' or '.join(shown)}" if shown else text


def _in_role(role: str, line: Line | None, thread: Thread, limit: int) -> str:
    if line is None:
        return ""
    lead = f"{role} ({unlit(line.nick)}): "
    return lead + quote(line, limit - size(lead), parties(thread))
