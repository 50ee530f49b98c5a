"""The FAQ: what it groups, what operators can fix, and what it must not show."""

import json
import sqlite3
import sys
import threading
from contextlib import closing

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.cluster import AgglomerativeClustering
from sklearn.preprocessing import normalize

from tests.archive.invented import HERE, NOON, conversation, store
from unbraid.archive import Archive, ChannelName, Query, upkeep
from unbraid.archive.read.faq import linkage, pairs, questions
from unbraid.cli import main
from unbraid.config import Settings
from unbraid.encoder import WIDTH
from unbraid.errors import UnbraidError
from unbraid.ingest.closed_periods.review import reclassify
from unbraid.ingest.edits.corrections import Editor
from unbraid.ingest.edits.erase import remove
from unbraid.ingest.edits.faq_groups import FaqRegrouping
from unbraid.ingest.edits.privacy import blank_lines
from unbraid.ingest.edits.refine_all import refine_all
from unbraid.ingest.live.faq_regrouper import FaqRegrouper
from unbraid.model import Status
from unbraid.web import create_app

DAY = 86_400
LOCKED = "why does the importer say that the database is locked?"
UPLOADS = "how do I make nginx accept large video uploads?"
CURE = "set journal_mode=delete in larkspur.ini and restart the importer"
TALKS = [
    ("ana", LOCKED, "try a restart"),
    ("bo", UPLOADS, "add client_max_body_size 2g to the server block"),
    ("cy", f"hello, {LOCKED}", CURE),
    ("di", "why do HEIC thumbnails come out sideways?", "update libheif"),
    ("ed", UPLOADS, "raise client_max_body_size"),
    ("flo", LOCKED, "try again later"),
    ("di", "why do HEIC thumbnails come out sideways?", "update libheif"),
    *((nick, "can anyone help me please?", "just ask") for nick in ("gus", "hal")),
]


def ask(archive, talks, day=0, **options):
    """Each talk takes two lines and a day, so that talk n's question is line 2n + 1."""
    for n, (nick, question, answer) in enumerate(talks, day):
        rows = (f"{nick} {question}", f"marla {nick}: {answer}")
        store(archive, conversation(f"day{n}-", *rows, start=NOON + n * DAY), **options)


@pytest.fixture(params=["grouped by each reader", "with stored groups"])
def asked(archive, request):
    ask(archive, TALKS)
    if "stored" in request.param:
        regroup(archive)
    return archive


def regroup(archive):
    FaqRegrouping.of(HERE, Settings()).run(archive)


def stored(archive):
    """The lines of each stored group."""
    with closing(sqlite3.connect(archive.path)) as database:
        rows = database.execute("SELECT json_group_array(line) FROM faq_groups GROUP BY label")
        return sorted(sorted(json.loads(ids)) for (ids,) in rows)


def listed(archive, words="", **view):
    with archive.reader("net", "#c", **view) as reader:
        entries = reader.faq(Query.parse(words, NOON)).entries
    return [(entry.times, entry.answer.id) for entry in entries]


def editor(archive):
    return Editor(archive, HERE, Settings().defaults, "op")


def erase(archive, *ids):
    with archive.writing() as writing:
        channel = writing.channel(HERE)
        remove(channel, channel.lines.by_id(ids), Settings().defaults)
    upkeep.scrub(archive)


def unbraid(path, *words):
    result = CliRunner().invoke(main, [*words, "--archive", str(path)])
    assert result.exit_code == 0, result.output
    return result.stdout


def test_it_lists_what_several_people_asked_with_the_fullest_answer(asked):
    assert listed(asked) == [(3, 6), (2, 4)]
    assert listed(asked, "nginx uploads") == listed(asked, "from:ed") == [(2, 4)]
    assert listed(asked, "thumbnails") == []
    assert CURE in unbraid(asked.path, "faq")


def test_other_words_for_one_question_are_grouped_once_refined(archive, encoder):
    wordings = [
        "how do I find out which version of ubuntu I have?",
        "how can I tell what ubuntu release I am running?",
        "what command shows my ubuntu version?",
    ]
    ask(archive, [(f"u{n}", text, "run lsb_release -a") for n, text in enumerate(wordings)] + TALKS)
    refine_all(archive, Settings(), [HERE], encoder)
    with archive.reader("net", "#c") as reader:
        assert {1, 3, 5} in [set(entry.threads) for entry in reader.faq().entries]


def test_it_says_when_it_left_older_questions_out(archive, monkeypatch):
    ask(archive, [(nick, LOCKED, CURE) for nick in ("ana", "bo", "cy")])
    monkeypatch.setattr(questions, "MOST_QUESTIONS", 2)
    with archive.reader("net", "#c") as reader:
        faq = reader.faq()
    assert [entry.times for entry in faq.entries] == [2]
    assert NOON + DAY <= faq.since < NOON + 2 * DAY


