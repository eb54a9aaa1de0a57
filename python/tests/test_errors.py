"""What is wrong is said, with its place."""

import pickle

import gridscan
import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from oracle import CELLS

GRID = "BWBBWWBWB"
ENDLESS = []
ENDLESS.append(ENDLESS)


def with_a_two(cells):
    cells = cells.copy()
    cells[700, 1, 1] = 2
    return cells


@pytest.mark.parametrize(
    ("data", "message", "index"),
    [
        (with_a_two(CELLS), "grid 700: found the cell 2", 700),
        (np.asfortranarray(with_a_two(CELLS)), "grid 700: found the cell 2", 700),
        (np.array([1, -1]), "found the mask -1", 1),
        (np.zeros((5, 4, 4)), r"found the shape \(5, 4, 4\)", None),
        (np.zeros((300, 300, 300), bool).T, "found the shape", None),
        (np.array(5), r"found the shape \(\)", None),
        (np.zeros((2, 9), complex), "found the dtype `<c16`", None),
        (np.zeros(2, "i4,i4"), "found the dtype", None),
        (np.ma.masked_equal([5, 6], 6), "grid 1: found a masked value", 1),
        ([GRID, "BWBBXWBWB"], "grid 1: found `X`", 1),
        ([GRID, None], "grid 1: found None", 1),
        ([[GRID, GRID]], "grid 0: found", 0),
        ([{"grid": GRID}], "the type dict", 0),
        ([333], "masks=True", 0),
        (["x.xx..x.x"], "with cells=", 0),
        (["\udc80"], "grid 0: found", 0),
        (ENDLESS, "far more than nine cells", 0),
        (pa.array([GRID, None]), "row 1: found a null", 1),
        (pa.array([{"grid": GRID}, None]), "row 1: found a null", 1),
        (pl.Series([None, None]), "row 0: found a null", 0),
        (pl.Series([333]), "masks=True", 0),
        (pl.DataFrame({"a": [GRID], "b": [GRID]}), "choose with field=", None),
    ],
    ids=lambda value: type(value).__name__,
)
def test_bad_data(data, message, index):
    for scan in (gridscan.classify, gridscan.count):
        with pytest.raises(gridscan.Error, match=message) as caught:
            scan(data)
        assert (caught.value.index, caught.value.file) == (index, None)
        assert "--" not in str(caught.value)


def test_an_error_in_a_file_has_its_place_and_pickles(tmp_path):
    path = tmp_path / "dump.csv"
    path.write_text(f"id,grid\n1,{GRID}\n2,BWBBXWBWB\n")
    with pytest.raises(ValueError, match="dump.csv:3:7: found `X`") as caught:
        gridscan.count(path)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line, error.column, error.index) == (str(path), 3, 7, 1)
    assert isinstance(error, gridscan.Error) and str(error) == str(caught.value)


def test_a_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        gridscan.classify(tmp_path / "none")
    assert caught.value.filename == str(tmp_path / "none")


def test_a_damaged_parquet_file_raises_and_prints_nothing(tmp_path, capfd):
    path = tmp_path / "a.parquet"
    pl.DataFrame({"grid": [GRID, "WWWWWWWWW"] * 50}).write_parquet(path, compression="uncompressed")
    whole, errors = path.read_bytes(), 0
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            gridscan.count(path)
        except gridscan.Error:
            errors += 1
    assert errors > 20 and capfd.readouterr().err == ""


@pytest.mark.parametrize("data", [None, 5, {GRID}, b"dump.txt", iter([GRID])], ids=type)
def test_a_wrong_type(data):
    with pytest.raises(TypeError, match=f"type {type(data).__name__}, expected a path"):
        gridscan.classify(data)


@pytest.mark.parametrize(
    ("keyword", "value"),
    [("max_changes", 5), ("square", "red"), ("format", "xls"), ("cells", "x"), ("threads", -1)],
)
def test_a_wrong_keyword(keyword, value):
    with pytest.raises(ValueError, match=keyword):
        gridscan.classify([GRID], **{keyword: value})
    with pytest.raises(TypeError, match=keyword):
        gridscan.classify([GRID], **{keyword: object()})


def test_notes_are_warnings_at_the_call(tmp_path):
    path = tmp_path / "dump.txt"
    path.write_text(f"Nightly run\n{GRID}\n")
    with pytest.warns(UserWarning, match="dump.txt:1: note: passed over 1 title line") as told:
        assert gridscan.count(path).grids == 1
    assert told[0].filename == __file__
