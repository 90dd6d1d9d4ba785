"""Every interpretation of imported weights, each evaluated on the data, the likeliest first."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Array, Floats, Ints, seeded
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, portion, silent
from linearlens.engine.data.dataset import SplitName
from linearlens.engine.features import FEATURES
from linearlens.engine.kernels.products import split_scores
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.losses import softmax_loss
from linearlens.engine.training.state import is_bounded
from linearlens.engine.weights.conventions import Scaling, pixel_orders, scalings
from linearlens.engine.weights.sources import WeightLayout, arrays_of, layouts

MOST_LAYOUTS = 24
# Each interpretation is evaluated on as many examples as this many multiplications allow.
MULTIPLICATIONS = 200_000_000
FEWEST_EXAMPLES = 100
# Interpretations this close to the best accuracy are ranked by loss, because the inputs' scale
# hardly affects accuracy.
CLOSE_ACCURACY = 0.02
# Scores with a smaller standard deviation than this are "flat": the inputs' scale is far too small.
# Such interpretations rank lower, as their chance-level loss can beat that of the right scale.
FLAT_SCORES = 0.05
# Random weights can be this far above chance level, however many examples they are tried on.
CLEAR_GAIN = 0.05


@dataclass(frozen=True, eq=False)
class Interpretation:
    """One guess at what imported weights mean.

    `layout` says how the arrays are laid out, and `inputs` how their inputs were preprocessed.
    `accuracy` and the softmax `loss` are on `count` examples of `split`.
    """

    layout: str
    inputs: str
    accuracy: float
    loss: float
    split: SplitName
    count: int
    has_flat_scores: bool
    # There may be hundreds of interpretations, so their parameters are made only when asked for.
    _candidate: "_Candidate" = field(repr=False)
    _target: Inputs = field(repr=False)

    @property
    def params(self) -> Floats:
        """The equivalent (K, D + 1) parameters, bias last, for the run's own inputs."""
        return _params(self._target, self._candidate)

    @property
    def beats_chance(self) -> bool:
        return beats_chance(self.accuracy, self.count, len(self._target.data.class_names))

    @property
    def has_runs_scaling(self) -> bool:
        """Whether the inputs are taken to be preprocessed as the run's own are."""
        ours = self._target.mean, self._target.spread
        return all(map(np.array_equal, self._candidate.scaling, ours))

    def params_of(self, arrays: Mapping[str, Array]) -> Floats:
        """Convert other arrays with the same names and shapes, in the way that `params` does."""
        if _is_own_export(arrays):
            return _params(self._target, _own_export(arrays, self._target))
        alike = (each for each in _layouts(arrays, self._target) if each.text == self.layout)
        return _params(self._target, self._candidate._replace(layout=next(alike)))

    def __repr__(self) -> str:
        results = f"{self.accuracy:.1%}, loss {self.loss:.3g}"
        return f"<Interpretation {results}: {self.inputs}; {self.layout}>"


class _Candidate(NamedTuple):
    """An interpretation not yet evaluated. `order` is each of our columns' index in the layout."""

    layout: WeightLayout
    order: Ints
    scaling: Scaling
    inputs_text: str


