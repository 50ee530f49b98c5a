"""What lines and queries mean, as the refiner's vectors have it."""

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from unbraid.archive.read.postings import Ids
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.schema import vectors
from unbraid.archive.sql import among
from unbraid.config import Settings
from unbraid.encoder import WIDTH, EncoderUnavailableError, load_encoder, unit_vectors

UnitVectors = NDArray[np.float32]


class Meaning:
    """Gives vectors of length one, or zeros where none is to be had. It downloads nothing."""

    def __init__(self, view: Visibility, settings: Settings, is_on: bool) -> None:
        self._view, self._folder, self._is_on = view, settings.encoder, is_on

    def of_lines(self, ids: Ids) -> UnitVectors:
        """The caller has made sure that these lines may be seen."""
        wanted = ids.tolist()
        chosen = select(vectors).where(among(vectors.c.id, wanted))
        stored: dict[int, bytes] = dict(self._view.run(chosen).all()) if self._is_on else {}
        joined = b"".join(stored.get(line) or bytes(WIDTH) for line in wanted)
        return unit_vectors(np.frombuffer(joined, np.int8).reshape(-1, WIDTH))

    def of_text(self, text: str) -> UnitVectors:
        try:
            if self._is_on and text:
                encoder = load_encoder(self._folder, download=False)
                return unit_vectors(encoder.encode([text])).ravel()
        except EncoderUnavailableError:
            pass  # `doctor` and the refiner's log say why.
        return np.zeros(WIDTH, np.float32)
