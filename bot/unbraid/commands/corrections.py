"""Changing a channel's threads on an asker's word, as far as their rights go."""

from collections.abc import Callable
from typing import TypeVarTuple

from unbraid.archive import Archive, ChannelName, Thread
from unbraid.archive.values import Correction
from unbraid.commands.access import Access
from unbraid.commands.reply import Refusal
from unbraid.commands.request import Request
from unbraid.ingest.edits.corrections import Editor
from unbraid.ingest.live.writer_thread import WriterThread
from unbraid.model import Status
from unbraid.text.nicks import same_nick

_Args = TypeVarTuple("_Args")


class AskerCorrections:
    """A command's way to change threads. Each method checks rights, and returns the result.

    A line's id stands for its thread. Lines that the asker may not read do not exist.
    """

    def __init__(
        self, archive: Archive, writer: WriterThread, request: Request, access: Access
    ) -> None:
        self._archive, self._request, self._access = archive, request, access
        self._writer = writer

    def merge(self, one: int, other: int) -> Thread:
        return self._make(self._as_operator(one, other).merge, one, other)

    def split(self, line: int) -> Thread:
        return self._make(self._as_operator(line).split, line)

    def move(self, line: int, to: int) -> Thread:
        return self._make(self._as_operator(line, to).move, line, to)

    def retitle(self, line: int, title: str) -> Thread:
        editor = self._as_operator(line)
        is_said_closed = self._request.channel and self._access.shared_channel.closed
        [first] = self._access.reader.lines_of(self._access.thread(line).id, limit=1)
        if is_said_closed and not first.line.closed:
            raise Refusal(
                "That thread is from when the channel was open, so outsiders may see its title. "
                "To give it one anyway, ask me in private."
            )
        return self._make(editor.retitle, line, title)

    def answer_faq(self, line: int, answer: int) -> Thread:
        return self._make(self._as_operator(line, answer).answer_faq, line, answer)

    def hide_faq(self, line: int, hidden: bool) -> Thread:
        return self._make(self._as_operator(line).hide_faq, line, hidden)

    def undo(self) -> Correction:
        editor, reader = self._as_operator(), self._access.reader
        return self._writer.call(lambda: editor.undo(lambda line: reader.thread(line) is not None))

    def settle(self, line: int, status: Status) -> Thread:
        """Set a thread's status. Whoever asked its question may do this too."""
        thread = self._access.thread(line)
        return self._make(self._as_asker(thread).settle, thread.id, status)

    def solve(self, line: int, answer: int) -> Thread:
        """As `settle`, with the line that solved it."""
        thread = self._access.thread(line)
        return self._make(self._as_asker(thread).solve, thread.id, answer)

    def _as_asker(self, thread: Thread) -> Editor:
        question = thread.question or self._access.reader.lines_of(thread.id, limit=1)[0].line
        if not (self._access.shared_channel.is_operator or self._request.asker.wrote(question)):
            text = f"Only a channel operator or whoever asked can settle {thread.name}."
            if same_nick(question.nick, self._request.asker.nick):
                text += " Your nick alone does not show that it was you."
            raise Refusal(text)
        return self._editor()

    def _as_operator(self, *lines: int) -> Editor:
        if not self._access.shared_channel.is_operator:
            raise Refusal("Only a channel operator can do that.")
        for line in lines:
            self._access.thread(line)
        return self._editor()

    def _editor(self) -> Editor:
        if self._request.relayed:
            raise Refusal("That cannot be done through a relay.")
        reader, asker = self._access.reader, self._request.asker
        name = ChannelName(reader.network, reader.channel)
        return Editor(self._archive, name, self._access.settings, asker.account or asker.nick)

    def _make(self, correct: Callable[[*_Args], int], *args: *_Args) -> Thread:
        thread = self._writer.call(lambda: correct(*args))
        self._access.refresh()
        return self._access.thread(thread)
