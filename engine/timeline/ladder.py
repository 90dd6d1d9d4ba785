"""Caches states during a replay, so that stepping further backwards is cheap.

Each cached state is a rung of the ladder. Rungs are far apart at first and closer toward the end,
by Griewank's binomial checkpointing: with space for c states, a stretch of C(c + r, r) steps can be
walked backwards while replaying each step at most r times.
"""

from math import comb

from linearlens.engine.training.state import State

# Keep up to MOST_RUNGS states within USUAL_BUDGET bytes. If that allows fewer than ENOUGH_RUNGS,
# keep that many instead, within LARGEST_BUDGET bytes.
MOST_RUNGS = 64
USUAL_BUDGET = 16_000_000
ENOUGH_RUNGS = 16
LARGEST_BUDGET = 300_000_000


class Ladder:
    def __init__(self) -> None:
        self._rungs: list[State] = []

    def clear(self) -> None:
        self._rungs = []

    def down_to(self, iteration: int) -> State | None:
        """Drop the rungs after this iteration, and return the last remaining one."""
        while self._rungs and self._rungs[-1].iteration > iteration:
            self._rungs.pop()
        return self._rungs[-1] if self._rungs else None

    def make_room(self, state: State) -> None:
        """If the ladder is over half full, drop every other rung to make space for a new replay."""
        if len(self._rungs) > _capacity(state) // 2:
            self._rungs = self._rungs[1::2]

    def add(self, state: State) -> None:
        self._rungs.append(state)

    def next_rung(self, state: State, target: int) -> int | None:
        """The next iteration to cache on the way from `state` to `target`, if there is one."""
        steps = target - state.iteration
        spare = _capacity(state) - len(self._rungs)
        if steps < 2 or spare < 1:
            return None
        replays = 1
        while comb(spare + 1 + replays, replays) < steps:
            replays += 1
        least = comb(spare + replays - 1, spare + 1)
        return state.iteration + max(1, least, steps - comb(spare + replays, replays))


def _capacity(state: State) -> int:
    enough = min(ENOUGH_RUNGS, LARGEST_BUDGET // state.nbytes)
    return max(enough, min(MOST_RUNGS, USUAL_BUDGET // state.nbytes))
