"""Times one contender in one job, and prints each job's ratios to iterata at the end of the run."""

import math
from collections import defaultdict

import pytest

TIMES = defaultdict(lambda: defaultdict(dict))
"""Job, then case, then contender: the best time for a unit of work."""


@pytest.fixture
def measure(benchmark):
    def run(job, case, contender, work, units, rounds=5):
        benchmark.group = f"{job}: {case}"
        result = benchmark.pedantic(work, rounds=rounds, warmup_rounds=1)
        TIMES[job][case][contender] = benchmark.extra_info["per unit"] = (
            benchmark.stats["min"] / units
        )
        return result

    return run


def pytest_terminal_summary(terminalreporter):
    write = terminalreporter.write_line
    for job, cases in TIMES.items():
        others = [name for name in dict.fromkeys(n for c in cases.values() for n in c)]
        others.remove("iterata")
        write(f"\n{job}\n\n| case | iterata | " + " | ".join(others) + " |")
        write("|---" * (len(others) + 2) + "|")
        ratios = defaultdict(list)
        for case, times in cases.items():
            cells = [f"{times['iterata']:.3g}"]
            for name in others:
                if name in times:
                    ratios[name].append(times[name] / times["iterata"])
                cells.append(f"{ratios[name][-1]:.3g}x" if name in times else "")
            write(f"| {case} | " + " | ".join(cells) + " |")
        if len(cases) > 1 and others:
            means = [math.prod(ratios[name]) ** (1 / len(ratios[name])) for name in others]
            write("| geometric mean | | " + " | ".join(f"{mean:.3g}x" for mean in means) + " |")
