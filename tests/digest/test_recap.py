"""The recap's choice, from digests made up for the purpose. All of this chat is invented."""

from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbraid.digest.commitments import Pledge, commitments, tells_of_an_ending
from unbraid.digest.recap import recap
from unbraid.model import Digest, Line, Status
from unbraid.text.bots import Feed
from unbraid.text.spans import ALL_TIME, Span


class Channel:
    """Threads whose lines are numbered from 1, and said at those seconds."""

    def __init__(self):
        self.digests, self.lines, self.read, self._numbers = [], {}, [], count(1)

    def add(self, *said, worth=1.0, status=Status.CHAT, key=(0,), feed=False, **quoted):
        """`key` and the quoted lines are given by their rows in the thread."""
        rows = [row[1:].split("> ", 1) for row in said]
        lines = [Line(n, n, *row) for row, n in zip(rows, self._numbers, strict=False)]
        ids = {name: lines[row].id for name, row in quoted.items()}
        key = tuple(lines[row].id for row in key)
        thread = lines[0].id
        self.lines[thread] = lines
        self.digests.append(
            Digest(thread, status, "title", len(lines), worth=worth, key=key, feed=feed, **ids)
        )

    def recap(self, budget=12, span=ALL_TIME):
        def read_lines(threads):
            self.read += threads
            return {thread: self.lines[thread] for thread in threads}

        return recap(self.digests, read_lines, budget, span)


def talk(size):
    return [f"<{'ana' if n % 3 else 'bo'}> remark about option{n}" for n in range(size)]


def quoted(item):
    return [line.id for line in item.quotes]


def test_the_worthiest_come_first_and_small_talk_not_at_all():
    channel = Channel()
    for worth in (0.9, 0.1, 1.3):
        channel.add(*talk(3), worth=worth)
    assert [item.digest.thread for item in channel.recap().items] == [7, 1]


def test_an_item_has_its_point_its_outcome_and_its_people():
    channel = Channel()
    channel.add(
        *talk(7),
        "<ana> I merged the parser into main",
        "<bo> ok",
        "<logbot> noted",
        key=(1, 2, 3, 7),
        outcome=7,
    )
    [item] = channel.recap().items
    assert (quoted(item), item.outcome.id, item.people) == ([2, 8], 8, ("ana", "bo"))
    assert [line.id for line in item.ranked] == [2, 8, 3, 4]
    assert (item.size, item.began_earlier) == (10, False)


def test_a_late_remark_is_quoted_but_not_called_the_outcome():
    channel = Channel()
    channel.add(*talk(4), worth=1.3, key=(0, 3), outcome=3)
    [item] = channel.recap().items
    assert (quoted(item), item.outcome) == ([1, 4], None)


@pytest.mark.parametrize(("worth", "quotes"), [(0.8, [1]), (1.5, [1, 4])])
def test_a_weightier_thread_more_readily_gets_a_second_line(worth, quotes):
    channel = Channel()
    channel.add(*talk(4), worth=worth, key=(0, 3))
    assert quoted(channel.recap().items[0]) == quotes


def test_a_weak_second_line_leaves_its_place_to_another_thread():
    channel = Channel()
    channel.add("<ana> the wiki moves to the new server", "<bo> oh", key=(0, 1), worth=1.5)
    channel.add("<cy> the nightly build needs testers")
    assert [quoted(item) for item in channel.recap(budget=2).items] == [[1], [3]]


@pytest.mark.parametrize(
    "poor", ["<bo> https://paste.example/a/long/way/down", "<logbot> I noted that"]
)
def test_a_bare_link_or_a_bots_line_is_not_the_point(poor):
    channel = Channel()
    channel.add(poor, "<ana> the linker runs out of memory", key=(0, 1))
    assert quoted(channel.recap(budget=1).items[0]) == [2]


