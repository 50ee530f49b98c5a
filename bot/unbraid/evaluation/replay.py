"""Running a whole log through the production pipeline."""

from collections.abc import Sequence

from msgspec import Struct

from unbraid.config import Algorithms
from unbraid.model import Digest, Line, Tag
from unbraid.pipeline import Pipeline

_BATCH = 1000


class Replay(Struct, frozen=True):
    tags: list[Tag]
    digests: list[Digest]
    """Each thread's last."""
    starts: list[int]
    """The first line of each topic."""


def replay(lines: Sequence[Line], algorithms: Algorithms) -> Replay:
    pipeline = Pipeline(algorithms)
    updates = [pipeline.feed(lines[at : at + _BATCH]) for at in range(0, len(lines), _BATCH)]
    digests = {digest.thread: digest for update in updates for digest in update.digests}
    topics = [topic for update in updates for topic in update.topics] + pipeline.flush()
    return Replay(
        [tag for update in updates for tag in update.tags],
        list(digests.values()),
        sorted({topic.first_line for topic in topics}),
    )
