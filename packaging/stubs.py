"""The installed _core.pyi says what the extension has."""

import ast
import re
import subprocess
import sys
from functools import reduce
from pathlib import Path

from iterata import _core

# Every class of pybind11 has its metaclass, and one with no constructor an __init__ that raises.
PYBIND11 = re.compile(r"metaclass differs|__init__ is inconsistent, stub does not have \*")


def stubtest():
    command = [sys.executable, "-m", "mypy.stubtest", "--concise", "iterata._core"]
    done = subprocess.run(command, capture_output=True, text=True)
    lines = (done.stdout + done.stderr).splitlines()
    return [line for line in lines if done.returncode and not PYBIND11.search(line)]


def arities(node, path=()):
    """stubtest cannot read the signatures of pybind11, which are in the docstrings."""
    for child in node.body:
        if isinstance(child, ast.ClassDef) and not child.name.startswith("_"):
            yield from arities(child, (*path, child.name))
        elif isinstance(child, ast.FunctionDef):
            function = reduce(getattr, (*path, child.name), _core)
            if found := re.match(rf"{child.name}\((.*)\) -> ", function.__doc__ or ""):
                stub = child.args.posonlyargs + child.args.args + child.args.kwonlyargs
                if len(re.findall(r"(?:^|, )\w+: ", found[1])) != len(stub):
                    yield f"{'.'.join((*path, child.name))} takes ({found[1]})"


if __name__ == "__main__":
    stub = ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text(encoding="utf-8"))
    sys.exit("\n".join(stubtest() or arities(stub)) or 0)
