"""PyTorch: the host-parasitoid operator, any map as a layer, and a training loop."""

from iterata.extras import require

require("torch", "iterata.nn")

from iterata.nn.activations import FORMS, HPM, HPMHead  # noqa: E402
from iterata.nn.history import History  # noqa: E402
from iterata.nn.layer import MapLayer  # noqa: E402
from iterata.nn.loop import predict, train  # noqa: E402
from iterata.nn.operator import hpm  # noqa: E402

__all__ = ["FORMS", "HPM", "HPMHead", "History", "MapLayer", "hpm", "predict", "train"]
