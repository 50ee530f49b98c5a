"""Changing a channel's threads on an asker's word, as far as their rights go."""

from unbraid.archive import Archive, ChannelName, Thread
from unbraid.archive.values import Correction
from unbraid.commands.access import Access
from unbraid.commands.reply import Refusal
from unbraid.commands.request import Request
from unbraid.config import same_name
from unbraid.ingest.edits.corrections import Editor
from unbraid.model import Status, thread_name


class Corrections:
    """A command's way to change threads. Each method checks rights, and returns the result.

    A line's id stands for its thread. Lines that the asker may not read do not exist.
    """

    def __init__(self, archive: Archive, request: Request, access: Access) -> None:
        self._archive, self._request, self._access = archive, request, access

    def merge(self, one: int, other: int) -> Thread:
        return self._result(self._as_operator(one, other).merge(one, other))

    def split(self, line: int) -> Thread:
        return self._result(self._as_operator(line).split(line))

    def move(self, line: int, to: int) -> Thread:
        return self._result(self._as_operator(line, to).move(line, to))

    def retitle(self, line: int, title: str) -> Thread:
        return self._result(self._as_operator(line).retitle(line, title))

    def undo(self) -> Correction:
        return self._as_operator().undo(lambda line: self._access.reader.thread(line) is not None)

    def settle(self, line: int, status: Status) -> Thread:
        """Whoever asked the thread's question may do this too."""
        thread = self._thread(line)
        question = thread.question or self._access.reader.lines_of(thread.id, limit=1)[0].line
        if not (self._access.shared_channel.is_operator or self._request.asker.wrote(question)):
            text = f"Only a channel operator or whoever asked can settle {thread.name}."
            if same_name(question.nick, self._request.asker.nick):
                text += " Your nick alone does not show that it was you."
            raise Refusal(text)
        return self._result(self._editor().settle(thread.id, status))

    def _as_operator(self, *lines: int) -> Editor:
        if not self._access.shared_channel.is_operator:
            raise Refusal("Only a channel operator can do that.")
        for line in lines:
            self._thread(line)
        return self._editor()

    def _editor(self) -> Editor:
        if self._request.relayed:
            raise Refusal("That cannot be done through a relay.")
        reader, asker = self._access.reader, self._request.asker
        name = ChannelName(reader.network, reader.channel)
        return Editor(self._archive, name, self._access.settings, asker.account or asker.nick)

    def _thread(self, line: int) -> Thread:
        if thread := self._access.reader.thread(line):
            return thread
        raise Refusal(f"There is no thread {thread_name(line)} here.")

    def _result(self, thread: int) -> Thread:
        self._access.refresh()
        return self._thread(thread)
