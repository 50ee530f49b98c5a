"""What the bot sends: paced, bounded, fair between people, and sent again if it is refused."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from unbraid.chat.pace import Pace
from unbraid.text.nicks import same_nick

MAX_FOR_ONE = 30
MAX_IN_ALL = 200
"""Answers and unasked notices may each have this many lines waiting."""
SHORT = 2
"""An answer of so few lines passes longer ones..."""
MOST_PASSES = 3
"""...but after so many lines in a row, whoever has waited longest gets one."""
RETRY = 15.0
"""Seconds between tries at a refused target. solanum allows one new target a minute."""
_REFUSAL_DUE = 30.0
_LINES_REMEMBERED = 50

Draft = Callable[[], str | None]
"""Gives the line when its turn comes, or None if it should no longer be sent."""
Receipt = Callable[[bool], None]
"""Is called with True when a line is sent, and with False if the server then refuses it."""


class _Waiting(NamedTuple):
    draft: Draft
    receipt: Receipt | None


@dataclass(eq=False)
class _Queue:
    """Lines that must keep their order."""

    key: Hashable
    unasked: bool
    lines: deque[_Waiting] = field(default_factory=deque)
    refused: bool = False


class _Sent(NamedTuple):
    at: float
    target: str
    queue: _Queue
    line: _Waiting


class Outbox:
    """The queue of lines to send. Answers take turns, short ones first; unasked notices go last."""

    def __init__(self, send: Callable[[str], None], pace: Pace) -> None:
        self._send = send
        self._pace = pace
        self._queues: dict[Hashable, _Queue] = {}
        """In the order of their turns."""
        self._sent: deque[_Sent] = deque(maxlen=_LINES_REMEMBERED)
        self._passes = 0
        self._retry_at = 0.0
        self._timer: asyncio.TimerHandle | None = None

    def __len__(self) -> int:
        return sum(len(queue.lines) for queue in self._queues.values())

    def send_now(self, line: str) -> None:
        """Send a line that cannot wait. Those that can will wait the longer for it."""
        self._pace.count()
        self._send(line)

    def put(
        self,
        key: Hashable,
        drafts: Sequence[Draft],
        *,
        unasked: bool = False,
        receipt: Receipt | None = None,
    ) -> bool:
        """Queue lines behind others with this key. False if there was no room for them all."""
        others = [queue for queue in self._queues.values() if queue.unasked == unasked]
        queue = self._queues.get(key) or _Queue(key, unasked)
        in_all = sum(len(each.lines) for each in others)
        room = max(0, min(MAX_FOR_ONE - len(queue.lines), MAX_IN_ALL - in_all))
        queue.lines.extend(_Waiting(draft, receipt) for draft in drafts[:room])
        # Whoever has just written to us may be answered. A notice must not use up the next target.
        queue.refused = unasked and any(each.refused for each in self._queues.values())
        if queue.lines:
            self._queues[key] = queue
            self._drain()
        return room >= len(drafts)

    def refused(self, target: str, *, retry: bool) -> None:
        """Note that the server has dropped the last line for this target."""
        now = time.monotonic()
        recent = (sent for sent in reversed(self._sent) if now - sent.at < _REFUSAL_DUE)
        sent = next((each for each in recent if same_nick(each.target, target)), None)
        if sent is None:
            return
        self._sent.remove(sent)
        if sent.line.receipt:
            sent.line.receipt(False)
        if retry:
            queue = self._queues.setdefault(sent.queue.key, sent.queue)
            queue.lines.appendleft(sent.line)
            queue.refused = True
            self._retry_at = now + RETRY
            for each in self._queues.values():
                each.refused |= each.unasked
            self._drain()

    def close(self) -> None:
        self._queues.clear()
        self._sent.clear()
        if self._timer:
            self._timer.cancel()

    def _drain(self) -> None:
        if self._timer:
            self._timer.cancel()
        while self._queues:
            until_retry = self._retry_at - time.monotonic()
            ready = [each for each in self._queues.values() if not each.refused or until_retry <= 0]
            wait = self._pace.wait() if ready else until_retry
            if wait > 0:
                self._timer = asyncio.get_running_loop().call_later(wait, self._drain)
                return
            self._send_from(self._choose(ready))

    def _choose(self, ready: Sequence[_Queue]) -> _Queue:
        answers = [queue for queue in ready if not queue.unasked] or ready
        short = next((queue for queue in answers if len(queue.lines) <= SHORT), answers[0])
        self._passes = 0 if short is answers[0] or self._passes == MOST_PASSES else self._passes + 1
        return short if self._passes else answers[0]

    def _send_from(self, queue: _Queue) -> None:
        waiting = queue.lines.popleft()
        del self._queues[queue.key]
        if queue.lines:
            self._queues[queue.key] = queue  # To the back, behind everyone else.
        line = waiting.draft()
        if line is None:
            return
        now = time.monotonic()
        if queue.refused:
            queue.refused, self._retry_at = False, now + RETRY
        self.send_now(line)
        target = line.partition(" ")[2].partition(" ")[0]
        self._sent.append(_Sent(now, target, queue, waiting))
        if waiting.receipt:
            waiting.receipt(True)
