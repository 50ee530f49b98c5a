"""What a line's English wording shows of its place in a report."""

import re

from unbraid.reports.excerpts import without_links
from unbraid.text.links import links_in

_ANNOUNCED = re.compile(
    r"""\b(?: released | is[ ](?:now[ ])?(?:out|live) | available | tagg(?:ed|ing) | landed | merged
    | uploaded | published | heads[ -]up | psa | reminder | testing[ ]needed | announce
    | (?:feature|string|code)[ ]freeze )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_UNSURE = re.compile(r"\b(?:if|when|once|until|after|since|not|no|but|my)\b|n't\b", re.IGNORECASE)
_FAVOUR = re.compile(
    r"""\b(?: review | sponsor | volunteer | any[ ]?one[ ]else
    | (?:any|some)[ ](?:news|updates?|progress)
    | status[ ]of | ETA | (?:where|place)[ ](?:\w+[ ]){0,2}(?:to|i|we)[ ](?:report|file|ask) )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_GUESS = re.compile(
    r"""\b(?: probably | maybe | perhaps | hopefully | not[ ]sure | file[ ]a[ ]bug | i'll[ ]see
    | i[ ](?:guess|imagine|assume|suppose|hope) )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_FOR_A_REVIEW = re.compile(
    r"""\b(?: (?:can|could|would)[ ](?:you|u|i|(?:some|any)[ ]?(?:one|body)) | please | time[ ]to
    | mind )\b .{,45} \b(?:review|sponsor)(?:ing)?\b | \bLGTM\b | //codereview""",
    re.IGNORECASE | re.VERBOSE,
)
_NEEDS_ITS_THREAD = re.compile(
    r"""paste | //(?:gist|pasti\w*|play|sprunge|termbin|bpa|ix|0x0|imgur)\. | \.(?:png|jpe?g|gif)$
    | review | /\+merge/ | comment | /job/ | //\d+\.\d+\.""",
    re.VERBOSE,
)


def announces(text: str) -> bool:
    """Whether it is news that stays true. A breakage is none, as its mending may be elsewhere."""
    words = without_links(text)
    return "?" not in words and bool(_ANNOUNCED.search(words)) and not _UNSURE.search(words)


def asks_a_favour(text: str) -> bool:
    """Or for news, for company, or where to take a problem. An answer to that solves nothing."""
    return bool(_FAVOUR.search(text))


def asks_for_a_review(text: str) -> bool:
    """Such a request concerns two people, and is over by the time of a report."""
    return bool(_FOR_A_REVIEW.search(text))


def guesses(text: str) -> bool:
    return bool(_GUESS.search(text))


def shares_a_link(text: str) -> bool:
    """Other than to a paste, a picture, a change to review, a comment, a build or a bare host."""
    return any(not _NEEDS_ITS_THREAD.search(link) for link in links_in(text))
