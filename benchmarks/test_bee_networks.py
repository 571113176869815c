"""Bee-trained networks against scikit-learn's, with default settings and one thread.

The clinical sets are read from the folder that ITERATA_DATA names. Run with -s to see the tables.
"""

import time
from functools import cache

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris, make_classification
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from iterata import datasets
from iterata.learn import HBMOClassifier

pytestmark = [
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
    pytest.mark.filterwarnings("ignore:The least populated class"),
]

SEEDS = range(100, 105)  # the defaults were chosen on seeds below 10
AVERAGED = ("iris", "liver", "lung_cancer", "pima", "arrhythmia")
BEES = {
    "hbmo": {},
    "ehbmo": {"method": "ehbmo"},
    "no scouting": {"scouting": 0},
    "no back-propagation": {"scouting": 1},
}


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with threadpool_limits(1):
        yield


def load(name):
    if name in ("iris", "digits"):
        return (load_iris if name == "iris" else load_digits)(return_X_y=True)
    try:
        data = getattr(datasets, f"load_{name}")()
    except datasets.MissingDataError as error:
        pytest.skip(str(error))
    return data.X.to_numpy(float), data.y.to_numpy()


@cache
def cross_validate(name, contender):
    """The accuracy for each seed, over five folds, and the median seconds of a fit."""
    rows, labels = load(name)
    right, seconds = np.zeros(len(SEEDS)), []
    for place, seed in enumerate(SEEDS):
        for train, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(rows, labels):
            inputs = SimpleImputer().fit(rows[train]).transform(rows)
            if contender == "MLP":  # its scaling is not timed, and ours is
                inputs = StandardScaler().fit(inputs[train]).transform(inputs)
                model = MLPClassifier(random_state=seed)
            else:
                model = HBMOClassifier(**BEES[contender], random_state=seed, threads=1)
            seconds.append(seconds_to_fit(model, inputs[train], labels[train]))
            right[place] += np.sum(model.predict(inputs[test]) == labels[test])
    return right / len(labels), np.median(seconds)


def seconds_to_fit(model, rows, labels):
    began = time.process_time()
    model.fit(rows, labels)
    return time.process_time() - began


def spread(scores):
    return f"{scores.mean():.3f} ± {scores.std(ddof=1):.3f}"


@pytest.mark.parametrize("name", [*AVERAGED, "digits"])
def test_training_is_no_slower(name):
    results = {contender: cross_validate(name, contender) for contender in ("MLP", *BEES)}
    for contender, (scores, seconds) in results.items():
        print(f"\n{name}, {contender}: {spread(scores)} in {1000 * seconds:.0f} ms", end="")
    assert max(results["hbmo"][1], results["ehbmo"][1]) <= results["MLP"][1]


def test_accuracy_is_within_a_point():
    means = {
        contender: np.mean([cross_validate(name, contender)[0] for name in AVERAGED], axis=0)
        for contender in ("MLP", *BEES)
    }
    print("".join(f"\nmean, {name}: {spread(scores)}" for name, scores in means.items()))
    assert min(means["hbmo"].mean(), means["ehbmo"].mean()) >= means["MLP"].mean() - 0.01


@pytest.mark.parametrize("method", ["hbmo", "ehbmo"])
def test_digits(method):
    assert cross_validate("digits", method)[0].min() >= 0.93


def test_time_grows_linearly():
    rows, labels = make_classification(100_000, 20, n_informative=10, n_classes=3, random_state=0)
    model = HBMOClassifier(random_state=SEEDS[0], threads=1)
    each = {}
    for count in (1000, 10_000, 100_000):
        seconds = min(seconds_to_fit(model, rows[:count], labels[:count]) for _ in range(2))
        each[count] = seconds / count
        print(f"\n{count} rows: {seconds:.3f} s", end="")
    assert each[100_000] <= 1.25 * min(each.values())
