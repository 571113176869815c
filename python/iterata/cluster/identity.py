"""All that decides a sweep's numbers, as text by name, so that a difference can be named."""

from __future__ import annotations

import hashlib
import platform
from collections.abc import Mapping, Sequence
from itertools import chain, count
from typing import TYPE_CHECKING, Any

import numpy as np

import iterata
from iterata import _core

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from iterata.dynamics.job import Job


def machine() -> dict[str, str]:
    """Elementary functions agree to the bit among x86 CPUs with FMA, but not with others."""
    fused = _core.instruction_set() in ("avx2", "avx512")
    return {
        "the version of iterata": iterata.__version__,
        "the arithmetic": "x86 with FMA" if fused else f"baseline {platform.machine()} (no FMA)",
    }


def describe(
    job: Job, label: str, options: Sequence[object], names: Sequence[str]
) -> dict[str, str]:
    """Leaves out the map's name, and the values that the sweep replaces."""
    map, grid = job.map.describe(), job.grid
    found = {"the analysis": label, "the equations": map["equations"] or "a callback"}
    found["the order of the parameters"] = "" if map["equations"] else ", ".join(map["params"])
    for words, values in (("the start of", map["x0"]), ("parameter", map["params"])):
        found |= {f"{words} {k}": repr(v) for k, v in values.items() if k not in grid.axes}
    found["the sweep"] = f"{'at' if grid.scattered else 'over'} {', '.join(grid.axes) or 'nothing'}"
    found |= {f"the axis {name}": _text(values) for name, values in grid.axes.items()}
    found |= {name: repr(getattr(job, name)) for name in ("transient", "steps", "carry")}
    labels = chain(names, (f"option {i} of {label}" for i in count(len(names) + 1)))
    return found | dict(zip(labels, (_text(option) for option in options), strict=False))


def differences(
    first: Mapping[str, str], second: Mapping[str, str], where_first: str, where_second: str
) -> str:
    """Empty if there are none."""
    found = []
    for name in {**first, **second}:
        one, other = first.get(name, "absent"), second.get(name, "absent")
        if one == other:
            continue
        if one.startswith("#") or other.startswith("#") or max(len(one), len(other)) > 100:
            found.append(f"{name} changed")
        else:
            one, other = ("; ".join(text.strip().splitlines()) for text in (one, other))
            found.append(f"{name}: {one} {where_first}, but {other} {where_second}")
    return "; ".join(found[:5] + [f"and {len(found) - 5} more"] * (len(found) > 5))


def digest(*parts: bytes | NDArray[Any]) -> str:
    summary = hashlib.sha256()
    for part in parts:
        summary.update(part if isinstance(part, bytes) else np.ascontiguousarray(part).data)
    return "#" + summary.hexdigest()[:32]


def unbroadcast(values: NDArray[Any]) -> NDArray[Any]:
    """Without the repeats that broadcasting made."""
    return values[(*(slice(None) if stride else slice(1) for stride in values.strides), ...)]


def _text(value: object) -> str:
    if isinstance(value, tuple | list):
        return f"({', '.join(map(_text, value))})"
    if not isinstance(value, np.ndarray) or value.size == 0:
        return repr(value)
    distinct = unbroadcast(value)
    span = f"from {distinct.min():.6g} to {distinct.max():.6g}"
    content = digest(repr(distinct.shape).encode(), distinct)
    return f"{' x '.join(map(str, value.shape)) or 1} values {span} ({content[:17]})"
