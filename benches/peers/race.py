"""Running contenders in turns, and checking what they find."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from inputs import Totals

# A contender returns its seconds and what it found.
Contender = Callable[[], tuple[float, Totals]]

# A contender that is slower than this runs only in every fifth round.
SLOW_SECONDS = 0.5


def timed(work: Callable[[], Totals]) -> Contender:
    def run() -> tuple[float, Totals]:
        start = time.perf_counter()
        totals = work()
        return time.perf_counter() - start, totals

    return run


def program(*words: str | Path, parse: Callable[[str], Totals] | None = None) -> Contender:
    """Times a program from start to exit. Without `parse`, its output goes to /dev/null."""

    def work() -> Totals:
        output = subprocess.PIPE if parse else subprocess.DEVNULL
        done = subprocess.run(words, stdout=output, check=True, text=True)
        return parse(done.stdout) if parse else Totals()

    return timed(work)


def from_json(output: str) -> Totals:
    report = json.loads(output)
    return Totals(report["grids"], report["false"])


def from_wc(output: str) -> Totals:
    return Totals(grids=int(output.split()[0]))


def race(contenders: Mapping[str, Contender], truth: Totals, rounds: int) -> dict[str, float]:
    """The median seconds of each contender, after a round that warms it up."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for turn in range(rounds + 1):
        for name, contender in contenders.items():
            if turn % 5 != 1 and times[name] and times[name][-1] > SLOW_SECONDS:
                continue
            seconds, totals = contender()
            if any(found not in (None, true) for found, true in zip(totals, truth, strict=True)):
                raise SystemExit(f"{name} found {totals}, but the file holds {truth}")
            times[name].append(seconds)
    return {name: statistics.median(seconds[1:]) for name, seconds in times.items()}
