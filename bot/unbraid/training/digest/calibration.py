"""Calibrates a model on what it found in threads that it had not learned from."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import structs
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from unbraid.digest.findings import HIGHLIGHTS, Findings, Thresholds
from unbraid.digest.vocabulary import Array
from unbraid.model import Status
from unbraid.models import Arrays
from unbraid.training.digest.examples import Example

Trial = tuple[Example, Findings]
RecallWeights = Mapping[Status, float]
"""For "open" and "solved": what recall counts for beside precision, as in an F score."""

_FEWEST_TRIALS = 200
_FEWEST_OF_A_KIND = 30
_MATTERS, _MAJOR = np.eye(8)[1:3]
"""The weights that take just that logit from `Findings.signs_of_worth`."""
_SOFTNESS = 0.3
"""Thresholds are blurred by this much while they are fitted, so that no lone thread sways them."""
_CLAIMS = 0.5
"""The weight of the F scores of "open" and "solved", each, beside the share of right statuses."""
_REQUESTS = 0.7
"""The weight of the share of requests that are seen as such. The rest lose their question."""
_OUTCOME_RECALL = 0.7
_WORTH_QUOTING = 0.15
"""Answers that are right less often than this are left out."""


def calibrate(trials: Sequence[Trial], recall: RecallWeights) -> Arrays:
    """What a `Calibration` is made from."""
    rated = [(x.worth, found.signs_of_worth()) for x, found in trials if x.worth is not None]
    matters = _weights([(worth > 0, signs) for worth, signs in rated], _MATTERS)
    major = _weights([(worth > 1, signs) for worth, signs in rated], _MAJOR)
    return {"thresholds": _thresholds(trials, recall), "worth": np.array([matters, major])}


def _weights(cases: Sequence[tuple[bool, tuple[float, ...]]], plain: Array) -> Array:
    """A logistic regression's weights, or with too few cases of either kind the `plain` ones."""
    labels = [label for label, _ in cases]
    if min(labels.count(True), labels.count(False)) < _FEWEST_OF_A_KIND:
        return plain
    regression = LogisticRegression(fit_intercept=False, C=3, max_iter=500)
    return regression.fit([signs for _, signs in cases], labels).coef_[0]


def _thresholds(trials: Sequence[Trial], recall: RecallWeights) -> Array:
    """The fields of `Thresholds`. With too few threads to go by, they are the neutral ones."""
    if len(trials) < _FEWEST_TRIALS:
        return np.array(structs.astuple(Thresholds()))
    return np.array([*_for_status(trials, recall), _answer(trials), _key(trials), _outcome(trials)])


def _for_status(trials: Sequence[Trial], recall: RecallWeights) -> list[float]:
    true = {status: np.array([x.status is status for x, _ in trials]) for status in Status}
    logits = np.array([(f.asked, f.asked, f.offered, f.solved) for _, f in trials])
    can_ask = np.array([found.question is not None for _, found in trials])
    has_reply = np.array([found.first_answer is not None for _, found in trials])
    requests = ~true[Status.CHAT]

    def badness(thresholds: Array) -> float:
        asked, asked_in_vain, offered, solved = expit((logits - thresholds) / _SOFTNESS).T
        claimed = {
            Status.OPEN: can_ask * asked_in_vain * (1 - solved) * (1 - offered * has_reply),
            Status.ANSWERED: can_ask * asked * (1 - solved) * offered * has_reply,
            Status.SOLVED: can_ask * asked * solved,
        }
        claimed[Status.CHAT] = 1 - sum(claimed.values())
        right = sum(claimed[status] @ true[status] for status in Status) / len(trials)
        claims = sum(
            _f_score(claimed[s] @ true[s], claimed[s].sum(), true[s].sum(), weight)
            for s, weight in recall.items()
        )
        seen = 1 - claimed[Status.CHAT] @ requests / max(1, requests.sum())
        return -float(right + _CLAIMS * claims + _REQUESTS * seen)

    found: list[float] = minimize(badness, np.zeros(4), bounds=[(-2, 2)] * 4).x.round(2).tolist()
    return found


def _answer(trials: Sequence[Trial]) -> float:
    """The chance below which it is better to quote no answer."""
    quoted = [(f.answer[0], f.answer[1] in x.answer) for x, f in trials if x.answer and f.answer]
    chances, right = np.array(quoted).reshape(-1, 2).T
    grid = np.arange(0, 0.5, 0.02)
    gains = [(right - _WORTH_QUOTING) @ (chances >= threshold) for threshold in grid]
    return float(grid[np.argmax(gains)])


def _key(trials: Sequence[Trial]) -> float:
    """The share of the best key line's chance that gives the best few highlights."""

    def accepted(example: Example, found: Findings, share: float) -> float:
        best = found.key[:HIGHLIGHTS]
        shown = {line for chance, line in best if chance >= share * best[0][0]}
        right = shown.intersection((*example.key, *example.question, *example.answer))
        return len(right) / max(len(shown), min(HIGHLIGHTS, len(example.key)))

    worthy = [trial for trial in trials if trial[0].worth and trial[0].key]
    grid = np.arange(0.1, 0.8, 0.05).tolist()
    return float(max(grid, key=lambda share: sum(accepted(*trial, share) for trial in worthy)))


def _outcome(trials: Sequence[Trial]) -> float:
    """The chance from which a line is best taken for how its thread ended."""
    known = [(x.outcome, f.outcome) for x, f in trials if x.outcome is not None and x.worth]
    if not known:
        return Thresholds().outcome
    chances = np.array([found[0] if found else 0 for _, found in known])
    right = np.array([bool(found and found[1] in true) for true, found in known])
    with_outcome = sum(bool(true) for true, _ in known)

    def score(threshold: float) -> float:
        claimed = chances >= threshold
        return _f_score((right & claimed).sum(), claimed.sum(), with_outcome, _OUTCOME_RECALL)

    return float(max(np.arange(0.1, 0.9, 0.025).tolist(), key=score))


def _f_score(right: float, claimed: float, true: float, recall_weight: float) -> float:
    squared = recall_weight**2
    return (1 + squared) * right / (claimed + squared * true + 1)
