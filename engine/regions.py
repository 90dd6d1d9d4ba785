"""A classifier's decision regions and boundaries, for data with two columns.

Everything here is in the data's own coordinates, as loaded. Points are rows of x and y.
"""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Floats, Ints, slices
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.kernels.products import scores_of
from linearlens.engine.model.inputs import CHUNK_VALUES, Inputs, checked_params
from linearlens.engine.model.losses.hinge import HingeLoss
from linearlens.engine.neighbours import neighbours_in

# As the weights grow, the longest arrow approaches this fraction of the view's shorter side.
ARROW_REACH = 0.4
MOST_CELLS_ACROSS = 4096


class Rectangle(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float

    @property
    def corners(self) -> Floats:
        """The four corners, anticlockwise from the bottom left."""
        left, right, bottom, top = self
        return np.array([(left, bottom), (right, bottom), (right, top), (left, top)], float)

    def grid(self, rows: int, columns: int) -> Floats:
        """(rows * columns, 2): the middle of each cell, row by row from the bottom."""
        x = np.linspace(self.left, self.right, 2 * columns + 1)[1::2]
        y = np.linspace(self.bottom, self.top, 2 * rows + 1)[1::2]
        return np.stack(np.meshgrid(x, y), axis=2).reshape(-1, 2)


class Line(NamedTuple):
    """A segment on which class `label` beats the next best, `runner_up`, by a given margin."""

    label: int
    runner_up: int
    ends: Floats


def view_of(data: Dataset, padding: float = 0.1) -> Rectangle:
    """A rectangle around all the points of a dataset.

    Args:
        data: A dataset with two columns.
        padding: The fraction of the points' extent that is added on each side.

    Example:
        >>> from linearlens.engine import load_dataset
        >>> data = load_dataset("blobs")
        >>> bool(view_of(data).left < data.train.x[:, 0].min())
        True
    """
    checks.instance(data, "data", Dataset)
    padding = checks.number(padding, "padding", 0)
    _check_planar(data)
    return view_around(np.concatenate([split.x for split in data.splits.values()]), padding)


def view_around(points: Floats, padding: float) -> Rectangle:
    """The bounding box of the points, with `padding` times its size added on each side."""
    low, high = points.min(axis=0), points.max(axis=0)
    spare = np.where(high > low, (high - low) * padding, 1.0)
    return Rectangle(*np.column_stack([low - spare, high + spare]).ravel().tolist())


def plane_params(inputs: Inputs, params: Floats) -> Floats:
    """(K, 3): parameters that give the same scores straight from unstandardized points."""
    params = checked_params(inputs, params)
    _check_planar(inputs.data)
    if not inputs.feature.is_raw:
        raise LensError(
            f"{inputs.feature.title} features have curved decision boundaries: use class_grid."
        )
    return inputs.params_to_raw(params)


def class_grid(
    inputs: Inputs, params: Floats, view: Rectangle, shape: tuple[int, int] = (200, 200)
) -> Ints:
    """The predicted class of each cell. Row 0 is the bottom of the view.

    Args:
        inputs: The preprocessed data, from `Run.preprocessing`.
        params: (K, D + 1): the weights, with the bias as the last column.
        view: The part of the plane to cover, such as `view_of` gives.
        shape: The numbers of the grid's rows and columns.

    Example:
        >>> from linearlens.engine import Run, load_dataset
        >>> run = Run(load_dataset("blobs"))
        >>> run.edit([[1, 0], [-1, 0], [0, 0]])
        >>> class_grid(run.preprocessing, run.state.params, view_of(run.data), (2, 2)).tolist()
        [[1, 0], [1, 0]]
    """
    view = _checked_view(view)
    shape = _checked_shape(shape)
    params = checked_params(inputs, params)
    points = view.grid(*shape)
    _check_planar(inputs.data)
    parts = slices(len(points), CHUNK_VALUES // max(params.shape))
    scores = (scores_of(inputs.transform(points[part]), params) for part in parts)
    classes: Ints = np.concatenate([each.argmax(axis=1) for each in scores])
    return classes.reshape(shape)


def neighbour_grid(
    inputs: Inputs,
    view: Rectangle,
    k: int = 5,
    metric: str = "l2",
    shape: tuple[int, int] = (200, 200),
    progress: Progress = silent,
) -> Ints:
    """The class that kNN on the training split predicts in each cell of a grid, like `class_grid`.

    Args:
        inputs: The preprocessed data, from `Run.preprocessing`.
        view: The part of the plane to cover, such as `view_of` gives.
        k: How many neighbours vote.
        metric: "l1" or "l2".
        shape: The numbers of the grid's rows and columns.
        progress: Called now and then with the fraction that is done.

    Example:
        >>> from linearlens.engine import Run, load_dataset
        >>> run = Run(load_dataset("blobs"))
        >>> neighbour_grid(run.preprocessing, view_of(run.data), shape=(20, 30)).shape
        (20, 30)
    """
    checks.instance(inputs, "inputs", Inputs)
    view = _checked_view(view)
    shape = _checked_shape(shape)
    _check_planar(inputs.data)
    return neighbours_in(inputs, view.grid(*shape), k, metric, progress).predictions.reshape(shape)


def class_regions(
    inputs: Inputs, params: Floats, view: Rectangle, margin: float = 0.0
) -> list[Floats]:
    """The corners of the convex polygon in which each class wins by at least `margin`.

    A class that wins nowhere in the view has no corners.

    Args:
        inputs: The preprocessed data, from `Run.preprocessing`.
        params: (K, D + 1): the weights, with the bias as the last column.
        view: The part of the plane to cover, such as `view_of` gives.
        margin: How far the class's score must exceed every other score.

    Example:
        >>> from linearlens.engine import Run, load_dataset
        >>> run = Run(load_dataset("blobs"))
        >>> len(class_regions(run.preprocessing, run.state.params, view_of(run.data)))
        3
    """
    view = _checked_view(view)
    margin = checks.number(margin, "margin")
    plane = plane_params(inputs, params)
    regions = [_where_winning(view.corners, plane, label, margin) for label in range(len(plane))]
    return [corners if len(corners) > 2 else corners[:0] for corners in regions]


def zero_loss_polygons(
    inputs: Inputs, params: Floats, view: Rectangle, loss: HingeLoss
) -> list[Floats]:
    """The corners of the convex polygon in which each class's examples would have no loss."""
    plane = plane_params(inputs, params)
    regions = []
    for label in range(len(plane)):
        corners = view.corners
        differences = loss.score_differences(plane.T, np.full(3, label)).T
        for difference in differences[loss.classes_with_terms(label, len(plane))]:
            corners = _clip_polygon(corners, difference, loss.margin)[0]
        regions.append(corners if len(corners) > 2 else corners[:0])
    return regions


def margin_lines(inputs: Inputs, params: Floats, view: Rectangle, margin: float) -> list[Line]:
    """Where a class wins by exactly the margin. Beyond these lines its points have no SVM loss.

    Args:
        inputs: The preprocessed data, from `Run.preprocessing`.
        params: (K, D + 1): the weights, with the bias as the last column.
        view: The part of the plane to cover, such as `view_of` gives.
        margin: The SVM's margin.

    Example:
        >>> from linearlens.engine import Run, load_dataset
        >>> run = Run(load_dataset("blobs"))
        >>> run.edit([[3, 0], [-3, 0], [0, 3]])
        >>> len(margin_lines(run.preprocessing, run.state.params, view_of(run.data), 1.0))
        6
    """
    view = _checked_view(view)
    margin = checks.number(margin, "margin")
    plane = plane_params(inputs, params)
    lines = []
    for label, runner_up in permutations(range(len(plane)), 2):
        difference = plane[label] - plane[runner_up]
        if difference[:2].any():
            region = _where_winning(view.corners, plane, label, margin, ignored=runner_up)
            ends = _clip_polygon(region, difference, margin)[1]
            if len(ends) > 1:
                lines.append(Line(label, runner_up, ends[[0, -1]]))
    return lines


def borders(inputs: Inputs, params: Floats, view: Rectangle) -> list[Line]:
    """The decision boundaries, with one segment for each pair of classes that meet.

    Args:
        inputs: The preprocessed data, from `Run.preprocessing`.
        params: (K, D + 1): the weights, with the bias as the last column.
        view: The part of the plane to cover, such as `view_of` gives.

    Example:
        >>> from linearlens.engine import Run, load_dataset
        >>> run = Run(load_dataset("blobs"))
        >>> run.edit([[1, 0], [-1, 0], [0, 1]])
        >>> len(borders(run.preprocessing, run.state.params, view_of(run.data)))
        3
    """
    return [line for line in margin_lines(inputs, params, view, 0.0) if line.label < line.runner_up]


def weight_arrows(inputs: Inputs, params: Floats, view: Rectangle) -> Floats:
    """(K, 2, 2): the tail and the tip of an arrow for each class.

    An arrow starts at the training mean, and points the way its class's score rises fastest. The
    arrows share one scale, which shrinks as the weights grow so that they stay in view.

    Args:
        inputs: The preprocessed data, from `Run.preprocessing`.
        params: (K, D + 1): the weights, with the bias as the last column.
        view: The part of the plane to cover, such as `view_of` gives.

    Example:
        >>> from linearlens.engine import Run, load_dataset
        >>> run = Run(load_dataset("blobs"))
        >>> weight_arrows(run.preprocessing, run.state.params, view_of(run.data)).shape
        (3, 2, 2)
    """
    view = _checked_view(view)
    weights = plane_params(inputs, params)[:, :2]
    reach = ARROW_REACH * min(view.right - view.left, view.top - view.bottom)
    scale = reach / (np.linalg.norm(weights, axis=1).max() + 1 / inputs.spread.mean())
    tails = np.broadcast_to(inputs.mean, weights.shape)
    return np.stack([tails, tails + scale * weights], axis=1)


def _where_winning(
    corners: Floats, plane: Floats, label: int, margin: float, ignored: int | None = None
) -> Floats:
    """The part of a polygon where class `label` beats all others but `ignored` by `margin`."""
    for runner_up, difference in enumerate(plane[label] - plane):
        if runner_up < label and not difference.any():
            return corners[:0]  # A tie goes to the first class.
        if runner_up not in (label, ignored):
            corners = _clip_polygon(corners, difference, margin)[0]
    return corners


def _clip_polygon(corners: Floats, line: Floats, least: float) -> tuple[Floats, Floats]:
    """Clip a convex polygon to the half-plane line · (x, y, 1) ≥ `least` (Sutherland-Hodgman).

    Returns the corners of the clipped polygon, and those of them that lie on the line.
    """
    heights = corners @ line[:2] + line[2] - least
    kept = []
    level = []
    for i, (corner, height) in enumerate(zip(corners, heights, strict=True)):
        before = corners[i - 1]
        height_before = heights[i - 1]
        if min(height, height_before) < 0 < max(height, height_before):
            crossing = corner + (before - corner) * height / (height - height_before)
            kept.append(crossing)
            level.append(crossing)
        if height >= 0:
            kept.append(corner)
        if height == 0:
            level.append(corner)
    return np.reshape(kept, (-1, 2)), np.reshape(level, (-1, 2))


def _checked_view(view: Rectangle) -> Rectangle:
    view = Rectangle(*checks.finite_array(view, "view", (4,)).tolist())
    if view.left > view.right or view.bottom > view.top:
        raise LensError(f"view must run from left to right and from bottom to top, not {view}.")
    return view


def _checked_shape(shape: tuple[int, int]) -> tuple[int, int]:
    rows, columns = (
        checks.whole_number(side, "Each side of shape", 1, MOST_CELLS_ACROSS)
        for side in checks.items(shape, "shape", 2)
    )
    return rows, columns


def _check_planar(data: Dataset) -> None:
    if data.shape != (2,):
        raise LensError(
            f"Regions need data with two columns, and {data.name} has shape {data.shape}."
        )
