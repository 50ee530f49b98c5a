"""Opt-outs and erasures of an asker's own lines, as far as the bot can tell who they are."""

import threading
from collections.abc import Callable
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from unbraid.archive import Archive
from unbraid.archive.store.opt_outs import identity
from unbraid.commands.reply import Refusal
from unbraid.commands.request import Request
from unbraid.config import Settings
from unbraid.ingest.edits.privacy import Author, Privacy
from unbraid.ingest.live.writer_thread import WriterThread
from unbraid.text.spans import Span

CONFIRM_WITHIN = 300.0
_SCRUB_WAIT = 5.0
_DRAIN_WAIT, _TURN_WAIT = 30.0, 0.3
_MOST_SINCE_OPTING_OUT = 1000


class _Warned(Struct, frozen=True):
    account: str | None
    at: float


class Erased(Struct, frozen=True):
    """The outcome of an erasure."""

    lines: int
    scrubbed: bool
    """Whether their bytes have left the file yet. If not, they soon will."""


class PrivacyRequests:
    """Carries out opt-outs and erasures asked for in chat.

    All requests share it: it remembers who opted out unproven, and who is yet to confirm.
    """

    def __init__(
        self,
        archive: Archive,
        writer: WriterThread,
        settings: Settings,
        on_erasure: Callable[[], None],
    ) -> None:
        self._archive, self._writer, self._settings = archive, writer, settings
        self._on_erasure = on_erasure
        self._opted_out_by: dict[tuple[str, bytes], tuple[int, str]] = {}
        self._warned: dict[int, _Warned] = {}
        self._lock = threading.Lock()
        self._may_wait = threading.Semaphore(2)  # of the few threads that answer commands

    def opt_out(self, request: Request) -> None:
        privacy, asker = self._privacy(request), request.asker
        claim = (request.network, identity("nick", asker.nick))
        with self._lock:
            # Repeating a wish must not make it one's own to take back, nor leave it another's.
            if not privacy.is_opted_out(asker.nick, None):
                if asker.nick_periods:
                    self._opted_out_by[claim] = asker.key, asker.nick
            elif self._opted_out_by.get(claim, (None,))[0] != asker.key:
                self._opted_out_by.pop(claim, None)
            privacy.opt_out(asker.nick, asker.account)
        self._erase_since(request, privacy)

    def is_followed(self, person: int) -> bool:
        """Whether they opted out without an account, so that only nicks stand for them."""
        # A copy, and not the lock, which is held while the archive is written.
        return any(key == person for key, _ in list(self._opted_out_by.values()))

    def follow(self, request: Request, nick: str) -> None:
        """Extend the asker's opt-out to the nick that they take."""
        is_opted_out, account = self._privacy(request).is_opted_out, request.asker.account
        if is_opted_out(request.asker.nick, None) and not is_opted_out(nick, account):
            self.opt_out(replace(request, asker=replace(request.asker, nick=nick)))

    def opt_in(self, request: Request) -> bool:
        """Lift what is theirs to lift. False if an opt-out still covers them."""
        privacy, asker = self._privacy(request), request.asker
        self._await_earlier_lines()
        with self._lock:
            if asker.account:
                privacy.opt_in(account=asker.account)
            for claim, (key, nick) in list(self._opted_out_by.items()):
                if key == asker.key:
                    privacy.opt_in(nick=nick)
                    del self._opted_out_by[claim]
        return not privacy.is_opted_out(asker.nick, asker.account)

    def is_opted_out(self, request: Request) -> bool:
        return self._privacy(request).is_opted_out(request.asker.nick, request.asker.account)

    def ask_to_forget(self, request: Request) -> int:
        """How many lines are provably theirs. `forget` may follow within `CONFIRM_WITHIN`."""
        privacy = self._privacy(request)
        self._await_earlier_lines()
        count = privacy.count(_person(request))
        with self._lock:
            self._warned = {
                key: warned
                for key, warned in self._warned.items()
                if request.at - warned.at <= CONFIRM_WITHIN
            }
            self._warned[request.asker.key] = _Warned(request.asker.account, request.at)
        return count

    def forget(self, request: Request) -> Erased | None:
        """None, with nothing erased, unless this very person has just asked for it."""
        privacy, asker = self._privacy(request), request.asker
        if asker.key in self._warned:
            self._await_earlier_lines()
        with self._lock:
            warned = self._warned.pop(asker.key, None)
        if not warned or warned.account != asker.account or request.at - warned.at > CONFIRM_WITHIN:
            return None
        lines = self._writer.call(partial(privacy.forget, _person(request)))
        self._on_erasure()
        return Erased(lines, self._writer.scrub(_SCRUB_WAIT))

    def _privacy(self, request: Request) -> Privacy:
        if request.relayed:
            raise Refusal("I cannot tell who is behind a relay. Ask whoever runs me.")
        return Privacy(self._archive, self._settings, request.network)

    def _await_earlier_lines(self) -> None:
        """A line that was still waiting would escape an erasure, or a wish that held when said."""
        drained = False
        if self._may_wait.acquire(timeout=_TURN_WAIT):
            try:
                drained = self._writer.drain(_DRAIN_WAIT)
            finally:
                self._may_wait.release()
        if not drained:
            raise Refusal("I am behind with the archive, and have changed nothing. Ask again soon.")

    def _erase_since(self, request: Request, privacy: Privacy) -> None:
        """Lines that followed the command closely were stored before it ran."""
        for channel in request.shared_channels:
            with self._archive.reader(request.network, channel, closed="all") as reader:
                since = reader.latest(
                    Span(request.at), nick=request.asker.nick, limit=_MOST_SINCE_OPTING_OUT
                )
            if late := [e.line.id for e in since if e.line.text != request.text]:
                self._writer.call(partial(privacy.redact, channel, late))
                self._on_erasure()
                self._writer.scrub(0)


class OwnLines:
    """A command's way to opt out, opt in or erase, for its asker and nobody else."""

    confirm_within = CONFIRM_WITHIN

    def __init__(self, requests: PrivacyRequests, request: Request) -> None:
        self._privacy_requests, self._request = requests, request

    def opt_out(self) -> None:
        self._privacy_requests.opt_out(self._request)

    def opt_in(self) -> bool:
        return self._privacy_requests.opt_in(self._request)

    def is_opted_out(self) -> bool:
        return self._privacy_requests.is_opted_out(self._request)

    def ask_to_forget(self) -> int:
        return self._privacy_requests.ask_to_forget(self._request)

    def forget(self) -> Erased | None:
        return self._privacy_requests.forget(self._request)


def _person(request: Request) -> Author:
    asker = request.asker
    return Author(
        asker.account, tuple((held.nick, held.start, held.end) for held in asker.nick_periods)
    )
