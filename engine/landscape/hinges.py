"""Sums of hinge terms, and counts of misclassified examples, at every point of a grid.

A term is c + a u + b v, and `terms` stacks c, u and v on its first axis. The grid's axes `a` and
`b` must be strictly increasing.

Along a row of the grid, where a is fixed, a term crosses zero at one value of b: its kink. So each
term is added once per row, at its kink, and a cumulative sum fills in the row. That is far cheaper
than evaluating every term at every point.
"""

from collections.abc import Iterator

import numpy as np

from linearlens.engine.common.arrays import Array, Floats, Ints, slices
from linearlens.engine.common.progress import Progress, portion, silent

# Work arrays of this many values stay in the processor's cache.
BLOCK_VALUES = 1 << 14
# A term with no slope is given this one, which puts its kink beyond any grid.
LEAST_SLOPE = 1e-150
# A sum of squares below this fraction of its positive parts is mostly cancellation error.
CANCELLED = 1e-9
# A term within this fraction of its own size from 0 counts as a tie.
TIE = 1e-14


def hinge_sums(
    terms: Floats, a: Floats, b: Floats, squared: bool = False, progress: Progress = silent
) -> Floats:
    """The sum of max(0, term), or of its square. NaN marks a point lost to rounding."""
    terms = terms.reshape(3, -1)
    lowest, highest = extremes(terms, a, b)
    always = terms.compress(lowest > 0, axis=1)
    if squared:
        sums = square_sums(always, a, b)
    else:
        c, u, v = always.sum(axis=1)
        sums = c + u * a[:, None] + v * b
    crossing = (lowest <= 0) & (highest > 0)
    rising = terms.compress(crossing & (terms[2] >= 0), axis=1)
    sums += _rising_sums(rising, a, b, squared, portion(progress, 0, 0.5))
    # Negating b turns a term that falls along the row into one that rises.
    falling = terms.compress(crossing & (terms[2] < 0), axis=1) * [[1], [1], [-1]]
    sums += _rising_sums(falling, a, -b[::-1], squared, portion(progress, 0.5, 1))[:, ::-1]
    return np.maximum(sums, 0)


def square_sums(terms: Floats, a: Floats, b: Floats) -> Floats:
    """The sum of the terms' squares.

    A QR decomposition gives three terms with the same sum, which loses no digits to cancellation.
    """
    sums = np.zeros((len(a), len(b)))
    for c, u, v in np.linalg.qr(terms.reshape(3, -1).T, mode="r") if terms.size else ():
        sums += (c + u * a[:, None] + v * b) ** 2
    return sums


def mistake_counts(
    terms: Floats, wins_ties: Floats, a: Floats, b: Floats, progress: Progress = silent
) -> Floats:
    """How many examples are misclassified, given s_j - s_y of each incorrect class j.

    `terms` is (3, K - 1, N). Along a row, an example is correct from the last kink of a falling
    term to the first kink of a rising one. `wins_ties` is 1 for a class that would win a tie with
    the correct class, and otherwise -1.
    """
    c, u, v = terms
    # Shift each term by a little more than rounding error, so that `wins_ties` decides each tie.
    c = c + wins_ties * (TIE * np.abs(c) + LEAST_SLOPE**0.5)
    lines = np.stack([c, u, wins_ties * TIE * np.abs(u)], axis=2)
    powers = np.vstack([np.ones(len(a)), a, np.abs(a)])
    per_slope = np.where(v < 0, 1, -1) / np.maximum(np.abs(v), LEAST_SLOPE)
    starts = np.where(v < 0, np.inf, -np.inf)
    bins = _Bins(len(a), b)
    changes = np.zeros(bins.size, np.intp)
    for part in blocks(c.shape[1], len(a) * len(c) // 8, progress):
        kinks = lines[:, part] @ powers * per_slope[:, part, None]
        first = np.minimum(kinks, starts[:, part, None]).max(axis=0, initial=-np.inf)
        last = np.maximum(kinks, starts[:, part, None]).min(axis=0, initial=np.inf)
        np.add.at(changes, bins.after(first), 1)
        np.add.at(changes, bins.after(np.maximum(first, last)), -1)
    counts: Floats = float(c.shape[1]) - bins.running(changes)
    return counts


def extremes(terms: Floats, a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Each term's lowest and highest value on the grid, which are at its corners."""
    c, u, v = terms
    along_a, along_b = (u * a[0], u * a[-1]), (v * b[0], v * b[-1])
    lowest = c + np.minimum(*along_a) + np.minimum(*along_b)
    return lowest, c + np.maximum(*along_a) + np.maximum(*along_b)


def blocks(count: int, values_each: int, progress: Progress) -> Iterator[slice]:
    """Slices of `count` items of `values_each` values, each with about `BLOCK_VALUES` values."""
    return slices(count, BLOCK_VALUES // max(1, values_each), progress)


def _rising_sums(terms: Floats, a: Floats, b: Floats, squared: bool, progress: Progress) -> Floats:
    """Compute `hinge_sums` for terms that rise with b.

    Each term goes in the bin just after its kink, so a cumulative sum along the row adds up the
    terms that are positive at each point.
    """
    bins = _Bins(len(a), b)
    per_slope = -1 / np.maximum(terms[2], LEAST_SLOPE)
    kink_lines = (terms[:2] * per_slope).T
    powers = np.vstack([np.ones(len(a)), a])
    # Pack a term's value at b = 0 and its slope into a complex number, so one `add.at` adds both.
    to_pairs = np.vstack([powers, np.full(len(a), 1j)]).view(float)
    pairs = np.zeros(bins.size, complex)
    squares = np.zeros(bins.size)
    for part in blocks(len(per_slope), len(a), progress):
        places = bins.after(kink_lines[part] @ powers)
        lines = (terms[:, part].T @ to_pairs).view(complex).ravel()
        if squared:
            np.add.at(squares, places, lines.real**2)
            lines *= lines.imag
        np.add.at(pairs, places, lines)
    on = bins.running(pairs)
    sums: Floats = on.real + on.imag * b
    if squared:
        parts = bins.running(squares) + on.imag * b**2
        sums = parts + 2 * on.real * b
        sums[sums < CANCELLED * parts] = np.nan
    return sums


class _Bins:
    """One bin for each grid point, and one past the end of each row."""

    def __init__(self, rows: int, b: Floats) -> None:
        self.b = b
        self.size = rows * (len(b) + 1)
        self.row_starts = np.arange(rows) * (len(b) + 1)
        self.step = (b[-1] - b[0]) / max(1, len(b) - 1)
        drift = np.abs(b - np.linspace(b[0], b[-1], len(b))).max()
        self.is_even = drift < self.step / 4

    def after(self, kinks: Floats) -> Ints:
        """The flat index of the bin of the first grid point past each (count, rows) kink."""
        places: Ints
        if self.is_even:
            nearest = kinks - (self.b[0] - self.step / 2)
            nearest *= 1 / self.step
            places = nearest.clip(0, len(self.b) - 1, out=nearest).astype(np.intp)
            places += kinks >= self.b.take(places, mode="clip")
        else:
            places = np.searchsorted(self.b, kinks, side="right")
        places += self.row_starts
        return places.ravel()

    def running(self, totals: Array) -> Array:
        """The cumulative sum of the bins' totals along each row, at each grid point."""
        return totals.reshape(len(self.row_starts), -1).cumsum(axis=1)[:, :-1]
