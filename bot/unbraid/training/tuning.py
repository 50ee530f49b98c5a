"""The first paper's protocol: three folds, and one setting tuned at a time until none improves."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from inspect import signature
from pathlib import Path
from tempfile import TemporaryDirectory

from unbraid import registry
from unbraid.errors import UnbraidError
from unbraid.evaluation.corpus import LabelledLog
from unbraid.evaluation.thread_measures import Overlap
from unbraid.evaluation.topic_measures import PAPER_TOLERANCE, boundaries, matches
from unbraid.evaluation.tuned import Tuned
from unbraid.model import Tag
from unbraid.text.listener import Listener
from unbraid.training import save, sp_lf

Settings = Mapping[str, float]
Track = Callable[[Sequence[float], str], Iterable[float]]
"""Wraps the values of one sweep, given its description, to show progress."""

FOLDS = 3

_WINDOWS = (3, 5, 7, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100)
_COSINES = (0.05, 0.08, 0.1, 0.12, 0.14, 0.16, 0.18, 0.2, 0.23, 0.26, 0.3, 0.4, 0.5, 0.6, 0.7)
_DISCOUNTED = (0.002, 0.004, 0.006, 0.008, 0.01, 0.012, 0.015, 0.02, 0.03, 0.05, 0.1, 0.2, 0.4)
GRIDS: dict[registry.Role, dict[str, dict[str, Sequence[float]]]] = {
    "tagger": {
        "sp_b": {"t": _COSINES},
        "sp_wc": {"t": _COSINES},
        "sp_nn": {"t": _COSINES, "m": _WINDOWS},
        "sp_wnn": {"t": _DISCOUNTED, "m": _WINDOWS},
        "sp_lf": {"t": _DISCOUNTED, "m": _WINDOWS},
    },
    "detector": {
        "pause": {"seconds": (10, 15, 20, 30, 45, 60, 90, 120, 180, 300, 600, 1800, 3600, 10800)},
        "texttiling": {
            "depth": (0, 0.02, 0.04, 0.06, 0.08, 0.1, 0.15, 0.2, 0.3),
            "k": (2, 3, 4, 6, 8, 10),
            "w": (5, 8, 10, 15, 20),
        },
        "lsa": {
            "threshold": (0.1, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9),
            "step": (50, 75, 100, 125, 150, 200),
            "window": (75, 100, 125, 150, 200, 300),
        },
        "optimal": {
            "penalty": (0, 1, 2, 3, 5, 8, 12, 20, 40),
            "prior": (100, 150, 200, 300, 400, 600, 1000),
        },
    },
}
MEASURES: dict[registry.Role, str] = {
    "tagger": "Shen F",
    "detector": f"F1 within {PAPER_TOLERANCE} lines",
}


def tune(role: registry.Role, name: str, logs: Sequence[LabelledLog], track: Track) -> Tuned:
    """Tune one of `GRIDS`' algorithms, from its defaults, on logs that have its labels."""
    shuffled = random.Random(0).sample(logs, len(logs))
    parts = [shuffled[start::FOLDS] for start in range(min(FOLDS, len(logs)))]
    with TemporaryDirectory() as folder:
        folds = [_Fold(role, name, part) for part in parts]
        if name == "sp_lf" and len(folds) > 1:
            for number, fold in enumerate(folds):
                others = [log for part in parts if part is not parts[number] for log in part]
                fold.model = str(Path(folder, f"{number}.npz"))
                save(sp_lf.train(others, seed=0), Path(fold.model))
        settings, sweeps = _climb(role, name, folds, track)
        held_out = None
        if len(folds) > 1:
            held_out = _percent(
                fold.tally(_climb(role, name, [f for f in folds if f is not fold], track)[0])
                for fold in folds
            )
        score = _percent(fold.tally(settings) for fold in folds)
    return Tuned(name, MEASURES[role], settings, score, held_out, sweeps)


class _Fold:
    """Some of the logs. Both measures are ratios of sums, so folds pool by adding their tallies."""

    def __init__(self, role: registry.Role, name: str, logs: Sequence[LabelledLog]) -> None:
        self._role: registry.Role = role
        self._name = name
        self._logs = [(log, log.threads(), Listener().hear(log.lines)) for log in logs]
        self._tallies: dict[tuple[float, ...], tuple[float, float]] = {}
        self.model: str | None = None

    def tally(self, settings: Settings) -> tuple[float, float]:
        key = tuple(settings.values())
        if key not in self._tallies:
            self._tallies[key] = self._run(
                {**settings, "model": self.model} if self.model else settings
            )
        return self._tallies[key]

    def _run(self, options: Mapping[str, object]) -> tuple[float, float]:
        earned = possible = 0.0
        for log, threads, utterances in self._logs:
            algorithm = registry.create(self._role, self._name, options)
            if self._role == "tagger":
                earned += Overlap(threads, algorithm.feed(utterances)).shen_f_total()
                possible += len(threads)
            else:
                # The paper's detectors make no use of threads.
                alone = [Tag(each.line.id, None, each.line.id) for each in utterances]
                found = boundaries(log, algorithm.feed(utterances, alone) + algorithm.flush())
                true = log.topics or []
                earned += 2 * matches(true, found, PAPER_TOLERANCE)
                possible += len(true) + len(found)
        return earned, possible


def _climb(
    role: registry.Role, name: str, folds: Sequence[_Fold], track: Track
) -> tuple[dict[str, float], dict[str, list[tuple[float, float]]]]:
    grid = GRIDS[role][name]
    defaults = signature(registry.installed(role)[name].load()).parameters
    best = {setting: defaults[setting].default for setting in grid}
    sweeps = {}
    before = None
    while best != before:
        before = dict(best)
        for setting, values in grid.items():
            scores = {}
            for value in track(sorted({*values, best[setting]}), f"{name}: {setting}"):
                # Some settings do not go together, such as a step longer than its window.
                with suppress(UnbraidError):
                    scores[value] = _percent(fold.tally(best | {setting: value}) for fold in folds)
            # A tie keeps the present value, so the climb ends.
            best[setting] = max([best[setting], *scores], key=scores.__getitem__)
            sweeps[setting] = list(scores.items())
    return best, sweeps


def _percent(tallies: Iterable[tuple[float, float]]) -> float:
    earned, possible = map(sum, zip(*tallies, strict=True))
    return 100 * earned / max(1, possible)
