"""Reads the snapshots of a training loop, each as `read_weights` reads one set of weights."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Array, Floats, frozen
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, in_stages, portion, silent
from linearlens.engine.model.inputs import SMALL_WIDTH, Inputs
from linearlens.engine.model.losses.softmax import Softmax
from linearlens.engine.training.recording import MOST_SNAPSHOTS, check_size
from linearlens.engine.training.state import LARGEST_WEIGHT, is_bounded
from linearlens.engine.weights.interpretations import CLOSE_ACCURACY, Interpretation, read_weights
from linearlens.engine.weights.sources import arrays_of, read_file

Snapshot = dict[str, Array]
SAMPLE_VALUES = 6_000_000
FEWEST_ROWS = 100
MOST_ROWS = 2000
# Favours the run's own scaling in a close ranking, as one step may not reveal the inputs' scale.
OWN_SCALING_BONUS = 0.05


class Snapshots:
    """The weights saved by a training loop, up to the first snapshot that overflowed.

    `interpretations` are the ways to read them, the likeliest first. `has_overflowed` says whether
    some snapshots were left out.
    """

    def __init__(self, source: object, inputs: Inputs, progress: Progress = silent) -> None:
        given = _split(source)
        classes, columns = inputs.params_shape
        size = classes * columns * inputs.dtype.itemsize
        check_size(len(given), size, "Keep fewer, such as one in every ten steps.")
        usable = next((n for n, each in enumerate(given) if not _is_usable(each)), len(given))
        if not usable:
            raise LensError("The first snapshot is not all finite numbers.")
        self.arrays = given[:usable]
        self.has_overflowed = usable < len(given)
        self.inputs = inputs
        self.interpretations = self._interpret(progress)

    def like(self, interpretation: Interpretation | None) -> Interpretation:
        """The interpretation of these snapshots that matches the given one. None gives the best."""
        if interpretation is None:
            return self.interpretations[0]
        wanted = checks.instance(interpretation, "interpretation", Interpretation)
        for each in self.interpretations:
            if (each.layout, each.inputs) == (wanted.layout, wanted.inputs):
                return each
        raise LensError("That interpretation does not fit these snapshots.")

    @np.errstate(all="ignore")
    def params(self, interpretation: Interpretation, progress: Progress = silent) -> list[Floats]:
        """Each snapshot's (K, D + 1) parameters, up to the first that is too large to use."""
        converted: list[Floats] = []
        for arrays in self.arrays:
            progress(len(converted) / len(self.arrays))
            params = interpretation.params_of(arrays)
            if not is_bounded(params):
                break
            converted.append(frozen(np.ascontiguousarray(params)))
        if not converted:
            raise LensError("The first snapshot's weights are too large to use.")
        return converted

    @np.errstate(all="ignore")
    def _interpret(self, progress: Progress) -> list[Interpretation]:
        """Rank the interpretations, by how well the last snapshot does under each.

        If it is no better than chance, or training seems to have gone uphill, they are ranked
        mainly by how well the first step lines up with the gradient.
        """
        found = read_weights(self.arrays[-1], self.inputs, portion(progress, 0, 0.7))
        best = found[0]
        # Weights that are still growing have a lower loss at too large a scale, so the run's own
        # scale comes first wherever it fits.
        chance = 1 / len(self.inputs.data.class_names)
        for each in found:
            is_close = each.accuracy >= best.accuracy - CLOSE_ACCURACY
            is_sensible = each.loss < -np.log(chance) and not each.has_flat_scores
            if each.has_runs_scaling and is_close and is_sensible:
                found = [each, *(other for other in found if other is not each)]
                break
        # With few inputs, even weights that stepped uphill can beat chance if they are misread.
        if len(self.arrays) == 1 or (best.beats_chance and self.inputs.width > SMALL_WIDTH):
            return found
        sample = Sample(self.inputs)
        fits = {}
        for each, stage in in_stages(found, portion(progress, 0.7, 1)):
            stage(0)
            first, second = (each.params_of(arrays) for arrays in self.arrays[:2])
            # Under the right interpretation, the first step lies along the gradient, down or up.
            along = sample.gradient_cosine(first, second)
            fits[each] = abs(along) + abs(each.accuracy - chance)
            # Steps uphill make the scores grow, so flat ones mean that the scale is wrong.
            if each.has_flat_scores and along > 0:
                fits[each] -= OWN_SCALING_BONUS
            elif each.has_runs_scaling:
                fits[each] += OWN_SCALING_BONUS
        ranked = sorted(found, key=fits.__getitem__, reverse=True)
        is_reversed = sample.accuracy(-ranked[0].params) > best.accuracy + CLOSE_ACCURACY
        return ranked if is_reversed or not best.beats_chance else found


