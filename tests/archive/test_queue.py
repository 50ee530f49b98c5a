"""The order in which waiting lines are stored."""

import pytest
from msgspec.structs import replace

from unbraid.archive import ChannelName
from unbraid.ingest.live.channel import Heard, Presence
from unbraid.ingest.live.queue import Backlog
from unbraid.model import Kind, Line

RUN = 50
BUSY, QUIET = ChannelName("net", "#busy"), ChannelName("net", "#quiet")


def filled(**counts):
    backlog = Backlog()
    for channel, count in counts.items():
        for number in range(count):
            backlog.put(ChannelName("net", f"#{channel}"), Heard(Line(0, number, "ana", "hi")))
    return backlog


def store_next(backlog, most):
    batch = backlog.next_batch(most)
    backlog.remove(batch)
    return {name: [item.line.at for item in items] for name, items in batch.items()}


@pytest.mark.parametrize("most_unpacked", [1, 100])
def test_what_goes_in_comes_out_whole_and_stays_until_it_is_removed(monkeypatch, most_unpacked):
    monkeypatch.setattr("unbraid.ingest.live.queue._MOST_UNPACKED", most_unpacked)
    plain = Line(0, 1.7e9 + 1e-6, "ana", "\x00\x03\n ünï 字")
    full = Line(0, 2.0, "bo", "", Kind.KICK, "ana", "acct", "relay", "m1", "m0", True)
    items = [Heard(plain), Presence(3.0, "bot"), Heard(full, True, True), Presence(4.0, None)]
    items += [Heard(replace(plain, account=""))]
    backlog = Backlog()
    for item in items:
        backlog.put(BUSY, item)
    assert backlog.next_batch(10) == backlog.next_batch(10) == {BUSY: items}
    assert len(backlog) == len(items)
    backlog.remove(backlog.next_batch(3))
    assert backlog.next_batch(10) == {BUSY: items[3:]}


def test_a_flood_in_one_channel_lets_the_others_have_their_turn():
    backlog = filled(busy=2 * RUN + 1, quiet=1)
    assert store_next(backlog, RUN) == {BUSY: [*range(RUN)]}
    assert store_next(backlog, RUN) == {QUIET: [0], BUSY: [*range(RUN, 2 * RUN - 1)]}
    assert store_next(backlog, RUN) == {BUSY: [2 * RUN - 1, 2 * RUN]}
    assert not backlog


def test_a_channel_that_is_asked_for_goes_first_and_later_lines_are_not_waited_for():
    backlog = filled(busy=7, quiet=2)
    marks, everything = backlog.mark([QUIET]), backlog.mark()
    backlog.favour(marks)
    batch = backlog.next_batch(2)
    backlog.put(QUIET, Heard(Line(0, 2, "ana", "later")))
    assert backlog.before(marks) == 2
    backlog.remove(batch)
    assert (backlog.before(marks), backlog.before(everything)) == (0, 7)
    assert store_next(backlog, 100) == {BUSY: [*range(7)], QUIET: [2]}
