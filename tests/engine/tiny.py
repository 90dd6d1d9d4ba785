"""Small datasets, and the objective written out again plainly as an oracle."""

import math

import numpy as np

from linearlens.engine.data import Dataset, Split
from linearlens.engine.explain.notation import figures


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


def _svm(s, y, given):
    terms = [max(0, s[j] - s[y] + given.margin) for j in range(len(s)) if j != y]
    return sum(term ** (2 if given.squared else 1) for term in terms)


def _one_vs_all(s, y, given):
    return sum(max(0, given.margin - (s[j] if j == y else -s[j])) for j in range(len(s)))


def _crammer_singer(s, y, given):
    return max(0, max(s[j] for j in range(len(s)) if j != y) - s[y] + given.margin)


def _own_working(s, y, given):
    """For a loss with no oracle here: its written working, evaluated apart from its arrays.

    With no working either, it is the loss's own value, against which its slopes are still checked.
    """
    scores = np.array(s, float)
    working = given.loss_function.working(scores, y)
    if not working:
        return given.loss_function.value(scores, y)
    return figures(working[-1].formula, lambda number: repr(float(number.value))).value


ORACLES = {
    "svm": _svm,
    "softmax": lambda s, y, given: -math.log(math.exp(s[y]) / sum(map(math.exp, s))),
    "one-vs-all": _one_vs_all,
    "crammer-singer": _crammer_singer,
}


def example_loss(scores, label, settings):
    return ORACLES.get(settings.loss, _own_working)(scores, label, settings)


def objective(params, x, labels, settings):
    total = 0.0
    for example, label in zip(x, labels, strict=True):
        loss = example_loss(params[:, :-1] @ example + params[:, -1], label, settings)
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
