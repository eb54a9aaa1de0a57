"""Checks that other libraries see in an output what they saw in its input.

Usage: readback_check.py GRIDSCAN
"""

import datetime
import json
import os
import subprocess
import sys
import tempfile
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import duckdb
import fastparquet
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from polars.exceptions import PanicException

GRIDSCAN = Path(sys.argv[1]).resolve()
# In older DuckDB, a relation does not keep its connection open.
DUCKDB = duckdb.connect()
COMPARED: Counter[object] = Counter()
RANDOM = Random(1)
ROWS = 1500
VERDICTS = [RANDOM.random() < 0.5 for _ in range(ROWS)]
GRIDS = ["BWBBWWBWB" if verdict else "BWBWBWBWB" for verdict in VERDICTS]
FALSE_ROWS = [row for row in range(ROWS) if not VERDICTS[row]]
SPARK = b"org.apache.spark.sql.parquet.row.metadata"


def column(values: list[Any], kind: Any = None) -> Any:
    return pa.array(RANDOM.choices([*values, None], k=ROWS), kind)


TABLE = pa.table(
    {
        "id": range(ROWS),
        "grid": GRIDS,
        "note": [
            f"{'kept' if not verdict else 'DROPPED'} row {row:9}"
            for row, verdict in enumerate(VERDICTS)
        ],
        "score": column([-0.0, 2.5, float("inf")]),
        "big": column([1, 2**63 + 5], pa.uint64()),
        "price": column([Decimal("-3.10"), Decimal("70000.01")], pa.decimal128(20, 2)),
        "until": column([datetime.datetime(2026, 5, 6, 7, 8)], pa.timestamp("us")),
        "size": pa.DictionaryArray.from_arrays(
            column([2, 0], pa.int8()), ["s", "m", "l"], ordered=True
        ),
        "turns": column([[], [{"by": "a", "at": [1, None]}, None], [{"by": None, "at": None}] * 9]),
        "tags": column([[], [("a", 1), ("b", None)]], pa.map_(pa.string(), pa.int16())),
    }
)


def gridscan(*words: str) -> str:
    return subprocess.run([GRIDSCAN, *words], check=True, stderr=subprocess.PIPE, text=True).stderr


def in_pyarrow(path: str) -> Any:
    if path.endswith(".parquet"):
        return pq.ParquetFile(
            path, coerce_int96_timestamp_unit="us", page_checksum_verification=True
        ).read()
    return (pa.ipc.open_stream if path.endswith("s") else pa.ipc.open_file)(path).read_all()


def in_polars(path: str) -> Any:
    readers: dict[str, Any] = {
        ".parquet": pl.read_parquet,
        ".feather": pl.read_ipc,
        ".arrows": pl.read_ipc_stream,
    }
    return readers[Path(path).suffix](Path(path).read_bytes())


Seen = dict[str, tuple[str, list[Any]]]


def seen_by_pyarrow(path: str) -> Seen:
    table = in_pyarrow(path)
    table.validate(full=True)
    return {field.name: (repr(field), table[field.name].to_pylist()) for field in table.schema}


def seen_by_polars(path: str) -> Seen:
    return {series.name: (repr(series.dtype), series.to_list()) for series in in_polars(path)}


def seen_by_pandas(path: str) -> Seen:
    frame = in_pyarrow(path).to_pandas(timestamp_as_object=True)
    frame = frame.reset_index(drop=isinstance(frame.index, pd.RangeIndex))
    return {str(name): (repr(series.dtype), series.tolist()) for name, series in frame.items()}


def seen_by_duckdb(path: str) -> Seen:
    table = DUCKDB.read_parquet(path)
    rows = table.select("COLUMNS(*)::VARCHAR").fetchall()
    return {
        name: (str(table.types[at]), [row[at] for row in rows])
        for at, name in enumerate(table.columns)
    }


def as_ipc(table: Any, path: str, **options: Any) -> None:
    new = pa.ipc.new_stream if path.endswith("s") else pa.ipc.new_file
    with new(path, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, max_chunksize=400)


def as_spark(path: str) -> None:
    table = TABLE.select(["id", "grid"]).append_column(
        "until", column([datetime.datetime(9999, 12, 31)])
    )
    schema = json.dumps(
        {"type": "struct", "fields": [{"name": name} for name in table.column_names]}
    )
    table = table.replace_schema_metadata({SPARK: schema})
    pq.write_table(table, path, flavor="spark", use_compliant_nested_type=False)


