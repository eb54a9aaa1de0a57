"""Threads, signals and forks. A scan that waits for ever fails by a generous timeout."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs named pipes and fork")


def start(script, *arguments):
    words = [sys.executable, "-c", f"import gridscan, numpy as np, os, sys\n{script}", *arguments]
    return subprocess.Popen(words, stdout=subprocess.PIPE, text=True)


def output(process):
    try:
        return process.communicate(timeout=60)[0]
    finally:
        process.kill()


ENDLESS_LIST = "type('L', (list,), {'__iter__': lambda _: itertools.repeat('BWBBWWBWB')})()"


@pytest.mark.parametrize(
    "data", ["sys.argv[1]", "np.broadcast_to(np.uint16(7), 1 << 50)", ENDLESS_LIST]
)
def test_ctrl_c_ends_a_scan_during_which_other_threads_run(data, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    script = f"""
import itertools, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.3, print, ["scanning"], {{"flush": True}}).start()
try:
    gridscan.count({data})
except KeyboardInterrupt:
    print(gridscan.count(["BWBBWWBWB"]).true)
"""
    process = start(script, tmp_path / "pipe")
    assert process.stdout.readline() == "scanning\n"
    process.send_signal(signal.SIGINT)
    assert output(process) == "1\n"


def test_it_works_after_fork():
    script = """
masks = np.arange(3_000_000) % 512
before = gridscan.count(masks, threads=3)
if (child := os.fork()) == 0:
    os._exit(gridscan.count(masks, threads=3) != before)
print(os.waitpid(child, 0)[1])
"""
    assert output(start(script)) == "0\n"


def test_one_grid_starts_no_thread():
    # No thread could get a stack of this size.
    script = """
os.environ["RUST_MIN_STACK"] = str(1 << 60)
grid = "BWBBWWBWB"
print(gridscan.can_make_square(grid), gridscan.explain(grid).result, gridscan.classify([grid]))
try:
    gridscan.count(np.zeros(1 << 21, np.uint16))
except OSError:
    print("but many do")
"""
    assert output(start(script)) == "True True [ True]\nbut many do\n"
