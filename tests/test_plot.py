"""Plots are checked by their pixels, at places where the answer is known from the mathematics."""

import io
import itertools
import subprocess
import sys
from dataclasses import dataclass

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot as plt
from matplotlib.colors import to_hex, to_rgb

import iterata as it
from iterata.plot import palette

matplotlib.use("Agg")

LOGISTIC, HENON = it.maps.logistic, it.maps.henon
# Its exponents are log|a| and log|b|.
DIAGONAL = it.Map("x' = a*x; y' = b*y", params={"a": 0.5, "b": 0.25}, x0=(0, 0))
# Two logistic maps that do not interact.
PAIR = it.Map("x' = r*x*(1 - x); y' = s*y*(1 - y)", params={"r": 2, "s": 2}, x0=(0.3, 0.3))
CHAOS, ESCAPE = palette.REGIMES[it.Regime.CHAOTIC], palette.REGIMES[it.Regime.ESCAPED]
ONE, TWO, THREE, FOUR = palette.PERIODS[:4]
WHITE = "#ffffff"


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def picture(ax):
    """Draws the figure. Returns a function from a point to the pixels within `reach` of it."""
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1, :, :3] / 255

    def around(x, y, reach=0):
        i, j = ax.transData.transform((x, y)).astype(int)
        return pixels[j - reach : j + reach + 1, i - reach : i + reach + 1].reshape(-1, 3)

    return around


def colours(ax, *points):
    around = picture(ax)
    return [to_hex(around(*point)[0]) for point in points]


