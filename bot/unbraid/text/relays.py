"""The forms in which bridges pass on what people said in another chat."""

import re
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from unbraid.model import Line
from unbraid.text.bots import feed_of
from unbraid.text.formatting import strip_formatting, visible


class Form(Enum):
    """How the speaker is set off, from the surest sign of a bridge to the least sure."""

    ANGLED = auto()
    """`<zed> hi` or `<zed>: hi`. People also quote each other so."""
    BRACKETED = auto()
    """`[zed] hi` or `(zed) hi`. Pasted logs and feeds look the same."""
    BARE = auto()
    """`zed: hi`. Anybody but a known relay means it as a line to zed."""


class Relayed(Struct, frozen=True):
    nick: str
    text: str
    form: Form


_GAP = " \u200b\u200c\u200d\u2060\ufeff"
"""A space, and the zero-width characters that may stand around a nick."""
_SAID = rf"[{_GAP[1:]}]* [{_GAP}]*(.+)"
_FORMS = {
    Form.ANGLED: re.compile(r"<([^<>]{1,64})>:?" + _SAID, re.DOTALL),
    Form.BRACKETED: re.compile(r"(?:\[([^\[\]]{1,64})\]|\(([^()]{1,64})\)):?" + _SAID, re.DOTALL),
    Form.BARE: re.compile(r"([^\s:<(\[][^\s:]{0,63}):" + _SAID, re.DOTALL),
}
_NETWORK = re.compile(r"\[([^\]\s]{1,30})\]")
_CHATS = "discord|gitter|matrix|mattermost|slack|telegram|xmpp|zulip"
_NETWORK_NAME = re.compile(
    rf"#.*|.*(?:{_CHATS}).*|irc|jabber|signal|whatsapp|tg|libera(?:\.chat)?|freenode|oftc|efnet|quakenet",
    re.IGNORECASE,
)
_RELAY_NAME = re.compile(rf"bridge|relay|{_CHATS}", re.IGNORECASE)


def readings(text: str) -> list[Relayed]:
    """Each way of reading the text as somebody's relayed line, the likeliest first.

    There can be two: `[a] b: hi` is b on network a, or a addressing b. A rule that protects
    people, such as an opt-out or `[nolog]`, should hold if it holds for either.
    """
    text = strip_formatting(text).lstrip(_GAP)
    plain = _read(text)
    network = _NETWORK.match(text)
    behind = _read(text[network.end() :].lstrip(_GAP)) if network else None
    found = [plain, behind]
    if network and behind and (behind.form is Form.ANGLED or _NETWORK_NAME.fullmatch(network[1])):
        found.reverse()
    return [reading for reading in found if reading]


def credit_speaker(line: Line) -> Line:
    """A known relay's line as the line of whoever said it. Any other stays the relay's."""
    for reading in readings(line.text):
        said = replace(line, nick=reading.nick, text=reading.text, account=None)
        return replace(said, relay=line.nick, relayed_as=line.text)
    return line


def author_in(text: str) -> str | None:
    """Whose words the text passes on, if it has one of the forms that need no known relay."""
    if text[:1].isalnum() or not strip_formatting(text).lstrip(_GAP).startswith(("<", "[", "(")):
        return None
    found = readings(text)
    return found[0].nick if found and (found[0].form is Form.ANGLED or not feed_of(text)) else None


def is_named_as_relay(nick: str) -> bool:
    return bool(_RELAY_NAME.search(nick))


def _read(text: str) -> Relayed | None:
    for form, pattern in _FORMS.items():
        if match := pattern.fullmatch(text):
            name, said = filter(None, match.groups())
            # A rank is no part of a nick, and a nick has no spaces.
            nick = "_".join(visible(name).lstrip("@+").split())
            return Relayed(nick, said, form) if nick else None
    return None
