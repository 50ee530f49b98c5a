"""The Limnoria plugin. It only passes lines in and out: the logic is the standalone bot's."""

import atexit
import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from supybot import callbacks, conf, ircdb, ircmsgs, registry, world

from unbraid import config
from unbraid.errors import UnbraidError
from unbraid.service.guest import Guest

conf.registerGlobalValue(
    conf.registerPlugin("Unbraid"),
    "settings",
    registry.String("", "The path of unbraid's settings. Empty means unbraid's default file."),
)


class Unbraid(callbacks.Plugin):  # type: ignore[misc]
    """Sorts channels into threads and topics, and archives them. Try !help or !threads."""

    def __init__(self, irc: Any) -> None:
        super().__init__(irc)
        path = self.registryValue("settings")
        try:
            settings = config.load(Path(path).expanduser() if path else None)
            if not settings.networks:
                raise UnbraidError("unbraid's settings name no network; see `unbraid init`")
            self._guest = Guest(settings)
        except UnbraidError as error:
            raise callbacks.Error(str(error)) from None
        atexit.register(self._guest.close)  # On SIGTERM, Limnoria exits without calling `die`.
        logging.getLogger("unbraid").parent = logging.getLogger("supybot")
        for each in world.ircs:
            if each.afterConnect and (network := self._guest.network(each.network)):
                self._attend(each, network)

    def inFilter(self, irc: Any, msg: Any) -> Any:  # noqa: N802
        if network := self._guest.network(irc.network):
            if msg.command == "001":
                self._attend(irc, network)
            if msg.command != "PRIVMSG" or self._wants(irc, network, msg):
                self._guest.receive(network, str(msg).rstrip("\r\n"))
        return msg

    def die(self) -> None:
        atexit.unregister(self._guest.close)
        self._guest.close()
        super().die()

    def _wants(self, irc: Any, network: config.Network, msg: Any) -> bool:
        if msg.user and ircdb.checkIgnored(msg.prefix, msg.channel):
            return False
        if self._guest.is_command(network, msg.channel, msg.args[1], irc.nick):
            msg.tag("addressed", "")  # Or Limnoria would answer that it has no such command.
            return True
        return bool(msg.channel) or msg.nick == "*status"  # ZNC tells of a break in private.

    def _attend(self, irc: Any, network: config.Network) -> None:
        self._guest.connected(network, partial(_send, irc))
        for line in _story_so_far(irc):
            self._guest.receive(network, line)


def _send(irc: Any, line: str) -> None:
    message = ircmsgs.IrcMsg(line)
    # Replies are paced already, and a second queue could hold one until its nick changed hands.
    (irc.sendMsg if message.command in ("PRIVMSG", "NOTICE") else irc.queueMsg)(message)


def _story_so_far(irc: Any) -> Iterator[str]:
    """Limnoria's state, as the lines that would have led to it."""
    state = irc.state
    tokens = [f"{n}={v}" for n in ("CASEMAPPING", "CHANMODES") if (v := state.supported.get(n))]
    if ranks := state.supported.get("PREFIX"):
        tokens.append(f"PREFIX=({''.join(ranks)}){''.join(ranks.values())}")
    yield f"CAP * ACK :{' '.join(state.capabilities_ack)}"
    yield f"001 {irc.nick}"
    yield f"004 {irc.nick} {irc.server} {state.ircd} *"
    yield f"005 {irc.nick} {' '.join(tokens)}"
    for name, channel in state.channels.items():
        yield f":{irc.prefix} JOIN {name}"
        names = (f"@{nick}" if channel.isOp(nick) else nick for nick in channel.users)
        yield f"353 {irc.nick} = {name} :{' '.join(names)}"
