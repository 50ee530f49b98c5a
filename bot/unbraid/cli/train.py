"""`unbraid train`: fitting the models to labelled logs."""

import json
import os
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import click

from unbraid import models, training
from unbraid.cli.options import folders_argument
from unbraid.errors import UnbraidError
from unbraid.evaluation import corpus
from unbraid.evaluation.corpus import LabelledLog
from unbraid.models import Arrays


class _Trainer(NamedTuple):
    labels: str
    """The field of a labelled log that it learns from."""
    only_when_named: bool = False
    has_setting: bool = True


# Each is a module in `unbraid.training`. A model may rest on those before it.
_TRAINERS = {
    # Every other model rests on the shipped word table, so no setting selects another.
    "words": _Trainer("lines", only_when_named=True, has_setting=False),
    "lsa": _Trainer("lines"),
    "sp_lf": _Trainer("links"),
    "sp_rank": _Trainer("links"),
    "blend": _Trainer("topics"),
    "digest": _Trainer("digests"),
    # These download the encoder.
    "encoder_graph": _Trainer("lines", only_when_named=True, has_setting=False),
    "refiner": _Trainer("links", only_when_named=True),
    "whole_digest": _Trainer("digests", only_when_named=True),
}


@click.command()
@folders_argument
@click.option(
    "--only",
    type=click.Choice(list(_TRAINERS)),
    multiple=True,
    help="Train this model and no other. Repeatable.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="models",
    show_default=True,
    help="The folder for the models.",
)
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True)
@click.option(
    "--from",
    "start",
    metavar="MODEL",
    help="Fine-tune sp_rank from this .npz file, or from the built-in model if it is 'shipped'.",
)
def train(
    folders: Sequence[Path], only: Sequence[str], out: Path, seed: int, start: str | None
) -> None:
    """Train models on labelled logs, and print the settings that select them.

    It trains every model that the labels allow: sp_rank and sp_lf from .links, blend from
    .topics, digest from .digests, and lsa from the logs alone. The others are trained only
    when --only names them.
    """
    logs = corpus.load(folders)
    names = _choose(logs, only)
    if start and "sp_rank" not in names:
        raise UnbraidError("--from fine-tunes sp_rank, which is not being trained")
    earlier = models.load("sp_rank", None if start == "shipped" else start) if start else None
    out.mkdir(parents=True, exist_ok=True)
    if not os.access(out, os.W_OK):  # Fail now, and not after the training.
        raise UnbraidError(f"cannot write in {out}")
    trained = 0
    for name in names:
        click.echo(f"Training {name}...", err=True)
        try:
            arrays = _fit(name, logs, seed, earlier)
        except UnbraidError as error:
            if only:
                raise
            click.echo(f"Skipped {name}: {error}", err=True)
            continue
        path = out.resolve() / models.file_name(name)
        training.save(arrays, path)
        trained += 1
        if _TRAINERS[name].has_setting:
            quoted = json.dumps(str(path), ensure_ascii=False)
            click.echo(f"[defaults.options.{name}]\nmodel = {quoted}\n")
    if not trained:
        raise UnbraidError("these logs are not enough for any model")


def _choose(logs: Sequence[LabelledLog], only: Sequence[str]) -> list[str]:
    chosen = []
    for name, trainer in _TRAINERS.items():
        has_labels = any(getattr(log, trainer.labels) for log in logs)
        if name in only and not has_labels:
            raise UnbraidError(f"{name} learns from {trainer.labels}, and no log has any")
        if name in only or (has_labels and not only and not trainer.only_when_named):
            chosen.append(name)
    return chosen


def _fit(name: str, logs: Sequence[LabelledLog], seed: int, start: Arrays | None) -> Arrays:
    extra = {"start": start} if name == "sp_rank" else {}
    try:
        trainer = import_module(f"unbraid.training.{name}")
        arrays: Arrays = trainer.train(logs, seed, **extra)
    except ModuleNotFoundError as error:
        raise UnbraidError(
            f"{name} needs {error.name}: pip install '.[train]' in the checkout"
        ) from None
    return arrays
