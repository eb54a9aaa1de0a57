"""Polars' frames and series, without what it exports against the rules of Arrow."""

import polars as pl
from polars.datatypes import DataTypeClass


def readable(data: pl.Series | pl.DataFrame) -> pl.DataFrame:
    if isinstance(data, pl.Series):
        data = data.struct.unnest() if isinstance(data.dtype, pl.Struct) else data.to_frame("grid")
    return pl.DataFrame([_exportable(column) for column in data])


def _exportable(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Object:
        return pl.repeat("<an object>", len(column), eager=True).alias(column.name)
    dtype = _without_null(column.dtype)
    return column if dtype == column.dtype else column.cast(dtype)


def _without_null(dtype: pl.DataType | DataTypeClass) -> pl.DataType | DataTypeClass:
    """An array of the type Null comes with a buffer, which the Arrow crates refuse."""
    if isinstance(dtype, pl.Struct):
        return pl.Struct({field.name: _without_null(field.dtype) for field in dtype.fields})
    if isinstance(dtype, pl.List):
        return pl.List(_without_null(dtype.inner))
    if isinstance(dtype, pl.Array):
        return pl.Array(_without_null(dtype.inner), dtype.size)
    return pl.Boolean if dtype == pl.Null else dtype
