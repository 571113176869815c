"""Retrains the model of `classify_series`. The defaults made the shipped one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import numpy as np
import typer

from iterata.arguments import whole
from iterata.cli.messages import reporting
from iterata.cli.table_options import checked_output
from iterata.extras import require
from iterata.learn.series.model import LABELS
from iterata.learn.series.training.examples import examples
from iterata.learn.series.training.families import DEVELOPMENT, TRAINING, Family

if TYPE_CHECKING:
    from iterata.arguments import Floats, Integers


def labelled(
    families: Sequence[Family], count: int, seed: Sequence[int]
) -> tuple[Floats, Integers]:
    print(f"Measuring {count:,} series of {len(families)} families and of noise", flush=True)
    features, labels = zip(*examples(families, count, np.random.default_rng(seed)), strict=True)
    return np.concatenate(features, dtype=np.float32), np.concatenate(labels)


def retrain(
    output: Annotated[str, typer.Argument(help="The .onnx file to write.")],
    series: Annotated[int, typer.Option(help="How many to train on.")] = 120_000,
    seed: int = 0,
) -> None:
    """Train and calibrate the model of classify_series."""
    series, seed = whole("--series", series, 1000, 5_000_000), whole("--seed", seed)
    path = checked_output(output, ".onnx")
    require("torch", "Retraining", "torch", "onnx", "onnxscript")
    from iterata.learn.series.training import network
    from iterata.nn.loop import predict

    model = network.trained(*labelled(TRAINING, series, (seed, 0)), seed)
    features, labels = labelled(DEVELOPMENT, max(series // 20, 1000), (seed, 1))
    network.calibrate(model, features, labels)
    network.save(model, features[:2], path)
    right = predict(model, features).argmax(1) == labels
    recalls = [f"{name} {right[labels == i].mean():.1%}" for i, name in enumerate(LABELS)]
    print(f"Wrote {output}. Right on the development families: {', '.join(recalls)}")


if __name__ == "__main__":
    typer.run(reporting()(retrain))
