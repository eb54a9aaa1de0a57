"""The keywords of a scan, as the native half takes them."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from ._explain import Square

Names: TypeAlias = str | Iterable[str] | None


class Options(NamedTuple):
    max_changes: int = 1
    square: Square = "any"
    field: str | None = None
    format: str | None = None
    cells: str | None = None
    masks: bool = False
    skip_invalid: bool = False
    threads: int | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    raw: str | None = None


def all_of(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names or ())
