"""Which of many threads matter most."""

import math
from collections import Counter
from collections.abc import Sequence

from unbraid.commands import Thread
from unbraid.commands.wording import counted
from unbraid.model import Status

_WORTH = {Status.CHAT: 0.0, Status.OPEN: 0.8, Status.ANSWERED: 0.4, Status.SOLVED: 1.0}


def notable(threads: Sequence[Thread]) -> list[Thread]:
    """The long and the solved first. Lone remarks are left out unless there is nothing else."""
    return sorted(substantial(threads), key=lambda t: -math.log(t.size) - _WORTH[t.status])


def substantial(threads: Sequence[Thread]) -> list[Thread]:
    return [t for t in threads if t.size > 1 or t.status is not Status.CHAT] or list(threads)


def tally(threads: Sequence[Thread]) -> str:
    """`14 threads (3 solved, 2 open)`."""
    statuses = Counter(thread.status for thread in substantial(threads))
    parts = [f"{statuses[each]} {each}" for each in (Status.SOLVED, Status.OPEN) if statuses[each]]
    return counted(statuses.total(), "thread") + f" ({', '.join(parts)})" * bool(parts)
