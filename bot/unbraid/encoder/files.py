"""Finding the encoder's two files, which are all that is ever downloaded."""

import logging
from pathlib import Path

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"

log = logging.getLogger(__name__)


def from_folder(folder: Path, name: str) -> Path:
    if not (file := folder.expanduser() / name).is_file():
        raise FileNotFoundError(f"it has no file {name}")
    return file


def from_hub(name: str, download: bool) -> Path:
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
