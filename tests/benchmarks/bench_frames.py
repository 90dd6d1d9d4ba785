"""The CPU time of the whole process in default play, against version 0.2.0's."""

from tests.benchmarks.baseline import against_baseline
from tests.benchmarks.timing import Ratio

# One round can be a fifth off, which would pass for a change in the code.
ROUNDS = 3


def measure(cifar):
    for scale in (1, 2):
        (cpu, rate), (old_cpu, old_rate) = against_baseline("play", "0.2.0", cifar, scale, ROUNDS)
        detail = f"{cpu:.0%} of a core against {old_cpu:.0%}"
        work = f"CPU of every thread against 0.2.0, scale {scale}"
        yield Ratio(work, cpu / old_cpu, detail, at_most=0.5)
        detail = f"{rate:.1f} a second against {old_rate:.1f}"
        yield Ratio(
            "Frames that show a new step", round(rate) / round(old_rate), detail, at_least=1
        )
