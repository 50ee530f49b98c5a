"""Merging, splitting, moving, retitling and undoing; and that they outlive a retag."""

import pytest
from click.testing import CliRunner

from tests.archive.invented import HERE, NOON, braid, conversation, sql, store
from unbraid.cli import main
from unbraid.config import ChannelDefaults, Settings
from unbraid.errors import UnbraidError
from unbraid.ingest.edits.corrections import Editor
from unbraid.ingest.edits.retag import retag
from unbraid.ingest.edits.rethread import Link, rethread
from unbraid.model import Source, Status

BY_PAUSE = Settings(defaults=ChannelDefaults(tagger="sp_nn", detector="pause"))


@pytest.fixture
def editor(archive):
    printer = conversation("p", "ana printer jams?", "bo clean rollers", "ana trying", "bo good")
    kernel = conversation(
        "k", "cy kernel panics?", "di older version", "cy booting", start=NOON + 5
    )
    store(archive, sorted(printer + kernel, key=lambda line: line.at), settings=BY_PAUSE)
    assert groups(archive) == [[1, 3, 5, 7], [2, 4, 6]]
    return Editor(archive, HERE, BY_PAUSE.defaults, "op")


def groups(archive):
    found = {}
    for line, thread in sql(archive.path, "SELECT id, thread FROM channel_lines"):
        found.setdefault(thread, []).append(line)
    assert all(name == f"t{lines[0]}" for name, lines in found.items())
    return list(found.values())


CORRECTIONS = [
    ("merge", (2, 7), [[1, 2, 3, 4, 5, 6, 7]]),
    ("split", (5,), [[1, 3], [2, 4, 6], [5, 7]]),
    ("move", (3, 2), [[1, 5, 7], [2, 3, 4, 6]]),
    ("move", (1, 2), [[1, 2, 4, 6], [3, 5, 7]]),
    ("move", (2, 1), [[1, 2, 3, 5, 7], [4, 6]]),
]


@pytest.mark.parametrize(("action", "lines", "expected"), CORRECTIONS)
def test_a_correction_holds_through_a_retag_and_can_be_undone(
    archive, editor, action, lines, expected
):
    before = braid(archive)
    getattr(editor, action)(*lines)
    assert groups(archive) == expected
    pinned = "SELECT id, parent, thread FROM lines WHERE source = 3"
    corrected = sql(archive.path, pinned)
    retag(archive, HERE, Settings(), everything=True)
    assert sql(archive.path, pinned) == corrected != []
    retag(archive, HERE, BY_PAUSE, everything=True)
    assert groups(archive) == expected
    assert editor.undo().author == "op"
    assert braid(archive) == before


def test_an_old_name_leads_to_the_merged_thread(archive, editor):
    editor.merge(1, 2)
    with archive.reader("net", "#c") as reader:
        assert (reader.thread(2).name, reader.thread(2).size) == ("t1", 7)


def test_a_title_and_a_status_outlast_new_lines_merges_and_retags(archive, editor):
    editor.retitle(4, "Panics on boot")
    editor.settle(4, Status.SOLVED)
    more = conversation("k", *["x y"] * 3, "cy still broken?", start=NOON + 100)[3:]
    store(archive, more, settings=BY_PAUSE)
    editor.merge(1, 2)
    retag(archive, HERE, Settings(), everything=True)
    decided = "SELECT title, status, size FROM channel_threads"
    assert sql(archive.path, decided) == [("Panics on boot", "solved", 8)]
    for _ in range(3):
        editor.undo()
    assert all(title != "Panics on boot" for title, _, _ in sql(archive.path, decided))
    with pytest.raises(UnbraidError, match="no correction"):
        editor.undo()


def test_lines_that_came_after_a_merge_follow_their_parent_when_it_is_undone(archive, editor):
    editor.merge(1, 2)
    store(
        archive, conversation("k", *["x y"] * 3, "di and?", start=NOON + 100)[3:], settings=BY_PAUSE
    )
    editor.undo()
    assert groups(archive) == [[1, 3, 5, 7], [2, 4, 6, 8]]


def test_a_closed_periods_thread_cannot_be_merged_into_the_open(archive, editor):
    store(archive, conversation("s", "op a secret", start=NOON + 900), closed=True)
    with pytest.raises(UnbraidError, match="stay apart"):
        editor.merge(1, 8)


def test_another_channels_line_is_not_found(archive, editor):
    store(archive, conversation("o", "ed elsewhere"), name=type(HERE)("net", "#other"))
    with pytest.raises(UnbraidError, match="none of this channel's"):
        editor.merge(1, 8)


def sources(archive):
    return [Source(code) for (code,) in sql(archive.path, "SELECT source FROM lines ORDER BY id")]


