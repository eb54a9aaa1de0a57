"""Prepares Polars' frames and series, some of which it would export as invalid Arrow data."""

import polars as pl
from polars.datatypes import DataTypeClass

from . import _native
from ._options import Options


def readable(data: pl.Series | pl.DataFrame, options: Options) -> object:
    if isinstance(data, pl.Series):
        if data.dtype == pl.Object:
            return data.to_list()
        data = data.struct.unnest() if isinstance(data.dtype, pl.Struct) else data.to_frame("grid")
    wanted = (options.field or "grid").lower()
    is_named = wanted in map(str.lower, data.columns)
    return pl.DataFrame(
        [_exportable(column, not is_named or column.name.lower() == wanted) for column in data]
    )


def _exportable(column: pl.Series, may_be_grid: bool) -> pl.Series:
    if column.dtype == pl.Object and may_be_grid:
        items = column.to_list()
        texts = zip(items, _native.texts(items), strict=True)
        return pl.Series(
            column.name, [None if item is None else text for item, text in texts], pl.String
        )
    if column.dtype == pl.Object:
        return pl.repeat("<an object>", len(column), eager=True).alias(column.name)
    dtype = _without_null(column.dtype)
    column = column if dtype == column.dtype else column.cast(dtype)
    if pl.__version__.startswith("1.") and _has_null_rows(column):
        # Polars 1 exports a slice of such a column with its offset applied twice. A copy has none.
        return column.gather(pl.int_range(len(column), eager=True))
    return column


def _has_null_rows(column: pl.Series) -> bool:
    """Whether an array or a struct is null, at any depth."""
    if isinstance(column.dtype, pl.Struct):
        return column.has_nulls() or any(map(_has_null_rows, column.struct.unnest()))
    if isinstance(column.dtype, pl.Array):
        return column.has_nulls() or _has_null_rows(column.explode())
    return False


def _without_null(dtype: pl.DataType | DataTypeClass) -> pl.DataType | DataTypeClass:
    """Replaces the type Null, which Polars exports with a buffer that the Arrow crates refuse."""
    if isinstance(dtype, pl.Struct):
        return pl.Struct({field.name: _without_null(field.dtype) for field in dtype.fields})
    if isinstance(dtype, pl.List):
        return pl.List(_without_null(dtype.inner))
    if isinstance(dtype, pl.Array):
        return pl.Array(_without_null(dtype.inner), dtype.size)
    return pl.Boolean if dtype == pl.Null else dtype
