"""Which lines of a thread make sense by themselves. All of this chat is invented."""

import pytest

from unbraid.digest.gist import gist, is_clear_request
from unbraid.digest.ties import NO_TIES, LineTies
from unbraid.model import Digest, Line, Status

OPENING = "ana the tape importer hangs on network shares"
FILLER = ["cy hm"] * 12


def told(*rows, pledges=(), heading=None, ties=NO_TIES, **digest):
    """The numbers of the gist's lines, counted from 1. All lines are key lines."""
    lines = [Line(n, n, *row.split(" ", 1)) for n, row in enumerate(rows, 1)]
    key = tuple(line.id for line in lines)
    found = Digest(1, Status.CHAT, "tape importer hangs", len(lines), key=key, **digest)
    return [line.id for line in gist(found, lines, lines, pledges, heading, ties)]


@pytest.mark.parametrize(
    "text",
    [
        "I think it needs a fix",
        "which breaks the nightly build",
        "yeah, the mirror is down",
        "did you close the bugs?",
        "could somebody review my branch? https://example.org/pull/3",
        "next topic on the agenda: any updates from the docs team?",
        "on a fresh chroot I get:",
        "ana@box:~$ tar xzf orbit.tgz",
        "https://paste.example/1",
        "<CopyJob to copy the orbit package from the proposed pocket to the release pocket>",
    ],
)
def test_a_thread_that_opens_with_no_subject_has_no_gist(text):
    assert told(f"ana {text}") == []


def test_a_greeting_is_passed_over_but_a_side_remark_does_not_open_a_thread():
    assert told("ana hi", "bo hello", OPENING, *FILLER, question=3) == [3]
    assert told("ana that branch broke", OPENING, *FILLER) == []


def test_two_words_are_a_subject_only_in_a_short_thread():
    assert told("ana orbit 2.5 is out") == told("ana 2.5 released to -updates") == [1]
    assert told("ana orbit 2.5 is out", *FILLER) == []


@pytest.mark.parametrize(
    ("reply", "soon", "late"),
    [
        ("the importer waits on a stale lock file", True, False),
        ("my laptop fan rattles at lunch", False, False),
        ("does the importer log a stale lock file?", False, False),
        ("the importer is slow", False, False),
        ("so at noon today: <ana> the tape importer hangs", False, False),
    ],
)
def test_a_remark_follows_if_it_is_soon_on_the_subject_and_tells_more(reply, soon, late):
    assert told(OPENING, f"bo {reply}", *FILLER) == [1, *[2] * soon]
    assert told(OPENING, *FILLER, f"bo {reply}") == [1, *[14] * late]


def test_an_answer_in_a_long_thread_must_be_near_or_on_the_subject():
    assert told(OPENING, "bo delete the stale lock file", *FILLER, answer=2) == [1, 2]
    assert told(OPENING, *FILLER, "bo delete the stale lock file", answer=14) == [1]
    assert told(OPENING, *FILLER, "bo mount network shares with nolock set", answer=14) == [1, 14]


def test_a_late_reply_to_the_very_line_follows_and_one_to_another_does_not():
    rows = OPENING, "cy hm", "bo delete the stale lock file", *FILLER
    assert told(*rows, answer=3, ties=LineTies({3: 1})) == [1, 3]
    assert told(*rows, answer=3, ties=LineTies({3: 2})) == [1]


@pytest.mark.parametrize(
    ("text", "vector", "follows"),
    [
        ("mounts over samba need nolock set", [3, 1], True),
        ("the importer docs list network printers and scanners", [0, 1], False),
        ("no idea, mounts over samba need nolock set maybe", [3, 1], False),
    ],
)
def test_meaning_counts_in_place_of_shared_words_where_lines_are_refined(text, vector, follows):
    ties = LineTies(vectors={1: bytes([1, 0]), 3: bytes(vector)})
    assert told(OPENING, "cy hm", f"bo {text}", *FILLER, ties=ties) == [1, *[3] * follows]


