"""Nicks, links and terms as numbers, which arrays can hold and compare."""

import re
from functools import lru_cache
from zlib import crc32

from unbraid.text.memo import Memo

NOBODY = 0
TERM_BITS = 13

_ADDRESS = re.compile(r"://[!-~]{1,200}")
_DECORATION = re.compile(r"(?<=...)[\W\d_].*")


@lru_cache(maxsize=1024)
def people(speaker: str, addressees: tuple[str, ...]) -> tuple[int, ...]:
    """The speaker and two addressees; then the first two of those again, without decoration."""
    first, second, *_ = *addressees, "", ""
    names = _DECORATION.sub("", speaker), _DECORATION.sub("", first)
    return tuple(_hash(name) if name else NOBODY for name in (speaker, first, second, *names))


def link(text: str) -> int:
    match = _ADDRESS.search(text)
    return _hash(match[0].rstrip(".,;:?!)>")) if match else NOBODY


def _term(word: str) -> int:
    """Terms match by their first letters, a stemmer that suits any language. Never zero."""
    return 1 + _hash(word[:6].removesuffix("s")) % ((1 << TERM_BITS) - 1)


TERMS = Memo(_term, 10_000)


def _hash(text: str) -> int:
    # Python's own differs from one run to the next.
    return crc32(text.encode(errors="replace")) >> 1 or 1
