"""The part of a line to quote, where there is no room for all of it."""

import re

from unbraid.digest.commitments import settles
from unbraid.digest.titles import subject_of
from unbraid.text.links import link_spans

_CUT = "…"
_SENTENCE_END = r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.) +"
_BETWEEN_SENTENCES = re.compile(
    rf"{_SENTENCE_END}| -- |(?<=\w\w\.\.\.)(?=\w\w)|(?<=\w,) (?=but |so )"
)
_ADDRESSEES = r"^[^\s:]+(?:(?:,| /) [^\s:]+)*: +"
_BETWEEN_PARTS = re.compile(
    rf"({_ADDRESSEES}|{_SENTENCE_END}|(?<! ) +(?:(?:--?|:|<-) +|(?=https?://\S+$)))"
)
_BETWEEN_CLAUSES = re.compile(r"((?<=[,;]) +)")
_LONGEST_SUBJECT = 140
_ENOUGH = 3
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
    breaks = list(_BETWEEN_SENTENCES.finditer(text))
    starts, ends = [0, *(b.end() for b in breaks)], [*(b.start() for b in breaks), len(text)]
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


def around_subject(text: str, title: str) -> tuple[str, str, str]:
    """The text before the sentence that best names its subject, that sentence, and the rest.

    Of a long sentence it takes one clause. It cuts only at spaces.
    """
    subject = subject_of(title)

    def score(part: str) -> int:
        words = subject_of(part)
        named = min(len(words), _ENOUGH) + _OF_THE_TITLE * min(len(words & subject), _ENOUGH)
        return bool(part) + named + _OF_THE_TITLE * part.endswith("?")

    def around_best(parts: list[str]) -> tuple[str, str, str]:
        best = max(range(0, len(parts), 2), key=lambda number: score(parts[number]))
        return "".join(parts[:best]), parts[best], "".join(parts[best + 1 :])

    before, sentence, after = around_best(_BETWEEN_PARTS.split(text))
    if len(sentence) <= _LONGEST_SUBJECT:
        return before, sentence, after
    start, clause, end = around_best(_BETWEEN_CLAUSES.split(sentence))
    return before + start, clause, end + after


def without_links(text: str, instead: str = "[link]") -> str:
    for start, end in reversed(link_spans(text)):
        text = text[:start] + instead + text[end:]
    return text
