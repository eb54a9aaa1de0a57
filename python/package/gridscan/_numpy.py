"""NumPy arrays whose bytes are not their values: those of objects, and those with a mask."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._error import Error

# Replaces a masked number. It is neither a grid's mask nor a cell, so its record is bad.
BAD_NUMBER = 999
LISTED_AT_ONCE = 1 << 16


def is_masked(array: NDArray[Any]) -> bool:
    return type(array) is not np.ndarray and bool(np.ma.is_masked(array))


def readable(array: NDArray[Any], holds_masks: bool) -> object:
    """Converts an array to data in which every record with a masked value is a bad one."""
    if array.dtype.kind in "OT" and array.ndim > 0:
        return _as_list(array)
    if not is_masked(array):
        return array
    masked = np.ma.asarray(array)
    match array.dtype.kind:
        case "S" | "U":
            # The library tells cells from rows by the first string, which may be masked.
            # A type that holds one character leaves no doubt.
            is_cells = array.shape == (3, 3) and all(len(cell) == 1 for cell in masked.compressed())
            return masked.filled("").astype(
                f"{array.dtype.kind}1" if is_cells else array.dtype, copy=False
            )
        case "b" | "i" | "u" if array.itemsize == 1 and not (holds_masks and array.ndim == 1):
            return np.ma.filled(masked.astype(np.uint8), 2)
        case "b" | "i" | "u" | "f":
            wide = masked.astype(np.int16) if array.itemsize == 1 else masked
            return np.ma.filled(wide, BAD_NUMBER)
        case _:
            return masked.data


def _as_list(array: NDArray[Any]) -> list[Any]:
    """Converts an array of objects to a list, with `None` for each masked value."""
    items: list[Any] = []
    # Converting in steps lets Ctrl-C interrupt a long array.
    for start in range(0, len(array), LISTED_AT_ONCE):
        items += array[start : start + LISTED_AT_ONCE].tolist()
    is_one_grid = array.shape == (3, 3) and not any(_is_row(item) for row in items for item in row)
    return [items] if is_one_grid else items


def _is_row(item: object) -> bool:
    return isinstance(item, str | bytes | list | tuple | np.ndarray) and len(item) >= 3


def blame_mask(array: NDArray[Any], error: Error) -> Error:
    """Rewords an error about a replaced masked value, which the user never wrote."""
    if error.index is None or not is_masked(array):
        return error
    mask = np.ma.getmaskarray(array)
    is_one_grid = array.shape in ((), (3,), (3, 3)) and error.index == 0
    if not (mask if is_one_grid else mask[error.index]).any():
        return error
    return Error(
        f"<array>: grid {error.index}: found a masked value, expected a grid", index=error.index
    )
