"""The weights to go back to when training stops."""

import math

from torch import Tensor, nn


class Checkpoints:
    """`epoch` is that after which the kept weights were copied; 0 for those before training."""

    def __init__(self, network: nn.Module) -> None:
        self._network = network
        self._lowest = math.inf
        self.epoch, self._weights = self._untried = 0, self._copy()

    def keep_if_best(self, epoch: int, validation_loss: float) -> None:
        if validation_loss < self._lowest:
            self._lowest, self.epoch, self._weights = validation_loss, epoch, self._copy()

    def keep_previous(self, epoch: int) -> None:
        """With no validation, a finite loss vouches only for the weights that began its epoch."""
        self.epoch, self._weights = self._untried
        self._untried = epoch, self._copy()

    def restore(self) -> int:
        """Returns the epoch."""
        self._network.load_state_dict(self._weights)
        return self.epoch

    def _copy(self) -> dict[str, Tensor]:
        return {key: value.clone() for key, value in self._network.state_dict().items()}
