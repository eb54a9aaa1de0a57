"""Grids and verdicts, worked out without the package."""

import numpy as np

ALL = [[["WB"[mask >> 3 * r + c & 1] for c in range(3)] for r in range(3)] for mask in range(512)]
MASKS = np.random.default_rng(1).permutation(np.arange(1024) % 512).astype(np.uint16)
LETTERS = np.array(ALL)[MASKS]
CELLS = (LETTERS == "B").astype(np.uint8)


def verdict(grid, max_changes=1, square="any"):
    colors = {"any": "BW", "black": "B", "white": "W"}[square]
    windows = [grid[r][c : c + 2] + grid[r + 1][c : c + 2] for r in (0, 1) for c in (0, 1)]
    return any(cells.count(color) >= 4 - max_changes for cells in windows for color in colors)
