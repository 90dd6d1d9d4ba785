"""The learning rate that is used when none is given."""

import math
from typing import NamedTuple

from linearlens.engine.model.inputs import SAMPLE_ROWS, Inputs
from linearlens.engine.settings import Settings

# The case on whose validation split the paces were chosen: Fashion-MNIST, in batches of 200.
USUAL_EXAMPLES = 9000
USUAL_CLASSES = 10
USUAL_BATCH = 200
# With only a few weights free, a batch's noise is large beside what is left to gain.
FEW_WEIGHTS_CAUTION = 12
NORMALISED_PACE = 0.5


class Divergence(NamedTuple):
    """Why training stopped. `iteration` is the one that could not be reached."""

    iteration: int
    reason: str
    suggested_rate: float


def rate_for(inputs: Inputs, settings: Settings) -> float:
    if settings.learning_rate is not None:
        return settings.learning_rate
    return suited_rate(inputs, settings)


def suited_rate(inputs: Inputs, settings: Settings) -> float:
    """About as large as the loss's steepest direction allows, and less where noise would linger."""
    count = len(inputs.data.train)
    classes = len(inputs.data.class_names)
    batch = min(settings.batch_size, count)
    optimizer = settings.update_rule
    if optimizer.normalises:
        rate = NORMALISED_PACE / (inputs.typical_length * math.sqrt(inputs.width))
        rate *= settings.loss_function.reach
    else:
        steepest = inputs.largest_moment + inputs.typical_length**2 / batch
        if settings.trainable:
            steepest = min(steepest, FEW_WEIGHTS_CAUTION * _free_moment(inputs, settings.trainable))
        rate = settings.loss_function.pace(classes) / steepest
    rate *= min(1, classes / USUAL_CLASSES)
    rate *= math.sqrt(min(1, USUAL_EXAMPLES / count) * min(1, batch / min(USUAL_BATCH, count)))
    rate *= optimizer.pace()
    rate /= max(1, *settings.class_weights) if settings.class_weights else 1
    if settings.l2:
        rate = min(rate, 0.1 / settings.l2)
    return float(f"{rate:.1g}")


def _free_moment(inputs: Inputs, trainable: tuple[tuple[int, int], ...]) -> float:
    """The summed mean squares of the inputs whose weights train, which bounds their steepness."""
    x = inputs.rows(inputs.sample(SAMPLE_ROWS))
    squares = [*(x**2).mean(axis=0).tolist(), 1.0]
    return float(sum(squares[column] for _, column in trainable)) or 1.0
