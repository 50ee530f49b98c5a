"""How much each word says, from a table fitted once on training logs."""

from collections.abc import Iterable
from functools import cache
from itertools import islice
from math import hypot, log

import msgspec

from unbraid import models
from unbraid.text.marks import NOT_WORDS

STOP_LIST_SIZE = 100


def idf(word: str) -> float:
    """The word's inverse document frequency, where a document is a line."""
    table, rare = _table()
    return table.get(word, rare)


def rarest() -> float:
    """The `idf` of a word that the table lacks."""
    return _table()[1]


@cache
def commonest(count: int = STOP_LIST_SIZE) -> frozenset[str]:
    """The words that are found in the most lines. By default, the stop list."""
    return frozenset(islice(_table()[0], count))


def unit_vector(tokens: Iterable[str]) -> dict[str, float]:
    """The TF-IDF vector of the words among the tokens, of length one unless there are none."""
    table, rare = _table()
    vector: dict[str, float] = {}
    for token in tokens:
        if token in vector:
            vector[token] += table.get(token, rare)
        elif token not in NOT_WORDS:
            vector[token] = table.get(token, rare)
    length = hypot(*vector.values())
    for word in vector:
        vector[word] /= length
    return vector


@cache
def _table() -> tuple[dict[str, float], float]:
    model = msgspec.json.decode((models.SHIPPED / models.file_name("words")).read_bytes())
    lines, counts = model["lines"] + 1, model["lines_with_word"]
    weights = {count: log(lines / count) for count in set(counts)}
    return dict(zip(model["words"], map(weights.__getitem__, counts), strict=True)), log(lines)
