"""Search misses nothing, reads what people type, and is not swayed by what is hidden."""

import random
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.archive.invented import HERE, NOON, bytes_on_disk, conversation, said, store
from tests.archive.test_refining import WordCounter
from unbraid.archive import Archive, ChannelName, Query, QueryError, upkeep
from unbraid.archive.read import search
from unbraid.config import ChannelDefaults, Settings
from unbraid.ingest.edits.corrections import Editor
from unbraid.ingest.edits.erase import remove
from unbraid.ingest.edits.refine_all import refine_all
from unbraid.model import Kind, Line, Status
from unbraid.text.spans import Span

WORDS = ["zork", "plugh", "xyzzy", "frotz", "gnusto", "rezrov", "c++", "c"]
NICKS = ["ana", "bo", "cy[m]"]
DAY = 86_400
VIEWS = [{}, {"closed": "all"}, {"closed": "current"}, {"horizon": NOON + 3.3 * DAY}]


def random_chat(chance, first_day, days):
    lines = []
    for hour in range(0, days * 24, 3):
        counts = [chance.randint(1, 4) for _ in range(chance.randint(1, 5))]
        texts = [" ".join(chance.choices(WORDS, [20, 9, 5, 3, 2, 1, 1, 1], k=k)) for k in counts]
        rows = [f"{chance.choice(NICKS)} {text}" for text in texts]
        start = NOON + first_day * DAY + hour * 3600
        lines += conversation(f"at{start}-", *rows, start=start)
    return lines


@pytest.fixture(scope="module")
def tangled(tmp_path_factory):
    """Two channels, imported out of order, with closed periods, statuses and erased lines."""
    chance = random.Random(1)
    with Archive.open(tmp_path_factory.mktemp("search") / "archive.db", create=True) as archive:
        for first_day, closed in ((4, False), (0, False), (2, True), (8, True), (6, False)):
            store(archive, random_chat(chance, first_day, 2), closed=closed)
            store(archive, random_chat(chance, first_day, 1), ChannelName("net", "#other"))
        with archive.writing() as writing:
            channel = writing.channel(HERE)
            remove(channel, channel.lines.after(0, None)[::17], Settings().defaults)
        refine_all(archive, Settings(), [HERE], WordCounter())
        with archive.reader("net", "#c", closed="all") as reader:
            threads = reader.threads(limit=1000)
        for thread in threads:
            editor = Editor(archive, HERE, Settings().defaults, "op")
            editor.settle(thread.id, chance.choice(list(Status)))
        with closing(sqlite3.connect(archive.path)) as database, database:
            database.execute("UPDATE threads SET worth = id % 17 / 10.0")
        yield archive


def brute_force(reader, words, phrases, nick, span, statuses):
    texts = defaultdict(list)
    for entry in reader.entries(span):
        if entry.tag and nick in (None, entry.line.nick):
            texts[entry.tag.thread].append(f" {entry.line.text} ")

    def matches(thread):
        held = {x for x in (*words, *phrases) if any(f" {x} " in text for text in texts[thread.id])}
        return thread.status in statuses and held >= set(phrases) and (held or not words)

    return {thread.id for thread in reader.threads_by_id(texts) if matches(thread)}


moments = st.none() | st.integers(0, 240).map(lambda hour: NOON + hour * 3600 + 15)
a_phrase = st.lists(st.sampled_from(WORDS[:4]), min_size=1, max_size=2).map(" ".join)


