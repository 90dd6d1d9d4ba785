"""The loss at origin + a u + b v, for every a and b of a grid.

Scores are linear in the weights, so three matrix products give them on the whole plane:
S(a, b) = S0 + a Su + b Sv. Here `basis` stacks origin, u and v as (3, K, D + 1), and `scores`
stacks S0, Su and Sv as (3, N, K).
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Array, Floats, Ints, slices
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, in_stages, portion, silent
from linearlens.engine.kernels.products import scores_of
from linearlens.engine.landscape.blocks import class_groups
from linearlens.engine.landscape.exponentials import softmax_sums
from linearlens.engine.landscape.hinges import hinge_sums, mistake_counts, square_sums
from linearlens.engine.model.losses import Loss, checked
from linearlens.engine.model.losses.hinge import HingeLoss
from linearlens.engine.model.objective import example_weights
from linearlens.engine.settings import Settings

# The largest relative error that float32 scores may cause in a surface.
TOLERANCE = 1e-4
# Inputs with fewer values than this are always multiplied in double precision.
LARGE_INPUT = 1 << 20
PRODUCT_ROWS = 256
# At most this many scores are processed at once, however many examples and classes there are.
MOST_SCORES = 1 << 17
# Points are worked in groups of about this many scores, which stay in the processor's cache.
POINT_SCORES = 1 << 16

_Grid: TypeAlias = Callable[[Ints, Floats, Floats], Floats]
# The scores of larger weights could overflow in single precision.
LARGEST_SINGLE = 1e20


def loss_surface(
    x: ArrayLike,
    labels: ArrayLike,
    origin: ArrayLike,
    u: ArrayLike,
    v: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    settings: Settings,
    progress: Progress = silent,
) -> Floats:
    """The total loss at origin + a[i] * u + b[j] * v, as (len(a), len(b)).

    Args:
        x: The (N, D) inputs.
        labels: Their N classes, numbered from 0.
        origin: The (K, D + 1) parameters at a = b = 0, with the bias as the last column.
        u: The first direction, in the same shape.
        v: The second direction.
        a: The distances along `u`.
        b: The distances along `v`.
        settings: The loss function, the regularization and the class weights to use.
        progress: Called now and then with the fraction that is done.

    Example:
        >>> origin, u, v = [[0, 0], [0, 0]], [[1, 0], [0, 0]], [[0, 0], [1, 0]]
        >>> loss_surface([[1.0]], [0], origin, u, v, [0, 2], [0, 0.5], Settings(l2=0)).tolist()
        [[1.0, 1.5], [0.0, 0.0]]
    """
    inputs, truth, basis, along, across = _checked(x, labels, origin, u, v, a, b)
    checks.function(progress, "progress")
    counts = np.bincount(truth, minlength=basis.shape[1])
    settings = checks.instance(settings, "settings", Settings).for_classes(counts)

    def worked_in(dtype: type[np.floating]) -> Floats:
        scores = _plane_scores(inputs, basis, dtype, portion(progress, 0, 0.3))
        return total_losses(
            scores, truth, basis, along, across, settings, portion(progress, 0.3, 1)
        )

    if (
        inputs.dtype == np.float32
        and inputs.size >= LARGE_INPUT
        and np.abs(basis).max() < LARGEST_SINGLE
    ):
        surface = worked_in(np.float32)
        if _is_precise_enough(surface, inputs, basis, along, across, settings):
            return surface
    return worked_in(np.float64)


def zero_one_surface(
    x: ArrayLike,
    labels: ArrayLike,
    origin: ArrayLike,
    u: ArrayLike,
    v: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    progress: Progress = silent,
) -> Floats:
    """The fraction of misclassified examples at origin + a[i] * u + b[j] * v.

    Args:
        x, labels, origin, u, v, a, b, progress: As for `loss_surface`.

    Example:
        >>> origin, u, v = [[0, 0], [0, 0]], [[1, 0], [0, 0]], [[0, 0], [1, 0]]
        >>> zero_one_surface([[1.0]], [0], origin, u, v, [0, 2], [1]).tolist()
        [[1.0], [0.0]]
    """
    inputs, truth, basis, along, across = _checked(x, labels, origin, u, v, a, b)
    checks.function(progress, "progress")
    scores = _plane_scores(inputs, basis, np.float64, portion(progress, 0, 0.5))
    return error_rates(scores, truth, along, across, portion(progress, 0.5, 1))


def total_losses(
    scores: Floats,
    labels: Ints,
    basis: Floats,
    a: Floats,
    b: Floats,
    settings: Settings,
    progress: Progress = silent,
) -> Floats:
    """Compute what `loss_surface` does, from the plane's scores."""
    weights = example_weights(labels, settings)
    loss = settings.loss_function

    def on_grid(order: Ints, a: Floats, b: Floats) -> Floats:
        sums = np.zeros((len(a), len(b)))
        for rows, stage in _groups(weights, scores.shape[2], progress):
            own = scores[:, rows][order].astype(float, copy=False)
            truth = labels[rows]
            part: Floats = np.full_like(sums, np.nan)
            if loss.shortcut:
                part = _shortcut_sums(loss, own, truth, a, b, stage)
                stage = portion(stage, 1, 1)
            i, j = np.nonzero(np.isnan(part))
            if len(i):
                part[i, j] = _point_sums(loss, own, truth, a[i], b[j], stage)
            sums += weights[rows[0]] * part
        groups = (basis[order, rows].astype(float) for rows in class_groups(basis[0]))
        return sums / len(labels) + sum(_penalties(g, a, b, settings, progress) for g in groups)

    return _on_any_grid(on_grid, a, b)


