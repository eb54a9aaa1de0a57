"""Checks that gridscan reads what the data libraries write, and that they read what it writes.

Usage: libraries_check.py GRIDSCAN
"""

import datetime
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import feather

GRIDSCAN = Path(sys.argv[1]).resolve()
ROWS = 3000
RANDOM = np.random.default_rng(1)
ALL = (np.arange(512)[:, None] >> np.arange(9) & 1).reshape(-1, 3, 3)
IS_TRUE = np.any([ALL[:, r : r + 2, c : c + 2].sum((1, 2)) != 2 for r in (0, 1) for c in (0, 1)], 0)
MASKS = RANDOM.choice(512, ROWS, p=np.where(IS_TRUE, 0.5 / 498, 0.5 / 14))
CELLS, VERDICTS = ALL[MASKS], IS_TRUE[MASKS]
GRIDS = ["".join(cells) for cells in np.where(CELLS, "B", "W").reshape(-1, 9)]
TABLE = pa.table({"id": range(ROWS), "grid": GRIDS, "answer": VERDICTS})


def gridscan(*words: str) -> str:
    return subprocess.check_output([GRIDSCAN, "--quiet", *words], text=True)


def refusal(*words: str) -> str:
    done = subprocess.run([GRIDSCAN, *words], capture_output=True, text=True, timeout=20)
    assert done.returncode == 2 and "panic" not in done.stderr, done
    return done.stderr


def check_masks(what: object, *words: str) -> None:
    found = gridscan("convert", "--to", "masks", *words).split()
    assert list(map(int, found)) == MASKS.tolist(), what


