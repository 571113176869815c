"""What training leaves: the model and its learning curves."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from torch import nn

    from iterata.arguments import Floats


@dataclass(frozen=True, repr=False, eq=False)
class History:
    model: nn.Module
    """In evaluation mode, with the weights that it had after `best_epoch`."""
    training_loss: Floats
    """The mean over the batches of each epoch."""
    validation_loss: Floats
    """After each epoch. Empty if nothing was held out."""
    best_epoch: int
    """Counted from 1. Without validation data it is the last."""
    training_accuracy: Floats
    validation_accuracy: Floats
    """Like the losses. Both are empty unless the loss is "binary" or "classes"."""

    @property
    def best_loss(self) -> float:
        """The loss of `model`: on the validation data, or else that of the last epoch."""
        curve = self.validation_loss if self.validation_loss.size else self.training_loss
        return float(curve[self.best_epoch - 1])

    def plot(self, ax: Axes | None = None) -> Axes:
        """The learning curves, with a line at the epoch that was kept."""
        from matplotlib.ticker import MaxNLocator

        from iterata.plot import palette
        from iterata.plot.figures import figure_maker, label

        if ax is None:
            ax = figure_maker.get()(figsize=(6.4, 4.4), dpi=200, layout="constrained").add_subplot()
        curves = {"training": self.training_loss, "validation": self.validation_loss}
        for (name, curve), colour in zip(curves.items(), palette.LINES, strict=False):
            if curve.size:
                ax.plot(np.arange(1, curve.size + 1), curve, color=colour, label=name)
        ax.axvline(self.best_epoch, color=palette.GUIDE, linestyle=":", label="kept")
        losses = np.concatenate(list(curves.values()))
        if 0 < np.nanmin(losses) < np.nanmax(losses) / 30:
            ax.set_yscale("log")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        label(ax, "epoch", "loss")
        ax.legend(frameon=False, fontsize="small")
        return ax

    def __repr__(self) -> str:
        kind = "validation" if self.validation_loss.size else "training"
        return (
            f"History({type(self.model).__name__}: kept epoch {self.best_epoch} of "
            f"{self.training_loss.size}, {kind} loss {self.best_loss:.4g})"
        )
