"""`!topics`: the channel's table of contents."""

from unbraid.commands import ALL_TIME, Context, Reply, Row, Stretch, command
from unbraid.commands.wording import ago, clip, counted, people

_LATEST = 5
_MOST = 20
_FEWEST_LINES = 2


@command("topics", usage="[SINCE]", examples=["topics 3h", "topics"])
def topics(ctx: Context, args: str) -> Reply:
    """The stretches that the chat falls into, the latest first: when each began, and who spoke."""
    latest = ctx.reader.topics(ctx.since(args) if args else ALL_TIME, _MOST if args else _LATEST)
    # A change of the channel's topic or modes starts one before anyone has spoken.
    found = [topic for topic in latest if topic.size]
    if not found:
        return "No topics in that time." if args else "No topics yet."
    # The latest may only just have begun.
    shown = [topic for topic in found if topic.size >= _FEWEST_LINES or topic is found[0]]
    return Row([_describe(topic, ctx.now) for topic in shown])


def _describe(topic: Stretch, now: float) -> str:
    facts = f"{ago(topic.at, now)}, {counted(topic.size, 'line')}; {people(topic.people, 2)}"
    return f"{topic.name} {clip(topic.title, 50)} ({facts})"
