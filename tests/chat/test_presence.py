"""Who is present after a break, what a bouncer replays, and what the time is."""

import time

import pytest

from tests.chat.bots import NICK, ask, network
from tests.chat.harness import Scene
from unbraid.chat import clock, reconnect
from unbraid.testing.server import wait_until

YEAR = 365 * 86_400
EARLIER = "@time=2020-05-01T11:00:00.000Z"
BREAKS = [
    ":bot!b@host JOIN #a",
    ":irc.test 001 bot :Welcome",
    ":*status!znc@znc.in PRIVMSG bot :Disconnected from IRC. Reconnecting...",
    ":BouncerServ!BouncerServ@BouncerServ NOTICE bot :disconnected from net: EOF",
]


def calls(scene, name):
    return [call[1].name for call in scene.calls if call[0] == name]


@pytest.mark.parametrize("sign", BREAKS)
def test_after_a_break_nobody_is_who_they_were_in_any_channel(sign):
    scene = Scene("#a", "#b").enter("#a").enter("#b")
    ana = scene.person("ana")
    scene.feed(sign, "353 bot = #a :bot ana")
    assert calls(scene, "lost") == ["#a", "#b"]
    assert ana.gone and scene.person("ana") is not ana
    assert scene.person("bob") is None


def test_somebody_with_a_bouncers_nick_makes_no_break():
    scene = Scene().enter().feed(":BouncerServ!u@host NOTICE bot :disconnected from net")
    assert calls(scene, "lost") == []


@pytest.mark.parametrize("names", ["ana @bot", "ana"])
def test_a_channel_that_was_only_thought_lost_is_found_by_its_names(names):
    scene = Scene("#a", "#b").enter("#a").enter("#b").feed(BREAKS[0])
    assert calls(scene, "doubts_presence") == ["#b"]
    scene.feed("353 bot = #b :cy", f"353 bot = #b :{names}", "366 bot #b :End")
    assert (
        bool(scene.session.membership.channel("#b")) == bool(scene.person("cy")) == ("bot" in names)
    )


@pytest.mark.parametrize("tags", ["", f"{EARLIER} "])
@pytest.mark.parametrize("source", ["*buffextras!buffextras@znc.in", "HistServ!HistServ@localhost"])
def test_what_a_bouncer_or_server_retells_is_not_chat(tags, source):
    line = f"{tags}:{source} PRIVMSG #c :ana!u@secret.example joined"
    scene = Scene().enter().feed(line, f":{source} PRIVMSG bot :help")
    assert (scene.lines, scene.whispers) == ([], [])


@pytest.mark.parametrize(
    "mode",
    [
        ":*buffextras!b@znc.in PRIVMSG #c :boss!u@secret.example set mode: {} ",
        ":*buffextras!b@znc.in PRIVMSG #c :\x02boss\x02!u@secret.example set mode: {}",
        ":boss!u@secret.example MODE #c {}",
    ],
)
@pytest.mark.parametrize("batch", ["", ";batch=r"])
@pytest.mark.parametrize(("ignore", "setter"), [([], "boss"), (["boss"], "")])
def test_replayed_modes_are_passed_on_and_change_nothing(mode, batch, ignore, setter):
    scene = Scene({"name": "#c", "ignore": ignore}).enter().feed("BATCH +r chathistory #c")
    replay = [mode.format("+i"), ":ana!u@h PRIVMSG #c :secret", mode.format("-i+o ana")]
    scene.feed(*(f"{EARLIER}{batch} {line}" for line in replay))
    assert [(line.kind, line.nick, line.text, replayed) for _, line, replayed in scene.records] == [
        ("mode", setter, "+i", True),
        ("message", "ana", "secret", True),
        ("mode", setter, "-i+o ana", True),
    ]
    assert not scene.shared_with("ana").is_operator


@pytest.mark.parametrize("restart", [False, True])
def test_an_opt_out_follows_a_change_of_nick_after_a_break(
    server, bot, person, monkeypatch, restart
):
    monkeypatch.setattr(reconnect, "FIRST_RETRY", 0.05)
    ana, bob = person(server.port, "ana", "#c"), person(server.port, "bob", "#c")
    bot.configure(network(server.port)).start().await_joins()
    ask(ana, NICK, "optout")
    if restart:
        bot.close()
        bot.start()
    else:
        server.drop(NICK)
    bot.await_joins(2)
    ana.do("NICK ann", "PRIVMSG #c :not for the log")
    ask(ana, NICK, "help")
    bob.do("NICK rob", "PRIVMSG #c :for the log")
    wait_until(lambda: bot.texts() == ["for the log"])


class TestClock:
    @pytest.fixture
    def shift(self, monkeypatch):
        real = time.time
        return lambda seconds: monkeypatch.setattr(time, "time", lambda: real() + seconds)

    @pytest.mark.parametrize("jump", [YEAR, -YEAR])
    def test_a_passing_jump_dates_no_line(self, shift, jump):
        scene, start = Scene().enter(), time.time()
        for seconds in (0, jump, 0):
            shift(seconds)
            scene.feed(":ana!u@h PRIVMSG #c :hi")
        assert [round((line.at - start) / 60) for line in scene.lines] == [0, 0, 0]

    def test_a_lasting_change_is_followed_both_ways(self, shift, monkeypatch):
        monkeypatch.setattr(clock, "SETTLED", 0)
        scene, start = Scene().enter(), time.time()
        for seconds in (YEAR, 0):
            shift(seconds)
            scene.feed(":ana!u@h PRIVMSG #c :hi")
        assert [round((line.at - start) / 60) for line in scene.lines] == [YEAR / 60, 0]

    def test_a_join_stamped_in_the_future_does_not_make_chat_history(self):
        scene = Scene().enter(tags="@time=2999-01-01T00:00:00Z")
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        [(_, _, replayed)] = scene.feed(f"@time={now} :ana!u@h PRIVMSG #c :hi").records
        assert not replayed


@pytest.mark.parametrize("ignore", [[], ["HistServ"], ["boss"]])
def test_a_mode_that_histserv_retells_stays_its_word(ignore):
    scene = Scene({"name": "#c", "ignore": ignore}).enter()
    for nick in ("HistServ", "BouncerServ"):
        scene.feed(f"{EARLIER} :{nick}!u@h PRIVMSG #c :boss set channel modes: -i")
    assert scene.said == [("#c", "mode", "HistServ", "-i")]
