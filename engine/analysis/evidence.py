"""One example's scores, split into what each input adds for a class and against it."""

from typing import NamedTuple

import numpy as np

from linearlens.engine.common.arrays import Floats
from linearlens.engine.kernels.products import scores_of
from linearlens.engine.model.inputs import Inputs


class Evidence(NamedTuple):
    """What each input adds to each class's score.

    `products` is (K, D) and the rest are (K,): `support` + `against` + `bias` = `scores`.
    """

    products: Floats
    support: Floats
    against: Floats
    bias: Floats
    scores: Floats

    @property
    def ranking(self) -> list[int]:
        """The classes from the highest score down, so the prediction first."""
        return [int(klass) for klass in np.argsort(-self.scores, kind="stable")]


def evidence_for(inputs: Inputs, x: Floats, params: Floats) -> Evidence:
    """The evidence in one example's (D,) inputs.

    A pixel's channels are summed before it is counted for or against a class.
    """
    products = params[:, :-1] * x
    votes = by_pixel(products, inputs.data.shape[2]) if inputs.are_pixels else products
    support = np.maximum(votes, 0).sum(axis=1, dtype=np.float64)
    against = np.minimum(votes, 0).sum(axis=1, dtype=np.float64)
    return Evidence(products, support, against, params[:, -1], scores_of(x[None], params)[0])


def by_pixel(values: Floats, channels: int) -> Floats:
    """The values with each pixel's channels, which lie along the last axis, added together."""
    return sum((values[..., c::channels] for c in range(1, channels)), values[..., ::channels])
