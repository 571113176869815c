"""Nicholson's blowflies: a map with a delay, of which only the adults were counted.

    ITERATA_DATA=folder python examples/blowflies.py

Reads blowflies/blowflies.csv, and fits its fourth series: the counts of Nicholson (1957), taken
every two days. Writes blowflies.png.
"""

import os
from itertools import pairwise
from pathlib import Path

import iterata as it
from iterata.tables import read_table

counts = read_table(Path(os.environ["ITERATA_DATA"], "blowflies", "blowflies.csv"))
series = counts[counts["set"] == 4]
# The regular cycles fade in the second year, so the two parts are fitted apart.
early, late = series[series["day"] <= 400], series[series["day"] > 400]


def blowflies(delay):
    """Adults survive a step with chance s, and their eggs are adults `delay` + 1 steps later.

    The unobserved N1, N2, ... remember the earlier counts.
    """
    names = ["N", *(f"N{lag}" for lag in range(1, delay + 1))]
    equations = [f"N' = P*{names[-1]}*exp(-{names[-1]}/K) + s*N"]
    equations += [f"{older}' = {newer}" for newer, older in pairwise(names)]
    return it.Map("\n".join(equations), name=f"blowflies, delay {delay}")


def fitted(part, delay, **options):
    free = {"P": (0, 50), "K": (10, 10_000), "s": (0, 1)}
    return it.fit(blowflies(delay), part, free, columns={"N": "count"}, noise="sqrt", **options)


scores = {delay: fitted(early, delay, bootstrap=0).aic for delay in range(4, 10)}
for delay, aic in scores.items():
    print(f"delay {delay}: AIC {aic:.1f}")

best = min(scores, key=scores.get)
fit, later = fitted(early, best), fitted(late, best)
print(f"\nUp to day 400\n{fit}\n\nAfter day 400\n{later}")
fit.save("blowflies.png")
