"""Builds dist/, and tries the package as users get it. For Linux on x86-64.

    python packaging/check.py [STEP ...]

Needs git, binutils, ccache and qemu-user. Later steps use what `build` and `install` leave in
build/packaging. The git URL serves the last commit, and the rest the files as they are.
"""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
WORK = ROOT / "build" / "packaging"
TOOLS, USER = WORK / "tools" / "bin", WORK / "user" / "bin"
LARGEST_WHEEL = 5e6

# Every build is isolated, and the launcher lets them share one compilation.
ENVIRONMENT = {"CCACHE_DIR": str(WORK / "ccache")} | os.environ
ENVIRONMENT |= {
    "CMAKE_CXX_COMPILER_LAUNCHER": str(HERE / "cached-compiler"),
    "CMAKE_ARGS": "-DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON",  # which the cache could not share
    "SKBUILD_BUILD_DIR": "build/wheel",
    "PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}",
}
for name in ("PYTHONPATH", "ITERATA_DATA", "ITERATA_SIMD"):
    ENVIRONMENT.pop(name, None)


def run(*command):
    """Runs in an empty folder outside the checkout, and gives the output."""
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def expect_none(what, found):
    if found:
        sys.exit(f"{what}: {', '.join(sorted(found))}")


def only(pattern):
    (path,) = ROOT.glob(pattern)
    return path


def tracked(folder="."):
    return set(run("git", "-C", ROOT / folder, "ls-files", "-z").split("\0")) - {""}


def build():
    """The sdist and the wheel from the checkout, and then the wheel that auditwheel allows."""
    run(sys.executable, "-m", "venv", TOOLS.parent)
    run(TOOLS / "pip", "install", "auditwheel", "build", "cibuildwheel", "patchelf")
    for stale in ("dist", "build/wheel", "build/packaging/raw"):
        shutil.rmtree(ROOT / stale, ignore_errors=True)
    run(TOOLS / "pyproject-build", "--sdist", "--outdir", ROOT / "dist", ROOT)
    run(TOOLS / "pyproject-build", "--wheel", "--outdir", WORK / "raw", ROOT)
    raw = only("build/packaging/raw/*.whl")
    run(TOOLS / "auditwheel", "repair", "--plat", "auto", "--wheel-dir", ROOT / "dist", raw)
    return ", ".join(f"{p.name} ({p.stat().st_size / 1e6:.1f} MB)" for p in ROOT.glob("dist/*"))


def contents():
    with tarfile.open(only("dist/*.tar.gz")) as archive:
        sources = {name.partition("/")[2] for name in archive.getnames()}
    expect_none("stray in the sdist", sources - tracked() - {"PKG-INFO"})
    expect_none("not in the sdist", {p for p in tracked() - sources if not p.startswith(".ci/")})

    wheel = only("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        files = {p for p in archive.namelist() if not p.endswith("/") and ".dist-info/" not in p}
        (extension,) = (path for path in files if path.endswith(".so"))
        library = archive.extract(extension, WORK / "raw")
    expect_none("stray in the wheel", files - tracked("python") - {extension})
    expect_none("not in the wheel", tracked("python") - files)
    exported = run("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
    expect_none("stray symbols", set(exported) - {"PyInit__core"})
    sections = set(run("readelf", "--sections", "--wide", library).split())
    expect_none("not stripped", sections & {".symtab", ".debug_info"})
    if wheel.stat().st_size > LARGEST_WHEEL:
        sys.exit(f"{wheel.name} has grown to {wheel.stat().st_size} bytes")
    return f"{len(sources)} files in the sdist, {len(files)} in the wheel, one exported symbol"


def install():
    """The wheel, with its dependencies and no extras."""
    run(sys.executable, "-m", "venv", USER.parent)
    run(USER / "pip", "install", "--no-compile", only("dist/*.whl"))
    return tried(only("dist/*.whl"))


def tried(source):
    run(USER / "pip", "install", "--force-reinstall", "--no-deps", "--no-cache-dir", source)
    return run(USER / "python", HERE / "installed.py", "--no-extras").strip()


def cpus():
    return run(USER / "python", HERE / "cpus.py").strip()


def types():
    run(USER / "pip", "install", "--no-compile", "mypy")
    run(USER / "python", HERE / "stubs.py")
    return run(USER / "mypy", "--strict", "--cache-dir", WORK / "mypy", HERE / "typed.py").strip()


def cibuildwheel():
    options = "--config-file", HERE / "cibuildwheel.toml", "--print-build-identifiers"
    command = "env", "--chdir", ROOT, TOOLS / "cibuildwheel", "--platform", "linux", *options
    return " ".join(run(*command).split())


def sdist():
    return tried(only("dist/*.tar.gz"))


def git():
    return tried(f"git+{ROOT.as_uri()}")


if __name__ == "__main__":
    steps = {
        f.__name__: f for f in (build, contents, install, cpus, types, cibuildwheel, sdist, git)
    }
    expect_none(f"not among the steps {', '.join(steps)}", set(sys.argv[1:]) - set(steps))
    for name in sys.argv[1:] or steps:
        print(f"{name}: {steps[name]()}", flush=True)
