"""Pictures for a data set, on one thread: `iterata.samples` against saving Matplotlib figures.

Our time includes classifying each point and running its orbit. Matplotlib is given its orbits,
keeps one bare figure whose lines are updated, and saves to memory.
"""

import io
from functools import partial

import numpy as np
import pytest
from matplotlib.figure import Figure

import iterata as it

SIZE, TRANSIENT = 64, 10_000
CASES = {
    "tent cobwebs": (it.samples.cobwebs, it.maps.tent, "mu", (-1.5, 1.5), 100),
    "Lozi portraits": (it.samples.portraits, it.maps.lozi, "a", (-0.1, 1.7), 1000),
}


def saved_figures(values, orbits):
    figure = Figure(figsize=(1, 1), dpi=SIZE)
    ax = figure.add_axes((0, 0, 1, 1))
    ax.set_axis_off()
    styles = ("-", "-", "-") if orbits.shape[-1] == 1 else (",",)
    lines = [ax.plot([], [], "k" + style, linewidth=1, antialiased=False)[0] for style in styles]

    def save(value, states):
        curves = [states.T]
        if len(lines) == 3:
            web = states.repeat(2)
            x = np.linspace(min(web.min(), 0.1), max(web.max(), 0.1), SIZE + 1)
            curves = [(x, x), (x, value * np.minimum(x, 1 - x)), (web[:-1], web[1:])]
        for line, curve in zip(lines, curves, strict=True):
            line.set_data(*curve)
        ax.relim()
        ax.autoscale_view()
        figure.savefig(file := io.BytesIO(), format="png", dpi=SIZE)
        return file

    return lambda: [save(*each) for each in zip(values, orbits, strict=True)]


@pytest.mark.parametrize("contender", ["iterata", "Matplotlib"])
@pytest.mark.parametrize("case", CASES)
def test_pictures(measure, case, contender):
    make, map, name, ends, steps = CASES[case]
    values = np.linspace(*ends, 4000 if contender == "iterata" else 200)
    sweep = {"over": {name: values}, "transient": TRANSIENT, "steps": steps, "threads": 1}
    work = partial(make, map, size=SIZE, **sweep)
    if contender == "Matplotlib":
        work = saved_figures(values, it.orbit(map, **sweep).states)
    pictures = measure("Pictures, µs each", case, contender, work, len(values) / 1e6)
    assert len(pictures) > 0.99 * len(values)
