"""A quoted answer stands on its own, with either model. All of this chat is invented."""

import pytest

from unbraid.model import Status

QUESTION = "<quill> how do I export my playlists to csv?"
ANSWER = "<marla> quill: use orbit export --csv, it writes one file for each"
WORKED = "<quill> that worked, thanks"


@pytest.mark.parametrize(
    "reply",
    [
        "<marla> quill",
        "<marla> quill:",
        "<marla> odo:",
        "<marla> @quill",
        "<marla> you're welcome",
        "<marla> quill: np :)",
        "<marla> export*",
        "<marla> !export | quill",
        "<buildbot> build #412 of main passed: https://ci.example.org/412",
        "<hub> [orbit] odo pushed 1 new commit to main: https://example.org/c/1",
        "<helpbot> quill: you should use orbit export --csv",
    ],
)
def test_these_are_never_the_answer(digest, reply):
    assert digest(QUESTION, reply).status is Status.OPEN
    assert digest(QUESTION, reply, WORKED).answer != 2
    assert digest(QUESTION, ANSWER, WORKED, reply).answer == 2


def test_nor_is_the_question_said_again(digest):
    assert digest(QUESTION, QUESTION, "<quill> never mind, got it working").answer != 2


def test_nor_is_a_line_from_before_the_question(digest):
    found = digest("<quill> hi", "<marla> quill: try restarting it, that usually helps", QUESTION)
    assert (found.question, found.answer) == (3, None)


@pytest.mark.parametrize(
    "correction",
    [
        "<marla> sorry, I meant orbit dump --csv",
        "<marla> oops, wrong command",
        "<marla> s/export/dump/",
        "<marla> quill: no wait, that was removed in 2.0",
        "<odo> marla: no, that was removed in 2.0",
        "<odo> that won't work on 2.4",
    ],
)
def test_nor_is_a_line_that_the_next_one_corrects(digest, correction):
    assert digest(QUESTION, ANSWER).answer == 2
    assert digest(QUESTION, ANSWER, correction).answer != 2


def test_a_plain_no_can_be_the_answer(digest):
    assert digest("<quill> does orbit run on windows 7?", "<marla> quill: no").answer == 2


def test_a_text_that_a_helper_calls_up_can_be_the_answer(digest):
    text = "<helpbot> quill: To export playlists, run orbit export. See https://example.org/export"
    assert digest(QUESTION, "<marla> !export | quill", text).answer == 3
