"""Finding logs, and what their paths say."""

import os
from datetime import date
from pathlib import Path

import pytest

from tests.logs.samples import read, write
from unbraid.logs import STDIN, find_logs
from unbraid.logs.paths import channel_in, date_in, network_in

DAY = date(2016, 6, 2)


@pytest.mark.parametrize(
    ("path", "network", "channel", "day"),
    [
        ("weechat/logs/irc.libera.#node.js.weechatlog", "libera", "#node.js", None),
        ("irclogs/libera/##c++.log.2.gz", "libera", "##c++", None),
        ("irclogs/2016/libera/#python3.11.log", "libera", "#python3.11", None),
        ("#summit-2016.log", None, "#summit-2016", None),
        ("#orbit.2016-06.log", None, "#orbit", None),
        ("irclogs/2016/#orbit.log", None, "#orbit", None),
        ("users/ana/networks/libera/moddata/log/#orbit/2016-06-02.log", "libera", "#orbit", DAY),
        (".znc/moddata/log/ana/libera/#orbit/2016-06-02.log", "libera", "#orbit", DAY),
        ("#orbit_20160602.log.txt", None, "#orbit", DAY),
        ("ana_libera_#orbit_help_20160602.log", None, "#orbit_help", DAY),
        ("ChannelLogger/libera/#orbit/#orbit.2016-06-02.log", "libera", "#orbit", DAY),
        (".config/hexchat/logs/Libera.Chat/#orbit.log", "Libera.Chat", "#orbit", None),
        ("xchatlogs/OFTC-#orbit.log", "OFTC", "#orbit", None),
        ("mIRC/logs/#orbit.EFnet.20160602.log", "EFnet", "#orbit", DAY),
        ("Libera (4F2A1)/Channels/#orbit/2016-06-02.txt", "Libera", "#orbit", DAY),
        ("logs/ana/libera-a-1f2e-4d3c-8b7a-0123456789ab/#orbit.log", "libera", "#orbit", None),
        ("irclogs.ubuntu.com/2016/06/02/%23ubuntu.txt", None, "#ubuntu", DAY),
        ("#orbit/2016/06/02.log", None, "#orbit", DAY),
        ("logs/orbit.log.02Jun2016", None, None, DAY),
        ("meetings/release.2016-06-02-15.08.log.txt", None, None, DAY),
        ("soju/logs/ana/libera/#orbit/2016-06-02.log", "libera", "#orbit", DAY),
        (
            "logs/irc/ana@irc.example/#orbit.chat/2016-06-02.160000.txt",
            "irc.example",
            "#orbit",
            DAY,
        ),
        ("konversation/logs/libera_#orbit.log", "libera", "#orbit", None),
        ("Colloquy Transcripts/libera/#orbit 6-2-16.colloquyTranscript", "libera", "#orbit", None),
        ("irclogs.ubuntu.com/2016/06/02/%23ubuntu.html", None, "#ubuntu", DAY),
        ("logs/old/ana.log", None, None, None),
        ("logs/20161399.log", None, None, None),
    ],
)
def test_a_path_gives_what_it_holds(path, network, channel, day):
    path = Path("/home/ana", path)
    assert (network_in(path), channel_in(path), date_in(path)) == (network, channel, day)


def test_the_content_names_the_channel_better_than_the_path(tmp_path):
    rows = ["10:00 -!- ana [~a@host] has joined #a/b", "10:00 <ana> ana has joined #other"]
    assert read(write(tmp_path / "#a_b.log", *rows))[0].channel == "#a/b"


def test_a_folder_gives_its_files_oldest_first(tmp_path):
    names = [
        *("a/#c.log.10.gz", "a/#c.log.2.gz", "a/#c.log.1", "a/#c.log"),
        *("b/c.log.31Dec2016", "b/c.log.01Jan2017", "b/c.log"),
    ]
    for name in [*names, "a/.DS_Store", ".git/HEAD"]:
        write(tmp_path / name)
    os.mkfifo(tmp_path / "a/in")
    assert list(find_logs([tmp_path, STDIN])) == [*(tmp_path / name for name in names), STDIN]
