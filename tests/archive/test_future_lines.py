"""Live lines in a channel that holds lines dated in the future. The chat is invented."""

from msgspec.structs import replace

from tests.archive.invented import HERE, NOON, chatter, conversation, sql, store
from unbraid.config import ChannelDefaults
from unbraid.ingest.recorder import Arrival, Recorder
from unbraid.pipeline import Pipeline


def hear(archive, recorder, lines):
    for line in lines:
        with archive.writing() as writing:
            recorder.record(writing.channel(HERE, create=True), [Arrival(line)])


def test_they_are_threaded_at_once_and_replay_no_history(archive, monkeypatch):
    store(archive, chatter(30, NOON - 3600) + chatter(60, NOON + 60, seed=2, pace=60))
    replays, restore = [], Pipeline.restore
    monkeypatch.setattr(Pipeline, "restore", lambda *given: replays.append(restore(*given)))
    recorder, live = Recorder(ChannelDefaults()), chatter(40, seed=1)
    hear(archive, recorder, live)
    assert (len(replays), recorder.has_untagged) == (1, False)
    stored = sql(archive.path, "SELECT position / 1000000000 FROM channel_lines WHERE id > 90")
    assert stored == [(line.at,) for line in live]


def test_a_thread_keeps_its_line_from_the_future(archive):
    first, jumped, third = conversation("a", "ana does it build?", "bo yes", "ana thanks")
    lines = [first, replace(jumped, at=NOON + 3e7), replace(third, reply_to=first.msgid)]
    hear(archive, Recorder(ChannelDefaults()), lines)
    assert sql(archive.path, "SELECT size FROM channel_threads") == [(3,)]