def error_rates(
    scores: Floats, labels: Ints, a: Floats, b: Floats, progress: Progress = silent
) -> Floats:
    """Compute what `zero_one_surface` does, from the plane's scores."""

    def on_grid(order: Ints, a: Floats, b: Floats) -> Floats:
        counts = np.zeros((len(a), len(b)))
        for rows, stage in _groups(np.ones(len(labels)), scores.shape[2], progress):
            terms, incorrect = _score_differences(
                scores[:, rows][order].astype(float), labels[rows]
            )
            counts += mistake_counts(
                terms, np.where(incorrect < labels[rows], 1.0, -1.0), a, b, stage
            )
        return counts / len(labels)

    return _on_any_grid(on_grid, a, b)


def _shortcut_sums(
    loss: Loss, scores: Floats, labels: Ints, a: Floats, b: Floats, progress: Progress
) -> Floats:
    """The examples' summed loss on the grid, by the fast method. NaN marks where that fails."""
    if not isinstance(loss, HingeLoss):
        return softmax_sums(_score_differences(scores, labels)[0], a, b, progress)
    terms = -_term_differences(loss, scores, labels)
    terms[0] += loss.margin
    return hinge_sums(terms, a, b, loss.power == 2, progress)


def _on_any_grid(on_grid: _Grid, a: Floats, b: Floats) -> Floats:
    """Call `on_grid` with axes that are sorted and unique, the longer one second.

    The result is put back in the order of `a` and `b`. `on_grid` is also given the order in which
    to read the basis, in case the axes were swapped.
    """
    if not (len(a) and len(b)):
        return np.zeros((len(a), len(b)))
    (along, rows), (across, columns) = (np.unique(axis, return_inverse=True) for axis in (a, b))
    with np.errstate(over="ignore", under="ignore"):
        if len(along) <= len(across):
            surface = on_grid(np.array([0, 1, 2]), along, across)
        else:
            surface = on_grid(np.array([0, 2, 1]), across, along).T
    return surface[np.ix_(rows, columns)]


