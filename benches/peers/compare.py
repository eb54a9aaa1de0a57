"""The comparison that `benches/compare` runs. It prints Markdown tables."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import arrays
import bare
import chart
import dumps
import records
import sweep
from bench import Bench
from libraries import VERSIONS

TABLES = {
    "text": sweep.text,
    "nested": sweep.nested,
    "columns": sweep.columns,
    "groups": sweep.groups,
    "spellings": bare.spellings,
    "dumps": dumps.against_the_floor,
    "records": records.against_the_floor,
    "jobs": records.jobs,
    "files": records.many_files,
    "sizes": bare.sizes,
    "other": bare.other_work,
    "python": arrays.against_numpy,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--gridscan", "--floor", "--folder"):
        parser.add_argument(name, type=Path, required=True)
    parser.add_argument("--megabytes", type=float, default=300, help="the size of each input")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--seed", type=int, default=1, help="that of the first shape of a sweep")
    parser.add_argument("--shapes", type=int, default=20, help="how many a sweep draws")
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--chart", type=Path, help="where to write the SVG chart")
    options = parser.parse_args()

    version = subprocess.check_output([options.gridscan, "--version"], text=True).strip()
    print(f"{version}, {VERSIONS}, {os.cpu_count()} cores\n")
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        file = Path(folder, "input")
        seeds = range(options.seed, options.seed + options.shapes)
        bench = Bench(
            options.gridscan, options.floor, file, options.megabytes, options.rounds, seeds
        )
        for name in options.only:
            TABLES[name](bench)
    if options.chart:
        title = f"Millions of grids a second, counting {options.megabytes:.0f} MB"
        options.chart.write_text(chart.draw(title, bench.rates))


if __name__ == "__main__":
    main()
