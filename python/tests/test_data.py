"""Every kind of `data` gives the grids that went into it."""

import gzip
import json
import pickle
import tracemalloc

import gridscan
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from oracle import ALL, CELLS, LETTERS, MASKS, verdict

SPELLED = ["".join(grid.flat) for grid in LETTERS]
MANY = 400


def arrays():
    for dtype in (bool, "u1", "i1", ">i2", "i4", "i8", "f2", "f4", ">f8"):
        yield CELLS.astype(dtype)
    yield from (CELLS.reshape(-1, 9), LETTERS, LETTERS.astype("S1"), np.array(SPELLED))
    yield from (MASKS.astype(dtype) for dtype in ("u2", ">u2", "i4", "u8"))


@pytest.mark.parametrize(
    "array", list(arrays()), ids=lambda array: f"{array.dtype}{array.shape[1:]}"
)
def test_an_array_reads_alike_in_any_order_and_stride(array):
    backwards = tuple([slice(None, None, -1)] * array.ndim)
    unaligned = np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)
    for view in [
        array,
        unaligned,
        np.asfortranarray(array),
        array[backwards].copy()[backwards],
        np.repeat(array, 2, axis=0)[::2],
        np.repeat(array, 3, axis=-1)[..., 1::3],
    ]:
        assert np.array_equal(gridscan.masks(view), MASKS)
    repeated = np.broadcast_to(array[5], (70_000, *array.shape[1:]))
    assert np.array_equal(gridscan.masks(repeated), np.full(70_000, MASKS[5]))
    assert gridscan.masks(array[:0]).shape == (0,)


def columns():
    strings = pa.array(SPELLED)
    yield from (strings, strings.dictionary_encode(), pa.array(["no", *SPELLED])[1:])
    yield from (pa.chunked_array([strings[:7], strings[:0], strings[7:]]), pa.array(CELLS.tolist()))
    yield pa.table({"id": MASKS, "grid": strings})
    yield pa.record_batch({"Grid": strings})
    yield pa.table({"grid": strings}).to_reader(max_chunksize=100)
    yield from (pl.Series(SPELLED), pl.Series(SPELLED, dtype=pl.Categorical), pl.Series(CELLS))
    yield pl.DataFrame({"id": MASKS, "grid": SPELLED, "note": None})
    yield from (pd.Series(SPELLED), pd.Series(LETTERS.tolist()), pd.DataFrame({"grid": SPELLED}))


def lists():
    yield from (
        SPELLED,
        tuple(SPELLED),
        LETTERS.tolist(),
        CELLS.tolist(),
        list(CELLS),
        list(LETTERS),
    )
    yield from (CELLS.astype(bool).tolist(), CELLS.astype(float).reshape(-1, 9).tolist())
    yield [["".join(row) for row in grid] for grid in LETTERS]
    yield from (np.array(SPELLED, object), LETTERS.astype(object))
    if hasattr(np, "strings"):
        yield np.array(SPELLED, "T")


@pytest.mark.parametrize("data", [*columns(), *lists()], ids=lambda data: type(data).__name__)
def test_columns_frames_and_lists(data):
    masks = gridscan.masks(data)
    assert masks.dtype == np.uint16 and np.array_equal(masks, MASKS)


def test_files_and_folders(tmp_path):
    (tmp_path / "a.jsonl").write_text(
        "".join(json.dumps({"grid": grid}) + "\n" for grid in SPELLED)
    )
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress("\n".join(SPELLED).encode()))
    pl.DataFrame({"grid": SPELLED}).write_parquet(tmp_path / "c.parquet")
    assert np.array_equal(gridscan.masks(str(tmp_path / "a.jsonl")), MASKS)
    assert np.array_equal(gridscan.masks(tmp_path), np.tile(MASKS, 3))


@pytest.mark.parametrize("square", ["any", "black", "white"])
@pytest.mark.parametrize("max_changes", range(5))
def test_verdicts_are_the_oracles(max_changes, square):
    rule = {"max_changes": max_changes, "square": square}
    expected = [verdict(grid, **rule) for grid in ALL]
    verdicts = gridscan.classify(np.arange(512), **rule)
    assert verdicts.dtype == bool and verdicts.tolist() == expected
    assert [gridscan.can_make_square(grid, **rule) for grid in ALL] == expected
    assert gridscan.count(ALL, **rule).true == sum(expected)


