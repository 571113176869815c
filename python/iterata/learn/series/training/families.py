"""The families of maps that the model is trained on, and those that it is tuned on."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from iterata import maps
from iterata.map import Map

type Range = tuple[float, float]


@dataclass(frozen=True)
class Family:
    """Equations, and the ranges from which parameters and starts are drawn uniformly."""

    name: str
    equations: str
    ranges: Mapping[str, Range]
    rest: Range = (-1, 1)
    """Of the parameters that `ranges` leaves out."""
    start: Range = (0.05, 0.45)
    """Of the variables that `ranges` leaves out."""
    weight: float = 1
    """Its share of the training set."""
    strides: tuple[int, int] = (1, 1)
    """The least and the most steps between two points of a series."""
    observed: int | None = None
    """How many of the first variables show the regime. In a driven map the last do not."""

    @property
    def map(self) -> Map:
        return Map(self.equations)


def flow(name: str, rates: Mapping[str, str], dt: float, **ranges: Range) -> Family:
    """Differential equations, as the map of a Runge-Kutta step."""
    names = ", ".join(rates)
    lines = [f"d{u}({names}) = {dt}*({rate})" for u, rate in rates.items()]
    for stage, share in enumerate((0, 0.5, 0.5, 1)):
        at = ", ".join(f"{u} + {share}*{u}{stage - 1}" if stage else u for u in rates)
        lines += [f"{u}{stage} = d{u}({at})" for u in rates]
    lines += [f"{u}' = {u} + ({u}0 + 2*{u}1 + 2*{u}2 + {u}3)/6" for u in rates]
    return Family(name, "\n".join(lines), ranges, strides=(2, 12), weight=0.7)


def _known(name: str, weight: float = 1, **ranges: Range) -> Family:
    """From the catalogue. Parameters without a range keep their defaults."""
    map = getattr(maps, name)
    fixed = {key: (value, value) for key, value in map.params.items()}
    return Family(name, map.equations, fixed | ranges, weight=weight)


def _sum(terms: Iterable[str]) -> str:
    return " + ".join(terms)


def _delays(dimension: int) -> str:
    return "".join(f"; x{i}' = x{i - 1}" for i in range(1, dimension))


def _network(dimension: int, activation: str, gain: float) -> Family:
    """A random network of four units, fed with its own last outputs."""
    inputs = [_sum(f"w{unit}_{i}*x{i}" for i in range(dimension)) for unit in range(4)]
    output = _sum(f"v{unit}*{activation}(g*({inputs[unit]}) + b{unit})" for unit in range(4))
    name = f"{activation} network of {dimension}"
    return Family(name, f"x0' = {output}{_delays(dimension)}", {"g": (gain / 4, gain)}, weight=1.5)


def _sines(dimension: int, gain: float) -> Family:
    """Each variable is a sum of random sines of all of them."""
    span = range(dimension)
    rows = [_sum(f"a{i}_{j}*sin(g*w{i}_{j}*x{j} + 3*b{i}_{j})" for j in span) for i in span]
    equations = "; ".join(f"x{i}' = {rows[i]}" for i in span)
    return Family(f"sines of {dimension}", equations, {"g": (gain / 3, gain)}, weight=1.5)


def _quadratic(dimension: int) -> Family:
    span = range(dimension)
    terms = ["1", *(f"x{i}" for i in span), *(f"x{i}*x{j}" for i in span for j in span[i:])]
    rows = [_sum(f"a{i}_{k}*{term}" for k, term in enumerate(terms)) for i in span]
    equations = "; ".join(f"x{i}' = {rows[i]}" for i in span)
    return Family(f"quadratic of {dimension}", equations, {}, (-1.2, 1.2), (-0.1, 0.1), 2)


def _delayed_henon(dimension: int, lag: int) -> Family:
    equations = f"x0' = 1 - a*x{lag}^2 + b*x{dimension - 1}{_delays(dimension)}"
    ranges = {"a": (0.8, 1.9), "b": (-0.4, 0.4)}
    return Family(f"Hénon with delays {lag + 1}, {dimension}", equations, ranges, weight=0.4)


def _lattice(sites: int) -> Family:
    equations = str(maps.logistic_lattice(sites).equations)
    ranges = {"r": (3.4, 4.0), "eps": (0.0, 0.5)}
    return Family(f"lattice of {sites}", equations, ranges, start=(0.1, 0.9), weight=0.7)


_TURN = (0, 6.28)
_UNIT = (0, 1)

_ONE_VARIABLE = (
    _known("logistic", 1.5, r=(3.4, 4)),
    _known("ricker", r=(2.2, 5)),
    _known("hassell", 0.5, s=(30, 300), mu=(5, 12)),
    _known("tent", mu=(1, 2)),
    _known("circle", 2, Omega=_UNIT, K=(0, 3)),
    replace(_known("circle", 1, Omega=_UNIT, K=(0, 1)), name="invertible circle"),
    _known("nf1", a=(0.2, 1.1), b=(-2.5, 1.4), mu=(0, 0.1)),
    Family("rotation", "x' = mod(x + w, 1)", {"w": _UNIT}, weight=0.7),
    Family("shift", "x' = mod(exp(s)*x + w, 1)", {"s": (-0.2, 2.3), "w": _UNIT}),
    Family(
        "intermittent",
        "x' = mod(x + a*x^z + 10^k, 1)",
        {"a": (0.5, 2), "z": (1.3, 3), "k": (-4, -1)},
    ),
    Family("cusp", "x' = 1 - a*abs(x)^z", {"a": (0.8, 2), "z": (0.5, 5)}),
    Family(
        "harmonics",
        "x' = " + _sum(f"a{k}/{k}*sin({k}*g*x + 3*b{k})" for k in (1, 2, 3, 5)),
        {"g": (1, 8)},
        weight=2,
    ),
    Family(
        "broken line",
        "x' = a + 2*b*x if x < p else c + 2*d*x if x < p + q else f + 2*g*x",
        {"q": _UNIT},
        weight=2,
    ),
    Family("rational", "x' = (a + 4*b*x + 4*c*x^2)/(q^2 + (x - d)^2) + f*x", {"q": (0.05, 1)}),
    Family("poles", "x' = a*tan(x + 3*b) + c*x/2", {"a": (0.1, 1.5)}, weight=0.3),
    replace(_known("logistic", r=(3.55, 3.6)), name="logistic bands"),
)

_DISSIPATIVE = (
    _known("henon", 1.5, a=(0.6, 2), b=(-0.6, 0.6)),
    _known("lozi", a=(1, 1.9), b=(-0.6, 0.7)),
    _known("ikeda", u=(0.5, 0.92)),
    _known("delayed_logistic", 0.7, r=(2, 2.27)),
    _known("beddington", r=(0.5, 3.2), K=(10, 30), H=(5, 10), P=(1, 5)),
    _known("lpa", b=(5, 14), cpa=_UNIT, mua=(0.5, 1), L=(50, 250), A=(20, 100)),
    _known("nf2", 2, tL=(-2, 2), tR=(-2.5, 2), dL=(-0.9, 1), dR=(-0.9, 2), mu=(-1, 1)),
    _known("nf3", dr=(-1.1, -0.3), tl=(-1, 0), tr=(0.3, 1)),
    _known("folded_towel", 0.7, a=(3.4, 3.85), x=(0.1, 0.5), y=(-0.1, 0), z=(0.1, 0.5)),
    _known("rulkov", alpha=(3, 5), sigma=(0.001, 0.02), beta=(0.001, 0.02), y=(-3, -2.8)),
    Family(
        "spiking",
        "x' = a/(1 - x) + y if x <= 0 else (a + y if x < a + y else -1)\n"
        "y' = y - exp(m)*(x + 1 - s)",
        {"a": (3, 6), "m": (-5.5, -2.5), "s": (-0.2, 0.4), "x": (-1, -0.5), "y": (-3.5, -3)},
    ),
    Family(
        "relaxation",
        "x' = x + h*(x - x^3/3 - y + 0.8*b); y' = y + h*exp(k)*(x - c*y/2)",
        {"h": (0.2, 1.2), "k": (-3, -0.5)},
    ),
    Family(
        "outbreaks",
        "x' = x*exp(r*(1 - x/K - y/(1 + h*x))); y' = y*exp(s*(x/(1 + h*x) - 1)) + 10^k",
        {"r": (0.1, 2), "K": (2, 12), "h": (0, 0.4), "s": (0.1, 1), "k": (-5, -2)},
        weight=1.5,
    ),
    Family(
        "damped kicks",
        "p' = b*p + K*(sin(x) + c*sin(2*x + 3*d)); x' = mod(x + w + p', 2*pi)",
        {"b": (0.05, 0.95), "K": (0.2, 5), "w": _TURN},
        weight=1.5,
    ),
    Family(
        "torus",
        "x' = mod(x + u + K*(a*sin(y + 3*b) + c*sin(x + y)), 2*pi)\n"
        "y' = mod(y + v + K*(d*sin(x + 3*f) + g*sin(x - y)), 2*pi)",
        {"u": _TURN, "v": _TURN, "K": (0, 2)},
        weight=2,
    ),
    Family(
        "driven quadratic",
        "x' = a - x^2 + k^2*cos(t); t' = mod(t + w, 2*pi)",
        {"a": (0.3, 1.7), "k": (0.1, 0.7), "w": _TURN},
        observed=1,
    ),
    Family(
        "three tones",
        "x' = c*x + sin(r) + a*sin(s) + b*sin(t) + d^3*x*cos(r)/4\n"
        "r' = mod(r + u, 2*pi); s' = mod(s + v, 2*pi); t' = mod(t + w, 2*pi)",
        {"c": (-0.7, 0.7), "u": (0.05, 3), "v": (0.05, 3), "w": (0.05, 3)},
        observed=1,
    ),
    Family(
        "twist",
        "s = x^2 + y^2; t = w + 3*k*s; g = r/(1 + s)\n"
        "x' = g*(x*cos(t) - y*sin(t)) + a*x^2/(1 + s)\n"
        "y' = g*(x*sin(t) + y*cos(t)) + b*x*y/(1 + s)",
        {"w": (0.05, 3.1), "r": (1, 3)},
        weight=1.5,
    ),
    Family(
        "slow feedback",
        "x0' = s*x0 + (1 - s)*g*sin(x4 + 3*b)" + _delays(5),
        {"s": (0.2, 0.9), "g": (1.5, 6)},
    ),
    _quadratic(2),
    *(_network(*kind) for kind in ((2, "tanh", 16), (3, "sin", 4), (4, "tanh", 8), (7, "tanh", 6))),
    *(_network(*kind) for kind in ((2, "abs", 2.5), (3, "abs", 2))),
    *(_sines(*kind) for kind in ((2, 9), (3, 6), (5, 4))),
    *(_delayed_henon(*kind) for kind in ((3, 1), (5, 3), (6, 0), (9, 7))),
    *map(_lattice, (2, 3, 6)),
)

_CONSERVATIVE = (
    _known("standard", 2, K=(0.2, 6), theta=_TURN, p=_TURN),
    Family(
        "kicked oscillator",
        "x' = 2*a*x - y + g*(b*tanh(2*x + c) + d*sin(2*x)); y' = x",
        {"g": (0.2, 2.5), "a": (-0.9, 0.9)},
        start=(-2, 2),
        weight=2,
    ),
    Family(
        "bent cat",
        "y' = mod(y + floor(k)*x + a*sin(2*pi*x)/5, 1); x' = mod(x + y', 1)",
        {"k": (1, 4)},
        weight=0.7,
    ),
    Family(
        "coupled rotors",
        "p' = mod(p + a*sin(x) + c*sin(x + y)/2, 2*pi)\n"
        "q' = mod(q + b*sin(y) + c*sin(x + y)/2, 2*pi)\n"
        "x' = mod(x + p', 2*pi); y' = mod(y + q', 2*pi)",
        {},
        start=_TURN,
    ),
)

_FLOWS = (
    flow(
        "Lorenz",
        {"x": "10*(y - x)", "y": "x*(r - z) - y", "z": "x*y - b*z"},
        0.015,
        r=(26, 170),
        b=(1, 3),
    ),
    flow(
        "Rössler",
        {"x": "-y - z", "y": "x + a*y", "z": "0.2 + z*(x - c)"},
        0.1,
        a=(0.1, 0.3),
        c=(3, 9),
    ),
    flow("van der Pol", {"x": "y", "y": "m*(1 - x^2)*y - x"}, 0.08, m=(0.2, 5)),
    flow("jerk", {"x": "y", "y": "z", "z": "abs(x) - 1 - a*z - y"}, 0.12, a=(0.55, 0.8)),
)

TRAINING = (*_ONE_VARIABLE, *_DISSIPATIVE, *_CONSERVATIVE, *_FLOWS)

DEVELOPMENT = (
    Family("cubic", "x' = a*x - x^3", {"a": (2, 3)}),
    Family("Maynard Smith-Slatkin", "x' = r*x/(1 + x^b)", {"r": (2, 6), "b": (4, 10)}),
    Family("Lorenz-like", "x' = sign(x)*(a*abs(x)^z - 1)", {"a": (1, 2), "z": (0.6, 2.5)}),
    Family("Newton with drift", "x' = a*x - 1/x + b", {"a": (0.1, 0.8), "b": (0, 1.5)}),
    Family("Burgers", "x' = a*x - y^2; y' = b*y + x*y", {"a": (0.5, 0.9), "b": (1.4, 1.85)}),
    Family(
        "predator and prey",
        "x' = a*x*(1 - x) - x*y; y' = b*x*y",
        {"a": (2.8, 4), "b": (2.8, 3.8)},
    ),
    Family(
        "Chialvo",
        "x' = x^2*exp(y - x) + k; y' = 0.89*y - b*x + 0.28",
        {"k": (0.02, 0.06), "b": (0.15, 0.4)},
        start=(0.8, 1.2),
    ),
    Family(
        "Kaplan-Yorke",
        "y' = b*y + cos(4*pi*x); x' = mod(a*x + 0.31, 1)",
        {"a": (0.7, 3), "b": (0.1, 0.6)},
    ),
    Family(
        "Gumowski-Mira",
        "G(u) = m*u + 2*(1 - m)*u^2/(1 + u^2)\n"
        "x' = y + 0.008*(1 - 0.05*y^2)*y + G(x); y' = G(x') - x",
        {"m": (-0.9, 0.6)},
    ),
    Family(
        "Harper",
        "p' = mod(p + K*sin(x), 2*pi); x' = mod(x - L*sin(p'), 2*pi)",
        {"K": (0.5, 3), "L": (0.5, 3)},
        start=_TURN,
    ),
    Family(
        "competitors",
        "x' = x*exp(r*(1 - x - a*y)); y' = y*exp(s*(1 - y - a*x))",
        {"r": (2, 3.3), "s": (2, 3.3), "a": (0.05, 0.7)},
    ),
    Family(
        "three-dimensional Hénon",
        "x' = y; y' = z; z' = a + b*x + c*y - z^2",
        {"a": (0, 1.2), "b": (0.1, 0.7), "c": (-0.9, 0.9)},
    ),
)
