"""IRC's formatting codes, as modern.ircdocs.horse/formatting describes them."""

import re

_CODES = re.compile(
    r"\x03(?:[0-9]{1,2}(?:,[0-9]{1,2})?)?"
    r"|\x04(?:[0-9a-fA-F]{6}(?:,[0-9a-fA-F]{6})?)?"
    r"|[\x02\x0f\x11\x16\x1d\x1e\x1f]"
)
_BREAKS = re.compile(r"[\t-\r\x85\u2028\u2029]")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060-\u2064\ufeff]")


def strip_formatting(text: str) -> str:
    """The text without its colours, bold, italics and the like."""
    return text if text.isprintable() else _CODES.sub("", text)


def visible(text: str) -> str:
    """The text without zero-width characters, which bridges put in nicks to highlight nobody."""
    return text if text.isascii() else _INVISIBLE.sub("", text)


def harmless(text: str) -> str:
    """One line with no IRC colours, escape codes, control characters or direction overrides."""
    return _CONTROLS.sub("\ufffd", _BREAKS.sub(" ", strip_formatting(text)))
