"""What becomes a line, and what never does."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.chat.harness import Scene
from unbraid.chat.line_filter import MAX_HELD

NOON = "@time=2020-05-01T12:00:00.000Z"
EARLIER = "@time=2020-05-01T11:00:00.000Z"
LATER = "@time=2020-05-01T12:30:00.250Z"


def test_every_kind_of_line_is_passed_on_under_the_configured_spelling():
    scene = Scene("#C[x]").enter("#c{X}")
    scene.feed(
        ":cy!u@secret.example JOIN #c{x}",
        ":cy!u@secret.example PRIVMSG #C{x} :hi",
        ":cy!u@secret.example PRIVMSG #c[x] :\x01ACTION waves\x01",
        ":cy!u@secret.example NOTICE #c[x] :psst",
        ":cy!u@secret.example TOPIC #c[x] :news",
        ":cy!u@secret.example NICK di",
        ":di!u@secret.example MODE #c[x] +o ana",
        ":di!u@secret.example KICK #c[x] bob :out",
        ":ana!u@secret.example PART #c[x]",
        ":di!u@secret.example QUIT",
    )
    assert {channel for channel, *_ in scene.said} == {"#C[x]"}
    assert [row[1:] for row in scene.said] == [
        ("join", "cy", ""),
        ("message", "cy", "hi"),
        ("action", "cy", "waves"),
        ("notice", "cy", "psst"),
        ("topic", "cy", "news"),
        ("nick", "cy", "di"),
        ("mode", "di", "+o ana"),
        ("kick", "di", "out"),
        ("part", "ana", ""),
        ("quit", "di", ""),
    ]
    assert scene.lines[7].target == "bob"
    assert "secret" not in repr(scene.lines)


def test_an_ascii_server_keeps_brackets_and_braces_apart():
    scene = Scene("#c[", support="CASEMAPPING=ascii").enter("#c[")
    assert not scene.feed(":ana!u@h PRIVMSG #c{ :elsewhere").lines


def test_a_nick_with_a_dot_is_not_taken_for_a_server():
    assert Scene().enter().feed(":ana.b/slack!u@h PRIVMSG #c :hi").lines[0].nick == "ana.b/slack"


def test_text_is_kept_as_it_came():
    text = "a\x10rb \\a \x01inner\x01 \x0304red"
    assert Scene().enter().feed(f":ana!u@h PRIVMSG #c :{text}").lines[0].text == text


@pytest.mark.parametrize(
    "line",
    [
        ":ana!u@h PRIVMSG @#c :for operators",
        ":ana!u@h PRIVMSG +#c :for the voiced",
        ":ana!u@h PRIVMSG #other :not configured",
        ":ana!u@h PRIVMSG #c :\x01VERSION\x01",
        ":ana!u@h PRIVMSG bot :\x01VERSION\x01",
        ":ana!u@h NOTICE bot :!threads",
        ":ana!u@h PRIVMSG $*.test :to everyone",
        ":ana!u@h INVITE bot #other",
        ":bot!b@host PRIVMSG #c :an echo, which quotes people",
        ":bot!b@host NOTICE #c :an echo",
        ":bot!b@host JOIN #other",
        ":irc.test NOTICE #c :User cy!u@10.0.0.1 is KNOCKing",
    ],
)
def test_neither_recorded_nor_taken_for_a_private_message(line):
    scene = Scene().enter().feed(line)
    assert (scene.lines, scene.whispers) == ([], [])


def test_a_private_message_is_not_recorded():
    scene = Scene().enter().feed(":ana!u@h PRIVMSG BOT :threads")
    assert (scene.lines, [text for _, text in scene.whispers]) == ([], ["threads"])


def test_quits_and_nick_changes_go_to_each_channel_of_the_person():
    scene = Scene("#a", "#b", "#c").enter("#a").enter("#b", names="bob").enter("#c")
    scene.feed(":ana!u@h NICK ann", ":ann!u@h QUIT :bye")
    assert [row[:2] for row in scene.said] == [
        *[("#a", "nick"), ("#c", "nick")],
        *[("#a", "quit"), ("#c", "quit")],
    ]


def test_ignored_people_leave_no_line_but_their_modes_count():
    scene = Scene({"name": "#c", "ignore": ["*@spam"]}).enter()
    scene.feed(":x!u@spam JOIN #c", ":x!u@spam PRIVMSG #c :buy", ":x!u@spam MODE #c +i")
    scene.feed(":ana!u@h PRIVMSG #c :hi")
    assert [(line.nick, line.closed) for line in scene.lines] == [("", True), ("ana", True)]


@pytest.mark.parametrize(
    "text", ["<ana> hi", "<a\u200bna> hi", "<\x0304ana\x0f> hi", "[matrix] <@ana> hi"]
)
def test_a_relayed_line_is_credited_without_the_relays_account(text):
    scene = Scene({"name": "#c", "relays": ["bridge"]}, caps="account-tag").enter()
    [line] = scene.feed(f"@account=bridge :bridge!u@h PRIVMSG #c :{text}").lines
    assert (line.nick, line.text, line.relay, line.account) == ("ana", "hi", "bridge", None)
    assert not scene.person("ana").snapshot().wrote(line)


def test_only_a_relay_can_speak_for_others_and_not_for_the_ignored():
    scene = Scene({"name": "#c", "relays": ["bridge"], "ignore": ["troll"]}).enter()
    scene.feed(":bob!u@h PRIVMSG #c :<ana> hi", ":bridge!u@h PRIVMSG #c :<troll> hi")
    assert scene.said == [("#c", "message", "bob", "<ana> hi")]


class TestClosed:
    @pytest.mark.parametrize(
        ("close", "open_"), [("+i", "-i"), ("+k key", "-k key"), ("+v bob +k -i", "-v bob -k *")]
    )
    def test_it_runs_from_the_closing_line_up_to_the_opening_one(self, close, open_):
        say = ":ana!u@h PRIVMSG #c :hi"
        scene = Scene().enter().feed(say, f":ana!u@h MODE #c {close}", say)
        assert scene.shared_with("ana").closed
        scene.feed(f":ana!u@h MODE #c {open_}", say)
        assert [line.closed for line in scene.lines] == [False, True, True, False, False]

    @pytest.mark.parametrize(
        ("modes", "closed"), [("+nt", False), ("+lk 5 i", True), ("+l i", False)]
    )
    def test_first_lines_wait_for_the_modes(self, modes, closed):
        scene = Scene().enter(modes=None).feed(":ana!u@h PRIVMSG #c :hi")
        assert not scene.lines
        scene.feed(f":irc.test 324 bot #c {modes}")
        assert [(line.nick, line.closed) for line in scene.lines] == [
            ("bot", closed),
            ("ana", closed),
        ]

    def test_opening_while_lines_wait_does_not_expose_them(self):
        scene = Scene().enter(modes=None).feed(":ana!u@h PRIVMSG #c :hi", ":ana!u@h MODE #c -i")
        assert scene.feed(":irc.test 324 bot #c +nt").lines[1].closed

    def test_unknown_modes_hide_lines_and_grant_nothing(self):
        scene = Scene().enter(modes=None).feed(*[":ana!u@h PRIVMSG #c :hi"] * MAX_HELD)
        assert len(scene.lines) == MAX_HELD + 1
        assert all(line.closed for line in scene.lines)
        assert not scene.shared_with("ana").closed


class TestHistory:
    @pytest.mark.parametrize("kind", ["chathistory", "znc.in/playback"])
    def test_a_batch_is_replayed_at_its_own_time_and_changes_no_state(self, kind):
        scene = Scene().enter(tags=EARLIER)
        scene.feed(
            f":irc.test BATCH +r {kind} #c",
            "@batch=r :irc.test BATCH +inner draft/multiline #c",
            "@time=2020-05-01T10:00:00Z;batch=inner;msgid=m :ana!u@h PRIVMSG #c :!threads",
            "@time=2020-05-01T10:30:00Z;batch=r :ana!u@h MODE #c +o bob",
            f"{NOON};batch=r :ana!u@h PRIVMSG bot :forgetme",
            ":irc.test BATCH -r",
            f"{LATER} :ana!u@h PRIVMSG #c :now",
        )
        assert [(line.at, line.msgid, replayed) for _, line, replayed in scene.records] == [
            (1588327200, "m", True),
            (1588329000, None, True),
            (1588336200.25, None, False),
        ]
        assert not scene.shared_with("bob").is_operator
        assert not scene.whispers

    def test_a_netsplit_batch_is_live(self):
        scene = (
            Scene().enter().feed(":irc.test BATCH +n netsplit a b", "@batch=n :ana!u@h QUIT :a b")
        )
        assert scene.person("ana") is None

    @pytest.mark.parametrize("join_tags", [NOON, ""])
    def test_a_stamp_from_before_our_join_is_history(self, join_tags):
        scene = Scene().enter(tags=join_tags)
        scene.feed(f"{EARLIER} :ana!u@h PRIVMSG #c :old", f"{EARLIER} :ana!u@h PRIVMSG bot :old")
        scene.feed(f"{EARLIER} :bot_!b@host PRIVMSG #c :an old reply of ours")
        [(_, line, replayed)] = scene.records
        assert replayed and not scene.whispers
        assert not scene.person("ana").snapshot().wrote(line)

    def test_history_of_a_channel_last_seen_closed_stays_closed(self):
        scene = Scene(last_closed={"#c"}).enter(modes=None)
        scene.feed(f"{EARLIER} :ana!u@h PRIVMSG #c :old", ":irc.test 324 bot #c +nt")
        assert [line.closed for line in scene.lines] == [False, True]

    def test_without_stamps_what_precedes_the_modes_of_a_history_channel_is_dropped(self):
        scene = Scene().enter(modes=None).feed(":ana!u@h PRIVMSG #c :!threads")
        scene.feed(":irc.test 324 bot #c +Hnt 50:1d", ":ana!u@h PRIVMSG #c :live")
        assert [line.text for line in scene.lines] == ["", "live"]

    def test_without_stamps_a_bouncers_marked_buffer_is_dropped(self):
        scene = Scene().enter()
        scene.feed(
            ":***!znc@znc.in PRIVMSG #c :Buffer Playback...",
            ":ana!u@h PRIVMSG #c :[11:00:00] !threads",
            ":***!znc@znc.in PRIVMSG #c :Playback Complete.",
            ":ana!u@h PRIVMSG #c :live",
        )
        assert [line.text for line in scene.lines] == ["live"]

    @pytest.mark.parametrize("stamp", ["9999-01-01T00:00:00Z", "0001-01-01T00:00:00Z", "soon", ""])
    def test_a_senseless_stamp_gives_way_to_our_clock(self, stamp):
        start = time.time()
        [line] = Scene().enter().feed(f"@time={stamp} :ana!u@h PRIVMSG #c :hi").lines
        assert start <= line.at <= time.time() + 0.001


WORDS = st.sampled_from(["#c", "@#c", "bot", "ana", "+o", "-k", "+x", "*", "", ":", "ACK", "642"])
COMMANDS = "PRIVMSG JOIN PART KICK QUIT NICK TOPIC MODE ACCOUNT BATCH CAP 001 005 324 353 354 421"
COMMANDS += " 004 366 RENAME FAIL"
EVENTS = st.builds(
    lambda source, command, words: f":{source} {command} {' '.join(words)}",
    st.sampled_from(["bot!b@h", "ana!u@h", "bob", "irc.test", ""]),
    st.sampled_from(COMMANDS.split()),
    st.lists(WORDS, max_size=4),
)


@given(st.lists(EVENTS, min_size=100, max_size=100))
def test_no_sequence_of_events_raises_or_disorders_time(events):
    times = [line.at for line in Scene().enter().feed(*events).lines]
    assert times == sorted(times)
