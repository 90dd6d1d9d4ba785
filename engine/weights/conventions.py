"""The ways in which other programs usually flatten and preprocess an example."""

from typing import NamedTuple

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints, slices
from linearlens.engine.common.progress import Progress
from linearlens.engine.model.inputs import CHUNK_VALUES, Inputs


class Scaling(NamedTuple):
    """A way of preprocessing, in which each input is (value - `mean`) / `spread`."""

    mean: Floats
    spread: Floats


def pixel_orders(inputs: Inputs) -> dict[str, Ints]:
    """The index of each of our columns in each of the usual ways of flattening an example."""
    places = np.arange(inputs.width)
    if not inputs.are_pixels or inputs.data.shape[2] == 1:
        return {"": places}
    pixels = places.reshape(inputs.data.shape)
    return {
        "RGB pixel by pixel": places,
        "colour planes": places.reshape(3, -1).T.ravel(),
        "BGR pixel by pixel": pixels[..., ::-1].ravel(),
    }


def scalings(inputs: Inputs, progress: Progress) -> dict[str, Scaling]:
    """Each usual way of centring and scaling the inputs, by its description."""
    zeros = np.zeros(inputs.width)
    ones = np.ones(inputs.width)
    if inputs.are_raw:
        return {"raw values": Scaling(zeros, ones)}
    if not inputs.are_pixels:
        own = Scaling(inputs.mean, inputs.spread)
        return {"standardized": own, "raw values": Scaling(zeros, ones)}
    mean = inputs.mean
    variance = _pixel_variances(inputs, progress)

    def by_channel(values: Floats) -> Floats:
        return np.resize(values.reshape(-1, inputs.data.shape[2]).mean(axis=0), inputs.width)

    def deviation_of(variance: Floats) -> Floats:
        return np.where(variance > 0, np.sqrt(variance), 1.0)

    channel = by_channel(mean)
    channel_variance = by_channel(variance + (mean - channel) ** 2)
    return {
        "pixels 0–255 minus the mean image": Scaling(mean, ones),
        "pixels 0–1 minus the mean image": Scaling(mean, 255 * ones),
        "pixels 0–255": Scaling(zeros, ones),
        "pixels 0–1": Scaling(zeros, 255 * ones),
        "pixels −1 to 1": Scaling(127.5 * ones, 127.5 * ones),
        "each channel standardized": Scaling(channel, deviation_of(channel_variance)),
        "each pixel standardized": Scaling(mean, deviation_of(variance)),
    }


def _pixel_variances(inputs: Inputs, progress: Progress) -> Floats:
    """The variance of each pixel over the training split, on a scale of 0–255.

    The rows are centred already.
    """
    squares = np.zeros(inputs.width)
    count = len(inputs.data.train)
    for part in slices(count, CHUNK_VALUES // inputs.width, progress):
        rows = inputs.rows(part)
        squares += np.einsum("ij,ij->j", rows, rows)
    return squares / count * inputs.spread**2
