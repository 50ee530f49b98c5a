"""The lines and links that stand for a discussion."""

import re
from collections.abc import Sequence

from unbraid.model import Line


def highlights(lines: Sequence[Line], count: int = 3) -> list[Line]:
    """The `count` most telling lines, in their order."""
    longest = sorted(range(len(lines)), key=lambda index: -len(lines[index].text))
    return [lines[index] for index in sorted(longest[:count])]


def links(lines: Sequence[Line]) -> list[str]:
    """The web addresses in the lines, each once, in their order."""
    return list(dict.fromkeys(u for line in lines for u in re.findall(r"https?://\S+", line.text)))
