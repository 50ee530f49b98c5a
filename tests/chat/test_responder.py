"""Where replies go. The host here is a script, as real commands send nothing so awkward."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest

from tests.chat.harness import network
from unbraid.chat.backend import Backend
from unbraid.chat.handler import SessionHandler
from unbraid.chat.pace import BURST
from unbraid.chat.responder import MAX_PENDING
from unbraid.chat.wire import parse
from unbraid.commands.request import Message

OPENING = [
    "001 bot",
    *(f":bot!b@h JOIN {channel}" for channel in ("#c", "#d")),
    *(f"353 bot = {channel} :bot @ana @bridge last" for channel in ("#c", "#d")),
    *(f"324 bot {channel} +nt" for channel in ("#c", "#d")),
]


def converse(answer, *lines, then=(), renamed=None, noted=None, **channel):
    """What the bot sends after `lines`. `then` arrives while replies wait in the outbox."""

    async def scenario():
        sent = []
        host = Mock(is_command=lambda _n, _c, text, _b: text.startswith("!"))
        host.answer, host.renamed = answer, renamed or Mock()
        host.note_command = noted or Mock()
        settings = network({"name": "#c"} | channel, "#d", send_interval=0.02)
        with ThreadPoolExecutor(4) as pool:
            handler = SessionHandler(
                settings, Backend(Mock(), host, pool, Mock(new_names=lambda _: {})), sent.append
            )
            for line in OPENING:
                handler.feed(parse(line))
            await asyncio.sleep(0.05)  # Asking for the modes has used some of the burst.
            for line in lines:
                handler.feed(parse(line))
            await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})
        for line in then:
            handler.session.feed(parse(line))
        while len(handler.outbox):
            await asyncio.sleep(0.01)
        return [line for line in sent if not line.startswith("MODE")]

    return asyncio.run(scenario())


def pages(_request):
    return [Message("page", private=True)] * (BURST + 20)


def test_a_queued_private_reply_follows_the_person_and_not_the_nick():
    swap = [":ana!u@h NICK ann", ":last!u@h NICK ana"]
    sent = converse(pages, ":ana!u@h PRIVMSG #c :!show", then=swap)
    assert len(sent) == BURST + 20
    assert (sent[0], sent[-1]) == ("PRIVMSG ana :page", "PRIVMSG ann :page")


@pytest.mark.parametrize(
    "exit_", [[":ana!u@h QUIT", ":ana!u@h JOIN #c"], [":ana!u@h PART #c"], [":x!u@h KICK #c bot"]]
)
def test_it_is_dropped_when_they_leave(exit_):
    sent = converse(pages, ":ana!u@h PRIVMSG bot :!show", then=exit_)
    assert BURST <= len(sent) < BURST + 20


def test_an_opt_out_hears_of_a_new_nick_however_many_requests_wait():
    renamed = Mock(return_value=[])
    busy = [":last!u@h PRIVMSG #c :!show"] * MAX_PENDING
    converse(lambda _: [], *busy, ":ana!u@h NICK ann", renamed=renamed)
    assert renamed.call_args.args[0].text == "ann"


def test_a_reply_is_never_a_command_or_a_ctcp_and_fits_behind_any_mask():
    texts = ["\x01ACTION a\x01\r\nQUIT", "日" * 300]
    sent = converse(lambda _: [Message(text, False) for text in texts], ":ana!u@h PRIVMSG #c :!x")
    assert sent[0] == "PRIVMSG #c :ACTION a  QUIT"
    assert 450 < len(f":bot!~{'u' * 10}@{'h' * 63} {sent[1]}\r\n".encode()) <= 512


def test_one_persons_replies_keep_their_order_and_survive_a_failure():
    def answer(request):
        time.sleep(0.1 if request.text == "!slow" else 0)
        return [Message({"!slow": "1", "!quick": "2"}[request.text], False)]

    lines = [f":ana!u@h PRIVMSG #c :{text}" for text in ("!slow", "!broken", "!quick")]
    assert converse(answer, *lines) == ["PRIVMSG #c :1", "PRIVMSG #c :2"]


def test_someone_behind_a_relay_gets_none_of_its_rights_and_no_private_message():
    requests = []

    def answer(request):
        requests.append(request)
        return [Message("public", False), Message("private", True)]

    line = "@account=bridge :bridge!u@h PRIVMSG #c :<ana> !solved"
    assert converse(answer, line, relays=["bridge"]) == ["PRIVMSG #c :public"]
    [request] = requests
    assert (request.relayed, request.asker.nick) == (True, "ana")
    assert (request.asker.account, request.asker.nick_periods) == (None, ())
    assert {name: seat.is_operator for name, seat in request.shared_channels.items()} == {
        "#c": False
    }


def test_a_channel_that_ignores_someone_gives_them_no_seat():
    lines = [":ana!u@h PRIVMSG #c :!x", ":ana!u@h PRIVMSG bot :!x"]
    sent = converse(lambda r: [Message(" ".join(r.shared_channels), True)], *lines, ignore=["ana"])
    assert sent == ["PRIVMSG ana :#d"]


def test_a_command_that_finds_no_room_is_still_noted_for_an_opt_out():
    busy = [":last!u@h PRIVMSG #c :!status"] * 150
    converse(lambda _: [], *busy, ":ana!u@h PRIVMSG #c :!optout", noted=(noted := Mock()))
    assert "!optout" in [call.args[0].text for call in noted.call_args_list]
