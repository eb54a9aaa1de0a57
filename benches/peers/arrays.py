"""The Python package beside NumPy, on arrays in memory."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import gridscan
import numpy as np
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
