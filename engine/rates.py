"""The learning rate that is used when none is given."""

import math

from linearlens.engine.inputs import Inputs
from linearlens.engine.losses import LOSSES
from linearlens.engine.optimizers import OPTIMIZERS
from linearlens.engine.settings import Settings


def rate_for(inputs: Inputs, settings: Settings) -> float:
    if settings.learning_rate is not None:
        return settings.learning_rate
    return 0.01
