"""What the channels have said that is not yet in the archive."""

import threading
from collections import Counter, OrderedDict, deque
from collections.abc import Container, Mapping, Sized

from msgspec import Struct, json

from unbraid.archive import ChannelName
from unbraid.ingest.live.channel import Item

RUN = 50
"""The most items that are packed together, and so taken together."""

_pack = json.Encoder().encode
_unpack = json.Decoder(Item).decode_lines

Marks = Mapping[ChannelName, int]


class _Run(Struct, gc=False):
    """As JSON Lines, items take a third of the memory, and a whole burst can be read ahead."""

    packed: bytearray
    size: int = 0
    is_open: bool = True


class Backlog:
    """A queue for each channel. They take turns, so one's lines never wait for all of another's.

    Any thread may use it, but only one may take batches.
    """

    def __init__(self) -> None:
        self._queues: OrderedDict[ChannelName, deque[_Run]] = OrderedDict()
        self._removed: Counter[ChannelName] = Counter()
        self._size = 0
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return self._size

    def put(self, name: ChannelName, item: Item) -> None:
        packed = _pack(item) + b"\n"
        with self._lock:
            queue = self._queues.get(name) or self._queues.setdefault(name, deque())
            if not (queue and queue[-1].is_open):
                queue.append(_Run(bytearray()))
            run = queue[-1]
            run.packed += packed
            run.size += 1
            run.is_open = run.size < RUN
            self._size += 1

    def next_batch(self, enough: int) -> dict[ChannelName, list[Item]]:
        """Many items of few channels, as those cost least a line. They stay until `remove`."""
        batch: dict[ChannelName, list[Item]] = {}
        with self._lock:
            for name, run in ((name, run) for name, runs in self._queues.items() for run in runs):
                run.is_open = False
                batch.setdefault(name, []).extend(_unpack(run.packed))
                if (enough := enough - run.size) <= 0:
                    break
        return batch

    def remove(self, batch: Mapping[ChannelName, Sized]) -> None:
        with self._lock:
            for name, items in batch.items():
                queue, left = self._queues.pop(name), len(items)
                while left:
                    left -= queue.popleft().size
                if queue:
                    self._queues[name] = queue
                self._removed[name] += len(items)
                self._size -= len(items)

    def mark(self, names: Container[ChannelName] | None = None) -> Marks:
        """Where the queues of these channels, or of all, end now."""
        with self._lock:
            return {
                name: self._removed[name] + sum(run.size for run in runs)
                for name, runs in self._queues.items()
                if names is None or name in names
            }

    def before(self, marks: Marks) -> int:
        """How many items are still waiting ahead of the marks."""
        return sum(max(0, mark - self._removed[name]) for name, mark in marks.items())

    def favour(self, marks: Marks) -> None:
        """Give their channels the next turns."""
        with self._lock:
            for name in reversed([name for name in self._queues if name in marks]):
                self._queues.move_to_end(name, last=False)
