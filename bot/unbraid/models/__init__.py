"""The shipped models: plain arrays, rebuilt by `unbraid train`."""

from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from unbraid.errors import UnbraidError

Arrays = dict[str, NDArray[Any]]
SHIPPED = Path(__file__).parent


def load(name: str, path: str | None = None) -> Arrays:
    """The arrays of the shipped model `name`, or of the operator's own at `path`.

    Callers cache what they build from them, so that the arrays themselves can be freed.
    """
    file = Path(path).expanduser() if path else SHIPPED / f"{name}.npz"
    try:
        with np.load(file, allow_pickle=False) as arrays:
            return dict(arrays)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise UnbraidError(f"cannot read the {name} model {file}: {error}") from None
