"""Finding web addresses in chat."""

import re

_LINK = re.compile(
    r"""(?<![a-z0-9_])https?://(?:\[[0-9a-f:.]+\]|\w)
    (?:[^\s<>"`()\[\]\x00-\x1f\x7f-\x9f\u3000-\u303f\uff01-\uff20\ufffd]
    |\([^\s<>"()]*\)|\[\w*\])*""",
    re.VERBOSE | re.IGNORECASE,
)


def link_spans(text: str) -> list[tuple[int, int]]:
    """Where the addresses stand, without the punctuation of the sentence around them."""
    return [(m.start(), m.start() + len(m[0].rstrip(".,:;!?'*"))) for m in _LINK.finditer(text)]
