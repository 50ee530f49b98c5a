"""Running taggers in a second process, so that a large import uses a second core."""

import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from typing import BinaryIO

from msgspec import msgpack

from unbraid import registry
from unbraid.model import Tag
from unbraid.tagging import Tagger
from unbraid.text.utterance import Utterance

_Answers = deque[list[Tag]]


class TaggerProcess:
    """A process that holds one tagger for each channel. It ends when its parent does, or sooner.

    It gets no message while it owes an answer, so the two never wait for each other to read.
    """

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is for the parent.
        )
        assert self._process.stdin
        assert self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._owed_to: _Answers | None = None

    def tagger(self, channel: Hashable, name: str, options: Mapping[str, object]) -> "RemoteTagger":
        """A new tagger, in place of the channel's last one."""
        self.send((channel, "create", name, options))
        return RemoteTagger(self, channel)

    def send(self, message: object, answers: _Answers | None = None) -> None:
        """`answers` is where `collect` is to put the answer, if the message gets one."""
        self.collect()
        pickle.dump(message, self._requests)
        self._requests.flush()
        self._owed_to = answers

    def collect(self) -> None:
        """Wait for the answer that is owed, if any."""
        if self._owed_to is not None:
            self._owed_to.append(msgpack.decode(pickle.load(self._replies), type=list[Tag]))
            self._owed_to = None

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()


class RemoteTagger:
    """A `Tagger` in that process. It can work on lines while its caller does something else."""

    def __init__(self, process: TaggerProcess, channel: Hashable) -> None:
        self._process, self._channel = process, channel
        self._begun = 0
        self._answers = _Answers()

    def begin(self, utterances: Sequence[Utterance]) -> None:
        """Start on these lines. All that are begun must be given to `feed`, in the same parts."""
        self._process.send((self._channel, "feed", msgpack.encode(utterances)), self._answers)
        self._begun += 1

    def feed(self, utterances: Sequence[Utterance]) -> list[Tag]:
        if not self._begun:
            self.begin(utterances)
        if not self._answers:
            self._process.collect()
        self._begun -= 1
        return self._answers.popleft()

    def restore(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> None:
        self._process.send((self._channel, "restore", msgpack.encode(utterances), tags))


def _serve(requests: BinaryIO, replies: BinaryIO) -> None:
    taggers: dict[Hashable, Tagger] = {}
    decode = msgpack.Decoder(list[Utterance]).decode  # It is several times as quick as pickle.
    while True:
        match pickle.load(requests):
            case channel, "create", name, options:
                taggers[channel] = registry.create("tagger", name, options)
            case channel, "restore", utterances, tags:
                taggers[channel].restore(decode(utterances), tags)
            case channel, "feed", utterances:
                pickle.dump(msgpack.encode(taggers[channel].feed(decode(utterances))), replies)
                replies.flush()


if __name__ == "__main__":
    pipe, sys.stdout = sys.stdout, sys.stderr  # Somebody's tagger may print.
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):  # The parent is gone.
        _serve(sys.stdin.buffer, pipe.buffer)
