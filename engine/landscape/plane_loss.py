"""Computes a chart's slow results, and caches each under a key of all that it depends on."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from linearlens.engine.common.arrays import Floats
from linearlens.engine.common.progress import Progress, in_stages, silent
from linearlens.engine.landscape.cache import Cache
from linearlens.engine.landscape.examples import Examples
from linearlens.engine.landscape.extent import nearest_minimum
from linearlens.engine.landscape.paths import Key, Track, key_of
from linearlens.engine.landscape.plane import Box, Plane
from linearlens.engine.landscape.surface import error_rates, total_losses
from linearlens.engine.settings import DESCENT_SETTINGS, Settings

# The total loss and the 0-1 loss of each state.
TrueLosses: TypeAlias = dict[Key, tuple[float, float]]
# Changing these leaves every surface as it is.
NOT_OF_THE_LOSS = {*DESCENT_SETTINGS, "seed", "trainable"}


def scores_at(scores: Floats, a: float, b: float) -> Floats:
    """The (N, K) scores at a point, from the (3, N, K) scores of the plane's basis."""
    by_class: Floats = np.einsum("m,mkn->kn", np.array([1.0, a, b]), scores.swapaxes(1, 2))
    return by_class.T


class LossOnPlane:
    """One loss function on one set of examples, over one plane of weights."""

    def __init__(self, plane: Plane, examples: Examples, settings: Settings, cache: Cache) -> None:
        self._plane = plane
        self._examples = examples
        self._settings = settings
        self._cache = cache
        self._loss_key = [pair for pair in settings if pair[0] not in NOT_OF_THE_LOSS]

    def scores(self, progress: Progress = silent) -> Floats:
        """(3, N, K): the examples' scores under the plane's origin and its two directions."""
        key = self._plane, self._examples
        return self._cache.get(
            "scores", key, lambda: self._examples.scores(self._plane.basis, progress)
        )

    def on_grid(self, surface: str, box: Box, points: int, progress: Progress) -> Floats:
        """The "loss" or the "zero-one" surface, at each point of the box's grid."""

        def compute() -> Floats:
            a, b = box.grid(points)
            labels = self._examples.labels
            if surface == "zero-one":
                return error_rates(self.scores(), labels, a, b, progress)
            basis = self._plane.basis
            return total_losses(self.scores(), labels, basis, a, b, self._settings, progress)

        key = self._plane, self._examples, self._loss_key, box, points
        return self._cache.get(surface, key, compute)

    def minimum(self, sample: Examples, progress: Progress) -> Floats:
        """(1, 2): the nearest minimum of the loss on `sample`, which no batch affects."""

        def compute() -> Floats:
            is_same = sample is self._examples
            scores = self.scores() if is_same else sample.scores(self._plane.basis)
            return nearest_minimum(self._plane, sample, scores, self._settings, progress)

        return self._cache.get("minimum", (self._plane, sample, self._loss_key), compute)

    def true_losses(self, tracks: Sequence[Track], progress: Progress) -> TrueLosses:
        """The losses at each state's own weights, which may lie off the plane."""

        def compute(known: TrueLosses | None) -> TrueLosses:
            found: TrueLosses = {}
            for track, stage in in_stages(tracks, progress):
                found |= self._along(track, (known or {}) | found, stage)
            return found

        return self._cache.update("true losses", (self._examples, self._loss_key), compute)

    def _along(self, track: Track, known: TrueLosses, progress: Progress) -> TrueLosses:
        """The true losses of a track's states, reusing those in `known`."""
        examples = self._examples
        found: TrueLosses = {}
        off_plane = []
        for index, state in enumerate(track.states):
            key = key_of(state)
            if key in known:
                found[key] = known[key]
            elif track.places[index, 2]:
                off_plane.append(state)
            else:
                # A state on the plane needs no pass over the inputs.
                progress(index / len(track.states))
                scores = scores_at(self.scores(), *track.points[index])
                found[key] = examples.loss_and_error(scores, state.params, self._settings)
        losses = examples.losses([state.params for state in off_plane], self._settings, progress)
        return found | dict(zip(map(key_of, off_plane), losses, strict=True))
