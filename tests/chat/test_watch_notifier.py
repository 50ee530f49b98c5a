"""What becomes of a watcher's note while it waits to be sent."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.chat.harness import Scene
from unbraid.archive.store.watches import Watch
from unbraid.chat import watch_notifier
from unbraid.chat.responder import Responder
from unbraid.commands.watch_notes import WatchNote
from unbraid.commands.watches import Match


def waiting_note(monkeypatch, modes="+nt"):
    """The scene, and the note that one live line leads to."""
    monkeypatch.setattr(watch_notifier, "PAUSE", 0)
    monkeypatch.setattr(watch_notifier, "SECOND_LOOK", 0.01)
    scene = Scene(caps="account-notify").enter(modes=modes).feed(":ana!a@h ACCOUNT ana")
    drafts, looks = [], []
    answers = [None, [Match(Watch("wayland", 0, "ana", "ana"), 1)], []]  # At first it is behind.

    def look(network, channel, since, in_sight, now):
        looks.append(since)
        return answers.pop(0)

    async def run(pool):
        host = SimpleNamespace(
            watchlist=SimpleNamespace(is_watched=lambda *_: True, look=look),
            watch_note=lambda *_: WatchNote("quoting", "bare"),
        )
        backend = SimpleNamespace(host=host, pool=pool)
        outbox = SimpleNamespace(put=lambda key, queued, unasked: drafts.extend(queued))
        responder = Responder("net", scene.session, outbox, backend)
        notifier = watch_notifier.WatchNotifier("net", scene.session, responder, outbox, backend)
        notifier.heard(scene.session.membership.channel("#c"), 1000.0)
        while not drafts or len(asyncio.all_tasks()) > 1:
            await asyncio.sleep(0.02)

    with ThreadPoolExecutor(1) as pool:
        asyncio.run(run(pool))
    assert set(looks) == {1000.0}
    [draft] = drafts
    return scene, draft


@pytest.mark.parametrize(
    ("modes", "meanwhile", "sent"),
    [
        ("+nt", ":ana!a@h NICK ana_", "NOTICE ana_ :quoting"),
        ("+nt", ":bob!b@h MODE #c +i", "NOTICE ana :quoting"),
        ("+nt", ":bob!b@h KICK #c ana :out", None),
        ("+nt", ":ana!a@h ACCOUNT *", None),
        ("+i", ":bob!b@h MODE #c -i", None),
    ],
)
def test_rights_are_checked_again_when_its_turn_comes(monkeypatch, modes, meanwhile, sent):
    scene, draft = waiting_note(monkeypatch, modes)
    scene.feed(meanwhile)
    assert draft() == sent


def test_a_late_note_quotes_nothing(monkeypatch):
    _, draft = waiting_note(monkeypatch)
    monkeypatch.setattr(watch_notifier, "QUOTE_WITHIN", 0)
    assert draft() == "NOTICE ana :bare"
