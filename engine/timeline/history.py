"""The branches of a run on one version of its data, and its position on them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from weakref import WeakKeyDictionary

from linearlens.engine.common.arrays import Array
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, portion, silent
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.features import InputsKey
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.settings import Settings
from linearlens.engine.timeline.branch import Branch, move_params, moved_state
from linearlens.engine.timeline.playhead import Playhead, stepping
from linearlens.engine.timeline.spill import Spill, release
from linearlens.engine.timeline.trace import Trace
from linearlens.engine.training.evaluation import Evaluation
from linearlens.engine.training.state import Change, State, first_state, recorded_state, work_step

MOST_PINS = 6
MOST_RACERS = 8
COLOURS = 8
# Memory budgets for checkpoints, in bytes: for the current branch or race, for the branches shown
# for comparison, and for all the rest.
CURRENT_BUDGET = 128_000_000
COMPARED_BUDGET = 60_000_000
SHELVED_BUDGET = 20_000_000
# The memory budget for what cannot be replayed: each branch's first weights, edits, last state and
# loss curve. Anything beyond it is moved to disk.
EXACT_BUDGET = 100_000_000


class History:
    """A run's branches, held in bounded memory.

    `head` is the playhead on the current branch. `heads` holds just that or, in a race, a playhead
    for each racer. They are all at the same iteration, except for racers that diverged earlier.
    `left_behind` is the previous current branch, which stays visible for comparison. `revision`
    increases whenever there is something new to save.
    """

    head: Playhead

    def __init__(self, data: Dataset, prepared: dict[InputsKey, Inputs] | None = None) -> None:
        self.data = data
        self.branches: list[Branch] = []
        self.heads: list[Playhead] = []
        self.left_behind: Branch | None = None
        self.revision = 0
        self.all_inputs = {} if prepared is None else prepared
        self._spill = Spill()
        # An ordered weak set of the changes that hold weights, oldest first. It lets `fit_memory`
        # reach those that only the undo stack still refers to.
        self._edits: WeakKeyDictionary[Change, None] = WeakKeyDictionary()

    @property
    def branch(self) -> Branch:
        return self.head.branch

    @property
    def state(self) -> State:
        return self.head.state

    @property
    def length(self) -> int:
        return max(head.branch.length for head in self.heads)

    @property
    def heads_in_step(self) -> list[Playhead]:
        """The heads at the current iteration, which leaves out racers that diverged earlier."""
        return [head for head in self.heads if head.state.iteration == self.state.iteration]

    def inputs_for(self, settings: Settings, progress: Progress = silent) -> Inputs:
        if (key := settings.inputs_key) not in self.all_inputs:
            self.all_inputs[key] = Inputs(
                self.data, settings.features, progress, settings.pixel_range
            )
        return self.all_inputs[key]

    def numbered(self, number: int) -> Branch:
        if not 1 <= number <= len(self.branches):
            raise LensError(f"There is no branch {number}: the run has {len(self.branches)}.")
        return self.branches[number - 1]

    def compared(self) -> list[Branch]:
        """The other visible branches: pinned ones, plus the other racers or `left_behind`."""
        beside = [head.branch for head in self.heads]
        if self.left_behind and not self.branch.race:
            beside.append(self.left_behind)
        shown = (b for b in self.branches if (b.pinned or b in beside) and not b.deleted)
        return [branch for branch in shown if branch is not self.branch]

    def traces(self) -> dict[int, Array]:
        """The batch losses of each visible branch, by branch number."""
        return {each.number: each.trace.records() for each in (self.branch, *self.compared())}

    def begin(self, changes: Sequence[Change], like: "History | None" = None) -> None:
        """Start a new branch at step 0 or, given several changes, a race.

        A new race inherits the colours and names of the current race in `like`.
        """
        branches = [Branch(0, [change], Trace(self.data.train.y)) for change in changes]
        self._add_branches(branches, [first_state(change) for change in changes], like)

    def recorded_branch(self, change: Change, progress: Progress) -> Branch:
        """A branch for the change's recording, with a batch loss for each snapshot."""
        recording = change.recording
        assert recording is not None
        inputs = self.inputs_for(change.settings)
        trace = Trace(self.data.train.y, stride=recording.every)
        with stepping():
            for iteration in range(0, recording.length, recording.every):
                progress(iteration / recording.length)
                state = recorded_state(change, iteration)
                assert state is not None
                trace.add(state, work_step(inputs, state))
        tip = recorded_state(change, recording.length)
        return Branch(0, [change], trace, recording.length, tip=tip)

    def add_recorded(self, branch: Branch) -> None:
        """Add a branch that `recorded_branch` made, and move to its end."""
        self._add_branches([branch], [branch.nearest(branch.length)], None)

    def put(self, changes: Mapping[Playhead, Change]) -> None:
        """Apply changes at the current iteration.

        At the end of a branch this edits the branch in place. At an earlier iteration, or on a
        pinned or recorded branch, it forks new branches and leaves the old ones unchanged.
        """
        new = {
            head: head.state_under(change)
            for head, change in changes.items()
            if change is not head.state.change
        }
        if not new:
            return
        is_fixed = any(head.branch.pinned or head.state.change.recording for head in new)
        if self.state.iteration < self.length or is_fixed:
            forks = [head.branch.fork(head.state.iteration) for head in self.heads]
            self._add_branches(forks, [new.get(head, head.state) for head in self.heads], self)
            return
        for head, state in new.items():
            self._set_tip(head, state)
        if any(change.params is not None for change in changes.values()):
            self.fit_memory()

    def leave_race(self) -> None:
        """Leave the race by forking the current racer into a branch of its own."""
        racer = self.branch
        alone = self.branch.fork(self.state.iteration)
        self._add_branches([alone], [self.state], None)
        alone.colour = racer.colour
        alone.name = racer.name

    def fork_under(self, change: Change) -> None:
        """Fork the current branch here, outside any race, and apply `change` to the fork."""
        state = self.head.state_under(change)
        self._add_branches([self.branch.fork(state.iteration)], [state], None)

    def switch(self, branch: Branch, iteration: int) -> None:
        """Go to a branch, which is restored if it was deleted."""
        if branch.deleted:
            self.restore(branch)
        if head := next((head for head in self.heads if head.branch is branch), None):
            self.head = head
        else:
            self.stand_on(branch, iteration)
            self.fit_memory()
        self.go_to(iteration)

    def stand_on(self, branch: Branch, iteration: int) -> None:
        """Make a branch current, along with the rest of its race.

        Nothing is replayed: each playhead starts at the nearest stored state up to `iteration`.
        """
        if self.heads and self.branch.length and self.branch is not branch:
            self.left_behind = None if self.branch.race else self.branch
        race = [b for b in self.branches if b.race == branch.race and not b.deleted]
        race = race if branch.race else [branch]
        states = [each.nearest(iteration) for each in race]
        self.heads = [
            Playhead(each, self.inputs_for(state.settings), state, CURRENT_BUDGET // len(race))
            for each, state in zip(race, states, strict=True)
        ]
        self.head = self.heads[race.index(branch)]
        compared = [each for each in self.compared() if each not in race]
        self._thin(compared, COMPARED_BUDGET)
        self._thin([b for b in self.branches if b not in race + compared], SHELVED_BUDGET)

    def find_diverged(self) -> None:
        """Rediscover which racers have diverged, since forks and saved files do not record it.

        A racer that is behind the others must have diverged, so its next step is tried again.
        """
        for head in self.heads:
            if head.state.iteration < self.state.iteration:
                head.try_next_step()

    def delete(self, branch: Branch) -> None:
        """Hide a branch without erasing it.

        If it was current, go to another racer, or else to the newest visible or remaining branch.
        """
        branch.deleted = True
        self.revision += 1
        other_racers = [head for head in self.heads if head.branch is not branch]
        if other_racers:
            self.heads = other_racers
            if self.head not in other_racers:
                self.head = max(other_racers, key=lambda head: head.state.iteration)
        else:
            kept = self.compared() or [each for each in self.branches if not each.deleted]
            self.switch(kept[-1], kept[-1].length)

    def restore(self, branch: Branch) -> None:
        """Bring back a deleted branch. A racer catches up with its race."""
        branch.pinned = branch.pinned and len(self._pinned()) < MOST_PINS
        branch.deleted = False
        self.revision += 1
        if branch.race and branch.race == self.branch.race:
            iteration = self.state.iteration
            self.stand_on(self.branch, iteration)
            self.go_to(iteration)

    def pin(self, branch: Branch, pinned: bool) -> None:
        if pinned and len(self._pinned() - {branch}) >= MOST_PINS:
            raise LensError(f"{MOST_PINS} runs are pinned already. Unpin one first.")
        branch.pinned = pinned
        if not pinned and branch is self.left_behind:
            self.left_behind = None
        self.revision += 1

    def record(self, states: Sequence[State], evaluations: Sequence[Evaluation]) -> None:
        """Store each state's evaluation in every visible branch that contains that state."""
        shown = (self.branch, *self.compared())
        # `Branch.record` may drop earlier evaluations, and the first state matters most, so add it
        # last.
        for state, evaluation in zip(states[::-1], evaluations[::-1], strict=True):
            for branch in shown:
                branch.record(state, evaluation)

    def go_to(self, iteration: int, progress: Progress = silent) -> None:
        """Replay from the nearest stored states, and train on if `iteration` is past the end."""
        known = min(iteration, self.length)
        count = len(self.heads)
        before = [head.state for head in self.heads]
        try:
            for index, head in enumerate(self.heads):
                head.jump_toward(known)
                self._walk([head], known, portion(progress, index / count, (index + 1) / count))
        except BaseException:
            # Racers replay one after another. If that is interrupted, put them all back, so that
            # they stay at the same iteration.
            if count > 1:
                for head, state in zip(self.heads, before, strict=True):
                    head.state = state
            raise
        self.head = max((self.head, *self.heads), key=lambda head: head.state.iteration)
        self.advance(iteration, progress)

    def advance(self, target: int, progress: Progress) -> None:
        """Take each step up to `target`. A racer that diverges stops, and the others continue."""
        last = self.branch.changes[-1]
        if last.recording and target > self.length:
            # A recording holds only the student's steps, so further ones go on a new branch.
            self._walk(self.heads_in_step, self.length, progress)
            params = None if self.length else last.params
            self.fork_under(
                replace(last, iteration=self.length, params=params, edited=False, recording=None)
            )
        self._walk(self.heads_in_step, target, progress)

    def shrink(self) -> None:
        """Free most of the memory, because another run or version of the data is now current."""
        self._thin(self.branches, SHELVED_BUDGET)
        for head in self.heads:
            head.forget()
        self.fit_memory(set_aside=True)

    def fit_memory(self, set_aside: bool = False) -> None:
        """Move arrays that cannot be replayed to disk, oldest branch first, to meet the budget.

        `set_aside` is for a history that is no longer current. The budget is then smaller, and even
        the playheads' states may be moved.
        """
        self._spill.budget = SHELVED_BUDGET if set_aside else EXACT_BUDGET
        active = [] if set_aside else self.heads
        in_use = [head.state for head in active]
        in_use += [head.branch.nearest(head.branch.length) for head in active]
        # Maps an array's `id` to (original, replacement), so that arrays shared between branches
        # stay shared. Keeping the original alive stops its `id` from being reused. Arrays in use
        # map to themselves, so they stay in memory.
        arrays = (array for state in in_use for array in (state.params, *state.memory))
        homes = {id(array): (array, array) for array in arrays}

        def home_for(array: Array) -> Array:
            if id(array) not in homes:
                homes[id(array)] = array, self._spill.admit(array)
            return homes[id(array)][1]

        for head in self.heads:
            head.state = moved_state(head.state, home_for)
        for branch in dict.fromkeys((self.branch, *self.compared(), *reversed(self.branches))):
            is_active = any(head.branch is branch for head in active)
            branch.move_exact(home_for, with_trace=not is_active)
        for change in reversed(list(self._edits)):
            move_params(change, home_for)
        if any(old is not new for old, new in homes.values()):
            for branch in self.branches:
                branch.move_checkpoints(lambda array: homes.get(id(array), (array, array))[1])
        release()

    def _walk(self, heads: list[Playhead], target: int, progress: Progress) -> None:
        """Step the heads in turn, so that they share one iteration even if `progress` cancels."""
        first = heads[0].state.iteration
        if first >= target:
            return
        walks = {head: head.steps_to(target) for head in heads}
        lengths = sum(head.branch.length for head in heads)
        with stepping():
            try:
                for done in range(target - first):
                    progress(done / (target - first))
                    heads = [head for head in heads if next(walks[head], False)]
                    if not heads:
                        break
                    if self.head not in heads and self.head in walks:
                        self.head = heads[0]
            finally:
                for walk in walks.values():
                    walk.close()
                self.revision += sum(head.branch.length for head in walks) - lengths

    def _pinned(self) -> set[Branch]:
        return {branch for branch in self.branches if branch.pinned and not branch.deleted}

    def _set_tip(self, head: Playhead, state: State) -> None:
        head.end_on(state)
        if state.change.params is not None:
            self._edits[state.change] = None
        self.revision += 1

    def _add_branches(self, new: list[Branch], tips: list[State], like: "History | None") -> None:
        """Number the new branches and make them current. Two or more form a race.

        The racers inherit colours and names from the current race in `like`, if it is given.
        """
        race = len(self.branches) + 1 if len(new) > 1 else 0
        predecessors = [head.branch for head in like.heads] if like and race else []
        self._give_colours(new, predecessors)
        for branch in new:
            branch.number = len(self.branches) + 1
            branch.race = race
            self.branches.append(branch)
        current = predecessors.index(like.branch) if like and predecessors else 0
        self.stand_on(new[current], 0)
        for head, state in zip(self.heads, tips, strict=True):
            self._set_tip(head, state)
        self.find_diverged()
        self.fit_memory()

    def _give_colours(self, new: list[Branch], predecessors: list[Branch]) -> None:
        """Colour the new branches.

        A racer inherits its predecessor's colour and name. Any other gets a free colour.
        """
        is_race = len(new) > 1
        taken = [each.colour for each in (*self._pinned(), *predecessors)]
        if self.heads and not is_race:
            taken.append(self.branch.colour)
        # A single run takes the colour that has been unused longest. A race ignores past use, so
        # that races get consistent colours.
        last_use = {} if is_race else {branch.colour: branch.number for branch in self.branches}
        for branch, predecessor in zip_longest(new, predecessors):
            if predecessor and not predecessor.pinned:
                branch.colour = predecessor.colour
                branch.name = predecessor.name
            else:
                branch.colour = min(
                    range(COLOURS), key=lambda each: (taken.count(each), last_use.get(each, 0))
                )
                taken.append(branch.colour)

    @staticmethod
    def _thin(branches: Sequence[Branch], budget: int) -> None:
        for branch in branches:
            branch.thin(budget // len(branches) // branch.nearest(branch.length).nbytes)
