"""The products of many models that share their batches, as those of one tall model."""

from collections.abc import Sequence

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints, slices
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.objective import example_slopes
from linearlens.engine.settings import Settings

# A larger batch goes in blocks.
BLOCK_BYTES = 4_000_000
BLOCK_ROWS = 1024


class StackedProducts:
    """For up to `models` models, which have the batch size and the loss of `settings`."""

    def __init__(self, inputs: Inputs, models: int, settings: Settings) -> None:
        self._inputs = inputs
        self._settings = settings
        classes, columns = inputs.params_shape
        fitting = max(1, BLOCK_BYTES // (columns * inputs.dtype.itemsize))
        rows = min(settings.batch_size, fitting, BLOCK_ROWS)
        self._x = np.full((rows, columns), 1 / inputs.scale, inputs.dtype)
        self._weights, self._total = np.empty((2, models * classes, columns), inputs.dtype)

    def gradients(self, rows: Ints, models: Sequence[Floats]) -> Floats:
        """(models, K, D + 1): each one's gradient of its mean loss. The next call overwrites it."""
        inputs = self._inputs
        classes = len(models[0])
        weights = np.concatenate(models, out=self._weights[: len(models) * classes])
        total: Floats = self._total[: len(weights)]
        for part in slices(len(rows), len(self._x)):
            x = self._block(rows[part])
            # Every model's examples are one long batch to the loss, stored class by class.
            by_model = (weights @ x.T).reshape(len(models), classes, len(x))
            scores = np.multiply(by_model.swapaxes(0, 1), inputs.scale, order="C")
            labels = np.tile(inputs.labels(rows[part]), len(models))
            slopes = example_slopes(scores.reshape(classes, -1).T, labels, self._settings)
            by_class = slopes.T.reshape(scores.shape)
            np.multiply(by_class.swapaxes(0, 1), inputs.scale / len(rows), out=by_model)
            if part.start:
                total += by_model.reshape(len(weights), -1) @ x
            else:
                np.matmul(by_model.reshape(len(weights), -1), x, out=total)
        return total.reshape(len(models), classes, -1)

    def _block(self, rows: Ints) -> Floats:
        """Centred but not yet scaled, with a last column for the bias."""
        x: Floats = self._x[: len(rows)]
        x[:, :-1] = self._inputs.stored["train"].take(rows, axis=0)
        if self._inputs.are_pixels:
            x -= self._inputs.centre
        return x
