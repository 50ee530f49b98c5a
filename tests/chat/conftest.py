from contextlib import ExitStack

import pytest

from tests.chat import servers
from tests.chat.bots import Bot
from unbraid.testing.client import Client
from unbraid.testing.server import Server


@pytest.fixture
def server():
    with Server() as server:
        yield server


@pytest.fixture
def ngircd():
    with servers.ngircd() as port:
        yield port


@pytest.fixture
def bot(tmp_path):
    with Bot(tmp_path) as bot:
        yield bot


@pytest.fixture
def person():
    """Connects a client, and joins it to some channels."""
    with ExitStack() as stack:

        def connect(port, nick, *channels, tls=None):
            client = stack.enter_context(Client(port, nick, tls))
            client.do(*(f"JOIN {channel}" for channel in channels))
            return client

        yield connect
