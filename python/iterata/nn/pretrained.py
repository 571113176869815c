"""A pretrained ResNet as a frozen extractor of features from grey pictures."""

from __future__ import annotations

import hashlib
import os
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from iterata.arguments import show, whole
from iterata.extras import require
from iterata.nn.loop import predict
from iterata.progress import watching

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from iterata.execution import Progress

RESNET_50 = "microsoft/resnet-50"
# The statistics of ImageNet, with which it was trained.
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_BATCH = 16


class FrozenResNet(nn.Module):
    """From pictures (n, height, width), with greys of 0 to 255, to pooled features.

    source: a name on the Hugging Face hub, or a folder from `save_pretrained`.
    resolution: the side to which pictures are resized. The cost grows as its square.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(self, source: str | os.PathLike[str] = RESNET_50, resolution: int = 224) -> None:
        super().__init__()
        self.resolution = whole("resolution", resolution, 32, 1024)
        self.resnet = _loaded(source).requires_grad_(False)
        self.source = os.fspath(source)
        self.register_buffer("mean", torch.tensor(_MEAN).view(3, 1, 1))
        self.register_buffer("deviation", torch.tensor(_DEVIATION).view(3, 1, 1))
        self._known: dict[tuple[object, ...], NDArray[np.float32]] = {}
        self.eval()

    def train(self, mode: bool = True) -> FrozenResNet:
        """Batch normalisation would go on learning in training mode, so there is none."""
        return super().train(False)

    def __repr__(self) -> str:
        return f"FrozenResNet({self.source!r}, resolution={self.resolution})"

    def forward(self, pictures: Tensor) -> Tensor:
        greys = functional.interpolate(pictures[:, None] / 255, self.resolution, mode="bilinear")
        colours = (greys - self.mean) / self.deviation
        pooled: Tensor = self.resnet(colours.contiguous(memory_format=torch.channels_last))[1]
        return pooled.flatten(1)

    def features(
        self, pictures: NDArray[np.float32], progress: Progress = None
    ) -> NDArray[np.float32]:
        """The features of each picture. This object remembers them, so each is computed once."""
        keys = [(each.shape, hashlib.sha256(each.tobytes()).digest()) for each in pictures]
        new = [*{key: row for row, key in enumerate(keys) if key not in self._known}.values()]
        with watching("ResNet features", progress) as report:
            for first in range(0, len(new), _BATCH):
                rows = new[first : first + _BATCH]
                found = predict(self, pictures[rows], batch_size=_BATCH)
                self._known.update(zip((keys[row] for row in rows), found, strict=True))
                report((first + len(rows)) / len(new))
        return np.stack([self._known[key] for key in keys])


def _loaded(source: str | os.PathLike[str]) -> nn.Module:
    require("pretrained", "A pretrained ResNet")
    import transformers

    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"a ResNet's source must be a name or a folder, not {show(source)}")
    name = os.path.expanduser(source)
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if not isinstance(config, transformers.ResNetConfig):
            raise ValueError(f"it is a model of type {config.model_type!r}")
        # Loading the bare network would warn of the unused classifier. Nothing here is random.
        with torch.random.fork_rng([]):
            whole_model = transformers.ResNetForImageClassification.from_pretrained(
                name, config=config, dtype=torch.float32
            )
    except (OSError, ValueError) as error:
        raise OSError(
            f"cannot load a ResNet from {name!r}; give a name that the Hugging Face hub can serve, "
            f"or a folder from save_pretrained. The cause: {str(error).splitlines()[0]}"
        ) from error
    resnet: nn.Module = whole_model.resnet
    return resnet
