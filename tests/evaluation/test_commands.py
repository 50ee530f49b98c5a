"""`unbraid evaluate`, `tune` and `train`, on small invented logs."""

import json
import tomllib

import pytest
from click.testing import CliRunner

from unbraid import config, registry
from unbraid.cli import main

# Each answer shares a word with its question, two lines back, and with a stranger five back.
TEXTS = ["zqa zqb", "zqc zqd", "zqa zqe", "zqc zqf", "zqg", "zqh", "zqi", "zqe zqj"]
LINKS = "0 0 -\n1 1 -\n0 2 -\n1 3 -\n4 4 -\n5 5 -\n6 6 -\n7 7 -\n"
MINUTES = [0, 2, 4, 6, 30, 32, 34, 36]


@pytest.fixture
def folder(tmp_path):
    rows = [f"[10:{at:02}] <p{at}x> {text}\n" for at, text in zip(MINUTES, TEXTS, strict=True)]
    for name in "abc":
        (tmp_path / f"{name}.log").write_text("".join(rows))
        (tmp_path / f"{name}.links").write_text(LINKS)
        (tmp_path / f"{name}.topics").write_text("5\n")
    return tmp_path


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def rows(*arguments):
    return [json.loads(row) for row in run(*arguments, "--json").stdout.splitlines()]


def remove(folder, pattern):
    for file in folder.glob(pattern):
        file.unlink()


def test_evaluate_scores_every_algorithm_that_the_labels_suit(folder):
    (folder / "a.digests").write_text('{"thread": 1, "status": "chat"}\n')
    tables = {}
    for row in rows("evaluate", folder):
        tables.setdefault(row["table"], set()).add(row["algorithm"])
    taggers, detectors = registry.installed("tagger").names, registry.installed("detector").names
    assert tables == {
        "threads": taggers,
        "digests": taggers,
        "topics": detectors,
        "agreement": detectors,
    }


def test_evaluate_compares_settings(folder):
    near, far = rows("evaluate", folder, "--tagger", "sp_nn:m=4,t=0.1", "--tagger", "sp_nn:m=5")
    assert (near["algorithm"], near["link_f1"], far["link_f1"]) == ("sp_nn:m=4,t=0.1", 100, 87.5)
    table = run("evaluate", folder, "--tagger", "sp_nn:m=5").stdout
    assert "Link F1" in table
    assert "87.5" in table


def test_detectors_are_compared_without_labels(folder):
    remove(folder, "*.topics")
    often, seldom = "pause:seconds=60", "pause:seconds=600"
    first, second = rows("evaluate", folder, "--detector", often, "--detector", seldom)
    assert (first["boundaries"], first[seldom], second[often]) == (21, 14.3, 100)


def test_tune_prints_settings_that_the_bot_accepts(folder):
    printed = run("tune", folder).stdout
    options = config.parse(tomllib.loads(printed)).defaults.options
    assert (options["sp_nn"]["m"], options["pause"]["seconds"]) == (3, 120)
    assert "# Shen F: 100.0; 100.0 on held-out folds\n[defaults.options.sp_nn]" in printed
    (folder / "tuned.toml").write_text(printed)
    [row] = rows("evaluate", folder, "--tagger", "sp_nn", "--config", folder / "tuned.toml")
    assert row["shen_f"] == 100


def test_a_fold_is_held_out_from_its_own_tuning(folder):
    # Now log c alone wants the link that is five lines long.
    (folder / "c.links").write_text(LINKS.replace("7 7", "2 7"))
    remove(folder, "b.*")
    [tuned] = rows("tune", folder, "--tagger", "sp_nn")
    assert tuned["held_out"] < tuned["score"] < 100


def test_one_log_is_tuned_with_nothing_held_out(folder):
    remove(folder, "[bc].*")
    [tuned] = rows("tune", folder, "--tagger", "sp_lf")
    assert (tuned["score"], tuned["held_out"]) == (100, None)


def test_plots(folder):
    pytest.importorskip("matplotlib", reason="plots need the plot extra")
    run("tune", folder, "--tagger", "sp_nn", "--plot", folder / "tuning.svg")
    assert "Shen F" in (folder / "tuning.svg").read_text()
    run("topics", folder / "a.log", "--detector", "lsa", "--plot", folder / "topics.svg")
    assert "boundaries (lsa)" in (folder / "topics.svg").read_text()


def test_train_prints_the_setting_that_selects_its_model(folder):
    printed = run("train", folder, "--only", "sp_lf", "--out", folder / 'my "models"').stdout
    options = config.parse(tomllib.loads(printed)).defaults.options
    assert options == {"sp_lf": {"model": str(folder / 'my "models"' / "sp_lf.npz")}}
    (folder / "trained.toml").write_text(printed)
    [row] = rows("evaluate", folder, "--tagger", "sp_lf:m=3", "--config", folder / "trained.toml")
    assert row["shen_f"] == 100


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("evaluate --tagger sp_nn", "no log has either"),
        ("evaluate --detector pause", "name two detectors"),
        ("evaluate --detector pause --detector nope", "unknown detector 'nope'"),
        ("evaluate --detector pause --detector lsa:w=3", "lsa has no option 'w'"),
        ("tune", "no log has .links or .topics"),
        ("tune --tagger sp_rank", "cannot tune the tagger 'sp_rank'"),
        ("tune --detector pause", "tuned against .topics"),
        ("tune --plot chart.doc", "plot"),
        ("train --only sp_lf", "sp_lf learns from links"),
        ("train --only lsa", "lsa needs over 1500 lines"),
        ("train", "not enough for any model"),
        ("train --from shipped", "sp_rank, which is not being trained"),
    ],
)
def test_what_cannot_be_done_is_explained(folder, monkeypatch, arguments, complaint):
    monkeypatch.chdir(folder)
    remove(folder, "*.links")
    remove(folder, "*.topics")
    assert complaint in run(*arguments.split(), folder, status=1).stderr
