"""Host-parasitoid models of the greenhouse whitefly and Encarsia formosa, compared by AIC.

    ITERATA_DATA=folder python examples/whitefly.py

Reads whitefly_encarsia/burnett.csv: the 22 generations of Burnett (1958). Writes whitefly.png.
"""

import os
from pathlib import Path

import iterata as it
from iterata.tables import read_table

generations = read_table(Path(os.environ["ITERATA_DATA"], "whitefly_encarsia", "burnett.csv"))
columns = {"H": "NumberofHostsExposed", "P": "NumberofParasitesSearching"}

# The models differ in F, the share of the hosts that escape the parasitoids.
escapes = {
    "Nicholson-Bailey": ("exp(-a*P)", {}),
    "interference": ("exp(-a*P^m)", {"m": (0.1, 3)}),
    "clumped attacks": ("(1 + a*P/k)^(-k)", {"k": (0.1, 100)}),
    "handling time": ("exp(-a*P/(1 + h*H))", {"h": (0, 1)}),
    "egg limit": ("exp(-a*P/H)", {"a": (0, 10)}),
}
# Each fit finds its own loss and scale of noise, and AIC compares them all the same.
fits = {
    name: it.fit(
        it.Map(f"F = {escape}; H' = R*H*F; P' = c*H*(1 - F)", name=name),
        generations,
        free={"R": (1, 5), "a": (0, 1), "c": (0, 3)} | extra,
        columns=columns,
    )
    for name, (escape, extra) in escapes.items()
}

ranked = sorted(fits.values(), key=lambda fit: fit.aic)
for fit in ranked:
    print(f"{fit.map.name:17} AIC +{fit.aic - ranked[0].aic:<5.1f} {fit.summary()}")
print(f"\n{ranked[0]}")
ranked[0].save("whitefly.png")
