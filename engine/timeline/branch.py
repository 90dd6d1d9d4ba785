"""One line of history: the changes that define it, and checkpoints to revisit it quickly."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Array
from linearlens.engine.common.errors import LensError
from linearlens.engine.timeline.moment import BranchView, ReplacedWeights
from linearlens.engine.timeline.spacing import Spacing
from linearlens.engine.timeline.trace import Trace
from linearlens.engine.training.evaluation import Evaluation
from linearlens.engine.training.state import Change, State, first_state, recorded_state

MOST_CHECKPOINTS = 512
# About how many states, and at most how many batch losses, a `BranchView` holds.
PATH_POINTS = 128
CURVE_POINTS = 1024
LONGEST_NAME = 30

# Returns an equal array, which may have been moved to disk. See `spill.py`.
Move: TypeAlias = Callable[[Array], Array]


@dataclass(eq=False)
class Branch:
    """One line of training, defined by its `changes` and `length`.

    Any of its states can be computed again by replaying the changes.

    `tip` is the state at its end, and `checkpoints` are a cache of earlier ones. `trace` holds the
    batch losses, and `evaluations` the results on whole splits.

    `anchors` are the states that were loaded from a file. A different CPU may round differently and
    so not reproduce them exactly. They are therefore never dropped, and a replay that reaches one
    continues from it.
    """

    number: int
    changes: list[Change]
    trace: Trace
    length: int = 0
    forked_at: int = 0
    pinned: bool = False
    colour: int = 0
    name: str = ""
    # Branches with the same number are in one race, and step together. 0 means no race.
    race: int = 0
    deleted: bool = False
    checkpoints: dict[int, State] = field(default_factory=dict)
    evaluations: dict[int, Evaluation] = field(default_factory=dict)
    tip: State | None = None
    anchors: dict[int, State] = field(default_factory=dict)
    replaced: list[ReplacedWeights] = field(default_factory=list)
    # The iterations between anchors whose evaluations came from the file.
    _saved_evaluations: set[int] = field(default_factory=set)
    _spacing: Spacing | None = None
    _view: BranchView | None = None

    def restore(self, states: list[State], evaluations: list[Evaluation]) -> None:
        """Load the states and evaluations from a saved file. The last state becomes the tip."""
        self.tip = states[-1]
        self.anchors = {state.iteration: state for state in states}
        self.evaluations = {each.iteration: each for each in evaluations}
        self._saved_evaluations = self.evaluations.keys() - self.anchors.keys() - {0}

    def change_at(self, iteration: int) -> Change:
        """The change in force at an iteration."""
        return self.changes[self._changes_through(iteration) - 1]

    def next_change(self, iteration: int) -> Change | None:
        index = self._changes_through(iteration)
        return self.changes[index] if index < len(self.changes) else None

    def stored(self, iteration: int) -> State | None:
        """The state at this iteration, if it is available without replaying."""
        if iteration == self.length:
            return self.tip
        state = self.anchors.get(iteration) or self.checkpoints.get(iteration)
        if state is None and self.changes[0].recording:
            return recorded_state(self.change_at(iteration), iteration)
        return state

    def nearest(self, iteration: int) -> State:
        """The latest stored state from which `iteration` can be replayed."""
        if self.tip and self.tip.iteration <= iteration:
            return self.tip
        if state := self.stored(iteration):
            return state
        known = [*self.checkpoints, *self.anchors]
        if self.changes[0].recording and len(self.changes) > 1:
            known.append(self.changes[1].iteration - 1)
        best = max((t for t in known if t <= iteration), default=0)
        return self.stored(best) or first_state(self.changes[0])

    def keep(self, state: State, budget: int) -> int:
        """Store the state as a checkpoint if one is due. All checkpoints share `budget` bytes.

        Returns the iteration at which the next checkpoint is due.
        """
        spacing = self.thin(budget // state.nbytes)
        if spacing.floor(state.iteration) == state.iteration:
            self.checkpoints[state.iteration] = state
            self._view = None
        return spacing.next_after(state.iteration)

    def thin(self, limit: int) -> Spacing:
        """Drop checkpoints until about `limit` are left, and return their spacing."""
        spacing = Spacing.fit(self.length, min(limit, MOST_CHECKPOINTS))
        if spacing != self._spacing:
            self._spacing = spacing
            self._view = None
            self.checkpoints = {t: s for t, s in self.checkpoints.items() if spacing.floor(t) == t}
        return spacing

    def fork(self, iteration: int) -> "Branch":
        """A copy of this branch up to `iteration`. `History` numbers it when it is added."""
        return Branch(
            0,
            self.changes[: self._changes_through(iteration)],
            self.trace.before(iteration),
            length=iteration,
            forked_at=iteration,
            checkpoints={t: s for t, s in self.checkpoints.items() if t <= iteration},
            evaluations={t: e for t, e in self.evaluations.items() if t <= iteration},
            anchors={t: s for t, s in self.anchors.items() if t <= iteration},
            _saved_evaluations={t for t in self._saved_evaluations if t < iteration},
        )

    def replace_tip(self, state: State) -> None:
        """Replace the last state after an edit, and update `changes` to match."""
        if self.changes[-1].iteration == self.length:
            self.changes.pop()
        if state.change.iteration == self.length:
            self.changes.append(state.change)
        self.checkpoints.pop(self.length, None)
        self.evaluations.pop(self.length, None)
        if self.length in self.anchors:
            self.anchors[self.length] = state
        self.tip = state
        self._view = None

    def list_replaced(self, weights: ReplacedWeights) -> None:
        self.replaced.append(weights)
        self._view = None

    def unlist_replaced(self, weights: ReplacedWeights) -> None:
        """Remove weights from `replaced`, if they are there, because they are in use again."""
        if weights in self.replaced:
            self.replaced.remove(weights)
            self._view = None

    def forget_saved_evaluations(self, first: int, last: int) -> None:
        """Drop the evaluations loaded for steps `first` + 1 to `last`, to be measured again.

        This is for when a replay does not reproduce the saved states.
        """
        stale = {t for t in self._saved_evaluations if first < t <= last}
        self._saved_evaluations -= stale
        self.evaluations = {t: e for t, e in self.evaluations.items() if t not in stale}
        self._view = None

    def move_exact(self, move: Move, with_trace: bool) -> None:
        """Apply `move` to each array that a replay cannot recompute, starting with the tip's."""
        self.tip = self.tip and moved_state(self.tip, move)
        for change in self.changes:
            move_params(change, move)
        self.anchors = {t: moved_state(state, move) for t, state in self.anchors.items()}
        if with_trace:
            self.trace.move(move)

    def move_checkpoints(self, move: Move) -> None:
        self.checkpoints = {t: moved_state(state, move) for t, state in self.checkpoints.items()}
        self._view = None

    def record(self, state: State, evaluation: Evaluation) -> None:
        """Store an evaluation, if its state is on this branch.

        Earlier ones are thinned to one per interval of the curve, which bounds their number.
        """
        iteration = state.iteration
        if iteration > self.length or self.change_at(iteration) is not state.change:
            return
        spacing = Spacing.fit(self.length, PATH_POINTS)
        firsts = {spacing.floor(t): t for t in sorted(self.evaluations, reverse=True)}
        wanted = {*firsts.values(), self.length}
        self.evaluations = {t: e for t, e in self.evaluations.items() if t in wanted}
        self.evaluations[iteration] = evaluation
        self._view = None

    def view(self) -> BranchView:
        """A read-only snapshot of the branch, cached until the branch changes."""
        view = self._view
        facts = self.length, self.pinned, self.name
        if view is None or (view.length, view.pinned, view.name) != facts:
            spacing = Spacing.fit(self.length, PATH_POINTS)
            view = self._view = BranchView(
                number=self.number,
                length=self.length,
                forked_at=self.forked_at,
                pinned=self.pinned,
                colour=self.colour,
                name=self.name,
                race=self.race,
                changes=tuple(self.changes),
                batches=self.trace.records(CURVE_POINTS),
                evaluations=tuple(self.evaluations[t] for t in sorted(self.evaluations)),
                path=tuple(self._path(spacing)),
                spacing=spacing,
                replaced=tuple(self.replaced),
            )
        return view

    def _path(self, spacing: Spacing) -> Iterator[State]:
        """The first state, the stored states at the iterations in `spacing`, and the last."""
        yield self.nearest(0)
        iteration = 0
        while (iteration := spacing.next_after(iteration)) < self.length:
            shown = iteration
            if recording := self.change_at(iteration).recording:
                # A recording has weights for only some steps, so use the next of those.
                shown = recording.snapshot_step(iteration + recording.every - 1)
            is_in_place = shown < min(spacing.next_after(iteration), self.length)
            if is_in_place and (state := self.stored(shown)):
                yield state
        if self.tip and self.length:
            yield self.tip

    def _changes_through(self, iteration: int) -> int:
        """How many changes were made at or before an iteration."""
        return bisect_right(self.changes, iteration, key=lambda change: change.iteration)


def checked_name(name: str) -> str:
    """Validate a run's name. It must be one line, and short enough to label a curve."""
    name = " ".join(checks.instance(name, "name", str).split())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise LensError(f"A run's name is plain text of 1 to {LONGEST_NAME} characters.")
    return name


def moved_state(state: State, move: Move) -> State:
    """The state with `move` applied to its arrays. It is the same object if none was moved."""
    old = (state.params, *state.memory)
    new = tuple(map(move, old))
    if all(a is b for a, b in zip(old, new, strict=True)):
        return state
    return state._replace(params=new[0], memory=new[1:])


def move_params(change: Change, move: Move) -> None:
    if change.params is not None:
        # Changes are compared by identity, so mutate this one instead of replacing it. Only the
        # array's location changes, not its values.
        object.__setattr__(change, "params", move(change.params))
    if change.recording:
        change.recording.snapshots[:] = [move(each) for each in change.recording.snapshots]
