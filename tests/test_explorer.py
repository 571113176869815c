"""The explorer without a display: synthetic events on an Agg canvas."""

import gc
import math
import subprocess
import sys
import threading
import time
from decimal import Decimal

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backend_bases import CloseEvent, MouseEvent, NavigationToolbar2

import iterata as it
from iterata.explorer import defaults, worker
from iterata.explorer.batches import interlaced, sources
from iterata.plot import palette

PATIENCE = 60


@pytest.fixture
def explore():
    pyplot.switch_backend("Agg")
    opened = []

    def explore(map, over=None, **keywords):
        explorer = it.explore(map, over, show=False, **{"resolution": 24} | keywords)
        # Agg would draw at every request, where a window draws once it is idle.
        explorer.figure.canvas.draw_idle = lambda: None
        NavigationToolbar2(explorer.figure.canvas)
        opened.append(explorer)
        return explorer

    yield explore
    for explorer in opened:
        explorer.close()
    assert stopped()


def stopped():
    for thread in threading.enumerate():
        if thread.name == "iterata explorer":
            thread.join(PATIENCE)
    return not any(thread.name == "iterata explorer" for thread in threading.enumerate())


def finish(explorer):
    assert explorer.wait(PATIENCE)
    assert explorer.error is None
    return explorer.picture


def send(ax, name, place, **details):
    """An event at a place in the axes' data."""
    canvas = ax.figure.canvas
    MouseEvent(name, canvas, *ax.transData.transform(place), **details)._process()


def click(ax, place):
    send(ax, "button_press_event", place, button=1)
    send(ax, "button_release_event", place, button=1)


def drag(ax, start, end):
    canvas, (start, end) = ax.figure.canvas, ax.transData.transform([start, end])
    MouseEvent("button_press_event", canvas, *start, button=1)._process()
    MouseEvent("motion_notify_event", canvas, *end, buttons=[1])._process()
    MouseEvent("button_release_event", canvas, *end, button=1)._process()


def words(explorer):
    return "\n".join(text.get_text() for text in explorer.figure.texts)


def labels(picture):
    return np.array([label for label, _ in picture.categories])[picture.codes]


def branches(picture, column):
    counted = picture.counted
    return (counted.edges[1:] + counted.edges[:-1])[counted.shares[column] > 0] / 2


def slow_logistic(calls):
    def step(u, p):
        calls.append(threading.current_thread())
        time.sleep(0.002)
        return p[0] * u * (1 - u)

    return it.Map.from_callback(step, x0=0.3, params={"r": 3.9, "unused": 1})


