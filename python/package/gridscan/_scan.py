"""The functions that scan many grids: files, arrays, frames and lists."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, Literal, Protocol, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from . import _native, _numpy
from ._error import Error
from ._explain import Grid, Square
from ._masked import MaskedVerdicts
from ._options import Names, Options, all_of


class ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


class PandasObject(Protocol):
    def infer_objects(self) -> object: ...


class ArrowArray(Protocol):
    def __arrow_c_array__(self) -> object: ...


Data: TypeAlias = (
    str
    | PathLike[str]
    | NDArray[Any]
    | ArrowStream
    | ArrowArray
    | PandasObject
    | Sequence[PathLike[str]]
    | Sequence[Grid | None]
)
Value = TypeVar("Value", np.bool_, np.uint16)
Outcome = TypeVar("Outcome")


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
        """The number of grids, true or false."""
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
    raw: str | None = None,
    cells: str | None = None,
    masks: bool = False,
    skip_invalid: bool = False,
    threads: int | None = None,
    include: Names = None,
    exclude: Names = None,
    allow: Names = None,
) -> NDArray[np.bool_]:
    """The verdict on each grid.

    Args:
        data: The path of a file or a folder, a NumPy array, a column or a frame of pyarrow,
            Polars or pandas, a list of grids, or a list of `os.PathLike`.
        max_changes: How many cells may change, 0 to 4.
        square: The colour that the square must have.
        field: The key, path or column of the grid, if it is not `grid`.
        format: The format of the files, if it is not to be detected, such as `"log"`.
        raw: The files hold values of this NumPy type without a header, such as `"uint8"`.
        cells: The characters for black and white, such as `"#."`.
        masks: Numbers from 0 to 511 stand for the grids.
        skip_invalid: Return a masked array in which bad records are masked. Neither it nor its
            negation selects one.
        threads: The most threads to use. The default is all cores.
        include: In folders, read only what matches this glob, or one of these.
        exclude: In folders, leave out what matches this glob, or one of these.
        allow: Lift this refusal, or these: `"table-files"` or `"empty-files"`.

    Raises:
        gridscan.Error: If the data is bad or ambiguous.
        OSError: If a file cannot be read.

    >>> classify(np.array([[[1, 0, 1], [1, 0, 0], [1, 0, 1]]], np.uint8))
    array([ True])
    >>> classify(["BWB/WBW/BWB", None], skip_invalid=True).tolist()
    [False, None]
    """
    options = Options(max_changes, square, field, format, cells, masks, skip_invalid, threads)
    options = options._replace(
        include=all_of(include), exclude=all_of(exclude), allow=all_of(allow), raw=raw
    )
    return _as_array(*_scan(_native.classify, data, options), skip_invalid)


def masks(
    data: Data,
    *,
    max_changes: int = 1,
    square: Square = "any",
    field: str | None = None,
    format: str | None = None,
    raw: str | None = None,
    cells: str | None = None,
    masks: bool = False,
    skip_invalid: bool = False,
    threads: int | None = None,
    include: Names = None,
    exclude: Names = None,
    allow: Names = None,
) -> NDArray[np.uint16]:
    """Each grid as nine bits. The cell in row `r` and column `c` is bit `3r + c`, and black is 1.

    The arguments are those of `classify`. The rule has no effect.

    >>> masks(["BWB/BWW/BWB", "BWW/WWW/WWW"])
    array([333,   1], dtype=uint16)
    """
    options = Options(max_changes, square, field, format, cells, masks, skip_invalid, threads)
    options = options._replace(
        include=all_of(include), exclude=all_of(exclude), allow=all_of(allow), raw=raw
    )
    return _as_array(*_scan(_native.masks, data, options), skip_invalid)


def count(
    data: Data,
    *,
    max_changes: int = 1,
    square: Square = "any",
    field: str | None = None,
    format: str | None = None,
    raw: str | None = None,
    cells: str | None = None,
    masks: bool = False,
    skip_invalid: bool = False,
    threads: int | None = None,
    include: Names = None,
    exclude: Names = None,
    allow: Names = None,
) -> Counts:
    """How many grids are true and how many false. The arguments are those of `classify`.

    >>> count(np.arange(512, dtype=np.uint16))
    Counts(true=498, false=14, invalid=0)
    """
    options = Options(max_changes, square, field, format, cells, masks, skip_invalid, threads)
    options = options._replace(
        include=all_of(include), exclude=all_of(exclude), allow=all_of(allow), raw=raw
    )
    true, false, invalid = _scan(_native.count, data, options)
    return Counts(true=true, false=false, invalid=invalid)


def _scan(scan: Callable[[object, Options], Outcome], data: object, options: Options) -> Outcome:
    """Adapts `data` and scans it. pandas and Polars are used only if they are imported already."""
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if isinstance(data, np.ndarray):
        try:
            return scan(_numpy.readable(data, options.masks), options)
        except Error as error:
            raise _numpy.blame_mask(data, error) from None
    if pandas and isinstance(data, pandas.Series | pandas.DataFrame | pandas.Index):
        from . import _pandas

        data = _pandas.readable(data, options)
    elif polars and isinstance(data, polars.Series | polars.DataFrame):
        from . import _polars

        data = _polars.readable(data, options)
    return scan(data, options)


def _as_array(
    room: NDArray[Value], length: int, invalid: NDArray[np.uintp], is_masked: bool
) -> NDArray[Value]:
    values = room if len(room) == length else room[:length].copy()
    if not is_masked:
        return values
    mask = np.zeros(length, bool)
    mask[invalid] = True
    if values.dtype == bool:
        return cast("NDArray[Value]", MaskedVerdicts(values, mask, fill_value=False))
    return np.ma.MaskedArray(values, mask)
