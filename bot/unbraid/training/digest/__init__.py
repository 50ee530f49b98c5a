"""Trains the live digest model from `.digests` labels, through the totals of a `ThreadTally`."""

from collections.abc import Sequence
from itertools import chain
from random import Random

import jax
import jax.numpy as jnp
import numpy as np
from msgspec.structs import replace

from unbraid.digest.digester import findings_of
from unbraid.digest.network import SIGNS, DigestNetwork, signs
from unbraid.digest.places import PLACE_FIELDS, Cast, Place
from unbraid.digest.speakers import as_said
from unbraid.digest.tally import UNCONFIRMED
from unbraid.digest.vocabulary import Array
from unbraid.digest.whole.network import Logits
from unbraid.evaluation.corpus import LabelledLog
from unbraid.model import Status
from unbraid.models import Arrays
from unbraid.text.marks import NOT_WORDS
from unbraid.text.weights import commonest
from unbraid.text.words import split, tokenise
from unbraid.training.digest.batches import LINES, Batch, shortened, thread_batch
from unbraid.training.digest.calibration import Trial, calibrate
from unbraid.training.digest.cues import CUES
from unbraid.training.digest.examples import Example, Part, held_out, parts_of, shown
from unbraid.training.digest.fitting import Drop, Fitter
from unbraid.training.digest.invented import invented_examples, some
from unbraid.training.digest.targets import FAINT, Targets, loss, targets_of
from unbraid.training.digest.vocabulary import RARE, Lexicon, lexicon_of

_RUNS = 3
_BATCHES = 3000
_RECALL = {Status.OPEN: 1.1, Status.SOLVED: 0.28}
"""With no hindsight, it is better to leave a question open than to close it wrongly."""
_HIDDEN = 64
_LEARNING_RATE = 5e-3
_MEANINGS_PACE = 0.3
_VARIED = 0.8
"""The share of the true threads from which ones with invented lines are made."""
_EVERYDAY_WORDS = 150
# How many copies with hidden words there are for each true thread.
_ON_ANOTHER_SUBJECT = 0.2
_IN_ANOTHER_LANGUAGE = 0.05
_SCORED_OUT = -60.0


def train(logs: Sequence[LabelledLog], seed: int, runs: int = _RUNS) -> Arrays:
    labelled = [log for log in logs if log.digests]
    parts, lexicon = parts_of(labelled), lexicon_of(labelled, seed)
    results = fit_runs(parts, lexicon, seed, runs)
    trials: list[Trial] = []
    for run, weights in enumerate(results):
        network = DigestNetwork(network_of(lexicon, [weights]))
        trials += [(x, findings_of(network, x.lines, x.tags)) for x in held_out(parts, run)]
    return network_of(lexicon, results) | calibrate(trials, _RECALL)


def fit_runs(parts: Sequence[Part], lexicon: Lexicon, seed: int, runs: int) -> list[Arrays]:
    """The weights of several runs from one start, each without the part that it holds out."""
    random = Random(seed)
    threads = [_threads(part, lexicon, random) for part in parts]
    fitter = Fitter(lexicon, _loss, _LEARNING_RATE, _MEANINGS_PACE, seed)
    start = _first_weights(lexicon, seed)
    return [fitter.fit(start, shown(threads, run), _BATCHES) for run in range(runs)]


def network_of(lexicon: Lexicon, runs: Sequence[Arrays]) -> Arrays:
    """A `DigestNetwork`'s arrays: the runs' mean weights, which vary less than one run's."""
    mean = {name: np.mean([weights[name] for weights in runs], axis=0) for name in runs[0]}
    return mean | lexicon.arrays(mean["meanings"]) | {"features": np.array(PLACE_FIELDS + SIGNS)}


def _threads(part: Part, lexicon: Lexicon, random: Random) -> list[Batch]:
    """The part's examples, and altered ones that stand for what the logs lack."""
    real = part.true or part.found
    everyday = commonest(_EVERYDAY_WORDS) | NOT_WORDS | set(chain(*chain(*CUES.values())))
    foreign = map(_wordless, some(real, _IN_ANOTHER_LANGUAGE, random))
    return [
        *(
            _encode(x, lexicon)
            for x in (*part.true, *part.found, *invented_examples(real, _VARIED, random))
        ),
        *(_encode(x, lexicon, everyday) for x in some(real, _ON_ANOTHER_SUBJECT, random)),
        *(_encode(x, lexicon, NOT_WORDS) for x in foreign),
    ]