def test_a_line_that_leans_follows_only_the_line_that_it_carries_on():
    rows = OPENING, "bo delete the stale lock", "bo but the importer will hang again", *FILLER
    assert told(*rows, answer=2, ties=LineTies({2: 1, 3: 2})) == [1, 2]
    rows = *rows[:2], "bo but the tape importer needs a lock timeout too", *FILLER
    assert told(*rows, answer=2, ties=LineTies({2: 1, 3: 2})) == [1, 2, 3]
    assert told(*rows, answer=2, ties=LineTies({2: 1, 3: 99})) == [1, 2]


def test_an_outcome_is_told_however_late_unless_it_leans_on_an_unseen_line():
    assert told(OPENING, *FILLER, "ana I pushed a lock timeout to trunk", outcome=14) == [1, 14]
    assert told(OPENING, *FILLER, "ana that was how I fixed the local copy", outcome=14) == [1]


@pytest.mark.parametrize(("after", "follows"), [(16, True), (17, False)])
def test_a_reply_is_not_told_if_the_thread_goes_on_long_after_it(after, follows):
    rows = OPENING, "bo delete the stale lock file", *["cy hm"] * after
    assert told(*rows, answer=2) == [1, *[2] * follows]


def test_of_two_replies_in_a_long_thread_the_later_is_told():
    guess, cause = (
        "bo the tape importer may lack a stale lock check",
        "cy the tape importer has a buggy lease backport",
    )
    assert told(OPENING, "cy hm", guess, cause, *FILLER) == [1, 3]
    assert told(OPENING, "cy hm", guess, cause, *FILLER, "cy hm") == [1, 4]


def test_a_long_thread_is_told_by_how_it_stood_at_the_end():
    guess, end = "bo the importer patch is merged", "bo I can submit a lease patch next cycle"
    assert told(OPENING, guess, *FILLER, *FILLER, end, answer=27, outcome=27) == [1, 27]


@pytest.mark.parametrize(
    ("opening", "follows"),
    [
        ("I figured out why the tape importer hangs", True),
        ("I figured out why the tape importer hangs: a stale lock", False),
        ("the tape importer hangs on network shares", False),
    ],
)
def test_a_finding_that_is_only_announced_is_followed_by_its_speakers_next_line(opening, follows):
    rows = f"ana {opening}", "ana basically, nothing renews the lease", *FILLER, *FILLER
    assert told(*rows) == [1, *[2] * follows]


def test_a_line_about_the_same_ticket_follows_however_late():
    opening = f"{OPENING}: https://tracker.example/ORB-620"
    assert told(opening, *FILLER, "ana ok, assign ORB-620 to marla for the winter") == [1, 14]
    assert told(opening, *FILLER, "ana ok, assign ORB-621 to marla for the winter") == [1]


def test_a_bots_reading_of_the_ticket_does_not_follow():
    found = (
        "_mup_ Bug #4711: Importer hangs on shares <oops> <Orbit:New> < https://example.org/4711 >"
    )
    assert told(f"{OPENING}, see bug 4711", found, *FILLER) == [1]


def test_a_weighty_thread_may_open_late_with_the_line_that_gave_its_title():
    rows = "ana did you close the bugs?", f"{OPENING} after every suspend and resume"
    assert told(*rows, *FILLER, worth=1) == []
    assert told(*rows, *FILLER, worth=1.5) == [2]


def test_a_pledge_is_told_only_if_it_says_what_is_pledged():
    assert told(OPENING, *FILLER, "bo I'll add a note", pledges={14}) == [1]
    assert told("ana it broke", "bo I'll write the release notes on Friday", pledges={2}) == [2]


def test_under_a_heading_only_the_lines_on_its_subject_are_told():
    rows = "ana seen that bug?", "bo the importer waits on a stale lock", "cy my laptop fan rattles"
    assert told(*rows, heading="Importer hangs") == [2]


@pytest.mark.parametrize(
    ("text", "is_clear"),
    [
        ("why is search slow?", True),
        ("is it possible to rotate the logs?", True),
        ("¿cómo puedo rotar los registros?", True),
        ("anyone know if that means my repo is screwed?", False),
        ("any ideas?", False),
    ],
)
def test_an_open_question_must_say_what_is_wanted(text, is_clear):
    assert is_clear_request(Line(1, 0, "ana", text), "title") is is_clear
