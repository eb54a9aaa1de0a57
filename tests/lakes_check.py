"""Checks folders from the real writers: their groups against DuckDB's, and that tables are refused.

Usage: lakes_check.py GRIDSCAN
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random

import datasets
import deltalake
import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from pyiceberg.catalog.sql import SqlCatalog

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
    groups = [f"--by={field}" for field in FIELDS.split(", ")]
    done = gridscan("count", lake, "--allow=table-files", *groups, "-o", "groups.csv")
    assert done.returncode == 0 and "README" in done.stderr, done
    with open("groups.csv", newline="") as file:
        found = {(*row[:4], row[5]) for row in list(csv.reader(file))[1:]}
    expected = counted_by_duckdb("t")
    assert found == expected, (lake, found ^ expected)
    if lake == "duckdb-parquet":
        assert found == counted_by_duckdb(f"'{lake}/*/*/*.parquet'")


def check_partitions_are_not_lost() -> None:
    words = ["annotate", "pyarrow-parquet", "--include=*.parquet"]
    assert gridscan(*words, "--strict", "-o", "all.parquet").returncode == 0
    joined = pq.read_table("all.parquet")
    for name in ("day", "shard"):
        assert Counter(map(str, joined[name].to_pylist())) == Counter(
            map(str, TABLE[name].to_pylist())
        )
    assert gridscan(*words, "--strict", "--out-dir=labelled").returncode == 0
    labelled = ds.dataset("labelled", partitioning="hive").to_table()
    assert labelled.num_rows == ROWS and {"day", "shard", "result"} < set(labelled.column_names)


def check_table(folder: str, hint: str, export: Callable[[], pa.Table]) -> None:
    """The table has lost the rows of one model. Its files are refused, and its export is right."""
    files = [
        str(file) for file in Path(folder).rglob("*.parquet") if "_delta_log" not in file.parts
    ]
    for inputs in ([folder], [str(Path(files[0]).parent)], files):
        done = gridscan("count", "-q", "--skip-invalid", *inputs)
        assert done.returncode == 2 and hint in done.stderr, done
    pq.write_table(export(), "exported.parquet")
    live = sum(model != "small" for model in TABLE["model"].to_pylist())
    assert json.loads(gridscan("count", "--json", "exported.parquet").stdout)["grids"] == live


def check_delta(folder: str, has_deletion_vectors: bool) -> None:
    settings = {"delta.enableDeletionVectors": str(has_deletion_vectors).lower()}
    deltalake.write_deltalake(folder, TABLE, configuration=settings)
    table = deltalake.DeltaTable(folder)
    table.delete("model = 'small'")
    table.create_checkpoint()
    query = deltalake.QueryBuilder().register("t", table)
    check_table(
        folder, "QueryBuilder", lambda: pa.table(query.execute("SELECT * FROM t").read_all())
    )


def check_iceberg() -> None:
    Path("warehouse").mkdir()
    catalog = SqlCatalog(
        "lake", uri="sqlite:///catalog.db", warehouse=Path("warehouse").resolve().as_uri()
    )
    catalog.create_namespace("boards")
    table = catalog.create_table("boards.all", TABLE.schema)
    table.append(TABLE)
    table.delete("model = 'small'")
    check_table("warehouse", "table.scan().to_arrow()", lambda: table.scan().to_arrow())


def check_saved_dataset() -> None:
    """A dataset with splits and a cache, saved over a larger one with more shards and splits."""
    datasets.disable_progress_bars()
    whole = datasets.Dataset(TABLE)
    older = datasets.DatasetDict(train=whole, test=whole, spare=whole)
    older.save_to_disk("saved", num_shards={"train": 3})
    splits = {"train": whole.select(range(7)), "test": whole.select(range(3))}
    datasets.DatasetDict(splits).save_to_disk("saved")
    datasets.load_from_disk("saved").map(lambda row: {"shard": 0})
    assert len(list(Path("saved/train").glob("*.arrow"))) == 5
    done = gridscan("count", "--json", "--strict", "saved")
    assert (json.loads(done.stdout)["grids"], done.stderr) == (10, "")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, write in WRITERS.items():
            write(name)
            check_groups(name)
        check_partitions_are_not_lost()
        check_delta("rewritten", has_deletion_vectors=False)
        check_delta("with-vectors", has_deletion_vectors=True)
        check_iceberg()
        check_saved_dataset()
    print("DuckDB and gridscan find the same groups, and tables are refused")
