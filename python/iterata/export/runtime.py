"""Runs an ONNX model with ONNX Runtime alone."""

from __future__ import annotations

import json
import os
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from iterata.arguments import show

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

# Otherwise importing ONNX Runtime starts a thread that reports usage to its makers, and that
# hangs a forked child's exit.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

NOTES_KEY = "iterata"
NOTES_VERSION = 1
"""Of the JSON in a model's metadata, which names its columns and classes."""

_TYPES = {"tensor(float)": "float32", "tensor(double)": "float64"}
_NUMBERS_AT_ONCE = 1 << 14


class Port(NamedTuple):
    name: str
    dtype: np.dtype[Any]
    shape: tuple[int | None, ...]
    """None for an axis of any length."""


class OnnxModel:
    """A file or its bytes. Calling it with an array for each input gives a list of the outputs."""

    def __init__(self, source: str | PathLike[str] | bytes, *, threads: int | None = None) -> None:
        import onnxruntime

        self._name = "the model" if isinstance(source, bytes) else str(source)
        if not isinstance(source, bytes):
            source = str(Path(source).expanduser())
            try:
                Path(source).open("rb").close()
            except OSError as error:
                raise type(error)(f"cannot read {self._name}: {error.strerror}") from None
        options = onnxruntime.SessionOptions()
        # With one thread there is no pool, so the session survives a fork.
        options.intra_op_num_threads = threads or 0
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(source, options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors share no other base
            raise ValueError(f"ONNX Runtime cannot load {self._name}: {error}") from None
        self.inputs = [self._port(each) for each in self._session.get_inputs()]
        self.output_names: list[str] = [each.name for each in self._session.get_outputs()]
        self.notes = self._notes()

    def __call__(self, *arrays: ArrayLike) -> list[NDArray[Any]]:
        if len(arrays) != len(self.inputs):
            names = show([port.name for port in self.inputs])
            raise TypeError(f"{self._name} takes the inputs {names}, not {len(arrays)} arrays")
        pairs = zip(self.inputs, map(self._by_name, arrays), strict=True)
        feed = {port.name: np.asarray(values, port.dtype) for port, values in pairs}
        try:
            return list(self._session.run(None, feed))
        except Exception as error:
            raise ValueError(f"ONNX Runtime cannot run {self._name}: {error}") from None

    def in_batches(self, rows: NDArray[Any]) -> list[NDArray[Any]]:
        """As a call with one input, in bounded memory, and also where the batch is fixed at one."""
        size = self.inputs[0].shape[0] or max(16, _NUMBERS_AT_ONCE // max(1, rows[:1].size))
        parts = [self(rows[first : first + size]) for first in range(0, max(len(rows), 1), size)]
        return [np.concatenate(each) for each in zip(*parts, strict=True)]

    def _by_name(self, table: Any) -> Any:
        """A DataFrame's columns in the model's order, if both name them."""
        names, given = self.notes.get("columns"), list(getattr(table, "columns", ()))
        if not names or not any(isinstance(name, str) for name in given):
            return table
        if missing := [name for name in names if name not in given]:
            raise ValueError(f"the table has no column {missing[0]!r}, which {self._name} takes")
        return table[names]

    def _port(self, port: Any) -> Port:
        try:
            dtype = np.dtype(_TYPES.get(port.type, port.type.removeprefix("tensor(")[:-1]))
        except TypeError:
            raise ValueError(f"{self._name} takes a {port.type}, not numbers") from None
        return Port(port.name, dtype, tuple(n if isinstance(n, int) else None for n in port.shape))

    def _notes(self) -> dict[str, Any]:
        written = self._session.get_modelmeta().custom_metadata_map.get(NOTES_KEY)
        try:
            notes = {} if written is None else dict(json.loads(written))
            newer = notes.get("format_version", 1) > NOTES_VERSION
        except (TypeError, ValueError) as error:
            raise ValueError(f"the metadata of {self._name} is damaged ({error})") from None
        if newer:
            raise ValueError(
                f"{self._name} has metadata of version {notes['format_version']}, newer than the "
                f"version {NOTES_VERSION} that this release reads; upgrade iterata"
            )
        return notes
