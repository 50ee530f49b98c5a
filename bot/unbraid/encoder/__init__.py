"""The sentence encoder: a small local model that turns a line into a vector of its meaning.

It reads text and writes none. The weights are downloaded, and the graph that runs them is ours:
`training/encoder_graph.py` says why.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unbraid import models
from unbraid.encoder.content import content_of
from unbraid.encoder.files import REPOSITORY, REVISION, TOKENIZER, WEIGHTS, from_folder, from_hub
from unbraid.errors import UnbraidError
from unbraid.model import Line

WIDTH = 384

Vectors = NDArray[np.int8]
"""One row of `WIDTH` numbers for each text. Only a row's direction matters."""
Pieces = tuple[int, ...]
"""A text as the numbers of its words and parts of words."""

_MOST_PIECES = 48
_PIECES_A_BATCH = 192


class EncoderUnavailableError(UnbraidError):
    """The encoder's files can be neither found nor downloaded."""


class Encoder:
    """Encodes on the calling thread. Several threads may share one."""

    def __init__(self, weights: Path, tokenizer: Path) -> None:
        ours, data = models.load("encoder_graph"), weights.read_bytes()
        if sha256(data).hexdigest() != ours["weights_sha256"]:
            raise ValueError(f"{weights} is damaged, or is not that of revision {REVISION}")
        self._session = start_session(ours["graph"].tobytes(), data)
        self._pieces_of = load_tokenizer(tokenizer)

    def encode_lines(self, lines: Sequence[Line]) -> Vectors:
        return self.encode([line.text for line in lines])

    def encode(self, texts: Sequence[str], pause: Callable[[], None] = lambda: None) -> Vectors:
        """The texts' vectors, each of which depends on its own text alone.

        `pause` is called between short steps of the work.
        """
        wanted = list(map(self._pieces_of, texts))
        vectors: dict[Pieces, Vectors] = {}
        for batch in _batches(wanted):
            pause()
            floats = self._session.run(None, {"pieces": np.array(batch, np.int64)})[0][:, 0]
            scaled = np.round(floats * (127 / np.abs(floats).max(1, keepdims=True)))
            vectors.update(zip(batch, scaled.astype(np.int8), strict=True))
        return np.array([vectors[pieces] for pieces in wanted], np.int8).reshape(-1, WIDTH)


def _batches(texts: Sequence[Pieces]) -> Iterator[list[Pieces]]:
    """Each holds texts of one length, as padding would cost time and change the rounding."""
    by_length = defaultdict(list)
    for pieces in dict.fromkeys(texts):
        by_length[len(pieces)].append(pieces)
    for length, alike in by_length.items():
        most = _PIECES_A_BATCH // length
        yield from (alike[start : start + most] for start in range(0, len(alike), most))


def start_session(graph: bytes, weights: bytes | None = None) -> Any:
    """An ONNX Runtime session on one thread. The graph may refer to the bytes of `WEIGHTS`."""
    # ONNX Runtime reports its use to its makers, unless it is told not to before it loads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    if weights:
        # Batches come in many shapes. The arena and a plan for each would hold 8 MB for no gain.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        options.add_external_initializers_from_files_in_memory([WEIGHTS], [weights], [len(weights)])
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def load_tokenizer(path: Path) -> Callable[[str], Pieces]:
    import tokenizers

    settings = tokenizers.Tokenizer.from_file(path)
    settings.padding, settings.truncation = None, tokenizers.Truncation(_MOST_PIECES)
    tokenizer = settings.compile()
    return lambda text: tuple(tokenizer.encode(content_of(text)).ids)


def unit_vectors(vectors: Vectors | NDArray[np.float32]) -> NDArray[np.float32]:
    """The vectors at length one, so that the product of two is their cosine."""
    floats = vectors.astype(np.float32)
    floats /= np.linalg.norm(floats, axis=-1, keepdims=True).clip(1e-6)
    return floats


_shared_encoder = cache(Encoder)
"""One for each pair of files, however they were found, as each takes some 50 MB."""


@cache
def load_encoder(folder: str | Path | None = None, *, download: bool = True) -> Encoder:
    """The encoder from the operator's folder, or else from the model hub or its cache."""
    names = WEIGHTS, TOKENIZER
    try:
        if folder:
            return _shared_encoder(*(from_folder(Path(folder), name) for name in names))
        return _shared_encoder(*(from_hub(name, download) for name in names))
    # The hub, ONNX Runtime and the tokenizer share no narrower kind of error.
    except Exception as error:
        reason = str(error).partition("\n")[0]
        raise EncoderUnavailableError(
            f"cannot load the sentence encoder from {folder or REPOSITORY}: {reason}"
        ) from error
