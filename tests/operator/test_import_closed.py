"""No closed line is public while an import runs, or after one was stopped."""

import pytest

from tests.archive.invented import sql
from unbraid.ingest.imports import importer
from unbraid.ingest.imports.importer import Importer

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


@pytest.mark.parametrize("by_day", [False, True])
@pytest.mark.parametrize("script", SCRIPTS)
def test_a_later_batch_or_file_closes_lines_from_the_start(
    terminal, tmp_path, monkeypatch, script, by_day
):
    folder, add, stops = write(tmp_path, script, by_day), Importer.add, [True]

    def watched(*arguments):
        add(*arguments)
        assert ("secret",) not in sql(terminal.archive, OPEN)
        if stops and stops.pop():
            raise KeyboardInterrupt

    monkeypatch.setattr(importer, "BATCH", 2)
    monkeypatch.setattr(Importer, "add", watched)
    terminal.run("import", folder, fails=True)
    terminal.run("retag")
    assert ("secret",) not in sql(terminal.archive, OPEN)
    terminal.run("import", folder)
    assert " ".join(text for (text,) in sql(terminal.archive, OPEN)) == SCRIPTS[script]
    assert not sql(terminal.archive, "SELECT * FROM mode_marks WHERE sign LIKE 'foreseen%'")
