"""A histogram of the batch's score differences, coloured by zone."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QPainter

from linearlens.engine.analysis.score_differences import count_by_zone
from linearlens.engine.common.arrays import Floats, Ints
from linearlens.gui.plots.plot import Plot
from linearlens.gui.theme.look import Look, faded

# The share of the plot's height that the bars have.
HEIGHT = 0.36
BARS = 28


class Zone(NamedTuple):
    """A range of score differences, and how many terms are in it. `colour` names a theme colour."""

    name: str
    colour: str
    low: float
    high: float
    terms: int


def zones_of(differences: Floats, margin: float | None) -> list[Zone]:
    """The zones from left to right. A loss without a margin has only incorrect and correct."""
    wrong, in_margin, no_loss = count_by_zone(differences, margin or 0.0)
    zones = [Zone("incorrect", "bad", -np.inf, 0, wrong)]
    if margin:
        zones.append(Zone("in margin", "warm", 0, margin, in_margin))
    return [
        *zones,
        Zone("correct" if margin is None else "no loss", "good", margin or 0, np.inf, no_loss),
    ]


@lru_cache(maxsize=1)
def _edges(low: float, high: float, margin: float) -> Floats:
    """Bin edges from `low` to `high`. The bins' width is the margin times a power of two."""
    unit = margin if margin > (high - low) / 1000 else 1.0
    width = unit * 2.0 ** round(np.log2((high - low) / BARS / unit))
    grid = np.arange(np.ceil(low / width + 0.5), np.floor(high / width - 0.5) + 1) * width
    cuts = np.union1d(grid, [0, margin])
    # With the hinge hidden, the margin may lie far off the axis.
    return np.concatenate([[low], cuts[(low < cuts) & (cuts < high)], [high]])


def binned(differences: Floats, low: float, high: float, margin: float) -> tuple[Floats, Ints]:
    """A histogram's edges and counts.

    No bar straddles 0 or the margin, and the two end bars include all values beyond the range.
    """
    edges = _edges(low, high, margin)
    # A difference of exactly the margin has no loss, so it goes in the bar to the right.
    bars = edges[1:-1].searchsorted(differences, side="right")
    if low < 0 < high:
        # A tie is incorrect, so it goes in the bar to the left of 0.
        bars -= differences == 0
    return edges, np.bincount(bars, minlength=len(edges) - 1)


def paint_bars(
    painter: QPainter, look: Look, plot: Plot, differences: Floats, margin: float, names: float
) -> None:
    """Paint the histogram, leaving `names` pixels above it for the zones' names.

    A bar's height is the square root of its share, so that the last few errors still show.
    """
    low, high = plot.view.viewRange()[0]
    edges, counts = binned(differences, low, high, margin)
    area = plot.area
    theme = look.theme
    starts = edges.tolist()
    across = area.width() / (high - low)
    floor = round(area.bottom())
    sides = (area.left() + (edges - low) * across).round().astype(int).tolist()
    space = floor - plot.to_pixel(0, 0).y() - look.px(10)
    # The tallest bar stops under the zones' names, but gets at least a third of the space.
    tallest = min(space, max(space - names, space / 3) / math.sqrt(counts.max() / len(differences)))
    wrong, in_margin, no_loss = (
        faded(colour, 0.7) for colour in (theme.bad, theme.warm, theme.good)
    )
    for start, (left, right), count in zip(starts, pairwise(sides), counts.tolist(), strict=False):
        if count:
            height = math.ceil(math.sqrt(count / len(differences)) * tallest)
            colour = wrong if start < 0 else in_margin if start < margin else no_loss
            painter.fillRect(left, floor - height, max(1, right - left - 1), height, colour)
