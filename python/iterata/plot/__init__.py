"""Plots of results. `result.plot(ax=None, **options)` draws one and returns its main axes.

With `ax` it draws there; otherwise it makes a pyplot figure. The options depend on the result:

Chart, from `classify`
    kind: "regime" (the default), "period", "exponent", "min", "max" or "mean".
    index: for "exponent", which one; 0, the largest, by default.
    variable: for "min", "max" and "mean", its name; the first variable by default.
    limits: for those four, the (lowest, highest) value of the scale.
    extinct: False to leave out the hatching where a variable has died out.

Spectrum, from `lyapunov`
    index: which exponent; by default the largest over two names, and otherwise all.
    limits: the (lowest, highest) value of the scale.

Diagram, from `bifurcation`
    exponents: True, False or how many Lyapunov exponents to draw beneath. By default up to two,
        or none if `ax` is given or the map is a callback.
    limits: the vertical range; by default all but the orbits that are running away.

Orbit, from `orbit`
    kind: "series", "cobweb" or "phase". By default "phase" for two or more variables, and for one
        variable "cobweb", or "series" for several orbits or a callback.
    variables: the names to draw; two for "phase".
    limits: the (lowest, highest) value shown; for "phase", one such pair for each axis.

Cycles, from `cycles`: variables, the one or two to draw; attractor=False.
Continuation, from `follow`: variable; limits, the vertical range; diagram=False.
Curve, from `follow_curve`, over the chart in `ax` or else a quick one: chart=False.
Basins, from `basins`: attractors=False.
Controller, from `stabilize`: variable; before and after, the steps shown without and with control.
History, from `optimize.minimize`: optimum, a known least value, to draw the gap to it.
Fit, from `fit`: variables, a panel each; replicate, counted from 1; forecast, the steps to add.
SugenoSystem, or a fitted Sugeno estimator: kind, "memberships" or "surface"; inputs, the names to
    draw; for "surface", output, and at, the other inputs' values (by default mid-range).

The indicators, where each kind with a scale takes `limits`:
    LyapunovHistory: index, which exponent.
    FiniteTimeExponents: kind, "histogram", "series", "phase" or "mean"; index; variables.
    CovariantVectors: kind, "phase", "vectors", "histogram", "least" or "mean"; index, which pair of
        neighbours; variables.
    Alignment: kind, "history", "value" or "steps".
    Average and Rotation: kind, "value" or "digits", and for the second "tongues".
    EscapeTimes: kind, "steps", "exit" or "survival".
    Displacement: kind, "curves", "diffusion" or "exponent"; variable.

`cobweb(map)` and `phase_portrait(map)` iterate and draw in one call. A new type of result gets its
plot from a function decorated with `@drawing(ItsType)`.
"""

# Importing these registers their plots.
from iterata.plot import (  # noqa: F401
    alignment,
    averages,
    basins,
    charts,
    control,
    convergence,
    covariance,
    curves,
    cycles,
    diagrams,
    displacement,
    escapes,
    events,
    exponents,
    fits,
    memberships,
    saddles,
    spectra,
)
from iterata.plot.dispatch import draw, drawing
from iterata.plot.orbits import cobweb, phase_portrait

__all__ = ["cobweb", "draw", "drawing", "phase_portrait"]
