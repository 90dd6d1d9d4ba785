"""Softmax losses summed over a whole grid.

An example's loss is ln(1 + sum over its incorrect classes of exp(c + a u + b v)), and `terms` holds
c, u and v as (3, K - 1, N). The exponential factors into exp(c + a u) exp(b v), so the sums for the
whole grid are one small matrix product. That works while the factors fit in a float.
"""

import numpy as np

from linearlens.engine.common.arrays import Floats
from linearlens.engine.common.progress import Progress, portion, silent
from linearlens.engine.landscape.hinges import blocks, extremes

# The largest exponents that are safe in each precision.
SINGLE_LIMIT = 80.0
DOUBLE_LIMIT = 700.0
# Below this mean loss, adding the 1 in single precision would lose too many digits.
SMALL_LOSS = 0.02


def softmax_sums(terms: Floats, a: Floats, b: Floats, progress: Progress = silent) -> Floats:
    """The sum of the examples' losses at each grid point. Small sums are redone precisely."""
    sums = _sums(terms, a, b, False, portion(progress, 0, 0.8))
    small = sums < SMALL_LOSS * terms.shape[2]
    if small.any():
        rows, columns = small.any(axis=1), small.any(axis=0)
        again = _sums(terms, a[rows], b[columns], True, portion(progress, 0.8, 1))
        sums[np.ix_(rows, columns)] = again
    return sums


def _sums(terms: Floats, a: Floats, b: Floats, precise: bool, progress: Progress) -> Floats:
    """Sum the losses, giving each example the quickest method that its exponents allow.

    The methods are `_factored` in float32, `_factored` in float64, and `_shifted`. `precise` rules
    out float32 and shared logarithms.
    """
    middle_a, middle_b = (a[0] + a[-1]) / 2, (b[0] + b[-1]) / 2
    centred = np.stack([terms[0] + middle_a * terms[1] + middle_b * terms[2], *terms[1:]])
    a, b = a - middle_a, b - middle_b
    lowest, highest = extremes(centred, a, b)
    peaks = highest.max(axis=0, initial=0)
    extent = np.maximum(peaks, -lowest.min(axis=0, initial=0))
    single = (extent < SINGLE_LIMIT) & (not precise)
    double = (extent < DOUBLE_LIMIT) & ~single
    shifted = ~(single | double)
    # The share of the work that is done after each method, for the progress bar.
    shifted_done = shifted.mean()
    single_done = 1 - double.mean()
    sums = _shifted(centred[:, :, shifted], a, b, portion(progress, 0, shifted_done))
    for chosen, dtype, limit, stage in (
        (
            single,
            np.float32,
            SINGLE_LIMIT,
            portion(progress, shifted_done, max(shifted_done, single_done)),
        ),
        (double, np.float64, DOUBLE_LIMIT, portion(progress, single_done, 1)),
    ):
        order = np.flatnonzero(chosen)[np.argsort(peaks[chosen])]
        # How many examples' sums can be multiplied, to share one logarithm, without overflow.
        batchable = None if precise else limit / (peaks[order] + np.log(terms.shape[1] + 2))
        sums += _factored(centred[:, :, order].astype(dtype), a, b, batchable, stage)
    return sums


def _factored(
    terms: Floats, a: Floats, b: Floats, batchable: Floats | None, progress: Progress
) -> Floats:
    """Sum the losses by matrix products.

    `batchable` gives, for each example, how many examples may share one logarithm, by ln x + ln y =
    ln xy. With None, each has its own `log1p`, which is more precise.
    """
    if batchable is not None:
        # The correct class is one more term, exp(0).
        terms = np.concatenate(
            [terms, np.zeros_like(terms[:, :1], shape=(3, 1, len(batchable)))], 1
        )
    lines = np.ascontiguousarray(terms.T)
    to_exponents = np.zeros((3, len(a) + len(b)), terms.dtype)
    to_exponents[0, : len(a)] = 1
    to_exponents[1, : len(a)] = a
    to_exponents[2, len(a) :] = b
    sums = np.zeros((len(a), len(b)))
    values_each = len(a) * len(b) + lines.shape[1] * (len(a) + len(b))
    # The divisor only tunes how many examples go in a block, and so the speed.
    for part in blocks(len(lines), values_each * terms.itemsize // 50, progress):
        block = lines[part]
        exponents = block.reshape(-1, 3) @ to_exponents
        factors = np.exp(exponents, out=exponents).reshape(*block.shape[:2], len(a) + len(b))
        totals = factors[:, :, : len(a)].transpose(0, 2, 1) @ factors[:, :, len(a) :]
        if batchable is None:
            sums += np.log1p(totals, out=totals).sum(axis=0)
            continue
        together = max(1, int(batchable[part][-1]))
        for start in range(0, len(totals), together):
            product = totals[start : start + together].prod(axis=0)
            sums += np.log(product, out=product)
    return sums


def _shifted(terms: Floats, a: Floats, b: Floats, progress: Progress) -> Floats:
    """Sum the losses whose factors would overflow, by subtracting the largest exponent first."""
    sums = np.zeros((len(a), len(b)))
    # The divisor only tunes how many examples go in a block, and so the speed.
    for part in blocks(terms.shape[2], terms.shape[1] * len(b) // 4, progress):
        c, u, v = terms[:, :, part, None]
        row = c + v * b
        for i, along in enumerate(a):
            excess = row + u * along
            top = excess.max(axis=0, initial=0)
            excess -= top
            rest = np.exp(excess, out=excess).sum(axis=0)
            sums[i] += (top + np.log1p(rest + np.expm1(-top))).sum(axis=0)
    return sums
