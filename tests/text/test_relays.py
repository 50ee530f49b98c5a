"""Bridges' forms. The chat is invented."""

import pytest

from unbraid.model import Line
from unbraid.text.relays import credit_speaker, readings


@pytest.mark.parametrize("network", ["", "[matrix] ", "\x0303[Discord]\x03 "])
@pytest.mark.parametrize("form", ["<{}> ", "<{}>: ", "[{}] ", "({}) ", "{}: "])
@pytest.mark.parametrize("nick", ["zed", "z\u200bed", "\x0304zed\x0f", "@zed", "\u200bzed\u200b"])
def test_every_form_is_credited(network, form, nick):
    line = Line(1, 0, "bridge", f"{network}{form.format(nick)}ana: hi", account="bridge")
    assert credit_speaker(line) == Line(
        1, 0, "zed", "ana: hi", relay="bridge", relayed_as=line.text
    )


@pytest.mark.parametrize(
    "text", ["reconnected", "https://example.org is up", "<zed>", "<@> hi", ""]
)
def test_the_relays_own_line_stays_its_own(text):
    assert credit_speaker(line := Line(1, 0, "bridge", text)) == line


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[zed] [nolog] psst", [("zed", "[nolog] psst"), ("nolog", "psst")]),
        ("[ours] zed: hi", [("ours", "zed: hi"), ("zed", "hi")]),
        ("[ours] <Zed Ash> hi", [("Zed_Ash", "hi"), ("ours", "<Zed Ash> hi")]),
        ("<zed> \U0001f469\u200d\U0001f4bb", [("zed", "\U0001f469\u200d\U0001f4bb")]),
    ],
)
def test_readings(text, expected):
    assert [(each.nick, each.text) for each in readings(text)] == expected
