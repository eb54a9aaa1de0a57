"""The tables for grids with ids, answers and other fields."""

import json
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import libraries
import polars as pl
from bench import Bench, Pairs, ms, print_table
from inputs import RECORDS, SPELLINGS, Totals, write
from race import Contender, from_json, program, race, timed


def verify(bench: Bench, *words: str | Path) -> Contender:
    """All answers are right, so a wrong one would fail the program."""

    def parse(report: str) -> Totals:
        return Totals(json.loads(report)["agree"])

    return program(bench.gridscan, "verify", "--json", *words, parse=parse)


def build_simdjson(folder: Path) -> Path:
    built, source = folder / "simdjson_count", Path(__file__).with_name("simdjson_count.cpp")
    options = ["-std=c++17", "-O3", "-march=native", "-pthread"]
    subprocess.run(["c++", *options, str(source), "-lsimdjson", "-o", str(built)], check=True)
    return built


def against_the_floor(bench: Bench) -> None:
    simdjson = build_simdjson(bench.file.parent)
    names = ("naive", "Polars", "DuckDB", "simdjson")
    rows = []
    for name, spelling in RECORDS.items():
        truth = bench.make(spelling)
        runs = {
            "floor": program(bench.floor, bench.file),
            "gridscan": bench.count(bench.file),
            "verify": verify(bench, bench.file),
        }
        counters = libraries.RECORD_COUNTERS.get(name, {})
        runs |= {peer: timed(partial(count, bench.file)) for peer, count in counters.items()}
        if counters:
            runs["naive"] = bench.naive
        if name.startswith("jsonl"):
            runs["simdjson"] = program(simdjson, bench.file, parse=from_json)
        times = race(runs, truth, bench.rounds)
        floor, count, verified = times["floor"], times["gridscan"], times.pop("verify")
        peers = [f"{times[peer] / count:.1f}×" if peer in times else "" for peer in names]
        rows.append([name, ms(floor), f"{count / floor:.2f}×", f"{verified / floor:.2f}×", *peers])
        if name == "csv":
            bench.chart("CSV of id, grid and answer", truth, times)
    header = ["input", "floor, ms", "count ÷ floor", "verify ÷ floor"]
    print_table([*header, *(f"{peer} ÷ count" for peer in names)], rows)


def jobs(bench: Bench) -> None:
    """Whole jobs beside Polars, and the options that must not cost the fast path."""
    truth, file, rows = bench.make(RECORDS["csv"]), bench.file, []

    def beside_polars(work: str, own: Contender, polars: Contender) -> None:
        seconds, other = race({work: own, "Polars": polars}, truth, bench.rounds).values()
        rows.append([work, ms(seconds), ms(other), f"{other / seconds:.1f}×"])

    def afresh(output: Path, contender: Contender) -> Contender:
        def run() -> tuple[float, Totals]:
            seconds, _ = contender()
            totals = libraries.polars_count(libraries.scan(output), ~pl.col("result"))
            output.unlink()
            return seconds, totals

        return run

    count = timed(partial(libraries.polars_records, libraries.scan(file)))
    beside_polars("count", bench.count(file), count)
    beside_polars("verify", verify(bench, file), timed(partial(libraries.polars_verify, file)))
    output = file.with_name("labelled.csv")
    own = program(bench.gridscan, "annotate", file, "-o", output)
    polars = timed(partial(libraries.polars_annotate, file, output))
    beside_polars("annotate", afresh(output, own), afresh(output, polars))
    print_table(["work", "ms", "Polars, ms", "Polars ÷ gridscan"], rows)

    pairs, plain = Pairs(bench.rounds), verify(bench, file)
    damaged = file.with_suffix(".damaged")
    lines = file.read_bytes().splitlines(keepends=True)
    lines[500::1000] = [line + b"7,BWBBXWBWB,True\n" for line in lines[500::1000]]
    damaged.write_bytes(b"".join(lines))
    os.sync()
    skipping = verify(bench, "--quiet", "--skip-invalid", damaged)
    pairs.add(truth, {"verify --skip-invalid, 1 bad in 1,000": skipping, "verify": plain})
    pairs.print()


def many_files(bench: Bench) -> None:
    """Shards against one file of the same records, and compressed files on more threads."""
    pairs, file = Pairs(bench.rounds), bench.file
    write(file, RECORDS["jsonl, grids as lists"], min(bench.megabytes, 100))
    lines = file.read_bytes().splitlines(keepends=True)
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        starts = range(0, min(len(lines), 1_000_000), 1000)
        shards = [Path(folder, f"{start:07}") for start in starts]
        for shard, start in zip(shards, starts, strict=True):
            shard.write_bytes(b"".join(lines[start : start + 1000]))
        file.write_bytes(b"".join(shard.read_bytes() for shard in shards))
        truth = bench.count(file)()[1]
        os.sync()
        work = f"{len(shards):,} files of 1,000 JSON records"
        pairs.add(truth, {work: bench.count(folder), "one file": bench.count(file)})

    truth = Totals(*(8 * (total or 0) for total in bench.make(SPELLINGS["lines"], 1 / 8)))
    subprocess.run(["zstd", "-qf", file], check=True)
    files = [f"{file}.zst"] * 8
    pairs.add(
        truth,
        {"8 zstd files, -j 1": bench.count("-j1", *files), "-j 2": bench.count("-j2", *files)},
    )
    pairs.print()
