"""Checking a solution on all grids."""

import reprlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from html import escape

import numpy as np

from . import _html
from ._explain import Explanation, Square, explain

GRIDS = 512
SHOWN = 10


@dataclass(frozen=True, kw_only=True, repr=False)
class Check:
    """How a function did on all 512 grids. It is true if no answer was wrong.

    `wrong` has the explanation of each grid that it got wrong, those with the fewest black cells
    first. `seconds` is the time of all the calls.
    """

    wrong: list[Explanation]
    seconds: float
    # For each wrong grid, what the function returned or raised.
    _outcomes: list[str]

    def __bool__(self) -> bool:
        return not self.wrong

    def _summary(self) -> str:
        right = GRIDS - len(self.wrong)
        summary = f"{right} of {GRIDS} grids right, in {self.seconds * 1000:.1f} ms."
        kinds = ("raised", "returned no bool")
        failures = {kind: sum(text.startswith(kind) for text in self._outcomes) for kind in kinds}
        return " ".join(
            [summary, *(f"{count} {kind}." for kind, count in failures.items() if count)]
        )

    def _shown(self) -> list[tuple[Explanation, str]]:
        return list(zip(self.wrong, self._outcomes, strict=True))[:SHOWN]

    def _rest(self) -> list[str]:
        return [f"… and {len(self.wrong) - SHOWN} more."] if len(self.wrong) > SHOWN else []

    def __repr__(self) -> str:
        lines = [
            f"{why.grid} is {str(why.result).lower()}, but the call {outcome}"
            for why, outcome in self._shown()
        ]
        return "\n".join([self._summary(), *lines, *self._rest()])

    def _repr_html_(self) -> str:
        boards = [
            _html.figure(
                _html.board(why.grid),
                f"is {_html.verdict(why.result)}, but the call {escape(outcome)}",
            )
            for why, outcome in self._shown()
        ]
        return f"<div><p>{self._summary()}</p>{_html.row(boards)}{''.join(self._rest())}</div>"


def check(
    function: Callable[[list[list[str]]], object], *, max_changes: int = 1, square: Square = "any"
) -> Check:
    """Calls a function with each of the 512 grids, as three lists of `"B"` and `"W"`.

    A call that raises, or returns no bool, is wrong.

    >>> report = check(lambda grid: True)
    >>> len(report.wrong), report.wrong[0].grid
    (14, 'WWWBBBWWW')
    """
    if not callable(function):
        raise TypeError(
            f"found an object of the type {type(function).__name__}, expected a function"
        )
    wrong, outcomes, seconds = [], [], 0.0
    for mask in sorted(range(GRIDS), key=int.bit_count):
        why = explain(mask, masks=True, max_changes=max_changes, square=square)
        rows = [list(why.grid[at : at + 3]) for at in (0, 3, 6)]
        start = time.perf_counter()
        outcome = _mistake(function, rows, why.result)
        seconds += time.perf_counter() - start
        if outcome:
            wrong.append(why)
            outcomes.append(outcome)
    return Check(wrong=wrong, seconds=seconds, _outcomes=outcomes)


def _mistake(
    function: Callable[[list[list[str]]], object], rows: list[list[str]], verdict: bool
) -> str | None:
    """Calls the function, and describes its mistake. Returns nothing if its answer is right."""
    try:
        answer = function(rows)
    except Exception as error:
        return f"raised {type(error).__name__}: {reprlib.repr(str(error))}"
    if not isinstance(answer, bool | np.bool_):
        return f"returned no bool: {reprlib.repr(answer)}"
    return None if answer == verdict else f"returned {answer}"
