"""Running a whole log through the production pipeline."""

from collections.abc import Sequence

from msgspec import Struct

from unbraid import whole_log
from unbraid.config import Algorithms
from unbraid.model import Digest, Line, Tag
from unbraid.pipeline import Pipeline


class Replay(Struct, frozen=True):
    """All that the pipeline made of a log."""

    tags: list[Tag]
    digests: list[Digest]
    """Each thread's last."""
    starts: list[int]
    """The first line of each topic."""


def replay(lines: Sequence[Line], algorithms: Algorithms) -> Replay:
    updates = [update for _, update in whole_log.replay(lines, Pipeline(algorithms))]
    digests = {digest.thread: digest for update in updates for digest in update.digests}
    return Replay(
        [tag for update in updates for tag in update.tags],
        list(digests.values()),
        sorted({topic.first_line for update in updates for topic in update.topics}),
    )
