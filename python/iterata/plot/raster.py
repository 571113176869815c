"""Images whose cells may have any widths, on axes of any scale."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.image import AxesImage
from matplotlib.transforms import Affine2D

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.backend_bases import MouseEvent, RendererBase
    from numpy.typing import NDArray

    from iterata.arguments import Floats

_VECTOR_DPI = 600


class Raster(AxesImage):
    """Gives each pixel the colour of the cell under its centre, so that no two are ever blended.

    `imshow` needs equal cells, and a mesh of millions takes minutes. This costs only as much as the
    pixels that it fills. Without `y_edges`, one row of cells fills the height of the axes.
    """

    def __init__(
        self, ax: Axes, cells: NDArray[Any], x_edges: Floats, y_edges: Floats | None, **style: Any
    ) -> None:
        # With no interpolation, vector formats call `draw` instead of merging the axes' images.
        super().__init__(ax, interpolation="none", origin="lower", **style)
        self._edges = x_edges, y_edges
        self.set_data(cells)
        self.set_in_layout(False)
        ax.add_image(self)

    def get_extent(self) -> tuple[float, float, float, float]:
        x, y = self._edges
        return (x[0], x[-1], *((y[0], y[-1]) if y is not None else self.axes.get_ylim()))

    def get_cursor_data(self, event: MouseEvent) -> Any:
        if event.xdata is None or event.ydata is None:
            return None
        column, row = self._places(np.array([event.xdata]), np.array([event.ydata]))
        inside = np.isfinite(column + row).all()
        return self._sample(column.repeat(2), row.repeat(2))[0, 0] if inside else None

    def draw(self, renderer: RendererBase) -> None:
        box, vector = self.axes.bbox, renderer.option_scale_image()
        # A vector format measures in points; a bitmap needs whole pixels.
        left, bottom, right, top = box.extents if vector else np.round(box.extents)
        scale = max(renderer.get_image_magnification(), _VECTOR_DPI / 72) if vector else 1
        columns, rows = round((right - left) * scale), round((top - bottom) * scale)
        if not self.get_visible() or min(columns, rows) < 1:
            return
        to_data = self.axes.transData.inverted().transform
        x = to_data(np.linspace((left, bottom), (right, bottom), columns + 1))[:, 0]
        y = to_data(np.linspace((left, bottom), (left, top), rows + 1))[:, 1]
        column, row = self._places(x, y)
        values = self._sample(np.nan_to_num(column), np.nan_to_num(row))
        pixels = self.to_rgba(values, bytes=True)
        pixels[np.isnan(np.diff(row))] = pixels[:, np.isnan(np.diff(column))] = 0
        context = renderer.new_gc()
        context.set_clip_rectangle(box.frozen())
        if vector:
            size = Affine2D().scale(right - left, top - bottom)
            renderer.draw_image(context, left, bottom, pixels, size)
        else:
            renderer.draw_image(context, left, bottom, pixels)
        context.restore()
        self.stale = False

    def _places(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Coordinates as fractional numbers of cells; NaN outside the image."""

        def place(values: Floats, edges: Floats | None) -> Floats:
            if edges is None:
                return np.full(len(values), 0.5)
            # Rounding to whole pixels must not cost the outermost ones.
            slack = 1e-3 * (edges[-1] - edges[0])
            outside = (values < edges[0] - slack) | (values > edges[-1] + slack)
            return np.where(outside, np.nan, np.interp(values, edges, np.arange(len(edges))))

        return place(x, self._edges[0]), place(y, self._edges[1])

    def _sample(self, column: Floats, row: Floats) -> NDArray[Any]:
        """A value for each pixel, given the places of the pixels' edges."""
        cells = np.asanyarray(self.get_array())
        for axis, edges in enumerate((row, column)):
            under = ((edges[1:] + edges[:-1]) / 2).astype(np.intp)
            cells = cells.take(under, axis, mode="clip")
        return cells


class AveragedRaster(Raster):
    """Gives each pixel the mean of the cells that it covers, as a density needs."""

    def _sample(self, column: Floats, row: Floats) -> NDArray[Any]:
        cells = np.asarray(self.get_array())
        return _row_means(_row_means(cells.T, column).T, row)


def _row_means(cells: Floats, edges: Floats) -> Floats:
    """The means between successive fractional rows, from differences of the running sum."""
    before, after = edges[:-1], edges[1:]
    low = np.minimum(before, after).clip(0, len(cells) - 1e-3)
    high = np.maximum(before, after).clip(low + 1e-3)
    sums = np.cumsum(cells, axis=0, dtype=np.float64)

    def integral(end: Floats) -> Floats:
        last = np.minimum(end.astype(np.intp), len(cells) - 1)
        return np.asarray(sums[last] - cells[last] * (last + 1 - end)[:, None])

    return np.asarray((integral(high) - integral(low)) / (high - low)[:, None])
