"""The states that a path goes through, and their places on a plane."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.landscape.plane import Plane
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.timeline.moment import BranchView
from linearlens.engine.training.state import (
    Change,
    State,
    is_bounded,
    multiplications,
    next_state,
    take_step,
)

# `look_ahead` trains up to the step that this many multiplications allow, within the next two
# limits, and keeps about `KEPT_AHEAD` of the states.
LOOK_AHEAD_MULTIPLICATIONS = 300_000_000
FEWEST_AHEAD = 3
MOST_AHEAD = 120
KEPT_AHEAD = 24
# The most weights, over all its states, that looking ahead keeps.
KEPT_WEIGHTS = 8_000_000
# Looking ahead stops once a step is this many times as long as the first, as it is diverging.
RUNAWAY = 30
# If a model has at most `SMALL_MODEL` weights and `SMALL_STEP` multiplications a step, all of its
# first `UNTHINNED_STEPS` steps are drawn, because skipping some would hide a zigzag.
SMALL_MODEL = 200
SMALL_STEP = 50_000
UNTHINNED_STEPS = 400

Key: TypeAlias = tuple[Change, int]


def key_of(state: State) -> Key:
    """A key that identifies a state, and stays the same when the state is replayed."""
    return state.change, state.iteration


def look_ahead(
    inputs: Inputs, tip: State, known: Sequence[State] = (), progress: Progress = silent
) -> tuple[State, ...]:
    """Preview some of the states after `tip`, without changing the run.

    Only a run's first steps are previewed, so a longer run gets none. `known` is the previous
    result, which is reused if the settings have not changed.
    """
    if tip.change.recording:
        return ()
    if known and known[0].change is tip.change:
        return tuple(state for state in known if state.iteration > tip.iteration)
    horizon = min(
        MOST_AHEAD, max(FEWEST_AHEAD, LOOK_AHEAD_MULTIPLICATIONS // multiplications(inputs, tip))
    )
    if (affordable := KEPT_WEIGHTS // tip.params.size) < KEPT_AHEAD:
        horizon = min(horizon, max(FEWEST_AHEAD, affordable))
    stride = -(-horizon // KEPT_AHEAD)
    ahead = []
    state = tip
    first = 0.0
    with np.errstate(over="ignore", invalid="ignore"):
        while state.iteration < horizon:
            progress(state.iteration / horizon)
            step = take_step(inputs, state)
            length = float(np.linalg.norm(step.direction))
            first = first or length
            if not is_bounded(step.after.params) or length > RUNAWAY * first:
                break
            state = step.after
            if state.iteration <= FEWEST_AHEAD or (horizon - state.iteration) % stride == 0:
                # Only the weights are drawn, and an optimizer's memory can be twice their size.
                ahead.append(state._replace(memory=()))
    return tuple(ahead)


def with_early_steps(
    inputs: Inputs, branch: BranchView, known: dict[Key, State]
) -> tuple[State, ...]:
    """A branch's path, with its skipped early steps replayed and filled in if that is cheap."""
    changed = {change.iteration for change in branch.changes}
    states = [branch.path[0]]
    for kept in branch.path[1:]:
        last = states[-1]
        cheap = last.params.size <= SMALL_MODEL and multiplications(inputs, last) <= SMALL_STEP
        end = min(kept.iteration, UNTHINNED_STEPS) if cheap else 0
        for iteration in range(last.iteration + 1, end):
            if iteration in changed:
                break
            last = known.get((last.change, iteration)) or next_state(inputs, last)
            states.append(last)
        states.append(kept)
    return tuple(states)


@dataclass(frozen=True, eq=False)
class Track:
    """States projected onto a plane. `places` is (n, 3): a, b and the distance from the plane."""

    plane: Plane
    states: tuple[State, ...]
    places: Floats

    @classmethod
    def of(cls, plane: Plane, states: Sequence[State], known: "Track | None" = None) -> Self:
        """Project the states onto the plane, reusing any projections that `known` has."""
        seen = known.index if known and known.plane is plane else {}
        places = [seen.get(key_of(state)) or plane.locate(state.params) for state in states]
        return cls(plane, tuple(states), np.array(places).reshape(-1, 3))

    @cached_property
    def index(self) -> dict[Key, tuple[float, float, float]]:
        return dict(zip(map(key_of, self.states), self.places.tolist(), strict=True))

    @property
    def points(self) -> Floats:
        return self.places[:, :2]

    @cached_property
    def iterations(self) -> Ints:
        return np.array([state.iteration for state in self.states], np.intp)

    def on_plane(self) -> "Track":
        """This track with only the states that are exactly on the plane."""
        kept = np.flatnonzero(self.places[:, 2] == 0)
        return Track(self.plane, tuple(self.states[i] for i in kept), self.places[kept])

    def through(self, states: Sequence[State], known: "Track | None" = None) -> "Track":
        """This track with more states added, in order of iteration."""
        more = Track.of(self.plane, [s for s in states if key_of(s) not in self.index], known)
        order = np.argsort(np.concatenate([self.iterations, more.iterations]), kind="stable")
        joined = self.states + more.states
        places = np.vstack([self.places, more.places])
        return Track(self.plane, tuple(joined[i] for i in order.tolist()), places[order])
