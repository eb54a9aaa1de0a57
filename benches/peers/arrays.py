"""The Python package beside NumPy and Polars, on arrays and columns in memory."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import gridscan
import numpy as np
import polars as pl
import pyarrow as pa
from bench import Bench, ms, print_table
from inputs import FALSE, GRIDS, Totals
from numpy.typing import NDArray
from race import Contender, race

TABLE = ~np.isin(GRIDS, FALSE)
WEIGHTS = 1 << np.arange(9, dtype=np.uint16)
CALLS = 10_000


def look_up(cells: NDArray[np.uint8]) -> NDArray[np.bool_]:
    return TABLE.take(cells.reshape(-1, 9) @ WEIGHTS)


def contender(classify: Callable[[], NDArray[np.bool_]]) -> Contender:
    def run() -> tuple[float, Totals]:
        start = time.perf_counter()
        verdicts = classify()
        seconds = time.perf_counter() - start
        return seconds, Totals(len(verdicts), len(verdicts) - int(np.count_nonzero(verdicts)))

    return run


def against_polars(bench: Bench, masks: NDArray[np.uint16]) -> None:
    truth = Totals(len(masks), int(np.count_nonzero(~TABLE[masks])))
    strings = pa.array(GRIDS).take(masks)
    series = pl.Series(strings)

    def in_polars() -> tuple[float, Totals]:
        start = time.perf_counter()
        is_false = series.is_in(FALSE)
        return time.perf_counter() - start, Totals(len(is_false), int(is_false.sum()))

    columns = {"strings in Polars": series, "strings in pyarrow": strings}
    runs = {name: contender(partial(gridscan.classify, data)) for name, data in columns.items()}
    times = race(runs | {"is_in": in_polars}, truth, bench.rounds)
    other = times.pop("is_in")
    rows = [[name, ms(own), ms(other), f"{other / own:.1f}×"] for name, own in times.items()]
    print_table(["classify", "ms", "`is_in`, ms", "Polars ÷ gridscan"], rows)


def against_numpy(bench: Bench) -> None:
    masks = np.random.default_rng(1).integers(0, 512, int(bench.megabytes * 5e5), np.uint16)
    boards = (np.arange(512)[:, None] >> np.arange(9) & 1).astype(np.uint8).reshape(-1, 3, 3)
    some = masks[: len(masks) * 2 // 9]
    cases: list[tuple[str, NDArray[Any], NDArray[Any], Callable[[Any], NDArray[np.bool_]]]] = [
        ("(N, 3, 3) uint8", some, boards[some], look_up),
        ("uint16 masks", masks, masks, TABLE.take),
    ]
    rows = []
    for name, true_masks, array, numpy in cases:
        truth = Totals(len(array), int(np.count_nonzero(~TABLE[true_masks])))
        both = {"gridscan": partial(gridscan.classify, array), "NumPy": partial(numpy, array)}
        runs = {name: contender(classify) for name, classify in both.items()}
        own, other = race(runs, truth, bench.rounds).values()
        rows.append([name, ms(own), ms(other), f"{other / own:.1f}×"])
    print_table(["classify", "ms", "NumPy, ms", "NumPy ÷ gridscan"], rows)

    against_polars(bench, masks[: len(masks) // 8])

    grid = [list("BWB"), list("BWW"), list("BWB")]
    rows = []
    calls: dict[str, Callable[[], object]] = {
        "can_make_square(grid)": partial(gridscan.can_make_square, grid),
        "explain(grid)": partial(gridscan.explain, grid),
        "classify([grid])": partial(gridscan.classify, [grid]),
    }
    for name, call in calls.items():
        start = time.perf_counter()
        for _ in range(CALLS):
            call()
        rows.append([name, f"{(time.perf_counter() - start) / CALLS * 1e6:.1f}"])
    print_table(["one grid", "µs"], rows)
