"""Which lines of a thread make sense by themselves. All of this chat is invented."""

import numpy as np
import pytest
from msgspec.structs import replace

from tests.digest.chats import thread
from unbraid.digest.gist import gist_of, names_something
from unbraid.digest.whole import digest_whole, digests_whole
from unbraid.digest.whole.chances import Chances
from unbraid.digest.whole.features import describe
from unbraid.digest.whole.gist import gist_of_whole
from unbraid.model import Digest, Line, Status

OPENING = "<ana> the tape importer hangs on network shares"
ANSWER = "<bo> delete the stale lock file"
TICKET = '<ubottu> bug 41 in orbit "Import hangs on shares" [High,New] https://bugs.example/41'
FILLER = ["<cy> hm"] * 12
SUBJECT, NOTHING = (0.9, 0, 0, 1), (0, 0, 0, 0)


def chosen(*rows, worth=1.0):
    """The gist of lines, each with its chances to state, to end and to add, and its likeness."""
    said, states, ends, adds, likeness = map(list, zip(*((a, *b) for a, b in rows), strict=True))
    vectors = np.array([(100 * x, 100 * (1 - x * x) ** 0.5) for x in likeness], np.int8)
    chances = Chances([], [], adds, [], [], states, ends, adds, post=1)
    return gist_of_whole(describe(*thread(*said)), chances, vectors, worth)


def plain(*said, status=Status.ANSWERED, pledges=(), **digest):
    lines, _ = thread(*said)
    found = Digest(1, status, "title", len(lines), **digest)
    return [line.id for line in gist_of(found, lines, pledges)]


@pytest.mark.parametrize(
    ("worth", "states", "adds", "gist"),
    [
        (1, 0.5, 0.9, ()),
        (1.5, 0.5, 0.9, (1, 2)),
        (1.5, 0.3, 0.9, ()),
        (1, 0.9, 0.27, (1,)),
        (1.5, 0.9, 0.27, (1, 2)),
    ],
)
def test_only_a_weighty_thread_is_told_by_doubtful_lines(worth, states, adds, gist):
    assert chosen((OPENING, (states, 0, 0, 1)), (ANSWER, (0, 0.9, adds, 0.5)), worth=worth) == gist


@pytest.mark.parametrize(("parent", "gist"), [(1, (1, 3)), (2, (1,))])
def test_a_direct_reply_follows_where_another_line_as_good_would_not(parent, gist):
    rows = ("<cy> hm", NOTHING), ((ANSWER, parent), (0, 0.9, 0.6, 0.5))
    assert chosen((OPENING, SUBJECT), *rows) == gist


@pytest.mark.parametrize(("adds", "gist"), [(0.9, (1, 2, 3)), (0, (1,))])
def test_the_rest_of_a_sentence_follows_only_with_its_start(adds, gist):
    rows = (ANSWER, (0, 0, adds, 0.5)), ("<bo> and renew the share lease", (0, 0, 0.99, 0.5))
    assert sorted(chosen((OPENING, SUBJECT), *rows)) == list(gist)


@pytest.mark.parametrize(
    ("text", "follows"), [("my theme builds again", 0), ("the share mounts", 1)]
)
def test_a_far_line_must_share_a_word_with_the_subject(text, follows):
    between = [(row, NOTHING) for row in FILLER]
    last = (f"<bo> {text}", 13), (0, 0.9, 0.99, 0.5)
    assert chosen((OPENING, SUBJECT), *between, last) == (1, *[14] * follows)


@pytest.mark.parametrize(
    ("parent", "likeness", "gist"), [(1, 0.14, (1, 3)), (2, 0.14, (1,)), (1, 0.05, (1,))]
)
def test_a_line_barely_on_the_subject_follows_only_as_a_direct_reply(parent, likeness, gist):
    rows = ("<cy> hm", NOTHING), ((ANSWER, parent), (0, 0.9, 0.99, likeness))
    assert chosen((OPENING, SUBJECT), *rows) == gist


@pytest.mark.parametrize(("pause", "gist"), [(300, (1, 2)), (301, (1,))])
def test_after_a_pause_somebodys_next_line_must_keep_to_the_subject(pause, gist):
    lines, tags = thread(OPENING, "<ana> I also want a markdown parser")
    lines[1] = replace(lines[1], at=lines[0].at + pause)
    chances = Chances([], [], [0, 0.9], [], [], [0.9, 0], [0, 0], [0, 0.9], post=1)
    assert gist_of_whole(describe(lines, tags), chances, np.eye(2, dtype=np.int8), 1) == gist


def test_the_ending_comes_first_and_nothing_from_before_the_subject():
    rows = [
        ("<cy> my printer jams daily", (0, 0.9, 0.9, 0.5)),
        (OPENING, SUBJECT),
        ("<cy> nothing renews the lease", (0, 0.1, 0.95, 0.5)),
        (ANSWER, (0, 0.6, 0.88, 0.5)),
    ]
    assert chosen(*rows) == (2, 4, 3)


