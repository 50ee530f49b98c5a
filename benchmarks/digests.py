"""Cross-validates the digest model, on the threads that sp_rank finds and on the true ones."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from msgspec import structs

from unbraid import training
from unbraid.digest import Digester
from unbraid.evaluation import corpus
from unbraid.evaluation.digest_measures import score_digests
from unbraid.model import Digest, Tag
from unbraid.text.listener import Listener
from unbraid.training.digest import train
from unbraid.training.digest.examples import found_tags, true_tags

FOLDS = 3
THREADS = {"found": found_tags, "true": true_tags}
Result = tuple[corpus.LabelledLog, list[Tag], list[Digest]]


def digested(log: corpus.LabelledLog, tags: list[Tag], model: Path) -> Result:
    utterances = {utterance.line.id: utterance for utterance in Listener().hear(log.lines)}
    return log, tags, Digester(model=str(model)).feed([utterances[t.line] for t in tags], tags)


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(folders: list[Path]) -> None:
    logs = corpus.load(folders)
    results: dict[str, list[Result]] = {name: [] for name in THREADS}
    with TemporaryDirectory() as folder:
        for fold in range(FOLDS):
            model = Path(folder, f"{fold}.npz")
            others = [log for number, log in enumerate(logs) if number % FOLDS != fold]
            training.save(train(others, seed=fold), model)
            for name, tag in THREADS.items():
                results[name] += [digested(log, tag(log), model) for log in logs[fold::FOLDS]]
    for name, scored in results.items():
        scores = structs.asdict(score_digests(scored))
        click.echo(json.dumps({"threads": name} | {k: round(v, 1) for k, v in scores.items()}))


if __name__ == "__main__":
    main()
