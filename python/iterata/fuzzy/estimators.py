"""Sugeno systems as scikit-learn estimators."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    MultiOutputMixin,
    RegressorMixin,
    is_classifier,
)
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from iterata import _core
from iterata.arguments import choice, floats, row_weights, show, whole
from iterata.execution import executing, thread_count
from iterata.extremes import tamed
from iterata.fuzzy.documents import from_document, to_document
from iterata.fuzzy.naming import extents, named_system
from iterata.fuzzy.parts import finite, instance

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike, NDArray

    from iterata.arguments import Floats
    from iterata.fuzzy.system import SugenoSystem

# In the core's order.
MEMBERSHIPS = ("gaussian", "triangular", "trapezoidal", "bell", "z", "s", "z_s")
_TUNINGS = ("premises", "all", "none")
_PARTITIONS = ("auto", "grid", "clustered")

_VERSION = 1
_MOST_CLASSES = 200

_DESCRIPTION = """

    The black hole tunes the fuzzy sets. The consequents are solved by ridge regression toward the
    linear model (order 0: the mean), with the penalty that leave-one-out prefers. Columns need no
    scaling, and sample weights are repeat counts. At most 1,000 columns and 200 outputs.

    Parameters
    ----------
    membership : "gaussian", "triangular", "trapezoidal", "bell", "z", "s" or "z_s"
        "z_s" has a Z lowest, an S highest, and an S joined to a Z between them.
    order : 1 for linear consequents, or 0 for constants
    tuning : "premises"; "all", to search for the consequents too; or "none"
    partition : "auto", "grid" or "clustered"
        "auto" is a grid for up to four columns that vary, unless `n_sets` or `n_rules` is given.
    n_sets : sets on each input of a grid; None chooses them by leave-one-out
    n_rules : clusters; None chooses from the number of rows
    max_evals : the search's budget; None chooses from the size of the problem
    method : any of `iterata.optimize.minimize`'s, such as "textbook_black_hole"
    threads : None uses the CPUs that this process may use; it changes no result
    random_state : None, a whole number or a RandomState

    Attributes
    ----------
    system_ : the SugenoSystem, in the names and units of the data
    partition_ : "grid" or "clustered"
    ridge_ : the penalty on standardised data; 0 with tuning="all"
    n_evals_ : the evaluations that the search made
    """


class _Sugeno(BaseEstimator):  # type: ignore[misc]
    system_: SugenoSystem

    def __init__(
        self,
        membership: str = "gaussian",
        *,
        order: int = 1,
        tuning: str = "premises",
        partition: str = "auto",
        n_sets: int | None = None,
        n_rules: int | None = None,
        max_evals: int | None = None,
        method: str = "black_hole",
        threads: int | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.membership = membership
        self.order = order
        self.tuning = tuning
        self.partition = partition
        self.n_sets = n_sets
        self.n_rules = n_rules
        self.max_evals = max_evals
        self.method = method
        self.threads = threads
        self.random_state = random_state

    def _options(self) -> tuple[int, int, int, int, int, int, int, _core.Method]:
        def count(name: str, least: int, most: int) -> int:
            value = getattr(self, name)
            return 0 if value is None else whole(name, value, least, most)

        choice("method", self.method, _core.Method.__members__)
        if self.n_sets is not None and (self.partition == "clustered" or self.n_rules is not None):
            raise ValueError(f"n_sets={show(self.n_sets)} is for a grid; clusters take n_rules")
        if self.n_rules is not None and self.partition == "grid":
            raise ValueError(f"n_rules={show(self.n_rules)} is for clusters; a grid takes n_sets")
        thread_count(self.threads)
        return (
            choice("membership", self.membership, MEMBERSHIPS),
            whole("order", self.order, 0, 1),
            choice("tuning", self.tuning, _TUNINGS),
            choice("partition", self.partition, _PARTITIONS),
            count("n_sets", 2, 100),
            count("n_rules", 1, 128),
            count("max_evals", 1, 10**15),
            _core.Method.__members__[self.method],
        )

    def _fit(self, X: Floats, targets: Floats, weights: Floats, outputs: Sequence[str]) -> Floats:
        """Returns the held-out predictions."""
        options = self._options()
        # None must not draw from NumPy's global generator, which belongs to the caller.
        source = np.random.RandomState() if self.random_state is None else self.random_state
        seed = int(check_random_state(source).randint(2**31 - 1))
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(X.shape[1])])
        X = tamed(X, weights, names, None if is_classifier(self) else targets)
        with executing("fit", self.threads, progress=False) as execution:
            fit = _core.fit_sugeno(X, targets, weights, *options, seed, execution)
        self.partition_ = _PARTITIONS[fit["partition"]]
        self.ridge_ = fit["ridge"]
        self.n_evals_ = fit["evaluations"]
        self.system_ = named_system(
            fit,
            extents(names, X[weights > 0]),
            extents(outputs, targets[weights > 0]),
            self.partition_ == "grid",
        )
        held_out: Floats = fit["held_out"]
        return held_out

    def _infer(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "system_")
        rows = validate_data(self, X, reset=False, dtype=np.float64)
        return self.system_.predict(rows, threads=self.threads)

    def rules(self, digits: int = 4) -> str:
        """A line of IF ... THEN ... for each rule, in the names and units of the data."""
        check_is_fitted(self, "system_")
        return "\n".join(self.system_.sentences(digits))

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """Draws the memberships, or with kind="surface" an output. See `iterata.plot`."""
        check_is_fitted(self, "system_")
        return self.system_.plot(ax, **options)

    def to_dict(self) -> dict[str, Any]:
        """The fitted estimator as plain data, which JSON can hold."""
        check_is_fitted(self, "system_")
        params = {
            key: value.item() if isinstance(value, np.generic) else value
            for key, value in self.get_params().items()
        }
        if not isinstance(self.random_state, Integral):
            params["random_state"] = None
        return {
            "version": _VERSION,
            "kind": type(self).__name__,
            "params": params,
            "named": hasattr(self, "feature_names_in_"),
            "partition": self.partition_,
            "ridge": self.ridge_,
            "evaluations": self.n_evals_,
            "system": to_document(self.system_),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """The estimator that `to_dict` described. It runs no code; bad data raises ValueError."""
        try:
            if data["kind"] != cls.__name__:
                raise ValueError(f"its kind is {show(data['kind'])}")
            if data["version"] != _VERSION:
                raise ValueError(f"its version is {show(data['version'])}, not {_VERSION}")
            estimator = cls(**data["params"])
            estimator._options()
            estimator._restore(data)
        except (KeyError, IndexError, TypeError, ValueError) as error:
            reason = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"this is not a saved {cls.__name__}: {reason}") from None
        return estimator

    def _restore(self, data: Mapping[str, Any]) -> None:
        self.system_ = from_document(data["system"])
        self.n_features_in_ = len(self.system_.inputs)
        if instance("named", data["named"], bool):
            self.feature_names_in_ = np.array([v.name for v in self.system_.inputs], dtype=object)
        choice("partition", data["partition"], _PARTITIONS[1:])
        self.partition_ = data["partition"]
        self.ridge_ = finite("ridge", data["ridge"])
        self.n_evals_ = whole("evaluations", data["evaluations"])


def _target_names(y: object) -> list[str]:
    """Those of a Series or a DataFrame, if it has any."""
    names = list(getattr(y, "columns", [getattr(y, "name", None)]))
    return names if all(isinstance(name, str) for name in names) else []


class SugenoRegressor(MultiOutputMixin, RegressorMixin, _Sugeno):  # type: ignore[misc]
    __doc__ = "A Sugeno fuzzy system, fitted to one or more numeric targets." + _DESCRIPTION

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        rows, values = validate_data(
            self, X, y, dtype=np.float64, order="C", multi_output=True, y_numeric=True
        )
        targets = floats("y", values).reshape(len(rows), -1)
        self._flat = values.ndim == 1
        plain = ["y"] if self._flat else [f"y{i}" for i in range(targets.shape[1])]
        self._fit(rows, targets, row_weights(sample_weight, len(rows)), _target_names(y) or plain)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        outputs = self._infer(X)
        return outputs if self._flat else outputs.reshape(len(outputs), -1)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"flat": self._flat}

    def _restore(self, data: Mapping[str, Any]) -> None:
        super()._restore(data)
        self._flat = instance("flat", data["flat"], bool)


class SugenoClassifier(ClassifierMixin, _Sugeno):  # type: ignore[misc]
    __doc__ = (
        """A Sugeno fuzzy system that scores each class, aiming at 1 for the right one and else 0.

    Of two classes only the second is scored. The probabilities are a softmax of the scores times
    `sharpness_`, which is fitted to the leave-one-out scores."""
        + _DESCRIPTION
    )

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        rows, labels = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise ValueError(f"y has only one class, {show(classes.tolist()[0])}; it needs two")
        whole("the number of classes", len(classes), 2, _MOST_CLASSES)
        weights = row_weights(sample_weight, len(rows))
        truth = np.eye(len(classes))[codes]
        first = 1 if len(classes) == 2 else 0
        names = [f"score of {label}" for label in classes[first:]]
        held_out = self._fit(rows, truth[:, first:], weights, names)
        self.classes_ = classes
        self.sharpness_ = _sharpness(_every_class(held_out), truth, weights)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Each class's logit; of two classes, the log-odds of the second."""
        scores = self._infer(X)
        return self.sharpness_ * (2 * scores - 1 if scores.ndim == 1 else scores)

    def predict_proba(self, X: ArrayLike) -> Floats:
        scores = _every_class(self._infer(X))
        probabilities: Floats = softmax(self.sharpness_ * scores, axis=1)
        return probabilities

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = _every_class(self._infer(X)).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[best]
        return labels

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"classes": self.classes_.tolist(), "sharpness": self.sharpness_}

    def _restore(self, data: Mapping[str, Any]) -> None:
        super()._restore(data)
        classes = instance("classes", data["classes"], list)
        count = max(2, len(self.system_.outputs))
        kinds = {type(label) for label in classes}
        if kinds not in ({str}, {int}, {float}, {bool}) or not (
            len(set(classes)) == len(classes) == count and len(self.system_.outputs) != 2
        ):
            raise ValueError(f"classes must be {count} labels of one type, not {show(classes)}")
        self.classes_ = np.array(classes)
        self.sharpness_ = finite("sharpness", data["sharpness"])
        if self.sharpness_ <= 0:
            raise ValueError(f"sharpness must be positive, not {self.sharpness_}")


def _every_class(scores: Floats) -> Floats:
    """Adds the first class's score, if only the second of two has one."""
    columns = scores.reshape(len(scores), -1)
    return np.hstack([1 - columns, columns]) if columns.shape[1] == 1 else columns


def _sharpness(scores: Floats, truth: Floats, weights: Floats) -> float:
    """The factor on the scores that gives the least log loss."""
    # As in Platt's scaling, the labels are softened so that perfect scores leave some doubt.
    doubt = 1 / (weights.sum() + 2) if weights.sum() > 2 else 0.25
    aims = (truth * (1 - doubt) + (1 - truth) * doubt / (truth.shape[1] - 1)) * scores

    def slope(factor: float) -> float:
        return float(weights @ (softmax(factor * scores, axis=1) * scores - aims).sum(axis=1))

    least, most = 0.1, 100.0
    if slope(least) >= 0:
        return least
    return most if slope(most) <= 0 else float(brentq(slope, least, most))
