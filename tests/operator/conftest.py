import json
import time

import pytest
from click.testing import CliRunner

from unbraid.cli import main


class Terminal:
    """Runs `unbraid` on one archive."""

    def __init__(self, archive):
        self.archive = archive

    def run(self, *words, fails=False, input=None):
        """With `fails` None, it may fail or not."""
        result = CliRunner().invoke(
            main, [*map(str, words), "--archive", self.archive], input, catch_exceptions=False
        )
        assert fails in (None, result.exit_code != 0), result.output
        return result.stderr if fails else result.stdout

    def rows(self, *words, **how):
        return [json.loads(row) for row in self.run(*words, "--json", **how).splitlines()]


@pytest.fixture
def terminal(tmp_path):
    return Terminal(tmp_path / "archive.db")


@pytest.fixture
def elsewhere(tmp_path):
    return Terminal(tmp_path / "other.db")


@pytest.fixture
def write_log(tmp_path):
    """Writes lines as Limnoria logs them."""

    def write(name, lines):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8") as log:
            for line in lines:
                stamp = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(line.at))
                if line.kind == "message":
                    log.write(f"{stamp}  <{line.nick}> {line.text}\n")
        return path

    return write
