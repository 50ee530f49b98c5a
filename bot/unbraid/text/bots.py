"""Recognising bots and their feeds, from a nick and the shape of a line. Nothing here has state."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from functools import cache, lru_cache

from unbraid.model import Kind, Line
from unbraid.text.formatting import strip_formatting
from unbraid.text.nicks import fold


class Feed(StrEnum):
    """What a program's line reports."""

    COMMIT = "commit"
    BUILD = "build"
    FAILURE = "failure"
    """A build or a test run that failed."""
    RELEASE = "release"
    ISSUE = "issue"
    """Something that happened to an issue or a pull request."""
    WIKI = "wiki"
    LOOKUP = "lookup"
    """A link's title, a bug's summary or a program's output, which an earlier line asked for."""
    NOTICE = "notice"
    """A notice to the channel that is none of the above."""


_BOT_NAME = re.compile(
    r"""(?<!ab)(?<!tal)bot(?:t?u|s|[-_][a-z]{2}|[a-z]\d)?[\W\d_]*$ | ^bot[\W\d_] | \[bot\]
    | ^(?:chanserv|nickserv|github|gitlab|gitea|bitbucket|gerrit|jenkins|hudson|travis(?:-ci)?
        |appveyor(?:-?ci)?|circleci|irker|kgb|cia|rss|bugzilla|nagios|icinga)[\W\d_]*$
    | ^not-[0-9a-f]{3,4}$""",
    re.IGNORECASE | re.VERBOSE,
)

_HASH = r"(?:(?=[a-f]*\d)[0-9a-f]{7,40}|r\d{3,7})\b"
_TAG = r"(?:\[[^\]]{1,60}+\]:? )"
_PROJECT = rf"(?:{_TAG}|[\w./#-]{{1,80}}+: )"
_ACTOR = r"(?![Ii] |[Ww]e |[Yy]ou )(?:\S{1,40}+ ){1,3}"
_TRACKED = r"(?i:pull request|merge request|issue|ticket|bug|PR)"
_CHANGED = r"(?:opened|closed|reopened|merged|created|\S*assigned|\S*labeled|commented on)"
_FAILED = r"(?i:fail(?:ed|ure|ing)|errored|broken|unstable)"
_PASSED = r"(?i:passed|succe(?:ss|eded)|fixed|complete|started|cancell?ed|aborted)"
_BUILDS = (
    r"(?![Tt]he |[Mm]y )\S++ build (?=\w+\. \S+.* ')",
    r"\S+#\d+ \(.*\): The build (?:\w+ ){0,2}",
    rf"{_TAG}?(?:Project .{{1,80}} build|Build) #\d+\b.{{0,100}}?",
    rf"{_TAG}(?:[Bb]uild|[Pp]ipeline) (?:\S+ ){{0,3}}",
)
_PUSHES = [
    rf"{_PROJECT}?{_ACTOR}(?:force-)?pushed \d+ (?:new )?commits? to \S+ ?(?:[:\[(]|http|$)",
    rf"{_TAG}{_ACTOR}(?:force-pushed|(?:created|deleted) (?:branch )?\S+ (?:at|from) )",
]
_PUSHED_COMMITS = [
    rf"{_TAG}?[\w.-]++/[\w./-]++ {_HASH} [^:]{{1,40}}: ",
    rf"{_TAG}\S+ {_HASH} - ",
]
_BUILD_LINKS = r"(?:Change view|Build details) ?: http"
# Each pattern matches from the start of a line, and the first that matches counts.
_SHAPES = {
    Feed.FAILURE: [build + _FAILED for build in _BUILDS],
    Feed.BUILD: [*(build + _PASSED for build in _BUILDS), _BUILD_LINKS],
    Feed.RELEASE: [
        rf"{_TAG}{_ACTOR}(?:tagged v?\d|(?:published|created) (?:a )?(?:new )?(?:release|tag)\b)",
        r"New (?:\w+ )?(?:upload|release|package): ",
    ],
    Feed.ISSUE: [
        rf"{_TAG}{_ACTOR}{_CHANGED} (?:an? )?{_TRACKED} [#!]?\d",
        rf"{_PROJECT}?{_ACTOR}{_CHANGED} {_TRACKED} [#!]\d+: ",
        rf"(?:¦ )?{_PROJECT}?(?:\S++ ){{0,2}}#\d+ {_CHANGED} by ",
        rf"New {_TRACKED}:? #?\d",
    ],
    Feed.COMMIT: [
        r"¦ |Check-in: http",
        rf"{_PROJECT}(?:{_HASH} \| |review: http|{_ACTOR}\* {_HASH}[ :])",
        *_PUSHES,
        *_PUSHED_COMMITS,
    ],
    Feed.WIKI: [r"\[\[[^\]]+\]\] .* \* .+ \* ", r"\S++ (?:edited|created) .*\([+-]\d+\)"],
    Feed.LOOKUP: [
        rf"(?:{_TAG}|\^ ?)?(?:Title|Link title): |↳|\[ .+ \] - ",
        r'(?:\w++ )?[Bb]ug \d+ in [^"]+ ".*" \[|Bug #\d+: .*<http|\S*#\d+ \[\w+\]: http',
        r"(?:\S++ ){1,3}OUTPUT(?:: )?«",
    ],
}
_SHAPE = "|".join(f"(?P<{feed}>{'|'.join(each)})" for feed, each in _SHAPES.items())
_PUSH = "|".join(_PUSHES)
_DETAIL = "|".join([*_PUSHED_COMMITS, _BUILD_LINKS])
_NEWS = frozenset({Feed.BUILD, Feed.FAILURE, Feed.RELEASE, Feed.ISSUE})
_DIGIT_OR_SIGN = re.compile(r"[\d\[¦↳«]")
_LONGEST_READ = 400
_FEWEST_FEED_LINES = 3


