"""The demo's invented conversation."""

from importlib.resources import files
from typing import NamedTuple

CHANNEL = "#larkspur"


class Remark(NamedTuple):
    offset: int
    """Seconds since the conversation began."""
    nick: str
    text: str


def remarks() -> list[Remark]:
    found = []
    for row in files(__package__).joinpath("conversation.txt").read_text("utf-8").splitlines():
        if not row.startswith(";"):
            clock, nick, text = row.split(" ", 2)
            minutes, seconds = clock.split(":")
            found.append(Remark(int(minutes) * 60 + int(seconds), nick, text))
    return found
