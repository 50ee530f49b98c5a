"""The shipped models on plain cases. All of this chat is invented."""

import pytest
from msgspec.structs import replace

from tests.digest.chats import thread
from unbraid.model import Status

EXCHANGES = [
    (
        "<quill> since upgrading to 2.4 I get 'database is locked' on every start. any ideas?",
        "<marla> quill: set journal_mode=delete in orbit.conf and restart",
    ),
    ("<quill> how do I export my playlists to csv?", "<marla> use File > Export, then pick csv"),
    (
        "<quill> hi all, the printer prints blank pages from any pdf",
        "<marla> quill, try the hplip driver instead: https://example.org/hplip",
    ),
    (
        "<quill> why does the borrow checker reject my closure in a loop?",
        "<marla> you need to clone the Arc before you move it in",
    ),
]
exchanges = pytest.mark.parametrize(("question", "answer"), EXCHANGES, ids=range(len(EXCHANGES)))


def statuses(digest, *said, endings):
    return {ending: digest(*said, ending).status for ending in endings}


@exchanges
def test_a_question_is_open_until_somebody_answers(digest, question, answer):
    alone, answered = digest(question), digest(question, answer)
    assert (alone.status, alone.question, alone.answer) == (Status.OPEN, 1, None)
    assert (answered.status, answered.answer, answered.first_answer) == (Status.ANSWERED, 2, 2)


@exchanges
def test_the_askers_confirmation_solves_it(digest, question, answer):
    endings = [
        "<quill> that fixed it, thanks",
        "<quill> marla: works now, thank you!",
        "<quill> perfect, that worked",
        "<quill> yes! that solved it",
        "<quill> marla, it's working, cheers",
    ]
    assert statuses(digest, question, answer, endings=endings) == dict.fromkeys(
        endings, Status.SOLVED
    )
    assert digest(question, answer, endings[0]).answer == 2


@exchanges
def test_a_promise_or_a_failure_does_not(digest, question, answer):
    endings = [
        "<quill> thanks, I'll try",
        "<quill> marla: thanks, will give that a shot later",
        "<quill> ok, hopefully that works",
        "<quill> thanks, but still broken",
        "<quill> marla: that did not fix it",
        "<quill> no, that hasn't worked",
        "<quill> thanks anyway, doesn't work for me",
        "<quill> where do I find that?",
    ]
    assert statuses(digest, question, answer, endings=endings) == dict.fromkeys(
        endings, Status.ANSWERED
    )


@exchanges
def test_nor_do_other_peoples_remarks(digest, question, answer):
    endings = ["<marla> that worked for me", "<marla> did that fix it?", "<odo> works for me too"]
    assert statuses(digest, question, answer, endings=endings) == dict.fromkeys(
        endings, Status.ANSWERED
    )


@exchanges
def test_replies_that_offer_nothing_leave_it_open(digest, question, answer):
    endings = [
        "<marla> quill: which version are you running?",
        "<marla> what error do you get?",
        "<marla> quill: can you pastebin the full output?",
        "<marla> sorry, no idea",
        "<marla> lol",
        "<quill> anyone?",
    ]
    assert statuses(digest, question, endings=endings) == dict.fromkeys(endings, Status.OPEN)


@exchanges
def test_a_confirmation_can_be_taken_back_but_outlasts_goodbyes(digest, question, answer):
    solved = (question, answer, "<quill> that fixed it, thanks")
    assert digest(*solved, "<quill> oh no, it's still broken").status is Status.ANSWERED
    assert digest(*solved, "<marla> np", "<quill> good night all").status is Status.SOLVED


@exchanges
def test_the_answer_is_the_one_that_worked(digest, question, answer):
    wrong = "<odo> quill: try reinstalling it, and check the permissions"
    worked = "<quill> marla: that fixed it, thanks"
    in_turn = digest(question, wrong, "<quill> odo: tried that, no luck", (answer, 1), worked)
    assert (in_turn.status, in_turn.answer, in_turn.first_answer) == (Status.SOLVED, 4, 2)
    assert digest(question, wrong, (answer, 1), worked).answer == 3
    assert digest(question, answer, (wrong, 1), (worked, 2)).answer == 2


