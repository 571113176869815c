"""The commands cycles, follow, basins and stabilize."""

import json
import math
from pathlib import Path

import pytest
from pytest import approx  # noqa: PT013

import iterata as it

ENDLESS = "basins henon --over x=0:1:8 --steps 1e14"


def cells(text):
    return [line.split() for line in text.splitlines()]


def test_cycles(run):
    table = cells(run("cycles logistic --set r=2.5").out)
    assert table[-2:] == [["0", "source", "0", "2.5"], ["1", "sink", "0.6", "-0.5"]]
    found = json.loads(run("cycles logistic --set r=4 --period 5 --bounds x=0:1 --json").out)
    assert len(found["cycles"]) == (2**5 - 2) / 5


@pytest.mark.parametrize(
    "start", ["", "--cycle 0.6", "--cycle-index 1", "--set r=3.3 --cycle-period 1 --bounds x=0.1:1"]
)
def test_follow(run, start):
    table = cells(run(f"follow logistic --along r=2.5:3.5 {start}").out)
    assert table[1][:4] == ["3", "flip", "1", "supercritical"]
    assert float(table[2][0]) == approx(1 + math.sqrt(6))


def test_follow_curves(run):
    run("follow henon --over a=0.3:-0.2 --curve b=0:0.4 -o a.png -o a.json -o a.csv")
    (fold,) = it.load("a.json").curves
    assert fold["a"] == approx(-((1 - fold["b"]) ** 2) / 4)
    assert Path("a.csv").read_text().startswith("curve,a,b,event,")


def test_basins(run):
    table = cells(run('basins "x\' = x^2" --over x=0.05:3.95:40 -o a.png -o a.nc').out)
    assert [row[:3] for row in table[1:3]] == [["0", "25%", "period"], ["-1", "75%", "escaped"]]


def test_the_closed_loop_does_not_replace_the_map_s_own_file(run):
    Path("map.txt").write_text("x' = 4*x*(1 - x)")
    assert "would overwrite map.txt" in run("stabilize map.txt --x0 0.3 --equations map.txt", 2).err
    assert Path("map.txt").read_text() == "x' = 4*x*(1 - x)"


def test_stabilize_picks_the_saddle_on_the_attractor(run):
    printed = run("stabilize henon --control a --cap 0.05 --equations closed.txt")
    x = (math.sqrt(6.09) - 0.7) / 2.8
    assert float(cells(printed.out)[1][1]) == approx(x)
    assert "closed loop stable" in printed.out
    assert "-1.131354" in printed.err
    options = Path("closed.txt").read_text().splitlines()[0].removeprefix("#")
    orbit = json.loads(run(f"orbit closed.txt {options} --transient 1e5 --steps 0 --json").out)
    assert orbit["states"] == [approx([x, 0.3 * x])]


@pytest.mark.parametrize(
    ("options", "method", "multiplier"),
    [
        ("henon --period 2 --control a --poles 0.3+0.4j,0.3-0.4i", "poles", 0.5),
        ("henon --target 2,1 --poles 1/4", "cancel", 0.25),
        ("logistic --set r=3.8 --cycle 1-1/3.8 --gain 0.64", "delayed", 0.8),
        # The Riccati equation of x' = 2x + u gives the cost 2 + sqrt(5).
        ('"x\' = 2*x" --cycle 0 --Q 1 --R 1', "lqr", 2 / (3 + math.sqrt(5))),
    ],
)
def test_methods(run, options, method, multiplier):
    made = json.loads(run(f"stabilize {options} --json").out)
    assert (made["method"], math.hypot(*made["multipliers"][0])) == (method, approx(multiplier))


def test_constant_expressions(run):
    line = "orbit \"x' = a*b\" --set 'a=atan2(1,1),b=2^2' --over x=-pi/2:e:2 --steps 1 --json"
    states = json.loads(run(line).out)["states"]
    assert states == [[[-math.pi / 2], [math.pi]], [[math.e], [math.pi]]]


def test_a_diagram_is_described(run):
    printed = run("bifurcation logistic --over r=2:2.5:11 --x0 1/3").out
    assert "11 points, r from 2 to 2.5" in printed
    assert "x ranges from 0.5 to 0.6" in printed


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("orbit henon --set a=2*b", "--set a needs a finite number"),
        ("orbit henon --set 'a=1;b'", "--set a needs a finite number"),
        ("cycles henon --period 0", "--period must be at least 1"),
        ("cycles henon --bounds z=0:1", "--bounds names 'z'"),
        ("cycles henon --period 1e5 -o a.nc", "save Cycles as one of .json"),
        ("cycles henon --variable z -o a.png", "--variable must be one of x, y"),
        ("follow henon --along c=0:1", "--along names 'c'"),
        ("follow henon --along a=0:1:100", "--along a takes LO:HI"),
        ("follow henon --along a=1.4:1", "give --cycle or --cycle-period"),
        ("follow henon --along a=1.4:1 --cycle-period 1", "--cycle-index must pick"),
        ("follow henon --along a=0:1 --cycle 1,2,3", "--cycle takes points of 2"),
        ("follow henon --along a=0:1 --curve b=0.4:1", "--curve must hold b = 0.3"),
        ("follow henon --along a=0:0.1 --curve b=0:1", "--curve has no event"),
        ("basins henon", "--over x="),
        (f"{ENDLESS} -o missing/a.png", "there is no folder"),
        ("stabilize henon --equations missing/a.txt", "there is no folder"),
        ("stabilize henon --period 2 --control c", "--control names 'c'"),
        ("stabilize henon --period 2 --R 0", "--R must be"),
        ("stabilize henon --period 2 --method lqr --poles 0", "--poles has no meaning"),
        ("stabilize henon --period 3", "found 0 of period 3"),
        ("stabilize henon --period 2 --target 0,0", "give only one of"),
    ],
)
def test_bad_input(run, line, message):
    printed = run(line, 2)
    assert printed.out == ""
    assert printed.err.startswith("Error: ")
    assert message in printed.err
    assert not list(Path().iterdir())