def writers() -> Iterator[tuple[str, Callable[[str], object]]]:
    encodings = {
        "id": "DELTA_BINARY_PACKED",
        "note": "DELTA_BYTE_ARRAY",
        "score": "BYTE_STREAM_SPLIT",
    }
    choices: list[dict[str, Any]] = [
        {"compression": "none", "row_group_size": 400, "sorting_columns": [pq.SortingColumn(0)]},
        {
            "compression": "brotli",
            "data_page_size": 500,
            "write_batch_size": 7,
            "dictionary_pagesize_limit": 900,
        },
        {
            "compression": "lz4",
            "data_page_version": "2.0",
            "use_dictionary": False,
            "column_encoding": encodings,
        },
    ]
    yield from ((".parquet", partial(pq.write_table, TABLE, **options)) for options in choices)
    yield ".parquet", as_spark
    query = "id, grid, md5(note)::UUID AS key, to_days(id::INT) AS span, json_array(id) AS list"
    yield (
        ".parquet",
        duckdb.from_arrow(TABLE.select(["id", "grid", "note"])).select(query).write_parquet,
    )
    simple = TABLE.select(["id", "grid", "note", "size"])
    yield ".parquet", partial(simple.to_pandas().set_index("id").to_parquet, index=True)
    frame = pl.DataFrame(TABLE.select(["id", "grid", "note", "turns"])).with_columns(
        inner=pl.struct("note")
    )
    yield from ((".parquet", frame.write_parquet), (".feather", frame.write_ipc))
    for extension, codec in ((".feather", None), (".feather", "lz4"), (".arrows", "zstd")):
        yield extension, partial(as_ipc, TABLE, compression=codec)


def check_rows(source: str, output: str, rows: list[int]) -> None:
    readers = [seen_by_pyarrow, seen_by_polars, seen_by_pandas]
    for read in readers + [seen_by_duckdb] * source.endswith(".parquet"):
        try:
            before = read(source)
        except (Exception, PanicException):
            # Not every reader knows every type.
            assert read is not seen_by_pyarrow
            continue
        COMPARED[read] += 1
        after = read(output)
        if len(rows) == ROWS:
            assert str(after.pop("result")[1]).lower().replace("'", "") == str(VERDICTS).lower()
        expected = {
            name: (kind, [values[row] for row in rows]) for name, (kind, values) in before.items()
        }
        assert repr(after) == repr(expected), (read, source, output)


def check_footer(source: str, output: str) -> None:
    before, after = pq.read_metadata(source), pq.read_metadata(output)
    assert before.row_group(0).sorting_columns == after.row_group(0).sorting_columns
    for at in range(before.num_columns):
        assert before.schema.column(at).equals(after.schema.column(at))
        assert (
            before.row_group(0).column(at).compression == after.row_group(0).column(at).compression
        )
    for group in range(after.num_row_groups):
        for at in range(after.num_columns):
            chunk = after.row_group(group).column(at)
            if chunk.path_in_schema == "grid":
                assert chunk.statistics.has_min_max, chunk
            if (
                chunk.path_in_schema in ("id", "note", "score", "big", "price")
                and chunk.is_stats_set
            ):
                values = (
                    pq.ParquetFile(output)
                    .read_row_group(group)[chunk.path_in_schema]
                    .drop_null()
                    .to_pylist()
                )
                assert (chunk.statistics.min, chunk.statistics.max) == (min(values), max(values)), (
                    chunk
                )
    if schema := (after.metadata or {}).get(SPARK):
        assert [field["name"] for field in json.loads(schema)["fields"]] == after.schema.names


def check_writers() -> None:
    for extension, write in writers():
        source, output = f"in{extension}", f"out{extension}"
        write(source)
        for words, rows in (
            (["annotate"], list(range(ROWS))),
            (["filter", "--keep=false"], FALSE_ROWS),
        ):
            gridscan(*words, source, "-o", output)
            check_rows(source, output, rows)
            if extension == ".parquet":
                check_footer(source, output)
        assert b"DROPPED" not in Path(output).read_bytes()
        gridscan("filter", "--keep=false", "--max-changes=4", source, "-o", output)
        assert (
            len(in_pyarrow(output)) == 0
            and in_pyarrow(output).schema.names == in_pyarrow(source).schema.names
        )


