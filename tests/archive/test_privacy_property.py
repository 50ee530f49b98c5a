"""Whatever happens to a channel and its archive, in whatever order, nothing private shows."""

import random
import re
from contextlib import suppress

import pytest
from msgspec.structs import replace

from tests.archive.invented import HERE, NOON, bytes_on_disk, sql, store
from tests.archive.test_refining import WordCounter
from unbraid.archive import upkeep
from unbraid.config import Settings
from unbraid.errors import UnbraidError
from unbraid.ingest.edits.corrections import Editor
from unbraid.ingest.edits.privacy import Author, Privacy
from unbraid.ingest.edits.refine_all import refine_all
from unbraid.ingest.edits.retag import retag
from unbraid.ingest.imports.exporter import records
from unbraid.ingest.imports.importer import Importer
from unbraid.ingest.imports.restorer import Restorer
from unbraid.ingest.live.channel import Heard, LiveChannel, Presence
from unbraid.ingest.recorder import Outcome
from unbraid.model import Kind, Line
from unbraid.text.nicks import fold
from unbraid.text.spans import ALL_TIME

SETTINGS = Settings()
SPELLINGS = [("ana[m]", "ANA{m}"), ("Émile", "émile"), ("boss", "Boss"), ("bo", "bo")]
STEPS = {
    "talk": 10,
    "change_mode": 6,
    "stop_or_start": 3,
    "import_log": 3,
    "import_end_of_period": 1,
    "replay": 1,
    "state_closed": 1,
    "correct": 3,
    "refine": 1,
    "opt_out": 0.5,
    "forget": 0.7,
    "redact": 1,
    "restore": 0.5,
}


def words_in(value):
    """Each line says one word that no other does."""
    return set(re.findall(r"zq\d+x", repr(value)))


