"""What the channels have said that is not yet in the archive."""

import threading
from collections import Counter, OrderedDict, deque
from collections.abc import Container, Mapping, Sized
from itertools import islice

from msgspec import msgpack

from unbraid.archive import ChannelName
from unbraid.ingest.live.channel import Heard, Item

Marks = Mapping[ChannelName, int]
"""For each channel, how many items had been put into its queue by some moment."""


_MOST_UNPACKED = 5000
_ENCODER, _DECODER = msgpack.Encoder(), msgpack.Decoder(Heard)


class _ChannelQueue:
    """One channel's items. A line may be packed into one buffer, and its length takes its place.

    As objects, a flood's lines would lie among others that last, and keep 17 MB in use for good.
    """

    def __init__(self) -> None:
        self.items: deque[Item | int] = deque()
        self._packed = bytearray()

    def pack(self, item: Heard) -> None:
        data = _ENCODER.encode(item)
        self._packed += data
        self.items.append(len(data))

    def first(self, count: int) -> list[Item]:
        found: list[Item] = []
        end = 0
        for item in islice(self.items, count):
            if isinstance(item, int):
                start, end = end, end + item
                found.append(_DECODER.decode(self._packed[start:end]))
            else:
                found.append(item)
        return found

    def remove_first(self, count: int) -> None:
        removed = [self.items.popleft() for _ in range(count)]
        del self._packed[: sum(item for item in removed if isinstance(item, int))]


class Backlog:
    """A queue for each channel. They take turns, so one's lines never wait for all of another's.

    Any thread may use it, but only one may take batches.
    """

    def __init__(self) -> None:
        self._queues: OrderedDict[ChannelName, _ChannelQueue] = OrderedDict()
        self._removed: Counter[ChannelName] = Counter()
        self._failing: set[ChannelName] = set()
        self._size = 0
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return self._size

    def put(self, name: ChannelName, item: Item) -> None:
        with self._lock:
            if (queue := self._queues.get(name)) is None:
                queue = self._queues[name] = _ChannelQueue()
            if self._size > _MOST_UNPACKED and isinstance(item, Heard):
                queue.pack(item)
            else:
                queue.items.append(item)
            self._size += 1

    def next_batch(self, most: int) -> dict[ChannelName, list[Item]]:
        """Many items of few channels, as those cost least a line. They stay until `remove`.

        A channel that has failed comes alone, and only when no other is waiting.
        """
        batch: dict[ChannelName, list[Item]] = {}
        with self._lock:
            sound = [name for name in self._queues if name not in self._failing]
            for name in sound or islice(self._queues, 1):
                batch[name] = self._queues[name].first(most)
                if not (most := most - len(batch[name])):
                    break
        return batch

    def set_back(self, name: ChannelName) -> None:
        """The channel's items could not be stored, and must not hold up the others'."""
        with self._lock:
            self._failing.add(name)
            self._queues.move_to_end(name)

    @property
    def has_failing(self) -> bool:
        return bool(self._failing)

    def remove(self, batch: Mapping[ChannelName, Sized]) -> None:
        with self._lock:
            for name, items in batch.items():
                queue = self._queues.pop(name)
                queue.remove_first(len(items))
                if queue.items:
                    self._queues[name] = queue
                self._failing.discard(name)
                self._removed[name] += len(items)
                self._size -= len(items)

    def mark(self, names: Container[ChannelName] | None = None) -> Marks:
        """Where the queues of these channels, or of all, end now."""
        with self._lock:
            return {
                name: self._removed[name] + len(queue.items)
                for name, queue in self._queues.items()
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
