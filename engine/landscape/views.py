"""Three ways to choose a plane: for the whole run, for one step, and for two weights."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from linearlens.engine.common.arrays import Floats
from linearlens.engine.common.progress import Progress, portion
from linearlens.engine.landscape.blocks import blocks, dot, norm, plane_dtype
from linearlens.engine.landscape.examples import Examples
from linearlens.engine.landscape.paths import key_of, look_ahead
from linearlens.engine.landscape.plane import LEAST_NEW, Plane
from linearlens.engine.model.inputs import SAMPLE_ROWS
from linearlens.engine.timeline.moment import Moment
from linearlens.engine.training.state import State, is_bounded, take_step

# The plane is fitted to at most this many states, and weights.
FITTED_STATES = 48
FITTED_VALUES = 6_000_000
# A plane is kept until a new one would capture this much more of the path's variance.
WORTH_REFITTING = 0.02
# `_turn_upright` orients an axis by the start's coordinate on it. If that is within this fraction
# of the path's largest, it keeps the previous plane's orientation instead.
CLEAR_SIDE = 0.15

Pair: TypeAlias = tuple[tuple[int, int], tuple[int, int]]
# The gradient of the batch, the training split or a sample of it, or the velocity.
ArrowKind: TypeAlias = Literal["batch", "full", "sample", "velocity"]


class Arrow(NamedTuple):
    """The move that one gradient or velocity would make, projected onto the plane.

    `held` is the fraction of its squared length that lies in the plane.
    """

    kind: ArrowKind
    a: float
    b: float
    held: float


@dataclass(frozen=True, eq=False)
class Framing:
    """A view's plane, and what it was fitted to. `ahead` are states that are still to come."""

    plane: Plane
    ahead: tuple[State, ...] = ()
    # In the view of one step: the states before and after it, the arrows, and the examples that the
    # "full" or "sample" gradient is computed on.
    step: tuple[State, ...] = ()
    arrows: tuple[Arrow, ...] = ()
    examples: Examples | None = None
    # Whether the arrows are scaled to the step's length instead of by the learning rate.
    rescaled: bool = False
    pair: Pair | None = None
    # How many of the two axes are principal directions of the path.
    principal: int = 0


