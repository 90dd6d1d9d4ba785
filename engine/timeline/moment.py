"""An immutable snapshot of a run at one iteration, which any thread may read."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from linearlens.engine.common.arrays import Array, Floats, Ints
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.features import InputsKey
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.settings import Settings
from linearlens.engine.timeline.experiment import Experiment
from linearlens.engine.timeline.spacing import Spacing
from linearlens.engine.training.evaluation import Evaluation
from linearlens.engine.training.rates import Divergence
from linearlens.engine.training.recording import Recording
from linearlens.engine.training.state import Change, State

# Evaluating several states at once copies their weights, so a batch is limited to this many bytes.
MEASURED_BYTES = 32_000_000


class ReplacedWeights(NamedTuple):
    """Weights that an edit overwrote: those that a branch had at `iteration` under `change`.

    Trained weights need no array of their own, as replaying the branch gives them again.
    """

    iteration: int
    change: Change

    @property
    def set_by_hand(self) -> bool:
        return self.change.edited and self.change.iteration == self.iteration


@dataclass(frozen=True, eq=False)
class BranchView:
    """A branch from step 0 to `length`, thinned so that its size does not grow with the run.

    `batches` holds `trace.RECORD`s. `path` starts at step 0 and ends at `length`.
    `colour` is an index that never changes. `name` is empty unless the user gave one: see
    `wording.branch_labels`. Branches of one race share a `race` other than 0.
    """

    number: int
    length: int
    forked_at: int
    pinned: bool
    colour: int
    name: str
    race: int
    changes: tuple[Change, ...]
    batches: Array
    evaluations: tuple[Evaluation, ...]
    path: tuple[State, ...]
    spacing: Spacing
    # Oldest first. `Run.restore_weights` brings one back.
    replaced: tuple[ReplacedWeights, ...] = ()

    @property
    def recording(self) -> Recording | None:
        """The recording, if the whole branch consists of one."""
        return self.changes[-1].recording

    def evaluation_at(self, iteration: int) -> Evaluation | None:
        """That iteration's evaluation or, until there is one, the latest before it."""
        return next((e for e in reversed(self.evaluations) if e.iteration <= iteration), None)

    def is_measured_at(self, iteration: int) -> bool:
        evaluation = self.evaluation_at(iteration)
        return evaluation is not None and evaluation.iteration == iteration

    @cached_property
    def unmeasured(self) -> list[State]:
        """The states whose evaluation would fill a gap in the curve, the widest gaps first."""
        return self._states_in_gaps(self.spacing)

    @cached_property
    def unmeasured_coarsely(self) -> list[State]:
        """The few unmeasured states that are enough to give the curve its shape."""
        return self._states_in_gaps(self.spacing.coarse(self.length))

    def _states_in_gaps(self, spacing: Spacing) -> list[State]:
        done = {evaluation.iteration for evaluation in self.evaluations}
        missing = [state for state in self.path if state.iteration not in done]
        if not missing:
            return []
        covered = {spacing.floor(iteration) for iteration in done - {self.length}}
        ends = [s for s in missing if s.iteration in (0, self.length)]
        gaps = [
            s
            for s in missing
            if 0 < s.iteration < self.length and spacing.floor(s.iteration) not in covered
        ]
        # One state is enough for each gap.
        gaps = list({spacing.floor(s.iteration): s for s in reversed(gaps)}.values())[::-1]
        # Steps divisible by a high power of two come first, so the curve fills in coarse to fine.
        return ends + sorted(gaps, key=lambda s: -(s.iteration & -s.iteration))


class Racer(NamedTuple):
    """One run of a race, at the current step or, if it diverged earlier, at its last step."""

    branch: BranchView
    state: State
    divergence: Divergence | None


class TimelineView(NamedTuple):
    """The timeline of one version of the data. `length` is that of its current branch."""

    number: int
    data: Dataset
    branches: int
    length: int


