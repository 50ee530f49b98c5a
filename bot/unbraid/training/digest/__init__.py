"""Learns a thread's status, question and answer from `.digests` labels."""

from collections.abc import Sequence
from itertools import chain
from random import Random

import numpy as np
from msgspec.structs import replace

from unbraid.digest.phrases import Phrases
from unbraid.errors import UnbraidError
from unbraid.evaluation.corpus import LabelledLog
from unbraid.model import SPOKEN, Status
from unbraid.models import Arrays
from unbraid.text.marks import NOT_WORDS
from unbraid.text.weights import commonest
from unbraid.text.words import split, tokenise
from unbraid.training.digest import vocabulary
from unbraid.training.digest.batches import Batch, encode
from unbraid.training.digest.cues import CUES
from unbraid.training.digest.examples import Example, examples_of, found_tags, true_tags
from unbraid.training.digest.fitting import fit
from unbraid.training.digest.invented import announcements, variations

_FEWEST_THREADS = 50
_WIDTH = 24
_RUNS = 4
_EPOCHS = 4
_FEWEST_SHOWN = 10_000
"""With few labels, it takes more epochs to show the network this many threads."""

# How many altered threads an epoch has for each true one, at most.
_WITH_INVENTED_LINES = 0.5
_FROM_A_FEED = 0.04
_ON_ANOTHER_SUBJECT = 0.2
_IN_ANOTHER_LANGUAGE = 0.05
_EVERYDAY_WORDS = 150


def train(logs: Sequence[LabelledLog], seed: int) -> Arrays:
    labelled = [log for log in logs if log.digests]
    true = [example for log in labelled for example in examples_of(log, true_tags(log))]
    found = [example for log in labelled for example in examples_of(log, found_tags(log))]
    if (usable := max(len(true), len(found))) < _FEWEST_THREADS:
        raise UnbraidError(f"{usable} labelled threads are too few; label {_FEWEST_THREADS}")

    tokens = [[tokenise(split(x.text)) for x in log.lines if x.kind in SPOKEN] for log in logs]
    phrases = vocabulary.choose_phrases(tokens)
    meanings = vocabulary.first_meanings(phrases, list(chain(*tokens)), _WIDTH, seed)
    cues = vocabulary.cue_table(phrases)

    random = Random(seed)
    unaltered = [encode(example, phrases) for example in true + found]
    epochs = range(max(_EPOCHS, _FEWEST_SHOWN // len(unaltered)))
    runs = (
        [unaltered + _altered(true or found, phrases, random) for _ in epochs] for _ in range(_RUNS)
    )
    weights = fit(runs, meanings, vocabulary.last_words(phrases), cues, seed)
    return {"words": np.array(phrases.words), "pairs": phrases.pairs, "cues": cues, **weights}


def _altered(examples: Sequence[Example], phrases: Phrases, random: Random) -> list[Batch]:
    """Threads that stand for what one support channel's logs lack."""

    def some(share: float) -> list[Example]:
        return random.sample(examples, round(share * len(examples)))

    everyday = commonest(_EVERYDAY_WORDS) | NOT_WORDS | set(chain(*chain(*CUES.values())))
    return [
        *(encode(varied, phrases) for varied in variations(some(_WITH_INVENTED_LINES), random)),
        *(encode(report, phrases) for report in announcements(some(_FROM_A_FEED), random)),
        *(encode(example, phrases, everyday) for example in some(_ON_ANOTHER_SUBJECT)),
        *(encode(_wordless(x), phrases, NOT_WORDS) for x in some(_IN_ANOTHER_LANGUAGE)),
    ]


def _wordless(example: Example) -> Example:
    """Without the words, only "?" shows a question, and nothing shows that an answer worked."""
    if "?" not in example.turns[0].line.text:
        return Example(example.turns[:1], Status.CHAT)
    return replace(example, status=Status.ANSWERED) if example.status is Status.SOLVED else example
