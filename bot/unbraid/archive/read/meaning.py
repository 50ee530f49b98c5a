"""What lines and queries mean, as the refiner's vectors have it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, LargeBinary, Select, cast, false, func, select

from unbraid.archive.read.postings import Ids, concatenated, numbers_in
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.schema import threads, vectors
from unbraid.archive.sql import among
from unbraid.config import Settings
from unbraid.encoder import WIDTH, EncoderUnavailableError, load_encoder, unit_vectors
from unbraid.text.fillers import FILLERS

UnitVectors = NDArray[np.float32]
Sketches = NDArray[np.uint64]
"""For each vector a row of bits, which say where it is above zero."""
_SHORT = 7
"""Fewer words than this show no language, and are taken for English."""


class Meaning:
    """Gives vectors of length one, or zeros where none is to be had. It downloads nothing."""

    def __init__(self, view: Visibility, is_on: bool, settings: Settings | None = None) -> None:
        """Without the settings, which say where the encoder is, it gives only stored vectors."""
        self._view, self._settings, self.is_on = view, settings, is_on

    def of_lines(self, ids: Ids) -> UnitVectors:
        """The caller has made sure that these lines may be seen."""
        wanted = ids.tolist()
        chosen = select(vectors).where(among(vectors.c.id, wanted))
        stored: dict[int, bytes] = dict(self._view.run(chosen).all()) if self.is_on else {}
        joined = b"".join(stored.get(line) or bytes(WIDTH) for line in wanted)
        return unit_vectors(np.frombuffer(joined, np.int8).reshape(-1, WIDTH))

    def sketches(self, chosen: Select[int]) -> tuple[Ids, Sketches]:
        """Those of the chosen threads that are refined, with their questions' sketches."""
        sketched = threads.c.sketch.is_not(None) if self.is_on else false()
        [ids], sketches = with_sketches(self._view, chosen.where(sketched), threads.c.sketch)
        return ids, sketches

    def of_text(self, text: str) -> UnitVectors:
        try:
            if self.is_on and self._settings and text:
                encoder = load_encoder(self._settings.encoder, download=False)
                return unit_vectors(encoder.encode([text])).ravel()
        except EncoderUnavailableError:
            pass  # `doctor` and the refiner's log say why.
        return np.zeros(WIDTH, np.float32)


def is_english(words: Sequence[str]) -> bool:
    """Whether the encoder can read them. To it, any two lines of Russian are much alike."""
    words = [word for word in words if len(word) > 1 or not word.isascii()]
    if len(words) - sum(map(str.isascii, words)) > len(words) / 3:
        return False
    return len(words) < _SHORT or sum(map(FILLERS.__contains__, words)) >= len(words) / 8


def with_sketches(
    view: Visibility, chosen: Select[*tuple[Any, ...]], sketch: ColumnElement[bytes]
) -> tuple[list[Ids], Sketches]:
    """As `postings.columns`, and each row's sketch."""
    joined = cast(func.group_concat(sketch, ""), LargeBinary)
    *texts, bits = view.run(concatenated(chosen).add_columns(joined)).one()
    return [*map(numbers_in, texts)], np.frombuffer(bits or b"", np.uint64).reshape(-1, WIDTH // 64)


def sketches_of(vectors: UnitVectors) -> Sketches:
    return np.packbits(vectors > 0, axis=-1).view(np.uint64)


def rough_cosines(sketches: Sketches, vector: UnitVectors) -> NDArray[np.float32]:
    """The share of signs in which two vectors differ is about their angle over pi."""
    own = sketches_of(vector)
    unlike = np.bitwise_count(sketches ^ own) @ np.ones(len(own), np.float32)
    cosines: NDArray[np.float32] = np.cos(unlike * (np.pi / WIDTH))
    return cosines
