"""The operator against the formula in plain torch, and the heads against mpmath."""

import itertools
import os
import subprocess
import sys

import mpmath
import pytest
import torch
from torch import func
from torch.autograd import forward_ad, gradcheck, gradgradcheck
from torch.testing import assert_close

import iterata as it
from iterata.nn import HPM, HPMHead, hpm


def plain(h, p, s1, s2):
    return torch.broadcast_tensors(s1 * h * torch.atan(p), s2 * h * (1 - torch.atan(p)))


def tensors(*shapes, dtype=torch.float64):
    generator = torch.Generator().manual_seed(0)
    return [(2 * torch.randn(s, dtype=dtype, generator=generator)).requires_grad_() for s in shapes]


def with_gradients(function, inputs):
    outputs = function(*inputs)
    weights = [w.detach() for w in tensors(*(o.shape for o in outputs), dtype=outputs[0].dtype)]
    return [*outputs, *torch.autograd.grad(outputs, inputs, weights)]


SHAPES = [
    ((), (), (), ()),
    ((7,), (7,), (), ()),
    ((3, 1), (1, 5), (), (1,)),
    ((4, 6, 5), (4, 6, 5), (6, 1), (5,)),
    ((5,), (), (2, 1, 1), (1, 1)),
    ((2, 3), (2, 3), (2, 3), (2, 3)),
    ((0, 4), (1, 4), (), (4,)),
    ((3, 1111, 1), (1111, 7), (3, 1, 1), ()),
]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("shapes", SHAPES)
def test_values_and_gradients(shapes, dtype):
    inputs = tensors(*shapes, dtype=dtype)
    exact = with_gradients(plain, inputs)
    for found, expected in zip(with_gradients(hpm, inputs), exact, strict=True):
        size = float(expected.detach().abs().max()) if expected.numel() else 0
        assert_close(found, expected, rtol=0, atol=100 * torch.finfo(dtype).eps * size)


VIEWS = [
    lambda x: x[:, :, :20, :33].contiguous(),
    lambda x: x[:, :, :20, :33].contiguous(memory_format=torch.channels_last),
    lambda x: x[:, :, ::2, 3:36],
    lambda x: x.transpose(2, 3)[:, :, :20, :33],
    lambda x: x[:1, :, :20, :1].expand(3, 4, 20, 33),
    lambda x: torch.complex(x, x).conj().imag[:, :, :20, :33],
]


def test_any_strides():
    first, second, s1, s2 = tensors((3, 4, 40, 40), (3, 4, 40, 40), (), (4, 1, 1))
    for one, other in itertools.product(VIEWS, repeat=2):
        inputs = one(first), other(second), s1, s2
        assert_close(with_gradients(hpm, inputs), with_gradients(plain, inputs))
    pictures = VIEWS[1](first)
    assert hpm(pictures, pictures)[0].is_contiguous(memory_format=torch.channels_last)


def test_threads_change_nothing():
    inputs, before = (
        tensors((600_011,), (600_011,), (), (), dtype=torch.float32),
        torch.get_num_threads(),
    )
    try:
        torch.set_num_threads(1)
        alone = with_gradients(hpm, inputs)
        torch.set_num_threads(3)
        assert_close(with_gradients(hpm, inputs), alone, rtol=0, atol=0)
    finally:
        torch.set_num_threads(before)
    assert_close(alone, with_gradients(plain, inputs), rtol=1e-4, atol=1e-4)


def test_special_values():
    special = [0.0, 1e-30, -1e4, 1e4, 1e30, float("inf"), -float("inf"), float("nan")]
    for dtype in torch.float32, torch.float64:
        h, p = torch.cartesian_prod(*[torch.tensor(special, dtype=dtype)] * 2).T
        assert_close(hpm(h, p, 2.0, 0.5), plain(h, p, 2.0, 0.5), equal_nan=True)


@pytest.mark.parametrize("shapes", SHAPES[1:4] + SHAPES[6:7])
def test_opcheck(shapes):
    results = torch.library.opcheck(torch.ops.iterata.hpm.default, tensors(*shapes))
    assert set(results.values()) == {"SUCCESS"}


def test_gradcheck():
    inputs = tensors((3, 2), (2,), (), (3, 1))
    modes = {"check_forward_ad": True, "check_batched_grad": True}
    assert gradcheck(hpm, inputs, **modes, check_batched_forward_grad=True)
    assert gradgradcheck(hpm, inputs, check_fwd_over_rev=True, check_batched_grad=True)


