"""A folder that keeps one job's finished tiles. docs/clusters.md gives the format."""

from __future__ import annotations

import errno
import fcntl
import json
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from iterata.cluster.identity import differences

FORMAT = "iterata checkpoint"
FORMAT_VERSION = 1
_STEM = "iterata-checkpoint"

# The file lock keeps out other processes, and this keeps out other threads.
_IN_USE: dict[tuple[int, int, int], threading.Lock] = {}


class Checkpoint:
    """Holds the folder against other jobs, and refuses one that other work has used."""

    def __init__(self, folder: Path, work: Mapping[str, str]) -> None:
        self.folder = folder
        self.work = dict(work)
        self.layouts: dict[str, Any] = {}
        """For each pass: its arrays' types and shapes, and the values that all tiles share."""
        self.files = ExitStack()

    def __enter__(self) -> Checkpoint:
        with self.blamed(), self.files:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._lock_out_threads()
            self._refuse_strangers()
            self.log = self.open("log")
            self._lock_out_processes()
            self._read_manifest()
            self.files = self.files.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self.blamed():
            self.files.close()

    def path(self, suffix: str) -> Path:
        return self.folder / f"{_STEM}.{suffix}"

    def open(self, suffix: str) -> BinaryIO:
        """One of our files, made if it is missing. A link could lead to someone else's."""
        descriptor = os.open(self.path(suffix), os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        return self.files.enter_context(open(descriptor, "r+b"))

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Names the checkpoint in the system's errors."""
        try:
            yield
        except OSError as error:
            reason = "it is not a folder" if self.folder.is_file() else error.strerror or error
            raise type(error)(f"cannot use the checkpoint {self.folder}: {reason}") from error

    def _lock_out_threads(self) -> None:
        status = self.folder.stat()
        lock = _IN_USE.setdefault((os.getpid(), status.st_dev, status.st_ino), threading.Lock())
        if not lock.acquire(blocking=False):
            raise _in_use()
        self.files.callback(lock.release)

    def _lock_out_processes(self) -> None:
        # Unlike flock's, this lock is not inherited by forked workers that outlive a killed job.
        try:
            fcntl.lockf(self.log, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError, PermissionError:
            raise _in_use() from None

    def _refuse_strangers(self) -> None:
        """The manifest is written first, so without one no file here is ours to overwrite."""
        found = [
            path
            for path in self.folder.glob(f"{_STEM}.*")
            if path != self.path("log") or path.lstat().st_size
        ]
        if found and not os.path.lexists(self.path("json")):
            raise ValueError(
                f"{self.folder} holds {min(found).name} but no {_STEM}.json; "
                f"use another folder, or delete the files {_STEM}.* to start again"
            )

    def _read_manifest(self) -> None:
        if not os.path.lexists(path := self.path("json")):
            return
        advice = f"Use another folder, or delete its files {_STEM}.* to start again"
        try:
            manifest = json.loads(path.read_bytes())
            if manifest["format"] != FORMAT:
                raise ValueError
            version = manifest["format_version"]
            if version == FORMAT_VERSION:
                found = differences(manifest["work"], self.work, "there", "now")
                self.layouts = manifest["stages"]
                for layout in self.layouts.values():
                    _check_layout(**layout)
        except ValueError, KeyError, TypeError, AttributeError, RecursionError:
            raise ValueError(f"{path} is damaged, or is no checkpoint. {advice}") from None
        if version != FORMAT_VERSION:
            raise ValueError(
                f"the checkpoint {self.folder} has format version {version!r}, and this release "
                f"reads version {FORMAT_VERSION}. {advice}"
            )
        if found:
            raise ValueError(
                f"the checkpoint {self.folder} is of different work: {found}. {advice}"
            )

    def write_manifest(self) -> None:
        from iterata.storage.replacement import replacing

        manifest = {"format": FORMAT, "format_version": FORMAT_VERSION}
        manifest |= {"work": self.work, "stages": self.layouts}
        with replacing(self.path("json")) as draft, draft.open("w") as file:
            json.dump(manifest, file, indent=1)
            file.flush()
            os.fsync(file)
        folder = os.open(self.folder, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _check_layout(arrays: Mapping[str, Any], shared: Mapping[str, object]) -> None:
    for name, (dtype, shape) in arrays.items():
        sized = all(type(size) is int and size >= 0 for size in shape)
        if not (name.isidentifier() and sized and np.dtype(dtype).kind in "biufc"):
            raise ValueError
    if shared.keys() & arrays.keys():
        raise ValueError


def _in_use() -> OSError:
    return OSError(errno.EBUSY, "another job is using it; wait for that one, or stop it")
