from typing import TypeAlias, TypedDict, type_check_only

import numpy as np
from numpy.typing import NDArray

from ._options import Options

__all__ = ["__version__", "classify", "count", "explain", "holds", "masks", "texts"]

__version__: str

_Indices: TypeAlias = NDArray[np.uintp]

@type_check_only
class _Explained(TypedDict):
    grid: str
    mask: int
    result: bool
    reason: str
    window: tuple[int, int]
    color: str
    flips: list[tuple[int, int]]
    drawing: str

def classify(data: object, options: Options) -> tuple[NDArray[np.bool_], int, _Indices]: ...
def masks(data: object, options: Options) -> tuple[NDArray[np.uint16], int, _Indices]: ...
def count(data: object, options: Options) -> tuple[int, int, int]: ...
def texts(items: object) -> list[str]: ...
def holds(grid: object, max_changes: int, square: str, cells: str | None, masks: bool) -> bool: ...
def explain(
    grid: object, max_changes: int, square: str, cells: str | None, masks: bool
) -> _Explained: ...
