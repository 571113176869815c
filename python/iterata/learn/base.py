"""What the bee-trained classifier and regressor share: settings, training, and their data form."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from iterata import _core
from iterata.arguments import by_name, choice, show, whole
from iterata.execution import executing
from iterata.extremes import tamed
from iterata.learn.documents import entries, names_from_list, network_from_dict, network_to_dict
from iterata.learn.network import Layer, Network, Standardization, activation_code, examples

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Floats

METHODS = ("hbmo", "ehbmo")
VERSION = 1


class Settings(NamedTuple):
    """In the order that the core takes them. It checks their ranges."""

    hidden_layer_sizes: list[int]
    activation: int
    method: _core.Method
    alpha: float | None
    max_evals: int
    scouting: float


class BeeNetwork(BaseEstimator):  # type: ignore[misc]
    """A subclass has the constructor, and says what its outputs mean."""

    hidden_layer_sizes: int | Sequence[int]
    activation: str
    method: str
    alpha: float | str
    max_evals: int
    scouting: float
    random_state: int | np.random.RandomState | None
    threads: int | None

    _model: str
    """What the data form calls it."""

    def to_dict(self) -> dict[str, Any]:
        """All that prediction needs, and the settings, as data that `json` can write."""
        check_is_fitted(self)
        settings = self._settings()
        names = getattr(self, "feature_names_in_", None)
        seed = self.random_state
        return {
            "model": self._model,
            "version": VERSION,
            "settings": {
                **settings._asdict(),
                "activation": self.activation,
                "method": self.method,
                "alpha": "auto" if settings.alpha is None else settings.alpha,
                "random_state": int(seed) if isinstance(seed, Integral) else None,
            },
            "feature_names": None if names is None else names.tolist(),
            "outputs": self._outputs_to_dict(),
            "network": network_to_dict(self.network_),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """The fitted estimator that `to_dict` described. Anything else is a `ValueError`."""
        try:
            return cls._restore(data)
        except TypeError as error:
            raise ValueError(str(error)) from None

    @classmethod
    def _restore(cls, data: object) -> Self:
        for key, expected in (("model", cls._model), ("version", VERSION)):
            value = by_name("the model", data).get(key)
            if type(value) is not type(expected) or value != expected:
                raise ValueError(f"{key} is {show(value)}, but {cls._model} reads {expected!r}")
        keys = ("model", "version", "settings", "feature_names", "outputs", "network")
        found = entries("the model", data, keys)
        model = cls(**entries("settings", found["settings"], (*Settings._fields, "random_state")))
        model.hidden_layer_sizes = tuple(model._settings().hidden_layer_sizes)
        if model.random_state is not None:
            model.random_state = whole("random_state", model.random_state, 0, 2**32 - 1)
        model.network_ = network_from_dict(found["network"])
        model.n_features_in_ = len(model.network_.inputs.mean)
        if found["feature_names"] is not None:
            model.feature_names_in_ = names_from_list(found["feature_names"], model.n_features_in_)
        model._outputs_from_dict(found["outputs"])
        return model

    def _outputs_to_dict(self) -> dict[str, Any]:
        raise NotImplementedError

    def _outputs_from_dict(self, data: object) -> None:
        raise NotImplementedError

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "network_")

    def _settings(self) -> Settings:
        choice("method", self.method, METHODS)
        sizes = self.hidden_layer_sizes
        listed = sizes if isinstance(sizes, Iterable) and not isinstance(sizes, str) else [sizes]
        automatic = isinstance(self.alpha, str) and self.alpha == "auto"
        return Settings(
            [whole("each of hidden_layer_sizes", size, 1) for size in listed],
            activation_code(self.activation),
            _core.Method.__members__[self.method],
            None if automatic else _number("alpha", self.alpha, "a number or 'auto'"),
            whole("max_evals", self.max_evals, 1),
            _number("scouting", self.scouting, "a share from 0 to 1"),
        )

    def _train(
        self, rows: Floats, targets: ArrayLike, weights: Floats, classes: int | None
    ) -> None:
        settings = self._settings()
        seed = int(check_random_state(self.random_state).randint(2**63, dtype=np.uint64))
        inputs, columns, counts = examples(rows, targets, weights)
        names = getattr(self, "feature_names_in_", None)
        inputs = tamed(inputs, counts, names, None if classes else columns)
        with executing("training", self.threads) as execution:
            found = _core.train_network(
                inputs, columns, counts, classes, *settings, seed, execution
            )
        self.network_: Network = Network(
            self.activation,
            Standardization(*found["inputs"]),
            tuple(Layer(*layer) for layer in found["layers"]),
            None if classes else Standardization(*found["targets"]),
        )
        self.alpha_: float = found["alpha"]
        self.loss_: float = found["loss"]
        self.n_evals_: int = found["evaluations"]
        self.n_gradients_: int = found["gradients"]
        self.history_: Floats = found["history"]

    def _outputs(self, table: ArrayLike) -> Floats:
        check_is_fitted(self)
        rows = validate_data(self, table, dtype=np.float64, reset=False)
        return self.network_.predict(rows, threads=self.threads)


def _number(name: str, value: object, form: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        error = ValueError if isinstance(value, str) else TypeError
        raise error(f"{name} must be {form}, not {show(value)}")
    try:
        return float(value)
    except OverflowError:
        raise ValueError(f"{name} must be {form}, not {show(value)}") from None
