"""The voltage-mode buck converter, sampled once a clock period.

    python examples/buck_converter.py FOLDER

Each period starts with the switch open. It closes when a rising ramp meets the amplified error of
the output voltage, and a latch holds it closed until the period ends. So the model has at most one
switching a period, and it assumes that the inductor's current never falls to zero.
"""

import argparse
import math
from pathlib import Path

import numpy as np
from matplotlib import pyplot
from scipy.optimize import brentq

import iterata as it

EQUATIONS = """
# The circuit is linear between switchings. From (v, i), after a time t on the supply E:
k = 1/(2*R*C)
w = sqrt(1/(L*C) - k^2)
ring(t, x, slope) = exp(-k*t)*(x*cos(w*t) + (slope + k*x)*sin(w*t)/w)
voltage(t, v, i, E) = E + ring(t, v - E, (i - v/R)/C)
current(t, v, i, E) = E/R + ring(t, i - E/R, (E - v)/L)

# The switch closes when the margin reaches zero. If it never does, or starts below, the duty
# cycle saturates.
margin(t) = gain*(voltage(t, v, i, 0) - Vref) - (low + (high - low)*t/T)
off = 0 if margin(0) <= 0 else T if margin(T) >= 0 else root(margin(t), t, 0, T)

v1 = voltage(off, v, i, 0)
i1 = current(off, v, i, 0)
v' = voltage(T - off, v1, i1, Vin)
i' = current(T - off, v1, i1, Vin)
"""
PARAMS = dict(Vin=20, gain=8.4, Vref=11.3, low=3.8, high=8.2, R=22, L=20e-3, C=47e-6, T=400e-6)
START = (12, 0.6)

buck = it.Map(EQUATIONS, PARAMS, START, name="buck")


# The same converter as opaque code, which may call any library but must declare its borders.
def flow(t, state, E, p):
    (v, i), (*_, R, L, C, _) = state, p.tolist()
    k = 1 / (2 * R * C)
    w = math.sqrt(1 / (L * C) - k**2)

    def ring(x, slope):
        return math.exp(-k * t) * (x * math.cos(w * t) + (slope + k * x) * math.sin(w * t) / w)

    return E + ring(v - E, (i - v / R) / C), E / R + ring(i - E / R, (E - v) / L)


def margin(t, state, p):
    _, gain, Vref, low, high, *_, T = p
    return gain * (flow(t, state, 0, p)[0] - Vref) - (low + (high - low) * t / T)


def step(state, p):
    Vin, *_, T = p
    if margin(0, state, p) <= 0:
        off = 0
    elif margin(T, state, p) >= 0:
        off = T
    else:
        # The tolerance is tight because derivatives of a callback are finite differences.
        off = brentq(margin, 0, T, args=(state, p), xtol=1e-18)
    return flow(T - off, flow(off, state, 0, p), Vin, p)


BORDERS = {
    "always on": lambda u, p: margin(0, u, p),
    "always off": lambda u, p: margin(p[-1], u, p),
}
opaque = it.Map.from_callback(step, START, PARAMS, borders=BORDERS)


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)

    def save(ax, name):
        ax.figure.savefig(folder / name)
        pyplot.close(ax.figure)

    # The duty cycle leaves 100% at a low input. After the flips, unstable cycles meet 0%.
    followed = it.follow(buck, "Vin", (11, 35), max_period=8)
    print(followed)
    save(followed.plot(variable="i", limits=(0.47, 0.73)), "cycles.png")
    flip = next(event for event in followed.events if event.kind == "flip")
    print("As a callback:", it.follow(opaque, "Vin", (20, 26), max_period=1).events[0])

    inputs = np.linspace(20, 35, 600)
    save(it.bifurcation(buck, {"Vin": inputs}, variable="i", carry=True).plot(), "diagram.png")

    # The flip curve is the edge of normal operation. Carrying the state keeps to one attractor.
    over = {"Vin": np.linspace(15, 45, 64), "gain": np.linspace(4, 12, 48)}
    ax = it.classify(buck, over=over, carry=True, steps=8192).plot()
    save(it.follow_curve(buck, flip, "gain", (4, 12)).plot(ax), "chart.png")

    # In chaos, changes of at most 0.1 V to the reference restore the cycle of period 1.
    chaotic = buck.with_params(Vin=34)
    controller = it.stabilize(chaotic, it.fixed_points(chaotic)[0], "Vref", cap=0.1)
    print(controller)
    print("Without control:", it.classify(chaotic).explain())
    print("With control:", it.classify(controller.map).explain())
    save(controller.plot(), "control.png")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="where the figures go")
    main(parser.parse_args().folder)
