"""What a line's English wording shows of its place in a report."""

import re

from unbraid.digest.titles import subject_of
from unbraid.reports.excerpts import without_links
from unbraid.text.links import links_in

_NAMING_WORDS = 3
_ANNOUNCED = re.compile(
    r"""\b(?: released | is[ ](?:now[ ])?(?:out|live) | available | tagg(?:ed|ing) | landed | merged
    | uploaded | published | heads[ -]up | psa | reminder | testing[ ]needed | announce
    | (?:feature|string|code)[ ]freeze )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_UNSURE = re.compile(
    r"\b(?:if|when|once|until|after|since|not|no|but|my|i think)\b|n't\b", re.IGNORECASE
)
_SOON_OVER = re.compile(
    r"\breminder\b.{,200}\b(?:hours?|min(?:ute)?s|today|tonight)\b", re.IGNORECASE
)
_FAVOUR = re.compile(
    r"""\b(?: review | sponsor | volunteer | any[ ]?one[ ]else
    | (?:any|some)[ ](?:news|updates?|progress)
    | status[ ]of | ETA | (?:where|place)[ ](?:\w+[ ]){0,2}(?:to|i|we)[ ](?:report|file|ask) )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_GUESS = re.compile(
    r"""\b(?: probably | maybe | perhaps | hopefully | not[ ]sure | file[ ]a[ ]bug | i'll[ ]see
    | i[ ](?:guess|imagine|assume|suppose|hope) | can'?t[ ]figure )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_FOR_A_REVIEW = re.compile(
    r"""\b(?: (?:can|could|would)[ ](?:you|u|i|(?:some|any)[ ]?(?:one|body)) | please | time[ ]to
    | mind )\b .{,45} \b(?:(?:review|sponsor)(?:ing)?\b | look[ ]at[ ]\S*/(?:\+merge|pull)/)
    | \bLGTM\b | //codereview""",
    re.IGNORECASE | re.VERBOSE,
)
_FOR_COMMENTS = re.compile(
    r"""(?:^|[,.:;?!-][ ]|\b(?:there|so|ok)[ ]) any(?:[ ](?:other|more|further|final|quick|last))*
    [ ](?:comments?|concerns|questions|objections)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ELSEWHERE = re.compile(
    r"""\b(?:ask(?:ing)?[ ](?:in|on)|join)[ ]\#+[a-z]
    | ^\#+[a-z][\w-]*+[ ](?:is|may[ ]be|might[ ]be|would[ ]be)[ ](?:a[ ]better|the[ ]place)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_CONDUCT = re.compile(
    r"\b(?:(?:rac|sex)is[mt]s?|slurs?|harass\w*|code of conduct)\b|\b[a-z]\*[a-z]{2,}\*[a-z]\b",
    re.IGNORECASE,
)
_NEEDS_ITS_THREAD = re.compile(
    r"""paste | //(?:gist|pasti\w*|play|sprunge|termbin|bpa|ix|0x0|imgur)\. | \.(?:png|jpe?g|gif)$
    | review | /\+merge/ | comment | /job/ | //\d+\.\d+\.""",
    re.VERBOSE,
)


def announces(text: str) -> bool:
    """Whether it is news that stays true. A breakage is none, as its mending may be elsewhere."""
    words = without_links(text)
    is_doubtful = "?" in words or _UNSURE.search(words) or _SOON_OVER.search(words)
    return bool(_ANNOUNCED.search(words)) and not is_doubtful


def asks_a_favour(text: str) -> bool:
    """Or for news, for company, or where to take a problem. An answer to that solves nothing."""
    return bool(_FAVOUR.search(text))


def asks_for_a_review(text: str) -> bool:
    """Such a request concerns two people, and is over by the time of a report."""
    return bool(_FOR_A_REVIEW.search(text))


def is_on_conduct(text: str) -> bool:
    """Whether it speaks of abuse, or has a word with its letters masked."""
    return bool(_CONDUCT.search(without_links(text)))


def invites_comments(text: str) -> bool:
    """As a meeting's chair does. What people then say is no answer."""
    return bool(_FOR_COMMENTS.search(text))


def names_a_matter(text: str) -> bool:
    """Whether it says enough besides its links, and is no routine call for a review or comments."""
    is_routine = asks_for_a_review(text) or invites_comments(text)
    return len(subject_of(text)) >= _NAMING_WORDS and not is_routine


def settles_nothing(answer: str) -> bool:
    """Whether it is a guess, or only sends the asker to another channel."""
    return bool(_GUESS.search(answer) or _ELSEWHERE.search(answer))


def shares_a_link(text: str) -> bool:
    """Other than to a paste, a picture, a change to review, a comment, a build or a bare host."""
    return any(not _NEEDS_ITS_THREAD.search(link) for link in links_in(text))