@settings(max_examples=80)
@given(
    words=st.lists(st.sampled_from([*WORDS, "unsaid"]), max_size=3),
    phrases=st.lists(a_phrase, max_size=2),
    nick=st.sampled_from([None, None, *NICKS]),
    span=st.builds(Span, moments, moments),
    statuses=st.sets(st.sampled_from(Status), min_size=1),
    view=st.sampled_from(VIEWS),
    batch=st.sampled_from([3, 40, 2000]),
)
def test_the_pages_hold_exactly_what_brute_force_finds(
    tangled, words, phrases, nick, span, statuses, view, batch
):
    nick = nick if words or phrases else nick or "ana"
    typed = [*words, *(f'"{each}"' for each in phrases), f"from:{nick.upper()}" if nick else ""]
    query = replace(Query.parse(" ".join(typed), NOON), span=span)
    with pytest.MonkeyPatch.context() as patch, tangled.reader("net", "#c", **view) as reader:
        patch.setattr(search, "FIRST_BATCH", batch)
        patch.setattr("unbraid.archive.read.postings._AT_ONCE", 10 * batch)
        patch.setattr(search, "COUNTED_LINES", 2 * batch)
        expected = brute_force(reader, words, phrases, nick, span, statuses)
        hits = []
        for skip in range(0, len(expected) + 1, 15):
            page = reader.results(query, statuses=statuses, limit=15, skip=skip)
            assert page.total == len(expected) if page.is_exact else page.total <= len(expected)
            assert (page.total > skip + 15) == (len(expected) > skip + 15)
            hits += page.hits
        unfiltered = reader.search(query, limit=1000)
    assert sorted(hit.thread.id for hit in hits) == sorted(expected)
    assert hits == [hit for hit in unfiltered if hit.thread.status in statuses]
    assert hits == sorted(hits, key=lambda hit: -hit.score)
    assert all(nick in (None, hit.line.nick) for hit in hits)


@settings(max_examples=30)
@given(span=st.builds(Span, moments, moments), view=st.sampled_from(VIEWS), limit=st.integers(1, 9))
def test_a_spans_worthiest_threads_and_its_tally_are_those_of_brute_force(
    tangled, span, view, limit
):
    with tangled.reader("net", "#c", **view) as reader:
        threads = reader.threads_by_id({e.tag.thread for e in reader.entries(span) if e.tag})
        worthiest = sorted(threads, key=lambda thread: (-thread.worth, thread.id))[:limit]
        assert reader.digests(span, limit) == [thread.digest for thread in worthiest]
        talk = (t.status for t in threads if t.size > 1 or t.status is not Status.CHAT)
        assert reader.tally(span) == Counter(talk)


def found(archive, text, **view):
    with archive.reader("net", "#c", **view) as reader:
        return [hit.line.text for hit in reader.search(Query.parse(text, NOON), limit=99)]


def apart(*texts, start=NOON, **fields):
    """Each line a thread of its own."""
    return [Line(0, start + n * DAY, f"user{n}", text, **fields) for n, text in enumerate(texts)]


def store_apart(archive, lines, **options):
    store(archive, lines, **options)
    with archive.reader("net", "#c", closed="all") as reader:
        replies = [e.line.id for e in reader.entries() if e.tag and e.tag.parent]
    for line in replies:
        Editor(archive, HERE, Settings().defaults, "op").split(line)


TECHNICAL = {
    "it builds as C++17": ["c++", "C++17", "ｃ＋＋"],
    "port it to c#.": ["c#"],
    "plain C, as ever": ["c"],
    "g++ crashed in notepad++": ["g++", "notepad", "notepad++"],
    "cannot open /var/lib/dpkg/lock-frontend": ["/var/lib/dpkg", "dpkg/lock"],
    "ＵＢＵＮＴＵ ２２．０４ Java™": ["ubuntu", "22.04", "ｕｂｕｎｔｕ", "java"],
    "\x02std::vector\x02<int> in café": ["std::vector", "vector<int>", "CAFE", "cafe\u0301"],
    "请问如何安装nvidia显卡的驱动？": [
        "显卡",
        "显卡问题",
        "显卡，驱动",
        "nvidia驱动",
        "驱动怎么装",
    ],
}


def test_technical_text_is_found_as_typed_and_marked(archive):
    store_apart(archive, apart(*TECHNICAL, "the lib is in var", "数据库被锁定了"))
    for text, queries in TECHNICAL.items():
        for query in queries:
            assert found(archive, query) == [text], query
            assert Query.parse(query, NOON).spans_in(text), query
    assert not Query.like("c").spans_in("c++ and c#")


