"""A session fed by hand, and what it passed on."""

from unbraid import config
from unbraid.chat.clock import ServerClock
from unbraid.chat.session import Session
from unbraid.chat.wire import parse


def network(*channels, **settings):
    channels = [{"name": each} if isinstance(each, str) else each for each in channels]
    table = {"name": "net", "server": "127.0.0.1", "nick": "bot", "channels": channels} | settings
    return config.parse({"networks": [table]}).networks[0]


class Scene:
    def __init__(self, *channels, caps="", support="", last_closed=()):
        self.records, self.whispers, self.departures = [], [], []
        self.calls = []
        """The observer's other calls, by name."""
        self.session = Session(network(*channels or ["#c"]), self, ServerClock(), last_closed)
        self.feed(f":irc.test CAP * ACK :{caps}", ":irc.test 001 bot :Welcome")
        self.feed(f":irc.test 005 bot {support} :are supported by this server")

    def feed(self, *lines):
        for line in lines:
            self.session.feed(parse(line))
        return self

    def enter(self, channel="#c", names="ana bob", modes="+nt", tags=""):
        self.feed(
            f"{tags} :bot!b@host JOIN {channel}".lstrip(),
            f":irc.test 353 bot = {channel} :bot {names}",
        )
        if modes:
            self.feed(f":irc.test 324 bot {channel} {modes}")
            self.records.clear()
        return self

    def person(self, nick):
        return self.session.membership.users.find(nick)

    def shared_with(self, nick, channel="#c"):
        return self.session.membership.channel(channel).shared_with(self.person(nick))

    @property
    def lines(self):
        return [line for _, line, _ in self.records]

    @property
    def said(self):
        return [(channel, line.kind, line.nick, line.text) for channel, line, _ in self.records]

    def __getattr__(self, name):
        return lambda *arguments: self.calls.append((name, *arguments))

    def left(self, room, at):
        self.departures.append(room.name)

    def heard(self, room, line, speaker, replayed):
        self.records.append((room.name, line, replayed))

    def whispered(self, speaker, text, at):
        self.whispers.append((speaker.snapshot(), text))