def test_a_long_thread_that_left_its_question_behind_leads_with_its_key_line():
    channel = Channel()
    channel.add("<cy> anyone awake?", *talk(20), status=Status.ANSWERED, question=0, key=(5,))
    assert quoted(channel.recap().items[0]) == [6]


def test_a_solved_question_is_quoted_with_its_answer_and_not_the_thanks():
    channel = Channel()
    channel.add(*talk(4), status=Status.SOLVED, key=(0, 1, 3), question=0, answer=1, outcome=3)
    assert quoted(channel.recap().items[0]) == [1, 2]


def test_an_open_question_is_quoted_with_nothing_that_could_pass_for_an_answer():
    channel = Channel()
    said = (
        "<ana> how do I sync?",
        "<bo> use rsync",
        "<ana> it has to go over a slow link, and to resume after the link has dropped",
    )
    channel.add(*said, worth=1.3, status=Status.OPEN, key=(1, 0, 2), question=0, outcome=1)
    [item] = channel.recap().items
    assert (quoted(item), item.ranked, item.outcome) == ([1, 3], item.quotes, None)


def test_the_tail_of_a_long_thread_counts_for_little_unless_it_has_the_outcome():
    def order(outcome):
        channel = Channel()
        channel.add(*talk(360), worth=1.9, key=(0, 40, 90), outcome=outcome)
        channel.add(*talk(3))
        items = channel.recap(span=Span(356)).items
        assert all(line.at >= 356 for item in items for line in item.quotes)
        return [item.digest.thread for item in items]

    assert order(outcome=200)[0] == 361
    assert order(outcome=358) == [1, 361]


def test_a_part_with_no_key_lines_is_quoted_by_its_words():
    channel = Channel()
    channel.add(*talk(2), "<cy> lol", "<cy> the wiki moves to the new server", worth=1.9)
    [item] = channel.recap(span=Span(3)).items
    assert (quoted(item), item.people, item.began_earlier) == ([4], ("cy",), True)


threads = st.lists(st.tuples(st.integers(1, 9), st.floats(0, 2), st.integers(0, 8)), max_size=60)


@given(threads, st.integers(0, 15), st.integers(0, 150), st.integers(0, 150))
def test_quotes_keep_to_the_span_and_the_budget(threads, budget, start, length):
    channel = Channel()
    for size, worth, row in threads:
        channel.add(*talk(size), worth=worth, key=(row % size, 0), outcome=size - 1)
    span = Span(start, start + length)
    items = channel.recap(budget, span).items
    quotes = [line for item in items for line in item.quotes]
    assert len(set(quotes)) == len(quotes) <= budget
    assert all(span.start <= line.at < span.end for line in quotes)
    assert all(item.quotes for item in items)
    # Reading only the worthiest threads changes nothing.
    everything = channel.recap(1000, span).items
    assert [item.digest for item in items] == [item.digest for item in everything[: len(items)]]


def test_few_of_many_threads_are_read():
    channel = Channel()
    for number in range(2000):
        channel.add(*talk(2), worth=0.5 + number / 2000, key=(0, 1), outcome=1)
    assert len(channel.recap().items) == 6
    assert len(channel.read) < 50


def test_feeds_are_counted_and_keep_their_releases_and_failures():
    channel = Channel()
    for text in (
        "[orbit] odo pushed 1 new commit to main: https://example.org/c/1",
        "[orbit] odo pushed 2 new commits to main: https://example.org/c/2",
        "[orbit] build #7 failed",
        "[orbit] build #8 failed",
        "[atlas] build #3 failed",
        "[orbit] build #9 passed",
        "[orbit] odo tagged v2.5 at 3f2a9c1",
    ):
        channel.add(f"<hub> {text}", feed=True, worth=1.5)
    found = channel.recap()
    [feed] = found.feeds
    assert not found.items
    assert feed.counts == {Feed.FAILURE: 3, Feed.COMMIT: 2, Feed.BUILD: 1, Feed.RELEASE: 1}
    assert [line.id for line in feed.releases] == [7]
    failures = [(f.line.id, f.count, f.mended and f.mended.id) for f in feed.failures]
    assert failures == [(4, 2, 6), (5, 1, None)]


