"""Checks gridscan against real NumPy, both ways, and docs/g9.md against a reader made from it.

Usage: numpy_check.py GRIDSCAN
"""

import io
import itertools
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

MASKS = np.random.default_rng(1).integers(0, 512, 20_000)
GRIDS = (MASKS[:, None] >> np.arange(9) & 1).astype(bool).reshape(-1, 3, 3)


def gridscan(data: bytes, *words: str) -> bytes:
    """The output for this input, which must be the same from a file and from a pipe."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        path.write_bytes(data)
        output = subprocess.check_output([sys.argv[1], *words, path])
    assert output == subprocess.check_output([sys.argv[1], *words], input=data)
    return output


def saved(array: NDArray[Any], version: int = 1) -> bytes:
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version=(version, 0))
    return file.getvalue()


def masks_in(data: bytes) -> list[int]:
    return [int(mask) for mask in gridscan(data, "convert", "--to", "masks").split()]


def check_reading() -> None:
    letters = np.where(GRIDS, "B", "W")
    arrays: list[NDArray[Any]] = [letters.astype(kind) for kind in ("S1", "<U1", ">U1")]
    arrays += [GRIDS.astype(kind) for kind in ("?", "i1", "u1", ">i2", "<u4", "<i8", ">u8")]
    layouts = itertools.product(arrays, [(-1, 3, 3), (-1, 9)], [False, True])
    for (array, shape, fortran), version in zip(layouts, itertools.cycle([1, 2, 3]), strict=False):
        shaped = array.reshape(shape)
        data = saved(np.asfortranarray(shaped) if fortran else shaped, version)
        assert masks_in(data) == MASKS.tolist(), (array.dtype, shape, fortran)
    for kind in ("<i2", ">u2", "<i4", ">i8"):
        assert masks_in(saved(MASKS.astype(kind))) == MASKS.tolist(), kind
    assert masks_in(saved(GRIDS[0])) == masks_in(saved(np.asfortranarray(GRIDS[0]))) == [MASKS[0]]
    assert masks_in(saved(GRIDS[:0])) == []


def check_writing() -> None:
    for grids in (GRIDS, GRIDS[:0]):
        loaded = np.load(io.BytesIO(gridscan(saved(grids), "convert", "--to", "npy")))
        assert loaded.dtype == bool and np.array_equal(loaded, grids)
        verdicts = np.load(io.BytesIO(gridscan(saved(grids), "classify", "--to", "npy")))
        black = [grids[:, r : r + 2, c : c + 2].sum(axis=(1, 2)) for r in (0, 1) for c in (0, 1)]
        assert np.array_equal(grids[verdicts], grids[(np.array(black) != 2).any(axis=0)])


def check_g9_specification() -> None:
    file = io.BytesIO(gridscan(saved(GRIDS), "convert", "--to", "g9"))
    assert file.read(12) == bytes.fromhex("89 47 39 0D 0A 1A 0A 00 01 00 00 00")
    masks: list[int] = []
    count = None
    while count != 0:
        prefix = file.read(12)
        count, index = struct.unpack("<IQ", prefix)
        low, ninth = file.read(count), file.read((count + 7) // 8)
        assert struct.unpack("<I", file.read(4)) == (zlib.crc32(prefix + low + ninth),)
        assert index == len(masks)
        masks += [byte | (ninth[i // 8] >> i % 8 & 1) << 8 for i, byte in enumerate(low)]
    assert file.read() == b"" and masks == MASKS.tolist()


if __name__ == "__main__":
    check_reading()
    check_writing()
    check_g9_specification()
    print("NumPy and gridscan agree")
