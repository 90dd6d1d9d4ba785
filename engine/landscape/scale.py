"""How losses are spread along a colour bar."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common.arrays import Floats

# The values of `Scale.bend` to choose from. The first is almost linear.
BENDS = (1e-3, 1, 3, 10, 30, 100, 300)
# Where on the colour bar the median loss should fall.
MEDIAN_PLACE = 0.6
# A scale is kept while no more than this much of the bar goes unused at either end.
UNUSED = 0.15
# A surface is flat if its range is at most this fraction of its highest value.
FLAT = 1e-9
# No float needs more significant digits than this.
FLOAT_DIGITS = 18


class Scale(NamedTuple):
    """A colour scale for losses from `low` to `high`.

    A larger `bend` gives more colours to low losses.
    """

    low: float
    high: float
    bend: float

    @classmethod
    def fit(
        cls,
        surface: Floats,
        marks: Floats,
        last: Self | None = None,
        bends: Sequence[float] = BENDS,
    ) -> Self:
        """A scale that covers a surface and some marks on it: `last`, if that still suits."""
        low, high = (float(end(np.append(surface, marks))) for end in (np.min, np.max))
        if high - low <= FLAT * high:
            return cls(0.0, 1.0 if high <= 1 else 2 * high, BENDS[0])
        if last and last.low <= low and high <= last.high:
            bottom, top = last.place([low, high])
            if bottom <= UNUSED and top >= 1 - UNUSED:
                return last
        median = float(np.median(surface))
        low, high = max(0, low - 0.02 * (median - low)), high + 0.02 * (high - low)
        scales = [cls(low, high, bend) for bend in bends]
        return min(scales, key=lambda scale: abs(float(scale.place(median)) - MEDIAN_PLACE))

    def place(self, values: ArrayLike) -> Floats:
        """Where values fall on the bar, from 0 to 1."""
        share = np.clip((np.asarray(values) - self.low) / (self.high - self.low), 0, 1)
        places: Floats = np.log1p(self.bend * share) / math.log1p(self.bend)
        return places

    def value(self, places: ArrayLike) -> Floats:
        """The losses at some places on the bar. It is the inverse of `place`."""
        share = np.expm1(np.asarray(places) * math.log1p(self.bend)) / self.bend
        values: Floats = self.low + share * (self.high - self.low)
        return values

    def ticks(self, count: int) -> list[float]:
        """Round numbers for the ticks, about evenly spread along the bar."""
        edges = self.value(np.linspace(0, 1, 3 * count + 1))
        return [_roundest(edges[i + 1], edges[i + 2]) for i in range(0, 3 * count, 3)]


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits between two others."""
    power = math.ceil(math.log10(high))
    steps = (
        (unit, exponent)
        for exponent in range(power, power - FLOAT_DIGITS, -1)
        for unit in (5, 2, 1)
    )
    values = (round(math.ceil(low / (unit * 10.0**e)) * unit * 10.0**e, -e) for unit, e in steps)
    return next((value for value in values if value <= high), low)
