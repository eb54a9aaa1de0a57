"""Boards for a notebook. Styles are inline, and show on a light page and on a dark one."""

from collections.abc import Collection, Sequence

Place = tuple[int, int]

ARROW = '<div style="margin:28px 0;font-size:20px">→</div>'
_PAINT = {"B": "background:#333;color:#fff", "W": "background:#f2f2f2;color:#222"}


def window(corner: Place) -> list[Place]:
    top, left = corner
    return [(top + row, left + column) for row in (0, 1) for column in (0, 1)]


def board(
    cells: Sequence[str], shown: Collection[Place] | None = None, marked: Collection[Place] = ()
) -> str:
    """Cells that are not `shown` are faint, and those that are `marked` have a frame."""

    def cell(at: int) -> str:
        place = divmod(at, 3)
        frame = "3px #e8890c" if place in marked else "1px #888"
        opacity = 1 if shown is None or place in shown else 0.15
        style = f"{_PAINT[cells[at]]};box-shadow:inset 0 0 0 {frame};opacity:{opacity}"
        return f'<span style="{style};display:inline-block;width:28px">{cells[at]}</span>'

    rows = (f"<div>{''.join(map(cell, range(at, at + 3)))}</div>" for at in (0, 3, 6))
    return f'<div style="font:13px/28px monospace;white-space:nowrap">{"".join(rows)}</div>'


def figure(picture: str, caption: str) -> str:
    return f'<div style="text-align:center;font-size:12px;width:104px">{picture}{caption}</div>'


def row(figures: Sequence[str]) -> str:
    style = "display:flex;flex-wrap:wrap;gap:12px;margin:10px 0"
    return f'<div style="{style}">{"".join(figures)}</div>'


def verdict(is_true: bool) -> str:
    return f'<b style="color:{"#1a9a6a" if is_true else "#d9534f"}">{str(is_true).lower()}</b>'
