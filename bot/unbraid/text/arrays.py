"""Turning Python's numbers into an array, several times faster than `np.array` does."""

from collections.abc import Sequence
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray


def array_of(numbers: Sequence[float], dtype: type[np.number[Any]]) -> NDArray[Any]:
    """It is read-only. For a table, give the rows one after another and reshape it."""
    return np.frombuffer(Struct(f"{len(numbers)}{np.dtype(dtype).char}").pack(*numbers), dtype)
