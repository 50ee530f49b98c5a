"""The rules of a very small IRC network, with no sockets in them."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from unbraid.archive.as_json import iso
from unbraid.chat.wire import Event

NAME = "irc.unbraid.test"
_SUPPORT = "CASEMAPPING=ascii CHANTYPES=# PREFIX=(ov)@+ CHANMODES=,k,,int NETWORK=unbraid"


@dataclass(eq=False)
class ServerUser:
    write: Callable[[bytes], object] | None
    """None for a puppet, which hears nothing."""
    nick: str = "*"
    has_username: bool = False
    negotiating: bool = False
    registered: bool = False
    wants_time: bool = False

    @property
    def mask(self) -> str:
        return f"{self.nick}!user@loopback"


@dataclass
class ServerChannel:
    name: str
    topic: str = ""
    modes: set[str] = field(default_factory=lambda: set("nt"))
    members: list[ServerUser] = field(default_factory=list)
    operators: set[ServerUser] = field(default_factory=set)


class Ircd:
    """Users and channels. It reports modes but enforces none, and offers only `server-time`."""

    def __init__(self) -> None:
        self.clock: Callable[[], float] = time.time
        self.users: dict[str, ServerUser] = {}
        self.channels: dict[str, ServerChannel] = {}

    def handle(self, user: ServerUser, event: Event) -> None:
        handler = getattr(self, f"_on_{event.command.lower()}", None)
        if handler is None:
            self._reply(user, "421", f"{event.command} :Unknown command")
        elif user.registered or event.command in ("CAP", "NICK", "USER", "PING"):
            # Padding lets each handler name the parameters that it needs.
            handler(user, *event.params, *[""] * 3)
            self._welcome(user)

    def remove(self, user: ServerUser, reason: str) -> None:
        if self.users.get(user.nick.lower()) is user:
            del self.users[user.nick.lower()]
            self._tell(self._neighbours(user) - {user}, f":{user.mask} QUIT :{reason}")
            for channel in self.channels.values():
                self._leave(user, channel)

    def _tell(self, users: Iterable[ServerUser], line: str) -> None:
        for user in users:
            if user.write:
                tags = f"@time={iso(self.clock())} " if user.wants_time else ""
                user.write(f"{tags}{line}\r\n".encode())

    def _reply(self, user: ServerUser, command: str, rest: str) -> None:
        self._tell([user], f":{NAME} {command} {user.nick} {rest}")

    def _neighbours(self, user: ServerUser) -> set[ServerUser]:
        shared = (each.members for each in self.channels.values() if user in each.members)
        return {user}.union(*shared)

    def _channel_of(self, user: ServerUser, name: str) -> ServerChannel | None:
        channel = self.channels.get(name.lower())
        if channel and user in channel.members:
            return channel
        self._reply(user, "442", f"{name} :You're not on that channel")
        return None

    def _leave(self, user: ServerUser, channel: ServerChannel) -> None:
        if user in channel.members:
            channel.members.remove(user)
            channel.operators.discard(user)

    def _welcome(self, user: ServerUser) -> None:
        if not user.registered and user.nick != "*" and user.has_username and not user.negotiating:
            user.registered = True
            self._reply(user, "001", ":Welcome")
            self._reply(user, "005", f"{_SUPPORT} :are supported by this server")
            self._reply(user, "422", ":MOTD File is missing")

    def _on_cap(self, user: ServerUser, subcommand: str, names: str, *_: str) -> None:
        user.negotiating = subcommand != "END"
        if subcommand == "LS":
            self._reply(user, "CAP", "LS :server-time")
        elif subcommand == "REQ":
            granted = names.split() == ["server-time"]
            self._reply(user, "CAP", f"{'ACK' if granted else 'NAK'} :{names}")
            user.wants_time |= granted

    def _on_user(self, user: ServerUser, *_: str) -> None:
        user.has_username = True

    def _on_nick(self, user: ServerUser, nick: str, *_: str) -> None:
        if self.users.get(nick.lower(), user) is not user:
            self._reply(user, "433", f"{nick} :Nickname is already in use")
        elif nick:
            if user.registered:
                self._tell(self._neighbours(user), f":{user.mask} NICK :{nick}")
            self.users.pop(user.nick.lower(), None)
            user.nick = nick
            self.users[nick.lower()] = user

    def _on_ping(self, user: ServerUser, token: str, *_: str) -> None:
        self._tell([user], f":{NAME} PONG {NAME} :{token}")

    def _on_pong(self, user: ServerUser, *_: str) -> None:
        pass

    def _on_quit(self, user: ServerUser, reason: str, *_: str) -> None:
        self.remove(user, reason)
        self._tell([user], "ERROR :Closing link")

    def _on_join(self, user: ServerUser, names: str, *_: str) -> None:
        for name in names.split(","):
            channel = self.channels.setdefault(name.lower(), ServerChannel(name))
            if user not in channel.members:
                if not channel.members:
                    channel.operators.add(user)
                channel.members.append(user)
                self._tell(channel.members, f":{user.mask} JOIN {channel.name}")
                if channel.topic:
                    self._reply(user, "332", f"{channel.name} :{channel.topic}")
                self._on_names(user, name)

    def _on_names(self, user: ServerUser, name: str, *_: str) -> None:
        if channel := self._channel_of(user, name):
            for member in channel.members:
                rank = "@" if member in channel.operators else ""
                self._reply(user, "353", f"= {channel.name} :{rank}{member.nick}")
            self._reply(user, "366", f"{channel.name} :End of NAMES list")

    def _on_who(self, user: ServerUser, name: str, *_: str) -> None:
        self._reply(user, "315", f"{name} :End of WHO list")

    def _on_part(self, user: ServerUser, name: str, reason: str, *_: str) -> None:
        if channel := self._channel_of(user, name):
            self._tell(channel.members, f":{user.mask} PART {channel.name} :{reason}")
            self._leave(user, channel)

    def _on_kick(self, user: ServerUser, name: str, nick: str, reason: str, *_: str) -> None:
        if (channel := self._channel_of(user, name)) and (victim := self.users.get(nick.lower())):
            self._tell(channel.members, f":{user.mask} KICK {channel.name} {nick} :{reason}")
            self._leave(victim, channel)

    def _on_topic(self, user: ServerUser, name: str, topic: str, *_: str) -> None:
        if (channel := self._channel_of(user, name)) and topic:
            channel.topic = topic
            self._tell(channel.members, f":{user.mask} TOPIC {channel.name} :{topic}")

    def _on_mode(self, user: ServerUser, name: str, change: str, argument: str, *_: str) -> None:
        """One sign at a time, as in `+i` or `-o ana`."""
        if not name.startswith("#") or not (channel := self._channel_of(user, name)):
            return
        if not change:
            self._reply(user, "324", f"{channel.name} +{''.join(sorted(channel.modes))}")
        elif change[0] in "+-":
            adding = change[0] == "+"
            if change[1:] == "o" and (member := self.users.get(argument.lower())):
                (channel.operators.add if adding else channel.operators.discard)(member)
            else:
                (channel.modes.update if adding else channel.modes.difference_update)(change[1:])
            line = f":{user.mask} MODE {channel.name} {change} {argument}"
            self._tell(channel.members, line.rstrip())

    def _on_privmsg(self, user: ServerUser, target: str, text: str, *_: str) -> None:
        self._deliver(user, "PRIVMSG", target, text)

    def _on_notice(self, user: ServerUser, target: str, text: str, *_: str) -> None:
        self._deliver(user, "NOTICE", target, text)

    def _deliver(self, user: ServerUser, command: str, target: str, text: str) -> None:
        line = f":{user.mask} {command} {target} :{text}"
        if recipient := self.users.get(target.lower()):
            self._tell([recipient], line)
        elif channel := self._channel_of(user, target):
            self._tell((member for member in channel.members if member is not user), line)
