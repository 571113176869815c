"""The installed package on older x86-64 CPUs under QEMU, against this one and plain Python.

An arithmetic map gives the same bits on every CPU, and any map does among CPUs with FMA. Without
FMA, one step of a transcendental map agrees to rounding.
"""

import subprocess
import sys

import llvmlite.binding as llvm
import numpy as np

import iterata as it

CPUS = {"Nehalem": "baseline", "SandyBridge": "baseline", "Haswell": "avx2"}
"""No AVX; AVX without AVX2 or FMA; AVX2 without AVX-512. With the instruction set to choose."""
A = np.linspace(0.1, 1.4, 67)
FUNCTIONS = "sin cos tan exp expm1 log log1p atan sinh cosh tanh sqrt erf cbrt floor round"


def arithmetic(backend):
    run = {"over": {"a": A}, "backend": backend}
    chart = it.classify(it.maps.lozi, steps=4096, **run)
    wrapped = it.Map("x' = mod(a + 3*x, 1) + floor(4*x)/7", x0=0.1)
    towel = it.maps.folded_towel
    return {
        "henon": it.orbit(it.maps.henon, steps=300, **run).states,
        "one orbit": it.orbit(it.maps.henon, steps=300, backend=backend).states,
        "mod and floor": it.orbit(wrapped, steps=300, **run).states,
        "periods": chart.period,
        "regimes": chart.regime,
        "density": it.bifurcation(it.maps.henon, bins=50, limits=(-2, 2), **run).density,
        "lattice": it.orbit(it.maps.lattice, steps=300, backend=backend).states,
        "towel": it.orbit(towel, over={"b": A / 7}, steps=300, backend=backend).states,
    }


def rounded(backend):
    """One step of each function; and exponents, which end in a logarithm."""
    calls = [f"{name}(a)" for name in FUNCTIONS.split()] + ["a^1.7", "atan2(a, 0.3)"]
    each = it.Map("\n".join(f"x{i}' = {call}" for i, call in enumerate(calls)), x0=[0] * len(calls))
    run = {"over": {"a": A}, "backend": backend}
    return {
        "functions": it.orbit(each, steps=1, **run).states,
        "exponents": it.lyapunov(it.maps.henon, steps=500, **run).exponents,
    }


def transcendental(backend):
    run = {"over": {"u": A * 0.64}, "steps": 300, "backend": backend}
    return {
        "ikeda": it.orbit(it.maps.ikeda, **run).states,
        "its exponents": it.lyapunov(it.maps.ikeda, **run).exponents,
        "beddington": it.orbit(it.maps.beddington, steps=300, backend=backend).states,
    }


def results():
    """By kind and name, after checking that the two backends agree."""
    found = {}
    for kind in (arithmetic, rounded, transcendental):
        compiled = kind("llvm")
        for name, values in kind("interpreter").items():
            np.testing.assert_array_equal(values, compiled[name], err_msg=name)
            found[f"{kind.__name__}: {name}"] = values
    features = llvm.get_host_cpu_features()
    return found | {"set": it.instruction_set(), "avx": features["avx"], "fma": features["fma"]}


def plain_henon():
    x, y = np.full((2, len(A)), 0.1)
    for _ in range(300):
        x, y = 1 - A * (x * x) + y, 0.3 * x
    return np.c_[x, y]


def compare(cpu, here):
    # Where that variable is set, NumPy's OpenBLAS believes it rather than the CPU.
    qemu = ["qemu-x86_64", "-cpu", cpu, "-U", "OPENBLAS_CORETYPE"]
    emulated = [*qemu, sys.executable, __file__, f"{cpu}.npz"]
    done = subprocess.run(emulated, capture_output=True, text=True)
    assert done.returncode == 0, f"{cpu}: {done.returncode} {done.stderr}"
    there = np.load(f"{cpu}.npz")
    assert there["set"] == CPUS[cpu]
    assert (there["avx"], there["fma"]) == (cpu != "Nehalem", cpu == "Haswell")
    for name in (name for name in here if ":" in name):
        if name.startswith("arithmetic") or there["fma"] == here["fma"]:
            np.testing.assert_array_equal(there[name], here[name], err_msg=f"{cpu}, {name}")
        elif name.startswith("rounded"):
            np.testing.assert_allclose(there[name], here[name], 1e-15, err_msg=f"{cpu}, {name}")


if __name__ == "__main__":
    if sys.argv[1:]:
        np.savez(sys.argv[1], **results())
    else:
        here = results()
        np.testing.assert_array_equal(here["arithmetic: henon"][:, -1], plain_henon())
        for cpu in CPUS:
            compare(cpu, here)
        print(f"{', '.join(CPUS)} agree with this CPU ({here['set']}), on both backends")
