"""Counts the lines that each word is found in, for TF-IDF and the stop list."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from unbraid.evaluation.corpus import LabelledLog
from unbraid.model import SPOKEN
from unbraid.models import Arrays
from unbraid.text.bots import is_bot
from unbraid.text.words import is_word, split, tokenise

_FEWEST_LOGS = 5
_FEWEST_LINES = 5
_LONGEST_WORD = 20
# A word that is also somebody's nick must be in wide use, and mostly when they are away.
_FEWEST_LOGS_FOR_A_NICK = 40
_MOST_USE_NEAR_NAMESAKE = 0.35


def train(logs: Sequence[LabelledLog], seed: int) -> Arrays:
    lines = 0
    lines_with: Counter[str] = Counter()
    logs_with: Counter[str] = Counter()
    lines_near_namesake: Counter[str] = Counter()
    nicks: set[str] = set()
    for log in logs:
        said = [line for line in log.lines if line.kind in SPOKEN and not is_bot(line.nick)]
        counts = Counter(word for line in said for word in set(tokenise(split(line.text))))
        lines += len(said)
        lines_with += counts
        logs_with.update(counts.keys())
        present = _nicks(log)
        nicks |= present
        lines_near_namesake.update({nick: counts[nick] for nick in present})
    words = [
        word
        for word, count in logs_with.items()
        if count >= min(_FEWEST_LOGS_FOR_A_NICK if word in nicks else _FEWEST_LOGS, len(logs))
        and lines_near_namesake[word] < _MOST_USE_NEAR_NAMESAKE * lines_with[word]
        and lines_with[word] >= _FEWEST_LINES
        and is_word(word)
        and len(word) <= _LONGEST_WORD
    ]
    words.sort(key=lambda word: (-lines_with[word], word))
    return {
        "words": np.array(words),
        "lines_with_word": np.array([lines_with[word] for word in words], np.int32),
        "lines": np.array(lines),
    }


def _nicks(log: LabelledLog) -> set[str]:
    """The nicks in the log as the tokeniser reads them, where it reads one word."""
    spellings = (tokenise([nick]) for nick in {line.nick for line in log.lines})
    return {tokens[0] for tokens in spellings if len(tokens) == 1}
