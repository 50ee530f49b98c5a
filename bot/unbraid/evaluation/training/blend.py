"""Fits `blend` to logs whose topics are labelled."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from unbraid.boundaries.blend.cues import CUES, Phrases, damping
from unbraid.boundaries.blend.evidence import FEATURES, LOOKAHEAD, Evidence
from unbraid.boundaries.blend.pace import Pace
from unbraid.evaluation.corpus import LabelledLog
from unbraid.models import Arrays
from unbraid.tagging.sp_nn import SpNn
from unbraid.text.listener import Listener


def train(logs: Sequence[LabelledLog], seed: int) -> Arrays:
    logs = [log for log in logs if log.topics is not None]
    heard = [Listener().hear(log.lines) for log in logs]
    said = [utterance for utterances in heard for utterance in utterances]
    starts = np.concatenate(
        [
            np.isin([u.line.id for u in us], log.topics or [])
            for us, log in zip(heard, logs, strict=True)
        ]
    )
    uses = Counter(word for us in heard for word in {w for u in us for w in u.words})
    words = sorted(word for word, _ in uses.most_common(400))
    found, _ = Phrases(words, np.zeros((0, 2), np.intp)).find(said)
    pairs, counts = np.unique([found[0, :-1], found[0, 1:]], axis=1, return_counts=True)
    pairs = pairs.T[counts >= 8]
    phrases = Phrases(words, pairs)
    found, edges = phrases.find(said)
    values = np.repeat(damping(edges), 2 * np.diff(edges))
    bags = sparse.csr_matrix((values, found.T.ravel(), 2 * edges), (len(said), phrases.count))
    bags.sum_duplicates()
    sizes = [len(us) for us in heard]
    fold = np.repeat(np.arange(len(logs)) % 3, sizes)
    targets = [np.any([np.roll(starts, -k) for k in ahead], axis=0) for ahead in CUES.values()]
    regression = LogisticRegression(
        C=0.7, solver="liblinear", dual=True, tol=0.1, random_state=seed
    )
    weights = [
        np.column_stack([regression.fit(bags[fold != k], y[fold != k]).coef_[0] for y in targets])
        for k in range(3)
    ]
    cues = np.choose(fold[:, None], [bags @ w for w in weights])
    rows = []
    for us, own in zip(heard, np.split(cues, np.cumsum(sizes)), strict=False):
        pace, evidence = Pace(), Evidence()
        pauses = [pace.measure(u.line.at)[1] for u in us]
        features = [evidence.feed(us, SpNn().feed(us), pauses, own), evidence.flush()]
        rows.append(np.vstack(features)[LOOKAHEAD - 1 :].astype(np.float32))
    gaps = np.vstack(rows)
    mean, scale = gaps.mean(axis=0), gaps.std(axis=0) + 0.01
    network = MLPClassifier((48,), alpha=0.05, max_iter=8, random_state=seed)
    network.fit((gaps - mean) / scale, starts)
    hidden = network.coefs_[0] / scale[:, None]
    return {
        "features": np.array(FEATURES),
        "words": np.array(words),
        "pairs": pairs,
        "cues": np.mean(weights, axis=0, dtype=np.float32),
        "hidden": hidden,
        "hidden_bias": network.intercepts_[0] - mean @ hidden,
        "output": network.coefs_[1][:, 0],
        "output_bias": network.intercepts_[1][0],
    }
