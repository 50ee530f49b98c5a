"""Trainers: one module for each model, with `train(logs, seed) -> Arrays`.

Each is given every log, and picks those that have the labels that it needs.
"""

import json
import os
from pathlib import Path

import numpy as np

from unbraid.errors import UnbraidError
from unbraid.models import Arrays

# JAX's sums depend on how many threads share them, so a seed would give another model on another
# machine. These small networks train no faster on more.
os.environ.setdefault("PJRT_NPROC", "1")


def save(arrays: Arrays, path: Path) -> None:
    """Replace the model whole, so that a failure leaves the old one."""
    partial = path.with_suffix(f".partial{path.suffix}")
    try:
        if path.suffix == ".json":
            lists = {name: array.tolist() for name, array in arrays.items()}
            partial.write_text(json.dumps(lists, separators=(",", ":")))
        else:
            np.savez_compressed(partial, **arrays)  # type: ignore[arg-type]
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise UnbraidError(f"cannot write {path}: {error.strerror}") from None
