import json
import math
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import iterata as it

COMMAND = [sys.executable, "-m", "iterata"]
HALVING = "\"x' = a*x; y' = b*y\" --set a=0.5,b=0.25"
ENDLESS = "henon --over a=1.3:1.4:8 --steps 1e14"


def test_maps(run):
    listed = [line.split()[0] for line in run("maps").out.splitlines() if line[0] != " "]
    assert listed == list(it.maps.catalogue())
    shown = run("maps henon").out
    assert "y' = b*x" in shown
    assert "a=1.4,b=0.3" in shown
    assert it.maps.catalogue()["henon"].source in shown
    assert "x2'" in run("maps lattice:3").out


@pytest.mark.parametrize("start", ["--x0 -4,16", "--x0 y=16,x=-4", "--x0 x=−4 --x0 y=1.6e1"])
def test_orbit_prints_a_table(run, start):
    table = "step,x,y\n0,-4.0,16.0\n1,-2.0,4.0\n2,-1.0,1.0\n"
    assert run(f"orbit {HALVING} {start} --steps 2") == (table, "")


def test_lyapunov_json(run):
    content = json.loads(run("lyapunov lozi --set a=1.7 --set b=0.4 --steps 1e3 --json").out)
    assert sum(content["exponents"]) == pytest.approx(math.log(0.4))
    assert content["settings"]["steps"] == 1000


def test_readable_answers(run):
    assert "exponent 2: -1.38629" in run(f"lyapunov {HALVING} --x0 1,1").out
    assert "escaped at step" in run("lyapunov logistic --set r=5").out
    assert run("chart logistic --set r=3.2").out.startswith("periodic, period 2, exponents -0.9162")
    assert run("chart logistic --over r=2.5,5").out == "50% periodic, 50% escaped\n"


@pytest.mark.parametrize(
    ("name", "analysis"),
    [
        ("orbit", it.orbit),
        ("lyapunov", it.lyapunov),
        ("bifurcation", it.bifurcation),
        ("chart", it.classify),
    ],
)
def test_defaults_are_those_of_python(run, name, analysis):
    assert json.loads(run(f"{name} henon --json").out)["settings"] == (
        analysis(it.maps.henon).settings
    )
    assert "--over" in run(f"{name} --help").out


def test_one_run_writes_several_files(run):
    run(
        "chart henon --over a=0:1.5:4 --over b=-0.25,0.25 --max-period 8 --count 1 --carry "
        "--threads 1 --backend interpreter --no-progress -o a.png -o a.nc -o a.csv"
    )
    chart = it.load("a.nc")
    assert chart.grid["a"].tolist() == [0, 0.5, 1, 1.5]
    assert chart.mean[0, :, 0] == pytest.approx([1 / 1.25, 1 / 0.75])
    assert chart.settings.items() >= {"max_period": 8, "count": 1, "carry": True}.items()
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert len(Path("a.csv").read_text().splitlines()) == 9


@pytest.mark.parametrize(
    ("line", "label"),
    [
        ("chart henon --over a=0:1:3 --over b=0:0.3:3 --kind max --variable y", "max of y"),
        ("chart henon --over a=0:1:3 --over b=0:0.3:3 --kind exponent --index 1", "lambda_{2}"),
        ('bifurcation "x\' = r*x*(1-x)" --x0 0.2 --over r=2.8:4:20', "lambda"),
        ("orbit lattice:3 --steps 9 --kind phase --variable x0,x2", "x2"),
    ],
)
def test_picture_options(run, line, label):
    run(f"{line} -o a.svg")
    labels = [text for text in Path("a.svg").read_text("utf-8").splitlines() if "<!--" in text]
    assert label in "".join(labels).lower()


def test_bins_of_an_expression(run):
    line = "bifurcation logistic --over r=2.5 --variable -x --bins 4 --limits -1:0 --json"
    assert json.loads(run(line).out)["density"] == [[0, 1, 0, 0]]


def test_a_map_from_a_windows_file(run):
    Path("decay [1].txt").write_bytes("# decay\r\nθ' = μ*θ\r\n".encode("utf-8-sig"))
    printed = run("orbit 'decay [1].txt' --set μ=0.5 --x0 θ=2 --steps 1")
    assert printed.out == "step,θ\n0,2.0\n1,1.0\n"


