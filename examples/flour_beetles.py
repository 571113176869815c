"""The LPA model of flour beetles, fitted to the experiment that drove them into chaos.

    ITERATA_DATA=folder python examples/flour_beetles.py

Reads tribolium/tribolium.csv: the counts of Costantino, Desharnais, Cushing and Dennis (1997). In
21 cultures the experimenters held adult mortality at 0.96, and imposed one of seven rates `cpa` at
which adults eat pupae. Writes flour_beetles.png.
"""

import os
from pathlib import Path

import iterata as it
from iterata.tables import read_table

counts = read_table(Path(os.environ["ITERATA_DATA"], "tribolium", "tribolium.csv"))
treated = counts[counts["cpa"].notna()]

# The beetles were counted exactly, so all the noise is in the process. Births and deaths are
# chance events, whose variance grows with the count, and the square root evens that out.
fit = it.fit(
    it.maps.lpa.with_params(mua=0.96),
    treated,
    free={"b": (0, 30), "cel": (0, 0.1), "cea": (0, 0.1), "mul": (0, 1)},
    columns={"L": "L_obs", "P": "P_obs", "A": "A_obs", "cpa": "cpa"},
    time="weeks",
    replicate="rep",
    loss="one_step",
    noise="sqrt",
    keep_outliers=True,
)
print(fit, end="\n\n")

treatments = {cpa: fit.dynamics(cpa=cpa) for cpa in sorted(set(treated["cpa"]))}
for cpa, dynamics in treatments.items():
    print(f"cpa = {cpa:.2f}: {dynamics}")
fit.save("flour_beetles.png")
