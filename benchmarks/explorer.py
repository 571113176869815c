"""How soon the explorer's first picture is on the screen, in fresh processes. Needs a display.

xvfb-run python benchmarks/explorer.py
"""

import json
import os
import statistics
import subprocess
import sys
import time

RUNS = 5
CASES = ("matplotlib", "henon", "logistic", "lattice:200")


def child(case, launched):
    """Times from the process' start, and from the call, to the end of the first picture's draw."""
    from matplotlib import pyplot

    import iterata as it
    from iterata.cli.source import find_map

    pyplot.switch_backend("TkAgg")
    map = None if case == "matplotlib" else find_map(case)
    called, cpu = time.time(), time.process_time()
    if map is None:
        figure, explorer = pyplot.figure(figsize=(11.6, 6.8)), None
        figure.add_subplot().imshow([[0, 1]])
    else:
        explorer = it.explore(map, show=False)
        figure = explorer.figure

    def report():
        now = time.time()
        print(json.dumps([now - launched, now - called, time.process_time() - cpu]), flush=True)
        os._exit(0)

    def drawn(_event):
        if explorer is None or explorer.picture is not None:
            figure.canvas.get_tk_widget().after_idle(report)

    figure.canvas.mpl_connect("draw_event", drawn)
    pyplot.show()


def measure(case):
    command = [sys.executable, __file__, case, repr(time.time())]
    return json.loads(subprocess.run(command, capture_output=True, check=True, timeout=60).stdout)


def main():
    print(f"{'ms, median of ' + str(RUNS):18}{'from start':>12}{'from call':>12}{'its CPU':>12}")
    for case in CASES:
        times = zip(*(measure(case) for _ in range(RUNS)), strict=True)
        name = "a plain imshow" if case == "matplotlib" else case
        print(f"{name:18}" + "".join(f"{1000 * statistics.median(t):12.0f}" for t in times))


if __name__ == "__main__":
    child(sys.argv[1], float(sys.argv[2])) if sys.argv[1:] else main()
