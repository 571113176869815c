"""One pass over the grid, in a checkpoint: an array a file, and a log of the finished tiles."""

from __future__ import annotations

import errno
import io
import json
import math
import os
import re
import shutil
import zlib
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.lib import format as npy

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from iterata.cluster.checkpoint import Checkpoint
    from iterata.cluster.worker import Outcome
    from iterata.dynamics.job import Arrays

_BYTES_READ_AT_ONCE = 2**22


class Disk:
    """A tile counts as finished only if its data has the checksum that the log gives.

    So the order of the writes does not matter, and a power cut costs only the tiles it damaged.
    """

    def __init__(self, checkpoint: Checkpoint, name: str, points: int) -> None:
        self._checkpoint = checkpoint
        self._name = name
        self._points = points
        self._columns: dict[str, _Column] = {}

    def gaps(self) -> list[range]:
        if self._name not in self._checkpoint.layouts:
            return [range(self._points)]
        gaps, reached = [], 0
        with self._checkpoint.blamed():
            self._open()
            for start, stop, checksum in sorted(self._records()):
                if reached < stop <= self._points and checksum == self._reread(range(start, stop)):
                    gaps.append(range(reached, start))
                    reached = stop
        return [gap for gap in (*gaps, range(reached, self._points)) if gap]

    def put(self, outcome: Outcome) -> None:
        points, log = outcome.points, self._checkpoint.log
        with self._checkpoint.blamed():
            if not self._columns:
                self._lay_out(outcome)
            checksum = self._seed(points)
            for name, column in self._columns.items():
                checksum = column.write(points, outcome.arrays[name], checksum)
            log.seek(0, os.SEEK_END)
            # The line break comes first, to end any record that a kill has cut short.
            log.write(f"\n{self._name} {points.start} {points.stop} {checksum:08x}".encode())
            log.flush()

    def arrays(self) -> Arrays:
        with self._checkpoint.blamed():
            # A network's file system may report a full disk only now.
            for file in (*(column.file for column in self._columns.values()), self._checkpoint.log):
                os.fsync(file)
            mapped = {name: column.mapped() for name, column in self._columns.items()}
        return {**mapped, **self._checkpoint.layouts[self._name]["shared"]}

    def _lay_out(self, first: Outcome) -> None:
        needed = first.bytes / len(first.points) * self._points
        if needed > (free := shutil.disk_usage(self._checkpoint.folder).free):
            reason = f"the result would take {needed / 1e9:.1f} GB, and {free / 1e9:.1f} GB is free"
            raise OSError(errno.ENOSPC, reason)
        arrays = {k: v for k, v in first.arrays.items() if isinstance(v, np.ndarray)}
        self._checkpoint.layouts[self._name] = {
            "arrays": {name: (value.dtype.str, value.shape[1:]) for name, value in arrays.items()},
            "shared": {name: value for name, value in first.arrays.items() if name not in arrays},
        }
        self._checkpoint.write_manifest()
        self._open()

    def _open(self) -> None:
        layout = self._checkpoint.layouts[self._name]
        self._context = zlib.crc32(json.dumps([self._checkpoint.work, layout]).encode())
        for name, (dtype, shape) in layout["arrays"].items():
            file = self._checkpoint.open(f"{self._name}.{name}.npy")
            self._columns[name] = _Column(file, np.dtype(dtype), (self._points, *shape))

    def _records(self) -> list[tuple[int, int, int]]:
        form = re.compile(rb"%b (\d{1,16}) (\d{1,16}) ([0-9a-f]{8})" % self._name.encode())
        self._checkpoint.log.seek(0)
        found = filter(None, map(form.match, self._checkpoint.log))
        return [(int(each[1]), int(each[2]), int(each[3], 16)) for each in found]

    def _seed(self, points: range) -> int:
        """Ties a checksum to its place and its job."""
        return zlib.crc32(b"%d %d" % (points.start, points.stop), self._context)

    def _reread(self, points: range) -> int:
        checksum = self._seed(points)
        for column in self._columns.values():
            checksum = column.read(points, checksum)
        return checksum


class _Column:
    """A .npy file of its full size, filled by plain writes, which take no memory."""

    def __init__(self, file: BinaryIO, dtype: np.dtype[Any], shape: tuple[int, ...]) -> None:
        self.file, self._dtype, self._shape = file, dtype, shape
        self._row = dtype.itemsize * math.prod(shape[1:])
        header = io.BytesIO()
        npy.write_array_header_1_0(
            header, {"descr": dtype.str, "fortran_order": False, "shape": shape}
        )
        self._offset = header.tell()
        size = self._offset + self._row * shape[0]
        if file.read(self._offset) != header.getvalue() or file.seek(0, os.SEEK_END) < size:
            file.seek(0)
            file.write(header.getvalue())
            file.truncate(size)

    def write(self, points: range, values: NDArray[Any], checksum: int) -> int:
        if (values.dtype, values.shape) != (self._dtype, (len(points), *self._shape[1:])):
            raise OSError(errno.EINVAL, "its arrays have other shapes than this job's")
        content = np.ascontiguousarray(values).ravel().data
        self.file.seek(self._offset + self._row * points.start)
        self.file.write(content)
        self.file.flush()
        return zlib.crc32(content, checksum)

    def read(self, points: range, checksum: int) -> int:
        self.file.seek(self._offset + self._row * points.start)
        for left in range(self._row * len(points), 0, -_BYTES_READ_AT_ONCE):
            checksum = zlib.crc32(self.file.read(min(left, _BYTES_READ_AT_ONCE)), checksum)
        return checksum

    def mapped(self) -> NDArray[Any]:
        return np.memmap(self.file, self._dtype, "r", self._offset, self._shape)
