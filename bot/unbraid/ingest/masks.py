"""Lists of nicks and `nick!user@host` masks, such as the `ignore` and `relays` settings."""

import fnmatch
import re
from collections.abc import Iterable

from unbraid.text.nicks import fold


class Masks:
    """A list of masks. Only `*` and `?` are wild: brackets are ordinary letters in a nick."""

    def __init__(self, patterns: Iterable[str]) -> None:
        # `fold` leaves no square bracket for fnmatch to take as wild.
        # fnmatch's patterns cannot be made to backtrack for long by a crafted host.
        choices = [fnmatch.translate(fold(_whole(p))) for p in patterns]
        self._pattern = re.compile("|".join(choices)) if choices else None

    def match(self, mask: str) -> bool:
        if self._pattern is None:
            return False
        return bool(self._pattern.match(fold(mask if "!" in mask else f"{mask}!@")))


def _whole(pattern: str) -> str:
    if "!" in pattern:
        return pattern if "@" in pattern else f"{pattern}@*"
    return f"*!{pattern}" if "@" in pattern else f"{pattern}!*@*"
