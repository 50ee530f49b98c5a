"""The shipped model on invented chat. Each line ends with a letter for its true thread."""

from itertools import pairwise

import numpy as np
import pytest

from tests.algorithms.chat import chatter
from unbraid import models
from unbraid.errors import UnbraidError
from unbraid.model import Kind, Line, Tag
from unbraid.tagging.sp_rank import SpRank
from unbraid.text.announcements import announcement_links
from unbraid.text.listener import Listener

HOUR = 3600
QUESTION = ["quill why does the importer say database is locked since I upgraded to 2.4? A"]
SOLVED = [*QUESTION, "marla quill: stop the daemon first, it holds the lock A", "quill thanks A"]
CHANNELS = {
    "three at once": [
        "ana how do I mount an nfs share at boot? A",
        "bo my wifi drops every few minutes, any ideas? B",
        "cy ana: add it to /etc/fstab A",
        "dee bo: which wireless card is it? B",
        "ana cy: what options should I use? A",
        "bo an intel ax200 B",
        "eve anyone going to the conference next month? C",
        "cy defaults,_netdev should do A",
        "dee @bo turn off power saving for the card B",
        "fay eve: yes, I have a talk there C",
        "ana that worked, thanks A",
        "eve nice, which day is your talk? C",
        "bo no drops so far, thanks dee B",
    ],
    "no nicks": [
        "ana how do I reset my password? A",
        "bo run passwd in a terminal A",
        "ana it asks for the old password A",
        "bo then boot into recovery mode A",
        "ana ok thanks A",
    ],
    "bridged": [
        "bridge <ana> my postgres replica is lagging badly, what can I do? A",
        "bridge <bob> what is a good font for the terminal? B",
        "carol ana: how big is the lag? A",
        "bridge <dave> b\u200bob: try iosevka B",
        "bridge <ana> about ten minutes A",
        "bridge <bob> dave: thanks, looks good B",
    ],
    "Spanish": [
        "ana ¿alguien sabe cómo montar un disco usb? A",
        "bo ¿por qué mi impresora no imprime desde ayer? B",
        "cy ana: usa el comando mount A",
        "dee bo: ¿qué modelo de impresora es? B",
        "ana cy: dice permiso denegado A",
        "bo es una hp laserjet B",
    ],
    "Russian": [
        "ana как настроить принтер в сети? A",
        "bo почему не работает звук после обновления? B",
        "cy ana: открой настройки cups A",
        "dee bo: проверь alsamixer B",
        "ana cy: спасибо A",
        "bo звук появился, спасибо B",
    ],
    "Chinese": [
        "ana 请问怎么安装显卡驱动？ A",
        "bo 有人知道数据库怎么备份吗？ B",
        "cy ana：先更新系统 A",
        "dee bo：用导出命令备份数据库 B",
        "ana 好的，谢谢 A",
    ],
    "meeting": [
        "ana #topic Release dates A",
        "bo I think we should freeze on friday A",
        "ana bo: agreed A",
        "ana #topic Budget B",
        "bo we have some money left B",
        "ana how much? B",
    ],
}


def lines_of(script, times):
    rows = [row[:-2].split(" ", 1) for row in script]
    return [Line(n, at, *row) for n, (row, at) in enumerate(zip(rows, times, strict=False), 1)]


def tags_of(lines):
    return SpRank().feed(Listener().hear(lines))


def letters(tags):
    names = dict(zip(dict.fromkeys(tag.thread for tag in tags), "ABCDEFGHIJKLMN", strict=False))
    return "".join(names[tag.thread] for tag in tags)


def truth(script):
    return "".join(row[-1] for row in script)


@pytest.mark.parametrize("seconds", [0, 2, 40, 600])
@pytest.mark.parametrize("name", CHANNELS)
def test_a_small_channel_from_a_cold_start(name, seconds):
    script = CHANNELS[name]
    times = [number * seconds for number in range(len(script))]
    assert letters(tags_of(lines_of(script, times))) == truth(script)


@pytest.mark.parametrize("hours", [9, 48])
@pytest.mark.parametrize("before", [QUESTION, SOLVED], ids=["open", "solved"])
@pytest.mark.parametrize(
    "line",
    [
        "devon @quill try a newer sqlite A",
        "devon anyone know a good pizza place in Lyon? B",
        "devon good morning everyone B",
        "devon the release party is on friday at the usual pub B",
        "devon кто-нибудь знает как настроить принтер? B",
        "quill does anyone know how to change the colour theme of the web page? B",
        "pim the importer tells me database is locked, why is that? B",
    ],
)
def test_after_a_long_silence(before, hours, line):
    times = [*range(0, 40 * len(before), 40), hours * HOUR]
    assert letters(tags_of(lines_of([*before, line], times))) == truth([*before, line])


