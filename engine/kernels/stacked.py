"""The products of many models that share their batches, as those of one tall model."""

import threading
from collections.abc import Sequence

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.kernels.products import part_gradient
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.objective import example_slopes
from linearlens.engine.settings import Settings


def stacked_gradients(
    inputs: Inputs, rows: Ints, models: Sequence[Floats], settings: Settings
) -> Floats:
    """(models, K, D + 1): each one's gradient of its mean loss, which is that of `settings`."""
    classes = len(models[0])

    def slopes_of(scores: Floats, labels: Ints) -> Floats:
        # Every model's examples are one long batch to the loss, stored class by class.
        by_class = scores.T.reshape(len(models), classes, -1).swapaxes(0, 1)
        long_batch = by_class.reshape(classes, -1).T
        slopes = example_slopes(long_batch, np.tile(labels, len(models)), settings)
        by_model = slopes.T.reshape(by_class.shape).swapaxes(0, 1)
        return by_model.reshape(-1, len(labels)).T

    tall = np.concatenate(models)
    _, gradients = part_gradient(inputs, tall, slopes_of, len(rows), threading.Lock(), rows)
    return gradients.reshape(len(models), classes, -1)
