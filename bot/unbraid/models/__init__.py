"""The shipped models: plain arrays, rebuilt by `unbraid train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from unbraid.errors import UnbraidError

if TYPE_CHECKING:
    from numpy.typing import NDArray

Arrays = dict[str, "NDArray[Any]"]
SHIPPED = Path(__file__).parent


def file_name(name: str) -> str:
    """The word table is JSON, so that a search from the terminal need not wait for NumPy."""
    return f"{name}.json" if name == "words" else f"{name}.npz"


def load(name: str, path: str | None = None) -> Arrays:
    """The arrays of the shipped model `name`, or of the operator's own at `path`.

    Callers cache what they build from them, so that the arrays themselves can be freed.
    """
    from zipfile import BadZipFile

    import numpy as np

    file = Path(path).expanduser() if path else SHIPPED / file_name(name)
    try:
        with np.load(file, allow_pickle=False) as arrays:
            return dict(arrays)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise UnbraidError(f"cannot read the {name} model {file}: {error}") from None
