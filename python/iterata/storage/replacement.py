"""Replaces a file only once its successor is whole."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """An empty file, which takes the place of `path` if the block ends without an error."""
    with _draft_for(path) as (draft, target):
        yield draft
        os.replace(draft, target)


def require_writable(path: Path) -> None:
    """Raises now what `replacing` would raise after the work."""
    with _draft_for(path):
        pass


@contextmanager
def _draft_for(path: Path) -> Iterator[tuple[Path, Path]]:
    """A temporary file, and the file beside it that `path` leads to. Errors name `path`."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".iterata-{os.urandom(8).hex()}.tmp")
    try:
        _require_replaceable(target)
        try:
            # Unlike tempfile's private files, this one gets the permissions that the umask allows.
            draft.touch(exist_ok=False)
            if target.exists():
                shutil.copymode(target, draft)
            yield draft, target
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise type(error)(f"cannot write {path}: {error.strerror or error}") from error


def _require_replaceable(target: Path) -> None:
    if not target.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, f"there is no folder {target.parent}")
    if target.is_dir():
        raise IsADirectoryError(errno.EISDIR, "it is a folder")
    if os.path.lexists(target):
        if not target.is_file():
            raise OSError(errno.EINVAL, "it is not a regular file")
        if not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "it is read-only")
