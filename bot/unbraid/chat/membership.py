"""Who is in which channel, with what rank and account."""

from collections.abc import Iterable

from unbraid.chat.joined_channel import JoinedChannel
from unbraid.chat.server_features import ServerFeatures
from unbraid.chat.users import User, Users
from unbraid.chat.wire import Event


class Membership:
    """The channels that the bot is in, and the users in them."""

    def __init__(self, features: ServerFeatures, nick: str) -> None:
        self.nick = nick
        """The bot's own."""
        self.users = Users(features)
        self._features = features
        self._fold = features.fold
        self._channels: dict[str, JoinedChannel] = {}

    @property
    def channels(self) -> Iterable[JoinedChannel]:
        return list(self._channels.values())

    def is_me(self, nick: str) -> bool:
        return self._fold(nick) == self._fold(self.nick)

    def channel(self, name: str) -> JoinedChannel | None:
        """The joined channel that the server calls `name`."""
        return self._channels.get(self._fold(name))

    def by_configured_name(self, name: str) -> JoinedChannel | None:
        return next((each for each in self._channels.values() if each.name == name), None)

    def channels_of(self, user: User) -> list[JoinedChannel]:
        return [channel for channel in self._channels.values() if user in channel.members]

    def open(self, channel: JoinedChannel) -> None:
        self._channels[self._fold(channel.name_on_server)] = channel

    def rename_channel(self, channel: JoinedChannel, name: str) -> None:
        self._channels.pop(self._fold(channel.name_on_server), None)
        channel.name_on_server = name
        self.open(channel)

    def close(self, channel: JoinedChannel) -> None:
        self._channels = {
            name: each for name, each in self._channels.items() if each is not channel
        }
        for user in list(channel.members):
            self.leave(channel, user)

    def add_names(self, channel: JoinedChannel, names: str, at: float) -> None:
        for entry in filter(None, names.split(" ")):
            modes, mask = self._features.split_ranks(entry)
            channel.add(self.users.meet(mask.partition("!")[0], at, arriving=False), modes)

    def identify(self, event: Event) -> User:
        """The event's sender, with the mask and account that it shows."""
        nick = event.nick
        user = self.users.find(nick) or self.users.stranger(nick, event.source)
        user.mask = event.source
        tagged = "account" in event.tags or "account-tag" in self._features.capabilities
        if tagged or user.since is None:
            user.account = event.tags.get("account") or None
        return user

    def set_account(self, user: User, account: str) -> None:
        # Without account-notify we would miss a logout, and vouch for an account no longer held.
        if "account-notify" in self._features.capabilities:
            user.account = None if account in ("*", "0", "") else account

    def leave(self, channel: JoinedChannel, user: User) -> None:
        channel.remove(user)
        if not any(user in each.members for each in self._channels.values()):
            self.users.forget(user)

    def quit(self, user: User) -> None:
        for channel in self.channels_of(user):
            channel.remove(user)
        self.users.forget(user)

    def rename(self, user: User, nick: str, at: float) -> None:
        holder = self.users.find(nick)
        if holder and holder is not user:  # The server did not tell us that they had gone.
            self.quit(holder)
        self.users.rename(user, nick, at)
        for channel in self.channels_of(user):
            channel.nicks_changed()