def check_no_rows() -> None:
    pq.write_table(TABLE.select(["id", "grid", "size", "turns"]), "in.parquet")
    Path("in.txt").write_text("BBBBBBBBB\n")
    for source in ("in.parquet", "in.txt"):
        gridscan("filter", "--keep=false", "--max-changes=4", source, "-o", "none.parquet")
        gridscan("annotate", "none.parquet", "-o", "out.parquet")
        for read in (seen_by_pyarrow, seen_by_polars, seen_by_pandas, seen_by_duckdb):
            assert read("none.parquet")["grid"][1] == read("out.parquet")["result"][1] == []


def check_categories_of_emptied_batches() -> None:
    levels = pl.Enum(["low", "high", "unused"])
    for name, grid in (("true", "BBBBBBBBB"), ("false", "BWBWBWBWB")):
        frame = pl.DataFrame({"grid": grid, "level": "high", "user": f"user {name}"})
        frame.cast({"level": levels, "user": pl.Categorical}).write_ipc(f"{name}.feather")
    for output in ("out.feather", "out.arrows"):
        for sources, users in (([], []), (["false.feather"], ["user false"])):
            gridscan("filter", "--keep=false", "true.feather", *sources, "-o", output)
            kept = in_polars(output)
            assert kept.schema["level"] == levels and kept["user"].to_list() == users, kept
            assert in_pyarrow(output)["user"].to_pylist() == users
            assert b"user true" not in Path(output).read_bytes()


def check_empty_compressed_buffers() -> None:
    table = pa.table(
        {
            "grid": ["BBBBBBBBB", "BWBWBWBWB"],
            "note": ["dropped", ""],
            "checks": [[True], []],
            "answer": [True, False],
            "user": pa.array(["dropped", None]).dictionary_encode(),
        }
    )
    for codec in ("lz4", "zstd"):
        for name in ("in.feather", "in.arrows"):
            for rows in (table[:1], table):
                as_ipc(rows, name, compression=codec)
                gridscan("filter", "--keep=false", name, "-o", f"out-{name}")
                kept = rows[1:].to_pylist()
                assert in_pyarrow(f"out-{name}").to_pylist() == kept
                assert in_polars(f"out-{name}").to_dicts() == kept
                gridscan("annotate", f"out-{name}", "-o", f"again-{name}")


def check_nan_pushdown() -> None:
    table = pa.table({"grid": ["BWBWBWBWB"] * 3, "x": [1.0, float("nan"), 2.0]})
    DUCKDB.from_arrow(table).write_parquet("in.parquet")
    gridscan("filter", "--keep=false", "in.parquet", "-o", "out.parquet")
    assert not pq.read_metadata("out.parquet").row_group(0).column(1).is_stats_set
    # For DuckDB and Polars, NaN is the greatest number.
    assert DUCKDB.sql("SELECT count(*) FROM 'out.parquet' WHERE x > 5").fetchall() == [(1,)]
    assert len(pl.scan_parquet("out.parquet").filter(pl.col("x") > 5).collect()) == 1


def check_fastparquet() -> None:
    levels = ["low", "unused", "high"]
    level = pd.Categorical(RANDOM.choices(["high", "low"], k=ROWS), levels, ordered=True)
    frame = pd.DataFrame({"grid": pd.Series(GRIDS, dtype=object), "level": level})
    fastparquet.write("in.parquet", frame, row_group_offsets=400)
    for words, rows in ((["annotate"], range(ROWS)), (["filter", "--keep=false"], FALSE_ROWS)):
        gridscan(*words, "in.parquet", "-o", "out.parquet")
        back = fastparquet.ParquetFile("out.parquet").to_pandas()
        assert list(back["level"].cat.categories) == levels
        assert list(back["level"]) == [level[row] for row in rows]
        assert words != ["annotate"] or list(back["result"]) == VERDICTS


