"""Turn a Python function into equation text, by calling it on numbers that record their use."""

from .errors import TraceError
from .trace import Traced, trace_function, trace_vector

__all__ = ["TraceError", "Traced", "trace_function", "trace_vector"]
