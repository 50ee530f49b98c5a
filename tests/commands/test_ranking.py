"""Search, where there is more to find than one question to the index returns."""

import re

import pytest

from tests.commands.talk import play
from unbraid.archive import ChannelName, Query
from unbraid.archive.read import candidates
from unbraid.archive.read.candidates import NEWEST_MATCHES
from unbraid.ingest.imports.importer import Importer
from unbraid.ingest.recorder import Outcome
from unbraid.model import Line
from unbraid.testing.sandbox import NETWORK

OLD = [
    ("ana", "does the importer keep zebrafish photos?"),
    ("bo", "which thumbnails does the importer make?"),
    ("cy", "is the importer slow?"),
]


def test_old_lines_are_found_under_many_newer_ones(bot):
    newer = ["importer crashed again", "thumbnails look fine", "a slow day"] * (2 * NEWEST_MATCHES)
    said = [*OLD, *((f"user{n}", text) for n, text in enumerate(newer))]
    log = [Line(n, 1e9 + n * 86_400, nick, text) for n, (nick, text) in enumerate(said)]
    Importer(bot.archive, bot.settings).add_log(ChannelName(NETWORK, "#test"), log, Outcome())
    with bot.archive.reader(NETWORK, "#test") as reader:

        def best(query):
            return reader.search(Query.parse(query, bot.now))[0].line.nick

        assert best("importer zebrafish") == "ana"
        assert best("importer thumbnails") == "bo"
        assert best('"importer slow"') == "cy"
        assert best("importer from:CY") == "cy"
        assert best("importer until:2001-09-09") == "ana"


def test_a_common_word_is_sought_in_the_nicks_own_lines(bot, monkeypatch):
    monkeypatch.setattr(candidates, "_FEW_ENOUGH_TO_LOOK_UP", 0)
    for nick, text in [*OLD, ("ana", "Lunch is ready")]:
        play(bot, [(nick, text)])
    with bot.archive.reader(NETWORK, "#test") as reader:

        def found(query):
            return [hit.line.text for hit in reader.search(Query.parse(query, bot.now))]

        assert found("importers from:ANA") == [OLD[0][1]]
        assert found("lunch from:ana") == ["Lunch is ready"]
        assert found("lunch from:bo") == found("importer from:nobody") == []


@pytest.mark.parametrize("query", ["显卡", "显卡问题", "显卡，驱动", "nvidia驱动", "驱动怎么装"])
def test_chinese_words_need_not_stand_together(bot, query):
    thread = play(bot, [("yu", "请问如何安装nvidia显卡的驱动？")])
    play(bot, [("lin", "数据库被锁定了")])
    assert re.findall(r"\bt\d+", bot.ask("ana", f"!search {query}")) == [thread]


def test_matches_are_marked_in_order_and_once():
    text = "İ: Locked databases, database LOCKS"
    spans = Query.parse('lock database "locked database"', 0).spans_in(text)
    assert [text[start:end] for start, end in spans] == ["Locked databases", "database", "LOCKS"]