def test_any_first_points_cover_the_grid():
    order = interlaced(12, 20)
    assert sorted(order) == list(range(240))
    known = np.isin(np.arange(240), order[:15]).reshape(12, 20)
    rows, columns = np.indices((12, 20))
    assert (sources(known) == rows // 4 * 4 * 20 + columns // 4 * 4).all()


@pytest.mark.parametrize("name", ["henon", "circle"])
def test_finished_chart_is_what_classify_gives(explore, name):
    map = getattr(it.maps, name)
    picture = finish(explore(map, resolution=40))
    chart = it.classify(map, over={c.name: c.values for c in (picture.sweep.x, picture.sweep.y)})
    assert chart.steps.max() > 10_000
    short = (chart.period > 0) & (chart.period <= 12)
    assert (labels(picture)[short] == np.char.mod("period %d", chart.period[short])).all()
    for regime in list(it.Regime)[1:]:
        assert ((labels(picture) == regime.name.lower()) == (chart.regime == regime)).all()
    assert picture.share == 1


def test_pixels_have_the_colours_of_the_mathematics(explore):
    explorer = explore(it.maps.henon)
    finish(explorer)
    explorer.figure.canvas.draw()
    pixels = np.asarray(explorer.figure.canvas.buffer_rgba())[::-1]
    # The fixed point flips at a = 3(1 - b)^2/4.
    escaped = palette.REGIMES[it.Regime.ESCAPED]
    for place, colour in zip(
        [(0.5, -0.1), (0.7, 0.2), (1.9, 0.4)], [*palette.PERIODS[:2], escaped], strict=True
    ):
        x, y = explorer.axes.transData.transform(place).astype(int)
        assert "#" + bytes(pixels[y, x, :3]).hex() == colour


def test_wheel_drag_and_toolbar_recompute(explore):
    explorer = explore(it.maps.henon, {"a": (0, 1.5), "b": np.linspace(-0.3, 0.3, 7)})
    ax, toolbar = explorer.axes, explorer.figure.canvas.toolbar
    views = [explorer.over]

    def check(a, b):
        sweep = finish(explorer).sweep
        assert sweep.x.edges[[0, -1]] == pytest.approx(a, abs=0.01)
        assert sweep.y.edges[[0, -1]] == pytest.approx(b, abs=0.01)
        views.append(explorer.over)

    send(ax, "scroll_event", (0.75, 0), step=1)
    check((0.25, 1.25), (-0.2, 0.2))
    drag(ax, (0.5, 0), (0.75, 0.1))
    check((0, 1), (-0.3, 0.1))
    toolbar.zoom()
    drag(ax, (0.2, -0.2), (0.6, 0))
    check((0.2, 0.6), (-0.2, 0))
    assert explorer.map == it.maps.henon
    toolbar.back()
    check(*views[2].values())
    toolbar.home()
    check((0, 1.5), (-0.3, 0.3))


def test_click_shows_the_orbit_and_exponents(explore):
    explorer = explore(it.maps.henon)
    click(explorer.axes, (0.2, 0.3))
    finish(explorer)
    a, b = explorer.map.params.values()
    assert (a, b) == pytest.approx((0.2, 0.3), abs=0.01)
    x = (b - 1 + math.sqrt((1 - b) ** 2 + 4 * a)) / (2 * a)
    assert explorer.point.orbit.states[-1] == pytest.approx((x, b * x))
    assert f"a = {a}, b = {b}\nperiodic, period 1\n" in words(explorer)
    assert f"λ = −{-math.log(a * x + math.hypot(a * x, b**0.5)):.4g}" in words(explorer)

    explorer.select(a=1.4, b=0.3)
    finish(explorer)
    assert explorer.point.spectrum.exponents.sum() == pytest.approx(math.log(0.3))
    click(explorer.axes, (1.9, 0.4))
    finish(explorer)
    assert "escaped: x passed" in words(explorer)
    assert explorer.point.orbit.states[0] == pytest.approx((0.1, 0.1))
    explorer.figure.canvas.draw()


def test_diagram_follows_its_slider_until_it_is_zoomed(explore):
    explorer = explore(it.maps.ricker, {"r": (0.5, 1.5)}, sliders={"K": (0, 10)})
    assert branches(finish(explorer), 5) == pytest.approx([1], abs=0.01)
    slider = explorer._sliders.widgets[0].ax
    click(slider, (0.8, 0.5))
    picture, capacity = finish(explorer), explorer.map.params["K"]
    assert capacity == pytest.approx(8, abs=0.05)
    assert branches(picture, 5) == pytest.approx([capacity], abs=0.01)
    r = picture.counted.x.values
    assert picture.exponents[:, 0] == pytest.approx(np.log(abs(1 - r)), abs=1e-3)

    send(explorer.axes, "scroll_event", (1, capacity), step=1)
    zoomed = explorer.axes.get_ylim()
    explorer.select(K=2)
    assert finish(explorer).counted.limits == zoomed == explorer.axes.get_ylim()
    explorer.figure.canvas.toolbar.home()
    assert branches(finish(explorer), 5) == pytest.approx([2], abs=0.01)

    send(slider, "scroll_event", (0.5, 0.5), step=-1)
    click(slider, (0.95, 0.5))
    assert explorer.map.params["K"] == pytest.approx(14, abs=0.1)


def test_range_follows_an_orbit_that_settles_slowly(explore):
    creeping = it.Map("x' = x + (c - x)/1000", params={"c": 1}, x0=0)
    picture = finish(explore(creeping, {"c": (100, 200)}))
    assert branches(picture, -1) == pytest.approx(picture.counted.x.values[-1:], abs=0.3)


def test_zoom_on_a_flip_lengthens_the_transient(explore):
    explorer = explore(it.maps.logistic, resolution=8)
    finish(explorer)
    explorer.axes.set(xlim=(3 - 1e-4, 3 + 1e-4), ylim=(0.66, 0.673))
    picture = finish(explorer)
    r = picture.counted.x.values
    assert branches(picture, 3) == pytest.approx([1 - 1 / r[3]], abs=3e-5)
    pair = (r[4] + 1 + np.array([-1, 1]) * math.sqrt((r[4] - 3) * (r[4] + 1))) / (2 * r[4])
    assert branches(picture, 4) == pytest.approx(pair, abs=3e-5)


def test_deepest_zoom_keeps_true_ticks(explore):
    explorer = explore(it.maps.henon, {"a": np.geomspace(1e-5, 0.01, 5), "b": (0.1, 0.3)})
    ax = explorer.axes
    explorer.figure.canvas.draw()
    assert [tick.get_text() for tick in ax.get_xticklabels()] == [
        "1e−05",
        "0.0001",
        "0.001",
        "0.01",
    ]
    for _ in range(40):
        send(ax, "scroll_event", np.mean([ax.get_xlim(), ax.get_ylim()], axis=1), step=3)
    assert 1e-13 < np.ptp(ax.get_xlim()) / ax.get_xlim()[0] < 1e-12
    assert (labels(finish(explorer)) == "period 1").all()
    explorer.figure.canvas.draw()
    for axis in (ax.xaxis, ax.yaxis):
        origin = Decimal(axis.get_offset_text().get_text().removeprefix("from "))
        ticks = [origin + Decimal(t.get_text().replace("−", "-")) for t in axis.get_ticklabels()]
        assert len(set(ticks)) > 2
        assert list(map(float, ticks)) == pytest.approx(axis.get_ticklocs(), rel=1e-14, abs=0)
    ax.set_xlim(0.1, 0.1 + 2e-16)
    assert len(finish(explorer).sweep.x.values) < 24


def test_many_greek_parameters_come_in_pages(explore):
    names = list("αβγδεζηθ")
    map = it.Map("ξ' = ξ/2 + " + " + ".join(names), params=dict.fromkeys(names, 1), x0=0)
    explorer = explore(map, "α")
    finish(explorer)
    sliders = explorer._sliders
    click(sliders.button.ax, (0.5, 0.5))
    assert [w.label.get_text() for w in sliders.widgets if w.ax.get_visible()] == ["θ"]
    click(sliders.widgets[0].ax, (0.2, 0.5))
    finish(explorer)
    assert explorer.map.params["θ"] == pytest.approx(0.3, abs=0.01)
    assert explorer.point.orbit.states[-1] == pytest.approx(2 * sum(explorer.map.params.values()))
    explorer.figure.canvas.draw()


def test_large_map(explore):
    lattice = it.maps.logistic_lattice(200).with_params(r=2.5)
    explorer = explore(lattice, {"r": (2.4, 2.6)}, variable="x7", resolution=4, steps=100)
    picture = finish(explorer)
    assert branches(picture, 0) == pytest.approx(1 - 1 / picture.counted.x.values[:1], abs=1e-3)
    assert "period 1" in words(explorer)


def test_nothing_but_escapes_and_extinctions(explore):
    explorer = explore(it.maps.logistic, {"r": (5, 6)})
    assert finish(explorer).escaped.all()
    explorer.figure.canvas.draw()
    explorer = explore(it.maps.logistic, {"r": (0.2, 0.8), "x": (0.1, 0.9)})
    finish(explorer)
    assert [t.get_text() for t in explorer.axes.get_legend().texts] == ["period 1", "x extinct"]


def test_rounding_trap_is_told_in_the_window(explore, recwarn):
    explorer = explore(it.maps.tent.with_params(mu=2))
    finish(explorer)
    assert "rounding has dropped this orbit" in words(explorer)
    assert not recwarn


def test_error_shows_in_the_window_and_clears(explore):
    def step(u, p):
        if p[1] > 1:
            raise KeyError("$too {costly$")
        return p[0] * u

    map = it.Map.from_callback(step, x0=1, params={"k": 0.5, "c": 1})
    explorer = explore(map, {"k": (0, 0.5)}, resolution=2, transient=10, steps=10)
    explorer.select(c=2)
    assert explorer.wait(PATIENCE)
    assert isinstance(explorer.error, KeyError)
    assert "KeyError: '$too {costly$'" in words(explorer)
    assert (explorer.picture, explorer.point) == (None, None)
    explorer.figure.canvas.draw()
    explorer.select(c=0)
    assert finish(explorer).share == 1


@pytest.mark.parametrize("over", [["r"], ["r", "unused"]])
def test_slow_callback_runs_elsewhere_and_stops_on_closing(explore, over):
    calls = []
    explorer = explore(slow_logistic(calls), over)
    calls.clear()
    while len(calls) < 10:
        assert not explorer.wait(0.02)
    CloseEvent("close_event", explorer.figure.canvas)._process()
    count = len(calls)
    assert stopped()
    assert len(calls) <= count + 1
    assert threading.current_thread() not in calls


def test_stale_work_is_dropped(explore):
    def step(u, p):
        time.sleep(0.01 if p[1] == 1 else 0)
        return p[0] * u + p[1]

    map = it.Map.from_callback(step, x0=1, params={"k": 0.1, "c": 1})
    explorer = explore(map, {"k": (0, 1e-6)}, resolution=2, transient=10, steps=10)
    assert not explorer.wait(0.05)
    explorer.select(c=5)
    assert branches(finish(explorer), 0) == pytest.approx([5], abs=0.01)


def test_work_pauses_when_nobody_watches(explore, monkeypatch):
    explorer = explore(slow_logistic([]))
    assert not explorer.wait(0)
    monkeypatch.setattr(worker, "_ABANDONED", 0.01)
    assert stopped()


def test_exit_does_not_wait_for_the_work():
    script = (
        "import iterata as it, matplotlib; matplotlib.use('Agg');"
        "from iterata.explorer import worker; worker._ABANDONED = 1e9;"
        "it.explore(it.maps.logistic_lattice(50), show=False).wait(0.1)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=PATIENCE)
    assert (done.returncode, done.stderr) == (0, b"")


def test_without_a_window(run):
    pyplot.switch_backend("Agg")
    with pytest.warns(UserWarning, match="only a still picture.*needs a display"):
        figure = it.explore(it.maps.logistic, resolution=8).figure
    gc.collect()
    before = figure.axes[0].get_xlim()
    send(figure.axes[0], "scroll_event", (3.5, 0.5), step=1)
    assert figure.axes[0].get_xlim() != before
    pyplot.close(figure)
    assert "needs a display" in run("explore henon --over a=1:2:log --over b", code=2).err
    assert "--over names 'q'" in run("explore henon --over q=0:1:100", code=2).err
    assert "positive ends" in run("explore henon --slider b=0:1:log", code=2).err


def test_defaults():
    for name, ranges in defaults._CATALOGUE.items():
        assert defaults.default_names(getattr(it.maps, name), []) == list(ranges)
    namesake = it.Map("x' = a*x + b + c", params={"a": -2, "b": 0}, name="henon")
    assert defaults.default_names(namesake, []) == ["c"]
    assert defaults.default_range(namesake, "a", "over") == (-3, 0)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"over": {}}, "one name"),
        ({"over": ["a", "b", "x"]}, "one name"),
        ({"over": "c"}, "over names 'c'.* parameters are a, b and its variables are x, y$"),
        ({"over": {"a": (1, 1)}}, "different finite"),
        ({"over": {"a": (0, np.nan)}}, "different finite"),
        ({"over": {"a": (0, 1, 100)}}, "number of points"),
        ({"over": {"a": "0:1"}}, "real numbers"),
        ({"over": "a", "sliders": "a"}, "both name 'a'"),
        ({"over": "a", "variable": "x + q"}, "'q'"),
        ({"variable": "z"}, "'z'"),
        ({"steps": 0}, "steps"),
        ({"threads": 0}, "threads"),
        ({"map": "henon"}, "must be a Map"),
        ({"map": it.Map("x' = r*x", x0=1)}, "give over a range"),
        ({"map": it.Map("x' = r*x", params={"r": 1})}, "x0"),
    ],
)
def test_bad_arguments_open_nothing(keywords, message):
    figures = pyplot.get_fignums()
    with pytest.raises((ValueError, TypeError), match=message):
        it.explore(**{"map": it.maps.henon} | keywords)
    assert pyplot.get_fignums() == figures
