"""The command in a real Tk window, on an X server of its own, judged by the screen's pixels."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import ImageGrab

from iterata.plot import palette

pytest.importorskip("tkinter")
pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)

PATIENCE = 60


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture
def screen(tmp_path):
    # By default the server restarts after each screenshot, and turns away a window meanwhile.
    server = "Xvfb -displayfd 1 -screen 0 1200x760x24 -dpi 96 -nolisten tcp -noreset"
    with running(server.split(), stdout=subprocess.PIPE) as process:
        yield Screen(":" + process.stdout.readline().strip(), tmp_path)


class Screen:
    """With no window manager, the window's top left corner is the screen's."""

    def __init__(self, display, folder):
        self.display, self.folder = display, folder
        self.environment = os.environ | {"DISPLAY": display, "MPLBACKEND": "TkAgg"}

    def do(self, line):
        subprocess.run(["xdotool", *line.split()], env=self.environment, check=True)

    def until(self, name, condition):
        """Waits for a picture, and keeps it in the test's folder to be looked at."""
        deadline = time.monotonic() + PATIENCE
        while True:
            shot = ImageGrab.grab(xdisplay=self.display)
            if (met := condition(np.asarray(shot))) or time.monotonic() > deadline:
                shot.save(self.folder / f"{name}.png", compress_level=1)
                assert met, f"see {self.folder / name}.png"
                return
            time.sleep(0.1)


def has(pixels, colour):
    return (pixels == list(bytes.fromhex(colour[1:]))).all(axis=-1)


def test_slider_click_wheel_home_and_quit(screen, capfd):
    # The Hénon map's fixed point flips at a = 3(1 - b)^2/4, here from a = 0.6075 to a = 0.27.
    arguments = "explore henon --over a=0:0.8 --over x=0:0.1 --set b=0.1 --slider b=0:0.4"
    command = [sys.executable, "-m", "iterata", *arguments.split(), "--resolution", "100"]
    chart, orbit = np.s_[60:520, 90:648], np.s_[118:397, 879:1141]

    def period_1_fills(share):
        def condition(pixels):
            one, two = (has(pixels[chart], colour).mean() for colour in palette.PERIODS[:2])
            return one + two > 0.97 and one == pytest.approx(share, abs=0.02)

        return condition

    def dots(count):
        def condition(pixels):
            rows = has(pixels[orbit], palette.INK).any(axis=1)
            return np.count_nonzero(rows[1:] & ~rows[:-1]) == count

        return condition

    with running(command, env=screen.environment) as process:
        screen.until("first", period_1_fills(0.6075 / 0.8))
        screen.until("slider", lambda pixels: has(pixels[610:650, 120:480], "#d3d3d3").any())
        screen.do("mousemove 200 634 mousedown 1 mousemove 300 634 mousemove 500 634 mouseup 1")
        screen.until("slid", period_1_fills(0.27 / 0.8))
        screen.do("mousemove 150 300 click 1")
        screen.until("fixed point", dots(1))
        screen.do("mousemove 400 300 click 1")
        screen.until("two-cycle", dots(2))
        screen.do("mousemove 88 300 click --repeat 2 --delay 20 4")
        screen.until("zoomed", period_1_fills(0.27 / 0.8 * 1.5**2))
        screen.do("mousemove 18 700 click 1")
        screen.until("home", period_1_fills(0.27 / 0.8))
        screen.do("mousemove 300 300 key q")
        assert process.wait(PATIENCE) == 0
    assert "Traceback" not in capfd.readouterr().err
