"""What all tables share: the programs, the input file, and printing."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from inputs import Spelling, Totals, write
from race import Contender, from_json, program, race


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in [header, ["---", *["---:"] * (len(header) - 1)], *rows]:
        print("|", " | ".join(row), "|")
    print(flush=True)


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.1f}" if seconds < 0.1 else f"{seconds * 1000:,.0f}"


@dataclass
class Bench:
    gridscan: Path
    floor: Path
    file: Path
    megabytes: float
    rounds: int
    # Those of the shapes of a sweep.
    seeds: range
    # For the chart: each contender's millions of grids a second, on each input.
    rates: dict[str, dict[str, float]] = field(default_factory=dict)

    def make(self, spelling: Spelling, scale: float = 1) -> Totals:
        self.file.unlink(missing_ok=True)
        truth = write(self.file, spelling, self.megabytes * scale)
        os.sync()
        return truth

    def count(self, *words: str | Path) -> Contender:
        return program(self.gridscan, "count", "--json", *words, parse=from_json)

    def naive(self) -> tuple[float, Totals]:
        """The first step of `gridscan bench`."""
        words: list[str | Path] = [self.gridscan, "bench", "--quiet", "--json", self.file]
        report = json.loads(subprocess.check_output(words))
        step = report["steps"][0]
        return step["median"], Totals(report["grids"], report["grids"] - step["true"])

    def chart(self, title: str, truth: Totals, times: Mapping[str, float]) -> None:
        """Adds a panel to the README's chart, which shows only programs that its reader knows."""
        millions = (truth.grids or 0) / 1e6
        self.rates[title] = {
            name: millions / time for name, time in times.items() if name != "floor"
        }


@dataclass
class Pairs:
    """A table in which each row has its own baseline."""

    rounds: int
    rows: list[list[str]] = field(default_factory=list)

    def add(self, truth: Totals, both: Mapping[str, Contender], times: int = 1) -> None:
        (work, own), (baseline, other) = race(both, truth, self.rounds * times).items()
        self.rows.append([work, ms(own), baseline, ms(other), f"{own / other:.2f}×"])

    def print(self) -> None:
        print_table(["work", "ms", "baseline", "ms", "ratio"], self.rows)
