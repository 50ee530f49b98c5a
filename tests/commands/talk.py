"""Invented conversations."""

from unbraid.archive import ChannelName
from unbraid.commands import command
from unbraid.commands.safe_text import BREAK
from unbraid.config import Algorithms
from unbraid.ingest.edits.corrections import Editor
from unbraid.model import thread_name
from unbraid.testing.sandbox import NETWORK

LOCKED = [
    ("quill", "why does the importer say database is locked since I upgraded to 2.4?"),
    ("marla", "quill: set journal_mode=delete in larkspur.ini and restart the importer"),
    ("quill", "marla: that fixed it, thanks!"),
]
UPLOADS = [
    ("tobiah", "how do I make nginx accept large video uploads? I get a 413 error"),
    ("ines", "tobiah: add client_max_body_size 2g; to the server block and reload nginx"),
]
SIDEWAYS = [("wren", "does anyone know why HEIC thumbnails come out sideways on a Raspberry Pi?")]


@command("count", usage="N")
def count(ctx, args):
    """Says so many lines."""
    return [f"line {number}" for number in range(1, int(args) + 1)]


@command("echo", usage="TEXT")
def echo(ctx, args):
    """Repeats."""
    return args


@command("dump", anywhere=True)
def dump(ctx, args):
    """A careless plugin: it says all that it can reach, to anyone."""
    return [entry.line.text for entry in ctx.reader.entries() if entry.threadable]


def play(bot, conversation, channel=""):
    """Play it after a long pause, and return its thread's name."""
    bot.now += 900
    for nick, text in conversation:
        bot.say(nick, text, channel)
    # These tests are of the commands, so they overrule the tagger where it errs.
    first, *replies = entries(bot, channel)[-len(conversation) :]
    editor = Editor(bot.archive, ChannelName(NETWORK, channel or bot.channels[0]), Algorithms(), "")
    if first.tag.parent:
        editor.split(first.line.id)
    for reply in replies:
        if reply.tag.thread != first.tag.thread:
            editor.move(reply.line.id, first.line.id)
    return thread_name(first.line.id)


def entries(bot, channel=""):
    bot.settle()
    with bot.archive.reader(NETWORK, channel or bot.channels[0], closed="all") as reader:
        return reader.entries()


def texts(bot, channel=""):
    return [entry.line.text for entry in entries(bot, channel)]


def line_of(bot, text, channel=""):
    return [entry.line.id for entry in entries(bot, channel) if entry.line.text == text][-1]


def visible(text):
    return text.replace(BREAK, "")
