"""A traced map computes what the plain Python function computes."""

import cmath
import dataclasses
import functools
import importlib
import math
import math as maths
import random
import sys
import threading
import types
from math import sin
from typing import NamedTuple

import numpy as np
import pytest

import iterata as it


def assert_agrees(f, dimension=1, rtol=0.0, **params):
    m = it.Map(f, x0=[0.1] * dimension, params=params)
    rng = np.random.default_rng(1)
    borders = [[value] * dimension for value in (-1.0, -0.5, 0.25, 0.5, 1.0, 1.5)]
    for state in rng.uniform(-2, 2, (40, dimension)).tolist() + borders:
        expected = np.array(f(*state, **params), dtype=float).reshape(dimension)
        np.testing.assert_allclose(m(state), expected, rtol=rtol, atol=rtol, err_msg=m.equations)
    return m


def henon(x, y, *, a=1.4, b=0.3):
    return 1 - a * x * x + y, b * x


def test_signature_gives_names_and_defaults():
    m = it.Map(henon, x0=(0.1, 0.1), params={"a": 1.2})
    assert tuple(m.variables) == ("x", "y")
    assert dict(m.params) == {"a": 1.2, "b": 0.3}
    assert m.equations == "x' = 1 - a*x*x + y\ny' = b*x"
    np.testing.assert_allclose(m.jacobian((0.5, 0.1)), [[-1.2, 1], [0.3, 0]])


def test_annotations_need_not_be_defined():
    @dataclasses.dataclass
    class Growth:
        rate: Scalar = 3.5  # noqa: F821

    def logistic(x: Scalar, *, k: Scalar = 2.0) -> Scalar:  # noqa: F821
        return Growth().rate * x * (1 - x / k)

    assert_agrees(logistic)


def test_chaotic_orbit_equals_the_python_loop():
    states = [(0.1, 0.1)]
    for _ in range(2000):
        states.append(henon(*states[-1]))
    np.testing.assert_array_equal(it.orbit(it.Map(henon, x0=states[0]), steps=2000).states, states)


def test_parameters_without_a_default_or_a_use():
    m = assert_agrees(lambda x, *, r, unused=2.0, mode="a": r * x if mode == "a" else x, r=3.0)
    assert dict(m.params) == {"r": 3.0, "unused": 2.0}


