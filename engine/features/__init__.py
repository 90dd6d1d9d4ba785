"""What the classifier can be given in place of raw pixels."""

from typing import TypeAlias

import numpy as np

from linearlens.engine.common.arrays import Floats, Pixels
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.features.base import Feature, ImageFeature
from linearlens.engine.features.blocks import in_blocks
from linearlens.engine.features.colour import colour_features, colour_rows
from linearlens.engine.features.hog import hog_features, hog_rows
from linearlens.engine.features.pretrained import Pretrained
from linearlens.engine.features.quadratic import Quadratic
from linearlens.engine.features.random_relu import RandomRelu


def hog_and_colour(images: Pixels, progress: Progress = silent) -> Floats:
    return in_blocks(lambda few: np.hstack([hog_rows(few), colour_rows(few)]), images, progress)


FEATURES: dict[str, Feature] = {
    "pixels": Feature(),
    "colour": ImageFeature("Colour histogram", colour_features, "colour"),
    "hog": ImageFeature("HOG", hog_features, "hog"),
    "hog+colour": ImageFeature("HOG + colour", hog_and_colour, "hog", "colour"),
    "quadratic": Quadratic(),
    "random-relu": RandomRelu(),
    "resnet18": Pretrained("resnet18"),
}


InputsKey: TypeAlias = tuple[str, int]


def inputs_key(features: str, pixel_range: int) -> InputsKey:
    """A key that identifies the preprocessing.

    On one dataset, weights can be carried between two settings only if their keys are equal.
    """
    return features, pixel_range if FEATURES[features].is_raw else 1


def features_for(shape: tuple[int, ...]) -> dict[str, str]:
    """The title of each set of features that suits examples of this shape."""
    return {name: each.title for name, each in FEATURES.items() if not each.refusal(shape)}


def features_at_hand(data: Dataset) -> tuple[str, ...]:
    """The feature sets that suit the data, except pretrained ones that are not yet computed."""
    return tuple(
        name
        for name in features_for(data.shape)
        if not isinstance(each := FEATURES[name], Pretrained) or each.is_computed(data)
    )
