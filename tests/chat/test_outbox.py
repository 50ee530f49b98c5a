import asyncio
import time

from unbraid.chat.outbox import BURST, MAX_FOR_ONE, MAX_IN_ALL, Outbox


def test_after_a_burst_lines_are_paced_and_people_take_turns():
    async def scenario():
        sent = asyncio.Queue()
        outbox = Outbox(sent.put_nowait, 0.05)
        start = time.monotonic()
        for sender in ["ana"] * (BURST + 3) + ["bob"]:
            outbox.put(sender, lambda sender=sender: sender)
        order = [await sent.get() for _ in range(BURST + 4)]
        assert time.monotonic() - start >= 4 * 0.05 - 0.01
        assert order[-1] == "ana"
        assert order.count("bob") == 1

    asyncio.run(scenario())


def test_it_is_bounded_for_each_person_and_in_all():
    async def scenario():
        sent = []
        outbox = Outbox(sent.append, 60)
        assert sum(outbox.put("ana", lambda: "x") for _ in range(99)) == BURST + MAX_FOR_ONE
        assert sum(outbox.put(n, lambda: "x") for n in range(999)) == MAX_IN_ALL - MAX_FOR_ONE
        assert len(sent) == BURST

    asyncio.run(scenario())


def test_a_withdrawn_line_costs_no_time():
    sent = []
    outbox = Outbox(sent.append, 60)
    for line in [None] * 10 + ["x"]:
        outbox.put("ana", lambda line=line: line)
    assert sent == ["x"]
