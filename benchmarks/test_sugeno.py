"""Sugeno systems against their peers, on one thread. Run with -s to see the errors."""

import numpy as np
import pytest
import sugeno_peers as peers
from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from iterata.fuzzy import SugenoRegressor

ROWS = np.random.default_rng(1).uniform(-1, 1, (100_000, 3))
SHAPES = ["gaussian", "triangular"]
SPLITS = range(1000, 1010)
"""No default was chosen on these seeds."""


@pytest.fixture(autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield


@pytest.mark.parametrize("contender", ["iterata", "NumPy", "pyfuzzylite"])
@pytest.mark.parametrize("shape", SHAPES)
def test_inference(measure, shape, contender):
    if contender == "pyfuzzylite":
        pytest.importorskip("fuzzylite")
    predict = getattr(peers, f"with_{contender.lower()}")(shape)
    job = "Sugeno inference, ns a row"
    result = measure(
        job, f"27 rules, {shape}", contender, lambda: predict(ROWS), len(ROWS) / 1e9, 20
    )
    np.testing.assert_allclose(result, peers.with_iterata(shape)(ROWS), rtol=0, atol=1e-12)


@pytest.mark.parametrize("shape", SHAPES)
def test_agreement_with_simpful(shape):
    pytest.importorskip("simpful")
    rows = ROWS[:500]
    gap = abs(peers.with_simpful(shape)(rows) - peers.with_iterata(shape)(rows)).max()
    print(f"\n{shape}: at most {gap:.1e} from simpful")
    assert gap < 1e-12


def jang(random, rows):
    x, y, z = (X := random.uniform(1, 6, (rows, 3))).T
    return X, (1 + x**0.5 + 1 / y + z**-1.5) ** 2


def ishigami(random, rows):
    x, y, z = (X := random.uniform(-np.pi, np.pi, (rows, 3))).T
    return X, np.sin(x) + 7 * np.sin(y) ** 2 + 0.1 * z**4 * np.sin(x)


def split(problem, seed, rows=150):
    """The noise has 2% of the target's standard deviation, in the held-out rows too."""
    if problem == "diabetes":
        X, y = load_diabetes(return_X_y=True)
    else:
        random = np.random.default_rng(seed)
        X, y = {"Jang": jang, "Ishigami": ishigami}[problem](random, rows + 1000)
        y = y + 0.02 * y.std() * random.normal(size=len(y))
    return train_test_split(X, y, train_size=rows, random_state=seed)


@pytest.mark.parametrize("contender", ["iterata", "xanfis"])
@pytest.mark.parametrize(("rows", "rules"), [(150, 8), (150, 27), (1000, 8)])
def test_tuning(measure, rows, rules, contender):
    """Whole fits. Each evaluation moves Gaussian sets and solves for first-order consequents."""
    X, _, y, _ = split("Ishigami", 0, rows)
    X, y = (X - X.mean(0)) / X.std(0), (y - y.mean()) / y.std()
    if contender == "iterata":
        model = SugenoRegressor(n_rules=rules, max_evals=1500, threads=1, random_state=0)
        count = model.fit(X, y).n_evals_
    else:
        xanfis = pytest.importorskip("xanfis")
        pytest.importorskip("torch").set_num_threads(1)
        search = {"epoch": 14, "pop_size": 30}
        model = xanfis.BioAnfisRegressor(rules, optim_params=search, verbose=False)
        count = model.fit(X, y).optimizer.nfe_counter
    job, case = "Sugeno tuning, µs an evaluation", f"{rows} rows, {rules} rules"
    measure(job, case, contender, lambda: model.fit(X, y), count / 1e6, 2)


@pytest.mark.parametrize("problem", ["diabetes", "Jang", "Ishigami"])
def test_held_out_error(problem):
    models = {
        "Sugeno": SugenoRegressor(random_state=0, threads=1),
        "untuned": SugenoRegressor(tuning="none", random_state=0),
        "all parameters": SugenoRegressor(tuning="all", random_state=0, threads=1),
        "linear": LinearRegression(),
        "forest": RandomForestRegressor(random_state=0),
    }
    medians = {}
    for name, model in models.items():
        errors = []
        for seed in SPLITS:
            X, held_X, y, held_y = split(problem, seed)
            errors.append(mean_squared_error(held_y, model.fit(X, y).predict(held_X)))
        medians[name] = np.median(errors)
        print(f"\n{problem}, {name}: {medians[name]:.4g} ({min(errors):.4g} to {max(errors):.4g})")
    limit = 1.05 * medians["linear"] if problem == "diabetes" else medians["forest"] / 2
    assert medians["Sugeno"] < limit
