"""The optional dependencies, and what to say when one is missing."""

from importlib.util import find_spec

_PACKAGES = {
    "onnx": ("onnx", "skl2onnx"),
    "torch": ("torch",),
    "pretrained": ("torch", "transformers"),
    "cluster": ("distributed",),
}


class MissingExtraError(ImportError):
    """A feature needs a package that is not installed."""


def require(extra: str, feature: str, *packages: str) -> None:
    """Raises unless the extra's packages, or else the named ones among them, are installed."""
    if missing := [name for name in packages or _PACKAGES[extra] if find_spec(name) is None]:
        raise MissingExtraError(
            f"{feature} needs {' and '.join(missing)}. Install iterata with its extra {extra!r}: "
            f'pip install ".[{extra}]" in its checkout, or pip install {" ".join(missing)}'
        )
