"""Who says a line, as far as the line itself shows."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from unbraid.model import Line
from unbraid.text.nicks import fold
from unbraid.text.relays import Form, credit_speaker, readings

_NICK_ENDING = re.compile(r"(?<=\w)(?:\|.*|\{.*\}|[_-](?:away|afk|work|home))?[_`^]*$")
_LONGEST_PREFIX = 40


@lru_cache(maxsize=1024)
def name_of(nick: str) -> str:
    """The name that `ana`, `Ana_` and `ana|away` share."""
    folded = fold(nick)
    return folded if folded.isalnum() else _NICK_ENDING.sub("", folded, count=1)


def by_person(counts: Mapping[str, int]) -> dict[str, int]:
    """Counts for nicks, summed under each person's plainest nick, the highest first."""
    shown = {name_of(nick): nick for nick in sorted(counts, key=len, reverse=True)}
    totals: Counter[str] = Counter()
    for nick, count in counts.items():
        name = name_of(nick)
        # Some clients add a 1 to a nick that is taken.
        totals[shown.get(name.removesuffix("1"), shown[name])] += count
    return dict(totals.most_common())


def as_said(line: Line) -> Line:
    """The line itself, or ana's if it reads `<ana> hi` and so comes over a bridge."""
    if line.relay or "<" not in line.text[:_LONGEST_PREFIX]:
        return line
    found = readings(line.text)
    return credit_speaker(line) if found and found[0].form is Form.ANGLED else line
