"""Class activation maps: where in an image a class's score comes from.

A pretrained network's features are the mean of its last feature map over all positions (global
average pooling), and the classifier is linear. So scoring each position, or "place", by itself
gives a map whose mean is the score.
"""

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Floats, Ints, Pixels
from linearlens.engine.common.errors import LensError
from linearlens.engine.features.pretrained import Pretrained
from linearlens.engine.model.inputs import Inputs, checked_params


def activation_maps(inputs: Inputs, params: ArrayLike, image: Pixels) -> Floats:
    """(K, rows, columns): each class's map over an image. A map's mean is that class's score.

    Args:
        inputs: Data with pretrained features, from `Run.preprocessing`.
        params: (K, D + 1): the weights, with the bias as the last column.
        image: An image with the shape of the data's own.

    Example:
        >>> from linearlens.engine import Run, load_dataset
        >>> run = Run(load_dataset("fashion", per_class=10))
        >>> try:
        ...     maps = activation_maps(run.preprocessing, run.state.params, run.data.val.x[0])
        ... except LensError as error:
        ...     print(error)
        Class activation maps need a pretrained network's features, such as resnet18.
    """
    return score_places(inputs_by_place(inputs, image), checked_params(inputs, params))


def inputs_by_place(inputs: Inputs, image: Pixels) -> Floats:
    """(rows, columns, D): the classifier's input before it is averaged over the places."""
    feature = checks.instance(inputs, "inputs", Inputs).feature
    if not isinstance(feature, Pretrained):
        raise LensError(
            "Class activation maps need a pretrained network's features, such as resnet18."
        )
    image = np.asarray(image)
    x = inputs.transform(image[None])[0]
    places = feature.activations(inputs.data, image)[-1].astype(np.float64)
    # Centre the map on `x`, so that its mean is exactly the input that is scored. Stored features
    # may come from another computer, which rounds differently.
    by_place: Floats = x + (places - places.mean(axis=(0, 1))) / inputs.spread
    return by_place


def score_places(places: Floats, params: Floats) -> Floats:
    """(K, rows, columns): each class's score at each place of an `inputs_by_place` result."""
    return np.moveaxis(places @ params[:, :-1].T + params[:, -1], -1, 0)


def highest_scoring(inputs: Inputs, params: Floats, count: int) -> Ints:
    """(K, count): the training rows that score highest for each class, from the highest down."""
    scores = params[:, :-1] @ inputs.stored["train"].T
    count = min(count, scores.shape[1])
    best = np.argpartition(-scores, count - 1, axis=1)[:, :count]
    order = np.argsort(-np.take_along_axis(scores, best, axis=1), axis=1, kind="stable")
    return np.take_along_axis(best, order, axis=1)
