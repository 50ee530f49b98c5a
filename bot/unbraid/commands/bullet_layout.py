"""Fitting a bullet and as many of its quotes as will go into a line or two of a reply."""

from collections.abc import Sequence
from itertools import combinations, pairwise

from msgspec.structs import replace

from unbraid.commands.layout import SEPARATOR, size
from unbraid.commands.safe_text import unlit
from unbraid.commands.wording import clip, quote, thread_label
from unbraid.reports.bullets import Bullet, Quote, Role

_READABLE = 110
"""A quote is not cut to fewer bytes than this to make room for another."""
_WHOLE = 1000
_LONGEST_TITLE = 64
_LONGEST_NOTE = 90
_ROOMY = 250
_MARKS = size('"… …"')
_INITIALS = {Role.QUESTION: "Q", Role.ANSWER: "A"}


def described(bullet: Bullet, width: int, height: int = 1, link: str = "") -> list[str]:
    """`t41 [solved] title (quill, marla; 8 lines) A (marla): "…"`, in at most `height` lines."""
    names = replace(
        bullet, people=tuple(map(unlit, bullet.people)), note=clip(bullet.note, _LONGEST_NOTE)
    )
    facts = names.facts() if width >= _ROOMY else replace(names, counts={}, note="").facts(2)
    label = thread_label(bullet.thread, bullet.status) if bullet.thread else ""
    lead = f"{label} {clip(bullet.title, _LONGEST_TITLE)}" + f" ({facts})" * bool(facts)
    return quoted(lead, bullet.without_echo(), f" {link}".rstrip(), width, height)


def quoted(lead: str, bullet: Bullet, tail: str, width: int, height: int) -> list[str]:
    """The bullet's best quotes, between `lead` and `tail`."""
    bullet = bullet.only(_enough(bullet))
    groups, rooms = _most_that_fit(bullet, size(lead) + 1, size(tail), width, height)
    lines = [
        SEPARATOR.join(_shared(group, room, bullet.title))
        for group, room in zip(groups, rooms, strict=True)
    ]
    lines[0] = f"{lead} {lines[0]}".strip()
    lines[-1] += tail
    return lines


def spoken(each: Quote, limit: int = _WHOLE, title: str = "") -> str:
    """`A (marla): "…"` or `odalys decided: "…"`, in at most `limit` bytes."""
    line = each.line
    if each.role in _INITIALS:
        lead = f"{_INITIALS[each.role]} ({unlit(line.nick)}): "
    else:
        lead = f"{unlit(line.nick)}{each.caption} " if each.caption else ""
    return lead + in_quotes(each, limit - size(lead), title)


def in_quotes(each: Quote, limit: int, title: str) -> str:
    """As much of it as fits in `limit` bytes, from where it tells most of that title's thread."""
    return quote(replace(each.line, text=each.within(limit - _MARKS, title).text), limit)


def _enough(bullet: Bullet) -> int:
    """How many quotes still make a summary. The way to an answer matters less than the answer."""
    lines = bullet.counts.get("line", 0)
    answered = any(each.role is Role.ANSWER for each in bullet.quotes)
    return max(2, lines // 5) if answered else max(3, lines // 2)


def _most_that_fit(
    bullet: Bullet, lead: int, tail: int, width: int, height: int
) -> tuple[list[list[Quote]], list[int]]:
    """The quotes for each line, and the bytes that each line has for them."""
    sizes = {each: size(spoken(each) + SEPARATOR) for each in bullet.quotes}
    best = [bullet.best(1)], [width - lead - tail]
    for count in range(1, len(bullet.quotes) + 1):
        chosen, ways = bullet.best(count), []
        for breaks in (b for n in range(height) for b in combinations(range(1, count), n)):
            groups = [chosen[start:end] for start, end in pairwise((0, *breaks, count))]
            rooms = [width - lead, *[width] * len(breaks)]
            rooms[-1] -= tail
            pairs = list(zip(groups, rooms, strict=True))
            if all(sum(min(sizes[q], _READABLE) for q in group) <= room for group, room in pairs):
                lost = sum(max(0, sum(sizes[q] for q in group) - room) for group, room in pairs)
                ways.append((lost, groups, rooms))
        if not ways:
            break
        best = min(ways, key=lambda way: way[0])[1:]
    return best


def _shared(quotes: Sequence[Quote], room: int, title: str) -> list[str]:
    """The quotes' texts. Each gets an equal share of the room, and what the shorter ones leave."""
    room -= size(SEPARATOR) * (len(quotes) - 1)
    texts: dict[Quote, str] = {}
    for each in sorted(quotes, key=lambda each: size(spoken(each))):
        texts[each] = spoken(each, room // (len(quotes) - len(texts)), title)
        room -= size(texts[each])
    return [texts[each] for each in quotes]
