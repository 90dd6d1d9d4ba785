"""What rewinding costs, in time and in memory."""

import gc
from functools import partial

import numpy as np
import psutil

from linearlens.engine import Run, Settings, load_dataset
from tests.benchmarks.timing import Ratio, seconds


def resident_mb():
    gc.collect()
    return psutil.Process().memory_info().rss / 1e6


def measure(cifar):
    data = load_dataset(cifar)
    # Adam keeps the most for each checkpoint.
    run = Run(data, Settings(optimizer="adam", batch_size=1))
    before = resident_mb()
    run.step(1_000_000)
    run.seek(777_777)
    kept = f"{len(run.history.branch.checkpoints)} checkpoints, {len(run.batch_losses):,} losses"
    yield Ratio(
        "History at a million steps, Adam", resident_mb() - before, kept, at_most=300, unit="MB"
    )

    run = Run(data, Settings(optimizer="adam"))
    step = seconds(lambda: run.step(10_000), 1) / 10_000
    targets = np.random.default_rng(0).integers(0, 10_000, 200)
    times = [seconds(partial(run.seek, target), 1) for target in targets]
    detail = f"slowest {max(times) * 1e3:.1f} ms, mean {np.mean(times) * 1e3:.1f} ms"
    yield Ratio(
        "Slowest of 200 seeks in 10,000 steps", max(times) / step, detail, at_most=100, unit="steps"
    )

    for loss in ("svm", "softmax"):
        run = Run(data, Settings(loss=loss))
        run.seek_epoch(10)
        work = f"CIFAR-10 test accuracy, default settings, {loss}"
        yield Ratio(work, 100 * run.test().accuracy, f"rate {run.rate:g}", 39, unit="%")
