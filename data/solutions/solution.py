"""A solution with a common mistake: it looks only for black squares."""

import sys


class Solution:
    def canMakeSquare(self, grid: list[list[str]]) -> bool:
        corners = [(0, 0), (0, 1), (1, 0), (1, 1)]
        windows = [grid[r][c : c + 2] + grid[r + 1][c : c + 2] for r, c in corners]
        return any(window.count("B") >= 3 for window in windows)


if __name__ == "__main__":
    for line in sys.stdin:
        print(Solution().canMakeSquare([list(line[at : at + 3]) for at in (0, 3, 6)]))
