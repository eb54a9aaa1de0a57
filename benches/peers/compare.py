"""The comparison that `benches/compare` runs. It prints Markdown tables."""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import chart
from inputs import FALSE, SPELLINGS, Totals, compact, write
from libraries import LIBRARIES, VERSIONS
from race import Contender, from_json, from_wc, program, race, timed

PEERS = ["naive", "wc -l", "ripgrep", "NumPy", "Polars", "DuckDB"]


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in [header, ["---", *["---:"] * (len(header) - 1)], *rows]:
        print("|", " | ".join(row), "|")
    print(flush=True)


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.1f}" if seconds < 0.1 else f"{seconds * 1000:,.0f}"


def ninth(contender: Contender) -> Contender:
    def run() -> tuple[float, Totals]:
        seconds, totals = contender()
        return seconds / 9, Totals(*(total and total // 9 for total in totals))

    return run


@dataclass
class Comparison:
    gridscan: Path
    floor: Path
    file: Path
    megabytes: float
    rounds: int

    def make(self, spelling: str, scale: float = 1) -> Totals:
        self.file.unlink(missing_ok=True)
        truth = write(self.file, SPELLINGS[spelling], self.megabytes * scale)
        os.sync()
        return truth

    def count(self, *words: str | Path) -> Contender:
        return program(self.gridscan, "count", "--json", *words, parse=from_json)

    def naive(self) -> tuple[float, Totals]:
        """The first step of `gridscan bench`, which reads the same grids as plain lines."""
        words: list[str | Path] = [self.gridscan, "bench", "--quiet", "--json", self.file]
        report = json.loads(subprocess.check_output(words))
        step = report["steps"][0]
        return step["seconds"], Totals(report["grids"], report["grids"] - step["true"])

    def peers(self, spelling: str) -> dict[str, Contender]:
        libraries = LIBRARIES.get(spelling, {})
        peers = {name: timed(partial(count, self.file)) for name, count in libraries.items()}
        if spelling in ("lines", "spelling changes"):
            peers["naive"] = self.naive
        if libraries:
            false = [compact(grid) if "json" in spelling else grid for grid in FALSE]
            search = ["rg", "-cF", *(f"-e{grid}" for grid in false), str(self.file)]
            peers["ripgrep"] = program(*search, parse=lambda found: Totals(false=int(found)))
            has_header = bool(SPELLINGS[spelling].head)
            peers["wc -l"] = program("wc", "-l", self.file, parse=None if has_header else from_wc)
        return peers

    def spellings(self) -> dict[str, float]:
        """Each spelling against the floor and the peers. Returns the rates on `lines`."""
        floor_rows, peer_rows, rates = [], [], {}
        for spelling in SPELLINGS:
            truth = self.make(spelling)
            own = {
                "floor": program(self.floor, self.file),
                "gridscan": self.count(self.file),
                "classify": program(self.gridscan, "classify", self.file),
            }
            times = race(own | self.peers(spelling), truth, self.rounds)
            floor, count, classify = (times[name] for name in own)
            speed = f"{self.file.stat().st_size / count / 1e9:.1f}"
            ratios = [f"{count / floor:.2f}×", f"{classify / floor:.2f}×"]
            floor_rows.append([spelling, ms(floor), ms(count), speed, *ratios])
            if len(times) > len(own):
                cells = [f"{times[peer] / count:.1f}×" if peer in times else "" for peer in PEERS]
                peer_rows.append([spelling, ms(count), *cells])
            if spelling == "lines":
                del times["classify"]
                rates = {name: (truth.grids or 0) / time / 1e6 for name, time in times.items()}
        header = ["input", "floor, ms", "count, ms", "GB/s", "count ÷ floor", "classify ÷ floor"]
        print_table(header, floor_rows)
        print_table(["input", "count, ms", *PEERS], peer_rows)
        return rates

    def other_work(self) -> None:
        """Other commands, formats and sources, each against its own baseline."""
        truth, rows = self.make("lines"), []
        tool, file, lines = self.gridscan, self.file, self.count(self.file)

        def pair(
            work: str, contender: Contender, baseline: str, against: Contender, times: int = 1
        ) -> None:
            both = {work: contender, baseline: against}
            own, other = race(both, truth, self.rounds * times).values()
            rows.append([work, ms(own), baseline, ms(other), f"{own / other:.2f}×"])

        def converted(extension: str) -> Path:
            path = file.with_suffix(extension)
            subprocess.run([tool, "convert", file, "-o", path], check=True)
            os.sync()
            return path

        def uncached(contender: Contender) -> Contender:
            def run() -> tuple[float, Totals]:
                with file.open("rb") as handle:
                    os.posix_fadvise(handle.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
                return contender()

            return run

        rule = ["--max-changes", "0", "--square", "black"]
        pair("another rule", program(tool, "count", *rule, file), "count", lines)
        pair("stats", program(tool, "stats", "--json", file, parse=from_json), "count", lines)
        pair("filter --keep false", program(tool, "filter", "--keep=false", file), "count", lines)
        pair("count --no-mmap", self.count("--no-mmap", file), "count", lines)
        pair("count of g9, same grids", self.count(converted(".g9")), "count", lines)
        # Nine times the grids make a file as large as the others.
        packed = file.with_suffix(".large.g9")
        subprocess.run([tool, "convert", *[file] * 9, "-o", packed], check=True)
        os.sync()
        pair("count of g9, same size, per grid", ninth(self.count(packed)), "count", lines)
        array = converted(".npy")
        pair("count of npy", self.count(array), "floor", program(self.floor, array))
        for name, extension in [("zstd", ".txt.zst"), ("gzip", ".txt.gz")]:
            path = converted(extension)
            pair(f"count of {name}", self.count(path), f"{name} -dc", program(name, "-dc", path))
        piped = program("sh", "-c", f"cat '{file}' | '{tool}' count --json", parse=from_json)
        piped_wc = program("sh", "-c", f"cat '{file}' | wc -l", parse=from_wc)
        pair("count from a pipe", piped, "wc -l from a pipe", piped_wc)
        pair("count, cold cache", uncached(lines), "cat", uncached(program("cat", file)))
        one_grid = program(tool, "explain", "BWBBWWBWB")
        pair("one grid", one_grid, "/bin/true", program("/bin/true"), times=20)
        print_table(["work", "ms", "baseline", "ms", "ratio"], rows)

    def many_files(self) -> None:
        """Shards against one file of the same records, and compressed files on more threads."""
        spelling, rows = SPELLINGS["jsonl with ids"], []
        write(self.file, spelling, min(self.megabytes, 80))
        lines = self.file.read_bytes().splitlines(keepends=True)
        with tempfile.TemporaryDirectory(dir=self.file.parent) as folder:
            starts = range(0, min(len(lines), 1_000_000), 1000)
            shards = [Path(folder, f"{start:07}") for start in starts]
            for shard, start in zip(shards, starts, strict=True):
                shard.write_bytes(b"".join(lines[start : start + 1000]))
            self.file.write_bytes(b"".join(shard.read_bytes() for shard in shards))
            truth = self.count(self.file)()[1]
            os.sync()
            both = {"shards": self.count(*shards), "one": self.count(self.file)}
            own, other = race(both, truth, self.rounds).values()
            work = f"{len(shards):,} files of 1,000 JSON records"
            rows.append([work, ms(own), "one file", ms(other), f"{own / other:.2f}×"])

        truth = Totals(*(8 * (total or 0) for total in self.make("lines", 1 / 8)))
        subprocess.run(["zstd", "-qf", self.file], check=True)
        files = [f"{self.file}.zst"] * 8
        both = {threads: self.count(threads, *files) for threads in ("-j2", "-j1")}
        own, other = race(both, truth, self.rounds).values()
        rows.append(["8 zstd files, -j 2", ms(own), "-j 1", ms(other), f"{own / other:.2f}×"])
        print_table(["work", "ms", "baseline", "ms", "ratio"], rows)

    def growth(self) -> None:
        rows, counts = [], sorted({1, os.cpu_count() or 1})
        for scale in (0.04, 0.4, 4):
            truth, size = self.make("lines", scale), self.file.stat().st_size
            runs = {f"-j{threads}": self.count(f"-j{threads}", self.file) for threads in counts}
            times = race(runs, truth, self.rounds)
            rows.append(
                [f"{size / 1e6:,.0f} MB", *(f"{size / t / 1e9:.1f}" for t in times.values())]
            )
        print_table(["lines", *(f"-j {threads}, GB/s" for threads in counts)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--gridscan", "--floor", "--folder"):
        parser.add_argument(name, type=Path, required=True)
    parser.add_argument("--megabytes", type=float, default=500, help="the size of each input")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--chart", type=Path, help="where to write the SVG chart")
    options = parser.parse_args()

    version = subprocess.check_output([options.gridscan, "--version"], text=True).strip()
    print(f"{version}, {VERSIONS}, {os.cpu_count()} cores\n")
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        file = Path(folder, "input")
        run = Comparison(options.gridscan, options.floor, file, options.megabytes, options.rounds)
        rates = run.spellings()
        run.growth()
        run.other_work()
        run.many_files()
    if options.chart:
        title = f"Millions of grids a second, counting {options.megabytes:.0f} MB of lines"
        options.chart.write_text(chart.draw(title, rates))


if __name__ == "__main__":
    main()
