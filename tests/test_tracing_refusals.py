"""What cannot be traced gets an error that names the line, and never a wrong graph."""

import collections
import inspect
import itertools
import math
import random
import time

import numpy as np
import pytest

import iterata as it

RNG = np.random.default_rng(0)
STEP = 0


def assert_refused(f, cause, make=lambda f: it.Map(f, x0=0.1), source=None):
    """The line at fault is the one marked `# here`, or else the first."""
    lines, first = inspect.getsourcelines(source or f)
    offset = next((i for i, line in enumerate(lines) if "# here" in line), 0)
    with pytest.raises(it.TraceError, match=cause) as caught:
        make(f)
    message = str(caught.value)
    assert f'{__file__}", line {first + offset}\n    {lines[offset].strip()}' in message
    assert "from_callback" in message


def on_arrays(f):
    return it.Map.from_vector(f, x0=np.full(20, 0.1), params={"k": 1.0})


def seeded(x):
    np.random.seed(0)  # here
    return x + np.random.normal()


def imports_random(x):
    from random import gauss

    return x + gauss(0, 1)  # here


@pytest.mark.parametrize(
    "f",
    [
        lambda x: x + random.random(),
        lambda x: x + np.random.normal(),
        lambda x: x + (RNG.random() < 1e-9),
        lambda x: x + np.random.default_rng(1).normal(),
        lambda x, draw=RNG.normal: x + draw(),
        lambda x, draw=random.random: x + draw(),
        lambda x, draw=np.random.rand: x + draw() if x > 5 else x,
        seeded,
        imports_random,
    ],
)
def test_random_numbers_are_refused_and_none_is_drawn(f):
    def random_state():
        return random.getstate(), str(np.random.get_state()), RNG.bit_generator.state

    before = random_state()
    assert_refused(f, "random numbers")
    assert random_state() == before


def rebinds_a_global(x):
    global STEP
    STEP += 1  # here
    return x if STEP < 1000 else -x


def counting():
    n = 0

    def f(x):
        nonlocal n
        n += 1  # here
        return x + n

    return f


def remembers(x, past=[0.0]):  # noqa: B006
    past.append(x)  # here
    return x + past[-2]


def delayed(line):
    def f(x):
        if x > 0:
            line.append(x)  # here
        return line[0]

    return f


def counts_in_an_array(x, n=np.zeros(1)):  # noqa: B008
    n[0] += 1  # here
    return x


def counts_on_itself(x):
    counts_on_itself.calls = getattr(counts_on_itself, "calls", 0) + 1  # here
    return x


@pytest.mark.parametrize(
    "f",
    [
        rebinds_a_global,
        counting(),
        remembers,
        delayed(collections.deque([0.0], maxlen=2)),
        counts_in_an_array,
        counts_on_itself,
        lambda x, steps=itertools.count(): x + next(steps),  # noqa: B008
    ],
)
def test_hidden_state_is_refused_and_left_alone(f):
    assert_refused(f, "keeps state")
    assert STEP == 0
    assert remembers.__defaults__ == ([0.0],)


def test_state_in_an_object_is_refused():
    class Forced:
        def __init__(self):
            self.t = 0

        def __call__(self, x):
            self.t += 1  # here
            return x + math.sin(self.t)

    forced = Forced()
    assert_refused(forced, "keeps state", source=Forced.__call__)
    assert forced.t == 0


def test_a_drifting_parameter_is_refused():
    def f(u, p):
        p[0] += 0.01  # here
        return p[0] * u

    assert_refused(f, "keeps state", on_arrays)


def test_state_inside_a_library_is_refused():
    memory = collections.UserList()
    assert_refused(lambda x: memory.append(0) or x + len(memory), "different results")


def wraps_by_loop(x):
    while x > 1:  # here
        x -= 1
    return x


def never_ends(x):
    while x > 1:  # here
        pass
    return x


def raises(x):
    if x < 0:
        raise ValueError("negative")  # here
    return x


def forgets_to_return(x):
    if x < 0:
        return -x
    x = 2 * x  # here


def catches(x):
    try:
        return math.log(x)
    except KeyError, ValueError:  # here
        return 0.0


def catches_all(x):
    try:
        return 1 / x
    except KeyError:
        return 1.0
    except:  # noqa: E722  # here
        return 0.0


@pytest.mark.parametrize(
    ("f", "cause"),
    [
        (wraps_by_loop, "`while`"),
        (never_ends, "does not end"),
        (raises, "ValueError: negative"),
        (forgets_to_return, "returns None"),
        (catches, "`except`"),
        (catches_all, "`except`"),
        (lambda x: [1, 2][int(x)], "index"),
        (lambda x: np.ones(3)[int(x)], "index"),
        (lambda x: {1: 2}.get(x, 0), "key"),
        (lambda x, *, n=3: sum(x for _ in range(int(n))), "count"),
        (lambda x: math.gamma(x), "gamma"),
        (lambda x: np.nan_to_num(x), "nan_to_num"),
        (lambda x: np.emath.sqrt(x), "sqrt"),
        (lambda x: np.float32(x), "plain number"),
        (lambda x: x + time.time(), "clock"),
        (lambda x: x * 1j, "complex"),
        (lambda x: (x, x), "2 values for 1 state variable"),
        (lambda *args: args, r"\*args"),
        (lambda u, p: p[0] * u, "from_vector"),
        (lambda x, *, pi=3.0: x * pi * math.pi, "'pi' is taken"),
    ],
)
def test_untraceable_code(f, cause):
    assert_refused(f, cause)


def test_scipy_is_refused():
    special, stats = pytest.importorskip("scipy.special"), pytest.importorskip("scipy.stats")
    assert_refused(lambda x: special.j0(x), "j0")
    assert_refused(lambda x: x + stats.bernoulli.rvs(1e-9), "random numbers")


def test_too_many_paths_suggests_np_where():
    def f(u, p):
        return [x if x < 0.5 else 1 - x for x in u]  # here

    assert_refused(f, "4,096 paths.*np.where", on_arrays)


def test_wrong_length_from_a_function_on_arrays():
    assert_refused(lambda u, p: u[1:], "19 values for 20", on_arrays)


def test_a_positional_parameter_is_shown_its_place():
    def f(x, r):
        return r * x * (1 - x)  # here

    def g(x, y, a=1.4, b=0.3):
        return 1 - a * x * x + y, b * x  # here

    assert_refused(f, r"def f\(x, \*, r\)")
    assert_refused(g, r"def g\(x, y, \*, a=1.4, b=0.3\)")


def test_a_function_without_source_still_has_a_line():
    f = eval("lambda x: [1, 2][x]")
    with pytest.raises(it.TraceError, match='"<string>", line 1'):
        it.Map(f, x0=0.1)


def test_an_except_for_something_else_is_allowed():
    def f(x):
        try:
            return x[0]
        except TypeError:
            return 2 * x

    assert it.Map(f, x0=0.1)([0.25]) == [f(0.25)]