def entries(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_import_leaves_matplotlib_alone():
    script = (
        "import sys, matplotlib as m; before = [*dict.items(m.rcParams)]; import iterata.plot; "
        "assert [*dict.items(m.rcParams)] == before; "
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_regime_chart_of_an_unsorted_uneven_grid():
    chart = it.classify(PAIR, over={"r": [3.5, 2.5, 4.5, 3.2, 3.9], "s": [3.835, 2.5]})
    ax = chart.plot()
    points = [(2.5, 2.5), (3.2, 2.5), (3.5, 2.5), (3.9, 2.5), (4.5, 2.5), (2.5, 3.835)]
    assert colours(ax, *points) == [ONE, TWO, FOUR, CHAOS, ESCAPE, THREE]
    # Cells meet halfway between values.
    assert colours(ax, (2.84, 2.5), (2.86, 2.5)) == [ONE, TWO]
    assert entries(ax) == [*(f"period {p}" for p in (1, 2, 3, 4, 6, 12)), "chaotic", "escaped"]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("r", "s")
    box = ax.get_legend().get_window_extent()
    assert ax.bbox.x1 < box.x0 < box.x1 <= ax.figure.bbox.x1


@pytest.mark.parametrize(
    ("sweep", "y"),
    [
        ({"over": {"r": [3.9, 3.2, 2.5]}}, 0.5),
        ({"over": {"r": [2.5, 3.2, 3.9], "s": [2.0]}}, 2.0),
        ({"over": {"x": [0.3], "r": [2.5, 3.2, 3.9], "y": [0.3], "s": [1.5, 2.0]}}, 2.0),
        ({"at": {"r": [3.2, 3.9, 2.5], "s": 2.0}}, 0.5),
        ({"at": {"r": [[2.5, 3.2, 3.9]], "s": [[1.5], [2.0]]}}, 2.0),
    ],
)
def test_every_layout_puts_points_in_their_place(sweep, y):
    ax = it.classify(PAIR, **sweep).plot()
    assert colours(ax, (2.5, y), (3.2, y), (3.9, y)) == [ONE, TWO, CHAOS]


def test_single_point():
    ax = it.classify(LOGISTIC.with_params(r=3.2)).plot()
    assert entries(ax) == ["period 2"]
    assert ax.get_title() == "logistic: r = 3.2"


def test_log_spaced_axis():
    # The Ricker map flips at s = e^2.
    ax = it.classify(it.maps.ricker_s, over={"s": np.geomspace(12, 1.2, 200)}).plot()
    assert ax.get_xscale() == "log"
    assert colours(ax, (0.97 * np.e**2, 0.5), (1.03 * np.e**2, 0.5)) == [ONE, TWO]


def test_period_chart_tells_long_cycles_from_chaos():
    chart = it.classify(LOGISTIC, over={"r": [3.2, 3.5, 3.9]}, max_period=2)
    ax = chart.plot(kind="period")
    assert entries(ax) == ["period 2", "period > 2", "not periodic"]
    assert colours(ax, (3.5, 0.5), (3.9, 0.5)) == [palette.ABOVE_MAX_PERIOD, WHITE]


def test_cells_finer_than_pixels_are_not_blended():
    stripes = it.Map("x' = (2.5 if mod(k, 2) < 1 else 3.2)*x*(1 - x)", x0=0.3)
    ax = it.classify(stripes, over={"k": np.arange(3001)}).plot()
    assert {to_hex(pixel) for pixel in np.unique(picture(ax)(1500, 0.5, 80), axis=0)} == {ONE, TWO}
    pdf = io.BytesIO()
    ax.figure.savefig(pdf, format="pdf")
    assert pdf.getvalue().count(b"/Subtype /Image") == 1


def test_extinction_is_hatched_and_named():
    # A logistic population dies out below r = 1.
    chart = it.classify(PAIR, over={"r": [0.2, 2.5], "s": [0.2, 2.5]})
    ax = chart.plot()
    assert entries(ax) == ["period 1", "x extinct", "y extinct", "x, y extinct"]
    around = picture(ax)
    assert around(0.2, 2.5, 20).min() < 0.4
    assert np.ptp(around(2.5, 2.5, 20), axis=0).max() == 0
    assert entries(chart.plot(extinct=False)) == ["period 1"]


def test_many_extinctions_share_an_entry():
    text = ";".join(f"n{i}' = (0.1 if k > {i} else 2)*n{i}*(1 - n{i})" for i in range(8))
    ax = it.classify(it.Map(text, x0=[0.3] * 8), over={"k": np.arange(9)}).plot()
    assert entries(ax) == ["period 1", "some of n0, n1 and 5 more extinct", "all extinct"]


def test_mean_of_a_variable():
    s = np.array([1.5, 2.0, 2.5])
    ax = it.classify(PAIR, over={"s": s}).plot(kind="mean", variable="y")
    assert ax.lines[0].get_ydata() == pytest.approx(1 - 1 / s)
    assert ax.get_ylabel() == "mean of y"
    ax = it.classify(PAIR, over={"r": [2, 2.5], "s": s}).plot(kind="max", variable="y")
    assert ax.images[0].get_clim() == pytest.approx((1 / 3, 0.6))


def test_exponent_colours_diverge_from_zero():
    over = {"a": [0, 0.5, 1, 2], "x": [0, 1]}
    ax = it.lyapunov(DIAGONAL.with_params(b=0), over=over).plot()
    scale = matplotlib.colormaps[palette.DIVERGING]
    around = picture(ax)
    for a, place in ((0, 0.0), (0.5, 0.0), (1, 0.5), (2, 1.0)):
        assert around(a, 0)[0] == pytest.approx(scale(place)[:3], abs=0.02)
    assert to_hex(around(2, 1)[0]) == ESCAPE
    assert entries(ax) == ["escaped"]


def test_exponents_along_a_sweep_and_at_a_point():
    a = np.array([0.9, 0.3, 0.6])
    _, first, second = it.lyapunov(DIAGONAL, over={"a": a}).plot().lines
    assert first.get_ydata() == pytest.approx(np.log(np.sort(a)))
    assert second.get_ydata() == pytest.approx(np.log([0.25] * 3))
    ax = it.lyapunov(DIAGONAL.with_params(b=0)).plot()
    assert ax.containers[0].has_yerr
    assert ax.containers[0][0].get_xydata().tolist() == [[1, pytest.approx(np.log(0.5))]]
    assert entries(ax) == ["−∞"]


@pytest.mark.parametrize("keywords", [{}, {"bins": 300, "steps": 3000}])
def test_diagram_shows_branches_bands_and_escape(keywords):
    ax = it.bifurcation(LOGISTIC, {"r": np.linspace(2.5, 4.2, 400)}, **keywords).plot()
    around = picture(ax)
    for r in np.linspace(3.05, 3.4, 12):
        for sign in (-1, 1):
            x = (r + 1 + sign * np.sqrt((r - 3) * (r + 1))) / (2 * r)
            assert around(r, x, 2).sum(axis=1).min() < 0.8
        assert around(r, 1 - 1 / r, 2).min() == 1
    assert 0.2 < around(3.95, 0.5, 10).mean() < 0.85
    assert to_hex(around(4.1, 0.5)[0]) == ESCAPE
    assert entries(ax) == ["escaped"]
    panel = ax.figure.axes[1]
    assert panel.get_shared_x_axes().joined(ax, panel)
    assert (panel.get_xlabel(), ax.get_ylabel()) == ("r", "x")
    # At the fixed point the multiplier is 2 - r.
    assert panel.lines[1].get_xydata()[0] == pytest.approx([2.5, np.log(0.5)])


@pytest.mark.parametrize("bins", [None, 200])
def test_diagram_ignores_slow_escapes(bins):
    # The fixed point is 1/(1 - a), and above a = 1 the orbit grows without bound.
    a = np.r_[np.linspace(0, 0.5, 50), 1.05, 1.1]
    ax = it.bifurcation(it.Map("x' = a*x + 1", x0=0), {"a": a}, bins=bins).plot(exponents=False)
    assert ax.get_ylim() == pytest.approx((1, 2), abs=0.1)
    assert entries(ax) == ["off the scale"]


def test_diagram_shows_both_sides_of_a_hysteresis_loop_and_no_jump():
    relay = it.Map("x' = 1 if x + u > 0 else -1", x0=-1)
    u = np.r_[np.linspace(-2, 2, 100), np.linspace(2, -2, 100)]
    around = picture(it.bifurcation(relay, {"u": u}, carry=True).plot(exponents=False))
    assert max(around(0, 1, 2).min(), around(0, -1, 2).min()) < 0.3
    assert around(1, 0, 30).min() == 1


def test_exponent_panel_only_where_it_is_wanted():
    diagram = it.bifurcation(HENON, {"a": [0.2, 0.5]})
    figure, ax = plt.subplots()
    assert diagram.plot(ax) is ax
    assert len(figure.axes) == 1
    diagram.plot(ax, exponents=True)
    assert len(figure.axes) == 2
    assert plt.get_fignums() == [figure.number]
    callback = it.Map.from_callback(lambda u, p: p[0] * u, x0=[1.0], params={"a": 0.5})
    diagram = it.bifurcation(callback, {"a": [0.2, 0.5]}, transient=5, steps=5)
    assert len(diagram.plot().figure.axes) == 1


def test_cobweb_follows_the_orbit_and_breaks_only_at_jumps():
    ax = it.plot.cobweb(it.Map("x' = mod(3*x, 1)", x0=0.1), steps=2)
    _, curve, web, _ = ax.lines
    corners = [(0.1, 0.1), (0.1, 0.3), (0.3, 0.3), (0.3, 0.9), (0.9, 0.9)]
    assert web.get_xydata()[:5] == pytest.approx(np.array(corners))
    x, y = curve.get_data()
    assert x[np.flatnonzero(np.isnan(y)) - 1] == pytest.approx(np.arange(4) / 3, abs=2e-3)
    steep = it.plot.cobweb(it.Map("x' = tanh(3000*x)", x0=0.1), limits=(-1, 1.1))
    assert not np.isnan(steep.lines[1].get_ydata()).any()


def test_orbit_defaults():
    def labels(orbit, **options):
        ax = orbit.plot(**options)
        return ax.get_xlabel(), ax.get_ylabel()

    assert labels(it.orbit(LOGISTIC)) == ("x(n)", "x(n + 1)")
    assert labels(it.orbit(LOGISTIC, over={"x": [0.1, 0.2]})) == ("step", "x")
    assert labels(it.orbit(it.maps.lpa)) == ("L", "P")
    assert labels(it.orbit(it.maps.lpa), variables=("A", "L")) == ("A", "L")
    assert labels(it.orbit(it.maps.lpa), variables="A") == ("step", "A")


def test_series_counts_steps_from_the_start():
    ax = it.orbit(it.Map("x' = x + 2", x0=0), transient=10, steps=2).plot(kind="series")
    assert ax.lines[0].get_xydata()[:3].tolist() == [[10, 20], [11, 22], [12, 24]]


def test_portrait_of_a_rotation():
    turn = it.Map("x' = cos(1)*x - sin(1)*y; y' = sin(1)*x + cos(1)*y", x0=(1, 0))
    ax = it.plot.phase_portrait(turn, over={"x": [1, 2]})
    assert entries(ax) == ["x(0) = 1", "x(0) = 2"]
    around = picture(ax)
    for radius, colour in ((1, palette.LINES[0]), (2, palette.LINES[1]), (1.5, WHITE)):
        assert np.abs(around(0, radius, 2) - to_rgb(colour)).sum(axis=1).min() < 0.1


def test_escaped_orbits_do_not_set_the_scale():
    ax = it.orbit(HENON, over={"x": np.linspace(-2, 2, 9)}).plot()
    assert np.abs([ax.get_xlim(), ax.get_ylim()]).max() < 2.5
    assert entries(ax) == ["escaped"]
    ax = it.orbit(it.Map("x' = x^2", x0=2)).plot(kind="series")
    assert ax.get_ylim()[1] < 100
    assert entries(ax)[0].startswith("escaped at step")


@pytest.mark.parametrize("analysis", [it.orbit, it.lyapunov, it.classify, it.bifurcation])
@pytest.mark.parametrize("over", [None, {"r": [5.0, 6.0]}])
@pytest.mark.filterwarnings("error")
def test_nothing_but_escape_still_draws(analysis, over):
    ax = analysis(LOGISTIC.with_params(r=5), over=over, transient=100).plot()
    assert "escaped" in entries(ax)[-1]


@pytest.mark.filterwarnings("error")
def test_names_stay_text():
    name = r"cost $\nonsense^$ _x"
    odd = it.Map("_n' = α*_n; θ_1' = θ_1/2 + 1", params={"α": 0.1}, x0=(1, 1), name=name)
    ax = it.orbit(odd, steps=5).plot(kind="series")
    ax.figure.canvas.draw()
    assert ax.get_title() == f"{name}: α = 0.1"
    assert entries(ax) == ["_n", "θ_1"]
    assert entries(it.classify(odd).plot()) == ["period 1", "_n extinct"]


@pytest.mark.parametrize(
    ("analysis", "options", "error", "message"),
    [
        (it.classify, {"colour": "red"}, TypeError, "no option 'colour'; it has ax, kind"),
        (it.classify, {"ax": "left"}, TypeError, "ax must be one Matplotlib Axes"),
        (it.classify, {"kind": "periods"}, ValueError, "one of regime, .*not 'periods'"),
        (it.classify, {"index": 1}, ValueError, "index=1 has no meaning with kind='regime'"),
        (it.classify, {"kind": "min", "variable": "z"}, ValueError, "one of x, y, not 'z'"),
        (it.lyapunov, {"index": 2}, ValueError, "index must be at most 1"),
        (it.bifurcation, {"limits": (1, 0)}, ValueError, "limits must be"),
        (it.orbit, {"limits": (0, 1)}, ValueError, "left, right"),
        (it.orbit, {"kind": "cobweb"}, ValueError, "a map of one variable"),
    ],
)
def test_bad_options_leave_no_figure(analysis, options, error, message):
    with pytest.raises(error, match=message):
        analysis(HENON).plot(**options)
    assert not plt.get_fignums()


def test_too_many_swept_names():
    chart = it.classify(HENON, over={"a": [0, 1], "b": [0, 0.1], "x": [0, 0.1]})
    with pytest.raises(ValueError, match="two swept names, but a, b, x all vary"):
        chart.plot()


def test_other_results_can_register():
    @dataclass
    class Note:
        words: str

    with pytest.raises(TypeError, match="no plot for"):
        it.plot.draw(Note("hello"))

    @it.plot.drawing(Note)
    def draw_note(note, ax, *, end=""):
        ax.set_title(note.words + end)
        return ax

    assert it.plot.draw(Note("hello"), plt.gca(), end="!").get_title() == "hello!"


@pytest.mark.parametrize(
    "vision",
    [
        np.eye(3),
        # Protanopia and deuteranopia, from Machado, Oliveira and Fernandes (2009).
        [[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.0520]],
        [[0.3673, 0.8606, -0.2280], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]],
    ],
)
def test_chart_colours_stay_apart(vision):
    others = palette.LONG_PERIOD, palette.ABOVE_MAX_PERIOD, palette.NOT_PERIODIC
    rgb = np.array([to_rgb(c) for c in (*palette.PERIODS, *palette.REGIMES.values(), *others)])
    linear = np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    to_xyz = [[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]]
    xyz = np.array(to_xyz) @ np.clip(vision @ linear.T, 0, 1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    lab = np.c_[116 * y, 500 * (x - y), 200 * (y - z)]
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(lab, 2)) > 16
