"""No closed line is public while an import runs, or after one was stopped."""

import pytest

from tests.archive.invented import sql
from unbraid.ingest.imports import importer
from unbraid.ingest.imports.importer import Importer
from unbraid.logs import Log
from unbraid.logs.source import open_source

OPEN = "SELECT text FROM channel_lines WHERE kind = 'message' AND NOT closed"
SCRIPTS = {
    "secret secret secret | secret -k b": "b",
    "a a +i | secret secret -i b b": "a a b b",
    "secret secret | +i secret -i secret secret -k b": "b",
}


def write(folder, script, by_day):
    """Each day's lines have one stamp, so that only their order tells them apart."""
    (folder := folder / "net" / "#c").mkdir(parents=True)
    for day, words in enumerate(script.split("|"), 1):
        with (folder / f"2024-03-0{day if by_day else 1}.log").open("a") as log:
            for word in words.split():
                row = f"*** boss sets mode: {word}" if word[0] in "+-" else f"<ana> {word}"
                log.write(f"[1{day}:00:00] {row}\n")
    return folder


@pytest.mark.parametrize("way", ["one file", "by day", "piped"])
@pytest.mark.parametrize("script", SCRIPTS)
def test_a_later_batch_or_file_closes_lines_from_the_start(
    terminal, tmp_path, monkeypatch, script, way
):
    folder, add, stops = write(tmp_path, script, way == "by day"), Importer.add, [True]
    words, piped = [folder], None
    if way == "piped":
        words = ["-", "--channel", "#c", "--date", "2024-03-01"]
        piped = (folder / "2024-03-01.log").read_text()

    def watched(*arguments):
        add(*arguments)
        assert ("secret",) not in sql(terminal.archive, OPEN)
        if stops and stops.pop():
            raise KeyboardInterrupt

    monkeypatch.setattr(importer, "BATCH", 2)
    monkeypatch.setattr(Importer, "add", watched)
    terminal.run("import", *words, input=piped, fails=True)
    terminal.run("retag")
    assert ("secret",) not in sql(terminal.archive, OPEN)
    terminal.run("import", *words, input=piped)
    assert " ".join(text for (text,) in sql(terminal.archive, OPEN)) == SCRIPTS[script]
    assert not sql(terminal.archive, "SELECT * FROM mode_marks WHERE sign LIKE 'foreseen%'")


@pytest.mark.parametrize(
    ("row", "may"),
    [
        ("*** boss sets mode: -k sesame", True),
        ("*** b\udcf6ss sets mode: +o ana +i", True),
        ("<*buffextras> boss!b@host set mode: -k sesame", True),
        ("*** boss sets mode: +o kim", False),
        ("<ana> try dpkg -i", False),
    ],
)
def test_a_log_is_read_ahead_if_a_row_may_close_or_open_the_channel(tmp_path, row, may):
    log = tmp_path / "#c.2024-03-01.log"
    log.write_text(f"[10:00:00] <ana> hi\n[10:00:01] {row}\n", "utf-8", "surrogateescape")
    with open_source(log) as source:
        assert Log(source).may_close_or_open() is may


@pytest.mark.parametrize(
    ("modes", "stored", "closes"),
    [
        ("+o ana +k sesame", "+o * +k *", True),
        ("-o ana +i", "-o ana +i", True),
        ("+b *!*@a.example +i", "+b * +i", True),
        ("+k -kiwi", "+k *", True),
        ("+l 20 -v ana", "+l 20 -v ana", False),
        ("+X +kiwi!*@a.example", "+X *", False),
    ],
)
def test_modes_may_stand_between_their_arguments(terminal, modes, stored, closes):
    log = f"[10:00] <ana> before\n[10:01] *** boss sets mode: {modes}\n[10:02] <ana> after\n"
    terminal.run("import", "-", "--channel", "#c", "--date", "2024-03-01", input=log)
    assert sql(terminal.archive, "SELECT text, closed FROM channel_lines ORDER BY position") == [
        *[("before", False), (stored, closes), ("after", closes)]
    ]


@pytest.mark.parametrize("joins", [0, 3])
@pytest.mark.parametrize(
    ("closes", "opens"),
    [
        ("op setzt Modus +i auf #c", "op setzt Modus -i auf #c"),
        ("op a activé le mode [#c +ik sesame]", "op a activé le mode [#c -ik sesame]"),
        ("op pone la contraseña del canal a sesame", "op quita la contraseña del canal"),
        ("op 设置频道密码为 sesame", "op 取消了频道密码"),
    ],
)
def test_a_translated_hexchat_log_keeps_its_closed_period(terminal, tmp_path, closes, opens, joins):
    rows = [
        *["*\tana (~a@host) ist beigetreten."] * joins,
        "*\tana setzt Modus +i auf ana",
        "*\tana would like +i on #c, or a channel keyword",
        "*\tana olvidó la contraseña del canal",
        *["<op>\tbefore", f"*\t{closes}", "<op>\tsecret", f"*\t{opens}", "<op>\tafter"],
    ]
    stamped = (f"May 01 09:{minute:02}:00 {row}" for minute, row in enumerate(rows))
    (log := tmp_path / "#c.2024-05-01.log").write_text("\n".join(stamped), "utf-8")
    terminal.run("import", log)
    said = "SELECT text, closed FROM channel_lines WHERE kind = 'message' ORDER BY at"
    assert sql(terminal.archive, said) == [("before", 0), ("secret", 1), ("after", 0)]
    assert not sql(terminal.archive, "SELECT 1 FROM channel_lines WHERE text LIKE '%sesame%'")
