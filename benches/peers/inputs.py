"""The files of the comparison, written without gridscan, with their true totals."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

# A file repeats this many random records, far more than a branch predictor can learn.
BLOCK = 200_000

GRIDS = ["".join("WB"[mask >> bit & 1] for bit in range(9)) for mask in range(512)]
FALSE = [
    grid
    for grid in GRIDS
    if all((grid[at : at + 2] + grid[at + 3 : at + 5]).count("B") == 2 for at in (0, 1, 3, 4))
]
TRUE = [grid for grid in GRIDS if grid not in FALSE]


class Totals(NamedTuple):
    """What a contender finds. Some find only one of the two."""

    grids: int | None = None
    false: int | None = None


@dataclass(frozen=True)
class Spelling:
    record: Callable[[str], str]
    head: str = ""
    # Closes an array, in place of the last record's comma.
    tail: str = ""
    half_false: bool = False
    # Puts the texts of the records together.
    join: Callable[[list[str]], str] = "".join


def rows(grid: str) -> list[str]:
    return [grid[:3], grid[3:6], grid[6:]]


def compact(grid: str) -> str:
    return json.dumps([list(row) for row in rows(grid)], separators=(",", ":"))


def number() -> int:
    return random.randrange(10 ** random.randint(1, 8))


def score() -> float:
    return round(random.random() * 100, random.randint(0, 5))


def any_spelling(grid: str) -> str:
    digits = grid.replace("B", "1").replace("W", "0")
    return random.choice([grid, grid.lower(), digits, "/".join(rows(grid)), " ".join(grid)])


def verdict(grid: str) -> bool:
    return grid not in FALSE


def case(grid: object, answer: bool) -> dict[str, object]:
    return {"id": random.randrange(10 ** random.randint(1, 6)), "grid": grid, "answer": answer}


def row(grid: str) -> str:
    return "{id},{grid},{answer}\n".format_map(case(grid, verdict(grid)))


def line(grid: str, **others: object) -> str:
    return json.dumps(case(grid, verdict(grid)) | others) + "\n"


def with_lists(grid: str) -> str:
    return json.dumps(case([list(row) for row in rows(grid)], verdict(grid))) + "\n"


def with_reply(grid: str) -> str:
    words = ["the", "square", "is", "black,", "so", "one", "change:", '"true"', "cell\n", "window"]
    return line(grid, reply=" ".join(random.choices(words, k=random.randint(5, 60))))


def any_order(grid: str) -> str:
    optional = {"model": "large", "seed": number(), "score": score(), "ok": True, "note": None}
    optional["split"] = random.choice(["train", "test"])
    members = [*case(grid, verdict(grid)).items()]
    members += [member for member in optional.items() if random.random() < 0.5]
    return json.dumps(dict(random.sample(members, len(members)))) + "\n"


def in_lists(fewest: int, most: int) -> Callable[[list[str]], str]:
    """Puts JSON records into lists, each on a line that names their model."""

    def join(records: list[str]) -> str:
        lines, start = [], 0
        while listed := records[start : start + random.randint(fewest, most)]:
            model = random.choice(["small", "large"])
            lines.append(f'{{"model": "{model}", "tries": [{", ".join(listed)}]}}\n')
            start += len(listed)
        return "".join(lines)

    return join


# Each has right answers, and half of its grids are false.
RECORDS = {
    "csv": Spelling(row, "id,grid,answer\n", half_false=True),
    "csv, quoted line breaks": Spelling(
        lambda grid: f'"was {score()}\nbefore",{row(grid)}',
        "note,id,grid,answer\n",
        half_false=True,
    ),
    "jsonl": Spelling(line, half_false=True),
    "jsonl, grids as lists": Spelling(with_lists, half_false=True),
    "jsonl, long replies": Spelling(with_reply, half_false=True),
    "jsonl, keys in any order": Spelling(any_order, half_false=True),
    "json, one array": Spelling(lambda grid: line(grid)[:-1] + ",", "[", "]", half_false=True),
    "nested lists": Spelling(lambda grid: line(grid)[:-1], half_false=True, join=in_lists(1, 4)),
}

MASKS = Spelling(lambda grid: f"{GRIDS.index(grid)}\n")

SPELLINGS = {
    "lines": Spelling(lambda grid: f"{grid}\n"),
    "lines, half false": Spelling(lambda grid: f"{grid}\n", half_false=True),
    "lines, CRLF": Spelling(lambda grid: f"{grid}\r\n"),
    "separated cells": Spelling(lambda grid: ",".join(grid) + "\n"),
    "blocks": Spelling(lambda grid: "\n".join(rows(grid)) + "\n\n"),
    "blocks, no gaps": Spelling(lambda grid: "\n".join(rows(grid)) + "\n"),
    "jsonl": Spelling(lambda grid: f"{compact(grid)}\n"),
    "json, one line": Spelling(lambda grid: f"{compact(grid)},", "[", "]"),
    "json, indented": Spelling(
        lambda grid: "\n" + json.dumps(json.loads(compact(grid)), indent=2) + ",", "[", "\n]"
    ),
    "spelling changes": Spelling(lambda grid: f"{any_spelling(grid)}\n"),
}


def write(path: Path, spelling: Spelling, megabytes: float) -> Totals:
    """Writes at least so many megabytes."""
    random.seed(1)
    pools = [FALSE, TRUE] if spelling.half_false else [GRIDS]
    count = min(BLOCK, int(megabytes * 5000))
    grids = [random.choice(random.choice(pools)) for _ in range(count)]
    block = spelling.join(list(map(spelling.record, grids))).encode()
    repeats = -int(-megabytes * 1e6 // len(block))
    # How a file is written decides how it lies in the page cache, so all are written alike.
    with path.open("wb", buffering=16 << 20) as file:
        file.write(spelling.head.encode())
        for _ in range(repeats - 1):
            file.write(block)
        file.write(block[:-1] + spelling.tail.encode() if spelling.tail else block)
    return Totals(repeats * count, repeats * sum(map(set(FALSE).__contains__, grids)))
