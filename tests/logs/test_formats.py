"""Each format's rows, and telling the formats apart. The chat is invented."""

from datetime import date

import pytest

from tests.logs.samples import CLIENTS, read, utc, write
from unbraid.errors import UnbraidError
from unbraid.logs import NotALog

ASKS = ("message", "ana", "does it build?")
CHECKS = ("action", "ana", "checks")
JOINS = ("join", "ana", "")
LEAVES = ("part", "ana", "bye (really)")
QUITS = ("quit", "ana", "Ping timeout")
RENAMED = ("nick", "ana", "ana_")
KICKS = ("kick", "ana", "spam", "bruno")
RETITLES = ("topic", "ana", "2.4 is out")
OPS = ("mode", "ana", "+o bruno")
KEYS = ("mode", "ana", "+k sesame")
UNKEYS = ("mode", "ana", "-k")
CLOSES = ("mode", "ana", "+i")
OPENS = ("mode", "ana", "-i")
IS_CLOSED = ("mode", "", "+int")
NOTIFIES = ("notice", "ana", "mind the gap")

# Each format's stamp, and its rows with what they mean. None marks the client's own remarks.
LOGS = {
    "irssi": (
        "09:12 ",
        {
            "<       ana> does it build?": ASKS,
            "<@ana:#orbit> does it build?": ASKS,
            "             ana checks": CHECKS,
            "-!- ana [~a@host] has joined #orbit": JOINS,
            "ana has joined #orbit": JOINS,
            "ana has quit [Ping timeout]": QUITS,
            "-!- ServerMode/#orbit [+o bruno] by ana": OPS,
            "-!- Topic unset by ana on #orbit": ("topic", "ana", ""),
            "-!- Netsplit a.example <-> b.example quits: ana, bruno": None,
            "[Users #orbit]": None,
            "-ana(~a@host)- for you alone": None,
            "-ana:@#orbit- for operators alone": None,
            "<boss:@#orbit> for operators alone": None,
            "<@boss:+#orbit> for the voiced alone": None,
            " * boss:@#orbit waves to operators alone": None,
            "-irc.example.net- for you alone": None,
            "[notice(ana)] from you alone": None,
            " * ana:#orbit checks": CHECKS,
            "<@    ana> does it build?": ASKS,
            "< ana    > does it build?": ASKS,
            "      ana| does it build?": ASKS,
            "::: ana [~a@host] has joined #orbit": JOINS,
            "-!- mode/#orbit [+o bruno] by ana, cleo": OPS,
            "-!- mode/#orbit [+int]": IS_CLOSED,
            "-!- mode/#orbit [+nt]": None,
        },
    ),
    "WeeChat": (
        "2019-08-17 10:23:18\t",
        {
            "bridge_bot\t<bruno>: yes": ("message", "bridge_bot", "<bruno>: yes"),
            "\x1b[36mana\x1b[0m\tdoes it build?": ASKS,
            "ana\t": ("message", "ana", ""),
            "-->\tana [ana] (Ana A) (~a@host) has joined #orbit": JOINS,
            "--\tNotice(ana) -> #orbit: mind the gap": NOTIFIES,
            "--\tNotice(boss) -> @#orbit: for operators alone": None,
            "--\tMsg(boss) -> +#orbit: for the voiced alone": None,
            " *\tAction -> @#orbit: boss waves to operators alone": None,
            "--\tPvNotice(boss): for you alone": None,
            "--\tMode #orbit [+i] par ana": CLOSES,
            "--\tMode #orbit [+int]": IS_CLOSED,
            "--\tana is back on server": None,
            "\t****  End of log  ****": None,
        },
    ),
    "ZNC": (
        "[00:24:53] ",
        {
            "*** Joins: ana (~a@2001:db8::1)": JOINS,
            "*** Quits: ana (~b@ ) (Ping timeout)": QUITS,
            "* ana is now known as tired": ("action", "ana", "is now known as tired"),
            "*** ana!~a@host sets mode: +i": CLOSES,
            "-NickServ- for you alone": None,
            "-card.example.net- *** Found your hostname": None,
            "* ana has quit (smoking)": ("action", "ana", "has quit (smoking)"),
        },
    ),
    "Limnoria": (
        "2019-03-08T00:41:02  ",
        {
            "*** ana has joined #orbit": JOINS,
            "*** ana has quit IRC": ("quit", "ana", ""),
            "*** bruno was kicked by ana": ("kick", "ana", "", "bruno"),
            "*** ana is now away: lunch": None,
            "<ana> -= THIS MESSAGE NOT LOGGED =-": None,
        },
    ),
    "eggdrop": (
        "[09:12] ",
        {
            "ana (~a@host) got netsplit.": ("quit", "ana", ""),
            "ana (~a@host) returned to #orbit.": JOINS,
        },
    ),
    "The Lounge": (
        "[2024-01-01T10:00:05.000Z] ",
        {
            "<@ana> does it build?": ASKS,
            "* @ana checks": CHECKS,
            "-ana- mind the gap": NOTIFIES,
            "*** ana (~a@host) joined": JOINS,
            "*** ana (~a@host) left (bye (really))": LEAVES,
            "*** ana (~a@host) quit (Ping timeout)": QUITS,
            "*** ana changed nick to ana_": RENAMED,
            "*** bruno was kicked by ana (spam)": KICKS,
            "*** ana changed topic to '2.4 is out'": RETITLES,
            "*** ana set mode +o bruno": OPS,
            "*** ana changed host to 'a@host'": None,
        },
    ),
    "HexChat": (
        "Dec 31 21:11:58 ",
        {
            "<ana>\tdoes it build?": ASKS,
            "*\tana checks": CHECKS,
            "-ana/#orbit-\tmind the gap": NOTIFIES,
            "-ana-\tfor you alone": None,
            "*\tNow talking on #orbit": None,
            "*\tTopic for #orbit set by ana!~a@host (Mon Dec 31 21:00:00 2011)": None,
            "*\tana (~a@host) has joined": JOINS,
            "-->\tana (~a@host) has joined #orbit": JOINS,
            "*\tana (~a@host) has left #orbit (bye (really))": LEAVES,
            "*\tana has quit (Ping timeout)": QUITS,
            "*\tana is now known as ana_": RENAMED,
            "*\tana has kicked bruno from #orbit (spam)": KICKS,
            "*\tana has changed the topic to: 2.4 is out": RETITLES,
            "*\tana gives channel operator status to bruno": OPS,
            "*\tana sets channel keyword to sesame": KEYS,
            "*\tana removes channel keyword": UNKEYS,
            "*\tana sets mode +i on #orbit": CLOSES,
            "---\tana sets mode -i #orbit": OPENS,
            "*\tana sets modes [#orbit +k sesame]": KEYS,
            "*\tChannel #orbit modes: +int": IS_CLOSED,
            "*\tReceived a CTCP VERSION from ana": None,
            "*\tana sets mode +i on ana": None,
            "*\tFound your IP: [192.0.2.7]": None,
            "---\tana enables invite-only channel status": CLOSES,
            "*ana*\tfor you alone": None,
        },
    ),
    "mIRC": (
        "\x0301[19:37] ",
        {
            "<@ana> does it build?": ASKS,
            "<\x0304ana\x03> does it build?": ASKS,
            "* @ana checks": CHECKS,
            "-ana:#orbit- mind the gap": NOTIFIES,
            "-ana- for you alone": None,
            "* Now talking in #orbit": None,
            "* Topic is 'hello'": None,
            "* ana (~a@host) has joined #orbit": JOINS,
            "* ana (~a@host) has left #orbit (bye (really))": LEAVES,
            "* @ana (~a@host) Quit (Ping timeout)": QUITS,
            "* ana is now known as ana_": RENAMED,
            "* bruno was kicked by ana (spam)": KICKS,
            "* ana changes topic to '2.4 is out'": RETITLES,
            "* ana sets mode: +o bruno": OPS,
        },
    ),
    "Textual": (
        "[2021-04-22T10:01:04+0200] ",
        {
            "<ana> does it build?": ASKS,
            "• ana: checks": CHECKS,
            "ana (~a@host) joined the channel": JOINS,
            "ana (~a@host) left the channel (bye (really))": LEAVES,
            "ana (~a@host) left IRC (Ping timeout)": QUITS,
            "ana is now known as ana_": RENAMED,
            "ana kicked bruno from the channel (spam)": KICKS,
            "ana changed the topic to 2.4 is out": RETITLES,
            "ana sets mode +o bruno": OPS,
            "Topic is hello": None,
        },
    ),
    "IRCCloud": (
        "[2017-08-25 00:41:33] ",
        {
            "<ana> does it build?": ASKS,
            "<ana>\xa0does it build?": ASKS,
            "— ana checks": CHECKS,
            "→ ana joined (~a@host)": JOINS,
            "← ana left (~a@host): bye (really)": LEAVES,
            "⇐ ana quit (~a@host): Ping timeout": QUITS,
            "* ana → ana_": RENAMED,
            "* ana set +o bruno": OPS,
            "* ana set the topic to 2.4 is out": RETITLES,
            "* Channel mode is +int": IS_CLOSED,
            "* Socket closed": None,
        },
    ),
    "botbot.me": (
        "2015-04-21T07:02:29 ",
        {"* ana joined the channel": JOINS, "* ana has quit": ("quit", "ana", "")},
    ),
    "irclogs.ubuntu.com": (
        "",
        {
            "=== ana [n=a@host]  has joined #orbit": JOINS,
            "[12:59] <ana> does it build?": ASKS,
            "[12:59] <an[a] x> hi": ("message", "an[a]x", "hi"),
            "[12:59]  * ana checks": CHECKS,
            "=== ana checks": CHECKS,
            "=== an[a] x [n=a@host]  has joined #orbit": ("join", "an[a]x", ""),
            '=== ana [n=a@host]  has left #orbit ["bye (really)"] ': LEAVES,
            "=== ana left the room (quit: Ping timeout).": QUITS,
            "=== ana is now known as ana_": RENAMED,
            "=== bruno was kicked off #orbit by ana (spam)": KICKS,
            "=== ..[topic/#orbit:ana] : 2.4 is out": RETITLES,
            "=== mode/#orbit mode (+o bruno ) by ana": OPS,
            "=== mode/#orbit [+o bruno]  by ana": OPS,
        },
    ),
    "ircII": (
        "[09:12] ",
        {
            "*** ana (~a@host) has joined channel #orbit": JOINS,
            "*** ana has left channel #orbit (bye (really))": LEAVES,
            "*** Signoff: ana (Ping timeout)": QUITS,
            "*** bruno has been kicked off channel #orbit by ana (spam)": KICKS,
            "*** ana has changed the topic on channel #orbit to 2.4 is out": RETITLES,
            '*** Mode change "+o bruno" on channel #orbit by ana': OPS,
            "*** Users on #orbit: @ana bruno": None,
        },
    ),
    "Pidgin": (
        "(04:01:00 PM) ",
        {
            "ana: does it build?": ASKS,
            "***ana checks": CHECKS,
            "ana: (notice) mind the gap": NOTIFIES,
            "ChanServ: (notice) for you alone": None,
            "ana [~a@host] entered the room.": JOINS,
            "ana left the room (bye (really)).": LEAVES,
            "ana left the room (quit: Ping timeout).": QUITS,
            "ana is now known as ana_": RENAMED,
            "bruno left the room (Kicked by ana (spam)).": KICKS,
            "ana has changed the topic to: 2.4 is out": RETITLES,
            "mode (+o bruno) by ana": OPS,
            "mode (-i ) by ana": OPENS,
            "The topic for #orbit is: hello": None,
        },
    ),
    "Konversation": (
        "[Wednesday, May 1, 2024] [4:01:00 PM] ",
        {
            "<ana>\tdoes it build?": ASKS,
            "\t * ana checks": CHECKS,
            "Notice\t-ana to #orbit- mind the gap": NOTIFIES,
            "Notice\t-ana to @#orbit- for operators alone": None,
            "Notice\t-ana- for you alone": None,
            "Join\tYou (~me@host) have joined the channel #orbit.": None,
            "Join\tana (~a@host) has joined this channel.": JOINS,
            "Part\tana (~a@host) has left this channel (bye (really)).": LEAVES,
            "Quit\tana (~a@host) has left this server (Ping timeout).": QUITS,
            "Nick\tana is now known as ana_.": RENAMED,
            "Kick\tbruno has been kicked from the channel by ana (spam).": KICKS,
            'Topic\tana sets the channel topic to "2.4 is out".': RETITLES,
            "Mode\tana gives channel operator privileges to bruno.": OPS,
            "Mode\tana sets the channel key to 'sesame'.": KEYS,
            "Mode\tana removes the channel key.": UNKEYS,
            "Mode\tana sets the channel mode to 'invite only'.": CLOSES,
            "Mode\tYou remove the 'invite only' mode from the channel.": ("mode", "", "-i"),
            "Mode\tChannel modes: topic protection, invite only": ("mode", "", "+i"),
            "Mode\tChannel modes: topic protection": None,
        },
    ),
    "Colloquy": (
        "[3:48pm] ",
        {
            "ana: does it build?": ASKS,
            "• ana checks": CHECKS,
            "ana joined the chat room.": JOINS,
            "ana left the chat room. (bye (really))": LEAVES,
            "ana is now known as ana_.": RENAMED,
            "bruno was kicked from the chat room by ana. (spam)": KICKS,
            'ana changed the topic to "2.4 is out".': RETITLES,
            'ana changed this room to require a password of "sesame".': KEYS,
            "ana changed this room to no longer require a password.": UNKEYS,
            "ana made this room invite only.": CLOSES,
            "ana made this room no longer invite only.": OPENS,
        },
    ),
    "Quassel": (
        "[09:12:03] ",
        {
            "<ana> does it build?": ASKS,
            "-*- ana checks": CHECKS,
            "[ana] perhaps for you alone": None,
            "--> ana (~a@host) has joined #orbit": JOINS,
            "<-- ana (~a@host) has left #orbit (bye (really))": LEAVES,
            "<-- ana (~a@host) has quit (Ping timeout)": QUITS,
            "<-> ana is now known as ana_": RENAMED,
            "<-* ana has kicked bruno from #orbit (spam)": KICKS,
            '* ana has changed topic for #orbit to: "2.4 is out"': RETITLES,
            "*** Mode #orbit +o bruno by ana": OPS,
            "- {Day changed to Thursday, 2 May 2024}": None,
        },
    ),
    "dircproxy": (
        "[01 May 09:01] ",
        {
            "<ana!n=a@2001:db8::1> +does it build?": ASKS,
            "<ana!n=a@host> --1": ("message", "ana", "-1"),
            "<ana> does it build?": ASKS,
            "[ana!n=a@host] -ACTION checks": CHECKS,
            "-ana!n=a@host- +mind the gap": NOTIFIES,
            "--> ana (n=a@host) joined the channel": JOINS,
            "-irc.example.net- ana (n=a@host) quit from IRC: Ping timeout": QUITS,
            "*** ana (n=a@host) changed nickname to ana_": RENAMED,
            "*** bruno kicked off by ana (n=a@host): spam": KICKS,
            "*** ana (n=a@host) changed topic: 2.4 is out": RETITLES,
            "*** ana (n=a@host) changed mode: +o bruno": OPS,
            "-dircproxy- You disconnected": None,
        },
    ),
    "soju": (
        "[09:12:03] ",
        {
            "@+draft/reply=1 :ana!a@host PRIVMSG #orbit :does it build?": ASKS,
            "@+draft/reply=1 :ana!a@host PRIVMSG #orbit :\x01ACTION checks\x01": CHECKS,
        },
    ),
    "colabti": ("[09:12] ", {"*** ana joined": JOINS, "*** ana left": ("part", "ana", "")}),
    "plain": ("18:06:16 ", {"<ana> #topic Releases": ("message", "ana", "#topic Releases")}),
}


