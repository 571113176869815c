"""A live chart or bifurcation diagram, in a window or a notebook."""

from iterata.explorer.launch import explore
from iterata.explorer.window import Explorer

__all__ = ["Explorer", "explore"]