@lru_cache(maxsize=1024)
def is_bot(nick: str) -> bool:
    """Whether the nick is named as bots are."""
    return bool(_BOT_NAME.search(nick))


def feed_of(text: str, kind: Kind = Kind.MESSAGE) -> Feed | None:
    """What the line reports, if it has the shape of a program's output."""
    text = strip_formatting(text[:_LONGEST_READ])
    if _may_have_shape(text) and (match := _compiled(_SHAPE).match(text)):
        return Feed(str(match.lastgroup))
    return Feed.NOTICE if kind is Kind.NOTICE else None


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Not on import, as these are slow to compile and most queries never need them."""
    return re.compile(pattern)


def _may_have_shape(text: str) -> bool:
    """Nearly every line of those shapes has one of these, and most chat has none."""
    has_cue = "://" in text or "itle: " in text or "build " in text or "New " in text
    return has_cue or bool(_DIGIT_OR_SIGN.search(text))


def is_headline(text: str) -> bool:
    """Whether a bot's line opens an announcement of a push, a build, a release or an issue."""
    return (feed_of(text) in _NEWS or bool(_compiled(_PUSH).match(text))) and not is_detail(text)


def is_detail(text: str) -> bool:
    """Whether a bot's line is of the kind that follows a headline, as a push's commits do."""
    return bool(_compiled(_DETAIL).match(text))


def is_automatic(line: Line) -> bool:
    """Whether a program wrote the line, as far as it shows by itself."""
    return is_bot(line.nick) or feed_of(line.text, line.kind) is not None


def bots_among(lines: Iterable[Line]) -> set[str]:
    """The folded nicks of these lines' bots, including those named like people.

    A nick is a bot's if a third of its lines, and at least three, are a program's.
    """
    said: Counter[str] = Counter()
    automatic: Counter[str] = Counter()
    for line in lines:
        nick = fold(line.nick)
        said[nick] += 1
        automatic[nick] += _FEWEST_FEED_LINES if is_bot(line.nick) else is_automatic(line)
    return {n for n, count in automatic.items() if count >= max(_FEWEST_FEED_LINES, said[n] / 3)}
