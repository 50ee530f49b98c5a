"""Why sp_lf gains so little on sp_nn: the figures in docs/papers.md.

    python benchmarks/sp_lf.py CORPUS/ubuntu-train

It estimates the model on every other log, and measures on the rest.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import roc_auc_score

from unbraid.evaluation import corpus
from unbraid.evaluation.thread_measures import Overlap
from unbraid.tagging.sp_lf import SpLf
from unbraid.tagging.sp_nn import SpNn
from unbraid.text.listener import Listener
from unbraid.training import save, sp_lf

WINDOW = 40


def main(folder):
    logs = [log for log in corpus.load([folder]) if log.links]
    model = sp_lf.train(logs[::2], seed=0)
    held_out = [(log, log.threads(), Listener().hear(log.lines)) for log in logs[1::2]]
    compare_scores(model, held_out)
    compare_signals(model, held_out)


def compare_scores(model, held_out):
    sizes = np.array([len(threads) for _, threads, _ in held_out])
    resamples = np.random.default_rng(0).integers(len(sizes), size=(2000, len(sizes)))

    def best(tagger, thresholds, **options):
        runs = [
            [
                Overlap(threads, tagger(WINDOW, t, **options).feed(utterances)).shen_f_total()
                for _, threads, utterances in held_out
            ]
            for t in thresholds
        ]
        return 100 * np.array(max(runs, key=sum))

    baseline = best(SpNn, (0.14, 0.16, 0.18))
    print(f"Shen F of sp_nn: {baseline.sum() / sizes.sum():.1f}")
    variants = {
        "as estimated": model,
        "with earlier and later swapped": {name: table.T for name, table in model.items()},
    }
    with TemporaryDirectory() as scratch:
        for name, tables in variants.items():
            path = Path(scratch, f"{name}.npz")
            save(tables, path)
            gains = best(SpLf, (0.009, 0.011, 0.013), model=str(path)) - baseline
            resampled = gains[resamples].sum(1) / sizes[resamples].sum(1)
            low, high = np.percentile(resampled, [2.5, 97.5])
            print(f"sp_lf {name}: {gains.sum() / sizes.sum():+.2f} ({low:+.2f} to {high:+.2f})")


def compare_signals(model, held_out):
    pairs = [
        (
            (earlier.line.id, later.line.id) in log.links,
            model["by_type"][later.first.type, earlier.last.type] / 2
            + model["by_person"][later.first.person, earlier.last.person] / 2,
            -distance,
            earlier.terms.keys().isdisjoint(later.terms),
        )
        for log, threads, utterances in held_out
        for index, later in enumerate(utterances)
        if later.line.id in threads
        for distance, earlier in enumerate(reversed(utterances[max(0, index - WINDOW) : index]))
    ]
    linked, chance, nearness, no_shared_word = np.array(pairs).T
    print("The chance, 5th to 95th percentile:", np.percentile(chance, [5, 95]).round(3))
    print(f"AUC for a link: chance {roc_auc_score(linked, chance):.2f}", end=", ")
    print(f"distance {roc_auc_score(linked, nearness):.2f}")
    print(f"Replies with no word of their parent's: {no_shared_word[linked > 0].mean():.0%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
