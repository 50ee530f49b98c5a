"""The people whom the bot can see, followed through their changes of nick."""

from collections import OrderedDict
from itertools import count

from unbraid.chat.dialect import Dialect
from unbraid.commands.request import Member, Tenure

_PAST_NICKS = 20
_STRANGERS = 1000
_keys = count(1)


class Person:
    __slots__ = ("account", "gone", "key", "mask", "nick", "past", "since")

    def __init__(self, nick: str, since: float | None) -> None:
        self.key = next(_keys)
        self.nick = nick
        self.mask = f"{nick}!*@*"
        self.account: str | None = None
        self.since = since
        """When they took this nick or came into sight; None for a stranger."""
        self.past: tuple[Tenure, ...] = ()
        self.gone = False
        """Whether the bot has lost sight of them, so that the nick may be another's by now."""

    def snapshot(self) -> Member:
        held = () if self.since is None else (*self.past, Tenure(self.nick, self.since))
        return Member(self.key, self.nick, self.mask, self.account, held)


class Roster:
    def __init__(self, dialect: Dialect) -> None:
        self._fold = dialect.fold
        self._people: dict[str, Person] = {}
        self._strangers: OrderedDict[str, Person] = OrderedDict()

    def find(self, nick: str) -> Person | None:
        return self._people.get(self._fold(nick))

    def meet(self, nick: str, at: float) -> Person:
        person = self.find(nick)
        if person is None:
            person = self._people[self._fold(nick)] = Person(nick, at)
        return person

    def rename(self, person: Person, nick: str, at: float) -> None:
        assert person.since is not None
        del self._people[self._fold(person.nick)]
        self._people[self._fold(nick)] = person
        person.past = (*person.past[-_PAST_NICKS:], Tenure(person.nick, person.since, at))
        person.mask = nick + person.mask.removeprefix(person.nick)
        person.nick, person.since = nick, at

    def forget(self, person: Person) -> None:
        self._people.pop(self._fold(person.nick), None)
        person.gone = True

    def stranger(self, nick: str, mask: str) -> Person:
        """Someone who shares no channel with the bot. Their key lasts, so rate limits hold."""
        if mask not in self._strangers:
            self._strangers[mask] = Person(nick, None)
            self._strangers[mask].mask = mask
            if len(self._strangers) > _STRANGERS:
                self._strangers.popitem(last=False)
        return self._strangers[mask]
