import numpy as np
import pytest
from matplotlib.figure import Figure

torch = pytest.importorskip("torch")

from torch import nn  # noqa: E402

from iterata.nn.examples import held_out  # noqa: E402
from iterata.nn.loop import predict, train  # noqa: E402

rng = np.random.default_rng(0)
X = rng.normal(size=(120, 3))
NOISY = X @ [1.0, -2.0, 0.5] + 0.3 + rng.normal(size=120)


def linear():
    return nn.Linear(3, 1)


def test_squared_loss_reaches_least_squares():
    history = train(
        linear, X, NOISY, loss="squared", validation=0, batch_size=120, learning_rate=0.1
    )
    design = np.c_[X, np.ones(len(X))]
    expected = design @ np.linalg.lstsq(design, NOISY, rcond=None)[0]
    np.testing.assert_allclose(predict(history.model, X)[:, 0], expected, atol=1e-3)


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_steps_are_those_of_adamw(layout):
    ours, theirs = (nn.Conv2d(2, 3, 2).double().to(memory_format=layout) for _ in range(2))
    theirs.load_state_dict(ours.state_dict())
    x, y = torch.randn(8, 2, 3, 3).double(), torch.randn(8, 3, 2, 2).double()
    train(ours, x, y, loss="squared", validation=0, epochs=5, weight_decay=0.1)
    optimiser = torch.optim.AdamW(theirs.parameters(), weight_decay=0.1)
    for _ in range(5):
        optimiser.zero_grad()
        ((theirs(x) - y) ** 2).mean().backward()
        optimiser.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_stops_early_and_restores_the_best_weights():
    history = train(
        linear, X, NOISY, loss="squared", validation=(X, -NOISY), patience=4, learning_rate=0.05
    )
    assert len(history.validation_loss) == history.best_epoch + 4
    error = np.mean((predict(history.model, X)[:, 0] + NOISY) ** 2)
    assert error == pytest.approx(history.validation_loss.min(), rel=1e-5)
    assert history.best_loss == history.validation_loss.min()
    assert len(history.plot(Figure().add_subplot()).lines) == 3


def test_the_seed_fixes_everything_and_disturbs_nothing():
    def run(seed):
        def build():
            return nn.Sequential(nn.Linear(3, 8), nn.Dropout(), nn.Linear(8, 1))

        return predict(train(build, X, NOISY > 0, loss="binary", epochs=2, seed=seed).model, X)

    state = torch.get_rng_state()
    first = run(1)
    assert torch.equal(state, torch.get_rng_state())
    torch.rand(1)
    assert np.array_equal(first, run(1))
    assert not np.array_equal(first, run(2))


@pytest.mark.parametrize(("loss", "width"), [("binary", 1), ("classes", 2)])
@pytest.mark.parametrize(("balance", "odds"), [(False, 1 / 4), (True, 1)])
def test_blank_inputs_give_the_odds_of_the_classes(loss, width, balance, odds):
    settings = {"validation": 0, "epochs": 150, "learning_rate": 0.1, "anneal": True}
    x, y = np.zeros((50, 1)), np.arange(50) < 10
    model = train(lambda: nn.Linear(1, width), x, y, loss=loss, balance=balance, **settings).model
    logits = predict(model, x)[0]
    assert np.exp(logits[-1] - logits[:-1].sum()) == pytest.approx(odds, rel=0.02)


def test_each_class_gives_its_share_and_keeps_a_row():
    classes = np.repeat([0, 1, 2, 3], [100, 10, 2, 1])
    held = held_out(classes, 0.2, rng)
    assert np.bincount(classes[held], minlength=4).tolist() == [20, 2, 1, 0]


def test_predict_is_batched_and_leaves_the_mode():
    model = nn.Sequential(nn.Dropout(), linear())
    np.testing.assert_allclose(predict(model, X, batch_size=7), predict(model, X), atol=1e-6)
    assert model.training
    assert predict(model, X[:0]).shape == (0, 1)


def test_progress_and_a_loss_of_ones_own():
    shares = []

    def absolute(outputs, targets):
        return (outputs[:, 0] - targets).abs().mean()

    train(linear, X, NOISY, loss=absolute, epochs=4, progress=shares.append)
    assert shares[:4] == [0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"loss": "hinge"}, "'hinge'"),
        ({"loss": "binary"}, "must be 0 or 1"),
        ({"loss": "classes", "targets": NOISY > 0}, "each of 2 classes"),
        ({"targets": NOISY[:5]}, "120 rows and targets 5"),
        ({"targets": X}, "targets have shape"),
        ({"targets": np.where(np.arange(120) == 7, np.nan, NOISY)}, "row 7 of the targets"),
        ({"targets": NOISY * 1e30}, "not finite in epoch 1"),
        ({"validation": 1.0}, "validation must be"),
        ({"balance": True}, "balance needs"),
        ({"device": "abacus"}, "'abacus'"),
    ],
)
def test_bad_arguments(changes, message):
    with pytest.raises(ValueError, match=message):
        train(linear, **{"inputs": X, "targets": NOISY, "loss": "squared", **changes})


def test_accuracy_is_recorded_for_classes():
    y = NOISY > 0
    history = train(linear, X, y, loss="binary", validation=(X, y), epochs=3)
    hits = (predict(history.model, X)[:, 0] > 0) == y
    assert history.validation_accuracy[history.best_epoch - 1] == pytest.approx(hits.mean())
    assert len(history.training_accuracy) == 3
