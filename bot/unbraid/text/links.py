"""Finding web addresses in chat."""

import re

from unbraid.text.formatting import strip_formatting

_LINK = re.compile(
    r"""(?<![a-z0-9_])https?://(?:\[[0-9a-f:.]+\]|\w)
    (?:[^\s<>"`()\[\]\x00-\x1f\x7f-\x9f\u3000-\u303f\uff01-\uff20\ufffd]
    |\([^\s<>"()]*\)|\[\w*\])*""",
    re.VERBOSE | re.IGNORECASE,
)


def link_spans(text: str) -> list[tuple[int, int]]:
    """Where the addresses stand, without the punctuation of the sentence around them."""
    return [(m.start(), m.start() + len(m[0].rstrip(".,:;!?'*"))) for m in _LINK.finditer(text)]


def links_in(text: str) -> list[str]:
    """The addresses themselves, in a text that may have formatting."""
    text = strip_formatting(text)
    return [text[start:end] for start, end in link_spans(text)]
