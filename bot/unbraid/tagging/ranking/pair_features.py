"""What the network is told about a line and one of its candidates. Each entry is one feature.

Every array here is indexed by [line, candidate], or can be broadcast to that.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unbraid.tagging.ranking.history import Facts

Array = NDArray[Any]

_LONGEST_SILENCE = 3 * 86400.0


class Terms(NamedTuple):
    """The candidates' weightiest terms, by [line, candidate, term]."""

    hashes: Array
    weights: Array


def pair_features(
    new: Facts[Array], old: Facts[Array], next_by_speaker: Array, terms: Terms
) -> dict[str, Array]:
    """Candidate 0 is the new line itself. `next_by_speaker` numbers its speaker's next line."""
    apart = new.number - old.number
    # A batch's later lines are known already, and must not count.
    spoke_again = next_by_speaker < new.number
    mine = _weights_in_new_line(terms)
    # NumPy is slow along a short axis, so this one and the one in `_best_by_speaker` go outermost.
    products = np.multiply(mine, terms.weights, order="F")
    cosine = np.sqrt(np.vecdot(mine, terms.weights))
    return {
        "is the line itself": apart == 0,
        "lines apart": log_count(apart),
        "nearness": 1 / np.maximum(apart, 1),
        "time apart": log_seconds(new.at - old.at),
        "same speaker": new.speaker == old.speaker,
        "same name": new.name == old.name,
        "same addressee": new.addressee == old.addressee,
        "same link": new.link == old.link,
        "another link": np.abs(new.link - old.link) > 0,
        "same first word": new.first_word == old.first_word,
        "is to the speaker": old.addressee == new.speaker,
        "is to the partner": old.addressee == new.partner,
        "its caller is the speaker": old.caller == new.speaker,
        "is the last from the addressee": old.number == new.last_from_addressee,
        "is after the last to the speaker": old.number > new.last_to_speaker,
        "is by the addressee": old.speaker == new.addressee,
        "is by the addressee's namesake": old.name == new.addressee_name,
        "is by the partner": old.speaker == new.partner,
        "is by the caller": old.speaker == new.caller,
        "its partner is the speaker": old.partner == new.speaker,
        "is the speaker's last": old.number == new.last_own,
        "is the last to the speaker": old.number == new.last_to_speaker,
        "is after the speaker's last": old.number > new.last_own,
        "how soon its speaker spoke again": spoke_again / (next_by_speaker - old.number),
        "root of the cosine": cosine,
        "root of the cosine's greatest term": np.sqrt(products.max(2)),
        "share of the new line's terms": np.sqrt(np.vecdot(mine, mine)),
        "best cosine with its speaker": _best_by_speaker(cosine, old.speaker),
    }


def log_count(counts: Array) -> Array:
    logs: Array = np.log1p(counts, dtype=np.float32) / 3
    return logs


def log_seconds(seconds: Array) -> Array:
    return log_count(np.minimum(np.maximum(seconds, 0), _LONGEST_SILENCE) / 30)


def _best_by_speaker(values: Array, speakers: Array) -> Array:
    """For each candidate, the greatest value among those that have its speaker."""
    values, speakers = values.T.copy(), speakers.T.copy()
    best: Array = ((speakers[:, None] == speakers) * values[:, None]).max(0).T
    return best


def _weights_in_new_line(terms: Terms) -> Array:
    """For each of a candidate's terms, its weight in the new line. For the line itself, 0."""
    lines = len(terms.hashes)
    matches = terms.hashes[:, 0, :, None] == terms.hashes.reshape(lines, 1, -1)
    weights: Array = (terms.weights[:, :1] @ matches.astype(np.float32)).reshape(terms.hashes.shape)
    weights[:, 0] = 0
    return weights
