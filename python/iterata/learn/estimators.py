"""Multilayer networks trained by honey-bee mating, with back-propagation as a worker."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from iterata.arguments import floats, row_weights, show
from iterata.learn.base import BeeNetwork
from iterata.learn.documents import entries, labels_from_list

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from iterata.arguments import Floats


class HBMOClassifier(ClassifierMixin, BeeNetwork):  # type: ignore[misc]
    """A network that ends in a softmax, trained on its cross-entropy. Columns need no scaling.

    Parameters
    ----------
    hidden_layer_sizes
        The units of each hidden layer: at most 16 layers of 4,096, and 250,000 parameters in all.
    activation
        "step", "linear", "sigmoid", "tanh", "relu", "leaky_relu", "prelu", or "hpm", which needs
        even sizes.
    method
        "hbmo", or "ehbmo", in which queens meet drones in order of the extended fitness.
    alpha
        `alpha / 2` times the squared weights is added to the loss summed over the rows. "auto"
        chooses it on a held-out quarter of them, which takes up to six more runs.
    max_evals
        Evaluations of the loss in one run.
    scouting
        The share of them spent before back-propagation joins the workers; at 1 it never does.
    random_state
        As in scikit-learn.
    threads
        By default, the CPUs that this process may use. They do not change the result.

    Attributes
    ----------
    network_ : Network
    classes_ : the labels, in the order of the columns of `predict_proba`
    alpha_ : the penalty that was used
    loss_ : the penalised loss for each row
    n_evals_, n_gradients_ : evaluations in the last run, and how many of them had a gradient
    history_ : a row (evaluation, loss) for each improvement in the last run
    """

    _model = "HBMOClassifier"

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] = (32,),
        activation: str = "relu",
        *,
        method: str = "hbmo",
        alpha: float | str = 3.0,
        max_evals: int = 400,
        scouting: float = 0.25,
        random_state: int | np.random.RandomState | None = None,
        threads: int | None = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.method = method
        self.alpha = alpha
        self.max_evals = max_evals
        self.scouting = scouting
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """A row's weight is the number of times that it counts."""
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        rows, labels, weights = _counted(rows, labels, sample_weight)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise ValueError(f"y has one class, {show(classes.tolist()[0])}; it needs at least two")
        self._train(rows, codes, weights, len(classes))
        self.classes_: NDArray[Any] = classes
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self._outputs(X)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likeliest: NDArray[np.intp] = self._outputs(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _outputs_to_dict(self) -> dict[str, Any]:
        labels = [x.item() if isinstance(x, np.generic) else x for x in self.classes_]
        labels_from_list(labels, len(labels))  # refuses what could not be read back
        return {"classes": labels}

    def _outputs_from_dict(self, data: object) -> None:
        if self.network_.targets is not None:
            raise ValueError("the network has targets, as a regressor's does; they must be null")
        labels = entries("outputs", data, ("classes",))["classes"]
        self.classes_ = labels_from_list(labels, len(self.network_.layers[-1].biases))


class HBMORegressor(MultiOutputMixin, RegressorMixin, BeeNetwork):  # type: ignore[misc]
    """A network trained on the squared error of one or more targets, which need no scaling.

    The parameters and attributes are those of `HBMOClassifier`, but `alpha` is "auto" by default,
    since the right penalty grows with the noise in the targets.
    """

    _model = "HBMORegressor"

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] = (32,),
        activation: str = "relu",
        *,
        method: str = "hbmo",
        alpha: float | str = "auto",
        max_evals: int = 1000,
        scouting: float = 0.25,
        random_state: int | np.random.RandomState | None = None,
        threads: int | None = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.method = method
        self.alpha = alpha
        self.max_evals = max_evals
        self.scouting = scouting
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """A row's weight is the number of times that it counts."""
        rows, targets = validate_data(
            self, X, y, dtype=np.float64, multi_output=True, y_numeric=True
        )
        self._train(*_counted(rows, floats("y", targets), sample_weight), classes=None)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Flat for one target, and otherwise with a column for each."""
        targets = self._outputs(X)
        return targets[:, 0] if targets.shape[1] == 1 else targets

    def _outputs_to_dict(self) -> dict[str, Any]:
        return {}

    def _outputs_from_dict(self, data: object) -> None:
        entries("outputs", data, ())
        if self.network_.targets is None:
            raise ValueError("the network's targets are null; a regressor needs means and scales")


def _counted(
    rows: Floats, targets: NDArray[Any], sample_weight: ArrayLike | None
) -> tuple[Floats, NDArray[Any], Floats]:
    """Without the rows of weight zero, so that a class which only they have is no class."""
    weights = row_weights(sample_weight, len(rows))
    kept = weights != 0
    if not kept.any():
        raise ValueError("the sample weights are all zero; at least one must be positive")
    if kept.sum() > 2 and weights.min() >= 0 and (total := weights.sum()) < 2:
        warnings.warn(
            f"the sample weights sum to {total:.3g}; they are repeat counts, so the penalty may "
            "outweigh the rows. Scale them to a mean of 1",
            stacklevel=3,
        )
    return (rows, targets, weights) if kept.all() else (rows[kept], targets[kept], weights[kept])
