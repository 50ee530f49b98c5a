"""The part of a line that the encoder reads."""

import re

from unbraid.text.fillers import GRAMMAR
from unbraid.text.links import link_spans
from unbraid.text.weights import commonest
from unbraid.text.words import split

_COMMON_WORDS = 3000
_LEADING_NAME = re.compile(r"<[^<>]{1,40}>:? |@[\w-]+[:,]? |(?P<word>[^\s:,]{2,30})[:,] ")
_WORD_IN_LINK = re.compile(r"\b(?!(?:https?|www|com|org|net|html)\b)[^\W\d_]{3,}\b")
_WORD = re.compile(r"([^\W_]+(?:\+\+|#|['’]t\b)?)(?:['’](?:s|m|d|ve|ll|re)\b)?")
"""As in `c++` and `can't`, but without the ending of `it's`."""


def content_of(text: str) -> str:
    """What a line says: without the names that lead it, and with only the words of its links.

    Marks and words such as `the` are a third of the encoder's work, and tell it next to nothing
    of a subject. Only a question keeps them, as they help to find it in other words.
    """
    text = " ".join(split(text))
    while (name := _LEADING_NAME.match(text)) and (
        (name["word"] or "").lower() not in commonest(_COMMON_WORDS)
    ):
        text = text[name.end() :]
    for start, end in reversed(link_spans(text)):
        words = " ".join(_WORD_IN_LINK.findall(text[start:end]))
        text = f"{text[:start]}link {words}{text[end:]}"
    text = text.lower().encode(errors="replace").decode()
    said = _WORD.findall(text)
    if "?" in text or "how" in said:
        return text
    telling = [word for word in said if word not in GRAMMAR]
    return " ".join(telling if len(telling) > 1 else said) or text
