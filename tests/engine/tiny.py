"""Small datasets, and the objective written out again plainly as an oracle."""

import math

import numpy as np

from linearlens.engine.data import Dataset, Split


def made_up(count=23, shape=(4,), classes=3, seed=0, names=None):
    rng = np.random.default_rng(seed)

    def split(size):
        is_image = len(shape) == 3
        x = (
            rng.integers(0, 256, (size, *shape), np.uint8)
            if is_image
            else rng.normal(2, 3, (size, *shape))
        )
        return Split(x, np.arange(size) % classes)

    return Dataset(
        "Tiny", names or list(map(str, range(classes))), split(count), split(7), split(5)
    )


def objective(params, x, labels, settings):
    total = 0.0
    for example, label in zip(x, labels, strict=True):
        scores = params[:, :-1] @ example + params[:, -1]
        if settings.loss == "softmax":
            loss = -math.log(math.exp(scores[label]) / sum(map(math.exp, scores)))
        else:
            terms = [max(0, s - scores[label] + settings.margin) for s in np.delete(scores, label)]
            loss = sum(term ** (2 if settings.squared else 1) for term in terms)
        total += loss * (settings.class_weights[label] if settings.class_weights else 1)
    weights = params[:, :-1]
    return total / len(x) + settings.l2 * (weights**2).sum() + settings.l1 * abs(weights).sum()


def fingerprint_of(run):
    """Everything that the next step depends on, to the bit."""
    state = run.state
    memory = [array.tobytes() for array in state.memory]
    return (
        run.iteration,
        state.params.tobytes(),
        memory,
        run.next_batch.tolist(),
        dict(run.settings),
    )
