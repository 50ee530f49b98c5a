"""The papers' methods keep their figures, and `evaluate` agrees with the corpus's scorers."""

import json
import shlex
import subprocess
import sys

import pytest

from tests.evaluation.test_commands import rows


def test_the_taggers_keep_their_scores(corpus):
    found = rows("evaluate", corpus / "ubuntu-dev", "--tagger", "sp_nn", "--tagger", "sp_lf")
    assert [row["shen_f"] > 56 for row in found if row["table"] == "threads"] == [True, True]


@pytest.mark.parametrize(("detector", "floor"), [("texttiling", 35), ("lsa", 35), ("optimal", 40)])
def test_the_detectors_keep_their_scores(corpus, detector, floor):
    [row] = rows("evaluate", corpus / "meetings-dev", "--detector", detector)
    assert row["f1"] > floor


@pytest.mark.parametrize(
    ("table", "folder", "command", "choice"),
    [
        ("threads", "ubuntu-dev", "tag", "--tagger sp_nn"),
        ("digests", "ubuntu-dev", "digest", "--tagger sp_nn"),
        ("topics", "meetings-dev", "topics", "--detector texttiling"),
    ],
)
def test_evaluate_agrees_with_the_scorers(corpus, tmp_path, table, folder, command, choice):
    scorer = corpus.parent / "bin" / f"score-{table}"
    if not scorer.exists():
        pytest.skip("the scorers are not beside the corpus")
    for log in sorted((corpus / folder).glob("*.log"))[:3]:
        for file in log.parent.glob(f"{log.stem}.*"):
            (tmp_path / file.name).write_bytes(file.read_bytes())
    unbraid = f"{shlex.quote(sys.executable)} -m unbraid {command} {{}} --json {choice}"
    printed = subprocess.check_output([sys.executable, scorer, tmp_path, "--run", unbraid])
    theirs = {name.removesuffix("_10"): score for name, score in json.loads(printed).items()}
    [ours] = [row for row in rows("evaluate", tmp_path, *choice.split()) if row["table"] == table]
    assert {name: ours[name] for name in theirs} == theirs
