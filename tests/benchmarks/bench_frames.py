"""The CPU time of the whole process in default play, against version 0.2.0's."""

import numpy as np

from tests.benchmarks.baseline import against_baseline
from tests.benchmarks.timing import Ratio

# One round can be a fifth off, which would pass for a change in the code.
ROUNDS = 3


def measure(cifar):
    ours, old = np.reshape(against_baseline("play", "0.2.0", cifar, rounds=ROUNDS), (2, 2, 2))
    stretches = "from the start", "from step 1,000"
    for when, (cpu, rate), (old_cpu, old_rate) in zip(stretches, ours, old, strict=True):
        detail = f"{cpu:.0%} of a core against {old_cpu:.0%}"
        yield Ratio(
            f"CPU of every thread against 0.2.0, {when}", cpu / old_cpu, detail, at_most=0.5
        )
        detail = f"{rate:.1f} a second against {old_rate:.1f}"
        yield Ratio(
            "Frames that show a new step", round(rate) / round(old_rate), detail, at_least=1
        )
