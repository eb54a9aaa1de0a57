"""Runs a Windows build on what differs there: names of files, devices and standard streams.

Usage: windows_check.py COMMAND...   such as `wine gridscan.exe`
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path, PureWindowsPath

ROWS = b"id,grid\n1,BWBWBWBWB\n2,BBBBBBBBB\n"
FALSE_ROWS = b"id,grid\n1,BWBWBWBWB\n"
*EMULATOR, GRIDSCAN = sys.argv[1:]


def finished(*words: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        [*EMULATOR, *words], stdin=subprocess.DEVNULL, capture_output=True, check=False, timeout=120
    )


def run(arguments: str) -> subprocess.CompletedProcess[bytes]:
    return finished(GRIDSCAN, *arguments.split())


def in_shell(arguments: str) -> subprocess.CompletedProcess[bytes]:
    """Wine cannot always tell which file a Unix shell has opened, so `cmd` redirects."""
    return finished("cmd", "/c", f"{PureWindowsPath(GRIDSCAN)} {arguments}")


def output(arguments: str) -> bytes:
    result = run(arguments)
    assert result.returncode == 0, result
    return result.stdout


def assert_refused(result: subprocess.CompletedProcess[bytes], cause: bytes) -> None:
    assert result.returncode == 2 and cause in result.stderr, result


def an_input_is_never_the_output() -> None:
    path = Path("f.csv")
    path.write_bytes(ROWS)
    os.link(path, "link.csv")
    assert_refused(in_shell("filter --keep false -o f.csv < f.csv"), b"also an input")
    assert_refused(in_shell("filter --keep false f.csv >> f.csv"), b"also an input")
    for name in ["F.CSV", "link.csv"]:
        assert_refused(run(f"filter --keep false f.csv -o {name}"), b"also an input")
    assert_refused(run("count f.csv -o new --rejects NEW"), b"two outputs")
    assert path.read_bytes() == ROWS


def a_dash_is_standard_output_and_nul_is_a_device() -> None:
    Path("bad.csv").write_bytes(ROWS + b"3,BWX\n")
    assert json.loads(output("count bad.csv --rejects - -o NUL"))["record"] == "3,BWX"
    assert output("annotate bad.csv --rejects nul -o NUL") == b""
    assert os.listdir() == ["bad.csv"]


def wildcards_are_expanded_in_the_names_of_inputs() -> None:
    Path("[in]").mkdir()
    for name in ["b.CSV", "a.csv", "c.txt"]:
        Path("[in]", name).write_bytes(ROWS)
    rows = output(r"count --per-file [in]\*.csv").splitlines()
    assert [row.split()[0] for row in rows] == [
        b"file",
        rb"[in]\a.csv",
        rb"[in]\b.CSV",
        b"total",
    ], rows
    assert_refused(run("count *.none"), b"*.none: no file")
    Path("ab").write_bytes(b"*?*?*?*?*\n")
    assert output("classify --cells *? a?") == b"false\n"


def a_file_is_replaced_whole_or_not_at_all() -> None:
    Path("in.csv").write_bytes(ROWS)
    Path("bad.csv").write_bytes(ROWS + b"3,BWX\n")
    Path("out.csv").write_bytes(b"old")
    assert_refused(run("filter --keep false bad.csv -o out.csv"), b"bad.csv:4:")
    assert Path("out.csv").read_bytes() == b"old"
    output("filter --keep false in.csv -o out.csv")
    assert Path("out.csv").read_bytes() == FALSE_ROWS
    assert sorted(os.listdir()) == ["bad.csv", "in.csv", "out.csv"]


def large_files_come_back_from_each_format_on_several_threads() -> None:
    grids = output("generate --count 500000 --false-share 0.5")
    Path("grids.txt").write_bytes(grids)
    for name in ["x.csv.gz", "x.jsonl.zst", "x.g9", "x.npy", "x.parquet", "x.arrow"]:
        output(f"convert -j 3 grids.txt -o {name}")
        assert output(f"convert -j 3 --to lines {name}") == grids, name
    assert gzip.decompress(Path("x.csv.gz").read_bytes()) == b"grid\n" + grids


def main() -> None:
    start = Path.cwd()
    for check in [
        an_input_is_never_the_output,
        a_dash_is_standard_output_and_nul_is_a_device,
        wildcards_are_expanded_in_the_names_of_inputs,
        a_file_is_replaced_whole_or_not_at_all,
        large_files_come_back_from_each_format_on_several_threads,
    ]:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            check()
            os.chdir(start)
        print("ok:", check.__name__.replace("_", " "))


if __name__ == "__main__":
    main()