class Sample:
    """Some training examples, on which to try weights."""

    def __init__(self, inputs: Inputs) -> None:
        rows = inputs.sample(min(MOST_ROWS, max(FEWEST_ROWS, SAMPLE_VALUES // inputs.width)))
        self.x = inputs.rows(rows)
        self.labels = inputs.labels(rows)

    def scores(self, params: Floats) -> Floats:
        """The scores minus each example's mean score, which affects no loss and no prediction."""
        scores = (self.x @ params[:, :-1].T + params[:, -1]).astype(float)
        centred: Floats = scores - scores.mean(axis=1, keepdims=True)
        return centred

    def accuracy(self, params: Floats) -> float:
        return float((self.scores(params).argmax(axis=1) == self.labels).mean())

    def gradient(self, params: Floats) -> Floats:
        """The (K, D) gradient of the cross-entropy loss.

        The SVM loss's gradient points in much the same direction.
        """
        derivatives = Softmax().slopes(self.scores(params), self.labels)
        gradient: Floats = derivatives.T.astype(self.x.dtype) @ self.x / len(self.x)
        return gradient

    def gradient_cosine(self, before: Floats, after: Floats) -> float:
        """The cosine of the angle between a step and the gradient.

        It is near −1 for a step of gradient descent, and near 1 for a step uphill.
        """
        weights = before[:, :-1].astype(float)
        step = after[:, :-1] - weights
        # Project out the part of the step along the weights, which L2 regularization causes.
        step -= weights * np.vdot(step, weights) / (np.vdot(weights, weights) or 1)
        return cosine_similarity(step, self.gradient(before))


def cosine_similarity(one: Floats, other: Floats) -> float:
    """The cosine of the angle between two arrays, or 0 if either is all zeros or is not finite."""
    one, other = one.astype(float), other.astype(float)
    value = np.vdot(one, other) / (np.linalg.norm(one) * np.linalg.norm(other) or 1)
    return float(np.nan_to_num(value))


def _split(source: object) -> list[Snapshot]:
    """The named arrays of each snapshot."""
    if isinstance(source, str | os.PathLike):
        source = read_file(Path(source).expanduser(), MOST_SNAPSHOTS)
        # `np.savez(path, *snapshots)` names its arrays arr_0, arr_1 and so on.
        if len(source) > 1 and all(re.fullmatch(r"arr_\d+", name) for name in source):
            source = [source[name] for name in sorted(source, key=lambda name: int(name[4:]))]
    if isinstance(source, Sequence):
        snapshots = [arrays_of(each) for each in source]
    else:
        snapshots = _unstacked(arrays_of(source))
    if len(snapshots) < 2:
        raise LensError("A recording needs at least two snapshots of the weights.")
    shapes = [{name: array.shape for name, array in each.items()} for each in snapshots]
    for number, shape in enumerate(shapes):
        if shape != shapes[0]:
            raise LensError(f"Snapshot {number} does not have the shape of the first.")
    return snapshots


def _unstacked(stacks: Mapping[str, Array]) -> list[Snapshot]:
    """Snapshots from arrays whose first axis is time. Those of another length are left out."""
    largest = max(stacks.values(), key=np.size, default=np.empty(0))
    if largest.ndim < 2:
        raise LensError("The snapshots must be a list of weights, or a stack with time first.")
    count = checks.whole_number(len(largest), "The number of snapshots", 0, MOST_SNAPSHOTS)
    timed = {name: each for name, each in stacks.items() if each.shape[:1] == (count,)}
    return [{name: np.asarray(each[n]) for name, each in timed.items()} for n in range(count)]


def _is_usable(snapshot: Snapshot) -> bool:
    # Far below the limit, as converting to the run's inputs can make weights much larger.
    limit = LARGEST_WEIGHT / 1e5
    floats = (each for each in snapshot.values() if each.dtype.kind == "f" and each.ndim)
    return all(np.abs(each).max(initial=0) < limit for each in floats)