def whole_run(
    moment: Moment, examples: Examples, last: Framing | None, progress: Progress
) -> Framing:
    """The plane of the path's first two principal components (PCA)."""
    path = moment.branch.path
    ahead = look_ahead(
        moment.inputs, path[-1], last.ahead if last else (), portion(progress, 0, 0.8)
    )
    states = path + ahead
    count = min(len(states), FITTED_STATES, max(4, FITTED_VALUES // moment.params.size))
    chosen = np.linspace(0, len(states) - 1, count).round().astype(int)
    points = [states[i].params for i in chosen]
    # There are far fewer points than weights, so do PCA on the points' Gram matrix. Each
    # eigenvector gives a principal direction as a weighted sum of the centred points.
    variances, mixes = np.linalg.eigh(sum(rows @ rows.T for _, _, rows in _centred(points)))
    if last:
        missed = sum(last.plane.locate(point)[2] ** 2 for point in points)
        if missed <= variances[:-2].sum() + WORTH_REFITTING * variances.sum():
            return replace(last, ahead=ahead)
    centre = np.empty(points[0].shape, plane_dtype(points[0]))
    for part, mean, _ in _centred(points):
        centre.ravel()[part] = mean
    rounding = (np.finfo(moment.params.dtype).eps * norm(centre)) ** 2 * count
    real = variances > max(rounding, LEAST_NEW**2 * variances[-1])
    principal = mixes[:, real][:, :-3:-1].T
    directions = (_mixed(points, mix) for mix in principal)
    plane = Plane.along(centre, chain(directions, _spare_directions(moment, examples)))
    _turn_upright(plane, points, last)
    return Framing(plane, ahead, principal=len(principal))


def this_step(
    moment: Moment, examples: Examples, last: Framing | None, progress: Progress
) -> Framing:
    """A plane that holds the next step and its batch's gradient exactly."""
    state = moment.state
    settings = moment.settings
    if last and last.examples is examples and key_of(last.step[0]) == key_of(state):
        return last
    with np.errstate(over="ignore", invalid="ignore"):
        step = take_step(moment.inputs, state)
    both = (state, step.after) if is_bounded(step.after.params) else (state,)
    # At a learning rate of 0 the arrows still show which way a step would go.
    rate = state.rate or 1.0
    rescaled = not state.rate
    optimizer = settings.update_rule
    moves: dict[ArrowKind, Floats] = {"full": step.gradient}
    if len(step.rows) < len(moment.data.train):
        wider = examples.gradient(state.params, settings, progress)
        moves = {"batch": step.gradient, "full" if examples.is_whole else "sample": wider}
    if (carried := optimizer.carried(state.memory)) is not None:
        moves["velocity"] = carried
    elif optimizer.is_adaptive and step.gradient.any():
        # An adaptive step is not in the gradient's units, so scale the arrows to the step's length.
        rate *= norm(step.direction) / norm(step.gradient)
        rescaled = True

    def directions() -> Iterator[Floats]:
        yield from (-move for move in (step.direction, *moves.values()))
        with np.errstate(over="ignore", invalid="ignore"):
            following = take_step(moment.inputs, both[-1]).direction
        if np.isfinite(following).all():
            yield -following
        yield from _spare_directions(moment, examples)

    plane = Plane.along(state.params, directions())
    arrows = tuple(_arrow(plane, kind, move, rate) for kind, move in moves.items() if move.any())
    return Framing(plane, (), both, arrows, examples, rescaled)


def two_weights(
    moment: Moment, examples: Examples, last: Framing | None, progress: Progress
) -> Framing:
    """The plane of two weights, with the rest as they are now. a and b are the weights' values."""
    free = free_pair(moment)
    pair = free or (last and last.pair) or influential_pair(moment)
    basis = np.zeros((3, *moment.params.shape), plane_dtype(moment.params))
    basis[0] = moment.params
    for axis, weight in enumerate(pair, start=1):
        basis[0][weight] = 0
        basis[axis][weight] = 1
    plane = last.plane if last and np.array_equal(last.plane.basis, basis) else Plane(basis)
    tip = moment.branch.path[-1]
    known = last.ahead if last else ()
    ahead = look_ahead(moment.inputs, tip, known, progress) if free else ()
    return Framing(plane, ahead, pair=pair)


def free_pair(moment: Moment) -> Pair | None:
    """The two weights that train, if only two do."""
    free = tuple(dict.fromkeys(moment.settings.trainable or ()))
    return (free[0], free[1]) if len(free) == 2 else None


def influential_pair(moment: Moment) -> Pair:
    """Two weights of one class that have large gradients and weakly correlated inputs."""
    inputs = moment.inputs
    settings = moment.settings.changed(trainable=None)
    if inputs.width <= 2:
        return (0, 0), (0, 1) if inputs.width == 2 or settings.bias else (1, 0)
    rows = inputs.sample(SAMPLE_ROWS)
    gradient_sizes = np.abs(Examples(inputs, rows).gradient(moment.params, settings)[:, :-1])
    row, first = map(int, np.unravel_index(gradient_sizes.argmax(), gradient_sizes.shape))
    x = inputs.rows(rows)
    lengths = np.linalg.norm(x, axis=0)
    similarity = x[:, first] @ x / np.maximum(lengths * lengths[first], 1e-30)
    worth = gradient_sizes[row] * np.sqrt(np.maximum(1 - similarity**2, 0))
    worth[first] = -1
    return (row, first), (row, int(worth.argmax()))


def share_held(plane: Plane, states: Sequence[State]) -> float | None:
    """The share of a path's variance that is within the plane; None if it stays in one place.

    More states are kept early in a run than late, so each is weighted by the steps nearest to it.
    """
    times = np.array([state.iteration for state in states], float)
    weights = np.diff([times[0] - 0.5, *(times[:-1] + times[1:]) / 2, times[-1] + 0.5])
    weights /= weights.sum()
    variance = 0.0
    projections = np.zeros((len(states), 2))
    axes = plane.basis[1:].reshape(2, -1)
    for part in blocks(states[0].params):
        first = states[0].params.ravel()[part].astype(float)
        mean = np.zeros_like(first)
        for weight, projection, state in zip(weights, projections, states, strict=True):
            offset = state.params.ravel()[part] - first
            mean += weight * offset
            variance += float(weight * (offset @ offset))
            projection += axes[:, part] @ offset
        variance -= float(mean @ mean)
    held = float((weights @ (projections - weights @ projections) ** 2).sum())
    return min(1.0, held / variance) if variance > 0 else None


def _spare_directions(moment: Moment, examples: Examples) -> Iterator[Floats]:
    """Directions in which the loss changes, for when the path does not give two."""
    settings = moment.settings.changed(trainable=None)
    for params in (moment.params, np.zeros_like(moment.params), -moment.params):
        yield -examples.gradient(params, settings)
    yield moment.params


def _centred(points: Sequence[Floats]) -> Iterator[tuple[slice, Floats, Floats]]:
    """Yield each block of the weights: its slice, the points' mean, and their offsets from it."""
    for part in blocks(points[0]):
        rows = np.array([point.ravel()[part] for point in points], float)
        mean = rows[0] + (rows - rows[0]).mean(axis=0)
        rows -= mean
        yield part, mean, rows


def _mixed(points: Sequence[Floats], mix: Floats) -> Floats:
    """A weighted sum of the points' offsets from their mean."""
    direction = np.empty(points[0].shape, plane_dtype(points[0]))
    for part, _, rows in _centred(points):
        direction.ravel()[part] = mix @ rows
    return direction


def _turn_upright(plane: Plane, points: Sequence[Floats], last: Framing | None) -> None:
    """Flip the plane's directions so that the start stays at the top left.

    Principal directions have no sign of their own.
    """
    places = np.array([plane.locate(point)[:2] for point in points])
    for axis, side, along in zip((1, 2), (-1, 1), places.T, strict=True):
        agreement = along[0] * side
        if last and abs(along[0]) <= CLEAR_SIDE * np.abs(along).max():
            agreement = dot(plane.basis[axis], last.plane.basis[axis])
        if agreement < 0:
            plane.basis[axis] *= -1


def _arrow(plane: Plane, kind: ArrowKind, move: Floats, rate: float) -> Arrow:
    a, b = map(float, plane.project(move))
    return Arrow(kind, -rate * a, -rate * b, min(1.0, (a * a + b * b) / norm(move) ** 2))


class View(NamedTuple):
    frame: Callable[[Moment, Examples, Framing | None, Progress], Framing]
    # How many times larger the picture is than what it must show.
    padding: float


VIEWS = {
    "run": View(whole_run, 1.3),
    "step": View(this_step, 1.5),
    "weights": View(two_weights, 1.5),
}