def _wordless(example: Example) -> Example:
    """The example as labelled without words: only "?" asks, and nothing shows success."""
    if "?" not in example.turns[0].line.text:
        return Example(example.turns[:1], Status.CHAT)
    return replace(example, status=Status.ANSWERED) if example.status is Status.SOLVED else example


def _encode(example: Example, lexicon: Lexicon, known: frozenset[str] | None = None) -> Batch:
    """One thread from its asker's first line on, as if all words but the `known` were rare."""
    turns, cast = shortened(example).turns, Cast()
    said = [as_said(turn.line) for turn in turns]
    tokens = [tokenise(split(line.text)) for line in said]
    places = [cast.place(*row) for row in zip(said, (t.parent for t in turns), tokens, strict=True)]
    opening = max(row for row, place in enumerate(places) if place.opens)
    turns, tokens, places = turns[opening:], tokens[opening:], places[opening:]
    targets = targets_of(replace(example, turns=turns), tokens)
    if known is not None:
        tokens = [tuple(word if word in known else RARE for word in line) for line in tokens]
    rows: dict[int | None, int] = {turn.line.id: row for row, turn in enumerate(turns)}
    parents = np.array([[rows.get(turn.parent, row)] for row, turn in enumerate(turns)])
    return thread_batch(lexicon.phrases, tokens, places, parents, targets)


def _first_weights(lexicon: Lexicon, seed: int) -> Arrays:
    normal = np.random.default_rng(seed).normal
    inputs = lexicon.meanings.shape[1] + lexicon.cues.shape[1] + len(PLACE_FIELDS)
    # Most lines offer nothing, decide nothing and are no news.
    bias = {"offers": -2.0, "decides": -2.0, "matters": -1.0, "major": -5.0, "outcome": -2.0}
    weights = {
        "hidden": normal(0, inputs**-0.5, (inputs, _HIDDEN)),
        "offset": np.zeros(_HIDDEN),
        "output": normal(0, 0.02, (_HIDDEN, len(SIGNS))),
        "bias": np.array([bias.get(sign, 0.0) for sign in SIGNS]),
    }
    return {name: array.astype(np.float32) for name, array in weights.items()}


def _loss(weights: Arrays, batch: Batch, meanings: Array, cues: Array, _: Drop) -> Array:
    sign = dict(zip(SIGNS, signs(jnp, weights, meanings, cues, batch.places).T, strict=True))
    place, targets, total = Place(*batch.places.T), Targets(*batch.targets.T), batch.total

    def pooled(odds: Array) -> Array:
        return jnp.log(total(odds) + FAINT)

    decides = place.by_asker * sign["decides"] / (1 + sign["decides"])
    credit = jax.ops.segment_sum(sign["credit"] * place.by_asker, batch.neighbours[:, 0], LINES)
    found = Logits(
        asked=pooled(sign["asks"]) + total(sign["rambles"]),
        offered=pooled(sign["offers"] * place.may_answer),
        solved=_latest(sign["verdict"], decides, place.opens),
        matters=pooled(sign["matters"]),
        major=pooled(sign["major"]),
        question=jnp.where(place.by_asker, sign["question"], _SCORED_OUT),
        answer=jnp.where(place.opens, _SCORED_OUT, sign["answer"] + credit * place.may_answer),
        key=sign["key"],
        outcome=sign["outcome"],
        subject=sign["subject"],
    )
    return loss(found, targets._replace(question=targets.question * place.by_asker), total)


def _latest(verdicts: Array, shares: Array, opens: Array) -> Array:
    """The thread's verdict after each line, which replaces its share of the one before."""

    def after(before: Array, line: tuple[Array, Array, Array]) -> tuple[Array, Array]:
        verdict, share, opening = line
        now = jnp.where(opening, UNCONFIRMED, before + (verdict - before) * share)
        return now, now

    return jax.lax.scan(after, jnp.float32(UNCONFIRMED), (verdicts, shares, opens))[1]