class World:
    """A channel as it really is, and what its archive therefore must and must not show."""

    def __init__(self, new_archive, seed):
        self.chance, self.new_archive = random.Random(seed), new_archive
        self.archive, self.bot = new_archive(), None
        self.log, self.modes_at, self.modes = [], [], frozenset()
        self.now, self.period_start = NOON, 0
        self.secret, self.public, self.barred = set(), set(), set()
        self.opted_out = set()
        self.write([])

    def write(self, items):
        bot = self.bot or LiveChannel(HERE, SETTINGS.defaults)
        with self.archive.writing() as stored:
            bot.write(stored, items)
        if bot.committed():
            retag(self.archive, HERE, SETTINGS, everything=False)

    def happen(self, text, kind=Kind.MESSAGE, nick=None):
        self.now += self.chance.choice([5, 20, 400])
        line = Line(0, self.now, nick or self.nick(), text, kind)
        self.log.append(line)
        self.modes_at.append(self.modes)
        if fold(line.nick) in self.opted_out:
            self.barred |= words_in(line)
        if self.bot:
            self.write([Heard(replace(line, closed=bool(self.modes)))])
            (self.secret if self.modes else self.public).update(words_in(line))

    def nick(self):
        return self.chance.choice(self.chance.choice(SPELLINGS))

    def stored(self):
        return sql(self.archive.path, "SELECT id, text FROM channel_lines WHERE kind = 'message'")

    def slice(self, most=999):
        """Part of the log. A line is proved closed by a change of a mode that closed it."""
        start, end = sorted(self.chance.choices(range(len(self.log) + 1), k=2))
        end = min(end, start + most)
        changed = {line.text[1] for line in self.log[start:end] if line.kind is Kind.MODE}
        for line, modes in zip(self.log[start:end], self.modes_at[start:end], strict=True):
            if modes & changed:
                self.secret |= words_in(line)
        return self.log[start:end]

    # Steps

    def talk(self):
        forms = ["how do I fix {}?", "bo: try {} again", "{} works now, thanks"]
        self.happen(self.chance.choice(forms).format(f"zq{len(self.log)}x"))

    def change_mode(self):
        letter = self.chance.choice(sorted(self.modes) * 2 + ["i", "k"])
        if not self.modes:
            self.period_start = len(self.log)
        self.modes ^= {letter}
        self.happen(("+" if letter in self.modes else "-") + letter, Kind.MODE)

    def stop_or_start(self):
        if self.bot:
            self.write([Presence(self.now, None)])
            self.bot = None
        else:
            self.bot = LiveChannel(HERE, SETTINGS.defaults)
            self.write([Presence(self.now + 1, "unbraid")])
            self.happen("", Kind.JOIN, "unbraid")

    def import_log(self):
        store(self.archive, self.slice())

    def import_end_of_period(self):
        """The bot is away, and the only log starts after the channel was closed."""
        if self.bot:
            self.stop_or_start()
        if not self.modes:
            self.change_mode()
        start = len(self.log)
        self.talk()
        while self.modes:
            self.change_mode()
        store(self.archive, self.log[start:])
        self.secret |= words_in(self.log[start:])

    def replay(self):
        self.write([Heard(line, replayed=True) for line in self.slice()])

    def state_closed(self):
        lines = self.slice(most=2)
        store(self.archive, lines, closed=True)
        self.secret |= words_in(lines)

    def correct(self):
        if stored := self.stored():
            (one, text), (other, _) = self.chance.choices(stored, k=2)
            editor = Editor(self.archive, HERE, SETTINGS.defaults, "op")
            edits = [
                lambda: editor.merge(one, other),
                lambda: editor.move(one, other),
                lambda: editor.split(one),
                lambda: editor.retitle(one, text),
                editor.undo,
            ]
            with suppress(UnbraidError):
                self.chance.choice(edits)()

    def refine(self):
        refine_all(self.archive, SETTINGS, [HERE], WordCounter())

    def opt_out(self):
        Privacy(self.archive, SETTINGS, "net").opt_out(nick := self.nick(), None)
        self.opted_out.add(fold(nick))

    def forget(self):
        Privacy(self.archive, SETTINGS, "net").forget(Author.called(nick := self.nick()))
        self.erased(words_in([line for line in self.log if fold(line.nick) == fold(nick)]))

    def redact(self):
        if stored := self.stored():
            line, text = self.chance.choice(stored)
            Privacy(self.archive, SETTINGS, "net").redact("#c", [line])
            self.erased(words_in(text))

    def erased(self, words):
        self.barred |= words
        upkeep.scrub(self.archive)
        assert not words_in(bytes_on_disk(self.archive.path)) & self.barred

    def restore(self):
        before = sql(self.archive.path, "SELECT text, closed FROM channel_lines")
        with self.archive.reading() as stored:
            export = list(records(stored, [HERE], ALL_TIME, shareable=False))
        self.archive, self.bot = self.new_archive(), None
        Restorer(Importer(self.archive, SETTINGS), Outcome(), lambda: None).restore(export)
        self.write([])
        retag(self.archive, HERE, SETTINGS, everything=False)
        assert sql(self.archive.path, "SELECT text, closed FROM channel_lines") == before

    # What must hold after each

    def seen(self, closed):
        with self.archive.reader("net", "#c", closed=closed) as reader:
            entries = reader.entries()
            return words_in([entries, reader.threads(limit=999), reader.topics(limit=999)])

    def check(self):
        for_anyone = self.seen("none")
        assert not for_anyone & self.secret
        assert for_anyone >= self.public - self.secret - self.barred
        assert not self.seen("all") & self.barred
        if self.bot and self.modes:
            assert not self.seen("current") & self.secret & words_in(self.log[: self.period_start])


@pytest.mark.parametrize("seed", range(6))
def test_nothing_private_shows(new_archive, seed):
    world = World(new_archive, seed)
    for step in world.chance.choices(list(STEPS), list(STEPS.values()), k=60):
        getattr(world, step)()
        world.check()
