"""One mistyped input must not cost a model what the other rows tell."""

import numpy as np
import pandas as pd
import pytest

from iterata.extremes import extreme
from iterata.fuzzy import SugenoClassifier, SugenoRegressor
from iterata.learn import HBMOClassifier, HBMORegressor
from iterata.training import train

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

AGES = np.linspace(22, 78, 50)[:, None]


def ages(rows=150):
    return np.random.default_rng(0).uniform(20, 80, (rows, 1))


def risk(age):
    return ((age[:, 0] - 50) / 30) ** 2


@pytest.mark.parametrize("slip", [9999, -999, 1e30])
@pytest.mark.parametrize("kind", [HBMORegressor, SugenoRegressor])
def test_a_regressor_still_learns_the_curve(kind, slip):
    X = ages()
    y = risk(X) + 0.02 * np.random.default_rng(1).normal(size=len(X))
    X[7] = slip
    with pytest.warns(UserWarning, match="far from the rest"):
        model = kind(random_state=0, max_evals=300).fit(X, y)
    assert model.score(AGES, risk(AGES)) > 0.97
    assert X[7] == slip


@pytest.mark.parametrize("kind", [HBMOClassifier, SugenoClassifier])
def test_a_classifier_still_learns_the_threshold(kind):
    X = ages()
    y = X[:, 0] > 50
    X[y.argmin()] = 9999
    with pytest.warns(UserWarning, match="such as 9999 in"):
        model = kind(random_state=0, max_evals=300).fit(X, y)
    assert model.score(AGES, AGES[:, 0] > 50) > 0.93


def test_extremes_can_still_mark_a_class():
    X = ages()
    X[:6] = 5000
    with pytest.warns(UserWarning, match="far from the rest"):
        model = HBMOClassifier(random_state=0, max_evals=300).fit(X, X[:, 0] > 100)
    assert model.predict([[50], [5000]]).tolist() == [False, True]


def test_an_extreme_that_the_target_follows_is_real():
    X = np.vstack([ages(), [[9999]]])
    model = SugenoRegressor(tuning="none").fit(X, 3 * X[:, 0])
    assert model.predict([[9999]]) == pytest.approx([3 * 9999], rel=0.01)


def test_indicators_groups_and_skew_are_not_extreme():
    assert not extreme(np.r_[np.zeros(99), 1]).any()
    assert not extreme(np.r_[ages()[:, 0], np.full(30, 9999)]).any()
    assert not extreme(2.0 ** np.arange(40)).any()


def test_a_weight_is_a_repeat_count():
    values = np.r_[ages()[:, 0], 9999]
    for weight, found in (0, False), (1, True), (30, False):
        assert extreme(values, np.r_[np.ones(150), weight]).any() == found


def test_a_model_of_a_table_does_not_take_the_slip_for_its_range():
    table = pd.DataFrame({"age": ages()[:, 0], "risk": risk(ages())})
    table.loc[7, "age"] = 9999
    with pytest.warns(UserWarning, match="9999 in 'age'"):
        model = train(table, "risk", options={"tuning": "none"}, folds=2).model
    with pytest.warns(UserWarning, match="such as 9999, far outside"):
        model.predict(table)
