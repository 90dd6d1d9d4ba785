"""The learning rate that is used when none is given."""

import math
from typing import NamedTuple

from linearlens.engine.data.batch_size import USUAL_BATCH
from linearlens.engine.model.inputs import SAMPLE_ROWS, Inputs
from linearlens.engine.settings import Settings

# The rate factors were tuned on the validation split of Fashion-MNIST, which has these sizes.
USUAL_EXAMPLES = 9000
USUAL_CLASSES = 10
# With only a few trainable weights, a batch's noise matters more, so the rate is made smaller.
FEW_WEIGHTS_CAUTION = 12
ADAPTIVE_RATE_FACTOR = 0.5


class Divergence(NamedTuple):
    """Why training stopped. `iteration` is the one that could not be reached."""

    iteration: int
    reason: str
    suggested_rate: float


def rate_for(inputs: Inputs, settings: Settings) -> float:
    if settings.learning_rate is not None:
        return settings.learning_rate
    return automatic_rate(inputs, settings)


def automatic_rate(inputs: Inputs, settings: Settings) -> float:
    """The automatic learning rate.

    It is about as large as the loss's greatest curvature allows. It is smaller for small batches
    and large datasets, where the noise of the batches would otherwise keep the loss high.
    """
    count = len(inputs.data.train)
    classes = len(inputs.data.class_names)
    batch = min(settings.batch_size, count)
    optimizer = settings.update_rule
    if optimizer.is_adaptive:
        rate = ADAPTIVE_RATE_FACTOR / (inputs.typical_length * math.sqrt(inputs.width))
        rate *= settings.loss_function.adaptive_rate_factor
    else:
        curvature = inputs.largest_moment + inputs.typical_length**2 / batch
        if settings.trainable:
            curvature = min(
                curvature, FEW_WEIGHTS_CAUTION * _trainable_curvature(inputs, settings.trainable)
            )
        rate = settings.loss_function.rate_factor(classes) / curvature
    rate *= min(1, classes / USUAL_CLASSES)
    rate *= math.sqrt(min(1, USUAL_EXAMPLES / count) * min(1, batch / min(USUAL_BATCH, count)))
    rate *= optimizer.rate_factor()
    rate /= max(1, *settings.class_factors) if settings.class_factors else 1
    if settings.l2:
        rate = min(rate, 0.1 / settings.l2)
    return float(f"{rate:.1g}")


def _trainable_curvature(inputs: Inputs, trainable: tuple[tuple[int, int], ...]) -> float:
    """A bound on the curvature: the summed mean squares of the trainable weights' inputs."""
    x = inputs.rows(inputs.sample(SAMPLE_ROWS))
    squares = [*(x**2).mean(axis=0).tolist(), 1.0]
    return float(sum(squares[column] for _, column in trainable)) or 1.0
