"""Scores the digest models and their recaps: as shipped, or on communities that they never saw."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from types import SimpleNamespace

import click
import numpy as np
from msgspec import structs

from unbraid.digest.digester import digest_of
from unbraid.digest.whole import digests_whole
from unbraid.encoder import WIDTH, load_encoder
from unbraid.evaluation import corpus
from unbraid.evaluation.digest_measures import score_digests
from unbraid.evaluation.gist_measures import score_gists
from unbraid.evaluation.recap_measures import score_recaps
from unbraid.model import SPOKEN
from unbraid.training import digest, save, whole_digest
from unbraid.training.digest.examples import found_tags, true_tags
from unbraid.whole_log import tagged_lines

FOLDS = 3
MODELS = {"live": digest, "whole": whole_digest}


def remembering(encode: Callable) -> Callable:
    """The encoder, run only once on each text."""
    known = {}

    def remembered(texts: Sequence[str]) -> np.ndarray:
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, encode(new), strict=True))
        return np.array([known[text] for text in texts], np.int8).reshape(-1, WIDTH)

    return remembered


def folds_of(logs: Sequence[corpus.LabelledLog]) -> list[set[str]]:
    """The communities of each fold, which have about as many logs as those of the others."""
    sizes = Counter(log.community for log in logs)
    folds = [set() for _ in range(FOLDS)]
    for community, _ in sizes.most_common():
        min(folds, key=lambda fold: sum(sizes[name] for name in fold)).add(community)
    return [fold for fold in folds if fold]


def digested(log: corpus.LabelledLog, kind: str, threads: str, model: str | None, encode: Callable):
    """The log's tags, its threads' digests and lines, and the CPU seconds spent on digests."""
    lines = {line.id: line for line in log.lines if line.kind in SPOKEN}
    vectors = dict(zip(lines, encode([line.text for line in lines.values()]), strict=True))
    if threads == "true":
        tags = true_tags(log)
    elif kind == "live":
        tags = found_tags(log)
    else:
        encoder = SimpleNamespace(encode_lines=lambda some: encode([line.text for line in some]))
        tags = [tag for batch in tagged_lines(log.lines, encoder=encoder) for _, tag in batch]
    by_thread = defaultdict(list)
    for tag in tags:
        by_thread[tag.thread].append(tag)
    said = [[lines[tag.line] for tag in own] for own in by_thread.values()]
    rows = [np.array([vectors[tag.line] for tag in own]) for own in by_thread.values()]
    start, threads = process_time(), zip(said, by_thread.values(), rows, strict=True)
    if kind == "live":
        digests = [digest_of(own, their_tags, model) for own, their_tags, _ in threads]
    else:
        digests = list(digests_whole(threads, model))
    return tags, list(zip(digests, said, strict=True)), process_time() - start


@click.command(help=__doc__)
@click.argument("scored", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--model", "kinds", type=click.Choice(list(MODELS)), multiple=True, default=list(MODELS)
)
@click.option(
    "--train",
    "folders",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="Train on SCORED and this folder, leaving out each scored community in turn. Repeatable.",
)
@click.option("--runs", default=3, show_default=True, help="Networks in each trained model.")
def main(scored: Path, kinds: Sequence[str], folders: Sequence[Path], runs: int) -> None:
    loaded = corpus.load([scored, *folders], labelled_only=True)
    taught = [log for log in loaded if log.digests]
    # Gists are scored on whichever logs have such labels.
    posted = [log for log in taught if any(label.post is not None for label in log.digests)]
    logs = [log for log in corpus.load([scored]) if log.digests]
    encode = remembering(load_encoder().encode)
    for kind in kinds:
        results, gists = defaultdict(list), []
        with_gists = posted if kind == "whole" else []
        for held in folds_of(logs + posted) if folders else [{log.community for log in logs}]:
            with TemporaryDirectory() as folder:
                model = f"{folder}/model.npz" if folders else None
                if model:
                    others = [log for log in taught if log.community not in held]
                    extra = {"encode": encode} if kind == "whole" else {}
                    save(MODELS[kind].train(others, 0, runs, **extra), Path(model))
                for log in (log for log in logs if log.community in held):
                    for threads in ("found", "true"):
                        results[threads].append((log, *digested(log, kind, threads, model, encode)))
                for log in (log for log in with_gists if log.community in held):
                    _, found, _ = digested(log, kind, "found", model, encode)
                    gists.append((log, [digest for digest, _ in found]))
        for threads, rows in results.items():
            report(kind, threads, rows)
        if gists:
            echo({"model": kind, "threads": "found"}, structs.asdict(score_gists(gists)))


def report(kind: str, threads: str, rows: Sequence[tuple]) -> None:
    digests = score_digests((log, tags, [d for d, _ in found]) for log, tags, found, _ in rows)
    recaps = score_recaps((log, found) for log, _, found, _ in rows)
    cost = 1e6 * sum(seconds for *_, seconds in rows) / sum(len(tags) for _, tags, *_ in rows)
    scores = structs.asdict(digests) | structs.asdict(recaps) | {"microseconds_a_line": cost}
    echo({"model": kind, "threads": threads}, scores)


def echo(about: dict, scores: dict) -> None:
    click.echo(json.dumps(about | {name: round(value, 1) for name, value in scores.items()}))


if __name__ == "__main__":
    main()
