"""A 40-frame GIF of the whole window, against version 0.1.1's."""

from tests.benchmarks.baseline import against_baseline
from tests.benchmarks.timing import slowdown


def measure(cifar):
    (took, cpu), (old_took, old_cpu) = against_baseline("gif", "0.1.1", cifar)
    yield slowdown("A 40-frame GIF against 0.1.1", took, old_took, at_most=0.5)
    yield slowdown("The same, in CPU time", cpu, old_cpu)
