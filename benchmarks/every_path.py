"""Times every feature through Python, the command line and C++, or compares two such runs."""

import argparse
import contextlib
import json
import shlex
import subprocess
import sys
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

SIZES = ("tiny", "usual", "large")


def seconds_of(work, warm_up):
    """The least time in half a second's worth of runs. A first run that is long stands alone."""
    times = []
    while len(times) < 1 + warm_up or (sum(times) < 0.5 and len(times) < 50):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run_command(line):
    subprocess.run(
        [sys.executable, "-m", "iterata", *shlex.split(line)], check=True, capture_output=True
    )


def time_case(case):
    times = {}
    for label, size in zip(SIZES, case.sizes, strict=False):
        job = case.prepare(size)
        if job.python:
            times[f"Python, {label}"] = seconds_of(job.python, warm_up=label == "tiny")
        if job.command:
            times[f"command, {label}"] = seconds_of(lambda job=job: run_command(job.command), False)
    return times


def time_python(only):
    from path_cases import CASES

    rows = {}
    with (
        TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        warnings.catch_warnings(action="ignore"),
    ):
        for case in CASES:
            if only in case.name:
                print(case.name, file=sys.stderr)
                sizes = " / ".join(f"{size:,}" for size in case.sizes)
                rows[f"{case.name}: {sizes} {case.unit}"] = time_case(case)
    return rows


def time_cpp(program):
    """It prints a line `name, size unit<TAB>seconds` for each size of each feature."""
    found = {}
    for line in subprocess.check_output([program, "features"], text=True).splitlines():
        title, seconds = line.split("\t")
        name, size, unit = title.rpartition(", ")[0], *title.rpartition(", ")[2].split(" ", 1)
        found.setdefault((name, unit), {})[f"{int(size):,}"] = float(seconds)
    return {
        f"{name}: {' / '.join(times)} {unit}": {
            f"C++, {label}": seconds for label, seconds in zip(SIZES, times.values(), strict=False)
        }
        for (name, unit), times in found.items()
    }


def duration(seconds):
    unit, scale = next(
        u for u in [("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 0)] if seconds >= 0.995 * u[1]
    )
    return f"{float(f'{seconds / (scale or 1e-9):.2g}'):g} {unit}"


def print_tables(run, show):
    for rows in filter(None, run.values()):
        columns = sorted({c for times in rows.values() for c in times}, key=_place)
        print(
            f"\n| feature: its three sizes | {' | '.join(columns)} |\n"
            + "|---" * (len(columns) + 1)
            + "|"
        )
        for name, times in rows.items():
            print(
                f"| {name} | {' | '.join(show(times[c]) if c in times else '' for c in columns)} |"
            )


def _place(column):
    interface, size = column.split(", ")
    return interface, SIZES.index(size)


def ratios(old, new):
    return {
        table: {
            name: {
                c: time / old[table][name][c] for c, time in times.items() if c in old[table][name]
            }
            for name, times in rows.items()
            if name in old.get(table, ())
        }
        for table, rows in new.items()
    }


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))["tables"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpp", help="the program iterata_benchmark")
    parser.add_argument("--only", default="", help="the features whose names hold this")
    parser.add_argument("--against", type=Path, help="an earlier run, to compare this one with")
    parser.add_argument(
        "--compare", type=Path, nargs=2, metavar=("OLD", "NEW"), help="time nothing"
    )
    arguments = parser.parse_args()
    if arguments.compare:
        old, run = map(read, arguments.compare)
    else:
        old = arguments.against and read(arguments.against)
        run = {"Python": time_python(arguments.only)}
        run["C++"] = time_cpp(arguments.cpp) if arguments.cpp else {}
        path = Path(".benchmarks", time.strftime("paths-%Y%m%d-%H%M%S.json"))
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"format_version": 1, "tables": run}), encoding="utf-8")
        print_tables(run, duration)
        print(f"\nThis run is in {path}")
    if old:
        print("\nNew time over old; bold is a third slower.")
        print_tables(ratios(old, run), lambda r: f"**{r:.2f}**" if r > 4 / 3 else f"{r:.2f}")


if __name__ == "__main__":
    main()
