"""One classifier on pixels, HOG and pretrained features, and the figures stored for the lesson."""

from functools import cache
from typing import NamedTuple

import numpy as np

from linearlens import resources
from linearlens.engine.common.arrays import Floats
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.settings import Settings
from linearlens.engine.training.trials import Trial, train_trials

STORED_FILE = resources.FOLDER / "pretrained" / "stored.npz"
COMPARED = ("pixels", "hog", "resnet18")
STEPS = 50
# How many channels are drawn for each stage of the network.
SHOWN_CHANNELS = 3


class Comparison(NamedTuple):
    """The validation accuracy with each of `COMPARED`, which is None if training diverged."""

    name: str
    accuracies: tuple[float | None, ...]
    train_count: int
    val_count: int
    class_count: int


class Stored(NamedTuple):
    """The results that resources/pretrained/make_stored.py saved.

    `comparison` is on CIFAR-10. The activations, the input `x` and the class activation `maps` are
    those of the bundled cat photograph.
    """

    comparison: Comparison
    class_names: list[str]
    # Each stage's (rows, columns, SHOWN_CHANNELS) activations, and its whole number of channels.
    stages: list[Floats]
    channels: list[int]
    x: Floats
    maps: Floats


def train_compared(inputs: Inputs, progress: Progress = silent) -> dict[str, Trial]:
    """The softmax classifier after `STEPS` steps on each set of features."""
    plans = [Settings(loss="softmax", features=name).over(inputs.data.presets) for name in COMPARED]
    trials = train_trials(inputs, plans, lambda _: STEPS, progress)
    return {COMPARED[index]: trial for index, trial in trials}


def compare_features(inputs: Inputs, progress: Progress = silent) -> Comparison:
    data = inputs.data
    trials = train_compared(inputs, progress)
    accuracies = tuple(trials[name].val_accuracy for name in COMPARED)
    return Comparison(data.name, accuracies, len(data.train), len(data.val), len(data.class_names))


def most_varied_channels(activations: Floats) -> Floats:
    """The few channels of a stage that vary most over the image."""
    return activations[..., np.argsort(-activations.std(axis=(0, 1)))[:SHOWN_CHANNELS]]


@cache
def stored_figures() -> Stored:
    with np.load(STORED_FILE) as file:
        names = file["class_names"].tolist()
        train_count, val_count = file["counts"].tolist()
        accuracies = tuple(file["accuracies"].tolist())
        channels = file["channels"].tolist()
        return Stored(
            Comparison("CIFAR-10", accuracies, train_count, val_count, len(names)),
            names,
            [file[f"stage_{index}"].astype(np.float32) for index in range(len(channels))],
            channels,
            file["x"],
            file["maps"],
        )
