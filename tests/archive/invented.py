"""Invented chat, and short ways to put it into an archive and read it back."""

import random
import sqlite3
from contextlib import closing

from unbraid.archive import ChannelName
from unbraid.config import Settings
from unbraid.ingest.edits.retag import retag
from unbraid.ingest.imports.importer import Importer
from unbraid.ingest.recorder import Outcome
from unbraid.model import Kind, Line

HERE = ChannelName("net", "#c")
NOON = 1_700_000_000.0 - 1_700_000_000 % 86_400 + 43_200
SUBJECTS = ["printer", "kernel", "firewall", "bluetooth", "partition", "touchpad", "compiler"]


def chatter(count, start=NOON, seed=0, pace=7):
    """Interleaved questions and answers, with joins, and a good many plain "ok"s."""
    chance = random.Random(seed)
    lines, talks = [], []
    while len(lines) < count:
        at = start + len(lines) * pace + chance.randrange(pace)
        if len(talks) < 3:
            asker, helper = f"asker{chance.randrange(40)}", f"helper{chance.randrange(5)}"
            subject, code = chance.choice(SUBJECTS), chance.randrange(10**6)
            talks.append(
                [
                    (asker, "", Kind.JOIN),
                    (asker, f"how do I fix my {subject}? it fails with error e{code}"),
                    (helper, f"{asker}: try resetting the {subject} with tool{code}"),
                    (asker, "ok"),
                    (asker, f"{helper}: tool{code} fixed the {subject}, works now, thanks!"),
                ]
            )
        talk = chance.choice(talks)
        lines.append(Line(0, at, *talk.pop(0)))
        talks = [talk for talk in talks if talk]
    return lines


def said(*rows, start=NOON, **fields):
    """Lines ten seconds apart, from "nick text"."""
    return [Line(0, start + 10 * n, *row.split(" ", 1), **fields) for n, row in enumerate(rows)]


def conversation(name, *rows, start=NOON, **fields):
    """One thread whatever the tagger thinks: each line is marked as a reply to the one before."""
    return [
        Line(0, start + 10 * n, *row.split(" ", 1), **fields, **_reply(name, n))
        for n, row in enumerate(rows)
    ]


def _reply(name, n):
    return {"msgid": f"{name}{n}", "reply_to": f"{name}{n - 1}" if n else None}


def store(archive, lines, name=HERE, settings=None, closed=None):
    settings, outcome = settings or Settings(), Outcome()
    Importer(archive, settings).add_log(name, lines, outcome, closed)
    retag(archive, name, settings, everything=False)
    return outcome


def sql(path, query, *parameters):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(query, parameters).fetchall()


def transcript(archive):
    return sql(archive.path, "SELECT kind, nick, text FROM channel_lines")


def braid(archive):
    """The threads and digests, with lines known by their place rather than their id."""
    rows = sql(archive.path, "SELECT id, parent, thread FROM channel_lines")
    place = {row[0]: number for number, row in enumerate(rows)}
    tags = [(place.get(parent), thread and place[int(thread[1:])]) for _, parent, thread in rows]
    columns = "at, size, status, title, question, answer"
    return tags, sql(archive.path, f"SELECT {columns} FROM channel_threads ORDER BY at")


def bytes_on_disk(path):
    return b"".join(
        file.read_bytes() for file in path.parent.glob(f"{path.name}*") if file.is_file()
    )