def test_a_title_or_a_status_settles_only_that(archive, editor):
    before = sources(archive)
    editor.settle(1, Status.SOLVED)
    editor.retitle(1, "Jams")
    assert sources(archive) == before == [Source.LIVE] * 2 + [Source.REPLY_TAG] * 5
    assert sql(archive.path, 'SELECT DISTINCT "before" FROM corrections') == [("[]",)]


def test_a_thread_settled_as_open_has_no_best_answer(archive):
    rows = "ana how do I fix my printer?", "bo ana: try cleaning the rollers", "ana thanks, fixed"
    store(archive, conversation("p", *rows)[:2])
    assert sql(archive.path, "SELECT helper FROM channel_threads") == [("bo",)]
    Editor(archive, HERE, Settings().defaults, "op").settle(1, Status.OPEN)
    store(archive, conversation("p", *rows)[2:])
    assert sql(archive.path, "SELECT size, answer FROM channel_threads") == [(3, None)]


def test_a_weaker_source_never_overwrites_a_stronger_and_replies_follow(archive, editor):
    def relink(line, parent, source):
        with archive.writing() as store:
            rethread(store.channel(HERE), BY_PAUSE.defaults, {line: Link(parent, source)})
        return groups(archive)

    together = [[1, 2, 3, 4, 5, 6, 7]]
    assert relink(2, 1, Source.REFINED) == together
    assert relink(2, None, Source.LIVE) == together
    assert relink(5, None, Source.REFINED) == together  # a reply tag placed it
    assert relink(5, None, Source.PERSON) == [[1, 2, 3, 4, 6], [5, 7]]
    assert relink(5, 3, Source.REPLY_TAG) == [[1, 2, 3, 4, 6], [5, 7]]


def test_an_undo_does_not_join_a_closed_line_to_the_open(archive, editor):
    editor.split(7)
    store(archive, conversation("p", *["x y"] * 3, "bo good")[3:], closed=True)
    editor.undo()
    assert groups(archive) == [[1, 3, 5], [2, 4, 6], [7]]


ASKED = (
    "ana how do I fix my printer?",
    "bo ana: try cleaning the rollers",
    "cy ana: mine needed a new belt",
    "ana still jamming",
)
DECIDED = "SELECT status, helper FROM channel_threads"


@pytest.fixture
def asker(archive):
    store(archive, conversation("p", *ASKED)[:3])
    assert sql(archive.path, DECIDED) == [("answered", "bo")]
    return Editor(archive, HERE, Settings().defaults, "ana")


def test_a_named_answer_outlasts_new_lines_retags_and_exports_until_undone(
    archive, asker, tmp_path
):
    asker.solve(1, 3)
    store(archive, conversation("p", *ASKED)[3:])
    assert sql(archive.path, DECIDED) == [("solved", "cy")]
    retag(archive, HERE, Settings(), everything=True)
    assert sql(archive.path, DECIDED) == [("solved", "cy")]
    exported, copy = tmp_path / "export.jsonl", tmp_path / "copy.db"
    other = tmp_path / "#other.log"
    other.write_text("2024-01-01T10:00:00 <zed> this line moves the restored ids up\n")
    for arguments in (
        ["export", "-o", exported, "--archive", archive.path],
        ["import", other, "--archive", copy, "--network", "elsewhere", "--channel", "#other"],
        ["import", exported, "--archive", copy],
    ):
        result = CliRunner().invoke(main, list(map(str, arguments)))
        assert result.exit_code == 0, result.output
    assert ("solved", "cy") in sql(copy, DECIDED)
    asker.undo()
    assert sql(archive.path, DECIDED) != [("solved", "cy")]
    assert Source.PERSON not in sources(archive)


def test_a_thread_stays_solved_when_its_named_answer_is_erased(archive, asker):
    asker.solve(1, 3)
    result = CliRunner().invoke(main, ["forget", "cy", "--yes", "--archive", str(archive.path)])
    assert result.exit_code == 0, result.output
    assert sql(archive.path, DECIDED) == [("solved", "bo")]


def test_solving_a_thread_that_was_opened_brings_an_answer_back(archive, asker):
    asker.settle(1, Status.OPEN)
    asker.settle(1, Status.SOLVED)
    assert sql(archive.path, DECIDED) == [("solved", "bo")]
    retag(archive, HERE, Settings(), everything=True)
    assert sql(archive.path, DECIDED) == [("solved", "bo")]


@pytest.mark.parametrize(("line", "answer"), [(1, 1), (1, 4), (2, 1), (1, 99)])
def test_an_answer_must_follow_the_question_in_its_thread(editor, line, answer):
    with pytest.raises(UnbraidError, match="does not follow the question"):
        editor.solve(line, answer)
