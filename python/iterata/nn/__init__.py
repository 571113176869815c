"""PyTorch: the host-parasitoid operator, any map as a layer, and a training loop."""

from iterata.extras import require

require("torch", "iterata.nn")