def meaning(line):
    return (line.kind, line.nick, line.text, *filter(None, [line.target]))


@pytest.mark.parametrize("name", LOGS)
def test_a_format_is_recognised_and_read(tmp_path, name):
    stamp, rows = LOGS[name]
    log, lines = read(write(tmp_path / "log", *(stamp + row for row in rows)))
    assert log.tally.first_unread is None
    assert [meaning(line) for line in lines] == list(filter(None, rows.values()))
    assert log.format == name


@pytest.mark.parametrize(
    ("rows", "time"),
    [
        (["--- Day changed 六  8月 18 2012", "09:12 <ana> "], "2012-08-18 09:12:00"),
        (["--- Log opened sam. août 18 09:00:00 2012", "09:12 <ana> "], "2012-08-18 09:12:00"),
        (["--- Day changed Mo Mär 02 2026", "09:12 <ana> "], "2026-03-02 09:12:00"),
        (["[20110820T091304+0800]< ana> "], "2011-08-20 01:13:04"),
        (["2019-03-08T00:41:02  <ana> "], "2019-03-08 00:41:02"),
        (
            ["Session Start: Mon Dec 29 19:37:51 2014", "\x0301[19:37] <ana> "],
            "2014-12-29 19:37:00",
        ),
        (
            ["**** BEGIN LOGGING AT Sat Dec 31 21:11:55 2011", "", "Jan 01 00:11:58 <ana>\t"],
            "2012-01-01 00:11:58",
        ),
        (["[2021-04-22T10:01:04+0200] <ana> "], "2021-04-22 08:01:04"),
        (["[2021-04-22T10:01:04-03:30] <ana> "], "2021-04-22 13:31:04"),
        (["[2024-01-01T10:00:05.000Z] <@ana> "], "2024-01-01 10:00:05"),
        (["2020-05-02 10:00 <ana> "], "2020-05-02 10:00:00"),
        (["[02.05.2020 10:00] <ana> "], "2020-05-02 10:00:00"),
        (["[2020/05/02 12:30 AM] <ana> "], "2020-05-02 00:30:00"),
        (["(9:05:01 PM) <ana> "], "1999-09-09 21:05:01"),
        (["[Mittwoch, 1. Mai 2024] [16:01:00] <ana> "], "2024-05-01 16:01:00"),
        (["[Wed May 1 2024] [4:01:00 PM CEST] <ana> "], "2024-05-01 16:01:00"),
        (["[2024-05-01] [16:01:00] <ana> "], "2024-05-01 16:01:00"),
        (["[01-May-2024 16:01] <ana> "], "2024-05-01 16:01:00"),
        (["[10 Sep 16:01] <ana> "], "1999-09-10 16:01:00"),
        (["[13/05/2024 16:01] <ana> "], "2024-05-13 16:01:00"),
        (["[5/13/24, 4:01 PM] <ana> "], "2024-05-13 16:01:00"),
        (
            [
                "Conversation with #orbit at Wed 01 May 2024 11:00:00 PM UTC on a@host (irc)",
                "(05/02/2024 12:00:01 AM) ana: ",
            ],
            "2024-05-02 00:00:01",
        ),
        (["1798774771 <ana> "], "2027-01-01 03:39:31"),
    ],
)
def test_a_stamp_gives_its_time(tmp_path, rows, time):
    path = write(tmp_path / "log", *rows[:-1], rows[-1] + "does it build?")
    _, [line] = read(path, day=date(1999, 9, 9))
    assert (utc(line), meaning(line)) == (time, ASKS)


