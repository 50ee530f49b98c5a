"""Charts. They need Matplotlib, which is the `plot` extra."""

from collections.abc import Collection, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from unbraid import registry
from unbraid.boundaries.cohesion import CohesionDetector
from unbraid.config import Algorithms
from unbraid.errors import UnbraidError
from unbraid.evaluation.tuned import Tuned
from unbraid.model import Line
from unbraid.text.listener import Listener

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMATS = (".png", ".svg", ".pdf")


def check(path: Path) -> None:
    """Refuse a chart that cannot be saved, before the work that it shows is done."""
    if not find_spec("matplotlib"):
        raise UnbraidError("plotting needs Matplotlib: pip install '.[plot]' in the checkout")
    if path.suffix.lower() not in _FORMATS:
        raise UnbraidError(f"a plot's name must end in one of {', '.join(_FORMATS)}: {path}")
    if not path.parent.is_dir():
        raise UnbraidError(f"cannot write {path}: there is no folder {path.parent}")


def plot_topics(
    lines: Sequence[Line], starts: Collection[int], algorithms: Algorithms, path: Path
) -> None:
    """Draw the boundaries over their detector's similarity curve, or else over TextTiling's."""
    for name in (*algorithms.detectors, "texttiling"):
        detector = registry.create("detector", name, algorithms.options.get(name, {}))
        if isinstance(detector, CohesionDetector):
            break
    gaps = detector.curve(Listener().hear(lines))
    figure = _figure(width=12, height=4)
    axes = figure.subplots()
    axes.plot([gap.line for gap in gaps], [gap.similarity for gap in gaps], label=name)
    axes.vlines(
        sorted(starts)[1:],
        0,
        1,
        transform=axes.get_xaxis_transform(),
        colors="tab:red",
        linestyles="dashed",
        linewidth=1,
        label=f"boundaries ({', '.join(algorithms.detectors)})",
    )
    axes.set(xlabel="line", ylabel="similarity")
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    figure.savefig(path)


def plot_tuning(results: Sequence[Tuned], path: Path) -> None:
    """Draw each algorithm's score against each of its settings, with the chosen value marked."""
    columns = max(len(tuned.sweeps) for tuned in results)
    figure = _figure(width=4 * columns, height=2.6 * len(results))
    for row, tuned in enumerate(results):
        for column, (setting, sweep) in enumerate(tuned.sweeps.items()):
            axes = figure.add_subplot(len(results), columns, row * columns + column + 1)
            values, scores = zip(*sweep, strict=True)
            axes.plot(values, scores, marker=".")
            axes.plot(tuned.settings[setting], tuned.score, "o", color="tab:red")
            axes.set(title=tuned.algorithm, xlabel=setting, ylabel=tuned.measure)
            if 0 < 20 * values[0] < values[-1]:
                axes.set_xscale("log")
    figure.savefig(path)


def _figure(width: float, height: float) -> "Figure":
    from matplotlib.figure import Figure

    return Figure((width, height), layout="constrained")
