"""Chooses what to tell someone who was away. It reads stored digests, and runs no model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence, Set
from functools import cache

from msgspec import Struct

from unbraid.digest.commitments import Commitment, commitments, tells_of_an_ending
from unbraid.digest.feeds import FeedNews, fold_feeds, ticket_in
from unbraid.digest.gist import gist_of
from unbraid.digest.quotes import ranked_lines
from unbraid.digest.speakers import as_said, by_person
from unbraid.digest.titles import subject_of
from unbraid.model import Digest, Line, Status
from unbraid.text.bots import is_automatic, is_bot
from unbraid.text.called_bots import may_be_a_reply
from unbraid.text.nicks import fold
from unbraid.text.spans import ALL_TIME, Span

ReadLines = Callable[[Sequence[int]], Mapping[int, Sequence[Line]]]
"""Gives the lines of these threads in order, by thread. It may leave out those outside the span."""
IsProgram = Callable[[str], bool]
"""Whether a nick is a bot's. It is asked only about those whose lines leave room for doubt."""

_LEAST_WEIGHT = 0.4
"""Anything lighter is likely to be small talk."""
_HEED_SHARE = 0.3
"""The power of the share of a thread that falls in the span, by which its worth is scaled."""
_SHARE_OF_OUTCOME = 0.5
_QUOTES = 2
_READ_AT_ONCE = 24
_EARLY = 8
"""A thread's question and its ticket are looked for among this many lines."""
_LINES_TO_TELL = 6
"""A bot is as plain from this many of its lines as from all."""


class Item(Struct, frozen=True):
    """One thread's part in the span. Every line and person here is from inside the span."""

    digest: Digest
    """Its `thread`, `title` and `status` are those of the whole thread."""
    weight: float
    """How sorry a regular would be to miss it, from 0 to 2."""
    people: tuple[str, ...]
    """Who took part, the most talkative first, without bots."""
    talk: Sequence[Line]
    """Its lines, but for those of bots that are known as such."""
    quotes: tuple[Line, ...]
    """The point and how it ended, in the order in which they were said."""
    ranked: tuple[Line, ...]
    """All its telling lines, the best first, for a page with room for more. `quotes` lead them."""
    gist: tuple[Line, ...]
    """The lines that make sense by themselves. The first or the `heading` states the subject."""
    outcome: Line | None
    """The line that says how it ended, if the digest and the line's own wording agree on that."""
    heading: str | None
    """A title to put above its gist: one that a person wrote, for it or for its ticket, or any if
    its subject was stated before the span."""
    retitled: bool
    commitments: tuple[Commitment, ...]
    size: int
    """How many lines it has in the span."""
    began_earlier: bool
    last_at: float


class Recap(Struct, frozen=True):
    items: list[Item]
    """The weightiest first. Together they quote no more lines than the budget."""
    feeds: list[FeedNews]
    """Each bot's announcements, outside the budget. One that people discuss can be an item too."""
    commitments: list[Commitment]
    """The decisions and promises in the items' threads, in order. They are outside it too."""


def recap(
    digests: Iterable[Digest],
    read_lines: ReadLines,
    budget: int,
    span: Span = ALL_TIME,
    quotes_each: int = _QUOTES,
    is_program: IsProgram = is_bot,
    retitled: Container[int] = (),
) -> Recap:
    """The recap of the threads that have lines in the span, quoting at most `budget` lines.

    An item takes up to `quotes_each` of them. Only the feeds and the worthiest threads are read,
    so a long span costs little more. `retitled` has the threads whose title a person gave.
    """
    ranked = sorted(digests, key=lambda digest: -digest.worth)
    feeds = [digest for digest in ranked if digest.feed]
    lines = _read(feeds, read_lines, span)
    worthy = [digest for digest in ranked if digest.worth >= _LEAST_WEIGHT]
    worthy = [d for d in worthy if not d.feed or _people(lines.get(d.thread, ()), feed=True)]

    weighed: list[tuple[float, Digest]] = []
    at_once = min(budget + 1, _READ_AT_ONCE)
    for start in range(0, len(worthy), at_once):
        batch = worthy[start : start + at_once]
        # No thread weighs more than its worth, and each item takes at least one line.
        if sum(weight >= batch[0].worth for weight, _ in weighed) >= budget:
            break
        lines |= _read([digest for digest in batch if not digest.feed], read_lines, span)
        weighed += [(_weight(d, lines[d.thread]), d) for d in batch if d.thread in lines]

    weighed.sort(key=lambda pair: -pair[0])
    # Asking about a nick is a third of the cost of a catch-up, and no bot asks a question.
    askers = {x.nick for _, d in weighed for x in lines[d.thread][:_EARLY] if x.id == d.question}
    is_known_program = cache(lambda nick: nick not in askers and is_program(nick))
    items = list(_items(weighed, lines, budget, quotes_each, is_known_program, retitled))
    found = [commitment for item in items for commitment in item.commitments]
    return Recap(
        items,
        fold_feeds(lines[digest.thread] for digest in feeds if digest.thread in lines),
        sorted(found, key=lambda commitment: commitment.line.at),
    )


