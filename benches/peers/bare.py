"""The tables for grids without other fields."""

import os
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
from bench import Bench, Pairs, ms, print_table
from inputs import FALSE, GRIDS, MASKS, SPELLINGS, Totals, compact
from libraries import LIBRARIES
from race import Contender, from_json, from_wc, program, race, timed

PEERS = ["naive", "wc -l", "ripgrep", "NumPy", "Polars", "DuckDB"]


def peers(bench: Bench, spelling: str) -> dict[str, Contender]:
    libraries = LIBRARIES.get(spelling, {})
    found = {name: timed(partial(count, bench.file)) for name, count in libraries.items()}
    if libraries:
        false = [compact(grid) if "json" in spelling else grid for grid in FALSE]
        search = ["rg", "-cF", *(f"-e{grid}" for grid in false), str(bench.file)]
        found["ripgrep"] = program(*search, parse=lambda lines: Totals(false=int(lines)))
        found["wc -l"] = program("wc", "-l", bench.file, parse=from_wc)
        found["naive"] = bench.naive
    return found


def spellings(bench: Bench) -> None:
    """Each spelling against the floor and the peers."""
    floor_rows, peer_rows = [], []
    for name, spelling in SPELLINGS.items():
        truth = bench.make(spelling)
        own = {
            "floor": program(bench.floor, bench.file),
            "gridscan": bench.count(bench.file),
            "classify": program(bench.gridscan, "classify", bench.file),
        }
        times = race(own | peers(bench, name), truth, bench.rounds)
        floor, count, classify = times["floor"], times["gridscan"], times.pop("classify")
        speed = f"{bench.file.stat().st_size / count / 1e9:.1f}"
        ratios = [f"{count / floor:.2f}×", f"{classify / floor:.2f}×"]
        floor_rows.append([name, ms(floor), ms(count), speed, *ratios])
        if name in LIBRARIES:
            peer_rows.append([name, ms(count), *(f"{times[peer] / count:.1f}×" for peer in PEERS)])
        if name == "lines":
            bench.chart("a grid on each line", truth, times)
    header = ["input", "floor, ms", "count, ms", "GB/s", "count ÷ floor", "classify ÷ floor"]
    print_table(header, floor_rows)
    print_table(["input", "count, ms", *PEERS], peer_rows)


def sizes(bench: Bench) -> None:
    rows = []
    for scale in (1 / 15, 1, 20 / 3):
        truth, size = bench.make(SPELLINGS["lines"], scale), bench.file.stat().st_size
        runs = {
            "floor": program(bench.floor, bench.file),
            "all": bench.count(bench.file),
            "one": bench.count("-j1", bench.file),
        }
        floor, every, one = race(runs, truth, bench.rounds * (5 if scale < 1 else 1)).values()
        speeds = [f"{size / seconds / 1e9:.1f}" for seconds in (one, every)]
        rows.append([f"{size / 1e6:,.0f} MB", *speeds, f"{every / floor:.2f}×"])
    print_table(["lines", "one thread, GB/s", "all, GB/s", "count ÷ floor"], rows)


def masks(bench: Bench, pairs: Pairs) -> None:
    floor = program(bench.floor, bench.file)
    truth = bench.make(MASKS)
    pairs.add(truth, {"count of masks": bench.count("--format=masks", bench.file), "floor": floor})

    array = np.random.default_rng(1).integers(0, 512, int(bench.megabytes * 5e5), np.uint16)
    bench.file.unlink()
    with bench.file.open("wb") as file:
        np.save(file, array)
    os.sync()
    truth = Totals(len(array), int(np.count_nonzero(np.isin(GRIDS, FALSE)[array])))
    pairs.add(truth, {"count of uint16 masks in npy": bench.count(bench.file), "floor": floor})


def other_work(bench: Bench) -> None:
    """Other commands, formats and sources, each against its own baseline."""
    pairs = Pairs(bench.rounds)
    masks(bench, pairs)
    truth = bench.make(SPELLINGS["lines"])
    tool, file, lines = bench.gridscan, bench.file, bench.count(bench.file)

    def converted(extension: str) -> Path:
        path = file.with_suffix(extension)
        subprocess.run([tool, "convert", file, "-o", path], check=True)
        os.sync()
        return path

    def uncached(contender: Contender) -> Contender:
        def run() -> tuple[float, Totals]:
            with file.open("rb") as handle:
                os.posix_fadvise(handle.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            return contender()

        return run

    for work, contender in {
        "another rule": program(tool, "count", "--max-changes=0", "--square=black", file),
        "stats": program(tool, "stats", "--json", file, parse=from_json),
        "filter --keep false": program(tool, "filter", "--keep=false", file),
        "count --no-mmap": bench.count("--no-mmap", file),
        "count of g9, same grids": bench.count(converted(".g9")),
    }.items():
        pairs.add(truth, {work: contender, "count": lines})
    numbered = partial(program, tool, "classify", "--to=csv", file)
    pairs.add(truth, {"classify --to csv": numbered(), "-j 1": numbered("-j1")})
    array = converted(".npy")
    pairs.add(truth, {"count of npy": bench.count(array), "floor": program(bench.floor, array)})
    for name, extension in [("zstd", ".txt.zst"), ("gzip", ".txt.gz")]:
        path = converted(extension)
        both = {f"count of {name}": bench.count(path), f"{name} -dc": program(name, "-dc", path)}
        pairs.add(truth, both)
    piped = program("sh", "-c", f"cat '{file}' | '{tool}' count --json", parse=from_json)
    piped_wc = program("sh", "-c", f"cat '{file}' | wc -l", parse=from_wc)
    pairs.add(truth, {"count from a pipe": piped, "wc -l from a pipe": piped_wc})
    pairs.add(truth, {"count, cold cache": uncached(lines), "cat": uncached(program("cat", file))})
    one_grid = program(tool, "explain", "BWBBWWBWB")
    pairs.add(truth, {"one grid": one_grid, "/bin/true": program("/bin/true")}, times=20)
    pairs.print()
