"""The objective: mean of c_y L_i, plus l2 * sum(W²) + l1 * sum(|W|).

`params` is (K, D + 1): W with the bias as its last column, which is not penalized. The class
weights c are 1 unless the settings give them.
"""

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.settings import Settings


def example_weights(labels: Ints, settings: Settings) -> Floats:
    """Each example's class weight, c_y."""
    if settings.class_weights is None:
        return np.ones(len(labels))
    return np.asarray(settings.class_factors)[labels]


def example_losses(scores: Floats, labels: Ints, settings: Settings) -> Floats:
    """Each example's loss times its class weight, c_y L_i."""
    return settings.loss_function.values(scores, labels) * example_weights(labels, settings)


def data_loss(scores: Floats, labels: Ints, settings: Settings) -> float:
    """The mean of c_y L_i."""
    return float(example_losses(scores, labels, settings).mean())


def example_slopes(scores: Floats, labels: Ints, settings: Settings) -> Floats:
    """The derivative of c_y L_i by each of the example's scores."""
    slopes = settings.loss_function.slopes(scores, labels)
    if settings.class_weights is not None:
        slopes *= example_weights(labels, settings)[:, None]
    return slopes


def penalty(params: Floats, settings: Settings) -> tuple[float, Floats]:
    """The regularization term and its gradient, 2 l2 W + l1 sign(W)."""
    gradient = params * (2 * settings.l2)
    gradient[:, -1] = 0
    value = float(np.vdot(gradient, params)) / 2
    if settings.l1:
        pull = np.sign(params) * settings.l1
        pull[:, -1] = 0
        value += float(np.vdot(pull, params))
        gradient += pull
    return value, gradient


def hold_frozen(change: Floats, settings: Settings) -> Floats:
    """Zero, in place, the entries of a gradient or a velocity whose weights do not train."""
    if not settings.bias:
        change[:, -1] = 0
    if settings.trainable is not None:
        free = tuple(np.transpose(settings.trainable))
        kept = change[free]
        change[:] = 0
        change[free] = kept
    return change
