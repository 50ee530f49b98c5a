"""What people may ask for: to stay out of the archive, and to be erased from it."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from unbraid.archive import Archive, ChannelName, ChannelStore, Entry, Store, upgrade
from unbraid.archive.encoding import position_of
from unbraid.archive.rows import author_key
from unbraid.archive.store.opt_outs import Erasure, identity
from unbraid.archive.store.watches import Watch
from unbraid.config import Algorithms, Settings, same_name
from unbraid.ingest.consent import checksum
from unbraid.ingest.edits.erase import remove, withhold_titles
from unbraid.ingest.imports.alignment import SLACK, TOLERANCE
from unbraid.ingest.imports.zones import ZONES_APART
from unbraid.model import Kind, Line
from unbraid.text.nicks import fold, same_nick

_ALWAYS = 9e9


class Author(Struct, frozen=True):
    """Whose lines are meant: the account's, and each nick's from one time to another."""

    account: str | None = None
    nicks: tuple[tuple[str, float, float], ...] = ()
    vouched: bool = False
    """Whether other spellings, and namesakes behind a relay, are theirs too.

    A server may give `ana[m]` and `ana{m}` to two people, so to hold one is no claim to both.
    """
    passed_on: bool = False
    """Whether anybody's `<nick> ...` or `[nick] ...` is theirs too, as an unlisted bridge's is."""

    @classmethod
    def called(cls, *nicks: str, account: str | None = None, passed_on: bool = True) -> "Author":
        """Whoever has used these nicks, at any time. Only an operator can vouch for that."""
        periods = tuple((nick, -_ALWAYS, _ALWAYS) for nick in nicks)
        return cls(account, periods, vouched=True, passed_on=passed_on)


class Privacy:
    """Opts people out and erases them, on a whole network.

    Whoever calls has checked who is asking. After an erasure, scrub the archive.
    """

    def __init__(self, archive: Archive, settings: Settings, network: str) -> None:
        self._archive, self._settings, self._network = archive, settings, network

    def opt_out(self, nick: str | None, account: str | None) -> None:
        """Store no more lines from this nick or account. Only the account can take that back."""
        with self._archive.writing() as store:
            store.opt_outs(self._network).add_person(nick, account)

    def opt_in(self, nick: str | None = None, account: str | None = None) -> bool:
        """Lift the opt-outs of the account, or of the nick, which proves nothing by itself."""
        with self._archive.writing() as store:
            return store.opt_outs(self._network).lift_person(nick, account)

    def is_opted_out(self, nick: str, account: str | None) -> bool:
        with self._archive.reading() as store:
            return store.opt_outs(self._network).covers(nick, account)

    def count(self, person: Author) -> int:
        """How many lines `forget` would erase."""
        with self._archive.reading() as store:
            return sum(len(_lines_of(store.channel(n), person)) for n in self._channels(store))

    def other_senders(self, person: Author) -> Counter[str]:
        """Who sent how many of the lines that are theirs only by beginning with their nick."""
        senders: Counter[str] = Counter()
        with self._archive.reading() as store:
            for channel in map(store.channel, self._channels(store)):
                own = {e.position for e in _lines_of(channel, replace(person, passed_on=False))}
                others = (e for e in _lines_of(channel, person) if e.position not in own)
                senders.update(entry.line.nick for entry in others)
        return senders

    def forget(self, person: Author) -> int:
        """Erase their lines and watches, and keep later imports from bringing them back."""
        erased: list[Line] = []
        names = {nick for nick, _, _ in person.nicks} | {person.account or ""}
        with self._archive.writing() as store:
            for name in self._channels(store):
                channel = store.channel(name)
                entries = _lines_of(channel, person)
                remove(channel, entries, self._settings.channel(self._network, name.channel))
                channel.watches.erase(w for w in channel.watches.all() if _is_by(person, w))
                channel.corrections.forget_authors(names)
                erased += [entry.line for entry in entries]
            store.opt_outs(self._network).add_erasures(_erasures(person, erased))
        return self._finish(len(erased))

    def redact(self, name: str, ids: Sequence[int]) -> int:
        """Erase single lines of one channel, for good."""
        with self._archive.writing() as store:
            channel = store.channel(ChannelName(self._network, name))
            entries = channel.lines.by_id(ids)
            erase_lines(channel, entries, self._settings.channel(self._network, name))
        return self._finish(len(entries))

    def _finish(self, erased: int) -> int:
        if erased:  # The copy that a migration made may hold those lines.
            upgrade.delete_backups(self._archive.path)
        return erased

    def _channels(self, store: Store) -> list[ChannelName]:
        return [name for name in store.catalog.channels() if same_name(name.network, self._network)]


def erase_lines(channel: ChannelStore, entries: Sequence[Entry], algorithms: Algorithms) -> None:
    """Remove single lines, and keep a later replay or import from bringing them back."""
    if entries:
        remove(channel, sorted(entries, key=lambda entry: entry.position), algorithms)
        channel.opt_outs.add_erasures(_erasure_of(entry.line) for entry in entries)


def blank_lines(channel: ChannelStore, entries: Sequence[Entry]) -> None:
    """The part of `erase_lines` that needs no algorithm. A `Retagger` does the rest."""
    withhold_titles(channel, entries)
    for entry in entries:
        channel.lines.rewrite([entry], [replace(entry.line, nick="", text="", account=None)])
        channel.opt_outs.add_erasures([_erasure_of(entry.line)])
        channel.revise(rewrite=True)


def _lines_of(channel: ChannelStore, person: Author) -> list[Entry]:
    accounts = [person.account] if person.account else []
    if person.account and person.vouched:
        accounts = [each for each in channel.lines.accounts() if same_nick(each, person.account)]
    found = [entry for account in accounts for entry in channel.lines.by_account(account)]
    for nick, start, end in person.nicks:
        own = channel.lines.by_nick(nick, position_of(start), position_of(end))
        found += [e for e in own if person.vouched or (e.line.nick == nick and not e.line.relay)]
        found += channel.lines.passed_on_for(nick) if person.passed_on else []
        found += [entry for entry in channel.lines.naming(nick) if start <= entry.line.at <= end]
    return sorted({entry.position: entry for entry in found}.values(), key=lambda e: e.position)


def _is_by(person: Author, watch: Watch) -> bool:
    is_same = same_nick if person.vouched else str.__eq__
    return bool(watch.account and is_same(watch.account, person.account or "")) or any(
        is_same(watch.nick, nick) and start <= watch.at <= end for nick, start, end in person.nicks
    )


def _erasures(person: Author, erased: Sequence[Line]) -> Iterator[Erasure]:
    """What keeps these lines from being imported again.

    Logs know no accounts, so each nick is barred for the time in which it spoke. A bridge's is not:
    its lines are barred by their author.
    """
    now = time.time()
    if person.account:
        yield Erasure(identity("account", person.account), -_ALWAYS, now)
    spans = {fold(nick): (start, min(end, now)) for nick, start, end in person.nicks}
    authors = dict(spans) if person.passed_on else {}
    for line in erased:
        is_passed_on = author_key(line.text) in authors
        if line.kind not in (Kind.KICK, Kind.NICK, Kind.MODE) and not is_passed_on:
            start, end = spans.get(fold(line.nick), (line.at, line.at))
            spans[fold(line.nick)] = min(start, line.at), max(end, line.at)
    margin = TOLERANCE + SLACK
    for nick, (start, end) in spans.items():
        yield Erasure(identity("nick", nick), start - margin, end + margin)
        if nick in authors:
            yield Erasure(identity("author", nick), start - margin, end + margin)
    # A log imported in the wrong time zone would carry these lines past that margin.
    for line in erased:
        own = spans.get(fold(line.nick), (line.at, line.at))
        start, end = authors.get(author_key(line.text) or "", own)
        if min(line.at - start, end - line.at) < ZONES_APART:
            yield _erasure_of(line)


def _erasure_of(line: Line) -> Erasure:
    around = (line.at - ZONES_APART, line.at + ZONES_APART)
    return Erasure(identity("nick", line.nick), *around, checksum(line))
