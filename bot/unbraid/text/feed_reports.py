"""What the lines of a feed's thread report."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from unbraid.model import Line
from unbraid.text.bots import Feed, feed_of, is_bot, is_headline

_PASSED = re.compile(r"passed|succe|fixed", re.IGNORECASE)


class FeedReport(NamedTuple):
    kind: Feed
    line: Line

    @property
    def is_verdict(self) -> bool:
        """Whether it says that a build failed or passed."""
        passed = self.kind is Feed.BUILD and _PASSED.search(self.line.text)
        return self.kind is Feed.FAILURE or bool(passed)

    @property
    def is_news(self) -> bool:
        """Whether a recap may quote it. Any other is only counted."""
        return self.kind is Feed.RELEASE or self.is_verdict

    @property
    def is_separate(self) -> bool:
        """Whether it counts though it follows another in its thread. A push's commits do not."""
        if self.kind in (Feed.COMMIT, Feed.ISSUE):
            return is_headline(self.line.text)
        return self.kind is Feed.WIKI or self.is_news


def reports_in(thread: Iterable[Line]) -> list[FeedReport]:
    """A thread is one announcement, and one more for each later line that `is_separate`."""
    kinds = ((feed_of(line.text, line.kind), line) for line in thread)
    found = [FeedReport(kind or Feed.NOTICE, x) for kind, x in kinds if kind or is_bot(x.nick)]
    return found[:1] + [report for report in found[1:] if report.is_separate]
