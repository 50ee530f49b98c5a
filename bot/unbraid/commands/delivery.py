"""Turning a reply into the messages of one page, for the channel or for the asker alone."""

from unbraid.commands.layout import Piece, lay_out, pieces_of, size
from unbraid.commands.request import Message, Request
from unbraid.commands.safe_text import BREAK, without_highlights

CHANNEL_PAGE = 2
PRIVATE_PAGE = 10


def page(
    request: Request, pieces: list[Piece], *, private: bool, more: str, most: int | None = None
) -> tuple[list[Message], list[Piece]]:
    """The first page, ending in `more` if anything is left, and what is left."""

    def finish(text: str) -> str:
        if private or request.channel is None:
            return text.replace(BREAK, "")
        return without_highlights(
            text, request.shared_channels[request.channel].members, request.bot_nick
        )

    height = min(PRIVATE_PAGE if private else CHANNEL_PAGE, most or PRIVATE_PAGE)
    more = finish(more)
    lines, rest = lay_out(pieces, height, request.budget - size(more), finish)
    if rest:
        lines[-1] += more
    return [Message(line, private) for line in lines], rest


def private_reply(request: Request, text: str) -> list[Message]:
    """A few words for the asker alone."""
    return page(request, pieces_of(text), private=True, more="")[0]
