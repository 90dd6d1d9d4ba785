"""Diagnoses a student's own training loop from its snapshots of the weights.

How the student scaled the inputs can only be guessed. So the tests look at the shape of the
weights' path, which does not depend on that scale, and use the loss only where nothing else can
tell.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from linearlens.engine.common.arrays import Floats
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.coursework.mistakes import Mistake
from linearlens.engine.explain.wording import percent
from linearlens.engine.model.inputs import SMALL_WIDTH, Inputs
from linearlens.engine.model.losses import softmax_loss
from linearlens.engine.training.recording import Findings, Recording
from linearlens.engine.weights import Interpretation
from linearlens.engine.weights.interpretations import beats_chance
from linearlens.engine.weights.snapshots import Sample, Snapshots, cosine_similarity

# The first step counts as uphill if its cosine similarity with the gradient is above this.
UPHILL_COSINE = 0.2
# How many pairs of neighbouring snapshots are compared, from the second half of the path.
PAIRS = 8
# The learning rate is too large if scores change by over this share of their size per snapshot.
LARGE_JUMP = 0.5
# The learning rate is too small if the path is straight and its pace steady. These are the limits
# on the cosine similarity of its two halves, and on the ratio of their lengths.
STRAIGHT_COSINE = 0.9
STEADY_PACE = 0.8
# Far too much regularization makes each template its class's mean, to this cosine similarity.
CLASS_MEAN_COSINE = 0.97
# These thresholds are multiples of the loss at chance level.
NEAR_CHANCE_LOSS = 0.97
RUNAWAY_LOSS = 3
# Scores that grow by less than this factor in the second half of the path have stopped growing.
STOPPED_GROWTH = 1.2
# About this many late snapshots are averaged, to take out the templates' noise.
AVERAGED_SNAPSHOTS = 32


def recording_of(
    snapshots: Snapshots, interpretation: Interpretation, every: int, progress: Progress = silent
) -> Recording:
    """A recording of the snapshots, read under one interpretation, with their diagnosis."""
    params = snapshots.params(interpretation, progress)
    path = _Path(params, every, snapshots.inputs)
    has_overflowed = snapshots.has_overflowed or len(params) < len(snapshots.arrays)
    mistake = _mistake_in(path, has_overflowed)
    first, last = (path.accuracy(each) for each in (params[0], params[-1]))
    remarks = [mistake.advice] if mistake else []
    names = [mistake.name] if mistake else []
    best = max(snapshots.interpretations, key=lambda each: each.accuracy)
    if not best.beats_chance:
        how = "worse" if best.accuracy < path.chance else "no better"
        names.append(f"{how} than chance")
        remarks.append(
            f"The last weights are {how} than chance ({percent(path.chance)}) under every "
            f"interpretation of the arrays. The best gives {percent(best.accuracy)}."
        )
    if has_overflowed:
        remarks.append(
            f"The weights overflow after step {path.length:,}, so the branch ends there."
        )
    remarks.append(
        f"Training accuracy goes from {percent(first)} to {percent(last)}, on "
        f"{len(path.labels):,} examples. The arrays are read as {interpretation.layout}, for "
        f"{interpretation.inputs}."
    )
    verdict = f"The evidence points to a problem: {names[0]}." if names else "No problem shows."
    findings = Findings(not names, verdict, remarks, names)
    return Recording(params, every, len(snapshots.inputs.data.train), findings)


class _Path(Sample):
    """The snapshots, as seen through their scores on a sample of the training split."""

    def __init__(self, params: Sequence[Floats], every: int, inputs: Inputs) -> None:
        super().__init__(inputs)
        self.params = params
        self.length = (len(params) - 1) * every
        self.width = inputs.width
        self.classes = len(inputs.data.class_names)
        self.chance = 1 / self.classes

    def classifies(self, params: Floats) -> bool:
        """Whether these parameters classify the sample better than chance."""
        return beats_chance(self.accuracy(params), len(self.labels), self.classes)

    def loss_ratio(self, params: Floats) -> float:
        """The cross-entropy loss, as a multiple of its chance level."""
        return float(softmax_loss(self.scores(params), self.labels).mean() / np.log(self.classes))

    def halves(self) -> tuple[Floats, Floats]:
        """How the scores change over the first half of the path, and over the second."""
        half = (len(self.params) - 1) // 2
        start, middle, end = (self.scores(self.params[n * half]) for n in range(3))
        return middle - start, end - middle

    def late_jump(self) -> float:
        """The usual change of the scores between neighbouring snapshots, relative to their size."""
        count = len(self.params)
        places = np.unique(np.linspace(count // 2, count - 1, PAIRS).astype(int))
        jumps = []
        for before, after in ((self.params[n - 1], self.params[n]) for n in places):
            size = max(_norm(self.scores(before)), _norm(self.scores(after)))
            jumps.append(_norm(self.scores(after - before)) / (size or 1))
        return float(np.median(jumps))

    def class_mean_cosine(self) -> float:
        """The cosine similarity of the averaged late templates to the class means."""
        late = self.params[len(self.params) // 2 :]
        templates = np.mean(late[:: max(1, len(late) // AVERAGED_SNAPSHOTS)], axis=0)[:, :-1]
        # At zero weights, the gradient is minus the classes' means, each weighted by its size.
        means = -self.gradient(np.zeros_like(self.params[0]))
        return cosine_similarity(
            self.scores(_with_no_bias(templates)), self.scores(_with_no_bias(means))
        )


def _mistake_in(path: _Path, has_overflowed: bool) -> Mistake | None:
    params = path.params
    too_large = "a learning rate that is too large"
    if len(params) > 1 and all(np.array_equal(*pair) for pair in pairwise(params)):
        return Mistake(
            "weights that never change",
            "Every snapshot is the same. Either the update is missing, or the list holds one array "
            "many times: append a copy of W.",
        )
    if len(params) > 1 and _steps_uphill(path):
        return Mistake(
            "stepping uphill",
            "The weights move along the gradient, not against it, so the loss rises. Check that "
            "the step is subtracted, and check the gradient’s sign.",
        )
    if has_overflowed:
        return Mistake(too_large, "The weights grow until they overflow. Lower the learning rate.")
    if len(params) < 3:
        return None
    first_half, second_half = path.halves()
    pace = _norm(second_half) / (_norm(first_half) or 1)
    if (
        cosine_similarity(first_half, second_half) > STRAIGHT_COSINE
        and STEADY_PACE < pace < 1 / STEADY_PACE
    ):
        return Mistake(
            "a learning rate that is too small",
            "The weights move in a straight line at a steady pace, so the gradient has hardly "
            "changed yet. Raise the learning rate, or train for longer.",
        )
    if _is_over_regularized(path):
        return Mistake(
            "regularization that swamps the data",
            "The weights have stopped growing while they are still small, and each template is "
            "little more than its class’s mean. Lower the regularization strength.",
        )
    if len(params) > 2 * PAIRS and (jump := path.late_jump()) > LARGE_JUMP:
        return Mistake(
            too_large,
            f"Late in training, the scores still jump by {percent(jump, 0)} of their size from one "
            "snapshot to the next. Lower the learning rate.",
        )
    if (ratio := path.loss_ratio(params[-1])) > max(RUNAWAY_LOSS, path.loss_ratio(params[0])):
        return Mistake(
            too_large,
            f"The weights have grown so large that the cross-entropy loss ends at {ratio:,.0f} "
            "times its chance level. Lower the learning rate.",
        )
    return None


def _steps_uphill(path: _Path) -> bool:
    """Whether the steps follow the gradient uphill.

    Steps that are too large can raise the loss too, but they swing back and forth.
    """
    first, second, *_ = path.params
    last = path.params[-1]
    keeps_going = len(path.params) < 3 or cosine_similarity(*path.halves()) > 0
    gets_worse = path.loss_ratio(last) > path.loss_ratio(first) and not path.classifies(
        last - first
    )
    return keeps_going and gets_worse and path.gradient_cosine(first, second) > UPHILL_COSINE


def _is_over_regularized(path: _Path) -> bool:
    last = path.params[-1]
    middle = path.params[len(path.params) // 2]
    has_stopped = _norm(path.scores(last)) < STOPPED_GROWTH * _norm(path.scores(middle))
    # With few inputs, good templates are like the classes' means too.
    is_small = NEAR_CHANCE_LOSS < path.loss_ratio(last) < 1 / NEAR_CHANCE_LOSS
    is_telling = is_small or path.width > SMALL_WIDTH
    return has_stopped and is_telling and path.class_mean_cosine() > CLASS_MEAN_COSINE


def _norm(array: Floats) -> float:
    return float(np.linalg.norm(array))


def _with_no_bias(weights: Floats) -> Floats:
    return np.pad(weights, ((0, 0), (0, 1)))
