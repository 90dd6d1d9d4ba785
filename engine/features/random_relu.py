"""max(0, A x + c), for a fixed random A and c: a hidden layer that does not train."""

from collections.abc import Sequence

import numpy as np

from linearlens.engine.common.arrays import Array, Floats, seeded, slices
from linearlens.engine.common.progress import Progress
from linearlens.engine.features.base import Extractor, Feature

SEED = 0
UNITS_PER_VALUE = 16
FEWEST_UNITS = 64
MOST_UNITS = 512
# Long examples get fewer units, so that A stays near this size.
LAYER_VALUES = 1 << 23
BLOCK_VALUES = 1 << 20
PIXEL_SPREAD = 64


class RandomRelu(Feature):
    title = "Random ReLU"
    is_raw = False

    def fit(self, train: Array) -> Extractor:
        size = train[0].size
        units = max(FEWEST_UNITS, min(UNITS_PER_VALUE * size, MOST_UNITS, LAYER_VALUES // size))
        random = seeded(SEED)
        centre, spread = _centre_and_spread(train)
        # The weights are multiples of 1/8, so that sums over bytes are exact in any order.
        weights = np.round(8 * random.standard_normal((units, size))) / 8 / spread
        offsets = random.standard_normal(units) * np.sqrt(size) - (weights * centre).sum(axis=1)
        weights = weights.astype(np.float32 if train.dtype == np.uint8 else np.float64)

        def extract(examples: Array, progress: Progress) -> Floats:
            x = examples.reshape(len(examples), size)
            features = np.empty((len(x), units), np.float32)
            for part in slices(len(x), BLOCK_VALUES // max(size, units), progress):
                features[part] = np.maximum(0, x[part].astype(weights.dtype) @ weights.T + offsets)
            return features

        return Extractor(extract, {"layer_weights": weights, "layer_bias": offsets})

    def name_of(self, index: int, columns: Sequence[str]) -> str:
        return f"unit {index + 1}"


def _centre_and_spread(train: Array) -> tuple[Floats, Floats]:
    """Roughly each input's mean and standard deviation, to put the ReLUs' kinks among the data.

    They are rounded coarsely, so that moving a few examples seldom changes the layer.
    """
    x = train.reshape(len(train), -1)
    if train.dtype == np.uint8:
        spread = np.full(x.shape[1], float(PIXEL_SPREAD))
    else:
        varies = x.max(axis=0) > x.min(axis=0)
        spread = np.ldexp(0.5, np.frexp(np.where(varies, x.std(axis=0, dtype=np.float64), 1))[1])
    return np.round(x.mean(axis=0, dtype=np.float64) / spread * 2) * spread / 2, spread
