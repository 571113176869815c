"""The table of docs/forecasting.md: python benchmarks/forecasters.py

Without ITERATA_DATA, it has only the simulated series.
"""

import os
import time

import numpy as np

import iterata as it

AHEAD = (1, 5)
MODELS = ["persistence", "autoregression", "ensemble", "rnn", "lstm", "gru", "tcn"]


def orbit(map):
    return it.orbit(map, transient=1000, steps=999).states


def cases():
    """A name, the data and the keywords of each series. Its first column is scored."""
    henon = orbit(it.maps.henon)[:, 0]
    noise = 0.05 * henon.std() * np.random.default_rng(0).normal(size=henon.size)
    yield "logistic map, r = 3.9", orbit(it.maps.logistic.with_params(r=3.9)), {}
    yield "Hénon map, x alone", henon, {}
    yield "the same with 5% noise", henon + noise, {}
    yield "Lozi map, x and y", orbit(it.maps.lozi), {}
    yield "host-parasitoid map, H and P", orbit(it.maps.hpm), {}
    if os.environ.get("ITERATA_DATA"):
        yield "gas furnace, gas rate known", it.datasets.load_furnace_series(), {"inputs": "gas"}
        for number in 1, 4:
            yield (
                f"blowflies, set {number}",
                it.datasets.load_blowflies(),
                {"where": {"set": number}},
            )


def main():
    print(f"| series | steps | {' | '.join(MODELS)} |\n|{'---|' * (2 + len(MODELS))}")
    for name, data, keywords in cases():
        outlook = it.forecasting.forecast(data, MODELS, steps=max(AHEAD), **keywords)
        column = outlook.observed.columns[0]
        errors = outlook.errors(column) / outlook.observed[column].std()
        cells = (" / ".join(f"{errors[model][k]:#.2g}" for k in AHEAD) for model in MODELS)
        print(f"| {name} | {len(outlook.observed)} | {' | '.join(cells)} |", flush=True)
    print(f"\n{time.process_time():.0f} s of processor time")


if __name__ == "__main__":
    main()
