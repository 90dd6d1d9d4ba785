"""Scores and gradients for any number of examples, a block at a time."""

import threading
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.data.dataset import SplitName
from linearlens.engine.kernels.blas import one_thread
from linearlens.engine.kernels.blocks import Block, block_slices
from linearlens.engine.kernels.threads import both
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.objective import example_slopes
from linearlens.engine.settings import Settings

# Gives the (N, K) slopes, from some examples' scores and labels.
SlopesOf: TypeAlias = Callable[[Floats, Ints], Floats]

# A batch of fewer multiplications is over before a second thread could help.
HALVED_PRODUCT = 3_500_000


def scores_of(x: Floats, params: Floats) -> Floats:
    """The scores s = W x + b, for (N, D) inputs."""
    return x @ params[:, :-1].T + params[:, -1]


def batch_gradient(
    inputs: Inputs, rows: Ints, params: Floats, settings: Settings
) -> tuple[Floats, Floats]:
    """The scores of some training rows, and the gradient of their mean loss.

    A large batch is always summed in two halves, whether or not a second core is free to take one.
    """
    slopes_of = partial(example_slopes, settings=settings)
    count = len(rows)
    gradient_of = partial(part_gradient, inputs, params, slopes_of, count, threading.Lock())
    # With fewer rows than classes, adding the halves' gradients would cost more than it saves.
    if count < len(params) or count * params.size < HALVED_PRODUCT:
        return gradient_of(rows)
    (first_scores, gradient), (second_scores, second_gradient) = both(
        partial(gradient_of, rows[: count // 2]), partial(gradient_of, rows[count // 2 :])
    )
    gradient += second_gradient
    return _joined([first_scores, second_scores]), gradient


def part_gradient(
    inputs: Inputs,
    params: Floats,
    slopes_of: SlopesOf,
    batch_size: int,
    turn: threading.Lock,
    rows: Ints,
) -> tuple[Floats, Floats]:
    """The scores of some of a batch's rows, and their part of its mean gradient.

    The many small operations between the two products hold `turn`. Two threads that ran them at
    once would trade Python's lock at each one, which is slower than waiting.
    """
    stored = inputs.stored["train"]
    labels = inputs.data.train.y
    scores = []
    for part in block_slices(inputs, len(rows), len(params)):
        block = Block(inputs, stored.take(rows[part], axis=0))
        products = block.forward(params)
        with turn:
            scores.append(block.scores(products, params))
            factors = block.factors(slopes_of(scores[-1], labels.take(rows[part])), batch_size)
        if part.start == 0:
            gradient = block.backward(*factors)
        else:
            gradient += block.backward(*factors)
    return _joined(scores), gradient


@one_thread()
def split_scores(
    inputs: Inputs,
    params: Floats,
    split: SplitName = "train",
    progress: Progress = silent,
    rows: Ints | None = None,
) -> Floats:
    """The scores of a split, or of some `rows` of it. `params` may be several models, stacked."""
    stored = inputs.stored[split]
    count = len(stored if rows is None else rows)
    params = params.astype(inputs.dtype, copy=False)
    scores = np.empty((count, len(params)), inputs.dtype)
    for part in block_slices(inputs, count, len(params)):
        progress(part.start / count)
        block = Block(inputs, stored[part] if rows is None else stored.take(rows[part], axis=0))
        scores[part] = block.scores(block.forward(params), params)
    return scores


def _joined(scores: list[Floats]) -> Floats:
    return np.concatenate(scores) if len(scores) > 1 else scores[0]
