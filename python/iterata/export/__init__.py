"""Models as ONNX files, and running those files."""

from iterata.export.runtime import OnnxModel
from iterata.export.writer import export_onnx

__all__ = ["OnnxModel", "export_onnx"]
