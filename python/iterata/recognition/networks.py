"""The networks behind scikit-learn's interface. PyTorch is loaded only when one is fitted."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y

from iterata.arguments import choice

if TYPE_CHECKING:
    from os import PathLike

    from numpy.typing import ArrayLike, NDArray
    from torch import nn

    from iterata.execution import Progress
    from iterata.nn.pretrained import FrozenResNet


class Recipe(NamedTuple):
    architecture: str
    """A function of `iterata.nn.architectures`."""
    pictures: bool
    epochs: int
    learning_rate: float


RECIPES = {
    "cnn": Recipe("cnn", True, 50, 1e-3),
    "resnet": Recipe("resnet_head", True, 50, 1e-3),
    "conv_lstm": Recipe("conv_lstm", True, 50, 1e-3),
    "feed_forward": Recipe("feed_forward", False, 100, 3e-3),
    "lstm": Recipe("lstm", False, 100, 3e-3),
    "rnn": Recipe("rnn", False, 100, 3e-3),
}


class NetworkClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """One of the networks of Vismaya, Nair and Muni (2024), trained with Adam.

    model: "cnn", "resnet" or "conv_lstm" for pictures (n, height, width) with greys of 0 to 255;
        "feed_forward", "lstm" or "rnn" for windows (n, length, variables) or tables (n, columns).
    epochs: by default the paper's, 50 for pictures and otherwise 100.
    learning_rate: at the start; it falls to zero by the last epoch.
    validation: the share of the training rows that choose which epoch's weights are kept.
    resnet: a name on the Hugging Face hub, a folder, or a `FrozenResNet`, which several fits can
        share so that features are computed once. By default "microsoft/resnet-50".
    See `iterata.nn.train` for the rest. After `fit`, `history_` holds the learning curves.
    """

    def __init__(
        self,
        model: str = "lstm",
        *,
        epochs: int | None = None,
        batch_size: int = 32,
        learning_rate: float | None = None,
        validation: float = 0.1,
        patience: int | None = None,
        balance: bool = False,
        resnet: str | PathLike[str] | FrozenResNet | None = None,
        device: str = "cpu",
        progress: Progress = None,
        random_state: int = 0,
    ) -> None:
        self.model = model
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.validation = validation
        self.patience = patience
        self.balance = balance
        self.resnet = resnet
        self.device = device
        self.progress = progress
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> NetworkClassifier:
        from iterata.nn import architectures, loop

        choice("model", self.model, RECIPES)
        recipe = RECIPES[self.model]
        inputs, labels = check_X_y(X, y, dtype=np.float32, allow_nd=True)
        check_classification_targets(labels)
        _require_kind(self.model, inputs.shape)
        _require_greys(self.model, inputs)
        classes, targets = np.unique(labels, return_inverse=True)
        backbone = self._backbone()
        rows = inputs if backbone is None else backbone.features(inputs, self.progress)
        rate = recipe.learning_rate if self.learning_rate is None else self.learning_rate
        self.history_ = loop.train(
            lambda: getattr(architectures, recipe.architecture)(rows, len(classes)),
            rows,
            targets,
            loss="classes",
            validation=self.validation,
            epochs=recipe.epochs if self.epochs is None else self.epochs,
            patience=self.patience,
            batch_size=self.batch_size,
            learning_rate=rate,
            anneal=True,
            balance=self.balance,
            seed=self.random_state,
            device=self.device,
            progress=self.progress,
        )
        self.classes_, self.backbone_, self.input_shape_ = classes, backbone, inputs.shape[1:]
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """A column for each of `classes_`."""
        from iterata.nn.loop import predict

        check_is_fitted(self)
        inputs = check_array(X, dtype=np.float32, allow_nd=True)
        if inputs.shape[1:] != self.input_shape_:
            raise ValueError(
                f"inputs must have the shape (n, {', '.join(map(str, self.input_shape_))}), as in "
                f"fitting, not {inputs.shape}"
                + "; for one example, pass x[None]"
                * (inputs.shape == self.input_shape_)
            )
        _require_greys(self.model, inputs)
        rows = inputs if self.backbone_ is None else self.backbone_.features(inputs, self.progress)
        return np.asarray(softmax(predict(self.history_.model, rows).astype(float), axis=1))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def to_torch(self) -> nn.Module:
        """`predict_proba` as a module on float32, scaling and any ResNet included."""
        from torch import nn

        check_is_fitted(self)
        backbone = [] if self.backbone_ is None else [self.backbone_]
        return nn.Sequential(*backbone, self.history_.model, nn.Softmax(1)).eval()

    def _backbone(self) -> FrozenResNet | None:
        from iterata.nn.devices import checked_device
        from iterata.nn.pretrained import RESNET_50, FrozenResNet

        if self.model != "resnet":
            if self.resnet is not None:
                raise ValueError(f"the option resnet has no use in the model {self.model!r}")
            return None
        device, source = checked_device(self.device), self.resnet or RESNET_50
        return (source if isinstance(source, FrozenResNet) else FrozenResNet(source)).to(device)


def _require_greys(model: str, inputs: NDArray[np.float32]) -> None:
    if RECIPES[model].pictures and 0 < inputs.max() <= 1:
        raise ValueError(
            f"{model} takes greys of 0 to 255, but the brightest here is {inputs.max():g}; "
            "multiply the pictures by 255"
        )


def _require_kind(model: str, shape: tuple[int, ...]) -> None:
    if RECIPES[model].pictures and (len(shape) != 3 or min(shape[1:]) < 8):
        raise ValueError(
            f"{model} takes grey pictures of at least 8 x 8 pixels, not inputs of shape {shape}"
        )
    if len(shape) > 3:
        raise ValueError(f"{model} takes windows or a table, not inputs of shape {shape}")