@dataclass(frozen=True, eq=False)
class Moment:
    """An immutable snapshot of a run, for panels to read.

    `others` are the branches to draw beside the current one: other racers, pinned branches, or the
    previous current branch.

    `racers` is empty outside a race. In a race it lists every racer, including the current branch.
    """

    all_inputs: Mapping[InputsKey, Inputs]
    state: State
    branch: BranchView
    others: tuple[BranchView, ...]
    branches: tuple[BranchView, ...]
    deleted: tuple[BranchView, ...]
    racers: tuple[Racer, ...]
    # In a race this is set only when every racer has diverged. Until then, a racer that is still
    # training becomes the current one.
    divergence: Divergence | None
    can_undo: bool
    # Rises whenever there is something new to save.
    revision: int
    timelines: tuple[TimelineView, ...]
    # The number of the current timeline.
    timeline: int
    experiments: tuple[Experiment, ...]

    def inputs_of(self, state: State) -> Inputs:
        return self.all_inputs[state.settings.inputs_key]

    @cached_property
    def inputs(self) -> Inputs:
        return self.inputs_of(self.state)

    @property
    def data(self) -> Dataset:
        return self.inputs.data

    @property
    def settings(self) -> Settings:
        return self.state.settings

    @property
    def iteration(self) -> int:
        return self.state.iteration

    @property
    def length(self) -> int:
        """The furthest iteration that the current branch, or its race, has reached."""
        return max([self.branch.length, *(racer.branch.length for racer in self.racers)])

    @property
    def shown(self) -> list[BranchView]:
        """The current branch and the `others`, oldest first."""
        return sorted((self.branch, *self.others), key=lambda branch: branch.number)

    @property
    def stopped(self) -> dict[int, Divergence]:
        """The divergence of each racer that has diverged, by branch number."""
        return {racer.branch.number: racer.divergence for racer in self.racers if racer.divergence}

    def state_of(self, branch: BranchView) -> State:
        """The state to show for a branch: the current step for a racer, else the branch's end."""
        if branch is self.branch:
            return self.state
        return next((r.state for r in self.racers if r.branch is branch), branch.path[-1])

    @property
    def params(self) -> Floats:
        """The (K, D + 1) parameters, with the bias as the last column."""
        return self.state.params

    @property
    def epoch(self) -> float:
        """The number of passes over the training split so far, with any fraction of one."""
        return self.state.cursor.seen / len(self.data.train)

    @property
    def next_batch(self) -> Ints:
        return self.state.batch(self.inputs)

    @cached_property
    def evaluation(self) -> Evaluation | None:
        """This iteration's evaluation or, until there is one, the latest before it."""
        return self.branch.evaluation_at(self.iteration)

    @property
    def is_measured(self) -> bool:
        return self.branch.is_measured_at(self.iteration)

    @property
    def unmeasured_now(self) -> list[State]:
        """The visible states that have no evaluation: the current one, then other racers'."""
        others = (racer for racer in self.racers if racer.branch is not self.branch)
        places = [(self.branch, self.state), *((racer.branch, racer.state) for racer in others)]
        return [state for branch, state in places if not branch.is_measured_at(state.iteration)]

    def unmeasured(self, limit: int, coarse: bool = False) -> list[State]:
        """Up to `limit` states to evaluate next, the most urgent first, all on the same inputs.

        With `coarse`, it asks only for enough states to give each curve its shape.
        """
        limit = min(limit, max(1, MEASURED_BYTES // self.params.nbytes))
        wanted = self.unmeasured_now
        now = {(state.change, state.iteration) for state in wanted}
        for branch in (self.branch, *self.others):
            if len(wanted) < limit:
                missing = branch.unmeasured_coarsely if coarse else branch.unmeasured
                wanted += [s for s in missing if (s.change, s.iteration) not in now]
        wanted = wanted[:limit]
        return [s for s in wanted if s.settings.inputs_key == wanted[0].settings.inputs_key]
