"""The bot under test, as a process of its own or in a thread of this one."""

import json
import sqlite3
import subprocess
import sys
import threading
from contextlib import ExitStack, closing

from unbraid import config
from unbraid.archive import Archive
from unbraid.service.bot import running
from unbraid.testing.server import HOST, wait_until

NICK = "unbraid"
UNBRAID = [sys.executable, "-m", "unbraid"]


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


def network(port, *channels, **settings):
    channels = [{"name": each} if isinstance(each, str) else each for each in channels or ["#c"]]
    table = {"name": "net", "server": HOST, "port": port, "tls": False, "send_interval": 0}
    return table | {"channels": channels} | settings


class Bot(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.archive = folder / "archive.db"
        self.settings = folder / "unbraid.toml"
        self._log = folder / "bot.log"

    def configure(self, *networks):
        self.settings.write_text(f'archive = "archive.db"\nnetworks = {toml(list(networks))}\n')
        return self

    def start(self):
        """Run it in a thread, where a test can shorten its waits."""
        settings = config.load(self.settings)
        archive = self.enter_context(Archive.open(self.archive, create=True))
        self.done = threading.Event()
        self.enter_context(running(archive, settings, settings.networks, self.done))
        return self

    def spawn(self, *options):
        command = [*UNBRAID, "run", *map(str, options or ["--config", self.settings])]
        with self._log.open("ab") as log:
            process = subprocess.Popen(command, stdout=log, stderr=log)
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    @property
    def log(self):
        return self._log.read_text()

    def sql(self, query, *parameters):
        with closing(sqlite3.connect(f"{self.archive.as_uri()}?mode=ro", uri=True)) as database:
            return database.execute(query, parameters).fetchall()

    def texts(self):
        return [
            text for (text,) in self.sql("SELECT text FROM channel_lines WHERE kind = 'message'")
        ]

    def await_text(self, text):
        wait_until(lambda: text in self.texts())

    def await_joins(self, count=1):
        """Wait until the bot has recorded its own joining so many times."""
        query = "SELECT count(*) FROM channel_lines WHERE kind = 'join' AND nick LIKE ?"

        def joins():
            try:
                return self.sql(query, f"{NICK}%")[0][0]
            except sqlite3.OperationalError:  # The archive is not made yet.
                return 0

        wait_until(lambda: joins() >= count, 60)
        return self


def ask(client, target, text):
    client.say(target, text)
    return client.message_from(NICK).params[-1]
