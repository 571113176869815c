"""Other projects use the installed C++ library. `make test` names its build in ITERATA_BUILD."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BUILD = os.environ.get("ITERATA_BUILD")
needs_build = pytest.mark.skipif(not BUILD, reason="ITERATA_BUILD names no build of the library")


def run(*command, succeeds=True):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert (done.returncode == 0) == succeeds, done.stdout
    return done.stdout


@pytest.fixture
def configure(tmp_path):
    """Configures a project against a package that has moved since it was installed."""
    run("cmake", "--install", BUILD, "--component", "library", "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved here")

    def configure(project, *options):
        folder = tmp_path / "build"
        run("cmake", ROOT / project, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}", *options)
        return folder

    return configure


@needs_build
def test_the_simulator_checks_its_answers(configure):
    folder = configure("examples/simulator", "-DCMAKE_CXX_FLAGS=-O1")
    run("cmake", "--build", folder)
    assert "held at" in run(folder / "simulator")


@needs_build
def test_the_manual_runs_with_other_flags_and_mistakes_are_explained(configure, tmp_path):
    page = (ROOT / "docs/cpp.md").read_text(encoding="utf-8")
    blocks = "".join(re.findall(r"```cpp\n(.*?)```", page, re.DOTALL))
    include, statements = blocks.split("\n", 1)
    (tmp_path / "manual.cpp").write_text(
        f"{include}\nbool works_with_foreign_flags();\n"
        f"int main() {{\n{statements}return works_with_foreign_flags() ? 0 : 1;\n}}\n"
    )
    folder = configure("cpp/tests/package", f"-DMANUAL={tmp_path / 'manual.cpp'}")
    run("cmake", "--build", folder)
    assert run(folder / "manual") == ""

    errors = run("cmake", "--build", folder, "--target", "mistakes", succeeds=False)
    for advice in [
        "add -fno-finite-math-only",
        "another version of Eigen",
        "iterata::select(condition, yes, no)",
        "write sin(x) for std::sin(x)",
        "the function must take (auto state",
    ]:
        assert advice in errors


@needs_build
def test_a_wheel_gets_the_extension_alone(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path)
    assert [path.name.split(".")[0] for path in tmp_path.rglob("*.*")] == ["_core"]


def test_no_array_at_the_boundary_is_aligned_by_the_callers_flags():
    aligned = re.compile(r"Eigen::((Row)?Vector|Matrix|Array)X")
    headers = (ROOT / "cpp/include/iterata").glob("*.hpp")
    # Objective::pointwise is compiled by the caller.
    assert [h.name for h in headers if aligned.search(h.read_text("utf-8"))] == ["optimize.hpp"]
