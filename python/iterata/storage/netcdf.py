"""NetCDF-4 files."""

import io
import json
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from iterata.dynamics.result import Result
from iterata.storage.dataset import to_dataset
from iterata.storage.header import check_format, rebuild


def write(result: Result, path: Path) -> None:
    import h5netcdf  # type: ignore[import-untyped]
    from xarray.backends import H5NetCDFStore

    dataset = to_dataset(result)
    encoding: dict[Any, dict[str, Any]] = {}
    for name, variable in dataset.variables.items():
        # Whole numbers and flags shrink manyfold at little cost. Floats shrink little, and slowly.
        if variable.dtype.kind in "biu" and variable.size > 1000:
            encoding[name] = {"zlib": True, "complevel": 1}
    # In memory, because HDF5 crashes the process if the disk fills under it.
    content = io.BytesIO()
    with _interrupt_deferred(), h5netcdf.File(content, "w", decode_vlen_strings=True) as file:
        # `to_netcdf` would ask any open Dask client for a lock on the buffer, which fails.
        dataset.dump_to_store(H5NetCDFStore(file, mode="w"), encoding=encoding)
    path.write_bytes(content.getbuffer())


def read(file: BinaryIO) -> Result:
    import xarray

    with xarray.open_dataset(file, engine="h5netcdf", decode_cf=False, phony_dims="sort") as found:
        check_format(found.attrs)
        nested = ("map", "settings", "grid", "arrays")
        header = found.attrs | {key: json.loads(found.attrs[key]) for key in nested}
        arrays = {str(name): variable.values for name, variable in found.variables.items()}
    axes = {name: arrays[label] for name, label in header["grid"]["coordinates"].items()}
    return rebuild(header, axes, arrays)


@contextmanager
def _interrupt_deferred() -> Iterator[None]:
    """Holds Ctrl-C to the end. Inside h5py it tends to land in a finaliser, which discards it."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if held:
            handler(signal.SIGINT, None)
