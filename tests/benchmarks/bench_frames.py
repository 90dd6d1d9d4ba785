"""A frame of the five panels in play on CIFAR-10, against version 0.1.1's."""

import numpy as np

from tests.benchmarks.baseline import against_baseline
from tests.benchmarks.timing import Ratio, slowdown

# One round can be a fifth off, which would pass for a change in the code.
ROUNDS = 5


def measure(cifar):
    for scale in (1, 2):
        ours, old = np.reshape(against_baseline("frame", cifar, scale, ROUNDS), (2, 2, 2))
        for when, (cost, rate), (old_cost, old_rate) in zip(
            ("from the start", "1,000 steps on"), ours, old, strict=True
        ):
            work = f"CPU for a frame against 0.1.1, scale {scale}, {when}"
            yield slowdown(work, cost, old_cost, at_most=0.4)
            detail = f"{rate:.1f} a second against {old_rate:.1f}"
            yield Ratio("Frames against 0.1.1", round(rate) / round(old_rate), detail, at_least=1)
