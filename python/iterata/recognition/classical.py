"""scikit-learn's five classifiers of tables, with settings chosen on the training rows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

if TYPE_CHECKING:
    from iterata.arguments import Floats, Integers

_CHOICES: dict[str, tuple[Any, dict[str, list[float]]]] = {
    "tree": (DecisionTreeClassifier(), {}),
    "logistic": (LogisticRegression(alpha=1e-3, solver="newton-cholesky"), {}),
    "neighbours": (KNeighborsClassifier(), {"n_neighbors": [1, 3, 5]}),
    "forest": (RandomForestClassifier(), {}),
    "svm": (SVC(C=100), {"gamma": [0.1, 1, 10, 100, 1000, 10_000]}),
}
NAMES = tuple(_CHOICES)
_FOLDS, _TUNING_ROWS = 4, 2000
_NUDGE = 1e-5
"""Moves the training rows. On an even sweep a held-out point lies exactly halfway between two of
them, where rounding would pick its class, and an exported model could pick the other."""
_CURVED_COLUMNS = 5
"""Logistic regression gets all cubic terms of up to this many columns."""


def fit(name: str, table: Floats, labels: Integers, seed: int, options: Mapping[str, Any]) -> Any:
    if table.ndim != 2:
        raise ValueError(
            f"{name} takes a table, not inputs of shape {table.shape}; use a network for these"
        )
    template, grid = _CHOICES[name]
    model = clone(template)
    if "random_state" in model.get_params():
        model.set_params(random_state=seed)
    steps = [("model", model.set_params(**options))]
    if name == "logistic" and table.shape[1] <= _CURVED_COLUMNS:
        # A regime often lies on both sides of another. With straight edges it is then predicted
        # everywhere.
        steps.insert(0, ("terms", PolynomialFeatures(3, include_bias=False)))
    pipeline, scaler = Pipeline(steps), _exact_scaler(table)
    scaled = scaler.transform(table) + _NUDGE / np.sqrt(1 + 2 * np.arange(table.shape[1]))
    free = {f"model__{key}": values for key, values in grid.items() if key not in options}
    pipeline.set_params(**_best(pipeline, free, scaled, labels, seed)).fit(scaled, labels)
    return Pipeline([("scale", scaler), *pipeline.steps])


def _exact_scaler(table: Floats) -> Any:
    """Nearly standardises, with the same result in ONNX's float32 as in float64."""
    scaler = StandardScaler().fit(table)
    scaler.mean_ = scaler.mean_.astype(np.float32).astype(float)
    scaler.scale_ = 2 ** np.log2(scaler.scale_).round()
    return scaler


def _best(
    pipeline: Any, grid: Mapping[str, list[float]], table: Floats, labels: Integers, seed: int
) -> dict[str, float]:
    rows = np.random.default_rng(seed).permutation(len(labels))[:_TUNING_ROWS]
    splits = KFold(_FOLDS).split(rows) if grid and len(rows) >= 2 * _FOLDS else ()
    folds = [fold for fold in splits if np.ptp(labels[rows][fold[0]])]
    if not folds:
        return {key: values[0] for key, values in grid.items()}
    search = GridSearchCV(pipeline, grid, cv=folds, refit=False, error_score="raise")
    return dict(search.fit(table[rows], labels[rows]).best_params_)
