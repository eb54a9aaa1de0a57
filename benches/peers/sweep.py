"""Five jobs on files whose shapes are drawn from a seed, and what groups cost."""

import json
import os
import shutil
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

import column_shapes
import polars as pl
import pyarrow.parquet as pq
import text_shapes
from bench import Bench, ms, print_table
from column_shapes import Frame
from inputs import Totals
from race import Contender, program, race, timed

JOBS = ["count", "verify", "by", "annotate", "filter"]
# Of the size of the other tables' inputs.
TEXT_SCALE = 1 / 3
ROWS_A_MEGABYTE = 10_000
MAX_ROUNDS = 5


def own_jobs(bench: Bench, path: Path, *output: str | Path) -> dict[str, Contender]:
    def agreeing(report: str) -> Totals:
        return Totals(json.loads(report)["agree"])

    return {
        "count": bench.count("-q", path),
        "verify": program(bench.gridscan, "verify", "-q", "--json", path, parse=agreeing),
        "by": bench.count("-q", "--by=model", path),
        "annotate": program(bench.gridscan, "annotate", "-q", path, *output),
        "filter": program(bench.gridscan, "filter", "-q", "--keep=false", path, *output),
    }


def print_ratios(title: str, ratios: dict[str, dict[str, float]]) -> None:
    def row(name: str, own: dict[str, float]) -> list[str]:
        return [name, *(f"{own[job]:.2f}" if job in own else "" for job in JOBS)]

    by_job = {job: [own[job] for own in ratios.values() if job in own] for job in JOBS}
    summaries: dict[str, Callable[[list[float]], float]] = {
        "median": statistics.median,
        "worst": max,
    }
    rows = [row(name, own) for name, own in ratios.items()]
    for name, summary in summaries.items():
        rows.append(row(name, {job: summary(found) for job, found in by_job.items() if found}))
    print_table([title, *JOBS], rows)


def text(bench: Bench) -> None:
    against_the_floor(bench, "text", text_shapes.draw)


def nested(bench: Bench) -> None:
    against_the_floor(bench, "nested JSON", text_shapes.draw_nested)


def against_the_floor(
    bench: Bench, title: str, draw: Callable[[Random], text_shapes.Shape]
) -> None:
    """Records are written to /dev/null."""
    ratios = {}
    for seed in bench.seeds:
        shape = draw(Random(seed))
        truth = bench.make(shape.spelling, TEXT_SCALE)
        allowed = ["--allow=dropped-fields"] if shape.drops_fields else []
        runs = own_jobs(bench, bench.file, *allowed) | {"floor": program(bench.floor, bench.file)}
        if not shape.has_groups:
            del runs["by"]
        times = race(runs, truth, min(bench.rounds, MAX_ROUNDS))
        ratios[f"{seed}: {shape.name}"] = {
            job: time / times["floor"] for job, time in times.items()
        }
    print_ratios(f"{title} ÷ floor", ratios)


def polars_jobs(frame: Frame, output: Path) -> dict[str, Callable[[], Totals]]:
    is_false, scan = frame.is_false, partial(frame.scan, frame.path)

    def totals(query: pl.LazyFrame) -> Totals:
        return Totals(*query.collect(engine="streaming").row(0))

    def written(query: pl.LazyFrame) -> Totals:
        frame.sink(query, output)
        return Totals()

    return {
        "count": lambda: totals(scan().select(pl.len(), is_false.sum())),
        "verify": lambda: totals(scan().select((is_false != pl.col("answer")).sum())),
        "by": lambda: totals(
            scan().group_by("model").agg(pl.len(), is_false.sum()).drop("model").sum()
        ),
        "annotate": lambda: written(scan().with_columns(result=~is_false)),
        "filter": lambda: written(scan().filter(is_false)),
    }


def afresh(output: Path, contender: Contender) -> Contender:
    """Neither is charged for removing what the other wrote."""

    def run() -> tuple[float, Totals]:
        output.unlink(missing_ok=True)
        return contender()

    return run


def columns(bench: Bench) -> None:
    """Records are written to a file of the input's format and codec."""
    ratios: dict[str, dict[str, float]] = {}
    for seed in bench.seeds:
        frame = column_shapes.draw(
            Random(seed), bench.file.parent, int(bench.megabytes * ROWS_A_MEGABYTE)
        )
        output = bench.file.with_suffix(frame.path.suffix)
        os.sync()
        own_ratios = ratios[f"{seed}: {frame.name}"] = {}
        in_polars = polars_jobs(frame, output)
        for job, own in own_jobs(bench, frame.path, "-o", output).items():
            both = {"Polars": afresh(output, timed(in_polars[job])), "own": afresh(output, own)}
            times = race(both, frame.truth, min(bench.rounds, MAX_ROUNDS))
            own_ratios[job] = times["own"] / times["Polars"]
        frame.path.unlink()
    print_ratios("columns ÷ Polars", ratios)


def groups(bench: Bench) -> None:
    """On a folder of eight partitions, in each format."""
    table, truth = column_shapes.table_of("strings", int(bench.megabytes * ROWS_A_MEGABYTE / 2), 1)
    truth = Totals(*(8 * (total or 0) for total in truth))
    lake, rows = bench.file.with_suffix(".lake"), []
    writers: dict[str, Callable[[Path], object]] = {
        "csv": pl.DataFrame(table).write_csv,
        "jsonl": pl.DataFrame(table).write_ndjson,
        "parquet": partial(pq.write_table, table),
        "arrow": pl.DataFrame(table).write_ipc,
    }
    fields = {
        "a partition": ["day"],
        "a string": ["model"],
        "a float": ["temperature"],
        "both": ["model", "temperature"],
    }
    for name, write in writers.items():
        for day in range(8):
            (lake / f"day={day}").mkdir(parents=True)
            write(lake / f"day={day}" / f"part.{name}")
        os.sync()
        runs = {
            title: bench.count(*(f"--by={field}" for field in by), lake)
            for title, by in fields.items()
        }
        times = race({"none": bench.count(lake)} | runs, truth, bench.rounds)
        rows.append(
            [name, ms(times["none"]), *(f"{times[title] / times['none']:.2f}×" for title in fields)]
        )
        shutil.rmtree(lake)
    print_table(["count of", "no groups, ms", *(f"by {title}" for title in fields)], rows)
