"""Runs the manual's `shell` transcripts, which need Python, a C++ compiler or DuckDB.

Usage: recipes_check.py GRIDSCAN
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent


def examples(page: Path) -> list[tuple[str, str]]:
    """Each command of the page, with the output that is shown below it."""
    blocks = re.findall(r"```shell\n(.*?)```", page.read_text(), re.DOTALL)
    # A backslash at the end of a line continues the command.
    example = re.compile(r"^\$ ((?:[^\n]*\\\n)*[^\n]*)\n(.*?)(?=^\$ |\Z)", re.DOTALL | re.MULTILINE)
    return [found for block in blocks for found in example.findall(block)]


def check(page: Path, environment: dict[str, str]) -> None:
    found = examples(page)
    assert found, f"{page} has no transcript"
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(PROJECT / "data", Path(folder, "data"))
        for command, shown in found:
            words = ["sh", "-c", f"exec 2>&1; {command}"]
            run = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)
            assert run.stdout == shown, f"{page}: {command}\nprinted:\n{run.stdout}"
    print(f"{page.name}: {len(found)} commands print what is shown")


def main() -> None:
    tools = [Path(sys.argv[1]).resolve().parent, Path(sys.executable).parent]
    path = os.pathsep.join([*map(str, tools), os.environ["PATH"]])
    for page in ("README.md", "docs/recipes.md"):
        check(PROJECT / page, os.environ | {"PATH": path})


if __name__ == "__main__":
    main()
