"""What the channels have said that is not yet in the archive."""

import threading
from collections import Counter, OrderedDict, deque
from collections.abc import Container, Mapping, Sized
from itertools import islice

from msgspec import msgpack

from unbraid.archive import ChannelName
from unbraid.ingest.live import Item

# Packed, a line takes less than half the memory, and a whole burst can be read ahead.
_pack = msgpack.Encoder().encode
_unpack = msgpack.Decoder(Item).decode

Marks = Mapping[ChannelName, int]


class Backlog:
    """A queue for each channel. They take turns, so a flood in one holds up no other.

    Any thread may use it, but only one may take batches.
    """

    def __init__(self) -> None:
        self._queues: OrderedDict[ChannelName, deque[bytes]] = OrderedDict()
        self._removed: Counter[ChannelName] = Counter()
        self._size = 0
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return self._size

    def size_of(self, name: ChannelName) -> int:
        return len(self._queues.get(name, ()))

    def put(self, name: ChannelName, item: Item) -> None:
        packed = _pack(item)
        with self._lock:
            (self._queues.get(name) or self._queues.setdefault(name, deque())).append(packed)
            self._size += 1

    def next_batch(self, most: int) -> dict[ChannelName, list[Item]]:
        """Long runs of few channels, which cost least a line. They stay until `remove`."""
        batch = {}
        with self._lock:
            for name, queue in self._queues.items():
                batch[name] = list(map(_unpack, islice(queue, most)))
                if (most := most - len(queue)) <= 0:
                    break
        return batch

    def remove(self, batch: Mapping[ChannelName, Sized]) -> None:
        with self._lock:
            for name, items in batch.items():
                queue = self._queues.pop(name)
                for _ in range(len(items)):
                    queue.popleft()
                if queue:
                    self._queues[name] = queue
                self._removed[name] += len(items)
                self._size -= len(items)

    def ask_for(self, names: Container[ChannelName] | None = None) -> Marks:
        """Give these channels, or all, the next turn. Returns where their queues end now."""
        with self._lock:
            waiting = [name for name in self._queues if names is None or name in names]
            for name in reversed(waiting):
                self._queues.move_to_end(name, last=False)
            return {name: self._removed[name] + len(self._queues[name]) for name in waiting}

    def has_passed(self, marks: Marks) -> bool:
        return all(self._removed[name] >= mark for name, mark in marks.items())
