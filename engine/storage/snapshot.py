"""A run as it stood at one revision. It is quick to take, and any thread may write it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from linearlens.engine.common.arrays import Array
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.search import Search
from linearlens.engine.storage.manifest import (
    SavedBranch,
    SavedChange,
    SavedFindings,
    SavedRecording,
    SavedSearch,
    SavedState,
    SavedSweep,
    SavedTrial,
    SavedWrongStep,
)
from linearlens.engine.sweeps import Trial
from linearlens.engine.timeline.branch import PATH_POINTS, Branch
from linearlens.engine.timeline.experiment import Experiment
from linearlens.engine.timeline.history import History
from linearlens.engine.timeline.spacing import Spacing
from linearlens.engine.timeline.timelines import Timelines
from linearlens.engine.training.recording import Recording
from linearlens.engine.training.state import Change, State

# Budgets for saved checkpoints, in bytes. Saving some lets an opened run draw its path at once and
# seek faster. The other states are replayed.
CURRENT_BUDGET = 16_000_000
COMPARED_BUDGET = 3_000_000
# The most checkpoints saved for a branch of a timeline not on show, as there may be hundreds of
# those.
SHELVED_POINTS = 32


class ArrayNames:
    """Gives each array a name in the file. A shared array gets one name, so is written once."""

    def __init__(self, folder: str) -> None:
        self.arrays: dict[str, Array] = {}
        self._folder = folder
        self._names: dict[int, str] = {}

    def add(self, array: Array) -> str:
        name = self._names.setdefault(id(array), f"{self._folder}/{len(self._names)}")
        self.arrays[name] = array
        return name


class TimelineSnapshot(NamedTuple):
    """One timeline's data, and the `fields` of its `SavedTimeline`.

    The fields about the data are slow to make, and are added later.
    """

    data: Dataset
    fields: dict[str, Any]


@dataclass(frozen=True)
class Snapshot:
    """All that a file will hold, captured at one moment.

    `timeline` counts from 1. `has_work` is whether anything would be lost without it.
    """

    timelines: tuple[TimelineSnapshot, ...]
    timeline: int
    arrays: dict[str, Array]
    revision: int
    has_work: bool


def snapshot_of(timelines: Timelines) -> Snapshot:
    names = ArrayNames("run")
    current = timelines.current
    history_of = {history.data: history for history in reversed(timelines.histories)}
    parts = []
    for history in timelines.histories:
        experiments = [each for each in timelines.experiments if history_of[each.data] is history]
        fields = _Describer(names).timeline(history, experiments, on_show=history is current)
        parts.append(TimelineSnapshot(history.data, fields))
    number = timelines.histories.index(current) + 1
    return Snapshot(tuple(parts), number, names.arrays, current.revision, timelines.has_work)


class _Describer:
    """Converts one timeline into the manifest's records, naming each array that it refers to."""

    def __init__(self, names: ArrayNames) -> None:
        self._name_of = names.add
        self._changes: dict[Change, int] = {}

    def timeline(
        self, history: History, experiments: list[Experiment], on_show: bool
    ) -> dict[str, Any]:
        most = PATH_POINTS if on_show else SHELVED_POINTS
        branches = [self._branch(b, _states_to_save(history, b, most)) for b in history.branches]
        saved_experiments = [self._experiment(each) for each in experiments]
        return {
            "changes": [self._change(change) for change in self._changes],
            "branches": branches,
            "branch": history.branch.number,
            "iteration": history.state.iteration,
            "left_behind": history.left_behind and history.left_behind.number,
            "experiments": saved_experiments,
        }

    def _index(self, change: Change) -> int:
        return self._changes.setdefault(change, len(self._changes))

    def _change(self, change: Change) -> SavedChange:
        params = None if change.params is None else self._name_of(change.params)
        recording = change.recording and self._recording(change.recording)
        return SavedChange.of(change, params=params, recording=recording)

    def _recording(self, recording: Recording) -> SavedRecording:
        saved_step = None
        if wrong_step := recording.findings.wrong_step:
            losses, gradients = (
                None if each is None else self._name_of(each)
                for each in (wrong_step.losses, wrong_step.gradients)
            )
            saved_step = SavedWrongStep(step=wrong_step.step, losses=losses, gradients=gradients)
        return SavedRecording.of(
            recording,
            snapshots=[self._name_of(each) for each in recording.snapshots],
            findings=SavedFindings.of(recording.findings, wrong_step=saved_step),
        )

    def _branch(self, branch: Branch, states: list[State]) -> SavedBranch:
        return SavedBranch.of(
            branch,
            changes=[self._index(change) for change in branch.changes],
            states=[self._state(state) for state in states],
            trace=self._name_of(branch.trace.records()),
            trace_stride=branch.trace.stride,
            evaluations=list(branch.view().evaluations),
            replaced=[(each.iteration, self._index(each.change)) for each in branch.replaced],
        )

    def _state(self, state: State) -> SavedState:
        params, *memory = map(self._name_of, (state.params, *state.memory))
        return SavedState.of(state, params=params, memory=memory, **state.cursor._asdict())

    def _experiment(self, experiment: Experiment) -> SavedSweep | SavedSearch:
        outcome = experiment.outcome
        settings = experiment.settings
        options = experiment.options
        asked = {"kind": experiment.kind, "settings": settings, "options": dict(options)}
        if isinstance(outcome, Search):
            return SavedSearch.of(
                outcome,
                **asked,
                losses=self._name_of(outcome.losses),
                accuracies=self._name_of(outcome.accuracies),
                params=self._name_of(outcome.params),
            )
        return SavedSweep.of(outcome, **asked, trials=list(map(self._trial, outcome.trials)))

    def _trial(self, trial: Trial) -> SavedTrial:
        state = trial.state
        inputs = trial.inputs
        model = None if state is None else (self._index(state.change), self._state(state))
        return SavedTrial.of(
            trial, features=inputs.features, pixel_range=inputs.pixel_range, model=model
        )


def _states_to_save(history: History, branch: Branch, most: int) -> list[State]:
    """The states that must be restored exactly and, for a visible branch, some checkpoints."""
    tip = branch.nearest(branch.length)
    states = branch.anchors | {tip.iteration: tip}
    states |= {head.state.iteration: head.state for head in history.heads if head.branch is branch}
    if branch is history.branch or branch in history.compared():
        budget = CURRENT_BUDGET if branch is history.branch else COMPARED_BUDGET
        spacing = Spacing.fit(branch.length, min(most, budget // tip.nbytes))
        states |= {t: state for t, state in branch.checkpoints.items() if spacing.floor(t) == t}
    return [states[iteration] for iteration in sorted(states)]
