"""The functions that take a single grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, Literal, TypeAlias

from numpy.typing import NDArray

from . import _html, _native

Square: TypeAlias = Literal["any", "black", "white"]
Grid: TypeAlias = str | int | NDArray[Any] | Sequence[str | float | Sequence[str | float]]


@dataclass(frozen=True, kw_only=True, repr=False)
class Explanation:
    """A verdict with its reason. It prints as `gridscan explain` does, and is true if the grid is.

    `grid` is the nine letters. The best square has its top left cell at `window` and the colour
    `color`, which is `"B"` or `"W"`. `flips` are the cells to change for it, by row and column.
    """

    grid: str
    mask: int
    result: bool
    reason: str
    window: tuple[int, int]
    color: str
    flips: list[tuple[int, int]]
    _drawing: str

    def __bool__(self) -> bool:
        return self.result

    def __str__(self) -> str:
        return self._drawing.rstrip("\n")

    def __repr__(self) -> str:
        return f"<{self.grid} is {str(self.result).lower()}: {self.reason}>"

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:  # noqa: ANN401
        printer.text(str(self))

    def _repr_html_(self) -> str:
        boards = [_html.figure(_html.board(self.grid), "board")]
        for top, left in [(0, 0), (0, 1), (1, 0), (1, 1)]:
            inside = _html.window((top, left))
            black = sum(self.grid[3 * row + column] == "B" for row, column in inside)
            caption = f"at ({top},{left})<br>{black} black, {4 - black} white"
            boards.append(_html.figure(_html.board(self.grid, shown=inside), caption))
        square = _html.window(self.window)
        after = [self.color if divmod(at, 3) in square else self.grid[at] for at in range(9)]
        best = [
            _html.figure(_html.board(after, marked=square), "after" if self.flips else "square")
        ]
        if self.flips:
            before = _html.figure(_html.board(self.grid, marked=self.flips), "before")
            best = [before, _html.ARROW, *best]
        name = "/".join(self.grid[at : at + 3] for at in (0, 3, 6))
        verdict = _html.verdict(self.result)
        title = f"<p><b>{name}</b> (mask {self.mask}) is {verdict}: {escape(self.reason)}.</p>"
        return f"<div>{title}{_html.row(boards)}{_html.row(best)}</div>"


def explain(
    grid: Grid,
    *,
    max_changes: int = 1,
    square: Square = "any",
    cells: str | None = None,
    masks: bool = False,
) -> Explanation:
    """Why a grid is true or false. The keywords are those of `classify`.

    >>> why = explain("BWB/BWW/BWB")
    >>> why.reason
    'changing (0,2) to W gives a white square at (0,1)'
    >>> why.flips
    [(0, 2)]
    """
    found = _native.explain(grid, max_changes, square, cells, masks)
    return Explanation(
        grid=found["grid"],
        mask=found["mask"],
        result=found["result"],
        reason=found["reason"],
        window=found["window"],
        color=found["color"],
        flips=found["flips"],
        _drawing=found["drawing"],
    )


def can_make_square(
    grid: Grid,
    *,
    max_changes: int = 1,
    square: Square = "any",
    cells: str | None = None,
    masks: bool = False,
) -> bool:
    """The verdict on one grid: a string, three rows, nine cells or an array.

    >>> can_make_square([["B", "W", "B"], ["B", "W", "W"], ["B", "W", "B"]])
    True
    >>> can_make_square("BWB/BWW/BWB", max_changes=0)
    False
    """
    return _native.holds(grid, max_changes, square, cells, masks)
