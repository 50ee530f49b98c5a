"""The objects that `--json` prints. Lines are known by their numbers in the file."""

from collections.abc import Iterable, Iterator

from unbraid.cli.files.replay import WholeTopic
from unbraid.digest import links
from unbraid.digest.recap import Recap
from unbraid.reports.bullets import feed_bullets
from unbraid.whole_log import Tagged, WholeThread

Row = dict[str, object]


def tags(batches: Iterable[Tagged]) -> Iterator[Row]:
    for batch in batches:
        for line, tag in batch:
            yield {
                "line": tag.line,
                "parent": tag.parent,
                "thread": tag.thread,
                "confidence": round(tag.confidence, 3),
                "nick": line.nick,
                "text": line.text,
            }


def topic(whole: WholeTopic) -> Row:
    return {
        "first_line": whole.topic.first_line,
        "last_line": whole.last_line,
        "title": whole.topic.title,
        "size": whole.people.total(),
        "people": [nick for nick, _ in whole.people.most_common()],
        "threads": list(whole.threads),
    }


def digest(whole: WholeThread) -> Row:
    return {
        "thread": whole.digest.thread,
        "lines": [line.id for line in whole.lines],
        "status": whole.digest.status,
        "title": whole.digest.title,
        "question": whole.digest.question,
        "answer": whole.digest.answer,
        "highlights": [line.id for line in whole.highlights],
        "outcome": whole.digest.outcome,
        "worth": round(whole.digest.worth, 2),
        "feed": whole.digest.feed,
        "links": links(whole.lines),
    }


def recap(found: Recap) -> Iterator[Row]:
    """The threads, and then the bots. Only `quotes` count towards the budget of lines."""
    for item in found.items:
        yield {
            "thread": item.digest.thread,
            "title": item.digest.title,
            "status": item.digest.status,
            "weight": round(item.weight, 2),
            "people": item.people,
            "size": item.size,
            "quotes": [line.id for line in item.quotes],
            "outcome": item.outcome and item.outcome.id,
        }
    for bullet in feed_bullets(found.feeds):
        news = [{"line": quote.line.id, "role": quote.role} for quote in bullet.quotes]
        yield {"title": bullet.title, "counts": bullet.counts, "news": news, "quotes": []}
