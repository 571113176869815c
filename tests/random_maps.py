"""Seeded random maps, as equation text that is also Python."""

import math
import random

import numpy as np

import iterata as it

ARITHMETIC = [
    "({} + {})",
    "({} - {})",
    "({}*{})",
    "({}/(1 + abs({})))",
    "(-{})",
    "min({}, {})",
    "max({}, {})",
    "({} if {} < {} else {})",
    "({} if {} >= 0.1 and not {} > 0.5 or {} == 0 else 0.25)",
    "({} % 1)",
    "({} % 0.7)",
    "({} % -1.3)",
    "({} - floor(3*{})/3)",
    "sqrt(abs({}) + 0.1)",
]
TRANSCENDENTAL = [
    *(f"{name}({{}})" for name in ("sin", "cos", "atan", "tanh", "asinh", "erf")),
    *(f"{name}(sin({{}}))" for name in ("exp", "expm1", "tan", "sinh", "cosh")),
    *(f"{name}(0.9*cos({{}}))" for name in ("asin", "acos", "atanh", "log1p")),
    *(f"{name}(1.5 + abs({{}}))" for name in ("log", "log2", "log10", "cbrt", "acosh")),
    "atan2({}, 0.3 + abs({}))",
    "((1.1 + sin({}))**cos({}))",
]


class RandomMap:
    """Each equation is wrapped, so that orbits stay bounded, and reads the next variable too."""

    def __init__(self, seed, dimension, forms, depth=3):
        self.random = random.Random(seed)
        self.forms = forms
        self.names = [f"x{i}" for i in range(dimension)]
        self.formulas = [
            f"(a*{self.expression(depth)} + b*{self.names[i - 1]} + 0.3*{name}) % 2 - 1"
            for i, name in enumerate(self.names)
        ]
        self.params = {"a": self.random.uniform(0.5, 2), "b": self.random.uniform(0.3, 1)}
        self.x0 = [self.random.uniform(-1, 1) for _ in self.names]
        text = "\n".join(f"{x}' = {f}" for x, f in zip(self.names, self.formulas, strict=True))
        self.map = it.Map(text, self.params, self.x0)
        self.code = compile("[" + ", ".join(self.formulas) + "]", "<map>", "eval")

    def expression(self, depth):
        if depth == 0:
            return self.random.choice([*self.names * 3, "a", "b", f"{self.random.random():.3f}"])
        form = self.random.choice(self.forms)
        return form.format(*(self.expression(depth - 1) for _ in range(form.count("{}"))))

    def step(self, state, module=math):
        scope = {**vars(module), **self.params, **dict(zip(self.names, state, strict=True))}
        if module is not math:
            scope["log2"] = lambda x: module.log(x, 2)
        return eval(self.code, scope)


def same_bits(first, second):
    """For two results or arrays. NaNs may differ in sign."""
    if isinstance(first, np.ndarray):
        known = first == first
        return first.shape == second.shape and (
            np.array_equal(known, second == second)
            and first[known].tobytes() == second[known].tobytes()
        )
    arrays = {k: v for k, v in vars(first).items() if isinstance(v, np.ndarray)}
    return all(same_bits(array, getattr(second, name)) for name, array in arrays.items())