def test_hidden_and_erased_questions_are_not_counted(asked):
    ask(asked, [(f"op{n}", UPLOADS, "use the vault") for n in range(2)], day=20, closed=True)
    assert [times for times, _ in listed(asked, closed="all")] == [4, 3]
    assert listed(asked) == [(3, 6), (2, 4)]
    assert listed(asked, horizon=NOON + 1.5 * DAY) == [(2, 6)]
    erase(asked, 5, 6, 9)
    assert [times for times, _ in listed(asked)] == [2]


def test_a_chosen_answer_lasts_while_it_can_be_seen(asked):
    ask(asked, [("op", "where is the vault?", "downstairs")], day=20, closed=True)
    editor(asked).answer_faq(1, 8)
    assert listed(asked)[0] == (3, 8)
    editor(asked).answer_faq(11, 20)
    assert (listed(asked)[0], listed(asked, closed="all")[0]) == ((3, 8), (3, 20))
    erase(asked, 8)
    assert listed(asked)[0] == (3, 6)


def test_a_hidden_entry_stays_hidden_until_that_is_taken_back(asked):
    editor(asked).hide_faq(2, hidden=True)
    ask(asked, [("ivo", LOCKED, "no idea")], day=20)
    assert listed(asked) == [(2, 4)]
    assert listed(asked, horizon=NOON + 1.5 * DAY) == []
    assert CURE in unbraid(asked.path, "faq", "--hidden")
    editor(asked).hide_faq(5, hidden=False)
    assert len(listed(asked)) == 2
    editor(asked).undo()
    assert listed(asked) == [(2, 4)]


def test_fixes_survive_an_export_into_an_archive_with_other_ids(asked, tmp_path):
    unbraid(asked.path, "fixfaq", "t1", "8")
    unbraid(asked.path, "fixfaq", "t3", "hide")
    export, path = tmp_path / "export.jsonl", tmp_path / "restored.db"
    export.write_text(unbraid(asked.path, "export"), "utf-8")
    with Archive.open(path, create=True) as restored:
        ask(restored, TALKS[:1], name=ChannelName("net", "#other"))
    unbraid(path, "import", str(export))
    [entry] = map(json.loads, unbraid(path, "faq", "--json").splitlines())
    assert (entry["times"], entry["fixed"], entry["answer"]["id"]) == (3, True, 10)


def test_the_page_shows_chat_as_text(asked):
    ask(asked, [("ivo", "where is it?", "<script>alert(1)</script>")], day=20)
    editor(asked).answer_faq(1, 20)
    client = create_app(asked, Settings(), "token", public=True).test_client()
    page = client.get("/c/net/c/faq").text
    assert "Asked 3 times" in page
    assert "&lt;script&gt;alert" in page
    assert "<script>" not in page
    assert client.get("/c/net/c/faq?q=nginx&format=json").json["total"] == 1
    assert client.get("/c/net/c/faq?q=since:soon").status_code == 400


def test_questions_in_another_language_are_alike_only_if_their_words_are(archive, encoder):
    asked = [
        "как проверить, требуется ли перезагрузка системы?",
        "как проверить, сколько места занимает папка?",
        "какая программа умеет резать видео?",
        "народ, как проверить, требуется ли перезагрузка системы?",
    ]
    ask(archive, [(f"u{n}", text, "see the wiki") for n, text in enumerate(asked)])
    refine_all(archive, Settings(), [HERE], encoder)
    for line in (1, 3, 5, 7):
        editor(archive).settle(line, Status.ANSWERED)
    with archive.reader("net", "#c") as reader:
        assert [set(entry.threads) for entry in reader.faq().entries] == [{1, 7}]
        assert [hit.thread.id for hit in reader.similar(reader.thread(7))] == [1]
        assert reader.similar(reader.thread(5)) == []


@pytest.mark.parametrize("link", [linkage.afresh, linkage.by_pairs])
def test_groups_are_those_of_average_linkage_over_every_pair(link):
    chance = np.random.default_rng(0)
    subjects = np.repeat(np.arange(700), [60, 20, *[4] * 48, *[2] * 50, *[1] * 600])
    spread = chance.normal(size=(700, WIDTH))[subjects] + chance.normal(0, 0.4, (972, WIDTH))
    vectors = normalize(spread).astype(np.float32)
    every_pair = AgglomerativeClustering(
        None, metric="cosine", linkage="average", distance_threshold=0.35
    )
    labels = every_pair.fit_predict(vectors)
    repeated = np.flatnonzero(np.bincount(labels) > 1)
    expected = [np.flatnonzero(labels == label).tolist() for label in repeated]
    assert len(expected) == 100
    rows = np.arange(len(vectors))
    found = link(vectors, rows, pairs.neighbours(vectors, rows))
    assert sorted(each.tolist() for each in linkage.repeated(found)) == sorted(expected)
    assert (found[found] == found).all()  # Each cluster is labelled by one of its own rows.


