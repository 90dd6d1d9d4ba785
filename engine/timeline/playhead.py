"""A place on one branch, and the replay or training that moves it."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager

import numpy as np

from linearlens.engine.kernels.blas import one_thread
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.timeline.branch import Branch
from linearlens.engine.timeline.ladder import Ladder
from linearlens.engine.training.state import (
    Change,
    State,
    apply_change,
    first_state,
    is_bounded,
    next_state,
    recorded_state,
    take_step,
    work_step,
)


class Playhead:
    """A place on a branch. `budget` is the bytes that the branch may spend on checkpoints."""

    def __init__(self, branch: Branch, inputs: Inputs, state: State, budget: int) -> None:
        self.branch = branch
        self.inputs = inputs
        self.state = state
        self.budget = budget
        self._stuck_at: tuple[int, Change] | None = None
        self._ladder = Ladder()
        self._before_change: State | None = None

    @property
    def is_stuck(self) -> bool:
        """Whether the next step has been tried, and diverged."""
        return self._stuck_at == (self.state.iteration, self.state.change)

    @np.errstate(over="ignore", invalid="ignore")
    def try_next_step(self) -> None:
        """Test whether the next step diverges, and so set `is_stuck`, without moving."""
        if not is_bounded(take_step(self.inputs, self.state).after.params):
            self._stuck_at = self.state.iteration, self.state.change

    def forget(self) -> None:
        """Drop the states that are kept only for speed."""
        self._ladder.clear()
        self._before_change = None

    def jump_toward(self, iteration: int) -> None:
        """Go to the stored state from which that iteration is the fewest steps away."""
        if iteration > self.state.iteration:
            self._ladder.make_room(self.state)
        if not self.branch.length == self.state.iteration <= iteration:
            known = min(iteration, self.branch.length)
            start = self.branch.nearest(known)
            rung = self._ladder.down_to(known)
            if rung and rung.iteration > start.iteration:
                start = rung
            if not start.iteration <= self.state.iteration <= known:
                self.state = start

    def steps_to(self, target: int) -> Generator[bool, None, None]:
        """Replay, and past the branch's end train, up to `target` or until a step diverges.

        It yields after each step, so that racers can take turns.
        """
        branch = self.branch
        state = self.state
        inputs = self.inputs
        first = state.iteration
        next_change = branch.next_change(first)
        checkpoint_due = first + 1
        rung = self._first_rung(target)
        # How far the branch went in the file that it came from, if it did.
        saved_length = max(branch.anchors, default=0)
        try:
            while state.iteration < target:
                step = work_step(inputs, state)
                after = recorded_state(state.change, state.iteration + 1) or step.after
                if not is_bounded(after.params):
                    self._stuck_at = state.iteration, state.change
                    break
                if state.iteration == branch.length:
                    branch.trace.add(state, step)
                    branch.length += 1
                    branch.tip = after
                    state = after
                else:
                    if state.iteration < saved_length:
                        branch.trace.add(state, step)
                    if next_change and next_change.iteration == after.iteration:
                        after = apply_change(inputs, after, next_change)
                        next_change = branch.next_change(after.iteration)
                    state = branch.stored(after.iteration) or after
                    if state.iteration == rung:
                        self._ladder.add(state)
                        rung = self._ladder.next_rung(state, target)
                if state.iteration == checkpoint_due:
                    checkpoint_due = branch.keep(state, self.budget)
                self.state = state
                del step  # It holds several arrays as large as the weights.
                yield True
        finally:
            if first < saved_length:
                self._correct_saved_curve(first, saved_length)

    def state_under(self, change: Change) -> State:
        """This iteration's state, if `change` were the one in force."""
        if change is self.state.change:
            return self.state
        if self.state.iteration == 0:
            return first_state(change)
        state = self._state_before_change()
        is_new = change.iteration == state.iteration
        return apply_change(self.inputs, state, change) if is_new else state

    def end_on(self, state: State) -> None:
        """Make `state`, which has a new change, the branch's last state, and move to it."""
        self.branch.replace_tip(state)
        self.branch.keep(state, self.budget)
        self.state = state
        self._ladder.clear()

    def _first_rung(self, target: int) -> int | None:
        """Prepare the ladder for a replay to `target`, and return the first iteration to cache."""
        if target > self.branch.length:
            self._ladder.clear()
            return None
        self._ladder.down_to(self.state.iteration)
        return self._ladder.next_rung(self.state, target)

    def _correct_saved_curve(self, first: int, saved_length: int) -> None:
        """Update a loaded branch's curves if the replay from `first` did not reproduce them.

        That happens when the file was saved on a processor that rounds differently.
        """
        branch = self.branch
        state = self.state
        if branch.trace.was_corrected():
            if state.iteration < saved_length:
                branch.trace.add(state, work_step(self.inputs, state))
            branch.forget_saved_evaluations(first, state.iteration)

    def _state_before_change(self) -> State:
        """This iteration's state as it was before any change made at this iteration."""
        state = self.state
        iteration = self.state.iteration
        cached = self._before_change
        if state.change.iteration < iteration:
            cached = state
        elif not (
            cached
            and cached.iteration == iteration
            and cached.change is self.branch.change_at(iteration - 1)
        ):
            self.jump_toward(iteration - 1)
            with stepping():
                all(self.steps_to(iteration - 1))
            cached = next_state(self.inputs, self.state)
            if state.change.params is None:
                # The change left the weights alone, so keep them. Replayed ones could differ if the
                # run was saved on another processor.
                cached = cached._replace(params=state.params)
            self.state = state
        self._before_change = cached
        return cached


@contextmanager
def stepping() -> Iterator[None]:
    """The context that `steps_to` needs: one BLAS thread, and no warnings on overflow."""
    with one_thread(), np.errstate(over="ignore", invalid="ignore"):
        yield