def _read(digests: Sequence[Digest], read_lines: ReadLines, span: Span) -> dict[int, list[Line]]:
    """The lines inside the span, for those of the threads that have any."""
    found = read_lines([digest.thread for digest in digests]) if digests else {}
    start = -float("inf") if span.start is None else span.start
    end = float("inf") if span.end is None else span.end
    inside = {
        digest.thread: [line for line in found.get(digest.thread, ()) if start <= line.at < end]
        for digest in digests
    }
    return {thread: lines for thread, lines in inside.items() if lines}


def _weight(digest: Digest, lines: Sequence[Line]) -> float:
    """The thread's worth, less as less of it happened in the span."""
    if len(lines) >= digest.size:
        return digest.worth
    inside = {line.id for line in lines}
    key_share = len(inside.intersection(digest.key)) / max(1, len(digest.key))
    share = (key_share + len(lines) / digest.size) / 2
    if digest.outcome in inside:
        share = max(share, _SHARE_OF_OUTCOME)
    return digest.worth * float(share**_HEED_SHARE)


def _items(
    weighed: Iterable[tuple[float, Digest]],
    lines: Mapping[int, Sequence[Line]],
    budget: int,
    quotes_each: int,
    is_program: IsProgram,
    retitled: Container[int],
) -> Iterator[Item]:
    for weight, digest in weighed:
        if budget <= 0 or weight < _LEAST_WEIGHT:
            return
        own = lines[digest.thread]
        programs = _programs(own, is_program)
        spoken = [line for line in own if fold(as_said(line).nick) not in programs]
        quotable = own if digest.feed else _quotable(digest, own, programs) or own
        pledges = tuple(commitments(digest, spoken))
        pledged = {pledge.line.id for pledge in pledges}
        ranked, strong = ranked_lines(digest, quotable, pledged)
        gist = gist_of(digest, own, pledged)
        heading = digest.title if digest.thread in retitled else _heading(digest, own, gist)
        is_announced = digest.feed and [line.nick for line in gist] == [own[0].nick]
        if is_announced or programs.issuperset(fold(as_said(line).nick) for line in gist):
            gist = []  # What a bot says, and nobody adds to, is no discussion.
        # Of a bot's lines, only one that states the subject is quoted.
        fit = {line.id for line in quotable}.union((digest.gist or [x.id for x in gist])[:1])
        chosen = {line.id for line in ranked[: min(budget, quotes_each, strong)]}
        quotes = tuple(line for line in own if line.id in chosen)
        budget -= len(quotes)
        yield Item(
            digest,
            weight,
            _people(spoken, digest.feed),
            spoken,
            quotes,
            ranked,
            gist=tuple(x for x in gist if x.id in fit and not ticket_in(x)),
            outcome=_outcome(digest, quotable),
            heading=heading,
            retitled=digest.thread in retitled,
            commitments=pledges,
            size=len(own),
            began_earlier=own[0].id != digest.thread,
            last_at=own[-1].at,
        )


def _programs(lines: Sequence[Line], is_program: IsProgram) -> set[str]:
    """The folded nicks of the thread's bots."""
    suspects = _nicks_that_mostly(may_be_a_reply, [as_said(line) for line in lines])
    return {fold(nick) for nick in suspects if is_program(nick)}


def _quotable(digest: Digest, lines: Sequence[Line], programs: Set[str]) -> list[Line]:
    """Without the bots' lines and the calls to them, but with an answer that a helper called up."""

    def is_talk(line: Line) -> bool:
        return programs.isdisjoint((fold(line.nick), fold(line.text.partition(": ")[0])))

    return [
        line
        for line in lines
        if is_talk(as_said(line)) or (line.id == digest.answer and is_bot(line.nick))
    ]


def _outcome(digest: Digest, lines: Sequence[Line]) -> Line | None:
    """By itself, the model's choice is too often just a late remark."""
    found = next((line for line in lines if line.id == digest.outcome), None)
    ended = found and digest.status is not Status.OPEN and tells_of_an_ending(as_said(found).text)
    return found if ended else None


def _heading(digest: Digest, lines: Sequence[Line], gist: Sequence[Line]) -> str | None:
    """Its ticket's title, or its own if its subject was stated before these lines.

    With no gist, a ticket counts only if it comes early and shares a word with the thread's title.
    """
    if not gist:
        early = filter(None, map(ticket_in, lines[:_EARLY]))
        return next((x for x in early if subject_of(x) & subject_of(digest.title)), None)
    is_stated = not digest.gist or gist[0].id == digest.gist[0]
    return next(filter(None, map(ticket_in, gist)), None if is_stated else digest.title)


def _people(lines: Sequence[Line], feed: bool) -> tuple[str, ...]:
    said = [as_said(line) for line in lines]
    # Only the first line of an announcement may look like one, and a person may paste one.
    if feed:
        bots = {line.nick for line in said if is_automatic(line)}
    else:
        bots = _nicks_that_mostly(is_automatic, said)
    nicks = [line.nick for line in said if line.nick not in bots]
    return tuple(by_person(Counter(nicks)))


def _nicks_that_mostly(fits: Callable[[Line], bool], lines: Sequence[Line]) -> set[str]:
    """Those of whose first few lines at least half fit."""
    lines_by = defaultdict(list)
    for line in lines:
        lines_by[line.nick].append(line)
    first = {nick: own[:_LINES_TO_TELL] for nick, own in lines_by.items()}
    return {nick for nick, own in first.items() if 2 * sum(map(fits, own)) >= len(own)}
