"""IRC's formatting codes, as modern.ircdocs.horse/formatting describes them."""

import re

_CODES = re.compile(
    r"\x03(?:[0-9]{1,2}(?:,[0-9]{1,2})?)?"
    r"|\x04(?:[0-9a-fA-F]{6}(?:,[0-9a-fA-F]{6})?)?"
    r"|[\x02\x0f\x11\x16\x1d\x1e\x1f]"
)


def strip_formatting(text: str) -> str:
    """The text without its colours, bold, italics and the like."""
    return text if text.isprintable() else _CODES.sub("", text)
