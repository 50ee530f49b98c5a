"""Crediting what a relay bot passes on from another chat to the person who said it."""

import re
import unicodedata

from msgspec.structs import replace

from unbraid.model import Line
from unbraid.text.formatting import strip_formatting

_RELAYED = re.compile(r"(?:\[[^\]\s]{1,30}\] ?)?<([^<>]{1,64})> (.+)", re.DOTALL)


def credit_speaker(line: Line) -> Line:
    """Turn `<ana> hi` or `[matrix] <ana> hi` into ana's line. Any other stays the relay's."""
    found = _RELAYED.fullmatch(strip_formatting(line.text))
    if not found:
        return line
    # Relays put zero-width characters into nicks, so as not to highlight their IRC namesakes.
    visible = "".join(c for c in found[1] if unicodedata.category(c) not in ("Cf", "Cc"))
    nick = "_".join(visible.lstrip("@+").split())
    return replace(line, nick=nick, text=found[2], account=None, relay=line.nick) if nick else line