def write_stream(table: Any, path: str, **options: Any) -> None:
    with pa.ipc.new_stream(path, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as out:
        out.write_table(table, max_chunksize=700)


def grid_tables() -> Iterator[Any]:
    """The same grids in each type of column."""
    texts = [pa.string(), pa.large_string(), pa.string_view()]
    texts += [pa.binary(), pa.large_binary(), pa.binary_view(), pa.binary(9)]
    columns = [pa.array(GRIDS, kind) for kind in texts]
    columns += [
        pa.array(GRIDS, pa.dictionary(key, pa.string())) for key in (pa.int16(), pa.uint32())
    ]
    rows = [[grid[:3], grid[3:6], grid[6:]] for grid in GRIDS]
    flat = CELLS.reshape(-1, 9)
    columns += [
        pa.array(["/".join(three).lower() for three in rows]),
        pa.array([json.dumps(cells) for cells in CELLS.tolist()]),
        pa.array(rows),
        pa.array([list(grid) for grid in GRIDS]),
        pa.array([[list(row) for row in three] for three in rows]),
        pa.array(CELLS.tolist(), pa.list_(pa.list_(pa.int8(), 3), 3)),
        pa.array(flat.astype(bool).tolist(), pa.large_list(pa.bool_())),
        pa.array(flat.tolist(), pa.list_(pa.float32(), 9)),
    ]
    yield from (pa.table({"id": range(ROWS), "grid": column}) for column in columns)
    yield pa.table({"id": range(ROWS)} | {f"r{row}": [x[row] for x in rows] for row in range(3)})
    for kind in ("u1", "i8", "f8", "?"):
        yield pa.table({f"c{cell}": flat[:, cell].astype(kind) for cell in range(9)})


def check_types() -> None:
    for table in grid_tables():
        for write in (pq.write_table, feather.write_feather, write_stream):
            write(table, "x")
            check_masks((table.schema, write), "x")
    for kind in ("u2", "i4", "i8", "f8"):
        pq.write_table(pa.table({"mask": MASKS.astype(kind)}), "x")
        check_masks(kind, "--masks", "x")
    pq.write_table(pa.table({"in": [{"n": 1, "board": grid} for grid in GRIDS]}), "x")
    check_masks("a struct", "--field", "in.board", "x")


def check_writers() -> None:
    options: list[dict[str, Any]] = [
        *({"compression": codec} for codec in ("none", "snappy", "zstd", "gzip", "lz4", "brotli")),
        {"row_group_size": 100, "data_page_version": "2.0", "write_page_checksum": True},
        {"dictionary_pagesize_limit": 200, "write_batch_size": 10, "write_page_index": True},
        *(
            {"use_dictionary": False, "column_encoding": {"grid": encoding}}
            for encoding in ("PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY")
        ),
    ]
    for option in options:
        pq.write_table(TABLE, "x", **option)
        check_masks(option, "x")
    frame = pl.DataFrame(TABLE)
    categories = frame.with_columns(pl.col("grid").cast(pl.Categorical))
    writers: list[Callable[[str], object]] = [
        frame.write_parquet,
        frame.write_ipc,
        frame.write_ipc_stream,
        categories.write_parquet,
        lambda path: categories.write_ipc(path, compression="zstd"),
        lambda path: write_stream(TABLE, path, compression="lz4"),
        TABLE.to_pandas().to_parquet,
        TABLE.to_pandas().astype({"grid": "category"}).to_feather,
        duckdb.from_arrow(TABLE).write_parquet,
    ]
    for number, write in enumerate(writers):
        write("x")
        check_masks(f"writer {number}", "x")
        assert json.loads(gridscan("verify", "--json", "x"))["agree"] == ROWS
        gridscan("annotate", "x", "-o", "y")
        assert json.loads(gridscan("verify", "--json", "--expected=result", "y"))["agree"] == ROWS


def check_npz() -> None:
    for save in (np.savez, np.savez_compressed):
        save("x.npz", CELLS.astype("u1"))
        check_masks(save, "x.npz")
        save("x.npz", boards=np.asfortranarray(CELLS), label=VERDICTS, day=MASKS % 2)
        check_masks(save, "--field", "boards", "x.npz")
        report = json.loads(gridscan("verify", "--json", "--field=boards", "--by=day", "x.npz"))
        assert report["agree"] == ROWS and list(report["groups"]) == ["0", "1"]
        assert "--field" in refusal("count", "x.npz")
        Path("cut").write_bytes(Path("x.npz").read_bytes()[:-30])
        assert "cut short" in refusal("count", "cut")


def check_copies() -> None:
    """Other columns keep their values, types and metadata."""
    others = {
        "when": pa.array(range(ROWS), pa.timestamp("ms", "Europe/Paris")),
        "day": [datetime.date(2024, 4, 1 + row % 3) for row in range(ROWS)],
        "price": [Decimal(row) / 100 for row in range(ROWS)],
        "tags": [[{"n": row}] * (row % 3) for row in range(ROWS)],
        "model": pa.array([f"m{row % 3}" for row in range(ROWS)]).dictionary_encode(),
    }
    table = pa.table({"grid": [None, *GRIDS[1:]], **others}, metadata={"run": "7"})
    table = table.cast(table.schema.set(2, table.field(2).with_metadata({"unit": "day"})))
    formats: list[tuple[Any, Any]] = [
        (lambda table, path: pq.write_table(table, path, row_group_size=999), pq.read_table),
        (feather.write_feather, feather.read_table),
        (write_stream, lambda path: pa.ipc.open_stream(path).read_all()),
    ]
    for write, read in formats:
        write(table, "x")
        before = read("x")
        assert "x: row 0: found a null" in refusal("count", "x")
        gridscan("annotate", "--skip-invalid", "x", "-o", "y")
        after = read("y")
        assert after["result"].to_pylist() == [None, *VERDICTS[1:].tolist()]
        assert after.drop_columns("result").equals(before, check_metadata=True)
        gridscan("filter", "--skip-invalid", "--keep=false", "x", "-o", "y")
        kept = read("y")
        assert kept.schema.equals(before.schema, check_metadata=True)
        assert kept.to_pylist() == before.filter([False, *~VERDICTS[1:]]).to_pylist()
        groups = json.loads(gridscan("count", "--skip-invalid", "--json", "--by=day", "x"))[
            "groups"
        ]
        assert list(groups) == ["2024-04-01", "2024-04-02", "2024-04-03"]


def check_loading() -> None:
    """Each library finds a boolean column with a real null."""
    frame = pl.DataFrame({"id": ["a,b", 'c"', "e\nf"], "grid": ["BBBBBBBBB", "BWX", "BWBWBWBWB"]})
    formats: list[tuple[str, Any, Any, Any]] = [
        ("csv", frame.write_csv, pl.read_csv, pd.read_csv),
        (
            "jsonl",
            frame.write_ndjson,
            pl.read_ndjson,
            lambda *x, **y: pd.read_json(*x, lines=True, **y),
        ),
        ("parquet", frame.write_parquet, pl.read_parquet, pd.read_parquet),
    ]
    for extension, write, with_polars, with_pandas in formats:
        write("x")
        path = f"y.{extension}"
        gridscan("annotate", "--skip-invalid", "x", "-o", path)
        options = {"engine": "pyarrow"} if extension == "jsonl" else {}
        tables = [
            with_polars(path).to_arrow(),
            pa.table(with_pandas(path, dtype_backend="pyarrow", **options)),
            pa.table(duckdb.sql(f"FROM '{path}'")),
        ]
        for table in tables:
            assert table["result"].type == pa.bool_(), (extension, table)
            assert table["result"].to_pylist() == [True, None, False]
            assert table["id"].to_pylist() == frame["id"].to_list()
    gridscan("classify", "--skip-invalid", "x", "-o", "y.parquet")
    rows = [(0, "BBBBBBBBB", True), (1, None, None), (2, "BWBWBWBWB", False)]
    assert (
        duckdb.read_parquet("y.parquet").fetchall() == pl.read_parquet("y.parquet").rows() == rows
    )
    gridscan("generate", "--all", "-o", "y.feather")
    assert pl.read_ipc("y.feather").shape == pd.read_feather("y.feather").shape == (512, 1)


def check_absurd_sizes() -> None:
    """A buffer that claims a terabyte, and a page that claims 2 GiB, are errors about the file."""
    write_stream(pa.table({"grid": GRIDS[:700]}), "x", compression="zstd")
    claim = (700 * 9).to_bytes(8, "little") + b"\x28\xb5\x2f\xfd"
    data = Path("x").read_bytes()
    assert claim in data
    Path("x").write_bytes(data.replace(claim, (1 << 40).to_bytes(8, "little") + claim[8:]))
    assert "x: the file is damaged" in refusal("count", "x")
    pq.write_table(pa.table({"grid": GRIDS}), "x", use_dictionary=False)
    data = Path("x").read_bytes()
    # The first page's unpacked size takes two bytes more, so its body and its stored size lose two.
    assert data[6] == data[10] == 0x15 and data[13] < 0x80
    doubled = sum((byte & 0x7F) << 7 * at for at, byte in enumerate(data[11:14])) - 2 * 2
    stored = bytes([doubled & 0x7F | 0x80, doubled >> 7 & 0x7F | 0x80, doubled >> 14])
    sizes = b"\xfe\xff\xff\xff\x0f\x15" + stored
    Path("x").write_bytes(data[:7] + sizes + data[14:200] + data[202:])
    assert "x: the file is damaged" in refusal("count", "x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        check_types()
        check_writers()
        check_npz()
        check_copies()
        check_loading()
        check_absurd_sizes()
    print("the libraries and gridscan agree")