@pytest.mark.parametrize(
    "f",
    [
        lambda x: 0.1 - (x - (0.3 + x)) / (x / (3.0 * x)),
        lambda x: -(x**2) + (-x) ** 2 - -2 * x * -0.7,
        lambda x: (x % 0.3) * (x // -0.3) + 7 % x + sum(divmod(x, 0.7)),
        lambda x: x * (2 * math.pi) / math.pi - 1e-20 * x + 1e22 / (1e22 + x),
        lambda x: min(x, 0.5, 1 - x) + max([x, -x / 2]) + abs(x) + pow(x, 2),
        lambda x: round(x) + round(x, 1) + int(x) + float(x) + math.floor(x) + math.ceil(x),
        lambda x: (x > 0) * 2 + ((x > 0) == (x > 1)) + int(x < 0.5) + [3, 4][x > 0],
        lambda x: np.where((x > 0) & ~np.greater(x, 1) | (x < -1), x, np.sign(x)),
        lambda x: np.clip(x, -1, 0.5) + np.clip(x, 0, None) + np.maximum(0, x * x - 1),
        lambda x: np.heaviside(x - 0.5, 0.3) + np.select([x < 0, x < 1], [x, 2 * x], 5),
        lambda x: np.piecewise(x, [x < 0, x < -1], [lambda v: -v, 2, lambda v: v * v]),
        lambda x: np.interp(x, [-1, 0, 1], [0, 3, 0.5]) + math.copysign(2, x) + math.fmod(x, 0.3),
        lambda x: np.float64(2) * np.asarray(x) + np.max([x, 0]) + np.sum([x, x]),
        lambda x: x if isinstance(x, float) and type(x) is float and np.isscalar(x) else 0,
        lambda x: 2.5,
    ],
)
def test_arithmetic_is_exact_and_makes_no_paths(f):
    assert_agrees(f)


def test_random_expressions_keep_their_order_of_operations():
    rng = random.Random(3)
    shapes = ["({} + {})", "({} - {})", "({} * {})", "({} / (3 + abs({})))", "(-{} + -{})"]
    shapes += ["({} % (1 + abs({})))", "float({} < {})", "np.where({} > 0, {}, 0.3)"]

    def expression(depth):
        if depth == 0:
            return rng.choice(["x", "y", "x", "y", "0.7", "(-1.1)"])
        return rng.choice(shapes).format(expression(depth - 1), expression(rng.randrange(depth)))

    for _ in range(30):
        assert_agrees(eval(f"lambda x, y: ({expression(5)}, {expression(4)})", {"np": np}), 2)


@pytest.mark.parametrize("library", [math, np])
def test_elementary_functions(library):
    def f(x, y):
        m, small = library, x / 3
        total = m.log(3 + x) + m.log2(3 + x) + m.log10(3 + x) + m.log1p(small) + m.sqrt(2 + x)
        total += m.exp(x) + m.expm1(x) + m.exp2(x) + m.cbrt(x) + m.hypot(x, y) + m.degrees(x)
        total += m.sin(x) + m.cos(x) + m.tan(small) + m.sinh(x) + m.cosh(x) + m.tanh(x)
        inverse = math.asin(small) + np.arccos(small) + np.arctan2(y, x) + math.atanh(small)
        return total, inverse + math.erf(x) + math.log(3 + x, 5) + 2**x + (2 + x) ** -y

    assert_agrees(f, 2, rtol=1e-12)


def skew_tent(x, *, left=0.5, right=-3.5):
    if x < 0:
        return 1 + left * x
    return 1 + right * x


def without_else(x, *, edge=1.0):
    if x < 0:
        return -x
    elif 0 <= x < edge:
        return 2 * x
    elif x >= edge:
        return 3 - x


def without_else_on_a_result(x):
    y = 2 * x - 1
    if y < 0:
        z = y * y
    if y >= 0:
        z = y / 2
    return z


def staircase(x):
    for i in range(-40, 40):
        if i / 20 <= x < (i + 1) / 20:
            return i * x
    return 0


def early_exit(x):
    for _ in range(30):
        if abs(x) < 0.01:
            break
        x = x / 2
    return x


@pytest.mark.parametrize(
    "f",
    [
        skew_tent,
        without_else,
        without_else_on_a_result,
        staircase,
        early_exit,
        lambda x: x if not (x < -1 or x > 1) and x != 0.5 else 1 - x,
        lambda x: (x - 0.5) and 3 * x,
        lambda x: 1 if x in (0.25, 0.5) else sorted([x, 0.3, -x])[1],
        lambda x, *, a=1.0: x if a > x else a,
    ],
)
def test_branches(f):
    assert_agrees(f)


def test_a_branch_on_nan_is_kept():
    def f(x):
        y = np.sqrt(x)
        return 1 if y > 1 else 2 if y <= 1 else 3

    with np.errstate(invalid="ignore"):
        assert_agrees(f)


def test_a_repeated_condition_is_one_branch():
    def f(x, *, a=1.0):
        for _ in range(1000):
            x = x / 2 + (0.1 if a > 0 else 0.2)
        return x

    assert assert_agrees(f).equations.count(" if ") == 1


def test_ten_independent_branches_merge_variable_by_variable():
    m = it.Map.from_vector(lambda u, p: [skew_tent(x) for x in u], x0=[0.1] * 10)
    state = np.linspace(-1, 1, 10)
    np.testing.assert_array_equal(m(state), [skew_tent(x) for x in state])
    assert m.equations.count(" if ") == 10


def test_a_mod_on_every_path_stays_outermost():
    m = assert_agrees(lambda x: (2 * x) % 1 if x < 0.5 else (3 * x) % 1.0)
    assert m.equations == "x' = (2*x if x < 0.5 else 3*x) % 1"


def test_helper_names_avoid_the_users():
    assert_agrees(lambda t1, t_1, *, t2=0.3: ((t1 + t2) * (t1 + t2), t_1 - (t1 + t2)), 2)


def test_a_long_loop():
    def f(x):
        for _ in range(5000):
            x = 0.3 - 0.999 * x
        return x

    assert_agrees(f)


def ikeda(x, y, *, u=0.9):
    z = complex(x, y)
    w = 1 + u * z * cmath.exp(1j * (0.4 - 6 / (1 + abs(z) ** 2)))
    return w.real, w.imag


def of_complex(g):
    def f(x, y):
        w = g(x + 1j * y)
        return w.real, w.imag

    return f


@pytest.mark.parametrize(
    "g",
    [
        lambda z: z * z + (-0.4 + 0.6j),
        lambda z: z - (z**3 - 1) / (3 * z**2),
        lambda z: 1 / z.conjugate() + z**-2 - z / 2 + z / (1 - 2j),
    ],
)
def test_complex_arithmetic(g):
    # Where the C compiler fuses multiplications, CPython's own rounding differs.
    assert_agrees(of_complex(g), 2, rtol=1e-14)


def test_complex_functions():
    assert_agrees(ikeda, 2, rtol=1e-12)
    for g in (np.exp, np.log, np.sqrt, np.sin, cmath.cos, cmath.tan, cmath.sinh, cmath.cosh):
        assert_agrees(of_complex(g), 2, rtol=1e-12)
    assert_agrees(of_complex(lambda z: z**0.3 + 2**z + np.angle(z) + np.imag(z)), 2, rtol=1e-12)


def imports_inside(x):
    import math
    from math import cos

    import numpy as xp

    return math.sin(x) + cos(x) + xp.array([x], dtype=float)[0]


class Base:
    wave = staticmethod(math.cos)

    def kick(self, x):
        return math.sin(x)


class Rotor(Base):
    def __init__(self, k):
        self.k, self.waves = k, {"tanh": math.tanh}

    @functools.cached_property
    def half(self):
        return self.k / 2

    def kick(self, x):
        return self.half * super().kick(x) + self.wave(x) + self.waves["tanh"](x)

    def __call__(self, x, *, a=0.5):
        return a * self.kick(x)


@dataclasses.dataclass(frozen=True, slots=True)
class Frozen:
    k: float

    def step(self, x):
        return self.k * math.sin(x)


class Pair(NamedTuple):
    k: float
    wave: object

    def step(self, x):
        return self.k * self.wave(x)


def closing_over(wave):
    return lambda x: wave(x)


def doubled(f):
    @functools.wraps(f)
    def wrapper(*args, **kwargs):
        return 2 * f(*args, **kwargs)

    return wrapper


def nested(x, depth):
    return x if depth == 0 else math.sin(nested(x, depth - 1))


SETTINGS = types.SimpleNamespace(wave=math.sin)
ROTOR = Rotor(0.7)
ROTOR.unused = random.Random(0)


@pytest.mark.parametrize(
    "f",
    [
        lambda x: sin(x) + maths.cos(x),
        lambda x, wave=math.sin, *, other=math.cos: wave(x) + other(x),
        lambda x: nested(x, 3) + SETTINGS.wave(x) + ROTOR(x) + Rotor(0.2).kick(x),
        lambda x: sum(map(math.sin, [x, 2 * x])) + math.fsum(math.cos(k * x) for k in (1, 2)),
        lambda x: Pair(x, math.cos).step(x) + Frozen(x).step(x),
        imports_inside,
        closing_over(math.sin),
        closing_over(np.vectorize(skew_tent)),
        closing_over(functools.cache(lambda x: math.sin(x))),
        doubled(lambda x: math.sin(x)),
        np.errstate(all="ignore")(lambda x: math.sin(x)),
        functools.partial(lambda k, x, b: k * math.sin(x) + b, 2.0, b=0.1),
        eval("lambda x: math.sin(x) if x > 0 else x", {"math": math}),
        math.cos,
        ROTOR,
        ROTOR.kick,
        Frozen(0.3).step,
        Pair(0.3, math.sin).step,
    ],
)
def test_every_way_to_reach_math(f):
    assert_agrees(f, rtol=1e-13)


def test_a_helper_from_another_module(tmp_path, monkeypatch):
    (tmp_path / "kicks.py").write_text("from math import sin\nK = 0.4\nkick = lambda x: K*sin(x)\n")
    monkeypatch.syspath_prepend(tmp_path)
    kicks = importlib.import_module("kicks")
    del sys.modules["kicks"]
    assert_agrees(lambda x: kicks.kick(x), rtol=1e-13)


def test_other_threads_see_nothing_patched():
    seen = []

    def look():
        seen.append((math.sin, np.array, float, sin))

    # A thread made here runs `look` itself, and not the tracer's copy of it.
    start = threading.Event()
    thread = threading.Thread(target=lambda: start.wait(10) and look())
    thread.start()

    def f(x):
        start.set()
        thread.join()
        return math.sin(x) + sin(x) + np.array([float(x)])[0]

    look()
    it.Map(f, x0=0.1)
    look()
    assert seen == [seen[0]] * 3
