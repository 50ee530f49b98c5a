"""How a refined thread's title is chosen. The chat is invented, and the model's part is given."""

import pytest

from unbraid.digest.whole.chances import Chances
from unbraid.digest.whole.features import describe
from unbraid.digest.whole.title import title_of_whole
from unbraid.model import Line, Tag


class EvenWeigher:
    def chances(self, sources):
        return [0.05 if word.dull else 0.35 for s in sources for word in s.sentence.words]


def title(*rows, answer=None, stating=0):
    """The first line is the question, and each is as likely to name the subject."""
    lines = [Line(n, n, *row.split(" ", 1)) for n, row in enumerate(rows, 1)]
    tags = [Tag(line.id, line.id - 1 or None, 1) for line in lines]
    even = [1 / len(rows)] * len(rows)
    asks, answers, states = (
        [float(row == own) for row in range(len(rows))] for own in (0, answer, stating)
    )
    chances = Chances(asks, answers, even, even, even, states, even, even, post=1)
    return title_of_whole(describe(lines, tags), chances, EvenWeigher())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("do you have a schedule for rotating the mirrors?", "schedule for rotating the mirrors"),
        ("last week, I had a crash with the tape importer", "crash with the tape importer"),
        ("can you publish the nightly tarball?", "publish the nightly tarball"),
        ("so I can only resize a playlist once?", "I can only resize a playlist once"),
        ("about the tape importer. anyone here run it on a shared disk?", "tape importer"),
    ],
)
def test_a_title_names_its_subject_and_has_no_lead_in(text, expected):
    assert title(f"ana {text}") == expected


def test_the_words_that_a_thread_keeps_using_win():
    opening = "ana garden fence paint. thumbnail cache size"
    assert title(opening) == "garden fence paint"
    replies = "bo which thumbnail?", "ana every thumbnail", "bo in the cache?"
    assert title(opening, *replies) == "thumbnail cache size"


def test_the_question_is_preferred_to_the_answer():
    rows = "ana slow playlist export", "bo default socket timeout values"
    assert title(*rows, answer=1) == "slow playlist export"


def test_a_thread_that_opens_with_a_ticket_is_named_after_it():
    lookup = 'bugbot bug 4711 in orbit "Import hangs on shares" [New] https://example.org/4711'
    assert title("ana bo: seen bug 4711?", lookup) == "Import hangs on shares"
    review = "ana can somebody review this? https://example.org/odo/orbit/pull/30"
    assert title(review, "bo fine by me") == "orbit/pull/30"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("is the nightly mirror down?", "is the nightly mirror down?"),
        ("why is the nightly mirror down?", "why is the nightly mirror down?"),
        ("does anyone know why thumbnails come out sideways?", "why thumbnails come out sideways"),
        ("I upgraded to 2.4 the tape importer hangs", "upgraded to 2.4 the tape importer hangs"),
        ("can you upload the signed tarball for me?", "upload the signed tarball"),
        ("incidentally there's a leak in the playlist cache", "leak in the playlist cache"),
        (
            "after a long night of reading I managed to attach the debugger to the tape importer",
            "attach the debugger to the tape importer",
        ),
    ],
)
def test_a_title_is_no_fragment(text, expected):
    assert title(f"ana {text}") == expected


def test_the_line_that_states_the_subject_is_preferred_to_a_wordier_side_remark():
    side_remark = "bo playlist cache eviction rule timings"
    rows = "ana nightly tarball signing", side_remark
    assert title(*rows) == "nightly tarball signing"
    assert title(*rows, stating=1).startswith("playlist cache")
