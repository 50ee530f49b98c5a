"""Who is in which channel, with what rank and account."""

from collections.abc import Iterable

from unbraid.chat.dialect import Dialect
from unbraid.chat.room import Room
from unbraid.chat.roster import Person, Roster
from unbraid.chat.wire import Event


class Membership:
    def __init__(self, dialect: Dialect) -> None:
        self.roster = Roster(dialect)
        self._dialect = dialect
        self._fold = dialect.fold
        self._rooms: dict[str, Room] = {}

    @property
    def rooms(self) -> Iterable[Room]:
        return list(self._rooms.values())

    def room(self, name: str) -> Room | None:
        return self._rooms.get(self._fold(name))

    def rooms_of(self, person: Person) -> list[Room]:
        return [room for room in self._rooms.values() if person in room.members]

    def open(self, room: Room) -> None:
        self._rooms[self._fold(room.name)] = room

    def close(self, room: Room) -> None:
        self._rooms = {name: each for name, each in self._rooms.items() if each is not room}
        for person in list(room.members):
            self.leave(room, person)

    def add_names(self, room: Room, names: str, at: float) -> None:
        for entry in filter(None, names.split(" ")):
            modes, mask = self._dialect.split_ranks(entry)
            room.add(self.roster.meet(mask.partition("!")[0], at), modes)

    def identify(self, event: Event, nick: str) -> Person:
        """The event's sender, with the mask and account that it shows."""
        person = self.roster.find(nick) or self.roster.stranger(nick, event.source)
        person.mask = event.source
        tagged = "account" in event.tags or "account-tag" in self._dialect.capabilities
        if tagged or person.since is None:
            person.account = event.tags.get("account") or None
        return person

    def set_account(self, person: Person, account: str) -> None:
        # Without account-notify we would miss a logout, and vouch for an account no longer held.
        if "account-notify" in self._dialect.capabilities:
            person.account = None if account in ("*", "0", "") else account

    def leave(self, room: Room, person: Person) -> None:
        room.remove(person)
        if not any(person in each.members for each in self._rooms.values()):
            self.roster.forget(person)

    def quit(self, person: Person) -> None:
        for room in self.rooms_of(person):
            room.remove(person)
        self.roster.forget(person)

    def rename(self, person: Person, nick: str, at: float) -> None:
        holder = self.roster.find(nick)
        if holder and holder is not person:  # The server did not tell us that they had gone.
            self.quit(holder)
        self.roster.rename(person, nick, at)
        for room in self.rooms_of(person):
            room.nicks_changed()
