"""What the 2-D view shows of a classifier: its decision regions and misclassified points."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from linearlens.engine.analysis.contours import outlines
from linearlens.engine.common.arrays import Array, Floats, Ints, count_pairs
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.data.dataset import SplitName
from linearlens.engine.kernels.products import scores_of
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.losses.hinge import HingeLoss
from linearlens.engine.neighbours import Neighbours, find_neighbours
from linearlens.engine.regions import Rectangle, class_regions, weight_arrows, zero_loss_polygons
from linearlens.engine.training.state import State

# The rows of each split to look at.
Rows = Mapping[SplitName, Ints]
# Curved boundaries are traced on a grid. It has at most `MESH_SIDE` nodes a side, and its nodes'
# inputs take at most about `MESH_VALUES` values.
MESH_SIDE = 91
MESH_VALUES = 1 << 21
# If the training split is larger than this, only the rows that are shown vote.
MOST_VOTERS = 10_000
# Regions reach past the view by this share, so that their outer edges are out of sight.
OVERHANG = 0.02


@dataclass(frozen=True, eq=False)
class Slice:
    """A rectangle of two columns of a table, with every other column at its training mean."""

    inputs: Inputs
    columns: tuple[int, int]
    view: Rectangle
    rows: Rows

    @property
    def is_flat(self) -> bool:
        """Whether the two columns are the classifier's inputs, so that its regions are polygons."""
        return self.inputs.feature.is_raw and self.inputs.width == 2 and self.columns == (0, 1)

    def inputs_at(self, points: Floats) -> Floats:
        """The classifier's inputs at some (n, 2) points of the slice."""
        examples = np.tile(self._means, (len(points), 1))
        examples[:, self.columns] = points
        return self.inputs.transform(examples)

    @cached_property
    def reach(self) -> Rectangle:
        """The view, enlarged by `OVERHANG` on each side."""
        left, right, bottom, top = self.view
        across, up = OVERHANG * (right - left), OVERHANG * (top - bottom)
        return Rectangle(left - across, right + across, bottom - up, top + up)

    @cached_property
    def nodes(self) -> Floats:
        """A (side, side, 2) grid of points that covers `reach`, starting at the bottom left."""
        values = max(self.inputs.width, *self.inputs.data.shape, self.inputs.params_shape[0])
        side = max(4, min(MESH_SIDE, int((MESH_VALUES / values) ** 0.5)))
        low, high = self.reach.corners[[0, 2]]
        axes = np.linspace(low, high, side).T
        return np.stack(np.meshgrid(*axes), axis=2)

    @cached_property
    def node_inputs(self) -> Floats:
        return self.inputs_at(self.nodes.reshape(-1, 2))

    def outlines(self, heights: Floats) -> list[Floats]:
        """The outlines of the regions where `heights`, one for each of `nodes`, are positive."""
        first = self.nodes[0, 0]
        step = self.nodes[1, 1] - self.nodes[0, 0]
        return [first + loop * step for loop in outlines(heights.reshape(self.nodes.shape[:2]))]

    @cached_property
    def voters(self) -> Ints:
        """The training rows that kNN searches."""
        count = len(self.inputs.data.train)
        return np.arange(count) if count <= MOST_VOTERS else self.rows["train"]

    def neighbours(
        self, queries: Floats, k: int, metric: str, progress: Progress = silent
    ) -> Neighbours:
        """The nearest neighbours of some inputs. The result's `rows` index `voters`."""
        stored = self.inputs.stored["train"][self.voters]
        labels = self.inputs.labels(self.voters)
        k = min(k, len(labels))
        classes = self.inputs.params_shape[0]
        return find_neighbours(stored, labels, queries, k, metric, progress, classes)

    @cached_property
    def _means(self) -> Floats:
        means: Floats = self.inputs.data.train.x.mean(axis=0, dtype=np.float64)
        return means


@dataclass(frozen=True, eq=False)
class Decisions:
    """A classifier's decisions on a slice.

    A linear model has `regions`, as closed loops for each class. kNN has a `grid` of predicted
    classes.
    """

    slice: Slice
    # For each split, whether each of the slice's rows is misclassified.
    wrong: Mapping[SplitName, Array]
    iteration: int | None = None
    scores: Mapping[SplitName, Floats] = field(default_factory=dict)
    regions: Mapping[int, list[Floats]] = field(default_factory=dict)
    # Where each class wins by at least the margin, if the loss has one.
    zero_loss_regions: Mapping[int, list[Floats]] = field(default_factory=dict)
    arrows: Floats | None = None
    # The scores at the slice's nodes, if the regions were traced there.
    node_scores: Floats | None = None
    grid: Ints | None = None

    def accuracy(self, split: SplitName) -> float | None:
        return float(np.mean(~self.wrong[split])) if split in self.wrong else None