@np.errstate(all="ignore")
def read_weights(
    source: str | os.PathLike[str] | ArrayLike | Mapping[str, ArrayLike],
    inputs: Inputs,
    progress: Progress = silent,
) -> list[Interpretation]:
    """The ways in which weights that were trained elsewhere could be meant, the best first.

    Pass the `params` of one of them to `Run.restart_from`.

    Args:
        source: The path of an npy or npz file, an array, or a dict of named arrays.
        inputs: The preprocessed data, from `Run.preprocessing`.
        progress: Called now and then with the fraction that is done.

    Example:
        >>> from linearlens.engine import Run, load_dataset
        >>> run = Run(load_dataset("blobs"))
        >>> run.step(100)
        >>> W = np.vstack([run.weights.T, run.bias])
        >>> read_weights(W, run.preprocessing)[0].accuracy > 0.8
        True
    """
    data = checks.instance(inputs, "inputs", Inputs).data
    checks.function(progress, "progress")
    candidates = list(_candidates(arrays_of(source), inputs, portion(progress, 0, 0.3)))
    split: SplitName = "val" if len(data.val) else "train"
    count = max(FEWEST_EXAMPLES, MULTIPLICATIONS // (inputs.width * len(data.class_names)))
    rows = np.sort(seeded(0).permutation(len(data.split(split)))[:count])
    found = []
    for index, candidate in enumerate(candidates):
        progress(0.3 + 0.7 * index / len(candidates))
        if interpretation := _evaluated(candidate, inputs, split, rows):
            found.append(interpretation)
    if not found:
        raise LensError("These weights are too large to use: their training must have diverged.")
    return _likeliest_first(found)


def beats_chance(accuracy: float, count: int, classes: int) -> bool:
    """Whether an accuracy on `count` examples is clearly above that of guessing."""
    chance = 1 / classes
    return accuracy > chance + max(CLEAR_GAIN, 3 * math.sqrt(chance * (1 - chance) / count))


def _evaluated(
    candidate: _Candidate, inputs: Inputs, split: SplitName, rows: Ints
) -> Interpretation | None:
    """Try one guess on some examples. Returns None if its weights are too large to use."""
    params = _params(inputs, candidate)
    if not is_bounded(params):
        return None
    scores = split_scores(inputs, params, split, rows=rows)
    labels = inputs.labels(rows, split)
    return Interpretation(
        layout=candidate.layout.text,
        inputs=candidate.inputs_text,
        accuracy=float((scores.argmax(axis=1) == labels).mean()),
        loss=float(softmax_loss(scores, labels).mean()),
        split=split,
        count=len(rows),
        has_flat_scores=float((scores - scores.mean(axis=0)).std()) < FLAT_SCORES,
        _candidate=candidate,
        _target=inputs,
    )


def _likeliest_first(found: list[Interpretation]) -> list[Interpretation]:
    near_best = max(each.accuracy for each in found) - CLOSE_ACCURACY
    return sorted(
        found, key=lambda each: (-min(each.accuracy, near_best), each.has_flat_scores, each.loss)
    )


def _candidates(
    arrays: Mapping[str, Array], inputs: Inputs, progress: Progress
) -> Iterator[_Candidate]:
    if _is_own_export(arrays):
        yield _own_export(arrays, inputs)
        return
    found = _layouts(arrays, inputs)
    if not found:
        raise _shape_error(arrays, inputs)
    combinations = product(found, pixel_orders(inputs).items(), scalings(inputs, progress).items())
    for layout, (order_text, order), (scaling_text, scaling) in combinations:
        yield _Candidate(
            layout, order, scaling, ", ".join(filter(None, (scaling_text, order_text)))
        )


def _layouts(arrays: Mapping[str, Array], inputs: Inputs) -> list[WeightLayout]:
    return list(islice(layouts(arrays, len(inputs.data.class_names), inputs.width), MOST_LAYOUTS))


def _is_own_export(arrays: Mapping[str, Array]) -> bool:
    return arrays.keys() >= {"weights", "bias", "mean", "spread", "features", "class_names"}


def _own_export(arrays: Mapping[str, Array], inputs: Inputs) -> _Candidate:
    """The interpretation that our own export records.

    Its classes and columns are matched by name.
    """
    data = inputs.data
    features = str(arrays["features"])
    if features != inputs.features and features in FEATURES:
        raise LensError(f"These weights need the features “{FEATURES[features].title}”: set those.")
    classes = len(data.class_names)
    width = inputs.width
    if arrays["weights"].shape != (classes, width):
        raise _shape_error({"weights": arrays["weights"]}, inputs)
    weights = checks.finite_array(arrays["weights"], "weights")
    bias = checks.finite_array(arrays["bias"], "bias", (classes,))
    mean = checks.finite_array(arrays["mean"], "mean", (width,))
    spread = checks.finite_array(arrays["spread"], "spread", (width,))
    rows = _indices_of(arrays["class_names"], data.class_names, classes)
    columns = _indices_of(arrays.get("column_names", np.empty(0)), data.feature_names, width)
    layout = WeightLayout("exported from Linear Lens", weights[rows], bias[rows])
    scaling = Scaling(mean[columns], spread[columns])
    return _Candidate(layout, columns, scaling, "as the file records")


def _indices_of(saved: Array, names: Sequence[str], count: int) -> Ints:
    """Where each name is among the saved ones. If the names differ, the order is kept."""
    places = {str(name): place for place, name in enumerate(saved.ravel().tolist())}
    is_same = len(places) == saved.size == count and places.keys() == set(names)
    return np.array([places[name] for name in names]) if is_same else np.arange(count)


def _params(inputs: Inputs, candidate: _Candidate) -> Floats:
    """Undo the other program's preprocessing, and then allow for our own."""
    layout, order, scaling, _ = candidate
    weights = layout.weights[:, order] / scaling.spread.astype(float)
    return inputs.params_from_raw(np.column_stack([weights, layout.bias - weights @ scaling.mean]))


def _shape_error(arrays: Mapping[str, Array], inputs: Inputs) -> LensError:
    classes = len(inputs.data.class_names)
    width = inputs.width
    shapes = [f"{name} {each.shape}".strip() for name, each in islice(arrays.items(), 5)]
    return LensError(
        f"The source has {', '.join(shapes) or 'no arrays'}. Weights for {inputs.data.name} are "
        f"({classes}, {width}) or ({width}, {classes}), or {width + 1} long with the bias. "
        "Choose the data and features that they were trained on."
    )