TRANSFORMS = {
    "jacfwd": lambda f: func.jacfwd(f, (0, 1, 2, 3)),
    "jacrev": lambda f: func.jacrev(f, (0, 1, 2, 3)),
    "hessian": lambda f: func.hessian(lambda *x: sum((y**2).sum() for y in f(*x)), (0, 1, 2, 3)),
    "vmap": lambda f: func.vmap(f, (None, 0, None, 0)),
    "per example": lambda f: func.vmap(func.grad(lambda *x: f(*x)[1] ** 2, 2), (0, 0, None, 0)),
}


@pytest.mark.parametrize("function", [hpm, torch.ops.iterata.hpm])
@pytest.mark.parametrize("name", TRANSFORMS)
def test_transforms(name, function):
    inputs, transform = tensors((3,), (3,), (), (3,)), TRANSFORMS[name]
    assert_close(transform(function)(*inputs), transform(lambda *x: tuple(plain(*x)))(*inputs))


def test_forward_mode_on_the_bare_operator():
    h, p, s1, s2 = (each.detach() for each in tensors((3,), (3,), (), ()))
    with forward_ad.dual_level():
        hosts, _ = torch.ops.iterata.hpm(h, forward_ad.make_dual(p, torch.ones_like(p)), s1, s2)
        assert_close(forward_ad.unpack_dual(hosts).tangent, s1 * h / (1 + p * p))


def test_compiled_whole():
    inputs = tensors((5, 8), (5, 8), (), (8,), dtype=torch.float32)
    compiled = torch.compile(lambda *x: hpm(*x), fullgraph=True)
    assert_close(with_gradients(compiled, inputs), with_gradients(plain, inputs))

    model = torch.nn.Sequential(torch.nn.Linear(8, 6), HPM(1.5, learn=True), HPM(), HPMHead())
    compiled = torch.compile(model, fullgraph=True, dynamic=True, backend="aot_eager")
    assert_close(compiled(inputs[0]), model(inputs[0]))

    slopes = torch.compile(func.jacfwd(lambda p: hpm(p, p)[0]), fullgraph=True, backend="aot_eager")
    assert_close(slopes(inputs[3]), func.jacfwd(lambda p: p * p.atan())(inputs[3]))


def test_the_kernels_are_what_runs():
    inputs = tensors((9,), (9,), (), ())
    with torch.profiler.profile() as profile:
        with_gradients(hpm, inputs)
    names = {event.name for event in profile.events()}
    assert {"iterata::hpm", "iterata::hpm_backward"} <= names
    assert not {"aten::atan", "aten::contiguous", "aten::clone"} & names
    with torch.inference_mode():
        assert_close(hpm(*inputs), plain(*inputs))


def test_types_follow_torch():
    kinds = [torch.bfloat16, torch.float16, torch.float32, torch.float64]
    for first, second, shape in itertools.product(kinds, kinds, [(), (3,)]):
        h, p = torch.tensor([1, 2, 3], dtype=first), torch.full(shape, 2, dtype=second)
        inputs = h, p, 1.5, torch.tensor(2.0)
        assert_close(hpm(*inputs), plain(*inputs), rtol=0.05, atol=0)
    for x in torch.tensor([1, 2]), torch.tensor([1 + 2j]):
        assert_close(hpm(x, x, 2, 3), plain(x, x, 2, 3))
    assert hpm(torch.ones(2, device="meta"), torch.ones(3, 1, device="meta"))[1].shape == (3, 2)


def test_autocast():
    model = torch.nn.Sequential(
        torch.nn.Linear(4, 6), HPM(learn=True), torch.nn.Linear(6, 1), HPMHead()
    )
    (x,) = tensors((16, 4), dtype=torch.float32)
    with torch.autocast("cpu", torch.bfloat16):
        logits = model(x)
        assert hpm(x, x)[0].dtype == torch.float32
    logits.sum().backward()
    assert logits.dtype == torch.bfloat16
    assert_close(logits.float(), model(x), rtol=0.05, atol=0.05)
    assert all(each.grad.isfinite().all() for each in model.parameters())


