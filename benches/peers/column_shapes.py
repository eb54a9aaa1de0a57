"""Parquet and Arrow in shapes drawn from a seed, and how Polars finds their false grids."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from inputs import FALSE, GRIDS, Totals, rows
from pyarrow import feather

IS_FALSE = np.isin(GRIDS, FALSE)
FALSE_MASKS = np.flatnonzero(IS_FALSE).tolist()
BITS = [[mask >> bit & 1 for bit in range(9)] for mask in range(512)]
GRID = pl.col("grid")


def by_mask(cells: list[pl.Expr]) -> pl.Expr:
    bits = (cell.cast(pl.UInt16) * 2**bit for bit, cell in enumerate(cells))
    return pl.sum_horizontal(bits).is_in(FALSE_MASKS)


def spread(values: list[list[Any]], kind: pa.DataType) -> dict[str, Any]:
    return {f"c{at}": pa.array(column, kind) for at, column in enumerate(zip(*values, strict=True))}


CELLS = [pl.col(f"c{at}") for at in range(9)]
ROWS = [rows(grid) for grid in GRIDS]
# The columns of all 512 grids, and the test for a false one.
HOLDERS: dict[str, tuple[dict[str, Any], pl.Expr]] = {
    "strings": ({"grid": pa.array(GRIDS)}, GRID.is_in(FALSE)),
    "long strings": (
        {"grid": pa.array([" ".join(grid) for grid in GRIDS])},
        GRID.is_in([" ".join(grid) for grid in FALSE]),
    ),
    "three rows": (spread(ROWS, pa.string()), pl.concat_str(CELLS[:3]).is_in(FALSE)),
    "nine int8": (spread(BITS, pa.int8()), by_mask(CELLS)),
    "nine int64": (spread(BITS, pa.int64()), by_mask(CELLS)),
    "lists of rows": ({"grid": pa.array(ROWS)}, GRID.list.join("").is_in(FALSE)),
    "lists of cells": ({"grid": pa.array(BITS)}, by_mask([GRID.list.get(at) for at in range(9)])),
}
# How each writes, and its codec.
WRITERS: dict[str, tuple[Callable[[Any, Path], Any], Any]] = {
    "pyarrow.parquet": (pq.write_table, "snappy"),
    "plain.parquet": (partial(pq.write_table, use_dictionary=False), "snappy"),
    "one-group.parquet": (partial(pq.write_table, row_group_size=1 << 26), "snappy"),
    "polars.parquet": (lambda table, path: pl.DataFrame(table).write_parquet(path), "zstd"),
    "pyarrow.arrow": (partial(feather.write_feather, compression="uncompressed"), "uncompressed"),
    "lz4.arrow": (feather.write_feather, "lz4"),
    "polars.arrow": (lambda table, path: pl.DataFrame(table).write_ipc(path), "uncompressed"),
}


@dataclass(frozen=True)
class Frame:
    name: str
    path: Path
    codec: Any
    is_false: pl.Expr
    truth: Totals

    def scan(self, path: Path) -> pl.LazyFrame:
        return pl.scan_parquet(path) if path.suffix == ".parquet" else pl.scan_ipc(path)

    def sink(self, frame: pl.LazyFrame, path: Path) -> None:
        sink = frame.sink_parquet if path.suffix == ".parquet" else frame.sink_ipc
        sink(path, compression=self.codec)


def table_of(holder: str, count: int, seed: int) -> tuple[Any, Totals]:
    random = np.random.default_rng(seed)
    masks = random.choice(512, count, p=np.where(IS_FALSE, 0.5 / 14, 0.5 / 498))
    others = {
        "id": np.arange(count),
        "model": pa.array(["tiny", "base", "large", "tuned"]).take(random.integers(0, 4, count)),
        "temperature": random.choice([0.0, 0.3, 0.7, 1.0], count),
    }
    grids = {name: column.take(masks) for name, column in HOLDERS[holder][0].items()}
    table = pa.table(others | grids | {"answer": ~IS_FALSE[masks]})
    return table, Totals(count, int(IS_FALSE[masks].sum()))


def draw(rng: Random, folder: Path, count: int) -> Frame:
    holder, writer = rng.choice(list(HOLDERS)), rng.choice(list(WRITERS))
    table, truth = table_of(holder, count, rng.getrandbits(32))
    write, codec = WRITERS[writer]
    write(table, folder / writer)
    return Frame(f"{writer}, {holder}", folder / writer, codec, HOLDERS[holder][1], truth)