def test_a_question_that_awaits_refining_is_counted_with_the_refined_ones(asked, encoder):
    refine_all(asked, Settings(), [HERE], encoder)
    if stored(asked):
        regroup(asked)
    ask(asked, [("ivo", "the importer says my database is locked, why?", "no idea")], day=20)
    with asked.reader("net", "#c") as reader:
        assert {1, 5, 19} <= set(reader.faq().entries[0].threads)


def test_new_questions_join_a_stored_group_or_a_lone_question_or_each_other(archive):
    ask(archive, [*TALKS[:4]])
    regroup(archive)
    assert stored(archive) == [[1, 5], [3], [7]]
    backups = "where does larkspur keep its nightly backups?"
    new = [("ed", UPLOADS), ("flo", LOCKED), ("gus", backups), ("hal", backups)]
    ask(archive, [(nick, question, "see the manual") for nick, question in new], day=4)
    with archive.reader("net", "#c") as reader:
        groups = [sorted(entry.threads) for entry in reader.faq().entries]
    assert groups == [[1, 5, 11], [13, 15], [3, 9]]


def test_a_stored_group_holds_only_for_those_who_may_see_all_of_it(archive):
    ask(archive, TALKS[:4])
    regroup(archive)
    with closing(sqlite3.connect(archive.path)) as database, database:
        database.execute("UPDATE faq_groups SET label = 1")
    assert [times for times, _ in listed(archive)] == [4]
    assert listed(archive, horizon=NOON + DAY / 2) == []
    erase(archive, 1)
    assert (stored(archive), listed(archive)) == ([], [])


def test_open_and_closed_questions_are_never_stored_together(archive):
    ask(archive, TALKS[:2])
    ask(archive, TALKS[2:3], day=2, closed=True)
    regroup(archive)
    assert stored(archive) == [[1], [3]]
    ask(archive, TALKS[3:6], day=3, closed=True)
    regroup(archive)
    assert stored(archive) == [[5, 11], [7], [9]]
    assert [times for times, _ in listed(archive, closed="all")] == [3, 2]
    assert listed(archive) == []


@pytest.mark.parametrize(
    "change",
    [
        lambda channel, entries: remove(channel, entries, Settings().defaults),
        blank_lines,
        lambda channel, entries: reclassify(channel, entries, True, Settings().defaults),
    ],
    ids=["erased", "emptied", "closed"],
)
def test_groups_with_a_question_that_was_hidden_meanwhile_are_not_stored(archive, change):
    ask(archive, TALKS)
    with archive.reading() as reading:
        grouping = reading.channel(HERE).faq.regrouped(refines=True)
    with archive.writing() as writing:
        channel = writing.channel(HERE)
        change(channel, channel.lines.by_id([5, 6]))
        channel.faq.replace(grouping)
    upkeep.scrub(archive)
    assert stored(archive) == []


def test_the_bot_regroups_once_enough_questions_are_new_and_then_rests(archive, monkeypatch):
    monkeypatch.setattr("unbraid.ingest.edits.faq_groups.WORTH_REGROUPING", 3)
    regrouper = FaqRegrouper(archive, Settings(), threading.Event())
    ask(archive, TALKS[:2])
    assert (regrouper.step(), stored(archive)) == (False, [])
    ask(archive, TALKS[2:3], day=2)
    assert (regrouper.step(), stored(archive)) == (True, [[1, 5], [3]])
    assert not regrouper.step()


def test_a_version_that_was_installed_under_a_running_bot_regroups_nothing(archive, monkeypatch):
    ask(archive, TALKS[:3])
    regrouper = FaqRegrouper(archive, Settings(), threading.Event())
    monkeypatch.setattr("unbraid.ingest.edits.faq_groups.WORTH_REGROUPING", 3)
    monkeypatch.setattr("unbraid.ingest.edits.faq_groups.REVISION", "0001")
    with pytest.raises(UnbraidError, match=r"#c: another version .* restart the bot"):
        regrouper.step()
    assert stored(archive) == []


def test_a_channel_that_cannot_be_regrouped_is_tried_again_after_the_others(archive, monkeypatch):
    ask(archive, TALKS[:1])
    ask(archive, TALKS[:1], name=ChannelName("net", "#d"))
    monkeypatch.setattr("unbraid.ingest.edits.faq_groups.WORTH_REGROUPING", 1)
    monkeypatch.setattr(FaqRegrouping, "command", lambda *_: [sys.executable, "-c", "1/0"])
    regrouper = FaqRegrouper(archive, Settings(), threading.Event())

    def failure():
        with pytest.raises(UnbraidError, match="ZeroDivisionError") as raised:
            regrouper.step()
        return str(raised.value)

    assert failure() != (second := failure()) != failure()
    assert failure() == second


def test_refine_regroups(archive, monkeypatch, tmp_path):
    monkeypatch.setattr("unbraid.ingest.edits.faq_groups.WORTH_REGROUPING", 3)
    ask(archive, TALKS[:3])
    (settings := tmp_path / "unbraid.toml").write_text("[defaults]\nrefine = false")
    unbraid(archive.path, "refine", "--config", str(settings))
    assert stored(archive) == [[1, 5], [3]]
