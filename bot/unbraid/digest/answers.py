"""Which lines may be quoted as an answer, whatever a model thinks of them."""

import re
from collections.abc import Collection

from unbraid.digest.speakers import name_of
from unbraid.text.marks import COMMAND, CORRECTION, NOT_WORDS, PATH, URL
from unbraid.text.nicks import fold
from unbraid.text.words import is_correction, split, tokenise

_MOST_IN_NAMES = 2
"""A line with more telling words than this has more than nicks in it."""
_LONGEST_COURTESY = 8
_COURTESIES = NOT_WORDS.difference({URL, PATH}).union(
    tokenise(
        split(
            """you're very most welcome yw np no problem prob probs worries my pleasure glad happy
            to help could it I anytime any time enjoy have fun good luck thanks thank cheers hi
            hello hey bye ping pong lol haha heh hehe hmm hm ok okay ah oh cool nice great sorry"""
        )
    )
)
_ADDRESS = r"(?:@?[^\s:,]++[:,][ ])??"
_TAKES_BACK = re.compile(
    rf"""{_ADDRESS}(?:(?:oh|ah|hm+|sorry|actually|no|wait)\W+)*
    (?: oops|whoops|err+\b|erm?,|i[ ]meant\b|(?:no|oh)\W+wait|wait\W+no\b|actually\W+no\b
      | scratch[ ]that|ignore[ ](?:that|me)|never[ ]?mind|nvm|my[ ](?:bad|mistake)|typo\b
      | wrong[ ](?:link|url|command|channel|window|paste)|that(?:'s|[ ]is|[ ]was)[ ]wrong
      | (?<=sorry,[ ])i[ ]mean\b|i[ ]was[ ]wrong )""",
    re.VERBOSE | re.IGNORECASE,
)
_CONTRADICTS = re.compile(
    rf"""{_ADDRESS}
    (?: (?:no|nope|nah)(?:[,.!]|$|[ ](?:it|that|don'?t)\b)|wrong\b|not[ ]true|don'?t[ ]do[ ]that
      | that(?:'?s|[ ]is)[ ](?:wrong|incorrect|not[ ](?:true|right|correct))
      | that[ ](?:won'?t|will[ ]not|can'?t)[ ]work )""",
    re.VERBOSE | re.IGNORECASE,
)


def stands_alone(
    text: str, tokens: tuple[str, ...], telling_words: int, people: Collection[str]
) -> bool:
    """Whether a line is more than a nick, a courtesy, a mended word or a call to a bot."""
    if tokens[:1] in ((COMMAND,), (CORRECTION,)):
        return False
    if (telling_words > _MOST_IN_NAMES or len(tokens) > _LONGEST_COURTESY) and "*" not in text:
        return True
    chunks, words = split(text), tokens
    folded = fold(" ".join(chunks))
    if any(name in folded for name in people):
        chunks = [chunk for chunk in chunks if name_of(chunk.strip("@<>:,.!?+")) not in people]
        words = tokenise(chunks)
    if len(chunks) == 1 and chunks[0].endswith((":", ",")):
        return False
    if not _COURTESIES.issuperset(words) and not is_correction(chunks):
        return True
    # "No" is an answer, though "no problem" is not.
    return [word for word in words if word not in NOT_WORDS] == ["no"]


def corrects(text: str, *, own_line: bool) -> bool:
    """Whether a line says that the line before it, by the same speaker or another, was wrong."""
    if not own_line:
        return bool(_CONTRADICTS.match(text))
    return bool(_TAKES_BACK.match(text)) or (len(text) < 60 and is_correction(split(text)))
