"""The stored counts of feeds' announcements are those that reading every line would give."""

import pytest

from tests.archive.invented import HERE, NOON, conversation, store
from unbraid.archive import upkeep
from unbraid.config import Settings
from unbraid.digest.feeds import fold_feeds
from unbraid.ingest.edits.erase import remove
from unbraid.text.bots import Feed
from unbraid.text.spans import ALL_TIME, Span

PUSH = "hub [orbit] odo pushed 1 new commit to main: https://example.org/c/1"
THREADS = [
    (PUSH, "ana nice one", "bo agreed"),
    (PUSH.replace("hub", "hub_"),),
    (PUSH, "hub [orbit] build #7 failed"),
    ("hub [orbit] build #8 passed",),
    ("hub [orbit] odo opened issue #12: thumbnails are sideways", "ana that is mine"),
]
LINES = [
    line
    for n, rows in enumerate(THREADS)
    for line in conversation(f"t{n}-", *rows, start=NOON + 1000 * n)
]


def folded(archive, span):
    """From the counts, and from the lines."""
    with archive.reader("net", "#c") as reader:
        counted, unread = reader.announcements(span)
        every = [digest.thread for digest in reader.digests(span, 99) if digest.feed]
        return (
            fold_feeds(reader.lines_by_thread(unread, span).values(), counted),
            fold_feeds(reader.lines_by_thread(every, span).values()),
        )


@pytest.mark.parametrize("batch", [1, len(LINES)])
def test_only_threads_with_news_have_to_be_read(archive, batch):
    for start in range(0, len(LINES), batch):
        store(archive, LINES[start : start + batch])
    with archive.reader("net", "#c") as reader:
        counted, unread = reader.announcements(ALL_TIME)
    assert counted == {("hub", Feed.COMMIT): 1, ("hub_", Feed.COMMIT): 1, ("hub", Feed.ISSUE): 1}
    assert sorted(unread) == [5, 7]
    for span in (ALL_TIME, Span(NOON + 5), Span(NOON + 2005), Span(end=NOON + 2005)):
        quickly, slowly = folded(archive, span)
        assert quickly == slowly != []


EDIT = "hub [[Packaging]] M https://wiki.example/Packaging * ana * (+12) Add Alpine"


@pytest.mark.parametrize("batch", [1, 3])
@pytest.mark.parametrize(
    ("rows", "counts"),
    [
        ((EDIT, EDIT, EDIT), {Feed.WIKI: 3}),
        ((PUSH, "hub orbit/main 4fe21aa odo: Drop the cache", PUSH), {Feed.COMMIT: 2}),
        ((PUSH, THREADS[-1][0], EDIT), {Feed.COMMIT: 1, Feed.ISSUE: 1, Feed.WIKI: 1}),
    ],
)
def test_each_of_a_threads_announcements_is_counted(archive, rows, counts, batch):
    lines = conversation("t-", *rows, start=NOON)
    for start in range(0, len(lines), batch):
        store(archive, lines[start : start + batch])
    [quickly], [slowly] = folded(archive, ALL_TIME)
    assert quickly.counts == slowly.counts == counts


def test_a_run_of_edits_need_not_be_read(archive):
    store(archive, conversation("t-", EDIT, EDIT, EDIT, start=NOON))
    with archive.reader("net", "#c") as reader:
        assert reader.announcements(ALL_TIME) == ({("hub", Feed.WIKI): 3}, [])


def test_an_erased_announcement_is_not_counted(archive):
    store(archive, LINES[:4])
    with archive.writing() as writing:
        channel = writing.channel(HERE)
        remove(channel, channel.lines.by_id([1]), Settings().defaults)
    upkeep.scrub(archive)
    [news], _ = folded(archive, ALL_TIME)
    assert (news.nick, news.counts) == ("hub_", {Feed.COMMIT: 1})