def test_events_are_read_even_if_the_first_rows_showed_none(tmp_path):
    talk = ["[10:00:00] <ana> hi"] * 2500
    log, lines = read(write(tmp_path / "log", *talk, "[10:00:01] *** Joins: ana (~a@host)"))
    assert (log.format, meaning(lines[-1])) == ("plain", JOINS)


@pytest.mark.parametrize("client", ["HexChat", "mIRC", "botbot.me"])
def test_a_late_starred_join_is_no_action_that_shows_a_host(tmp_path, client):
    stamp, rows = LOGS[client]
    join = next(row for row in rows if rows[row] == JOINS)
    _, lines = read(write(tmp_path / "log", *[f"{stamp}<ana> hi"] * 400, stamp + join))
    assert meaning(lines[-1]) == JOINS


@pytest.mark.parametrize(
    "rows",
    [
        ["Dear Ana,", "", "it builds."],
        ["=== Chapter one", "=== Chapter two"],
        ["[10:00:00] INFO: started", "[10:00:01] WARNING: slow", "[10:00:02] ERROR: stopped"],
        ["<!DOCTYPE html>", "<html><body><h1>Logs</h1>", "<a href='1.html'>2024-05-01</a>"],
        ["Dec 31 21:11:58 host sshd[1]: Connection closed"] * 3,
        ["10:00:00    INFO started", "10:00:01    INFO stopped"],
        ["Notes"] * 20 + ["[10:00] <ana> a quotation"],
        ['{"kind": "message", "nick": "ana", "text": "[10:00] <ana> hi"}'],
    ],
)
def test_other_text_is_no_log(tmp_path, rows):
    with pytest.raises(NotALog, match=r"notes\.txt is not an IRC log"):
        read(write(tmp_path / "notes.txt", *rows))