def test_a_pasted_error_finds_its_own_line_first(archive):
    error = "E: Could not get lock /var/lib/dpkg/lock - open (11: Resource temporarily unavailable)"
    shuffled = "unavailable temporarily: resource 11 not open, lock /var/lib/dpkg/lock E"
    store_apart(archive, apart(f"I see {error}", shuffled, "the door has a lock"))
    assert found(archive, error)[0] == f"I see {error}"


def test_two_words_find_their_compound_unless_they_are_quoted(archive):
    store(archive, said("ana boot the livecd"))
    assert found(archive, "live cd") == found(archive, "live-cd") == ["boot the livecd"]
    assert found(archive, '"live cd"') == found(archive, "live") == []


def test_a_pasted_message_has_no_filter_before_a_path_or_a_link():
    for text in ("cannot read from: /dev/sda", "fetch from: https://x.org", "From::from failed"):
        assert Query.parse(text, NOON) == Query.like(text)


def test_a_notice_is_found(archive):
    store(archive, said("ci orbit 2.4 was tagged", kind=Kind.NOTICE))
    assert found(archive, "orbit 2.4") == ["orbit 2.4 was tagged"]


def test_old_lines_are_found_under_many_newer_ones(archive, monkeypatch):
    monkeypatch.setattr(search, "FIRST_BATCH", 20)
    old = ["which thumbnails does the importer make?", "is the importer slow?"]
    store_apart(archive, apart(*old, *["importer crashed", "thumbnails look fine", "so slow"] * 25))
    assert found(archive, "importer thumbnails")[0] == old[0]
    assert found(archive, '"importer slow"') == [old[1]]


def utc(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("text", "nick", "span"),
    [
        ("since:2021", None, Span(utc(2021, 1, 1))),
        ("until:2021", None, Span(end=utc(2022, 1, 1))),
        ("until:2021-03", None, Span(end=utc(2021, 4, 1))),
        ("since:2021/12 UNTIL: 2021/12", None, Span(utc(2021, 12, 1), utc(2022, 1, 1))),
        ("since:2021/03/01 until:2021-3-1", None, Span(utc(2021, 3, 1), utc(2021, 3, 2))),
        ('since:"3 days ago"', None, Span(NOON - 3 * DAY)),
        *((f"from:{nick}", "ana", Span()) for nick in (" ana", "@ana", "<ana>", "ana,", '"ana"')),
        ("from:[ana]", "[ana]", Span()),
    ],
)
def test_filters_mean_what_they_say(text, nick, span):
    query = Query.parse(f"{text} zork", NOON)
    assert (query.terms, query.nick, query.span) == (Query.like("zork").terms, nick, span)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *((f"x since:{when}", "needs a time") for when in ("soon", "2021-13", "3 days", "")),
        ("x until:2021/02/30", "needs a time"),
        ("x from:", "needs a nick"),
        ("x from:@", "needs a nick"),
        ("from:ana from:bo", "only one"),
        *((f"x {when}", "there are since:") for when in ("before:2021", "After:yesterday")),
        ("since:2022 until:2021", "must be earlier"),
        ("-> from:ana", "a letter or a digit"),
    ],
)
def test_what_cannot_be_read_gets_a_message(text, message):
    with pytest.raises(QueryError, match=message):
        Query.parse(text, NOON)


@given(st.text(st.sampled_from('ab "“*^:+#()-\0ß\ue000İ显é\ud800') | st.characters(), max_size=12))
def test_any_text_is_searched_or_refused(tangled, text):
    try:
        query = Query.parse(text, NOON)
    except QueryError:
        return
    with tangled.reader("net", "#c") as reader:
        assert reader.results(query).is_exact
    assert all(0 <= start <= end <= len(text) for start, end in query.spans_in(text))


def test_matches_are_marked_in_order_and_once():
    text = "İ: Locked databases, database LOCKS"
    spans = Query.parse('lock database "locked database"', 0).spans_in(text)
    assert [text[start:end] for start, end in spans] == ["Locked databases", "database", "LOCKS"]