@pytest.mark.parametrize("hours", [9, 48])
def test_a_late_question_to_the_asker_joins_an_open_thread(hours):
    script = [*QUESTION, "devon quill: is the data directory on NFS? A"]
    assert letters(tags_of(lines_of(script, [0, hours * HOUR]))) == truth(script)


def test_a_thread_follows_a_change_of_nick():
    script = [*CHANNELS["three at once"][:4], "zed it is an ax200 B", "dee zed: update it B"]
    lines = lines_of(script, range(0, 60, 10))
    lines.insert(4, Line(99, 35, "bo", "zed", Kind.NICK))
    assert letters(tags_of(lines)) == truth(script)


def test_a_feed_is_threaded_by_what_it_announces():
    bugs = ["Search ignores quoted phrases", "Crash when the cache folder is missing"]
    bugs += ["Add a dark theme to the settings page", "Slow start with many plugins installed"]
    bugs += ["Translate the installer into Welsh", "Drop support for old kernels"]
    order = [0, 1, 2, 3, 4, 1, 5, 3]
    script = [f"tracker [orbit] changed: {bugs[n]} https://example.org/bugs/{n} -" for n in order]
    tags = tags_of(lines_of(script, range(0, 8000, 400)))
    assert [tag.parent for tag in tags[3:]] == [None, None, 2, None, 4]


def test_replies_follow_a_line_that_was_placed_by_hand():
    question, answer, thanks = Listener().hear(lines_of(SOLVED, [0, 10, 20]))
    tagger = SpRank()
    tagger.feed([question])
    tagger.restore([answer], [Tag(2, 700, 500)])
    [tag] = tagger.feed([thanks])
    assert (tag.parent, tag.thread) == (2, 500)


@pytest.mark.parametrize("size", [1, 7, 333])
def test_even_confidences_are_the_same_in_any_batches(size):
    utterances = Listener().hear(chatter(1000))
    tagger = SpRank()
    cuts = pairwise(range(0, len(utterances) + size, size))
    tags = [tag for start, end in cuts for tag in tagger.feed(utterances[start:end])]
    assert tags == SpRank().feed(utterances)


def test_the_model_is_small():
    assert (models.SHIPPED / "sp_rank.npz").stat().st_size < 3_000_000


def test_another_kind_of_model_is_refused(tmp_path):
    arrays = models.load("sp_rank")
    np.savez(tmp_path / "other.npz", **arrays | {"pair": arrays["pair"][1:]})
    for path in (tmp_path / "other.npz", models.SHIPPED / "lsa.npz"):
        with pytest.raises(UnbraidError, match=f"{path.name}: .* no sp_rank model"):
            SpRank(str(path))


@pytest.mark.parametrize("change", [np.flip, lambda names: names[1:]], ids=["reordered", "fewer"])
def test_a_model_with_other_features_is_refused(tmp_path, change):
    arrays = models.load("sp_rank")
    np.savez(tmp_path / "other.npz", **arrays | {"features": change(arrays["features"])})
    with pytest.raises(UnbraidError, match="has other features: train it again"):
        SpRank(str(tmp_path / "other.npz"))


def test_a_bare_answer_joins_the_question_before_it():
    script = [*SOLVED, "pim is the release still planned for friday? B", "marla yes B"]
    assert letters(tags_of(lines_of(script, [0, 30, 60, 5000, 5020]))) == truth(script)


def test_an_announcement_starts_a_thread_that_comments_join():
    push = "zog [loom] ana pushed 2 commits to main: https://example.org/loom/1 B"
    script = [*SOLVED, push, "marla oh nice, that fixes the parser B"]
    assert letters(tags_of(lines_of(script, [0, 30, 60, 400, 430]))) == truth(script)


def test_headlines_in_quick_succession_are_threads_of_their_own():
    push = "zog [loom] ana pushed 1 commit to {0}: https://example.org/{0} {1}"
    commit = "zog loom/{0} 0a1b2c3 Ana Ash: Mend the parser {1}"
    script = [form.format(*each) for each in [("a", "A"), ("b", "B")] for form in (push, commit)]
    assert letters(tags_of(lines_of(script, range(4)))) == "AABB"


def test_a_pasted_headline_is_left_to_the_model():
    script = [*SOLVED[:2], "marla quill: see this fix A"]
    script += ["marla [loom] ana opened pull request #7: Release the database lock A"]
    assert announcement_links(Listener().hear(lines_of(script, range(4)))) == {}