@pytest.mark.parametrize(
    "event",
    [
        "10:00 -!- ana [~a@host] hat #orbit betreten",
        "10:00 * ana (~a@hos",
        "=== ana [n=a@hos",
        "10:00 * ana joined #orbit (~a@host)",
        "10:00 * ana joined #orbit",
        "10:00 * Betritt: ana",
        "10:00 * ¦ ana went away",
        "10:00       ana » a message in an unknown theme",
        "10:00       ana: a message in an unknown theme",
    ],
)
def test_an_unknown_or_cut_event_is_unread_and_not_talk(tmp_path, event):
    rows = ["10:00 <ana> hi", event]
    log, lines = read(write(tmp_path / "log", *rows))
    assert (len(lines), log.tally.first_unread) == (1, (2, rows[1]))


@pytest.mark.parametrize(
    ("client", "row"), [("irssi", "-!- Modus/#orbit [+i] von ana"), ("HexChat", "---\tana ist weg")]
)
def test_a_clients_own_mark_does_not_pass_for_a_private_notice(tmp_path, client, row):
    stamp, rows = LOGS[client]
    log, _ = read(write(tmp_path / "log", *(stamp + each for each in [*rows, row])))
    assert log.tally.first_unread == (len(rows) + 1, stamp + row)


@pytest.mark.parametrize(
    "row",
    [
        "10:00 -irc.example.net:#orbit- User eve!e@a.example is KNOCKing",
        "[10:00:00] -irc.example- eve!e@a.example asks for an invitation",
        "2024-05-01 10:00:00\t--\tNotice(irc.example.net) -> #orbit: eve!e@a.example knocks",
    ],
)
def test_a_servers_notice_is_skipped(tmp_path, row):
    log, lines = read(write(tmp_path / "log", row))
    assert (lines, log.tally.skipped) == ([], 1)


