"""The table for dumps as programs write them: raw values, rows in brackets, headings and logs."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from bench import Bench, ms, print_table
from inputs import FALSE, GRIDS, Spelling, Totals, compact, number, rows
from numpy.typing import NDArray
from race import Contender, program, race, timed

IS_FALSE = np.isin(GRIDS, FALSE)
# Pieces that fit the cache are quicker than the whole file.
GRIDS_AT_ONCE = 1 << 15

LOG = ["--format=log"]
TEXTS: dict[str, tuple[Spelling, list[str]]] = {
    "rows in brackets": (
        Spelling(lambda grid: "".join(f"{list(row)}\n" for row in rows(grid))),
        [],
    ),
    "numbered blocks": (
        Spelling(lambda grid: "\n".join([f"Case #{number()}:", *rows(grid), ""])),
        [],
    ),
    "numbered lines": (Spelling(lambda grid: f"Grid {number()}\n{grid}\n"), []),
    "log, letters": (Spelling(lambda grid: f"12:00:01 INFO job={number()} grid={grid}\n"), LOG),
    "log, brackets": (Spelling(lambda grid: f"[WARN] job {number()}: {compact(grid)}\n"), LOG),
}


def numpy_raw(path: Path, dtype: str, width: int) -> Totals:
    grids = false = 0
    with path.open("rb") as file:
        while (values := np.fromfile(file, dtype, width * GRIDS_AT_ONCE)).size:
            masks = values
            if width > 1:
                masks = np.zeros(len(values) // width, np.uint16)
                for cell in values.reshape(-1, width).T[::-1].astype(np.uint16):
                    masks += masks
                    masks += cell
            grids += len(masks)
            false += int(np.count_nonzero(IS_FALSE.take(masks)))
    return Totals(grids, false)


def write_raw(bench: Bench, dtype: str, width: int) -> Totals:
    count = int(bench.megabytes * 1e6 / (width * np.dtype(dtype).itemsize))
    masks = np.random.default_rng(1).integers(0, 512, count, np.uint16)
    values: NDArray[Any] = np.arange(512)
    if width > 1:
        values = values[:, None] >> np.arange(width) & 1
    bench.file.unlink(missing_ok=True)
    bench.file.write_bytes(values.astype(dtype)[masks].tobytes())
    os.sync()
    return Totals(count, int(np.count_nonzero(IS_FALSE[masks])))


def against_the_floor(bench: Bench) -> None:
    table = []

    def add(name: str, truth: Totals, options: list[str], peers: dict[str, Contender]) -> None:
        own = {
            "floor": program(bench.floor, bench.file),
            "count": bench.count(*options, bench.file),
        }
        times = race(own | peers, truth, bench.rounds)
        floor, count = times["floor"], times["count"]
        peer = f"{times['NumPy'] / count:.1f}×" if peers else ""
        table.append([name, ms(floor), f"{count / floor:.2f}×", peer])

    for kind, dtype, width in (
        ("cells", "uint8", 9),
        ("cells", "int32", 9),
        ("masks", "uint16", 1),
    ):
        options = [f"--raw={dtype}", *["--masks"] * (width == 1)]
        numpy = timed(partial(numpy_raw, bench.file, dtype, width))
        add(f"raw {dtype} {kind}", write_raw(bench, dtype, width), options, {"NumPy": numpy})
    for name, (spelling, options) in TEXTS.items():
        add(name, bench.make(spelling), options, {})
    print_table(["dump", "floor, ms", "count ÷ floor", "NumPy ÷ count"], table)
