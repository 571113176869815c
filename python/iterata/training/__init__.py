"""From a table with gaps and text to a cross-validated model, and from that to predictions."""

from iterata.training.deployed import load_onnx
from iterata.training.files import load_model, save_model
from iterata.training.model import TableModel
from iterata.training.trainer import Training, train

__all__ = ["TableModel", "Training", "load_model", "load_onnx", "save_model", "train"]
