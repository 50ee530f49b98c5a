"""Scores the refiner's recipe: on communities that it has not seen, and on development sets.

Each of --folds leaves out whole communities of ordinary channels, and every fifth log of #ubuntu.
Each of --seeds trains on everything. Both print a row of scores for each set of logs.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from msgspec import structs

from unbraid import training
from unbraid.config import Algorithms
from unbraid.encoder import load_encoder
from unbraid.evaluation import corpus
from unbraid.evaluation.corpus import LabelledLog
from unbraid.evaluation.thread_measures import score_threads
from unbraid.model import Tag
from unbraid.training import refiner, sp_rank
from unbraid.whole_log import tagged_lines

LABELS = Path(__file__).parents[1] / "labels/everyday-pool"
FOLDS = [{"raku", "appium", "docker", "gitter"}, {"ubuntu"}]
"""The third fold is all the other communities."""
OTHER_LANGUAGES = {f"ubuntu-{code}" for code in ("br", "cn", "de", "hr", "it", "nl", "ru")}
DEVELOPMENT = ("everyday-dev", "ubuntu-dev", "linux-dev", "other-dev")
CONTEXT = 200

Results = list[tuple[LabelledLog, list[Tag]]]


def fold_of(log: LabelledLog, number: int) -> int | None:
    if log.channel == "ubuntu":
        return 2 if number % 5 == 0 else None
    return next((fold for fold, own in enumerate(FOLDS) if log.community in own), len(FOLDS))


def tagged(logs: Iterable[LabelledLog], algorithms: Algorithms, refined: bool) -> Results:
    results = []
    for log in logs:
        labelled = log.threads()
        first, last = min(labelled) - CONTEXT, max(labelled) + CONTEXT // 5
        lines = [line for line in log.lines if first <= line.id <= last]
        batches = tagged_lines(lines, algorithms, load_encoder() if refined else None)
        results.append((log, [tag for batch in batches for _, tag in batch]))
    return results


def show(run: str, logs: str, results: Results) -> None:
    scores = {k: round(v, 1) for k, v in structs.asdict(score_threads(results)).items()}
    click.echo(json.dumps({"run": run, "logs": logs, "count": len(results)} | scores))


def show_groups(run: str, results: Results) -> None:
    groups = defaultdict(list)
    for log, tags in results:
        if log.channel == "ubuntu":
            names = ["#ubuntu"]
        else:
            language = "other languages" if log.channel in OTHER_LANGUAGES else "English"
            names = ["ordinary channels", language, f"community {log.community}"]
        for name in names:
            groups[name].append((log, tags))
    for name, own in sorted(groups.items()):
        show(run, name, own)


@click.command(help=__doc__)
@click.argument("folder", metavar="CORPUS", type=click.Path(exists=True, path_type=Path))
@click.option("--folds", "-f", type=click.IntRange(0, len(FOLDS)), multiple=True)
@click.option("--seeds", "-s", type=int, multiple=True)
@click.option("--live", is_flag=True, help="Train and score the live tagger in each run too.")
def main(folder: Path, folds: Sequence[int], seeds: Sequence[int], live: bool) -> None:
    sets = [folder / name for name in ("ubuntu-train", "everyday-train", "everyday-pool")]
    logs = corpus.load([*sets, LABELS], labelled_only=True)
    examples, vocabulary = refiner.prepare(logs, load_encoder().encode)
    with TemporaryDirectory() as scratch:

        def saved(name: str, run: str, arrays: dict) -> Algorithms:
            training.save(arrays, path := Path(scratch, f"{name} {run}.npz"))
            return Algorithms(options={name: {"model": str(path)}})

        unseen = defaultdict(list)
        for fold in folds:
            held = [log for number, log in enumerate(logs) if fold_of(log, number) == fold]
            names = {log.name for log in held}
            model = refiner.model_of([x for x in examples if x.log not in names], vocabulary, fold)
            unseen["refined"] += tagged(held, saved("refiner", f"fold {fold}", model), True)
            if live:
                model = sp_rank.train([log for log in logs if log.name not in names], fold)
                unseen["live"] += tagged(held, saved("sp_rank", f"fold {fold}", model), False)
        for run, results in unseen.items():
            show_groups(f"{run}, unseen", results)
        development = {name: corpus.load([folder / name]) for name in DEVELOPMENT}
        for seed in seeds:
            run = f"seed {seed}"
            algorithms = saved("refiner", run, refiner.model_of(examples, vocabulary, seed))
            for name in DEVELOPMENT:
                show(f"refined, {run}", name, tagged(development[name], algorithms, True))
            if live:
                algorithms = saved("sp_rank", run, sp_rank.train(logs, seed))
                for name in DEVELOPMENT:
                    show(f"live, {run}", name, tagged(development[name], algorithms, False))


if __name__ == "__main__":
    main()
