"""Makes the `Change` for a start, for new settings or for edited weights, and checks it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Floats, Ints, frozen
from linearlens.engine.common.errors import LensError, describe
from linearlens.engine.model.imbalance import has_balanced_weights
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.settings import Settings
from linearlens.engine.timeline.history import MOST_RACERS
from linearlens.engine.timeline.playhead import Playhead
from linearlens.engine.training.rates import rate_for
from linearlens.engine.training.state import (
    Change,
    check_params,
    fitted,
    is_bounded,
    starting_params,
)


def changed(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """Apply `changes` to the settings, and validate the result.

    If the features or the pixel range change, `trainable` is cleared, as it named the old weights.
    """
    try:
        new = settings.changed(**changes)
    except ValidationError as error:
        raise LensError(describe(error)) from error
    is_stale = new.inputs_key != settings.inputs_key and "trainable" not in changes
    return new.changed(trainable=None) if is_stale else new


def racer_settings(
    settings: Settings, racer_changes: Sequence[Mapping[str, Any]]
) -> list[Settings]:
    """The settings of each run of a race, given what each changes."""
    if not 2 <= len(racer_changes) <= MOST_RACERS:
        raise LensError(f"A race takes 2 to {MOST_RACERS} runs, not {len(racer_changes)}.")
    if not all(isinstance(changes, Mapping) for changes in racer_changes):
        raise LensError("Each run of a race must be a dict of the settings that it changes.")
    racers = [changed(settings, changes) for changes in racer_changes]
    distinct = {
        tuple((name, value) for name, value in racer if racer.applies(name)) for racer in racers
    }
    if len(distinct) < len(racers):
        raise LensError(
            "Two of these runs would be the same: a value is repeated, or has no effect under "
            "the other settings."
        )
    return racers


def start(inputs: Inputs, settings: Settings, like: Change | None = None) -> Change:
    """A branch's first change.

    `like` is an earlier first change. Its weights are reused if the user set them, or if the seed
    would give the same ones. Otherwise the weights are random.
    """
    settings = fitted(inputs, settings)
    rate = rate_for(inputs, settings)
    if like and like.settings.inputs_key == settings.inputs_key:
        old = like.settings
        if like.edited or (old.seed, old.start_spread) == (settings.seed, settings.start_spread):
            return Change(0, settings, rate, like.params, like.edited)
    params = starting_params(inputs, settings)
    if not is_bounded(params):
        raise LensError("That starting spread gives weights too large to train. Use a smaller one.")
    return Change(0, settings, rate, params)


def to_settings(head: Playhead, settings: Settings) -> Change:
    """The change that applies these settings at the playhead's iteration."""
    iteration = head.state.iteration
    now = head.state.change
    if iteration == 0:
        return start(head.inputs, settings, now)
    settings = fitted(head.inputs, settings)
    edit = now.params if now.iteration == iteration else None
    rate = rate_for(head.inputs, settings)
    earlier = head.branch.change_at(iteration - 1)
    # If a setting is changed back before any step is taken, no change is recorded.
    if edit is None and rate == earlier.rate and not settings.differences(earlier.settings):
        return earlier
    return Change(iteration, settings, rate, edit, edit is not None)


def to_params(head: Playhead, params: ArrayLike, iteration: int) -> Change:
    """The change that sets these parameters, and keeps the playhead's current settings."""
    params = checks.finite_array(params, "Weights")
    now = head.state.change
    with np.errstate(over="ignore"):
        new = frozen(np.array(params, dtype=head.inputs.dtype, order="C"))
    check_params(head.inputs, new)
    return Change(iteration, now.settings, now.rate, new, edited=True)


def converted_start(
    params: Floats, old: Inputs, new: Inputs, settings: Settings, order: Ints | None = None
) -> Change:
    """A first change for the `new` inputs, whose weights score as `params` did on the `old`.

    If the columns were permuted, `order` gives each new column's old index. Balanced class weights
    are recomputed for the new class sizes.
    """
    if new.params_shape != old.params_shape:
        raise LensError("Edited data must keep its classes and the shape of its examples.")
    if has_balanced_weights(old.data, settings.class_weights):
        settings = settings.changed(class_weights="balanced")
    settings = fitted(new, settings)
    raw = old.params_to_raw(params)
    if order is not None and new.feature.is_raw:
        raw = raw.take([*order, -1], axis=1)
    with np.errstate(over="ignore", invalid="ignore"):
        converted = frozen(new.params_from_raw(raw))
    if not is_bounded(converted):
        raise LensError("The weights would be too large for the edited data. Reset the run first.")
    return Change(0, settings, rate_for(new, settings), converted, edited=True)
