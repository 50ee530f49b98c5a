"""Archives whose threads are given, so that these tests depend on no model. All is invented."""

from datetime import UTC, datetime
from html.parser import HTMLParser

from unbraid import config
from unbraid.archive import ChannelName, Entry
from unbraid.archive.encoding import position_of
from unbraid.archive.values import Stay
from unbraid.model import Digest, Kind, Line, Status, Tag, Topic
from unbraid.web import create_app

TOKEN = "a-token-for-the-tests"
OPERATOR = {"Authorization": f"Bearer {TOKEN}"}
NINE = datetime(2024, 3, 5, 9, tzinfo=UTC).timestamp()
HOME = "/c/net/larkspur"
DAY = f"{HOME}/2024-03-05"


class Script:
    """Lines for one channel, stored on leaving the block. Ids count up from `first`."""

    def __init__(self, archive, channel="#larkspur", *, first=1, at=NINE, step=60, closed=False):
        self.archive, self.name = archive, ChannelName("net", channel)
        self.next, self.at, self.step, self.closed = first, at, step, closed
        self.entries, self.digests, self.topics, self.stays = [], {}, [], []

    def say(self, nick, text, thread=None, *, topic=None, kind=Kind.MESSAGE, target=None):
        line = Line(self.next, self.at, nick, text, kind, target, closed=self.closed)
        tag = None
        if kind in (Kind.MESSAGE, Kind.ACTION):
            tag = Tag(line.id, thread, thread or line.id)
            digest = self.digests.setdefault(tag.thread, {"title": text[:50], "size": 0})
            digest["size"] += 1
        if topic:
            self.topics.append(Topic(line.id, line.at, topic))
        self.entries.append(Entry(line, position_of(line.at), tag))
        self.next, self.at = self.next + 1, self.at + self.step
        return line.id

    def command(self, nick, text):
        line = Line(self.next, self.at, nick, text)
        self.entries.append(Entry(line, position_of(line.at), command=True))
        self.next, self.at = self.next + 1, self.at + self.step

    def settle(self, thread, status, answer=None):
        self.digests[thread] |= {"status": status, "question": thread, "answer": answer}

    def attend(self, start, until):
        self.stays.append(Stay("unbraid", start, until))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        digests = [Digest(t, **{"status": Status.CHAT} | d) for t, d in self.digests.items()]
        with self.archive.writing() as store:
            channel = store.channel(self.name, create=True)
            channel.lines.add(self.entries)
            channel.threads.save(digests, self.entries)
            channel.topics.save(self.topics)
            for stay in self.stays:
                channel.presence.add(stay)


def morning(archive):
    """Threads t1 (solved), t2 (answered), t10 (open) and t11 (chat); topics s1 and s10."""
    with Script(archive) as chat:
        chat.say("quill", "why is the database locked after the upgrade?", topic="database, nginx")
        chat.say("tobiah", "how do I make nginx accept large uploads?")
        chat.say("wren", "", kind=Kind.JOIN)
        chat.say("marla", "quill: set journal_mode=delete", 1)
        chat.say("ines", "tobiah: raise client_max_body_size", 2)
        chat.say("pim", "Ping timeout", kind=Kind.QUIT)
        chat.say("quill", "marla: that fixed it", 1)
        chat.say("marla", "bows", 1, kind=Kind.ACTION)
        chat.say("marla", "flooding", kind=Kind.KICK, target="spam")
        chat.attend(NINE, chat.at)
        chat.at = NINE + 7200
        chat.attend(chat.at - 60, chat.at + 600)
        chat.say("wren", "is the database locked for you after an upgrade?", topic="release date")
        chat.say("odalys", "let us settle the date of the release")
        for nick in ("marla", "ines", "odalys", "marla", "ines"):
            chat.say(nick, "the checklist is at https://larkspur.example/release.", 11)
        chat.settle(1, Status.SOLVED, 4)
        chat.settle(2, Status.ANSWERED, 5)
        chat.settle(10, Status.OPEN)


def visit(archive, *, public=True, **settings):
    return create_app(archive, config.parse(settings), TOKEN, public=public).test_client()


class Page(HTMLParser):
    """A response's tags with their attributes, and its text."""

    def __init__(self, response):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(response.text)
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def values(self, attribute, tag=None):
        return [a[attribute] for t, a in self.tags if attribute in a and tag in (None, t)]
