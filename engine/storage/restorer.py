"""Rebuilds a timeline from its part of a manifest, checking all that the engine relies on."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from pydantic import ValidationError

from linearlens.engine.common.arrays import Array, Floats
from linearlens.engine.common.errors import LensError, describe
from linearlens.engine.common.progress import Progress
from linearlens.engine.features import FEATURES
from linearlens.engine.kernels.nearest import METRICS
from linearlens.engine.search import Search
from linearlens.engine.settings import Settings, choices_of
from linearlens.engine.storage.manifest import (
    SavedBranch,
    SavedChange,
    SavedRecording,
    SavedSearch,
    SavedState,
    SavedSweep,
    SavedTimeline,
    SavedTrial,
)
from linearlens.engine.sweeps import Sweep, Trial
from linearlens.engine.timeline.branch import Branch
from linearlens.engine.timeline.experiment import Experiment
from linearlens.engine.timeline.history import COLOURS, MOST_PINS, MOST_RACERS, History
from linearlens.engine.timeline.moment import ReplacedWeights
from linearlens.engine.timeline.spill import release
from linearlens.engine.timeline.trace import CAPACITY, RECORD, Trace
from linearlens.engine.training.batches import Cursor
from linearlens.engine.training.recording import Findings, Recording, WrongStep
from linearlens.engine.training.state import Change, State, fitted


class Damage(Exception):
    """The file is a valid zip, but its contents are invalid."""


def require(holds: object, problem: str) -> None:
    if not holds:
        raise Damage(problem)


def _check_pins_and_races(branches: list[Branch]) -> None:
    pins = sum(branch.pinned and not branch.deleted for branch in branches)
    require(pins <= MOST_PINS, "too many pins")
    sizes = Counter(branch.race for branch in branches if branch.race)
    require(max(sizes.values(), default=0) <= MOST_RACERS, "a race is too large")
    require(max(sizes, default=0) <= len(branches), "a race is missing")


def _check_tried_values(sweep: Sweep) -> None:
    """Check that all of a sweep's trials vary the same settings (or kNN's k), with valid values."""
    names = sweep.values_of(sweep.trials[0]).keys()
    for trial in sweep.trials:
        values = sweep.values_of(trial)
        require(values and values.keys() == names, "a sweep's trials vary different settings")
        require((sweep.name == "k") == (trial.settings is None), "a trial is of the wrong kind")
        if trial.settings is None:
            require(trial.metric in METRICS, "a trial's distance metric is unknown")
            require(isinstance(trial.value, int) and 0 < trial.value < 2**53, "a trial has no k")
            continue
        require(trial.metric is None, "a trial is of the wrong kind")
        try:
            trial.settings.changed(**values)
        except (ValidationError, LensError) as error:
            raise Damage(f"a trial's value is not a setting ({describe(error)})") from error


def _belongs_to(branch: Branch, weights: ReplacedWeights) -> bool:
    """Whether these replaced weights could have come from this branch, at their iteration."""
    iteration, change = weights
    if iteration > branch.length:
        return False
    if change.iteration != iteration:
        return iteration > 0 and change is branch.change_at(iteration - 1)
    has_same_inputs = change.settings.inputs_key == branch.changes[0].settings.inputs_key
    return has_same_inputs and (iteration > 0 or change.params is not None)


class Restorer:
    """Fills an empty `History` from a file. Raises `Damage` at the first thing that is wrong."""

    def __init__(self, history: History, arrays: Mapping[str, Array], progress: Progress) -> None:
        self._history = history
        self._progress = progress
        self._arrays = arrays

    def restore(self, timeline: SavedTimeline) -> list[Experiment]:
        """Fills in the history, and returns the experiments that were made on its data."""
        history = self._history
        changes = [self._change(saved) for saved in timeline.changes]
        for number, branch in enumerate(timeline.branches, start=1):
            require(max(branch.changes) < len(changes), "a change is missing")
            history.branches.append(self._branch(number, branch, changes))
        _check_pins_and_races(history.branches)
        self._go_to_saved_step(timeline)
        return [self._experiment(saved, changes) for saved in timeline.experiments]

    def _change(self, saved: SavedChange) -> Change:
        params = None if saved.params is None else self._weights(saved.params, saved.settings)
        settings = fitted(self._history.inputs_for(saved.settings, self._progress), saved.settings)
        require(not (saved.recording and saved.iteration), "a recording starts after step 0")
        recording = self._recording(saved.recording, settings) if saved.recording else None
        return Change(
            saved.iteration, settings, saved.rate, params, saved.edited, recording=recording
        )

    def _recording(self, saved: SavedRecording, settings: Settings) -> Recording:
        snapshots = [self._weights(name, settings) for name in saved.snapshots]
        found = saved.findings
        wrong_step = None
        if step := found.wrong_step:
            require(step.step <= len(snapshots), "a wrong step is after its recording's end")
            losses = self._compared(step.losses, ())
            gradients = self._compared(step.gradients, snapshots[0].shape)
            wrong_step = WrongStep(step.step, losses, gradients)
        findings = Findings(found.ok, found.verdict, found.remarks, found.mistakes, wrong_step)
        return Recording(snapshots, saved.every, len(self._history.data.train), findings)

    def _compared(self, name: str | None, shape: tuple[int, ...]) -> Floats | None:
        """Read one of a `WrongStep`'s arrays, whose values need not be finite."""
        if name is None:
            return None
        array = self._arrays.get(name)
        if array is None or array.shape != (3, *shape) or array.dtype.kind != "f":
            raise Damage("the numbers of a wrong step are missing")
        return array

    def _go_to_saved_step(self, timeline: SavedTimeline) -> None:
        history = self._history
        listed = [branch.number for branch in history.branches if not branch.deleted]
        require(timeline.branch in listed, "its current branch is missing")
        history.stand_on(history.numbered(timeline.branch), timeline.iteration)
        for head in history.heads:
            has_stopped = head is not history.head and head.branch.length < timeline.iteration
            is_level = head.state.iteration == timeline.iteration
            require(has_stopped or is_level, "its current step is missing")
        history.find_diverged()
        if timeline.left_behind and timeline.left_behind <= len(history.branches):
            history.left_behind = history.numbered(timeline.left_behind)

    def _branch(self, number: int, saved: SavedBranch, every_change: list[Change]) -> Branch:
        changes = [every_change[index] for index in saved.changes]
        length = saved.states[-1].iteration
        first = changes[0]
        require(first.iteration == 0 and first.params is not None, "a branch has no start")
        marks = [change.iteration for change in changes] + [length + 1]
        require(all(a < b for a, b in pairwise(marks)), "its changes are out of order")
        require(len({c.settings.inputs_key for c in changes}) == 1, "a branch mixes features")
        recorded = first.recording.length if first.recording else length
        require(min(marks[1], length) <= recorded, "a recording is incomplete")
        require(saved.forked_at <= length, "a branch forks after its end")
        for steps in (saved.states, saved.evaluations):
            order = [-1, *(each.iteration for each in steps), length + 1]
            require(all(a < b for a, b in pairwise(order)), "its steps are out of order")
        trace = Trace(self._history.data.train.y, self._records(saved, length), saved.trace_stride)
        branch = Branch(number, changes, trace, length, saved.forked_at, saved.pinned)
        branch.colour = (number - 1 if saved.colour is None else saved.colour) % COLOURS
        branch.name = saved.name
        branch.race = saved.race
        branch.deleted = saved.deleted
        states = [self._state(state, branch.change_at(state.iteration)) for state in saved.states]
        for evaluation in saved.evaluations:
            self._check_classes(evaluation.never_predicted)
        branch.restore(states, saved.evaluations)
        for iteration, index in saved.replaced:
            require(index < len(every_change), "a change is missing")
            weights = ReplacedWeights(iteration, every_change[index])
            require(_belongs_to(branch, weights), "weights from before an edit are misplaced")
            branch.list_replaced(weights)
        return branch

    def _records(self, saved: SavedBranch, length: int) -> Array:
        records = self._arrays.get(saved.trace)
        steps = range(0, length, saved.trace_stride)
        if records is None or records.dtype != RECORD or len(steps) > CAPACITY:
            raise Damage("its loss curve is missing")
        require(np.array_equal(records["iteration"], steps), "its loss curve is incomplete")
        finite = all(np.isfinite(records[name]).all() for name in RECORD.names or ())
        require(finite, "its loss curve is not all numbers")
        return records

    def _experiment(self, saved: SavedSweep | SavedSearch, changes: list[Change]) -> Experiment:
        outcome = self._sweep(saved, changes) if saved.kind == "sweep" else self._search(saved)
        return Experiment(self._history.data, saved.settings, saved.options, outcome)

    def _sweep(self, saved: SavedSweep, changes: list[Change]) -> Sweep:
        require(len(saved.trials) <= saved.planned, "a sweep has more trials than it planned")
        trials = tuple(self._trial(trial, changes) for trial in saved.trials)
        sweep = Sweep(saved.name, trials, saved.planned, saved.train_count)
        _check_tried_values(sweep)
        require(not sweep.best or sweep.best.state or sweep.best.metric, "a model is missing")
        return sweep

    def _trial(self, saved: SavedTrial, changes: list[Change]) -> Trial:
        require(saved.features in FEATURES, "a trial's features are unknown")
        require(saved.pixel_range in choices_of("pixel_range"), "a trial's pixel range is unknown")
        settings = Settings(features=saved.features, pixel_range=saved.pixel_range)
        state = None
        values = saved.value if isinstance(saved.value, dict) else {"": saved.value}
        require(all(isinstance(v, int | float | str) for v in values.values()), "a trial is blank")
        if saved.model:
            index, end = saved.model
            require(index < len(changes), "a change is missing")
            require(
                changes[index].settings.inputs_key == settings.inputs_key, "a trial mixes features"
            )
            state = self._state(end, changes[index])
        inputs = self._history.inputs_for(settings, self._progress)
        accuracies = saved.train_accuracy, saved.val_accuracy
        require((None in accuracies) == (saved.diverged_at is not None), "a trial is blank")
        trial = Trial(saved.value, *accuracies, inputs, state, saved.metric, saved.diverged_at)
        trial = trial._replace(
            balanced_accuracy=saved.balanced_accuracy,
            never_predicted=saved.never_predicted,
            still_falling=saved.still_falling,
        )
        self._check_classes(trial.never_predicted)
        if state and saved.settings is None:
            # Older files give the settings and steps only through the model.
            return trial._replace(settings=state.settings, steps=state.iteration)
        return trial._replace(settings=saved.settings, steps=saved.steps)

    def _check_classes(self, classes: tuple[int, ...]) -> None:
        count = len(self._history.data.class_names)
        require(all(0 <= klass < count for klass in classes), "a result names an unknown class")

    def _search(self, saved: SavedSearch) -> Search:
        losses = self._search_results(saved.losses)
        accuracies = self._search_results(saved.accuracies)
        require(len(losses) == len(accuracies), "a search is incomplete")
        require(np.all((accuracies >= 0) & (accuracies <= 1)), "an accuracy is out of range")
        params = self._weights(saved.params, saved.settings)
        return Search(losses, params, saved.evaluation, accuracies)

    def _search_results(self, name: str) -> Floats:
        array = self._arrays.get(name)
        if array is None or array.ndim != 1 or array.dtype.kind != "f" or not array.size:
            raise Damage("a search is incomplete")
        require(np.isfinite(array).all(), "a search is not all numbers")
        return array

    def _weights(self, name: str, settings: Settings) -> Floats:
        """Read saved weights.

        They may be larger than training allows, because some saved runs start that way and must
        still open.
        """
        params = self._params(name, settings)
        require(np.isfinite(np.vdot(params, params)), "its weights are too large to score")
        return params

    def _state(self, saved: SavedState, change: Change) -> State:
        params = self._weights(saved.params, change.settings)
        memory = tuple(self._params(name, change.settings) for name in saved.memory)
        remembers = change.optimizer.remembers
        require(len(memory) == len(remembers), "an optimizer's state is incomplete")
        offsets = [0, *(offset for _, offset in saved.earlier_seeds), len(self._history.data.train)]
        require(offsets == sorted(offsets), "its order of batches does not fit its data")
        cursor = Cursor(saved.seen, tuple(saved.earlier_seeds))
        require(saved.schedule_start <= saved.iteration, "its schedule starts too late")
        return State(
            saved.iteration,
            params,
            memory,
            saved.memory_steps,
            cursor,
            change,
            saved.schedule_start,
        )

    def _params(self, name: str, settings: Settings) -> Floats:
        inputs = self._history.inputs_for(settings, self._progress)
        array = self._arrays.get(name)
        if array is None or (array.shape, array.dtype) != (inputs.params_shape, inputs.dtype):
            raise Damage("its weights are missing or do not fit its data")
        # An optimizer's sum of squares may have overflowed in a run that is otherwise sound.
        require(not np.isnan(array).any(), "its weights are not all numbers")
        release()
        return array