@pytest.mark.parametrize("name", ["avx2", "baseline"])
def test_narrower_instruction_sets(name):
    code = """
import numpy as np
from iterata import _core
for kind, kernel in (np.float32, _core.hpm32), (np.float64, _core.hpm64):
    h, p, s1, s2 = rows = 3 * np.random.default_rng(0).normal(size=(4, 999)).astype(kind)
    out = np.empty((2, 999), kind)
    kernel([999], [1], [(x.ctypes.data, [999], [1]) for x in rows], [x.ctypes.data for x in out], 1)
    expected = s1 * h * np.arctan(p), s2 * h * (1 - np.arctan(p))
    np.testing.assert_allclose(out, expected, rtol=0, atol=500 * np.finfo(kind).eps)
"""
    subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"ITERATA_SIMD": name}, check=True
    )


def test_hidden_activation():
    (x,) = tensors((2, 6, 3, 3))
    assert_close(HPM(1.1, 0.7)(x), torch.cat(plain(x[:, :3], x[:, 3:], 1.1, 0.7), 1))
    assert_close(HPM(dim=-1)(x.mT[..., :2]), torch.stack(plain(x[:, :, 0], x[:, :, 1], 1, 1), -1))
    learned = HPM(2, 3, learn=True)
    learned(x).sum().backward()
    assert_close(learned.sigma1.grad, (x[:, :3] * x[:, 3:].atan()).sum().float())
    assert not list(HPM().parameters())


def probability(form, z, s1, s2):
    p, q = 1 / (1 + mpmath.exp(-z)), 1 / (1 + mpmath.exp(z))
    host = s1 * p * mpmath.atan(q)
    par = s2 * p * (1 - (mpmath.tanh if form.endswith("mixed") else mpmath.atan)(q))
    return host if form == "host" else par if form.startswith("par") else par / (host + par)


@pytest.mark.parametrize("sigmas", [(1, 1), (3.5, 0.6)])
@pytest.mark.parametrize("form", it.nn.FORMS)
def test_heads_against_mpmath(form, sigmas):
    scores = [-800, -40, -21, -9.2, -1, 0, 0.13, 2, 9.2, 9.3, 21, 40, 800]
    with mpmath.workdps(400):
        chances = [probability(form, mpmath.mpf(z), *sigmas) for z in scores]
        exact = [float(mpmath.log(c / (1 - c))) for c in chances]
    head = HPMHead(form, *sigmas)
    found = head(torch.tensor(scores, dtype=torch.float64))
    assert_close(found, torch.tensor(exact, dtype=torch.float64), rtol=0, atol=1e-11)
    assert (head.sigma1, head.sigma2) == pytest.approx(sigmas)


@pytest.mark.parametrize("learn", [False, True])
@pytest.mark.parametrize("form", it.nn.FORMS)
def test_heads_stay_finite(form, learn):
    z = torch.tensor([-1e4, -100, -17, 0, 0.13, 17, 100, 1e4], requires_grad=True)
    head = HPMHead(form, learn=learn)
    for level in [None, -50, 50] if learn else [None]:
        if level is not None:
            head.level.data.fill_(level)
        logits = head(z)
        gradients = torch.autograd.grad(logits.sum(), [z, *head.parameters()])
        assert all(each.isfinite().all() for each in (logits, *gradients))
    assert gradcheck(HPMHead(form, learn=learn).double(), tensors((5,)))


def test_default_head_is_monotone_and_spans_all_probabilities():
    chances = HPMHead()(torch.linspace(-30, 30, 2001, dtype=torch.float64)).sigmoid()
    assert (chances.diff() > 0).all()
    assert chances[0] < 1e-12 and chances[-1] > 1 - 1e-12  # noqa: PT018
    assert HPMHead()(torch.tensor(0.861475)).abs() < 1e-5


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: HPM()(torch.ones(2, 3)), "even number"),
        (lambda: HPM(float("nan")), "finite"),
        (lambda: HPMHead("sigmoid"), "one of par"),
        (lambda: HPMHead(sigma2=1.5), "at most 1"),
        (lambda: HPMHead("host", sigma1=5), "at most 4.29"),
        (lambda: HPMHead("share", sigma1=0), "positive"),
        (lambda: hpm([1.0], torch.ones(1)), "h must be a tensor"),
        (lambda: hpm(torch.ones(1), torch.ones(1), "2"), "s1 must be a number"),
    ],
)
def test_mistakes(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()
