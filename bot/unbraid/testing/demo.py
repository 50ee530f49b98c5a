"""Playing the demo's conversation to a bot, and putting questions to it."""

import time
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from unbraid.chat.wire import Event, parse
from unbraid.config import Channel, ChannelDefaults, Network, Settings, Web
from unbraid.testing.client import Client
from unbraid.testing.server import HOST, Server, wait_until

CHANNEL = "#larkspur"
ASKER = "noor"
"""She leaves as the conversation begins, and comes back to ask."""
QUESTIONS = ("!catchup", "!summary quill", "!unanswered", "!search nginx upload")
_REST_OF_REPLY = 0.3


class ScriptedLine(NamedTuple):
    """One line of the invented conversation."""

    offset: int
    """Seconds since the conversation began."""
    nick: str
    text: str


def remarks() -> list[ScriptedLine]:
    found = []
    for row in files(__package__).joinpath("conversation.txt").read_text("utf-8").splitlines():
        if not row.startswith(";"):
            clock, nick, text = row.split(" ", 2)
            minutes, seconds = clock.split(":")
            found.append(ScriptedLine(int(minutes) * 60 + int(seconds), nick, text))
    return found


class Demo:
    """The demo's script. It winds the server's clock back, so that the talk ends a minute ago."""

    bot_nick = "unbraid"

    def __init__(self, server: Server) -> None:
        self._server = server
        self._remarks = remarks()
        self._start = time.time() - self._remarks[-1].offset - 60
        self._set_clock(self._start - 60)
        nicks = sorted({remark.nick for remark in self._remarks})
        server.play((nick, f"JOIN {CHANNEL}") for nick in nicks)

    def settings(self, archive: Path) -> Settings:
        network = Network(
            name="demo",
            server=HOST,
            port=self._server.port,
            tls=False,
            nick=self.bot_nick,
            send_interval=0,
            channels=(Channel(name=CHANNEL, public=True, refine=False, relays=("bridge",)),),
        )
        return Settings(
            archive=archive,
            defaults=ChannelDefaults(refine=False),
            operator="the demo",
            networks=(network,),
            web=Web(port=0),
        )

    def perform(self) -> Iterator[tuple[float, Event]]:
        """Give each line that is said, with its time."""
        wait_until(lambda: self._server.is_in(self.bot_nick, CHANNEL))
        for offset, nick, text in self._remarks:
            self._set_clock(self._start + offset)
            self._server.play([(nick, f"PRIVMSG {CHANNEL} :{text}")])
            yield self._start + offset, _said(nick, text)
            if nick == ASKER:
                self._server.play([(nick, "QUIT")])
        self._server.ircd.clock = time.time
        with Client(self._server.port, ASKER) as asker:
            asker.do(f"JOIN {CHANNEL}")
            for question in QUESTIONS:
                asker.say(CHANNEL, question)
                yield time.time(), _said(ASKER, question)
                yield time.time(), asker.message_from(self.bot_nick)
                time.sleep(_REST_OF_REPLY)
                for event in asker.take_all():
                    if event.nick == self.bot_nick:
                        yield time.time(), event

    def _set_clock(self, at: float) -> None:
        self._server.ircd.clock = lambda: at


def _said(nick: str, text: str) -> Event:
    return parse(f":{nick} PRIVMSG {CHANNEL} :{text}")
