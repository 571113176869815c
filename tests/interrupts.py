"""Python in a process of its own, and Ctrl-C for it."""

import signal
import subprocess
import sys
from contextlib import contextmanager


def python(code):
    return [sys.executable, "-c", code]


@contextmanager
def started(code, **options):
    """The process, once it has printed a line. It is killed at the end if it is still there."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(python(code), **pipes, **options) as process:
        try:
            assert process.stdout.readline(), process.stderr.read().decode()
            yield process
        finally:
            process.kill()


def assert_ctrl_c_stops(code):
    """The code prints a line once it is at work."""
    with started(code) as process:
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