@pytest.mark.parametrize(
    ("said", "likeness", "follows"),
    [
        ([ANSWER], 0.5, True),
        (["<bo> is there a stale lock file?"], 0.5, False),
        (["<bo> so the tape importer hangs"], 0.9, False),
        ([f"<bo> re {OPENING[6:]}: ask bob, zed, kim or marla later"], 0.9, False),
        ([ANSWER, "<bo> oops, wrong channel"], 0.5, False),
    ],
)
def test_a_line_follows_if_it_is_on_the_subject_says_more_and_stands(said, likeness, follows):
    rows = (said[0], (0, 0.5, 0.95, likeness)), *((text, NOTHING) for text in said[1:])
    assert chosen((OPENING, SUBJECT), *rows) == (1, *[2] * follows)


@pytest.mark.parametrize(("size", "following"), [(6, 3), (24, 3), (80, 4)])
def test_a_longer_thread_is_told_by_more_lines(size, following):
    rows = [(f"<bo> set a{n} and b{n}", (0, 0, 0.99, 0.5)) for n in range(size - 1)]
    assert len(chosen((OPENING, SUBJECT), *rows)) == 1 + following


@pytest.mark.parametrize(
    ("nick", "likeness", "gist"), [("ana", 0.7, (1, 3)), ("ana", 0.2, (1,)), ("bo", 0.7, (1,))]
)
def test_a_ticket_comes_last_if_it_is_on_the_subject_and_no_helpers_guess(nick, likeness, gist):
    rows = (f"<{nick}> see bug 41", NOTHING), (TICKET, (0, 0, 0, likeness))
    assert chosen((OPENING, SUBJECT), *rows) == gist


def test_a_ticket_comes_after_the_following_lines_though_it_was_said_before_them():
    rows = (TICKET, (0, 0, 0, 0.7)), ((ANSWER, 1), (0, 0.9, 0.9, 0.5))
    assert chosen((OPENING, SUBJECT), *rows) == (1, 3, 2)


def test_the_shipped_model_tells_a_bug_by_its_report_and_its_fix(encoder):
    bug = thread(
        "<ana> morning",
        "<ana> the tape importer crashes with a segfault on network shares since the 2.4 update",
        "<bo> hm",
        "<bo> ana: which version?",
        "<ana> 2.4.1",
        "<bo> ana: the importer crash is a null pointer in the network share code. "
        "I pushed a fix to trunk, and it will be in 2.4.2",
        "<ana> thanks!",
    )
    greeting = thread("<ana> morning all", "<bo> hey ana")
    threads = [(lines, tags, encoder.encode_lines(lines)) for lines, tags in (greeting, bug)]
    together = list(digests_whole(threads))
    assert together[1].gist == (2, 6)
    for each, digest in zip(threads, together, strict=True):
        alone = digest_whole(*each)
        assert (alone.gist, alone.key, alone.title) == (digest.gist, digest.key, digest.title)
        assert alone.worth == pytest.approx(digest.worth, abs=0.002)


def test_a_live_thread_is_told_by_its_question_and_a_short_ones_answer():
    assert plain("<ana> hi", OPENING, ANSWER, question=2, answer=3) == [2, 3]
    assert plain("<ana> hi", OPENING, ANSWER, *FILLER, question=2, answer=3) == [2]
    assert plain("<ana> is it broken?", ANSWER, question=1, answer=2) == []
    assert plain("<ana> seen 41?", TICKET, ANSWER, question=1, answer=3) == [2, 3]


@pytest.mark.parametrize("answer", ["yes", "that seems rather odd", "is the lock file stale?"])
def test_a_live_answer_must_say_something(answer):
    assert plain(OPENING, f"<bo> {answer}", question=1, answer=2) == [1]


def test_a_live_discussion_is_told_by_its_first_key_line_its_pledges_and_its_outcome():
    said = (
        "<ana> hi",
        OPENING,
        "<bo> I'll write the lease patch",
        "<bo> I merged the patch for leases",
    )
    assert plain(*said, status=Status.CHAT, key=(4, 2), outcome=4, pledges={3}) == [2, 4, 3]
    assert plain(OPENING, "<bo> enjoy the winter holidays", question=1, outcome=2) == [1]


def test_an_open_thread_is_told_only_in_its_askers_words():
    said = OPENING, ANSWER, "<ana> it hangs over samba too"
    assert plain(*said, status=Status.OPEN, question=1, gist=(1, 2, 3)) == [1, 3]
    stated_earlier = {"status": Status.OPEN, "question": 1, "gist": (99, 2, 3)}
    assert plain(*said, **stated_earlier) == [3]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("why is search slow?", True),
        ("bo: the mirror is lagging, so it fails", True),
        ("¿cómo puedo rotar los registros?", True),
        ("anyone know if that means my repo is screwed?", False),
        ("odalys: it broke sync", False),
        ("any ideas?", False),
    ],
)
def test_a_line_must_name_something_before_it_points_back(text, names):
    assert names_something(Line(1, 0, "ana", text)) is names
