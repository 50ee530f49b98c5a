import asyncio
import time

import pytest

from unbraid.chat import outbox as outbox_module
from unbraid.chat.outbox import MAX_FOR_ONE, MAX_IN_ALL, MOST_PASSES, Outbox
from unbraid.chat.pace import BURST, Pace


def drafts(*lines):
    return [lambda line=line: line for line in lines]


def order_of(fill, interval=0.005):
    """What is sent once `fill` has queued lines behind a spent burst."""

    async def scenario():
        sent, pace = [], Pace(60)
        outbox = Outbox(sent.append, pace)
        pace.wait = lambda: interval
        fill(outbox)
        pace.wait = lambda: 0
        while len(outbox):
            await asyncio.sleep(interval)
        return sent

    return asyncio.run(scenario())


def test_after_a_burst_lines_are_paced_and_urgent_ones_count():
    async def scenario():
        sent = asyncio.Queue()
        outbox = Outbox(sent.put_nowait, Pace(0.05))
        start = time.monotonic()
        for _ in range(BURST):
            outbox.send_now("PING")
        outbox.put("ana", drafts(*"abcd"))
        assert [await sent.get() for _ in range(BURST + 4)][BURST:] == list("abcd")
        assert time.monotonic() - start >= 4 * 0.05 - 0.01

    asyncio.run(scenario())


def test_joining_many_channels_does_not_hold_up_the_first_answer():
    pace = Pace(2)
    for _ in range(100):
        pace.count()
    assert 2 < pace.wait() <= 6


def test_each_flood_slows_the_pace_up_to_a_limit():
    pace, intervals = Pace(2), []
    for _ in range(5):
        pace.slow_down()
        intervals.append(pace.interval)
    assert intervals == [3, 4.5, 6.75, 10, 10]


def test_long_answers_take_turns_behind_a_short_one_and_ahead_of_notices():
    def fill(outbox):
        outbox.put("new", drafts("notice"), unasked=True)
        outbox.put("ana", drafts(*"aaaaa"))
        outbox.put("bob", drafts(*"bbbbb"))
        outbox.put("cy", drafts(*"cc"))

    sent = order_of(fill)
    assert ("".join(sent[:6]), sent[-1]) == ("ccabab", "notice")


def test_short_answers_do_not_starve_a_long_one():
    def fill(outbox):
        outbox.put("ana", drafts(*"aaaaa"))
        for person in range(20):
            outbox.put(person, drafts("s"))

    assert order_of(fill).index("a") == MOST_PASSES


def test_it_is_bounded_for_each_person_and_in_all_and_notices_take_no_answers_room():
    async def scenario():
        sent = []
        outbox = Outbox(sent.append, Pace(60))
        assert sum(outbox.put("ana", drafts("x")) for _ in range(99)) == BURST + MAX_FOR_ONE
        assert sum(outbox.put(-n, drafts("x"), unasked=True) for n in range(1, 300)) == MAX_IN_ALL
        assert sum(outbox.put(n, drafts("x")) for n in range(300)) == MAX_IN_ALL - MAX_FOR_ONE
        assert len(sent) == BURST

    asyncio.run(scenario())


def test_a_withdrawn_line_costs_no_time():
    sent = []
    Outbox(sent.append, Pace(60)).put("ana", drafts(*[None] * 10, "x"))
    assert sent == ["x"]


@pytest.mark.parametrize("retry", [True, False])
def test_refused_lines_go_again_in_order_and_before_any_notice(monkeypatch, retry):
    monkeypatch.setattr(outbox_module, "RETRY", 0.05)
    lines = [f"PRIVMSG ana :{number}" for number in range(3)]

    async def scenario():
        sent, receipts = [], []
        outbox = Outbox(sent.append, Pace(0))
        outbox.put("ana", drafts(*lines), receipt=receipts.append)
        sent.clear()
        for target in ("ANA", "ana", "nobody"):
            outbox.refused(target, retry=retry)
        outbox.put("new", drafts("NOTICE new :hi"), unasked=True)
        assert receipts == [True] * 3 + [False] * 2
        assert bool(sent) != retry
        while len(outbox):
            await asyncio.sleep(0.01)
        return sent

    assert asyncio.run(scenario()) == [*lines[1:] * retry, "NOTICE new :hi"]
