"""The people whom the bot can see, followed through their changes of nick."""

from collections import OrderedDict
from itertools import count

from unbraid.chat.server_features import ServerFeatures
from unbraid.commands.request import Asker, NickPeriod

_PAST_NICKS = 20
_STRANGERS = 1000
_keys = count(1)


class User:
    """Someone on the network, for as long as the bot can see them."""

    __slots__ = ("account", "found_here", "gone", "key", "mask", "nick", "past", "since")

    def __init__(self, nick: str, since: float | None) -> None:
        self.key = next(_keys)
        self.nick = nick
        self.mask = f"{nick}!*@*"
        self.account: str | None = None
        self.since = since
        """When they took this nick or came into sight; None for a stranger."""
        self.past: tuple[NickPeriod, ...] = ()
        self.found_here = False
        """Whether they were there before the bot, which may have known them before it left."""
        self.gone = False
        """Whether the bot has lost sight of them, so that the nick may be another's by now."""

    def snapshot(self) -> Asker:
        held = () if self.since is None else (*self.past, NickPeriod(self.nick, self.since))
        return Asker(self.key, self.nick, self.mask, self.account, held, self.found_here)


class Users:
    """The users in sight, by nick."""

    def __init__(self, features: ServerFeatures) -> None:
        self._fold = features.fold
        self._people: dict[str, User] = {}
        self._strangers: OrderedDict[str, User] = OrderedDict()

    def find(self, nick: str) -> User | None:
        return self._people.get(self._fold(nick))

    def meet(self, nick: str, at: float, *, arriving: bool) -> User:
        user = self.find(nick)
        if user is None:
            user = self._people[self._fold(nick)] = User(nick, at)
            user.found_here = not arriving
        return user

    def rename(self, user: User, nick: str, at: float) -> None:
        assert user.since is not None
        del self._people[self._fold(user.nick)]
        self._people[self._fold(nick)] = user
        user.past = (*user.past[-_PAST_NICKS:], NickPeriod(user.nick, user.since, at))
        user.mask = nick + user.mask.removeprefix(user.nick)
        user.nick, user.since = nick, at

    def forget(self, user: User) -> None:
        self._people.pop(self._fold(user.nick), None)
        user.gone = True

    def stranger(self, nick: str, mask: str) -> User:
        """Someone who shares no channel with the bot. Their key lasts, so rate limits hold."""
        if mask not in self._strangers:
            self._strangers[mask] = User(nick, None)
            self._strangers[mask].mask = mask
            if len(self._strangers) > _STRANGERS:
                self._strangers.popitem(last=False)
        return self._strangers[mask]
