"""Many grids."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._explain import Grid, Square


class ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


class ArrowArray(Protocol):
    def __arrow_c_array__(self) -> object: ...


Data: TypeAlias = (
    str | PathLike[str] | NDArray[Any] | ArrowStream | ArrowArray | Sequence[Grid | None]
)
Value = TypeVar("Value", np.bool_, np.uint16)


class Options(NamedTuple):
    max_changes: int
    square: Square
    field: str | None
    format: str | None
    cells: str | None
    masks: bool
    skip_invalid: bool
    threads: int | None


@dataclass(frozen=True, kw_only=True)
class Counts:
    """How many grids are true and false, and how many bad records were passed over.

    Counts add up, also with `sum`.
    """

    true: int = 0
    false: int = 0
    invalid: int = 0

    @property
    def grids(self) -> int:
        """The true and the false ones."""
        return self.true + self.false

    def __add__(self, other: "Counts") -> "Counts":
        if not isinstance(other, Counts):
            return NotImplemented
        return Counts(
            true=self.true + other.true,
            false=self.false + other.false,
            invalid=self.invalid + other.invalid,
        )

    def __radd__(self, zero: Literal[0]) -> "Counts":
        return self if zero == 0 else NotImplemented


def classify(
    data: Data,
    *,
    max_changes: int = 1,
    square: Square = "any",
    field: str | None = None,
    format: str | None = None,
    cells: str | None = None,
    masks: bool = False,
    skip_invalid: bool = False,
    threads: int | None = None,
) -> NDArray[np.bool_]:
    """The verdict on each grid.

    Args:
        data: The path of a file or a folder, a NumPy array, a column or a frame of pyarrow,
            Polars or pandas, or a list of grids.
        max_changes: How many cells may change, 0 to 4.
        square: The colour that the square must have.
        field: The key, path or column of the grid, if it is not `grid`.
        format: The format of the files, if it is not to be detected.
        cells: The characters for black and white, such as `"#."`.
        masks: Numbers from 0 to 511 stand for the grids.
        skip_invalid: Return a masked array in which bad records are masked.
        threads: The most threads to use. The default is all cores.

    Raises:
        gridscan.Error: If the data is bad or ambiguous.
        OSError: If a file cannot be read.

    >>> classify(np.array([[[1, 0, 1], [1, 0, 0], [1, 0, 1]]], np.uint8))
    array([ True])
    >>> classify(["BWB/WBW/BWB", None], skip_invalid=True).tolist()
    [False, None]
    """
    options = Options(max_changes, square, field, format, cells, masks, skip_invalid, threads)
    return _as_array(*_native.classify(*_readable(data, options)), skip_invalid)


def masks(
    data: Data,
    *,
    max_changes: int = 1,
    square: Square = "any",
    field: str | None = None,
    format: str | None = None,
    cells: str | None = None,
    masks: bool = False,
    skip_invalid: bool = False,
    threads: int | None = None,
) -> NDArray[np.uint16]:
    """Each grid as nine bits. The cell in row `r` and column `c` is bit `3r + c`, and black is 1.

    The arguments are those of `classify`. The rule has no effect.

    >>> masks(["BWB/BWW/BWB", "BWW/WWW/WWW"])
    array([333,   1], dtype=uint16)
    """
    options = Options(max_changes, square, field, format, cells, masks, skip_invalid, threads)
    return _as_array(*_native.masks(*_readable(data, options)), skip_invalid)


def count(
    data: Data,
    *,
    max_changes: int = 1,
    square: Square = "any",
    field: str | None = None,
    format: str | None = None,
    cells: str | None = None,
    masks: bool = False,
    skip_invalid: bool = False,
    threads: int | None = None,
) -> Counts:
    """How many grids are true and how many false. The arguments are those of `classify`.

    >>> count(np.arange(512, dtype=np.uint16))
    Counts(true=498, false=14, invalid=0)
    """
    options = Options(max_changes, square, field, format, cells, masks, skip_invalid, threads)
    true, false, invalid = _native.count(*_readable(data, options))
    return Counts(true=true, false=false, invalid=invalid)


def _readable(data: Data, options: Options) -> tuple[object, Options]:
    """The data in a form that the native half can take."""
    polars = sys.modules.get("polars")
    if polars and isinstance(data, polars.Series | polars.DataFrame):
        # It exports a column of the type Null with a buffer, which the Arrow crates refuse.
        frame = data.to_frame("grid") if isinstance(data, polars.Series) else data
        if polars.Null in frame.dtypes:
            return frame.cast({polars.Null: polars.String}), options
    if not isinstance(data, np.ndarray) or data.ndim == 0:
        return data, options
    # An array whose bytes are not its values becomes a list, with `None` for what is masked.
    is_masked = type(data) is not np.ndarray and np.ma.is_masked(data)
    if data.dtype.kind not in "OT" and not is_masked:
        return data, options
    holds_masks = data.ndim == 1 and data.dtype.kind in "iu" and data.itemsize > 1
    return data.tolist(), options._replace(masks=options.masks or holds_masks)


def _as_array(
    room: NDArray[Value], length: int, invalid: NDArray[np.uintp], is_masked: bool
) -> NDArray[Value]:
    values = room if len(room) == length else room[:length].copy()
    if not is_masked:
        return values
    mask = np.zeros(length, bool)
    mask[invalid] = True
    return np.ma.MaskedArray(values, mask)