@pytest.mark.parametrize("view", [{}, {"closed": "all", "horizon": NOON + 2 * DAY}])
def test_hidden_lines_sway_no_count_and_no_score(new_archive, view):
    def seen(secret):
        archive = new_archive()
        store_apart(archive, apart("zork is down", start=NOON + 2 * DAY))
        store(archive, said(*[f"op {secret}"] * 30, start=NOON), closed=True)
        store_apart(archive, apart("plugh is down", "zork or plugh?", start=NOON + 3 * DAY))
        with archive.reader("net", "#c", **view) as reader:
            return reader.results(Query.like("zork plugh"))

    assert seen("zork").total == 3
    assert seen("zork") == seen("plugh")


def test_erasure_leaves_no_word_and_no_sketch(archive):
    store(archive, conversation("a", "ana how do I run ｑｕｅｔｚａｌ++ here?", "bo ana: use make"))
    refine_all(archive, Settings(), [HERE], WordCounter())
    with closing(sqlite3.connect(archive.path)) as database:
        [(sketch,)] = database.execute("SELECT sketch FROM threads WHERE id = 1")
    assert len(set(sketch)) > 1 and 0 not in sketch
    with archive.writing() as writing:
        channel = writing.channel(HERE)
        remove(channel, channel.lines.by_nick("ana"), Settings().defaults)
        channel.revise(rewrite=True)
    upkeep.scrub(archive)
    assert b"quetzal" not in bytes_on_disk(archive.path)
    assert sketch not in bytes_on_disk(archive.path)


ANSWERED = [
    ("my laptop gets really hot and the fan never stops, what can I do?", "clean the vents"),
    ("how can I remove a package together with its settings?", "use apt purge"),
    ("how can I change the size of the login screen's font?", "edit greeter.conf"),
]


@pytest.mark.parametrize("refined", [True, False])
def test_similar_goes_by_meaning_and_says_nothing_when_nothing_is_close(
    archive, encoder, refined, monkeypatch
):
    monkeypatch.setattr("unbraid.archive.read.similar._SKETCHES_AT_ONCE", 1)
    for n, (question, answer) in enumerate(ANSWERED):
        rows = (f"asker{n} {question}", f"bo asker{n}: {answer}")
        store(archive, conversation(f"a{n}", *rows, start=NOON + n * DAY))
        Editor(archive, HERE, Settings().defaults, "op").settle(2 * n + 1, Status.ANSWERED)
    if refined:
        refine_all(archive, Settings(), [HERE], encoder)
    asked = ["why is this laptop overheating so noisily?", "how can I change my password?"]
    store(archive, apart(*asked, start=NOON + 9 * DAY))

    def similar(line, **options):
        with archive.reader("net", "#c", **options) as reader:
            return [hit.thread.id for hit in reader.similar(reader.thread(line))]

    assert similar(7) == [1]
    assert similar(8) == []
    assert similar(7, horizon=NOON + DAY) == []
    assert similar(7, settings=Settings(defaults=ChannelDefaults(refine=False))) == []


def test_meaning_ranks_but_never_stands_in_for_the_words(archive, encoder):
    texts = ["my wireless card finds no network driver", "the driver of the bus was rude"]
    store_apart(archive, apart(*texts, "wlan is broken here"))
    assert found(archive, "wifi driver") == texts[::-1]
    refine_all(archive, Settings(), [HERE], encoder)
    assert found(archive, "wifi driver") == texts


def test_a_thread_that_began_before_the_horizon_is_in_no_result(archive):
    rows = ("ana why is zork locked?", "bo ana: zork has #7, see https://x.org/locks")
    store(archive, conversation("a", *rows))
    for horizon, count in ((None, 1), (NOON + 5, 0)):
        with archive.reader("net", "#c", horizon=horizon) as reader:
            assert len(reader.links()) == count
            for text in ("zork", "from:bo", "since:1y"):
                assert reader.results(Query.parse(text, NOON)).total == count