def _groups(weights: Floats, classes: int, progress: Progress) -> Iterator[tuple[Ints, Progress]]:
    """Groups of examples that share one class weight, each with its part of the progress."""
    alike = (np.flatnonzero(weights == weight) for weight in np.unique(weights[weights > 0]))
    groups = [rows[part] for rows in alike for part in slices(len(rows), MOST_SCORES // classes)]
    return in_stages(groups, progress, len)


def _score_differences(scores: Floats, labels: Ints) -> tuple[Floats, Ints]:
    """The (3, K - 1, N) differences s_j - s_y of the incorrect classes, and each one's class j."""
    count, classes = scores.shape[1:]
    incorrect = np.arange(classes - 1)[:, None] + (np.arange(classes - 1)[:, None] >= labels)
    flat = scores.reshape(3, -1)
    starts = np.arange(count) * classes
    true_scores = flat.take(starts + labels, axis=1)[:, None]
    return flat.take(starts + incorrect, axis=1) - true_scores, incorrect


def _point_sums(
    loss: Loss, scores: Floats, labels: Ints, a: Floats, b: Floats, progress: Progress
) -> Floats:
    """The examples' summed loss at each (a[i], b[i]), worked out directly."""
    count, classes = scores.shape[1:]
    if isinstance(loss, HingeLoss):
        # Score differences are linear in a and b too, so they are found once for the whole plane.
        scores = _term_differences(loss, scores, labels).reshape(3, count, -1)
    # Store the scores class by class, so that a sum or a maximum over the classes is quicker.
    by_class = np.ascontiguousarray(scores.transpose(2, 0, 1))
    places = np.column_stack([np.ones(len(a)), a, b])
    sums = np.empty(len(a))
    for part in slices(len(a), POINT_SCORES // (count * classes), progress):
        table = (places[part] @ by_class).reshape(len(by_class), -1).T
        if isinstance(loss, HingeLoss):
            losses = _hinge_losses(loss, table)
        else:
            losses = loss.values(table, np.tile(labels, len(table) // count))
        sums[part] = losses.reshape(-1, count).sum(axis=1)
    return sums


def _hinge_losses(loss: HingeLoss, differences: Floats) -> Floats:
    """Each example's loss from its score differences.

    If only the largest hinge term counts, the smallest difference is all that is needed.
    """
    if loss.combined_by == "max":
        return loss.term_loss(differences.min(axis=1))
    return loss.combine(loss.term_loss(differences))


def _term_differences(loss: Loss, scores: Floats, labels: Ints) -> Floats:
    """The score differences that have a term in the loss, as (3, M), example by example."""
    has_term = loss.has_term(labels, scores.shape[2])
    return np.stack([loss.score_differences(each, labels)[has_term] for each in scores])


def _penalties(
    basis: Floats, a: Floats, b: Floats, settings: Settings, progress: Progress
) -> Floats:
    """The regularization loss at each point of the grid, for the classes in `basis`."""
    weights = basis[:, :, :-1].reshape(3, -1)
    sums = np.zeros((len(a), len(b)))
    if settings.l2:
        sums += settings.l2 * square_sums(weights, a, b)
    # |w| = max(0, w) + max(0, -w)
    for sign in (1, -1) if settings.l1 else ():
        sums += settings.l1 * hinge_sums(sign * weights, a, b, progress=portion(progress, 1, 1))
    return sums


def _plane_scores(x: Array, basis: Floats, dtype: type[np.floating], progress: Progress) -> Floats:
    stacked = basis.reshape(-1, basis.shape[2]).astype(dtype)
    scores = np.empty((len(x), len(stacked)), dtype)
    for part in slices(len(x), PRODUCT_ROWS, progress):
        with np.errstate(over="ignore", invalid="ignore"):
            scores[part] = scores_of(x[part].astype(dtype, copy=False), stacked)
    if not np.isfinite(scores).all():
        raise LensError("x must be finite numbers, and small enough to have finite scores.")
    return scores.reshape(len(x), 3, -1).swapaxes(0, 1)


def _is_precise_enough(
    surface: Floats, x: Array, basis: Floats, a: Floats, b: Floats, settings: Settings
) -> bool:
    """Whether the error from float32 scores is within `TOLERANCE`. It is not for a tiny loss."""
    some = x[:: len(x) // 64 + 1].astype(float)
    length = np.sqrt(np.vdot(some, some) / len(some))
    sizes = (np.linalg.norm(basis[:, :, :-1], axis=2) * length + np.abs(basis[:, :, -1])).max(1)
    score_error = 2.0**-24 * (sizes[0] + np.abs(a)[:, None] * sizes[1] + np.abs(b) * sizes[2])
    terms = basis.shape[1] * max(settings.class_factors or (1.0,))
    # No loss here grows faster than a sum of squares.
    slope = np.maximum(terms, 2 * np.sqrt(terms * surface))
    return bool((score_error * slope <= TOLERANCE * surface).all())


def _checked(
    x: ArrayLike, labels: ArrayLike, *plane_and_grid: ArrayLike
) -> tuple[Array, Ints, Floats, Floats, Floats]:
    inputs = checks.numeric(x, "x")
    *plane, a, b = (
        checks.finite_array(each, name).astype(float, copy=False)
        for each, name in zip(plane_and_grid, ("origin", "u", "v", "a", "b"), strict=True)
    )
    if inputs.ndim != 2 or not len(inputs):
        raise LensError(f"x must be (N, D) with at least one row, not {inputs.shape}.")
    shape = (*plane[0].shape[:1], inputs.shape[1] + 1)
    if len(shape) != 2 or any(each.shape != shape for each in plane):
        shapes = ", ".join(str(each.shape) for each in plane)
        raise LensError(f"origin, u and v must each be (K, {shape[-1]}), bias last, not {shapes}.")
    if a.ndim > 1 or b.ndim > 1:
        raise LensError(f"a and b must be lists of numbers, not {a.shape} and {b.shape}.")
    labels = checks.labels(labels, len(inputs))
    _, truth = checked(np.broadcast_to(0.0, (len(inputs), shape[0])), labels)
    return inputs, truth.astype(np.intp), np.stack(plane), np.atleast_1d(a), np.atleast_1d(b)
