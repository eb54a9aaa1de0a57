"""The count in NumPy, Polars and DuckDB.

Each uses the quickest way that its users would reach for. Where a record is always spelled
alike, that is to look for the 14 false spellings. None checks that the others are grids.
"""

from collections.abc import Callable
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
from inputs import FALSE, GRIDS, Totals, compact

FALSE_JSON = [compact(grid) for grid in FALSE]
LINE = pl.col("line")


def numpy_fixed_width(path: Path, example: str) -> Totals:
    columns = [at for at, mark in enumerate(example) if mark in "BW"]
    is_false = np.isin(GRIDS, FALSE)
    records = np.memmap(path, np.uint8, "r").reshape(-1, len(example) + 1)
    false = 0
    # Pieces that fit the cache take half the time of whole columns.
    for start in range(0, len(records), 1 << 15):
        black = np.asarray(records[start : start + (1 << 15)]).T[columns] == ord("B")
        masks = np.zeros(black.shape[1], np.uint16)
        for cell in black[::-1]:
            masks += masks
            masks += cell
        false += int(np.count_nonzero(is_false.take(masks)))
    return Totals(len(records), false)


def polars_count(frame: pl.LazyFrame, is_false: pl.Expr) -> Totals:
    return Totals(*frame.select(pl.len(), is_false.sum()).collect(engine="streaming").row(0))


def polars_lines(path: Path, false: list[str], grid: pl.Expr = LINE) -> Totals:
    schema = {"line": pl.String}
    frame = pl.scan_csv(path, has_header=False, separator="\t", quote_char=None, schema=schema)
    return polars_count(frame, grid.is_in(false))


def duckdb_count(table: str, false: list[str]) -> Totals:
    listed = ", ".join(f"'{grid}'" for grid in false)
    query = f"SELECT count(*), count(*) FILTER (grid IN ({listed})) FROM {table}"
    duckdb.execute("SET enable_progress_bar = false")
    return Totals(*duckdb.execute(query).fetchall()[0])


def duckdb_lines(path: Path, false: list[str]) -> Totals:
    options = "header=false, delim='\t', quote='', auto_detect=false, columns={grid: 'VARCHAR'}"
    return duckdb_count(f"read_csv('{path}', {options})", false)


LIBRARIES: dict[str, dict[str, Callable[[Path], Totals]]] = {
    "lines": {
        "NumPy": lambda path: numpy_fixed_width(path, FALSE[0]),
        "Polars": lambda path: polars_lines(path, FALSE),
        "DuckDB": lambda path: duckdb_lines(path, FALSE),
    },
    "jsonl": {
        "NumPy": lambda path: numpy_fixed_width(path, FALSE_JSON[0]),
        "Polars": lambda path: polars_lines(path, FALSE_JSON),
        "DuckDB": lambda path: duckdb_lines(path, FALSE_JSON),
    },
    "csv with ids": {
        "Polars": lambda path: polars_count(pl.scan_csv(path), pl.col("grid").is_in(FALSE)),
        "DuckDB": lambda path: duckdb_count(f"read_csv('{path}')", FALSE),
    },
    "jsonl with ids": {
        # Cutting the grid from the end of the line is far quicker than scan_ndjson.
        "Polars": lambda path: polars_lines(path, FALSE_JSON, LINE.str.slice(-44, 43)),
        "DuckDB": lambda path: duckdb_count(
            f"read_ndjson('{path}', columns={{grid: 'VARCHAR'}})", FALSE_JSON
        ),
    },
}

VERSIONS = f"NumPy {np.__version__}, Polars {pl.__version__}, DuckDB {duckdb.__version__}"
