"""The line that an event stands for in the archive, whether it is live or replayed."""

from unbraid.chat.wire import Event
from unbraid.model import Kind, Line

LEAST_PARAMS = {
    **dict.fromkeys(["PRIVMSG", "NOTICE", "KICK", "TOPIC", "MODE", "REDACT"], 2),
    **dict.fromkeys(["JOIN", "PART", "NICK"], 1),
    "QUIT": 0,
}
"""The commands that make or take back lines, and the fewest parameters that each needs."""
_ACTION = "\x01ACTION "


def speech_of(event: Event) -> tuple[Kind, str] | None:
    """The kind and text of a PRIVMSG or NOTICE. None for any CTCP but an action."""
    text = event.params[1]
    if not text.startswith("\x01"):
        return Kind.MESSAGE if event.command == "PRIVMSG" else Kind.NOTICE, text
    if event.command == "PRIVMSG" and text.startswith(_ACTION):
        return Kind.ACTION, text.removeprefix(_ACTION).removesuffix("\x01")
    return None


def spoken_line(
    event: Event, speech: tuple[Kind, str], at: float, account: str | None, closed: bool
) -> Line:
    tags = event.tags
    relay = tags.get("draft/relaymsg") or None
    return Line(
        id=0,
        at=at,
        nick=event.nick,
        text=speech[1],
        kind=speech[0],
        account=None if relay else account,
        relay=relay,
        msgid=tags.get("msgid") or None,
        reply_to=tags.get("+reply") or tags.get("+draft/reply") or None,
        closed=closed,
    )


def event_line(event: Event, at: float, account: str | None, closed: bool) -> Line:
    """For a JOIN, PART, KICK, QUIT, NICK, TOPIC or MODE."""
    kind, target = Kind(event.command.lower()), None
    match kind:
        case Kind.JOIN:
            words = []
        case Kind.QUIT:
            words = event.params
        case Kind.NICK:
            words = event.params[:1]
        case Kind.KICK:
            target, *words = event.params[1:]
        case _:
            words = event.params[1:]
    msgid = event.tags.get("msgid") or None
    return Line(
        0, at, event.nick, " ".join(words), kind, target, account, msgid=msgid, closed=closed
    )