def score_difference(scores: Floats, klass: int) -> Floats:
    """A class's score minus the best other score. The class is predicted where this is positive."""
    others = np.delete(scores.T, klass, axis=0)
    difference: Floats = scores[:, klass] - np.ascontiguousarray(others).max(axis=0)
    return difference


def linear_decisions(
    plane_slice: Slice, state: State, margins: bool, traced: bool = False
) -> Decisions:
    """A linear model's decisions.

    With `traced`, even straight boundaries are traced on the grid.
    """
    inputs = plane_slice.inputs
    params = state.params
    loss = state.settings.loss_function
    scores = {
        name: scores_of(inputs.rows(few, name), params) for name, few in plane_slice.rows.items()
    }
    wrong = {
        n: scores[n].argmax(axis=1) != inputs.labels(few, n) for n, few in plane_slice.rows.items()
    }
    hinge = loss if margins and isinstance(loss, HingeLoss) else None
    known = plane_slice, wrong, state.iteration, scores
    if plane_slice.is_flat and not traced:
        regions = _loops(class_regions(inputs, params, plane_slice.reach))
        zero_loss = (
            _loops(zero_loss_polygons(inputs, params, plane_slice.reach, hinge)) if hinge else {}
        )
        return Decisions(
            *known, regions, zero_loss, weight_arrows(inputs, params, plane_slice.view)
        )
    at_nodes = scores_of(plane_slice.node_inputs, params)
    regions = {}
    zero_loss = {}
    for klass in np.flatnonzero(np.bincount(at_nodes.argmax(axis=1))).tolist():
        difference = score_difference(at_nodes, klass)
        # If every score ties, as when the weights are zero, the tie goes to this class.
        regions[klass] = plane_slice.outlines(
            difference if difference.max() > 0 else (difference == 0) - 0.5
        )
        if hinge:
            differences = hinge.score_differences(at_nodes, np.full(len(at_nodes), klass)).T
            least = differences[hinge.classes_with_terms(klass, len(params))].min(axis=0)
            zero_loss[klass] = plane_slice.outlines(least - hinge.margin)
    return Decisions(*known, regions, zero_loss, node_scores=at_nodes)


def knn_decisions(
    plane_slice: Slice, k: int, metric: str, shape: tuple[int, int], progress: Progress = silent
) -> Decisions:
    """The decisions of kNN. A training example that votes counts as its own neighbour."""

    def predict(queries: Floats) -> Ints:
        return plane_slice.neighbours(queries, k, metric, progress).predictions

    inputs = plane_slice.inputs
    wrong = {
        n: predict(inputs.rows(few, n)) != inputs.labels(few, n)
        for n, few in plane_slice.rows.items()
    }
    return Decisions(
        plane_slice,
        wrong,
        grid=predict(plane_slice.inputs_at(plane_slice.view.grid(*shape))).reshape(shape),
    )


def params_for_line(inputs: Inputs, columns: tuple[int, int], ends: Floats) -> Floats:
    """The parameters of a classifier whose decision boundary is the line through two points.

    The two sides go to the pair of classes that gives the best training accuracy.
    """
    if not inputs.feature.is_raw:
        raise LensError("A drawn line needs the raw values as features.")
    across, up = ends[1] - ends[0]
    train = inputs.data.train
    normal = np.array([-up, across])
    classes = inputs.params_shape[0]
    if not normal.any():
        raise LensError("Drag to draw a line.")
    # Scale the normal so that the weights have length 1 on the preprocessed inputs.
    normal /= np.linalg.norm(normal * inputs.spread[list(columns)])
    sides = ((train.x[:, columns] - ends[0]) @ normal < 0).astype(int)
    left, right = count_pairs(sides, train.y, (2, classes))
    # pairs[i, j] counts the examples that are correct if class i gets the left side and j the
    # right.
    pairs = np.where(np.eye(classes, dtype=bool), -1, left[:, None] + right)
    raw = np.zeros(inputs.params_shape)
    raw[:, -1] = -1
    for klass, sign in zip(divmod(pairs.argmax(), classes), (1, -1), strict=True):
        raw[klass, [*columns, -1]] = sign * np.append(normal, -normal @ ends[0])
    return inputs.params_from_raw(raw)


def _loops(polygons: list[Floats]) -> dict[int, list[Floats]]:
    """Each class's polygon as a closed loop. Classes with an empty polygon are left out."""
    return {k: [np.vstack([each, each[:1]])] for k, each in enumerate(polygons) if len(each)}
