"""The sentence encoder: a small local model that turns a line into a vector of its meaning.

It reads text and writes none. Its two files are all that is ever downloaded.
"""

import logging
import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from unbraid.errors import UnbraidError
from unbraid.model import Line
from unbraid.text.links import link_spans
from unbraid.text.weights import commonest
from unbraid.text.words import split

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
WIDTH = 384

Vectors = NDArray[np.int8]
"""One row of `WIDTH` numbers for each text. Only a row's direction matters."""

_MOST_PIECES = 48
_COMMON_WORDS = 3000
_LEADING_NAME = re.compile(r"<[^<>]{1,40}>:? |@[\w-]+[:,]? |(?P<word>[^\s:,]{2,30})[:,] ")
_WORD_IN_LINK = re.compile(r"\b(?!(?:https?|www|com|org|net|html)\b)[^\W\d_]{3,}\b")

log = logging.getLogger(__name__)


class EncoderUnavailableError(UnbraidError):
    """The encoder's files can be neither found nor downloaded."""


class Encoder:
    """Encodes on the calling thread. Several threads may share one."""

    def __init__(self, model: Path, tokenizer: Path) -> None:
        # ONNX Runtime reports its use to its makers, unless it is told not to before it loads.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        pieces = tokenizers.Tokenizer.from_file(tokenizer)
        pieces.padding = None
        pieces.truncation = tokenizers.Truncation(_MOST_PIECES)
        self._tokenizer = pieces.compile()

    def encode_lines(self, lines: Sequence[Line]) -> Vectors:
        return self.encode([line.text for line in lines])

    def encode(self, texts: Sequence[str]) -> Vectors:
        """The texts' vectors, each of which depends on its own text alone."""
        contents = [_content(text) for text in texts]
        vectors = {content: self._vector(content) for content in set(contents)}
        return np.array([vectors[content] for content in contents], np.int8).reshape(-1, WIDTH)

    def _vector(self, text: str) -> NDArray[np.float32]:
        # One at a time, as the model's rounding depends on whatever else is in a batch.
        pieces = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {
            "input_ids": pieces,
            "attention_mask": np.ones_like(pieces),
            "token_type_ids": np.zeros_like(pieces),
        }
        total: NDArray[np.float32] = self._session.run(None, inputs)[0][0].sum(0)
        return np.round(total * (127 / float(np.abs(total).max())))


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
    try:
        if folder:
            return _shared_encoder(*(_from_folder(Path(folder), name) for name in FILES))
        return _shared_encoder(*(_from_hub(name, download) for name in FILES))
    # The hub, ONNX Runtime and the tokenizer share no narrower kind of error.
    except Exception as error:
        reason = str(error).partition("\n")[0]
        raise EncoderUnavailableError(
            f"cannot load the sentence encoder from {folder or REPOSITORY}: {reason}"
        ) from error


def _from_folder(folder: Path, name: str) -> Path:
    if not (file := folder.expanduser() / name).is_file():
        raise FileNotFoundError(f"it has no file {name}")
    return file


def _from_hub(name: str, download: bool) -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    # The cache's documented layout. The hub's own lookup imports 12 MB of HTTP client to find it.
    folder = f"models--{REPOSITORY.replace('/', '--')}"
    if (cached := Path(HF_HUB_CACHE, folder, "snapshots", REVISION, name)).is_file():
        return cached
    if not download:
        raise FileNotFoundError("it has not been downloaded yet")
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    # Offline, this fails at once, where the download would try again for half a minute.
    get_hf_file_metadata(hf_hub_url(REPOSITORY, name, revision=REVISION), token=False)
    log.warning(
        "Downloading %s of the sentence encoder %s from huggingface.co (24 MB in all, once). "
        "No chat is sent.",
        name,
        REPOSITORY,
    )
    return Path(hf_hub_download(REPOSITORY, name, revision=REVISION, token=False))


def _content(text: str) -> str:
    """What a line says: without the names that lead it, and with only the words of its links."""
    text = " ".join(split(text))
    while (name := _LEADING_NAME.match(text)) and (
        (name["word"] or "").lower() not in commonest(_COMMON_WORDS)
    ):
        text = text[name.end() :]
    for start, end in reversed(link_spans(text)):
        words = " ".join(_WORD_IN_LINK.findall(text[start:end]))
        text = f"{text[:start]}link {words}{text[end:]}"
    return text.lower().encode(errors="replace").decode()
