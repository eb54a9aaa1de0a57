"""Checks the groups in folders from the real writers against DuckDB's.

Usage: lakes_check.py GRIDSCAN
"""

import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from random import Random

import deltalake
import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds

GRIDSCAN = Path(sys.argv[1]).resolve()
TRUE, FALSE = ["BWBBWWBWB", "BBBBBBBBB"], ["BWBWBWBWB", "WWWBBBWWW"]
RANDOM = Random(1)
ROWS = 2000
TABLE = pa.table(
    {
        "day": RANDOM.choices(["2026-01-01", "a/b c", "50%=é", None], k=ROWS),
        "shard": RANDOM.choices([1, 2], k=ROWS),
        "model": RANDOM.choices(["small", "large, tuned", None], k=ROWS),
        "temperature": RANDOM.choices([0.3, 0.7], k=ROWS),
        "grid": RANDOM.choices(TRUE + FALSE, k=ROWS),
    }
)
KEYS = ["day", "shard"]
FIELDS = "day, model, temperature"


def gridscan(*words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([GRIDSCAN, *words], capture_output=True, text=True, timeout=60)


def by_pyarrow(kind: str) -> Callable[[str], object]:
    return lambda lake: ds.write_dataset(
        TABLE, lake, format=kind, partitioning=KEYS, partitioning_flavor="hive"
    )


def by_duckdb(kind: str) -> Callable[[str], object]:
    options = f"FORMAT {kind}, PARTITION_BY (day, shard)"
    return lambda lake: duckdb.connect().register("t", TABLE).sql(f"COPY t TO '{lake}' ({options})")


WRITERS: dict[str, Callable[[str], object]] = {
    "pyarrow-parquet": by_pyarrow("parquet"),
    "pyarrow-arrow": by_pyarrow("arrow"),
    "pyarrow-csv": by_pyarrow("csv"),
    "polars": lambda lake: pl.DataFrame(TABLE).write_parquet(lake, partition_by=KEYS),
    "duckdb-parquet": by_duckdb("parquet"),
    "duckdb-csv": by_duckdb("csv"),
    "delta": lambda lake: deltalake.write_deltalake(lake, TABLE, partition_by=KEYS),
}


def counted_by_duckdb(source: str) -> set[tuple[str, ...]]:
    counts = f"count(*), count(*) FILTER (grid IN {tuple(FALSE)})"
    query = f"SELECT {FIELDS}, {counts} FROM {source} GROUP BY ALL"
    rows = duckdb.connect().register("t", TABLE).sql(query).fetchall()
    return {tuple("" if value is None else str(value) for value in row) for row in rows}


def check_groups(lake: str) -> None:
    Path(lake, "README.md").write_text("Boards, by day.\n")
    assert "--exclude" in gridscan("count", lake).stderr
    groups = [f"--by={field}" for field in FIELDS.split(", ")]
    done = gridscan("count", lake, "--exclude=*.md", *groups, "-o", "groups.csv")
    assert done.returncode == 0 and ("Delta" in done.stderr) == (lake == "delta"), done
    with open("groups.csv", newline="") as file:
        found = {(*row[:4], row[5]) for row in list(csv.reader(file))[1:]}
    expected = counted_by_duckdb("t")
    assert found == expected, (lake, found ^ expected)
    if lake == "duckdb-parquet":
        assert found == counted_by_duckdb(f"'{lake}/*/*/*.parquet'")


def check_partitions_are_not_lost() -> None:
    words = ["annotate", "pyarrow-parquet", "--include=*.parquet"]
    assert "drops `shard`" in gridscan(*words, "-o", "all.parquet").stderr
    assert gridscan(*words, "--strict", "--out-dir=labelled").returncode == 0
    labelled = ds.dataset("labelled", partitioning="hive").to_table()
    assert labelled.num_rows == ROWS and {"day", "shard", "result"} < set(labelled.column_names)


def check_dead_files() -> None:
    deltalake.DeltaTable("delta").delete("model = 'small'")
    done = gridscan("count", "delta", "--exclude=*.md")
    assert done.returncode == 2 and "remove" in done.stderr, done


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, write in WRITERS.items():
            write(name)
            check_groups(name)
        check_partitions_are_not_lost()
        check_dead_files()
    print("DuckDB and gridscan find the same groups")
