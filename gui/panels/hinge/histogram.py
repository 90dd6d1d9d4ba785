"""The batch's leads as bars under the curve, coloured by what they cost."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QPainter

from linearlens.engine.analysis.rivals import standings
from linearlens.engine.common.arrays import Floats, Ints
from linearlens.gui.plots.plot import Plot
from linearlens.gui.theme.look import Look, faded

# The share of the plot's height that the bars have.
HEIGHT = 0.36
BARS = 28


class Zone(NamedTuple):
    """A range of leads, and how many terms are in it. `colour` names a colour of the theme."""

    name: str
    colour: str
    low: float
    high: float
    terms: int


def zones_of(leads: Floats, margin: float | None) -> list[Zone]:
    """Without a margin, no lead is free."""
    wrong, in_band, free = standings(leads, margin or 0.0)
    zones = [Zone("incorrect", "bad", -np.inf, 0, wrong)]
    if margin:
        zones.append(Zone("in margin", "warm", 0, margin, in_band))
    return [
        *zones,
        Zone("correct" if margin is None else "no loss", "good", margin or 0, np.inf, free),
    ]


@lru_cache(maxsize=1)
def _edges(low: float, high: float, margin: float) -> Floats:
    unit = margin if margin > (high - low) / 1000 else 1.0
    width = unit * 2.0 ** round(np.log2((high - low) / BARS / unit))
    grid = np.arange(np.ceil(low / width + 0.5), np.floor(high / width - 0.5) + 1) * width
    cuts = np.union1d(grid, [0, margin])
    # With the hinge hidden, the margin may lie far off the axis.
    return np.concatenate([[low], cuts[(low < cuts) & (cuts < high)], [high]])


def binned(leads: Floats, low: float, high: float, margin: float) -> tuple[Floats, Ints]:
    """Edges and counts. No bar straddles 0 or the margin, and the end bars hold all beyond."""
    edges = _edges(low, high, margin)
    # A tie is wrong, and a lead of exactly the margin is free.
    bars = edges[1:-1].searchsorted(leads, side="right") - (leads == 0)
    return edges, np.bincount(bars, minlength=len(edges) - 1)


def paint_bars(
    painter: QPainter, look: Look, plot: Plot, leads: Floats, margin: float, names: float
) -> None:
    """Heights go by the square root of the share, so that the last few costly terms still show."""
    low, high = plot.view.viewRange()[0]
    edges, counts = binned(leads, low, high, margin)
    area = plot.area
    theme = look.theme
    starts = edges.tolist()
    across = area.width() / (high - low)
    floor = round(area.bottom())
    sides = (area.left() + (edges - low) * across).round().astype(int).tolist()
    space = floor - plot.to_pixel(0, 0).y() - look.px(10)
    # The tallest bar stops under the zones' names, unless that would leave it too little.
    tallest = min(space, max(space - names, space / 3) / math.sqrt(counts.max() / len(leads)))
    wrong, in_band, free = (faded(colour, 0.7) for colour in (theme.bad, theme.warm, theme.good))
    for start, (left, right), count in zip(starts, pairwise(sides), counts.tolist(), strict=False):
        if count:
            height = math.ceil(math.sqrt(count / len(leads)) * tallest)
            colour = wrong if start < 0 else in_band if start < margin else free
            painter.fillRect(left, floor - height, max(1, right - left - 1), height, colour)
