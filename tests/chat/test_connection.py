"""The traps in the `irc` library, each met through a real socket."""

import asyncio
import logging
import random
from contextlib import asynccontextmanager

import pytest

from tests.chat import harness
from tests.chat.bots import NICK, ask, network
from unbraid.chat import connector
from unbraid.chat.connection import MAX_LINE, Connection
from unbraid.chat.server_notes import ServerNotes
from unbraid.testing.server import HOST


class Collector:
    def __init__(self):
        self.texts = []

    def receive(self, event):
        if event.command == "FAIL":
            raise RuntimeError("a handler's bug")
        if event.command == "PRIVMSG":
            self.texts.append(event.params[-1])

    def read_done(self):
        pass


@asynccontextmanager
async def listening(handler):
    async with await asyncio.start_server(handler, HOST, 0) as listener:
        yield harness.network(port=listener.sockets[0].getsockname()[1], tls=False)


def exchange(chunks, send=()):
    """What the connection heard from a server that sent these chunks, and what it sent back."""

    async def scenario():
        received = asyncio.get_running_loop().create_future()

        async def serve(reader, writer):
            for chunk in [*chunks, b"\r\nPING :end\r\n"]:
                writer.write(chunk)
                await asyncio.sleep(0.001)
            received.set_result(await reader.readuntil(b"PONG :end\r\n"))
            writer.close()

        collector = Collector()
        connection = Connection(collector)
        async with listening(serve) as settings:
            await connection.open(settings, None, "", lambda: list(map(connection.send_raw, send)))
            await connection.closed
        connection.send_raw("PRIVMSG #c :after the end")
        return collector.texts, (await received).split(b"\r\n")

    return asyncio.run(scenario())


def test_a_bad_byte_costs_only_its_character():
    texts, _ = exchange([b"PRIVMSG #c :caf\xe9 \xe6\x97\xa5\r\nPRIVMSG #c :\xe6\x97\xa5\xe6\x9c\n"])
    assert texts[0] == "café 日"
    assert texts[1].startswith("日")


@pytest.mark.parametrize("trouble", [b"FAIL", b"PING", b"", b"  ", b":", b"@", b"@a=b :c"])
def test_an_odd_line_costs_no_other(trouble):
    assert exchange([trouble + b"\r\nPRIVMSG #c :next\r\n"])[0] == ["next"]


def test_a_line_may_arrive_a_byte_at_a_time():
    assert exchange([bytes([byte]) for byte in "PRIVMSG #c :日本\r\n".encode()])[0] == ["日本"]


def test_an_endless_line_is_skipped_whole(caplog):
    chunks = [b"PRIVMSG #c :", *[b"x" * MAX_LINE] * 50, b"PRIVMSG #c :tail\nPRIVMSG #c :next\n"]
    assert exchange(chunks)[0] == ["next"]
    assert "skipped" in caplog.text


def test_pong_keeps_its_colon():
    assert b"PONG :two words" in exchange([b"PING :two words\r\n"])[1]


def test_sent_text_cannot_start_another_command_or_overflow():
    _, sent = exchange([], send=["PRIVMSG #c :a\rQUIT\nQUIT\0b", "PRIVMSG #c :" + "日" * 300])
    assert sent[:2] == [b"PRIVMSG #c :a QUIT QUIT b", ("PRIVMSG #c :" + "日" * 166).encode()]


def test_a_server_that_says_nothing_times_out(monkeypatch, tmp_path):
    monkeypatch.setattr(connector, "LOGIN_TIMEOUT", 0.1)

    async def scenario():
        async with listening(lambda reader, writer: reader.read()) as settings:
            attempt = connector.Connector(settings, ServerNotes(tmp_path / "a.db"))
            with pytest.raises(TimeoutError):
                await attempt.open("")
            attempt.connection.abort("")

    asyncio.run(scenario())


def test_secrets_and_private_talk_reach_no_log(server, bot, person, caplog):
    caplog.set_level(logging.DEBUG)
    channel = {"name": "#c", "key": "sesame-key"}
    bot.configure(network(server.port, channel, password="sesame-pass")).start().await_joins()
    ask(person(server.port, "ana", "#c"), NICK, "search sesame-words")
    assert "joined #c" in caplog.text
    assert "sesame" not in caplog.text


@pytest.mark.parametrize("seed", range(3))
def test_arbitrary_bytes_neither_raise_nor_disconnect(server, bot, person, caplog, seed):
    bot.configure(network(server.port)).start().await_joins()
    rng = random.Random(seed)
    starts = [b"", b"@", b":", b":x!u@h PRIVMSG #c :", b":x!u@h PRIVMSG #c :!search ", b"PING "]
    starts += [b":x!u@h %s #c " % verb for verb in (b"JOIN", b"MODE", b"TOPIC", b"KICK", b"PART")]
    starts += [b":x!u@h NICK ", b":s 353 u = #c :", b":s 005 u PREFIX=", b":s 474 u #c ", b"@time="]
    lines = (rng.choice(starts) + rng.randbytes(rng.randrange(60)) for _ in range(1500))
    server.inject(NICK, b"\r\n".join(lines) + b"\r\n")
    person(server.port, "ana", "#c").say("#c", "still here")
    bot.await_text("still here")
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]
    assert "disconnected" not in caplog.text
