"""Any container of the same grids gives the same verdicts, however it has been handled."""

import threading
from pathlib import Path
from random import Random

import gridscan
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from oracle import ALL, CELLS, MASKS

SPELLINGS = [
    lambda grid: "".join(map("".join, grid)),
    lambda grid: "/".join(map("".join, grid)).lower() + " " * 8,
    lambda grid: ["".join(row) for row in grid],
    lambda grid: grid,
    lambda grid: [int(cell == "B") for row in grid for cell in row],
]


def holding_itself():
    items = []
    items.append(items)
    return items


def in_pyarrow(rng, values, part):
    column = pa.array(values)
    if pa.types.is_string(column.type) and rng.random() < 0.3:
        column = column.dictionary_encode()
    if rng.random() < 0.3:
        is_null = pa.array([value is None for value in values])
        fields = [pa.nulls(len(values)), pa.array([value or values[0] for value in values])]
        column = pa.StructArray.from_arrays(fields, ["nothing", "grid"], mask=is_null)
        return column[part]
    cut = rng.randrange(len(values))
    column = pa.chunked_array([column[:cut], column[cut:]])[part]
    return rng.choice([column, pa.table({"nothing": pa.nulls(len(column)), "grid": column})])


def in_polars(rng, values, part):
    others = {
        "nothing": [None] * len(values),
        "inner": [{"nothing": None, "n": [row]} for row in range(len(values))],
        "pair": pl.Series([[row, 7] for row in range(len(values))], dtype=pl.Array(pl.Int32, 2)),
    }
    frame = pl.DataFrame({"grid": values, **others})
    if isinstance(values[0], list) and rng.random() < 0.5:
        dtype = pl.Array(frame["grid"].dtype.inner, len(values[0]))
        frame = frame.with_columns(pl.col("grid").cast(dtype))
    cut = rng.randrange(len(values))
    frame = rng.choice([frame, pl.concat([frame[:cut], frame[cut:]], rechunk=False)])
    return rng.choice([frame, frame["grid"], frame.to_struct()])[part]


def in_pandas(rng, values, part):
    column = pd.Series(values, dtype=object)
    if isinstance(values[0], str):
        column = column.astype(rng.choice([object, "string", "string[pyarrow]", "category"]))
    odd = [rng.choice([1, "a", {}, holding_itself(), Path()]) for _ in values]
    frame = pd.DataFrame({"odd": odd, rng.choice(["grid", "board"]): column, 7: 1j})
    # An index that looks like grids must not be a rival.
    frame.index = rng.choice([range(len(values)), ["BBBBBBBBB"] * len(values)])
    choices = [frame, frame.iloc[:, 1], frame[frame.columns[::-1]]]
    if isinstance(values[0], str):
        choices.append(frame.set_index(frame.columns[1]))
    return rng.choice(choices).iloc[part]


def in_numpy(rng, values, part):
    is_null = np.array([value is None for value in values])
    array = np.array([value or values[0] for value in values])
    dtypes = ["S", "U", object] if array.dtype.kind == "U" else [bool, "u1", "i8", "f4", object]
    mask = np.zeros((len(array), array[0].size), bool)
    mask[is_null, rng.randrange(array[0].size)] = True
    return np.ma.MaskedArray(array.astype(rng.choice(dtypes)), mask.reshape(array.shape))[part]


def in_a_list(rng, values, part):
    return rng.choice([list, tuple])(values[part])


@pytest.mark.filterwarnings("ignore:.*for the grid")
@pytest.mark.parametrize("contain", [in_pyarrow, in_polars, in_pandas, in_numpy, in_a_list])
def test_any_container_gives_the_same_masks(contain):
    for seed in range(120):
        rng = Random(seed)
        spell, share_of_nulls = rng.choice(SPELLINGS), rng.choice([0, 0.2])
        masks = rng.choices(range(512), k=rng.choice([30, 700]))
        masks[1:] = [None if rng.random() < share_of_nulls else mask for mask in masks[1:]]
        values = [None if mask is None else spell(ALL[mask]) for mask in masks]
        part = slice(rng.choice([0, 3, 11]), len(masks) - rng.choice([0, 5]))
        found = gridscan.masks(contain(rng, values, part), skip_invalid=True)
        assert found.tolist() == masks[part], seed


@pytest.mark.parametrize("dtype", [bool, "u1", "i8", "f4", "S1", "U1", "U3", object])
def test_a_masked_array_of_three_by_three_is_one_record(dtype):
    cells = CELLS[7].astype(dtype)
    assert gridscan.masks(np.ma.MaskedArray(cells)).tolist() == [MASKS[7]]
    for at in ((0, 0), (2, 1)):
        masked = np.ma.MaskedArray(cells, np.zeros((3, 3), bool))
        masked[at] = np.ma.masked
        assert gridscan.masks(masked, skip_invalid=True).tolist() == [None]
        with pytest.raises(gridscan.Error, match="grid 0: found a masked value"):
            gridscan.masks(masked)


def test_masked_masks_of_one_byte():
    masked = np.ma.MaskedArray(np.array([255, 2, 7], "u1"), [False, True, False])
    assert gridscan.masks(masked, masks=True, skip_invalid=True).tolist() == [255, None, 7]


def test_frames_with_a_grid_in_several_columns_or_inside_one():
    cells = pd.DataFrame(CELLS.reshape(-1, 9)).assign(odd=[object()] * len(CELLS)).iloc[::-1]
    with pytest.warns(UserWarning, match="took `0` to `8`"):
        assert gridscan.masks(cells).tolist() == MASKS[::-1].tolist()
    assert gridscan.masks(cells, field="0").tolist() == MASKS[::-1].tolist()
    inside = pd.DataFrame({"in": [{"boards": ["BWBBWWBWB"]}, 7]})
    assert gridscan.masks(inside, field="in.boards.0", skip_invalid=True).tolist() == [333, None]
    assert gridscan.masks(pd.Series([{"grid": "BWBBWWBWB", "odd": Path()}])).tolist() == [333]


def test_a_list_of_paths_is_files_and_globs_choose_among_them(tmp_path):
    for name, text in {"a.txt": "BWBBWWBWB", "b.txt": "WWWWWWWWW", "notes.md": "Boards"}.items():
        (tmp_path / name).write_text(text)
    assert gridscan.masks([tmp_path / "b.txt", tmp_path / "a.txt"]).tolist() == [0, 333]
    assert gridscan.masks(tmp_path, exclude="*.md").tolist() == [333, 0]
    assert gridscan.masks([tmp_path], include=["a*", "b*"], exclude=["b.txt"]).tolist() == [333]
    with pytest.raises(gridscan.Error, match="exclude="):
        gridscan.count(tmp_path)
    for mixed in ([tmp_path, "BWBBWWBWB"], ["BWBBWWBWB", tmp_path]):
        with pytest.raises(TypeError, match="item 1"):
            gridscan.count(mixed, skip_invalid=True)


def test_a_list_that_holds_itself_is_a_bad_record_also_on_a_small_stack():
    found = []

    def scan():
        for data in ([holding_itself()], pd.Series([holding_itself(), "BWBBWWBWB"])):
            found.append(gridscan.count(data, skip_invalid=True).invalid)

    before = threading.stack_size(256 << 10)
    thread = threading.Thread(target=scan)
    thread.start()
    thread.join()
    threading.stack_size(before)
    assert found == [1, 1]
