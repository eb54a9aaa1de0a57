"""Text files in shapes that are drawn from a seed: a container, a spelling and other fields."""

import csv
import io
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random
from typing import Any

from inputs import Spelling, in_lists, rows, verdict

Record = dict[str, Any]
MODELS = ["tiny", "base", "large-2026", "large-tuned", "rule based"]
WORDS = ["the", "window", "at", "(0,1)", "has", '"three"', "white", "cells,", "so", "yes\n"]

STRINGS: dict[str, Callable[[str], Any]] = {
    "letters": str,
    "slashes": lambda grid: "/".join(rows(grid)),
    "lower case": str.lower,
}
LISTS: dict[str, Callable[[str], Any]] = {
    "rows": rows,
    "nested letters": lambda grid: [list(row) for row in rows(grid)],
    "numbers": lambda grid: [int(cell == "B") for cell in grid],
    "booleans": lambda grid: [[cell == "B" for cell in row] for row in rows(grid)],
}
OTHERS: dict[str, Callable[[Random], Any]] = {
    "score": lambda rng: round(rng.random(), rng.randint(1, 6)),
    "reply": lambda rng: " ".join(rng.choices(WORDS, k=rng.randint(3, 40))),
    "logits": lambda rng: [round(rng.gauss(0, 3), 2) for _ in range(12)],
    "usage": lambda rng: {"in": rng.randrange(999), "out": rng.randrange(99)},
    "turns": lambda rng: [
        {"role": "user", "text": word} for word in rng.sample(WORDS, rng.randint(1, 5))
    ],
}


@dataclass(frozen=True)
class Shape:
    name: str
    spelling: Spelling
    has_groups: bool = True
    # Whether the outputs lose something, unless that is allowed.
    drops_fields: bool = False


def row_of(values: list[Any], separator: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerow(values)
    return text.getvalue()


def draw(rng: Random) -> Shape:
    container = rng.choice(
        [
            "csv",
            "csv",
            "tsv",
            "markdown",
            "jsonl",
            "jsonl",
            "jsonl, nested",
            "jsonl, any order",
            "spaces",
            "json",
            "json, indented",
            "dicts",
            "lines",
        ]
    )
    is_plain = container in ("markdown", "spaces", "lines")
    spelling_name, spell = rng.choice(list((STRINGS if is_plain else STRINGS | LISTS).items()))
    others = ["score"] if is_plain else rng.sample(list(OTHERS), rng.randint(0, 3))

    def record(grid: str) -> Record:
        first = {"id": rng.randrange(10 ** rng.randint(1, 7)), "model": rng.choice(MODELS)}
        middle = {name: OTHERS[name](rng) for name in others}
        return first | middle | {"grid": spell(grid), "answer": verdict(grid)}

    def nested(grid: str) -> str:
        fields = record(grid)
        return json.dumps({"task": {"grid": fields.pop("grid")}} | fields) + "\n"

    def in_any_order(grid: str) -> str:
        members = list(record(grid).items())
        return json.dumps(dict(rng.sample(members, len(members)))) + "\n"

    def in_cells(grid: str) -> str:
        fields = record(grid)
        return (
            " ".join(
                map(str, [fields["id"], fields["model"].replace(" ", "-"), *grid, fields["answer"]])
            )
            + "\n"
        )

    def table(separator: str) -> Spelling:
        def row(grid: str) -> str:
            values = record(grid).values()
            return row_of([x if isinstance(x, str) else json.dumps(x) for x in values], separator)

        return Spelling(row, row_of(names, separator), half_false=True)

    def drawn(values: Iterable[object]) -> str:
        return f"| {' | '.join(map(str, values))} |\n"

    names = list(record("B" * 9))
    spellings = {
        "csv": table(","),
        "tsv": table("\t"),
        "markdown": Spelling(
            lambda grid: drawn(record(grid).values()),
            drawn(names) + drawn(["---"] * len(names)),
            half_false=True,
        ),
        "jsonl": Spelling(lambda grid: json.dumps(record(grid)) + "\n", half_false=True),
        "jsonl, nested": Spelling(nested, half_false=True),
        "json": Spelling(lambda grid: json.dumps(record(grid)) + ",", "[", "]\n", True),
        "jsonl, any order": Spelling(in_any_order, half_false=True),
        "json, indented": Spelling(
            lambda grid: json.dumps(record(grid), indent=2) + ",\n", "[", "]\n", True
        ),
        "spaces": Spelling(in_cells, "id model a b c d e f g h i answer\n", half_false=True),
        "dicts": Spelling(lambda grid: f"{record(grid)}\n", half_false=True),
        "lines": Spelling(lambda grid: f"{spell(grid)} {verdict(grid)}\n", half_false=True),
    }
    if container == "spaces":
        return Shape("spaces, nine columns", spellings[container])
    if container == "lines":
        return Shape(f"lines, {spelling_name}", spellings[container], False, drops_fields=True)
    return Shape(", ".join([container, spelling_name, *others]), spellings[container])


def draw_nested(rng: Random) -> Shape:
    """JSON whose records lie inside other values, or hold free-form ones."""
    spelling_name, spell = rng.choice(list((STRINGS | LISTS).items()))
    others = rng.sample(list(OTHERS), rng.randint(0, 3))

    def record(grid: str, **more: object) -> str:
        fields = {name: OTHERS[name](rng) for name in others}
        return json.dumps(fields | more | {"grid": spell(grid), "answer": verdict(grid)})

    def keyed(grid: str) -> str:
        return f'"case-{rng.getrandbits(48):x}": {record(grid)},'

    def free_form(grid: str) -> str:
        notes = {f"n{rng.randrange(9999)}": [[1], rng.random()] for _ in range(rng.randint(0, 3))}
        return record(grid, model=rng.choice(MODELS), notes=notes) + "\n"

    spellings = {
        "document": Spelling(
            lambda grid: record(grid) + ",", '{"model": "m", "all": [', "]}", True
        ),
        "keyed by id": Spelling(keyed, '{"model": "m", ', "}", True),
        "short lists": Spelling(record, half_false=True, join=in_lists(1, 4)),
        "pages": Spelling(record, half_false=True, join=in_lists(50, 50)),
        "free-form keys": Spelling(free_form, half_false=True),
    }
    name, spelling = rng.choice(list(spellings.items()))
    return Shape(", ".join([name, spelling_name, *others]), spelling, drops_fields=True)
