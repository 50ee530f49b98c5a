"""The part of a line to quote, where there is no room for all of it."""

import re

from unbraid.digest.commitments import settles
from unbraid.digest.titles import subject_of
from unbraid.text.links import link_spans

_CUT = "…"
_SENTENCE_END = (
    r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bw\.r\.t\.)(?<!\bvs\.)(?<!\betc\.)(?<! \d\.) +"
)
_BETWEEN_SENTENCES = re.compile(
    rf"{_SENTENCE_END}| -- |(?<=\w\w\.\.\.)(?=\w\w)|(?<=\w,) (?=but |so )"
)
_ADDRESSEES = r"^[^\s:]+(?:(?:,| /) [^\s:]+)*: +"
_BETWEEN_PARTS = re.compile(rf"{_ADDRESSEES}|{_SENTENCE_END}|(?<! ) +(?:[:-] +)?(?=https?://\S+$)")
_ENCLOSED = re.compile(r'"[^"]*"|“[^”]*”|«[^»]*»|`[^`]*`|\([^()]*\)')
_ENOUGH = 4
"""More telling words do not make a later sentence the subject."""
# A part scores 1 for each word that tells something, and these besides.
_OF_THE_TITLE = 2
_SETTLES = 15
_ASKS = 6
"""Less if it says as little as "any help?"."""
_OPENS = 3
"""A later sentence leans on those before it."""


def excerpt(text: str, longest: int, title: str = "", is_question: bool = False) -> str:
    """From the sentence at which `longest` characters tell the most. It may still be too long.

    That is the one that names the subject, asks the question, or says how the matter ended.
    """
    if len(text) <= longest:
        return text
    parts = _parts(_BETWEEN_SENTENCES, text)
    starts, ends = [start for start, _ in parts], [end for _, end in parts]
    subject = subject_of(title)

    def part(start: int) -> str:
        """As many whole sentences as fit, unless they leave most of the room unused."""
        end = max((end for end in ends if end <= start + longest - 2), default=0)
        return text[start:end] if 2 * (end - start) > longest else text[start:]

    def score(start: int) -> float:
        seen = without_links(part(start)[:longest], "")
        words = subject_of(seen)
        return (
            len(words)
            + _OF_THE_TITLE * len(words & subject)
            + _SETTLES * settles(seen)
            + (min(_ASKS, 2 * len(words)) if is_question and "?" in seen else 0)
            + _OPENS * (start == 0)
        )

    start = max(starts, key=score)
    chosen = part(start)
    return _CUT * (start > 0) + chosen + f" {_CUT}" * (start + len(chosen) < len(text))


def joined(first: str, second: str) -> str:
    """Two lines as one quote, with one mark between them."""
    return f"{first.removesuffix(_CUT).rstrip()} {_CUT} {second.removeprefix(_CUT)}"


def around_subject(text: str, title: str) -> tuple[str, str, str]:
    """The text before the first sentence that names a subject, that sentence, and the rest."""
    subject = subject_of(title)

    def score(span: tuple[int, int]) -> int:
        part = text[slice(*span)]
        words = subject_of(part)
        return bool(part) + min(len(words) + bool(words & subject), _ENOUGH)

    start, end = max(_parts(_BETWEEN_PARTS, text), key=score)
    return text[:start], text[start:end], text[end:]


def _parts(between: re.Pattern[str], text: str) -> list[tuple[int, int]]:
    """Where each starts and ends. Nothing is cut inside quotation marks or brackets."""
    enclosed = [found.span() for found in _ENCLOSED.finditer(text)]
    breaks = [found.span() for found in between.finditer(text)]
    edges = [x for at, to in breaks if not any(a < at < b for a, b in enclosed) for x in (at, to)]
    return list(zip([0, *edges[1::2]], [*edges[::2], len(text)], strict=True))


def without_links(text: str, instead: str = "[link]") -> str:
    for start, end in reversed(link_spans(text)):
        text = text[:start] + instead + text[end:]
    return text