def test_an_announcement_that_people_discuss_is_an_item():
    channel = Channel()
    push = "<hub> [orbit] odo pushed 1 new commit to main: https://example.org/c/1"
    channel.add(push, "<hub> Drop the cache", "<ana> that breaks sync", feed=True, key=(1, 2))
    [item] = channel.recap().items
    assert item.people == ("ana",)


def test_a_release_is_kept_though_somebody_cheers():
    channel = Channel()
    channel.add("<hub> [orbit] odo tagged v2.5 at 3f2a9c1", "<ana> yay", feed=True, worth=0.1)
    assert [line.id for line in channel.recap().feeds[0].releases] == [1]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("ok, I'll fix the linker flags tomorrow", Pledge.PROMISE),
        ("Fine. I’m going to release 2.5 on friday", Pledge.PROMISE),
        ("we agreed to drop python 3.8", Pledge.DECISION),
        ("let's go with the sqlite backend then", Pledge.DECISION),
        ("maybe I'll fix the linker flags tomorrow", None),
        ("if it passes I'll merge the parser branch", None),
        ("so we'll drop python 3.8?", None),
        ("thanks, I'll try the nightly build", None),
        ("I'll fix it", None),
        ("the consensus is to keep the old parser", Pledge.DECISION),
        ("I'll add the linker flags to the wiki", Pledge.PROMISE),
        ("I'll update my parser branch tonight", Pledge.PROMISE),
        ("the decision is made at link time by the loader", None),
        ("that's decided by the kernel scheduler", None),
        ("ok let's move on to the agenda's third item", None),
        ("we'll stick around for the nightly build", None),
        ("I'm gonna drop out, my train leaves at six", None),
        ("ok I will add those lines to the shell profile", None),
        ("I'll fix my laptop's fan tonight", None),
        ("i will try to upload with the --force flag", None),
        ("I think I'll merge the parser branch", None),
        ("I'll also add that I have seen the same in the release notes", None),
        ("since the room is quiet, we'll close up early this week", None),
    ],
)
def test_decisions_and_promises(text, kind):
    found = commitments(Digest(1, Status.CHAT, "", 1, key=(1,)), [Line(1, 0, "ana", text)])
    assert [commitment.kind for commitment in found] == [kind] * bool(kind)


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("bo: I've just uploaded the new parser", True),
        ("ok, merged", True),
        ("the mac build is still broken", True),
        ("ah, that fixed it", True),
        ("is it fixed?", False),
        ("if the tests pass we can go home", False),
        ('just write "it worked" in the ticket', False),
        ("ok, time for a reboot", False),
    ],
)
def test_endings(text, ends):
    assert tells_of_an_ending(text) is ends


def test_a_promise_counts_only_in_a_key_line():
    channel = Channel()
    channel.add("<ana> I'll write the release notes", "<bo> I'll file that under gossip")
    assert [c.line.id for c in channel.recap().commitments] == [1]


def test_a_discussions_point_is_the_line_that_names_its_subject():
    channel = Channel()
    channel.add("<ana> so that went badly again", "<bo> the title is too long now", key=(0, 1))
    assert quoted(channel.recap(budget=1).items[0]) == [2]


def test_one_person_under_two_nicks_is_listed_once():
    channel = Channel()
    channel.add("<bo> sync hangs", "<bo> on shares", "<ana_> hm", "<ana_> why", "<ana> back")
    assert channel.recap().items[0].people == ("ana", "bo")


def test_a_recap_lists_the_commitments_inside_its_span():
    channel = Channel()
    channel.add("<ana> I'll write the release notes", "<bo> I'll update the wiki", key=(0, 1))
    assert [c.line.id for c in channel.recap(span=Span(2)).commitments] == [2]
