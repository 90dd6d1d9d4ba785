"""The `train` and `sweep` commands, against the same work in a Python that is already running."""

import os
import subprocess
import sys
from functools import partial

from linearlens.engine import Run, load_dataset
from linearlens.engine.sweeps import sweep_grid
from tests.benchmarks.timing import seconds, slowdown

GRID = {"learning_rate": [0.001, 0.003, 0.01, 0.03], "l2": [0.0001, 0.001, 0.01, 0.1]}
GRID_STEPS = 500


def command(*words):
    program = [sys.executable, "-m", "linearlens.gui"]
    subprocess.run([*program, *map(str, words)], capture_output=True, check=True)


def train(source, steps):
    run = Run(load_dataset(source))
    run.step(steps)
    return run.evaluate(), run.test()


def sweep(source):
    run = Run(load_dataset(source))
    return sweep_grid(run.preprocessing, run.settings, GRID, GRID_STEPS)


def measure(cifar):
    # The commands get compiled bytecode, as after any first launch.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    grid = "--learning-rate", *GRID["learning_rate"], "--l2", *GRID["l2"], "--steps", GRID_STEPS
    for name, source, steps in (("Fashion-MNIST", "fashion", 2000), ("CIFAR-10", cifar, 10_000)):
        typed = seconds(partial(command, "train", "--data", source, "--steps", steps))
        called = seconds(partial(train, source, steps))
        yield slowdown(f"train on {name} for {steps:,} steps, against Python", typed, called)
        typed = seconds(partial(command, "sweep", "--data", source, *grid))
        called = seconds(partial(sweep, source))
        yield slowdown(f"sweep of 16 on {name}, against Python", typed, called)
