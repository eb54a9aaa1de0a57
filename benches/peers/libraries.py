"""The same work in NumPy, Polars and DuckDB.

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
IS_FALSE = pl.col("grid").is_in(FALSE)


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


def polars_lines(path: Path, false: list[str]) -> Totals:
    schema = {"line": pl.String}
    frame = pl.scan_csv(path, has_header=False, separator="\t", quote_char=None, schema=schema)
    return polars_count(frame, pl.col("line").is_in(false))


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
}


def scan(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(path) if path.suffix == ".parquet" else pl.scan_csv(path)


def polars_records(frame: pl.LazyFrame) -> Totals:
    return polars_count(frame, IS_FALSE)


def polars_verify(path: Path) -> Totals:
    agree = scan(path).select((pl.col("answer") != IS_FALSE).sum())
    return Totals(agree.collect(engine="streaming").item())


def polars_annotate(path: Path, output: Path) -> Totals:
    labelled = scan(path).with_columns(result=~IS_FALSE)
    (labelled.sink_parquet if output.suffix == ".parquet" else labelled.sink_csv)(output)
    return Totals()


JSONL_COUNTERS: dict[str, Callable[[Path], Totals]] = {
    "Polars": lambda path: polars_records(pl.scan_ndjson(path, schema={"grid": pl.String})),
    "DuckDB": lambda path: duckdb_count(
        f"read_ndjson('{path}', columns={{grid: 'VARCHAR'}})", FALSE
    ),
}


def polars_nested(path: Path) -> Totals:
    lines = pl.scan_ndjson(path, schema={"tries": pl.List(pl.Struct({"grid": pl.String}))})
    return polars_records(lines.explode("tries").unnest("tries"))


def duckdb_nested(path: Path) -> Totals:
    lines = f"read_ndjson('{path}', columns={{tries: 'STRUCT(grid VARCHAR)[]'}})"
    return duckdb_count(f"(SELECT unnest(tries, recursive := true) FROM {lines})", FALSE)


RECORD_COUNTERS: dict[str, dict[str, Callable[[Path], Totals]]] = {
    "csv": {
        "Polars": lambda path: polars_records(scan(path)),
        "DuckDB": lambda path: duckdb_count(f"read_csv('{path}')", FALSE),
    },
    "jsonl": JSONL_COUNTERS,
    "jsonl, long replies": JSONL_COUNTERS,
    "jsonl, keys in any order": JSONL_COUNTERS,
    "nested lists": {"Polars": polars_nested, "DuckDB": duckdb_nested},
}

VERSIONS = f"NumPy {np.__version__}, Polars {pl.__version__}, DuckDB {duckdb.__version__}"
