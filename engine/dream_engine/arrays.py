"""Names for the array types that cross module borders."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def as_numpy(values: Any) -> NDArray[Any]:
    """Of anything like an array, and of a torch tensor on any device, without importing torch."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        values = values.float() if values.is_floating_point() else values  # numpy has no bfloat16
        return np.asarray(values.numpy())
    return np.asarray(values)


def reuse_freed_arrays() -> None:
    """Once it has freed a block this large, glibc stops handing back the memory that the next array will need."""
    np.empty(2**24, np.uint8)
