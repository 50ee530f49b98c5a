"""What the networks should say of each line of an example, and the loss when they do not."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from unbraid.digest.places import Tokens
from unbraid.digest.titles import stem, subject_of
from unbraid.digest.vocabulary import Array
from unbraid.digest.whole.network import HIGHEST_POST, GistLogits, Logits
from unbraid.model import Status
from unbraid.training.digest.examples import Example

FAINT = 1e-9
_NOT_QUITE_KEY = 0.7
"""The target for a question or an answer that is not among the key lines."""
_NEARLY_AS_TELLING = 0.8
_PER_OTHER_WORD = 0.1
_MINOR = 0.5
"""The weight of the losses other than those of the status and the answer."""
_EACH_LINE = 0.2
_EACH_GIST_LINE = 0.4
_POST = 4
_RARE = 3
"""The weight of the few threads that nobody should miss."""


class Targets(NamedTuple):
    """Each is a number for each line. Those about a thread are 0 except at its last line."""

    chat: Array
    open: Array
    answered: Array
    solved: Array
    trivial: Array
    ordinary: Array
    major: Array
    question: Array
    answer: Array
    key: Array
    key_known: Array
    outcome: Array
    outcome_known: Array
    subject: Array
    post: Array
    post_known: Array
    states: Array
    ends: Array
    adds: Array
    gist_known: Array

    @property
    def is_last(self) -> Array:
        return self.chat + self.open + self.answered + self.solved


def targets_of(example: Example, tokens: Sequence[Tokens]) -> Array:
    """[line, field of `Targets`], given the tokens of each of the example's lines."""
    quoted = {*example.question, *example.answer}
    following = {*example.ending, *example.good, *(example.subject or ())[1:]}
    subjects = _subjects(example, tokens)
    rows = []
    for row, turn in enumerate(example.turns):
        line, last = turn.line.id, row == len(example.turns) - 1
        rows.append(
            Targets(
                chat=last and example.status is Status.CHAT,
                open=last and example.status is Status.OPEN,
                answered=last and example.status is Status.ANSWERED,
                solved=last and example.status is Status.SOLVED,
                trivial=last and example.worth == 0,
                ordinary=last and example.worth == 1,
                major=last and example.worth == 2,
                question=line in example.question,
                answer=line in example.answer,
                key=1 if line in example.key else _NOT_QUITE_KEY * (line in quoted),
                key_known=bool(example.worth and example.key),
                outcome=line in (example.outcome or ()),
                outcome_known=example.outcome is not None,
                subject=subjects[row],
                post=last * (example.post or 0) / HIGHEST_POST,
                post_known=last and example.post is not None,
                states=line in (example.subject or ()),
                ends=line in example.ending,
                adds=line in following,
                gist_known=example.subject is not None,
            )
        )
    return np.array(rows, np.float32)


def _subjects(example: Example, tokens: Sequence[Tokens]) -> list[bool]:
    """The lines that have most of the labelled title's words, or else the question."""
    title = subject_of(example.title)
    stems = [set(map(stem, line)) for line in tokens]
    shares = [len(title & own) / (len(title) + _PER_OTHER_WORD * len(own) + 1) for own in stems]
    if best := max(shares):
        return [share >= _NEARLY_AS_TELLING * best for share in shares]
    return [turn.line.id in example.question for turn in example.turns]


def loss(found: Logits, targets: Targets, total: Callable[[Array], Array]) -> Array:
    """The mean over threads. `total` gives, for each line, the sum over its thread."""
    likely = jax.nn.log_sigmoid
    unsolved = likely(found.asked) + likely(-found.solved)
    status = (
        targets.chat * likely(-found.asked)
        + targets.open * (unsolved + likely(-found.offered))
        + targets.answered * (unsolved + likely(found.offered))
        + targets.solved * (likely(found.asked) + likely(found.solved))
    )
    worth = (
        targets.trivial * (likely(-found.matters) + likely(-found.major))
        + targets.ordinary * (likely(found.matters) + likely(-found.major))
        + targets.major * (likely(found.matters) + _RARE * likely(found.major))
    )
    choices = (
        _missed(found.question, targets.question, targets, total)
        + _missed(found.subject, targets.subject, targets, total)
        + _missed(found.outcome, targets.outcome, targets, total)
    )
    judgements = _misjudged(found.key, targets.key, targets.key_known) + _misjudged(
        found.outcome, targets.outcome, targets.outcome_known
    )
    return (
        -(status + worth).sum()
        + _missed(found.answer, targets.answer, targets, total)
        + _MINOR * choices
        + _EACH_LINE * judgements
    ) / targets.is_last.sum().clip(1)


def gist_loss(found: GistLogits, targets: Targets, total: Callable[[Array], Array]) -> Array:
    """As `loss`, for what only the whole-thread model says."""
    has_subject = total(targets.states) > 0
    choices = _missed(found.states, targets.states, targets, total) + _missed(
        found.ends, targets.ends, targets, total
    )
    judgements = (
        _misjudged(found.states, targets.states, targets.gist_known)
        + _misjudged(found.ends, targets.ends, has_subject)
        + _misjudged(found.adds, targets.adds, has_subject)
    )
    post = _misjudged(found.post, targets.post, targets.post_known)
    losses = _POST * post + _MINOR * choices + _EACH_GIST_LINE * judgements
    return losses / targets.is_last.sum().clip(1)


def _missed(
    scores: Array, right: Array, targets: Targets, total: Callable[[Array], Array]
) -> Array:
    """The loss of choosing one line, in the threads where any is right."""
    odds = jnp.exp(jnp.clip(scores, -30, 30))
    chosen = jnp.log(total(odds * right) + FAINT**2) - jnp.log(total(odds))
    return -(chosen * targets.is_last * (total(right) > 0)).sum()


def _misjudged(scores: Array, right: Array, known: Array) -> Array:
    """The loss of saying yes or no of each line."""
    return (optax.sigmoid_binary_cross_entropy(scores, right) * known).sum()