def test_faults_in_a_file_name_it(run):
    Path("a.txt").write_text("x' = y\ny' = x +* 2")
    assert "a.txt: line 2, column" in run("orbit a.txt", 2).err
    Path("a.txt").write_text("x' = x", "utf-16")
    assert "a.txt is not UTF-8" in run("orbit a.txt", 2).err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("orbit Hennon", "did you mean henon?"),
        ("maps lozzi", "did you mean lozi?"),
        ("orbit missing/map.txt", "not a map of the catalogue, a file, or equations"),
        ("orbit .", "cannot read ."),
        ("orbit lattice:0", "the N of lattice:N must be at least 1"),
        ('orbit "x\' = [/bold]x"', "x' = [/bold]x"),
        ('orbit "x\' = r*x" --x0 1', "'r'; give one with --set or --over"),
        ('orbit "x\' = x"', "give --x0, with a value for each of x"),
        ("orbit lattice:3 --x0 1", "--x0 has length 1, but lattice needs 3, for x0, x1, x2"),
        ("orbit henon --set c=1", "--set names 'c'"),
        ("orbit henon --set x=1", "its start goes in --x0"),
        ("orbit henon --x0 a=1", "its value goes in --set"),
        ("orbit henon --set a", "--set takes NAME=VALUE"),
        ("orbit henon --set a=nan", "--set a needs a finite number, not 'nan'"),
        ("orbit henon --set a=1,a=2", "--set names 'a' twice"),
        ("orbit henon --set a=1 --over a=1,2", "--set and --over both name 'a'"),
        ("orbit henon --steps -1", "--steps must be at least 0, not -1"),
        ("orbit henon --steps 1.5", "--steps must be a whole number"),
        ("orbit henon --steps 1e14", "too large"),
        ("orbit henon --backend gpu", "--backend must be one of"),
        ("explore henon --resolution 1", "--resolution must be at least 2"),
        ("explore henon --slider c=0:1", "--slider names 'c'"),
        ("explore henon --over a --slider a", "--over and --slider both name 'a'"),
        ("explore henon --over a=1:1", "--over a must be two different finite values"),
        ("explore henon --slider b=1:1", "--slider b must be two different finite values"),
        ('explore "x\' = r*x" --x0 1 --over x --slider r', "give --slider a range"),
        ("chart henon --max-period 0", "--max-period must be at least 1"),
        ("chart henon --over c=0:1:3", "--over names 'c'"),
        ("chart henon --over a=0:1", "--over a takes LO:HI:N"),
        ("chart henon --over a=0:1:0.1", "must be a whole number, not 0.1"),
        ("chart henon --over a=0:1:1e13", "too large"),
        ("chart henon --over a=0:1:1e8 --over b=0:1:1e8", "too large"),
        ("bifurcation henon --limits 0:1", "--limits are the range of the bins; give --bins too"),
        (f"orbit {ENDLESS} --kind web -o a.png", "--kind must be one of"),
        (f"bifurcation {ENDLESS} --over b=0,1 -o a.png", "fix the others with --set or --x0"),
        (f"lyapunov {ENDLESS} -o missing/a.png", "there is no folder"),
        (f"lyapunov {ENDLESS} -o a.nc -o a.xyz", "its suffix must be one of"),
    ],
)
def test_bad_input_gets_one_message(run, line, message):
    printed = run(line, 2)
    assert printed.out == ""
    assert printed.err.startswith("Error: ")
    assert message in printed.err
    assert not list(Path().iterdir())


def test_a_warning_is_one_line(run):
    printed = run("orbit logistic --set r=4 --x0 0.5 --steps 100")
    assert printed.err.startswith("Warning: an orbit fell exactly onto a repelling cycle")
    assert printed.err.count("\n") == 1


def test_a_first_answer_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "iterata", "lyapunov", "lozi", "--json"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "numpy" in imported
    assert not imported & {"matplotlib", "xarray", "pandas", "h5py"}


def test_a_closed_pipe_is_quiet():
    command = [*COMMAND, "orbit", "henon", "--steps", "1e5"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"step,x,y\n"
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


@pytest.mark.parametrize("name", ["a.nc", "a.csv"])
def test_a_full_disk_keeps_the_old_file(name, tmp_path):
    (tmp_path / name).write_text("old")
    process = subprocess.run(
        [*COMMAND, "orbit", "henon", "--steps", "1e4", "-o", name],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert process.returncode == 2
    assert process.stderr.startswith(f"Error: cannot write {name}: ")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_ctrl_c(tmp_path):
    # A test run in the background inherits an ignored SIGINT.
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from iterata.cli import main; main()"
    )
    arguments = f"lyapunov {ENDLESS} --threads 1 --progress -o a.nc".split()
    with subprocess.Popen(
        [sys.executable, "-c", script, *arguments],
        stderr=subprocess.PIPE,
        cwd=tmp_path,
        env=os.environ | {"FORCE_COLOR": "1", "TERM": "xterm"},
    ) as process:
        try:
            # The bar's first byte shows that the work has begun.
            process.stderr.read(1)
            process.send_signal(signal.SIGINT)
            assert b"Traceback" not in process.communicate(timeout=5)[1]
        finally:
            process.kill()
    assert process.returncode == 130
    assert not list(tmp_path.iterdir())
