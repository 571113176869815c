"""A user's script, for mypy. Under --strict, an ignored error that does not occur is an error."""

from typing import assert_type

import numpy as np
from numpy.typing import NDArray

import iterata as it
from iterata.explorer import Explorer

henon = it.Map("x' = 1 - a*x^2 + y; y' = b*x", params={"a": 1.4, "b": 0.3}, x0=(0.1, 0.1))
chart = it.classify(henon, over={"a": np.linspace(0, 1.5, 100)}, threads=2)

assert_type(chart, it.Chart)
assert_type(chart.fractions(), dict[it.Regime, float])
assert_type(it.lyapunov(henon).exponents, NDArray[np.float64])
assert_type(it.maps.lozi.with_params(a=1.6), it.Map)
assert_type(it.cycles(henon, 2)[0].period, int)
assert_type(it.explore(henon, {"a": (0, 1.4)}), Explorer)
assert_type(it.instruction_set(), str)

it.classify("henon")  # type: ignore[arg-type]
it.classify(henon, threads="two")  # type: ignore[arg-type]
it.lyapunov(henon, stpes=10)  # type: ignore[call-arg]
it.lyapunv(henon)  # type: ignore[attr-defined]
chart.periods  # type: ignore[attr-defined]  # noqa: B018