def test_the_truth_file_is_no_log():
    with pytest.raises(NotALog):
        read(CLIENTS / "one-day/truth.jsonl")


def test_a_star_is_no_action_where_the_client_writes_actions_otherwise(tmp_path):
    rows = ["[10:00] → ana joined (~a@host)", "[10:00] <ana> hi", "[10:00] * ana went away"]
    log, lines = read(write(tmp_path / "log", *rows))
    assert (len(lines), log.tally.first_unread) == (2, (3, rows[2]))


def test_a_log_that_would_be_nearly_all_actions_is_refused(tmp_path):
    rows = ["10:00 <ana> hallo", *["10:00 * ana hat den Kanal betreten"] * 40]
    with pytest.raises(UnbraidError, match="theme or language that cannot be read"):
        read(write(tmp_path / "log", *rows))


def test_where_starred_events_are_in_another_language_no_starred_row_is_an_action(tmp_path):
    rows = [
        *(f"*\t{nick} (~a@host) hat #orbit betreten" for nick in ("ana", "bruno")),
        "*\tana setzt das Kanalpasswort auf sesame",
        "<bruno>\thallo",
    ]
    log, lines = read(write(tmp_path / "log", *(f"Mai 01 09:12:03 {row}" for row in rows)))
    assert ([line.text for line in lines], log.tally.unread) == (["hallo"], 3)
