"""Opt-outs and erasures of an asker's own lines, as far as the bot can tell who they are."""

import threading
from collections.abc import Callable
from functools import partial
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from unbraid.archive import Archive, ChannelName, Store
from unbraid.archive.store.opt_outs import OptOuts, identity, opt_outs_of
from unbraid.commands.reply import Refusal
from unbraid.commands.request import Request
from unbraid.config import Settings
from unbraid.ingest.edits.privacy import Author, Privacy
from unbraid.ingest.live.writer_thread import WriterThread
from unbraid.model import Kind, Line
from unbraid.text.spans import Span

CONFIRM_WITHIN = 300.0
_SCRUB_WAIT = 5.0
_DRAIN_WAIT, _TURN_WAIT, _STORE_WAIT = 30.0, 0.3, 2.0
_MOST_SINCE_OPTING_OUT = 1000


class _Warned(Struct, frozen=True):
    """Someone who was told what `forget` would erase: their account then, and when."""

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
        """For a nick, who may take its opt-out back. Only the writer thread uses it."""
        self._asked_at: dict[int, float] = {}
        """When each person, by their key, last opted out."""
        self._warned: dict[int, _Warned] = {}
        self._lock = threading.Lock()
        self._may_wait = threading.Semaphore(2)  # of the few threads that answer commands

    def note_opt_out(self, request: Request) -> None:
        """Queue the opt-out ahead of every later line. It returns at once, and cannot fail."""
        with self._lock:
            self._asked_at[request.asker.key] = request.at
        opt_outs = opt_outs_of(request.asker.nick, request.asker.account)
        self._writer.opt_out(request.network, opt_outs, partial(self._store, request))

    def opt_out(self, request: Request) -> None:
        privacy = self._privacy(request)
        was_noted = self._asked_at.get(request.asker.key, -inf) >= request.at
        if not was_noted:  # Some plugin's own command asks for it.
            self.note_opt_out(request)
        self._writer.drain(_STORE_WAIT)
        if not was_noted:
            self._erase_since(request, privacy)

    def is_followed(self, person: int) -> bool:
        return person in self._asked_at

    def follow(self, request: Request, nick: str) -> None:
        """Extend any opt-out of the asker to the nick that they take. It returns at once."""
        asker = request.asker

        def extend(store: Store) -> None:
            if _must_follow(store.opt_outs(request.network), asker.nick, nick, asker.account):
                self._store(replace(request, asker=replace(asker, nick=nick)), store)

        if self.is_followed(asker.key):
            self._writer.opt_out(request.network, opt_outs_of(nick, asker.account), extend)
        elif asker.found_here:  # They may have opted out before the bot reconnected.
            self._writer.change(request.network, request.channel, extend)

    def note_missed(self, name: ChannelName, line: Line) -> None:
        """Heed a replayed opt-out or change of nick, unless the bot has been here since."""

        def heed(store: Store) -> None:
            earlier = [stay for stay in store.channel(name).presence.stays() if stay.nick][:-1]
            if any(stay.until >= line.at for stay in earlier):
                return
            opt_outs = store.opt_outs(name.network)
            if line.kind is not Kind.NICK:
                opt_outs.add_person(line.nick, line.account)
            elif _must_follow(opt_outs, line.nick, line.text, line.account):
                opt_outs.add_person(line.text, None)

        self._writer.change(name.network, name.channel, heed)

    def opt_in(self, request: Request) -> bool:
        """Lift what is theirs to lift. False if an opt-out still covers them."""
        privacy, asker = self._privacy(request), request.asker

        def lift() -> None:
            with self._lock:
                if self._asked_at.get(asker.key, -inf) > request.at:
                    return  # They have opted out again since.
                self._asked_at.pop(asker.key, None)
            if asker.account:
                privacy.opt_in(account=asker.account)
            for claim, (key, nick) in list(self._opted_out_by.items()):
                if key == asker.key:
                    privacy.opt_in(nick=nick)
                    del self._opted_out_by[claim]

        self._await_earlier_lines()
        self._writer.call(lift)
        if still_out := privacy.is_opted_out(asker.nick, asker.account):
            with self._lock:
                self._asked_at.setdefault(asker.key, request.at)
        return not still_out

    def is_opted_out(self, request: Request) -> bool:
        return self._privacy(request).is_opted_out(request.asker.nick, request.asker.account)

    def ask_to_forget(self, request: Request) -> int:
        """How many lines are provably theirs. `forget` may follow within `CONFIRM_WITHIN`."""
        privacy = self._privacy(request)
        self._await_earlier_lines()
        count = privacy.count(_author(request))
        with self._lock:
            self._warned = {
                key: warned
                for key, warned in self._warned.items()
                if request.at - warned.at <= CONFIRM_WITHIN
            }
            self._warned[request.asker.key] = _Warned(request.asker.account, request.at)
        return count

    def forget(self, request: Request) -> Erased | None:
        """Erase their lines. None, with nothing erased, unless this very person has just asked."""
        privacy, asker = self._privacy(request), request.asker
        if asker.key in self._warned:
            self._await_earlier_lines()
        with self._lock:
            warned = self._warned.pop(asker.key, None)
        if not warned or warned.account != asker.account or request.at - warned.at > CONFIRM_WITHIN:
            return None
        lines = self._writer.call(partial(privacy.forget, _author(request)))
        self._on_erasure()
        return Erased(lines, self._writer.scrub(_SCRUB_WAIT))

    def _store(self, request: Request, store: Store) -> None:
        opt_outs, asker = store.opt_outs(request.network), request.asker
        claim = (request.network, identity("nick", asker.nick))
        # Whoever opts a nick out first may take that back, unless someone else asks for it too.
        if not opt_outs.covers(asker.nick, None):
            if asker.nick_periods:
                self._opted_out_by[claim] = asker.key, asker.nick
        elif self._opted_out_by.get(claim, (None,))[0] != asker.key:
            self._opted_out_by.pop(claim, None)
        opt_outs.add_person(asker.nick, asker.account)

    def _privacy(self, request: Request) -> Privacy:
        if request.relayed:
            raise Refusal("I cannot tell who is behind a relay. Ask whoever runs me.")
        return Privacy(self._archive, self._settings, request.network)

    def _await_earlier_lines(self) -> None:
        """Wait until all lines so far are stored, or refuse.

        One that still waited would escape an erasure, or be stored after an opt-in although it was
        said during the opt-out.
        """
        drained = False
        if self._may_wait.acquire(timeout=_TURN_WAIT):
            try:
                drained = self._writer.drain(_DRAIN_WAIT)
            finally:
                self._may_wait.release()
        if not drained:
            raise Refusal("I am behind with the archive, and have changed nothing. Ask again soon.")

    def _erase_since(self, request: Request, privacy: Privacy) -> None:
        """Erase what they said between a plugin's command and the opt-out that it made."""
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
        self.opt_out = partial(requests.opt_out, request)
        self.opt_in = partial(requests.opt_in, request)
        self.is_opted_out = partial(requests.is_opted_out, request)
        self.ask_to_forget = partial(requests.ask_to_forget, request)
        self.forget = partial(requests.forget, request)


def _must_follow(opt_outs: OptOuts, nick: str, new_nick: str, account: str | None) -> bool:
    return opt_outs.covers(nick, None) and not opt_outs.covers(new_nick, account)


def _author(request: Request) -> Author:
    asker = request.asker
    return Author(
        asker.account, tuple((held.nick, held.start, held.end) for held in asker.nick_periods)
    )