@exchanges
def test_an_asker_can_solve_it_alone(digest, question, answer):
    found = digest(
        question, "<marla> which version?", ("<quill> never mind, fixed it: I had a stale cache", 1)
    )
    assert (found.status, found.answer, found.first_answer) == (Status.SOLVED, 3, None)


@pytest.mark.parametrize(
    "said",
    [
        ["<ana> hi"],
        ["<ana> morning all", "<bo> hey ana, how are you?", "<ana> fine, thanks!"],
        ["<ana> good night everyone", "<bo> night"],
        ["<ana> thanks, that worked"],
        ["<ana> I made pancakes this morning", "<bo> nice, with syrup?", "<ana> of course :)"],
        ["<ana> 2.5 is out: https://example.org/news", "<bo> congrats!", "<ana> thanks"],
        ["<hub> [atlas] odo opened issue #88: Sync crashes with no disk https://example.org/88"],
        ["<hub> (bug 88) Search fails on empty index - https://example.org/88 major (odo)"] * 3,
        ["<buildbot> build #412 of main passed: https://ci.example.org/412"],
    ],
)
def test_small_talk_and_news_are_chat(digest, said):
    found = digest(*said)
    assert (found.status, found.question, found.answer) == (Status.CHAT, None, None)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("weiß jemand, wie ich die Datenbank sichern kann?", "quill: nimm einfach orbit backup"),
        ("请问怎么备份数据库？", "quill: 运行 orbit backup 就可以了"),
        ("как сделать резервную копию базы данных?", "quill: запусти orbit backup от админа"),
    ],
)
def test_questions_in_other_languages_are_open_and_then_answered(digest, question, answer):
    assert digest(f"<quill> {question}").status is Status.OPEN
    assert digest(f"<quill> {question}", f"<marla> {answer}").status is Status.ANSWERED


def test_the_question_is_the_line_with_substance(digest):
    found = digest("<quill> hi", "<quill> can someone help?", "<marla> just ask", EXCHANGES[0][0])
    assert (found.status, found.question) == (Status.OPEN, 4)


def test_whoever_only_said_hello_is_not_the_asker(digest):
    question, answer = EXCHANGES[1]
    found = digest("<marla> morning all", question, answer, "<quill> that worked, thanks")
    assert (found.status, found.question, found.answer, found.size) == (Status.SOLVED, 2, 3, 4)


def test_a_question_after_a_greeting_takes_over_but_a_request_for_details_does_not(digest):
    assert digest("<ana> hi all", "<bo> is the staging database down?").question == 2
    assert digest("<ana> wifi is broken, help", "<bo> which card is in the laptop?").question == 1


@pytest.mark.parametrize("nick", ["quill_", "Quill", "quill|away", "quill[m]", "quill`"])
def test_an_asker_is_known_under_a_variant_of_their_nick(digest, nick):
    question, answer = EXCHANGES[0]
    assert digest(question, answer, f"<{nick}> that fixed it, thanks").status is Status.SOLVED
    assert digest(question, f"<{nick}> I did try to restart it, see above").status is Status.OPEN


def test_an_asker_is_known_by_their_account_under_any_nick(digest_lines):
    lines, tags = thread(EXCHANGES[0][0], "<zed> try as I might, you can see it fail in the log")
    assert digest_lines([replace(line, account="q") for line in lines], tags).status is Status.OPEN


def test_people_behind_one_bridge_are_told_apart(digest):
    said = [*EXCHANGES[0], "<quill> that fixed it, thanks"]
    found = digest(*(f"<bridge> {row}" for row in said))
    assert (found.status, found.answer) == (Status.SOLVED, 2)


@pytest.mark.parametrize(
    "text",
    [
        "who on earth thought that was a good idea?",
        "isn't it lovely when things just work?",
        "ugh, why is it always me?",
    ],
)
def test_a_rhetorical_question_is_not_open(digest, text):
    assert digest(f"<ana> {text}").status is Status.CHAT
