"""One picture file as an array of a given size."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from iterata.arguments import show

if TYPE_CHECKING:
    from numpy.typing import NDArray

FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP", "PPM", "JPEG2000")
SUFFIXES = frozenset(suffix for suffix, f in Image.registered_extensions().items() if f in FORMATS)

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def read_picture(path: str | PathLike[str], shape: Sequence[int]) -> NDArray[np.float32]:
    """Pixels from 0 to 255, upright, and stretched to (height, width) or (height, width, 3)."""
    if len(shape) < 2 or tuple(shape[2:]) not in ((), (3,)):
        raise ValueError(f"shape must be (height, width) or (height, width, 3), not {show(shape)}")
    return fitted(decoded(path), shape)


def decoded(path: str | PathLike[str]) -> NDArray[Any]:
    """(height, width), or with red, green and blue. A file of several frames gives its first."""
    try:
        # Given a name, Pillow maps a plain TIFF into memory, and garbles one that is turned.
        with open(path, "rb") as file, Image.open(file, formats=FORMATS) as opened:
            picture = ImageOps.exif_transpose(opened)
    except UnidentifiedImageError:
        raise ValueError(f"cannot read the picture {path}: it is damaged, or no picture") from None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise ValueError(f"cannot read the picture {path}: {error}") from None
    if picture.mode.startswith(("I", "F")):
        # Pillow's own conversion would clip 16 bits at 255.
        pixels = np.asarray(picture, np.float32) / (1 if picture.mode == "F" else 257)
        if not np.isfinite(pixels).all():
            raise ValueError(f"the picture {path} has pixels that are not finite")
        return pixels
    if picture.has_transparency_data:
        paper = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(paper, picture.convert("RGBA"))
    return np.asarray(picture.convert("L" if picture.mode in ("1", "L") else "RGB"))


def fitted(pixels: NDArray[Any], shape: Sequence[int]) -> NDArray[np.float32]:
    """A picture, with or without an axis of bands, stretched to a shape and made grey or colour."""
    size = shape[1], shape[0]
    bands = [
        Image.fromarray(b.astype(np.float32)) for b in np.atleast_3d(pixels).transpose(2, 0, 1)
    ]
    small = np.dstack([np.asarray(band.resize(size, Image.Resampling.BILINEAR)) for band in bands])
    if len(shape) == 3:
        return small.repeat(3 // len(bands), axis=2)
    return small[..., 0] if len(bands) == 1 else np.asarray(small @ _LUMA)
