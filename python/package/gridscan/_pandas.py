"""pandas' frames and series as Arrow data. Only what may be the grid is converted."""

from __future__ import annotations

import numpy as np
import pandas as pd
import pyarrow as pa

from . import _native
from ._options import Options

# The library chooses the grid's column from this many rows too.
ROWS_SAMPLED = 100
# Objects of these kinds cannot hold others, so pyarrow converts them safely.
FLAT_KINDS = ("string", "bytes", "boolean", "integer", "floating", "mixed-integer-float", "empty")


def readable(data: pd.DataFrame | pd.Series | pd.Index, options: Options) -> object:
    if isinstance(data, pd.DataFrame):
        return _table(data, options)
    series = pd.Series(data, copy=False)
    if series.dtype == object and any(
        isinstance(item, dict) for item in series.iloc[:ROWS_SAMPLED]
    ):
        rows = [item if isinstance(item, dict) else {} for item in series]
        return _table(pd.DataFrame(rows, dtype=object), options)
    return _converted(series)


def _table(frame: pd.DataFrame, options: Options) -> object:
    """Converts a frame. Columns that cannot be the grid become nulls, and keep their place."""
    names = [str(name) for name in frame.columns]
    columns = [column for _, column in frame.items()]
    wanted = (options.field or "grid").lower()
    first = _named(names, options)
    if not first and (outside := _outside_columns(frame, names, columns, wanted)) is not None:
        return pa.table({wanted: _converted(outside)})
    # The grid may go on in the next eight columns.
    near = range(first[0] + 1, min(first[0] + 9, len(names))) if first else range(len(names))
    if first and _columns_of_a_grid(columns[first[0]], options) == 1:
        near = range(0)
    runs = {at: _columns_of_a_grid(columns[at], options) for at in near}
    used = {*first, *(at for at, run in runs.items() if run)}
    if not first and not any(
        run and list(runs.values()).count(run) >= run for run in runs.values()
    ):
        for name, level in _index_levels(frame):
            if _columns_of_a_grid(level, options):
                used.add(len(names))
                names.append(name)
                columns.append(level)
    nulls = pa.nulls(len(frame))
    arrays = [
        _converted(column) if at in used or len(names) == 1 else nulls
        for at, column in enumerate(columns)
    ]
    return pa.Table.from_arrays(arrays, names)


def _named(names: list[str], options: Options) -> list[int]:
    """The columns that have the grid's name, or else the one that has its number."""
    defaults = ["grid", "mask"] if options.masks else ["grid"]
    for wanted in [options.field] if options.field else defaults:
        if found := [at for at, name in enumerate(names) if name.lower() == wanted.lower()]:
            return found
    return [at for at in range(len(names)) if str(at + 1) == options.field]


def _outside_columns(
    frame: pd.DataFrame, names: list[str], columns: list[pd.Series], wanted: str
) -> pd.Series | None:
    """Finds `wanted` as a level of the index, or as a dotted path into a column of objects."""
    for name, level in _index_levels(frame):
        if name.lower() == wanted:
            return level
    for name, column in zip(names, columns, strict=True):
        if wanted.startswith(f"{name.lower()}."):
            path = wanted[len(name) + 1 :]
            return pd.Series([_inside(item, path) for item in column], dtype=object)
    return None


def _inside(item: object, path: str) -> object:
    if isinstance(item, dict):
        members = [(str(key).lower(), value) for key, value in item.items()]
    elif isinstance(item, list | tuple | np.ndarray):
        members = [(str(index), value) for index, value in enumerate(item)]
    else:
        return None
    if path in dict(members):
        return dict(members)[path]
    steps = ((value, path[len(key) + 1 :]) for key, value in members if path.startswith(f"{key}."))
    return next((_inside(value, rest) for value, rest in steps), None)


def _index_levels(frame: pd.DataFrame) -> list[tuple[str, pd.Series]]:
    if isinstance(frame.index, pd.RangeIndex) and frame.index.name is None:
        return []
    return [
        (
            "index" if name is None else str(name),
            pd.Series(frame.index.get_level_values(level), copy=False),
        )
        for level, name in enumerate(frame.index.names)
    ]


def _columns_of_a_grid(column: pd.Series, options: Options) -> int:
    """How many columns like this one make a grid, by its first rows: 1, 3, 9, or 0 for none."""
    first = column.iloc[:ROWS_SAMPLED]
    sample = _converted(first if first.notna().any() else column.dropna().iloc[:ROWS_SAMPLED])
    trial = Options(cells=options.cells, masks=options.masks, skip_invalid=True, threads=1)
    for count in (1, 3, 9):
        table = pa.Table.from_arrays([sample] * count, ["grid", *"abcdefgh"][:count])
        true, false, _ = _native.count(table, trial)
        if true + false > 0:
            return count
    return 0


def _converted(column: pd.Series) -> pa.Array:
    """Converts a column to Arrow. An item that cannot be part of a grid becomes a description."""
    values = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    if values.dtype != object or pd.api.types.infer_dtype(values, skipna=True) in FLAT_KINDS:
        try:
            return pa.array(column, from_pandas=True)
        except (pa.ArrowException, TypeError, ValueError, OverflowError):
            pass
    return pa.array(_native.texts(column), pa.large_string(), mask=column.isna().to_numpy(bool))
