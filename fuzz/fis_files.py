"""Fuzzes the reader of .fis files.

    pip install atheris
    python fuzz/fis_files.py -max_total_time=120 -timeout=5 -rss_limit_mb=1000

A file must either be refused with a short ValueError that names it, or give a system that predicts
and that survives being written and read again.
"""

import random
import re
import sys
import tempfile
from pathlib import Path

import numpy as np

SEED = b"""[System]
Name='seed'
Type='sugeno'
NumInputs=2
NumOutputs=1
NumRules=2
AndMethod='prod'
OrMethod='probor'
DefuzzMethod='wtaver'
[Input1]
Name='a'
Range=[0 1]
NumMFs=2
MF1='low':'gaussmf',[0.5 0]
MF2='high':'trimf',[0 1 2]
[Input2]
Name='b'
Range=[-1 1]
NumMFs=1
MF1='near':'trapmf',[-2 -1 1 2]
[Output1]
Name='y'
Range=[0 4]
NumMFs=2
MF1='flat':'constant',[1]
MF2='mf2':'linear',[1 -2 3]
[Rules]
1 0, 1 (1) : 1
-2 1, 2 (0.5) : 2
"""
NUMBERS = b"0 -0 1 -1 2 3 0.5 1e-320 1e308 -1e308 1e999 nan Inf -Inf 1_0 1,5 0x1 1d0"
EXTREMES = [sign * size for sign in (1, -1) for size in (0.0, 5e-324, 1e-200, 1, 2, 1e200, 1.7e308)]
SETS = dict.fromkeys(["gaussmf", "sigmf", "zmf", "smf", "linzmf", "linsmf"], 2)
SETS |= dict.fromkeys(["trimf", "gbellmf"], 3)
SETS |= dict.fromkeys(["trapmf", "pimf", "gauss2mf", "dsigmf", "psigmf"], 4)
WORDS = (
    b"trimf constant linear min max sum probor wtsum Input1 Output2 Rules MF3 a low anything mf1"
)
MARKS = [b"", b"'", b'"', b"[", b"]", b",", b";", b"%", b"=", b" ", b"\0", b"\xc2\x85", b"\x0c"]
SET = re.compile(rb"'\w+mf',\[.*\]")
TOKEN = re.compile(rb"-?\d[\d.e-]*|\w+|\S")


def examine(content, folder):
    from iterata.fuzzy import read_fis, write_fis

    path = folder / "a.fis"
    path.write_bytes(content)
    try:
        system = read_fis(path)
    except ValueError as error:
        message = str(error)
    else:
        ends = np.array([variable.range for variable in system.inputs]).T
        rows = np.vstack([ends, ends[0] / 2 + ends[1] / 2])
        for variable, column in zip(system.inputs, rows.T, strict=True):
            for degrees in (fuzzy_set(column) for fuzzy_set in variable.sets.values()):
                assert np.all((degrees >= 0) & (degrees <= 1)), degrees
        write_fis(system, path)
        np.testing.assert_array_equal(read_fis(path).predict(rows), system.predict(rows))
        return
    assert message.startswith(str(path)), message
    assert len(message) < len(str(path)) + 400, message


def mutate(content, most_bytes, seed):
    """Mostly whole tokens and lines, since a changed byte seldom gets past the first checks."""
    import atheris

    choose = random.Random(seed)
    tokens = list(TOKEN.finditer(content))
    kind = choose.random()
    if kind < 0.1 or not tokens:
        return SEED
    if kind < 0.2:
        return atheris.Mutate(content, most_bytes)
    if kind < 0.35:
        lines = content.splitlines(keepends=True)
        place = choose.randrange(len(lines))
        lines[place : place + choose.randrange(2)] = choose.sample(lines, choose.randrange(2))
        return b"".join(lines)[:most_bytes]
    if kind < 0.5 and (sets := list(SET.finditer(content))):
        old, (name, count) = choose.choice(sets), choose.choice(list(SETS.items()))
        values = " ".join(map(repr, sorted(choose.choices(EXTREMES, k=count))))
        new = f"'{name}',[{values}]".encode()
        return (content[: old.start()] + new + content[old.end() :])[:most_bytes]
    token = choose.choice(tokens)
    alike = NUMBERS if token[0][-1:].isdigit() and not token[0][:1].isalpha() else WORDS
    new = choose.choice([token[0] * 500, *MARKS] if kind < 0.65 else alike.split())
    return (content[: token.start()] + new + content[token.end() :])[:most_bytes]


def main():
    import atheris

    with atheris.instrument_imports(include=["iterata.fuzzy", "iterata.arguments"]):
        import iterata.fuzzy.fis  # noqa: F401
    with tempfile.TemporaryDirectory() as folder:
        atheris.Setup(
            [*sys.argv, "-max_len=8192", "-len_control=0"],
            lambda content: examine(content, Path(folder)),
            custom_mutator=mutate,
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main()