def check_differing_shards() -> None:
    grids = ["BWBWBWBWB"] * 2

    def enum(names: list[str]) -> Any:
        return pl.DataFrame({"grid": grids, "x": pl.Series(names, dtype=pl.Enum(names))})

    def ordered(names: list[str]) -> Any:
        return pd.DataFrame({"grid": grids, "x": pd.Categorical(names, names, ordered=True)})

    def described(key: str, entry: object) -> Any:
        return pa.table({"grid": grids, "x": [0, 1]}, metadata={key: json.dumps(entry)})

    def classes(names: list[str]) -> Any:
        features = {"x": {"_type": "ClassLabel", "names": names}}
        return described("huggingface", {"info": {"features": features}})

    writers: list[tuple[str, Callable[[list[str], str], object]]] = [
        (".parquet", lambda names, path: enum(names).write_parquet(path)),
        (".feather", lambda names, path: enum(names).write_ipc(path)),
        (".parquet", lambda names, path: ordered(names).to_parquet(path)),
        (".feather", lambda names, path: ordered(names).to_feather(path)),
        (".parquet", lambda names, path: pq.write_table(classes(names), path)),
        (
            ".feather",
            lambda names, path: as_ipc(described("geo", {"columns": {"x": {"crs": names}}}), path),
        ),
    ]
    for extension, write in writers:
        first, other, output = (name + extension for name in ("first", "other", "joined"))
        write(["a", "b"], first)
        write(["b", "a"], other)
        gridscan("annotate", first, first, "-o", output)
        assert len(in_pyarrow(output)) == 4
        done = subprocess.run(
            [GRIDSCAN, "annotate", first, other, "-o", output],
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 2 and "`x`" in done.stderr and "--out-dir" in done.stderr, done


def check_merged_categories() -> None:
    for name, models in (("a.feather", ["x", "y"]), ("b.arrows", ["z", "x"])):
        as_ipc(
            pa.table({"grid": ["BWBWBWBWB"] * 2, "model": pa.array(models).dictionary_encode()}),
            name,
        )
    for words in (["annotate"], ["filter", "--keep=false"]):
        for output in ("both.feather", "both.arrows"):
            gridscan(*words, "a.feather", "b.arrows", "-o", output)
            assert (
                in_pyarrow(output)["model"].to_pylist()
                == in_polars(output)["model"].to_list()
                == list("xyzx")
            )


def check_pandas_labels() -> None:
    for name in ("n", None):
        labels = pd.RangeIndex(10, 10 + 2 * ROWS, 2, name=name)
        table = pa.Table.from_pandas(pd.DataFrame({"grid": GRIDS}, labels))
        pq.write_table(table, "in.parquet", row_group_size=400)
        as_ipc(table, "in.feather")
        for source in ("in.parquet", "in.feather"):
            for words, rows in (
                (["filter", "--keep=false"], FALSE_ROWS),
                (["annotate", source], [*range(ROWS)] * 2),
            ):
                gridscan(*words, source, "-o", f"out-{source}")
                index = in_pyarrow(f"out-{source}").to_pandas().index
                assert index.name == name and index.tolist() == labels[rows].tolist()
    pq.write_table(pa.Table.from_pandas(pd.DataFrame(map(list, GRIDS))), "in.parquet")
    gridscan("annotate", "in.parquet", "-o", "out.parquet")
    assert pd.read_parquet("out.parquet")["result"].tolist() == VERDICTS


def refusal(*words: str) -> str:
    done = subprocess.run([GRIDSCAN, *words], capture_output=True, text=True, check=False)
    assert done.returncode == 2, done
    return done.stderr


def report(*words: str) -> Any:
    return json.loads(subprocess.check_output([GRIDSCAN, *words, "--json"]))


def check_types_that_arrow_lacks() -> None:
    types: dict[str, Any] = {"grid": pl.String, "big": pl.Int128, "size": pl.Enum(["s", "l"])}
    frame = pl.DataFrame({"grid": ["BWBWBWBWB"], "big": [2**70], "size": ["l"]}, types)
    frame.write_parquet("in.parquet")
    gridscan("filter", "--keep=false", "in.parquet", "-o", "out.parquet")
    assert in_polars("out.parquet").schema == frame.schema
    assert "--allow dropped-fields" in refusal("annotate", "in.parquet", "-o", "out.parquet")
    gridscan("annotate", "--allow=dropped-fields", "in.parquet", "-o", "out.parquet")
    assert in_polars("out.parquet")["result"].to_list() == [False]


def check_metadata_stays_true() -> None:
    frame = pd.DataFrame({"grid": GRIDS, "__index_level_0__": 7}, pd.RangeIndex(5, 5 + ROWS))
    table = pa.Table.from_pandas(frame)
    attributes = f'"attributes": {{"loss": NaN, "count": {2**100 + 1}}}, '
    entries = {
        "pandas": "{" + attributes + table.schema.metadata[b"pandas"].decode()[1:],
        "huggingface": json.dumps({"info": {"features": {}}, "fingerprint": "abc"}),
    }
    entries["pandas"] = entries["pandas"].replace('"attributes": {}, ', "")
    pq.write_table(table.replace_schema_metadata(entries), "in.parquet")
    gridscan("filter", "--keep=false", "in.parquet", "-o", "out.parquet")
    kept = in_pyarrow("out.parquet")
    assert kept.to_pandas().index.tolist() == [5 + row for row in FALSE_ROWS]
    assert set(kept["__index_level_0__"].to_pylist()) == {7}
    assert f'"loss":NaN,"count":{2**100 + 1}'.encode() in kept.schema.metadata[b"pandas"]
    assert b"fingerprint" not in kept.schema.metadata[b"huggingface"]
    gridscan("annotate", "in.parquet", "-o", "out.parquet")
    assert pq.read_metadata("out.parquet").created_by == pq.read_metadata("in.parquet").created_by


def check_ordered_dictionaries() -> None:
    def batch(names: list[str]) -> Any:
        sizes = pa.DictionaryArray.from_arrays([0], names, ordered=True)
        no_sizes = pa.ListArray.from_arrays([0, 0], sizes)
        return pa.record_batch({"grid": ["BBBBBBBBB"], "size": sizes, "sizes": no_sizes})

    as_ipc(pa.Table.from_batches([batch(["s", "m", "l"])]), "in.feather")
    for keep in ("false", "true"):
        gridscan("filter", f"--keep={keep}", "in.feather", "-o", "out.feather")
        kept = pa.ipc.open_file("out.feather").get_batch(0)
        for sizes in (kept["size"], kept["sizes"].values):
            assert sizes.dictionary.to_pylist() == ["s", "m", "l"]
    as_ipc(pa.Table.from_batches([batch(["s", "l"]), batch(["s", "m", "l"])]), "in.arrows")
    assert ".arrows" in refusal("annotate", "in.arrows", "-o", "out.feather")
    gridscan("annotate", "in.arrows", "-o", "out.arrows")


def check_meanings_of_values() -> None:
    label = {"_type": "ClassLabel", "names": ["true", "false"]}
    features = {"run": {"said": {"_type": "List", "feature": label}}}
    table = pa.table(
        {
            "grid": pa.array([Decimal(0), Decimal(341)], pa.decimal128(9, 2)),
            "run": [{"said": [0]}, {"said": [1]}],
            "key": pa.array([uuid.UUID(int=7).bytes] * 2, pa.uuid()),
        },
        metadata={"huggingface": json.dumps({"info": {"features": features}})},
    )
    as_ipc(table, "in.feather")
    found = report("verify", "--masks", "--expected=run.said.0", "--by=key", "in.feather")
    assert found["agree"] == 2 and list(found["groups"]) == [str(uuid.UUID(int=7))], found


def check_partitions_and_bad_rows() -> None:
    rows = 10_000
    table = pa.table({"id": range(rows), "grid": ["BWX"] + ["BWBWBWBWB"] * (rows - 1)})
    for extension, write in ((".parquet", pq.write_table), (".feather", as_ipc)):
        lake, output = Path(f"lake{extension}"), f"out{extension}"
        for folder in ("day=01", "other"):
            (lake / folder).mkdir(parents=True)
            write(table, str(lake / folder / f"a{extension}"))
        readers = [seen_by_pyarrow, seen_by_polars, seen_by_pandas]
        for words, ids in (
            (["annotate", "--skip-invalid"], range(rows)),
            (["filter", "--keep=invalid"], range(1)),
        ):
            gridscan(*words, str(lake), "-o", output)
            for read in readers + [seen_by_duckdb] * (extension == ".parquet"):
                seen = read(output)
                days = [day if isinstance(day, str) else None for day in seen["day"][1]]
                assert days == ["01"] * len(ids) + [None] * len(ids), read
                assert list(map(int, seen["id"][1])) == [*ids, *ids], read


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        check_writers()
        assert len(COMPARED) == 4 and min(COMPARED.values()) >= 8, COMPARED
        check_no_rows()
        check_categories_of_emptied_batches()
        check_empty_compressed_buffers()
        check_nan_pushdown()
        check_fastparquet()
        check_differing_shards()
        check_merged_categories()
        check_pandas_labels()
        check_types_that_arrow_lacks()
        check_metadata_stays_true()
        check_ordered_dictionaries()
        check_meanings_of_values()
        check_partitions_and_bad_rows()
    print("what gridscan writes reads back")
