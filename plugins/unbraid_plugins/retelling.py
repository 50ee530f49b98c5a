"""The parts of a reply that `!catchup` and `!summary` share."""

from collections import Counter
from collections.abc import Sequence

from unbraid.commands import Context, Span
from unbraid.commands.bullet_layout import described, spoken
from unbraid.commands.wording import SEPARATOR, clip, counted, size, thread_label, unlit
from unbraid.model import Status
from unbraid.reports.bullets import Bullet, Role

MOST_THREADS = 15
_MOST_BOTS = 3
_MOST_ANNOUNCEMENTS = 3
_ANNOUNCEMENT = 120
_TALLEST = 3
_WORTH_A_LINE = 0.55
"""What a thread's next line is worth, beside the line before it."""
_USUAL_SIZE, _MOST_FOR_SIZE = 20, 1.5
"""The next lines of a longer thread are worth up to that much more, as it has more to tell."""
_SHORTEST_WITH_INDEX = 6
_LONGEST_TITLE = 64


def tally(ctx: Context, span: Span) -> str:
    """`14 threads (3 solved, 2 open)`, or "" if there were only lone remarks."""
    statuses = ctx.reader.tally(span)
    parts = [f"{statuses[each]} {each}" for each in (Status.SOLVED, Status.OPEN) if statuses[each]]
    total = counted(statuses.total(), "thread") if statuses else ""
    return total + f" ({', '.join(parts)})" * bool(parts)


def feed_items(feeds: Sequence[Bullet]) -> list[str]:
    """A count for each bot, then the releases and what still fails."""
    counts = [f"{unlit(feed.title)}: {feed.facts()}" for feed in feeds[:_MOST_BOTS]]
    news = [each for feed in feeds for each in feed.quotes if each.role is not Role.FIXED]
    return counts + [spoken(each, _ANNOUNCEMENT) for each in news[:_MOST_ANNOUNCEMENTS]]


def brief_items(ctx: Context, threads: Sequence[Bullet]) -> list[str]:
    """Two to a line, for the channel's short page."""
    return [described(each, (ctx.width - size(SEPARATOR)) // 2)[0] for each in threads]


def first_page(ctx: Context, threads: Sequence[Bullet], lines: int) -> tuple[list[str], list[str]]:
    """So many lines that tell the most, and then a line for each thread that is left.

    A weighty thread gets a second or a third line before a slight one gets its first. If any
    are left, the last line of a tall page names as many of them as it can.
    """

    def told(thread: Bullet, height: int) -> list[str]:
        return described(thread, ctx.width, height, ctx.link(thread.thread))

    forms = [[told(thread, 1)] for thread in threads]
    offers = [(thread.weight, number) for number, thread in enumerate(threads)]
    for number, thread in enumerate(threads[:lines]):
        for_size = min(max(thread.counts["line"] / _USUAL_SIZE, 1), _MOST_FOR_SIZE)
        for height in range(2, _TALLEST + 1):
            if len(taller := told(thread, height)) == height:
                forms[number].append(taller)
                offers.append((for_size * thread.weight * _WORTH_A_LINE ** (height - 1), number))
    wanted = [number for _, number in sorted(offers, key=lambda offer: -offer[0])]

    def filled(height: int) -> tuple[list[str], list[int]]:
        """The fullest page of that height, and the threads that it leaves."""
        for count in range(min(len(wanted), 2 * height), -1, -1):
            taken = Counter(wanted[:count])
            page = _packed([forms[n][taken[n] - 1] for n in sorted(taken)], ctx.width)
            if len(page) <= height:
                break
        return page, [number for number in range(len(threads)) if number not in taken]

    page, left = filled(max(lines, 0))
    if left and lines >= _SHORTEST_WITH_INDEX:
        page, left = filled(lines - 1)
        page.append(_index([threads[number] for number in left], ctx.width))
    return page, [forms[number][0][0] for number in left]


def _packed(forms: Sequence[Sequence[str]], width: int) -> list[str]:
    """The threads' lines. Two that take no more than half a line each share the first's."""
    page: list[str] = []
    with_room = None
    for form in forms:
        if len(form) > 1 or 2 * size(form[0] + SEPARATOR) > width:
            page += form
        elif with_room is None:
            with_room = len(page)
            page += form
        else:
            page[with_room] += SEPARATOR + form[0]
            with_room = None
    return page


def _index(threads: Sequence[Bullet], width: int) -> str:
    """`Also: t41 [open] slow search · t52 the wiki has moved`."""
    names = [
        f"{thread_label(each.thread, each.status)} {clip(each.title, _LONGEST_TITLE)}"
        for each in threads
        if each.thread
    ]
    while size(line := f"Also: {SEPARATOR.join(names)}") > width and len(names) > 1:
        names.pop()
    return line
