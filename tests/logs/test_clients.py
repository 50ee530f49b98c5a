"""What six real clients logged gives the events that really happened."""

import json
from datetime import date, timedelta, timezone

import pytest

from tests.logs.samples import CLIENTS, read, rows_counted
from unbraid.logs import find_logs, read_lines
from unbraid.model import Kind
from unbraid.text.formatting import strip_formatting

ZONES = {
    "one-day": timezone(timedelta(0)),
    "over-midnight": timezone(-timedelta(hours=3, minutes=39, seconds=48)),
}
FORMAT_AND_NETWORK = {
    "eggdrop": ("eggdrop", None),
    "ii": ("ii", "127.0.0.1"),
    "irssi": ("irssi", "testnet"),
    "limnoria": ("Limnoria", "testnet"),
    "weechat": ("WeeChat", "testnet"),
    "znc": ("ZNC", "testnet"),
}


def as_recorded(events, client):
    for event in events:
        if client in ("irssi", "limnoria", "weechat"):
            event["text"] = strip_formatting(event["text"])
        if client == "limnoria" and event["text"].startswith("[nolog]"):
            continue
        if client == "ii":
            if event["kind"] in ("quit", "nick"):
                continue
            event |= {"notice": {"nick": ""}, "part": {"text": ""}}.get(event["kind"], {})
        yield event


@pytest.mark.parametrize("client", FORMAT_AND_NETWORK)
@pytest.mark.parametrize("recording", ZONES)
def test_a_clients_log_gives_the_true_events(recording, client):
    truth = (CLIENTS / recording / "truth.jsonl").read_bytes().splitlines()
    events = list(as_recorded(map(json.loads, truth), client))
    day = date(2027, 1, 1) if (recording, client) == ("one-day", "eggdrop") else None
    lines = []
    for path in find_logs([CLIENTS / recording / client]):
        log, found = read(path, zone=ZONES[recording], day=day, need_date=True)
        assert (log.format, log.network) == FORMAT_AND_NETWORK[client]
        assert log.channel == "#orbit-help"
        assert log.tally.unread == 0
        assert rows_counted(log) == path.read_bytes().count(b"\n")
        lines += [line for line in found if not line.nick.startswith("log_")]

    assert [(line.kind, line.nick, line.text, line.target) for line in lines] == [
        (event["kind"], event["nick"], event["text"], event.get("target")) for event in events
    ]
    precision = 60 if client == "irssi" else 1.1
    for line, event in zip(lines, events, strict=True):
        assert line.at == pytest.approx(event["utc"], abs=precision)


def test_every_row_of_the_corpus_is_a_line(corpus):
    paths = sorted(corpus.glob("*/*.log"))
    assert len(paths) > 700
    for path in paths:
        lines = list(read_lines(path))
        assert [line.id for line in lines] == list(range(1, path.read_bytes().count(b"\n") + 1))
        assert not [line for line in lines if line.kind is Kind.ACTION and "]  has " in line.text]