@pytest.mark.parametrize("threads", [1, 3])
def test_bad_records_are_masked_in_their_places(threads):
    masks = np.tile(MASKS, MANY * 3)
    bad = np.arange(len(masks)) % 997 == 3
    masks[bad] = 512
    for data in (masks, pa.array(masks % 512, mask=bad)):
        found = gridscan.masks(data, masks=True, skip_invalid=True, threads=threads)
        assert np.array_equal(found.mask, bad) and np.array_equal(found[~bad], masks[~bad])
        counts = gridscan.count(data, masks=True, skip_invalid=True, threads=threads)
        assert (counts.invalid, counts.grids) == (bad.sum(), (~bad).sum())
    again = gridscan.classify(found[:5000], skip_invalid=True)
    assert np.array_equal(again.mask, bad[:5000])


def test_keywords():
    nested = pl.DataFrame({"in": [{"board": "x.xx..x.x"}]})
    assert gridscan.masks(nested, field="in.board", cells="x.").tolist() == [333]
    assert gridscan.masks([333, np.uint16(7)], masks=True).tolist() == [333, 7]
    assert gridscan.masks(CELLS, cells="01").tolist() == (511 - MASKS).tolist()
    assert gridscan.masks(CELLS[7]).tolist() == [MASKS[7]]


def test_nothing_is_copied():
    cells = np.tile(CELLS, (MANY, 1, 1))
    table = pa.table({"grid": SPELLED * MANY})
    before = pa.total_allocated_bytes()
    tracemalloc.start()
    for data in (cells, np.swapaxes(cells, 1, 2), table):
        assert gridscan.count(data).grids == len(cells)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(cells) and pa.total_allocated_bytes() == before


def test_counts_add_up_and_pickle():
    parts = [gridscan.count([*part, None], skip_invalid=True) for part in (ALL[:100], ALL[100:])]
    total = pickle.loads(pickle.dumps(sum(parts)))
    assert total == parts[0] + parts[1]
    assert (total.grids, total.true, total.false, total.invalid) == (512, 498, 14, 2)


def test_no_selection_takes_a_bad_record():
    grids = ["BWBBWWBWB", "BWX", "BWBWBWBWB"]
    verdicts = gridscan.classify(grids, skip_invalid=True)
    for copy in (verdicts, verdicts[:], pickle.loads(pickle.dumps(verdicts))):
        selections = [copy, ~copy, np.logical_not(copy), ~~copy, copy == 0, copy != 1]
        for selection, row in zip(selections, [0, 2, 2, 0, 2, 2], strict=True):
            assert np.arange(3)[selection].tolist() == [row]
            assert pd.DataFrame({"grid": grids})[selection].index.tolist() == [row]
            assert selection.mask.tolist() == [False, True, False]


def test_the_name_of_a_file_is_no_bad_grid(tmp_path):
    (tmp_path / "a.txt").write_text("BWBBWWBWB")
    with pytest.raises(gridscan.Error, match="Path"):
        gridscan.count([str(tmp_path / "a.txt")], skip_invalid=True)
    assert gridscan.count([".", "", str(tmp_path / "b.txt")], skip_invalid=True).invalid == 3


def test_polars_objects_are_read_like_a_list():
    items = [["BWB", "WBW", "BWB"], None, "BWBBWWBWB"]
    series = pl.Series("board", items, dtype=pl.Object)
    for data in (series, series.to_frame("grid")):
        assert gridscan.classify(data, skip_invalid=True).tolist() == [False, None, True]


def test_a_refusal_names_the_keyword_that_lifts_it(tmp_path):
    (tmp_path / "a.txt").write_text("BWBBWWBWB")
    (tmp_path / "b.parquet").touch()
    with pytest.raises(gridscan.Error, match='allow="empty-files"'):
        gridscan.count(tmp_path)
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(gridscan.Error, match='allow="table-files"'):
        gridscan.count(tmp_path, allow="empty-files")
    assert gridscan.count(tmp_path, allow=["empty-files", "table-files"]).true == 1
    with pytest.raises(ValueError, match="allow: found `all`"):
        gridscan.count(tmp_path, allow="all")


@pytest.mark.filterwarnings("ignore:.*took `board`")
def test_the_grid_is_found_below_nulls():
    columns = {"id": range(301), "board": [None] * 300 + ["BWBWBWBWB"]}
    for frame in (pd.DataFrame(columns), pl.DataFrame(columns)):
        assert gridscan.count(frame, skip_invalid=True) == gridscan.Counts(false=1, invalid=300)


def test_raw_values_and_logs(tmp_path):
    path = tmp_path / "dump"
    np.array([333, 341], ">u2").tofile(path)
    assert gridscan.classify(path, raw=">u2", masks=True).tolist() == [True, False]
    with pytest.raises(ValueError, match="raw: found `long`"):
        gridscan.count(path, raw="long")
    path.write_text("Board[id=1, grid=BWBWBWBWB]\n")
    with pytest.raises(gridscan.Error, match='format="log"'):
        gridscan.count(path)
    assert gridscan.count(path, format="log").false == 1
