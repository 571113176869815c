"""The estimators that a table can train, and those that they are compared with."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from iterata.arguments import choice

# A model file can name these classes and no others.
_MODULES = {
    "SugenoClassifier": "iterata.fuzzy",
    "SugenoRegressor": "iterata.fuzzy",
    "HBMOClassifier": "iterata.learn",
    "HBMORegressor": "iterata.learn",
}
_MODELS: dict[str, tuple[str, dict[str, str]]] = {
    "sugeno": ("Sugeno", {}),
    "hbmo": ("HBMO", {"method": "hbmo"}),
    "ehbmo": ("HBMO", {"method": "ehbmo"}),
}


def class_named(name: str) -> Any:
    choice("the estimator", name, _MODULES)
    return getattr(import_module(_MODULES[name]), name)


def make(model: str, classifies: bool, seed: int, options: Mapping[str, object]) -> Any:
    choice("model", model, _MODELS)
    family, fixed = _MODELS[model]
    kind = class_named(family + ("Classifier" if classifies else "Regressor"))
    estimator = kind(random_state=seed, **fixed)
    known = sorted(estimator.get_params().keys() - {"random_state", *fixed})
    for name in options:
        if name not in known:
            raise ValueError(f"{model} has no option {name!r}; its options are {', '.join(known)}")
    return estimator.set_params(**options)


def baselines(classifies: bool) -> dict[str, Any]:
    """A linear model, and one that ignores the inputs."""
    from sklearn.dummy import DummyClassifier, DummyRegressor
    from sklearn.linear_model import LogisticRegression, RidgeCV

    if classifies:
        linear = scaled(LogisticRegression(max_iter=1000))
        return {"linear": linear, "majority": DummyClassifier(strategy="most_frequent")}
    # Plain least squares would be too easy to beat on a wide table.
    linear = scaled(RidgeCV(alphas=[10.0**power for power in range(-6, 5)]))
    return {"linear": linear, "mean": DummyRegressor()}


def scaled(estimator: Any) -> Any:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(), estimator)
