"""Every reading of some weights, each measured on the data, with the likeliest first."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, product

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
from linearlens.engine.training.state import is_sound
from linearlens.engine.weights.conventions import Scaling, orders, scalings
from linearlens.engine.weights.sources import WeightLayout, arrays_of, layouts

MOST_LAYOUTS = 24
# Each reading is measured on as many examples as take about so many multiplications.
MULTIPLICATIONS = 200_000_000
FEWEST_EXAMPLES = 100
# Scale hardly moves accuracy, so among readings this close to the best, the loss decides.
CLOSE_ACCURACY = 0.02
# Trained scores are further apart than this. Shrunk to nothing, any weights have a fair loss.
FLAT_SCORES = 0.05


@dataclass(frozen=True, eq=False)
class Reading:
    """How the arrays are laid out, and the inputs that they expect.

    `accuracy` and the softmax `loss` are on `count` examples of `split`.
    """

    layout: str
    inputs: str
    accuracy: float
    loss: float
    split: SplitName
    count: int
    _make: Callable[[], Floats] = field(repr=False)

    @property
    def params(self) -> Floats:
        """(K, D + 1), the bias last, which give the same scores from the run's own inputs."""
        return self._make()

    def __repr__(self) -> str:
        return f"<Reading {self.accuracy:.1%}, loss {self.loss:.3g}: {self.inputs}; {self.layout}>"


@np.errstate(all="ignore")
def read_weights(
    source: str | os.PathLike[str] | ArrayLike | Mapping[str, ArrayLike],
    inputs: Inputs,
    progress: Progress = silent,
) -> list[Reading]:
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
    ways = list(_ways(arrays_of(source), inputs, portion(progress, 0, 0.3)))
    split: SplitName = "val" if len(data.val) else "train"
    count = max(FEWEST_EXAMPLES, MULTIPLICATIONS // (inputs.width * len(data.class_names)))
    rows = np.sort(seeded(0).permutation(len(data.split(split)))[:count])
    labels = inputs.labels(rows, split)
    is_flat = {}
    for index, (layout, order, scaling, expects) in enumerate(ways):
        progress(0.3 + 0.7 * index / len(ways))
        make = partial(_params, inputs, layout, order, scaling)
        if is_sound(params := make()):
            scores = split_scores(inputs, params, split, rows=rows)
            accuracy = float((scores.argmax(axis=1) == labels).mean())
            loss = float(softmax_loss(scores, labels).mean())
            reading = Reading(layout.text, expects, accuracy, loss, split, len(rows), make)
            is_flat[reading] = float((scores - scores.mean(axis=0)).std()) < FLAT_SCORES
    if not is_flat:
        raise LensError("These weights are too large to use: their training must have diverged.")
    close = max(reading.accuracy for reading in is_flat) - CLOSE_ACCURACY
    return sorted(is_flat, key=lambda r: (-min(r.accuracy, close), is_flat[r], r.loss))


def _ways(
    arrays: Mapping[str, Array], inputs: Inputs, progress: Progress
) -> Iterator[tuple[WeightLayout, Ints, Scaling, str]]:
    if arrays.keys() >= {"weights", "bias", "mean", "spread", "features", "class_names"}:
        yield _own_export(arrays, inputs)
        return
    found = list(islice(layouts(arrays, len(inputs.data.class_names), inputs.width), MOST_LAYOUTS))
    if not found:
        raise _misfit(arrays, inputs)
    scaled = scalings(inputs, progress).items()
    for layout, (unrolled, order), (text, scaling) in product(
        found, orders(inputs).items(), scaled
    ):
        yield layout, order, scaling, ", ".join(filter(None, (text, unrolled)))


def _own_export(
    arrays: Mapping[str, Array], inputs: Inputs
) -> tuple[WeightLayout, Ints, Scaling, str]:
    """The one reading of a file that says what it expects. Names match classes and columns."""
    data = inputs.data
    features = str(arrays["features"])
    if features != inputs.features and features in FEATURES:
        raise LensError(f"These weights need the features “{FEATURES[features].title}”: set those.")
    shape = classes, width = len(data.class_names), inputs.width
    if arrays["weights"].shape != shape:
        raise _misfit({"weights": arrays["weights"]}, inputs)
    weights, bias, mean, spread = (
        checks.finite_array(arrays[name], name, size)
        for name, size in zip(
            ("weights", "bias", "mean", "spread"),
            (shape, (classes,), (width,), (width,)),
            strict=True,
        )
    )
    rows = _places(arrays["class_names"], data.class_names, classes)
    columns = _places(arrays.get("column_names", np.empty(0)), data.feature_names, width)
    layout = WeightLayout("exported from Linear Lens", weights[rows], bias[rows])
    return layout, columns, Scaling(mean[columns], spread[columns]), "as the file records"


def _places(saved: Array, names: Sequence[str], count: int) -> Ints:
    """Where each name is among the saved ones. If they are other names, the order stands."""
    places = {str(name): place for place, name in enumerate(saved.ravel().tolist())}
    is_same = len(places) == saved.size == count and places.keys() == set(names)
    return np.array([places[name] for name in names]) if is_same else np.arange(count)


def _params(inputs: Inputs, layout: WeightLayout, order: Ints, scaling: Scaling) -> Floats:
    weights = layout.weights[:, order] / scaling.spread.astype(float)
    return inputs.params_from_raw(np.column_stack([weights, layout.bias - weights @ scaling.mean]))


def _misfit(arrays: Mapping[str, Array], inputs: Inputs) -> LensError:
    classes = len(inputs.data.class_names)
    width = inputs.width
    shapes = [f"{name} {each.shape}".strip() for name, each in islice(arrays.items(), 5)]
    return LensError(
        f"The source has {', '.join(shapes) or 'no arrays'}. Weights for {inputs.data.name} are "
        f"({classes}, {width}) or ({width}, {classes}), or {width + 1} long with the bias. "
        "Choose the data and features that they were trained on."
    )
