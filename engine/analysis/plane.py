"""What the 2-D view shows of a classifier: where each class wins, and which points it misses."""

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
from linearlens.engine.regions import Rectangle, class_regions, free_regions, weight_arrows
from linearlens.engine.training.state import State

# The rows of each split to look at.
Rows = Mapping[SplitName, Ints]
# Curves are traced on a grid with up to this many nodes a side, and about this many values.
MESH_SIDE = 91
MESH_VALUES = 1 << 21
# On a larger training split, only the rows on show vote.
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
        examples = np.tile(self._means, (len(points), 1))
        examples[:, self.columns] = points
        return self.inputs.transform(examples)

    @cached_property
    def reach(self) -> Rectangle:
        left, right, bottom, top = self.view
        across, up = OVERHANG * (right - left), OVERHANG * (top - bottom)
        return Rectangle(left - across, right + across, bottom - up, top + up)

    @cached_property
    def nodes(self) -> Floats:
        """(side, side, 2): a grid over `reach`, from the bottom left."""
        values = max(self.inputs.width, *self.inputs.data.shape, self.inputs.params_shape[0])
        side = max(4, min(MESH_SIDE, int((MESH_VALUES / values) ** 0.5)))
        low, high = self.reach.corners[[0, 2]]
        axes = np.linspace(low, high, side).T
        return np.stack(np.meshgrid(*axes), axis=2)

    @cached_property
    def node_inputs(self) -> Floats:
        return self.inputs_at(self.nodes.reshape(-1, 2))

    def outlines(self, heights: Floats) -> list[Floats]:
        """The loops around where a height, given at each of the `nodes`, is positive."""
        first = self.nodes[0, 0]
        step = self.nodes[1, 1] - self.nodes[0, 0]
        return [first + loop * step for loop in outlines(heights.reshape(self.nodes.shape[:2]))]

    @cached_property
    def voters(self) -> Ints:
        count = len(self.inputs.data.train)
        return np.arange(count) if count <= MOST_VOTERS else self.rows["train"]

    def neighbours(
        self, queries: Floats, k: int, metric: str, progress: Progress = silent
    ) -> Neighbours:
        """The neighbours of some inputs. The rows that it finds are places in `voters`."""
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
class Survey:
    """A linear model has regions, as each class's closed loops, and kNN a `grid` of classes."""

    slice: Slice
    # For each split, whether each of the rows asked about is classed wrongly.
    wrong: Mapping[SplitName, Array]
    iteration: int | None = None
    scores: Mapping[SplitName, Floats] = field(default_factory=dict)
    regions: Mapping[int, list[Floats]] = field(default_factory=dict)
    # Where each class is past the margin, if the loss has one.
    safe_regions: Mapping[int, list[Floats]] = field(default_factory=dict)
    arrows: Floats | None = None
    # The scores at the slice's nodes, if the regions were traced there.
    node_scores: Floats | None = None
    grid: Ints | None = None

    def accuracy(self, split: SplitName) -> float | None:
        return float(np.mean(~self.wrong[split])) if split in self.wrong else None


def lead_of(scores: Floats, klass: int) -> Floats:
    """How far a class's score is above its best rival's. It is predicted where this is positive."""
    rivals = np.delete(scores.T, klass, axis=0)
    lead: Floats = scores[:, klass] - np.ascontiguousarray(rivals).max(axis=0)
    return lead


def survey_linear(cut: Slice, state: State, margins: bool, traced: bool = False) -> Survey:
    """A linear model's survey. With `traced`, even straight borders are traced on the nodes."""
    inputs = cut.inputs
    params = state.params
    loss = state.settings.loss_function
    scores = {name: scores_of(inputs.rows(few, name), params) for name, few in cut.rows.items()}
    wrong = {n: scores[n].argmax(axis=1) != inputs.labels(few, n) for n, few in cut.rows.items()}
    hinge = loss if margins and isinstance(loss, HingeLoss) else None
    known = cut, wrong, state.iteration, scores
    if cut.is_flat and not traced:
        regions = _loops(class_regions(inputs, params, cut.reach))
        safe = _loops(free_regions(inputs, params, cut.reach, hinge)) if hinge else {}
        return Survey(*known, regions, safe, weight_arrows(inputs, params, cut.view))
    at_nodes = scores_of(cut.node_inputs, params)
    regions = {}
    safe = {}
    for klass in np.flatnonzero(np.bincount(at_nodes.argmax(axis=1))).tolist():
        lead = lead_of(at_nodes, klass)
        # With no lead anywhere, as when the weights are zero, the tie goes to this class.
        regions[klass] = cut.outlines(lead if lead.max() > 0 else (lead == 0) - 0.5)
        if hinge:
            leads = hinge.leads(at_nodes, np.full(len(at_nodes), klass)).T
            least = leads[hinge.charged(klass, len(params))].min(axis=0)
            safe[klass] = cut.outlines(least - hinge.margin)
    return Survey(*known, regions, safe, node_scores=at_nodes)


def survey_neighbours(
    cut: Slice, k: int, metric: str, shape: tuple[int, int], progress: Progress = silent
) -> Survey:
    """The survey of kNN. A training example that votes counts as its own neighbour."""

    def predict(queries: Floats) -> Ints:
        return cut.neighbours(queries, k, metric, progress).predictions

    inputs = cut.inputs
    wrong = {
        n: predict(inputs.rows(few, n)) != inputs.labels(few, n) for n, few in cut.rows.items()
    }
    return Survey(cut, wrong, grid=predict(cut.inputs_at(cut.view.grid(*shape))).reshape(shape))


def params_for_line(inputs: Inputs, columns: tuple[int, int], ends: Floats) -> Floats:
    """A classifier whose one border is the line through two points.

    Its sides go to the two classes that get the most training examples right.
    """
    if not inputs.feature.is_raw:
        raise LensError("A drawn line needs the raw values as features.")
    (across, up) = ends[1] - ends[0]
    train = inputs.data.train
    normal = np.array([-up, across])
    classes = inputs.params_shape[0]
    if not normal.any():
        raise LensError("Drag to draw a line.")
    # A score then changes by 1 for each unit of distance between inputs.
    normal /= np.linalg.norm(normal * inputs.spread[list(columns)])
    sides = ((train.x[:, columns] - ends[0]) @ normal < 0).astype(int)
    left, right = count_pairs(sides, train.y, (2, classes))
    pairs = np.where(np.eye(classes, dtype=bool), -1, left[:, None] + right)
    raw = np.zeros(inputs.params_shape)
    raw[:, -1] = -1
    for klass, sign in zip(divmod(pairs.argmax(), classes), (1, -1), strict=True):
        raw[klass, [*columns, -1]] = sign * np.append(normal, -normal @ ends[0])
    return inputs.params_from_raw(raw)


def _loops(polygons: list[Floats]) -> dict[int, list[Floats]]:
    return {k: [np.vstack([each, each[:1]])] for k, each in enumerate(polygons) if len(each)}
