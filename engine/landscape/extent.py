"""How much of a plane to show."""

from collections.abc import Sequence

import numpy as np

from linearlens.engine.common.arrays import Floats
from linearlens.engine.common.progress import Progress, in_stages
from linearlens.engine.landscape.examples import Examples
from linearlens.engine.landscape.plane import Box, Plane
from linearlens.engine.landscape.surface import total_losses
from linearlens.engine.settings import Settings

# A pinned run is kept in view if that needs a frame no more than this many times as large.
FURTHEST_PINNED = 6
# A frame is kept until the path comes this near its edge, or it is this many times too large.
INSIDE = 0.92
TOO_LARGE = 1.7
# A path counts as a single point if it is no more than this many rounding errors wide.
ROUNDING_ERRORS = 10
# The grid search for a minimum: its first width in `score_unit`s, the points of each grid, and the
# number of grids, each a quarter as wide as the last.
SEARCH_SPAN = 24
SEARCH_POINTS = 21**2
SEARCH_ROUNDS = 3
# A point counts as a minimum if its loss exceeds the lowest by at most this fraction of the drop
# from the plane's origin to the lowest.
NEAR_MINIMUM = 0.01


def home_box(
    wanted: Floats,
    pinned: Sequence[Floats],
    scores: Floats,
    origin: Floats,
    aspect: float,
    padding: float,
    last: Box | None,
) -> Box:
    """The default frame: a box around the `wanted` points, enlarged by the factor `padding`.

    It also covers the nearby parts of the `pinned` paths. The `last` frame is kept while it still
    fits, so that the picture holds still.
    """
    box = Box.around(wanted).shaped(aspect)
    least = 0.0
    size = float(np.linalg.norm(origin))
    if box.width <= ROUNDING_ERRORS * np.finfo(scores.dtype).eps * size:
        # The path is one point. A frame as large as the weights shows where the loss changes.
        least = max(4 * score_unit(scores), 3 * size)
    nearby = Box(box.a, box.b, least, 0) if least else box
    nearby = nearby.shaped(aspect).zoomed(FURTHEST_PINNED)
    wanted = np.vstack([wanted, *(points[nearby.inside(points)] for points in pinned)])
    box = Box.around(wanted)
    box = box._replace(width=max(box.width, least)).shaped(aspect).zoomed(padding)
    if last is None or not np.isclose(last.width / last.height, aspect):
        return box
    suits = last.zoomed(INSIDE).inside(wanted).all() and least <= last.width < TOO_LARGE * box.width
    return last if suits else box


def score_unit(scores: Floats) -> float:
    """The distance on a plane that changes an example's scores by about 1."""
    change = float(np.linalg.norm(scores[1:].astype(float))) / (2 * scores.shape[1]) ** 0.5
    return 1 / change if change > 1e-9 else 1.0


def nearest_minimum(
    plane: Plane, examples: Examples, scores: Floats, settings: Settings, progress: Progress
) -> Floats:
    """(1, 2): the point nearest the origin whose loss is close to the lowest, by grid search."""
    span = SEARCH_SPAN * score_unit(scores)
    box = Box(0, 0, span, span)
    tried = []
    for _, stage in in_stages(range(SEARCH_ROUNDS), progress):
        a, b = box.grid(SEARCH_POINTS)
        losses = total_losses(scores, examples.labels, plane.basis, a, b, settings, stage)
        tried.append(np.dstack([*np.meshgrid(a, b, indexing="ij"), losses]).reshape(-1, 3))
        best_a, best_b = tried[-1][losses.argmin(), :2]
        box = Box(best_a, best_b, box.width / 4, box.height / 4)
    found = np.vstack(tried)
    distances = np.hypot(found[:, 0], found[:, 1])
    losses = found[:, 2]
    low_enough = losses <= losses.min() + NEAR_MINIMUM * (losses[distances.argmin()] - losses.min())
    return found[None, np.where(low_enough, distances, np.inf).argmin(), :2]
