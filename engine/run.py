"""A run: training on a timeline that can be rewound, changed and branched."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine import storage
from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Array, Floats, Ints
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, portion, silent
from linearlens.engine.data.dataset import SPLIT_NAMES, Dataset, SplitName
from linearlens.engine.explain.divergence import diagnose
from linearlens.engine.features import InputsKey
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.settings import Settings
from linearlens.engine.timeline.branch import Branch, checked_name
from linearlens.engine.timeline.changes import changed
from linearlens.engine.timeline.editor import Editor
from linearlens.engine.timeline.history import History
from linearlens.engine.timeline.moment import Moment, Racer
from linearlens.engine.timeline.playhead import Playhead
from linearlens.engine.timeline.timelines import Timelines
from linearlens.engine.training.evaluation import Evaluation, Result, evaluate, measure
from linearlens.engine.training.rates import Divergence
from linearlens.engine.training.recording import LONGEST_GAP, Recording
from linearlens.engine.training.state import Change, State
from linearlens.engine.training.trials import Trial

if TYPE_CHECKING:
    from linearlens.engine.coursework.training_report import TrainingReport
    from linearlens.engine.weights import Interpretation


class Run:
    """Trains a linear classifier. Going back and forward again repeats it bit for bit.

    A change made in the past starts a new branch, and the old one is kept. In a race, moves
    and changes apply to every racer, and the properties describe the current one.

    Args:
        data: The dataset, from `load_dataset`.
        settings: How to train. Without them, the dataset's presets and the defaults are used.
        progress: Called now and then with the fraction that is done.
        prepared: A dict that runs on the same data can share, to compute features only once.

    Example:
        >>> from linearlens.engine import load_dataset
        >>> run = Run(load_dataset("blobs"))
        >>> run.step(100)
        >>> run.evaluate().val.accuracy > 0.8
        True
    """

    def __init__(
        self,
        data: Dataset,
        settings: Settings | None = None,
        progress: Progress = silent,
        prepared: dict[InputsKey, Inputs] | None = None,
    ) -> None:
        history = History(checks.instance(data, "data", Dataset), prepared)
        self.timelines = Timelines([history], history)
        settings = (
            Settings() if settings is None else checks.instance(settings, "settings", Settings)
        )
        self._editor = Editor(self.timelines)
        self._editor.begin_first(settings.over(data.presets), progress)

    def __repr__(self) -> str:
        place = f"step {self.iteration:,} of {self.length:,}, branch {self.history.branch.number}"
        return f"<Run on {self.data.name} at {place}: {self.settings!r}>"

    @property
    def history(self) -> History:
        """The timeline of the current version of the data."""
        return self.timelines.current

    @property
    def data(self) -> Dataset:
        """The dataset, with any edits that were made to it."""
        return self.history.data

    @property
    def state(self) -> State:
        """All that the next step depends on."""
        return self.history.state

    @property
    def settings(self) -> Settings:
        """The settings that the next step will use."""
        return self.state.settings

    @property
    def rate(self) -> float:
        """The learning rate in force, given or chosen to suit the data, after any schedule."""
        return self.state.rate

    @property
    def iteration(self) -> int:
        """The number of steps that lead to the current state."""
        return self.state.iteration

    @property
    def length(self) -> int:
        """The furthest iteration that the current branch, or its race, has reached."""
        return self.history.length

    @property
    def epoch(self) -> float:
        """The number of passes over the training split so far, with any fraction of one."""
        return self.state.cursor.seen / len(self.data.train)

    @property
    def weights(self) -> Floats:
        """W, as a read-only (K, D) array with a row for each class."""
        return self.state.params[:, :-1]

    @property
    def bias(self) -> Floats:
        """b, as a read-only array with a value for each class."""
        return self.state.params[:, -1]

    @property
    def next_batch(self) -> Ints:
        """The rows of the training split that the next step will use."""
        return self.state.batch(self.preprocessing)

    @property
    def preprocessing(self) -> Inputs:
        """The data as the classifier sees it, which sweeps and the other methods take."""
        return self.history.inputs_for(self.settings)

    @property
    def divergence(self) -> Divergence | None:
        """Why training diverged, if the next step has been tried and failed. Otherwise None."""
        return _divergence(self.history.head)

    @property
    def diverged_at(self) -> int | None:
        """The step that could not be taken because training diverged, or None."""
        return None if self.divergence is None else self.divergence.iteration

    @property
    def racers(self) -> tuple[Racer, ...]:
        """Each run of the race at this step. It is empty outside a race."""
        heads = self.history.heads if self.history.branch.race else []
        return tuple(Racer(head.branch.view(), head.state, _divergence(head)) for head in heads)

    @property
    def batch_losses(self) -> Array:
        """The batch loss at each step of the current branch, as an array of `trace.RECORD`."""
        return self.history.branch.trace.records()

    def inputs(self, rows: ArrayLike, split: SplitName = "train") -> Floats:
        """Some examples as the classifier sees them, after preprocessing: (len(rows), D).

        Args:
            rows: Their row numbers, or a slice.
            split: "train", "val" or "test".

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.inputs([0, 1, 2], "val").shape
            (3, 2)
        """
        count = len(self.data.split(checks.one_of(split, "split", SPLIT_NAMES)))
        index = rows if isinstance(rows, slice) else checks.indices(rows, "rows", count)
        return self.preprocessing.rows(index, split)

    def step(self, count: int = 1, progress: Progress = silent) -> None:
        """Go forward. A run that diverges stops on its last finite state.

        Args:
            count: How many steps to take.
            progress: Called now and then with the fraction that is done.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.step(10)
            >>> run.iteration
            10
        """
        if checks.whole_number(count, "The count of steps", least=None) < 0:
            raise LensError(f"Cannot take {count} steps; use seek to go back.")
        self.seek(self.iteration + int(count), progress)

    def train(self, count: int, between_steps: Progress) -> None:
        """Take steps as `step` does, but compute every one instead of jumping to a checkpoint."""
        count = checks.whole_number(count, "The count of steps")
        self.history.advance(self.iteration + count, between_steps)

    def seek(self, iteration: int, progress: Progress = silent) -> None:
        """Go to any iteration, training on if the branch has not reached it yet.

        Args:
            iteration: The number of steps since the start.
            progress: Called now and then with the fraction that is done.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.seek(10)
            >>> run.seek(3)
            >>> run.iteration, run.length
            (3, 10)
        """
        self.history.go_to(checks.whole_number(iteration, "The step"), progress)

    def steps_toward_epoch(self, epoch: int) -> int:
        """The steps left until `epoch` epochs are done, or until the next change if sooner."""
        epoch = checks.whole_number(epoch, "The epoch")
        count = len(self.data.train)
        batch_size = self.settings.batch_size
        steps = self.state.cursor.steps_until(epoch, count, batch_size)
        coming = self.history.branch.next_change(self.iteration)
        return min(steps, coming.iteration - self.iteration) if coming else steps

    def seek_epoch(self, epoch: int, progress: Progress = silent) -> None:
        """Go to the first iteration at which that many epochs are done.

        Args:
            epoch: The number of whole passes over the training split.
            progress: Called now and then with the fraction that is done.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.seek_epoch(2)
            >>> run.epoch
            2.0
        """
        if checks.whole_number(epoch, "The epoch") <= self.epoch:
            self.seek(0)
        while (steps := self.steps_toward_epoch(epoch)) and not self.divergence:
            self.step(steps, progress)

    def change(self, *, progress: Progress = silent, **changes: Any) -> None:
        """Change settings from the next step on.

        Changing the features or the pixel range starts a new branch at step 0.

        Args:
            progress: Called now and then with the fraction that is done.
            **changes: New values for any fields of `Settings`.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.change(learning_rate=0.5, loss="softmax")
            >>> run.rate
            0.5
        """
        self._editor.change(changes, progress)

    def edit(self, weights: ArrayLike | None = None, bias: ArrayLike | None = None) -> None:
        """Replace the weights, the bias or both at this iteration.

        Args:
            weights: The new (K, D) weights, or None to keep them.
            bias: The K new biases, or None to keep them.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.edit(bias=[1, 0, -1])
            >>> run.bias.tolist()
            [1.0, 0.0, -1.0]
        """
        weights = self.weights if weights is None else checks.finite_array(weights, "weights")
        bias = self.bias if bias is None else checks.finite_array(bias, "bias")
        if (weights.shape, bias.shape) != (self.weights.shape, self.bias.shape):
            raise LensError(f"Weights must be {self.weights.shape} and the bias {self.bias.shape}.")
        self.edit_params(np.column_stack([weights, bias]))

    def edit_params(self, params: ArrayLike) -> None:
        """Replace all (K, D + 1) parameters, the bias last, at this iteration."""
        self._editor.edit(params)

    def change_data(self, data: Dataset, order: Ints | None = None) -> None:
        """Start a new timeline on edited examples, from a model that gives the same scores.

        The old timeline is kept, unless it was only an intermediate state of a drag.

        Args:
            data: The edited dataset.
            order: If the columns were permuted, each new column's old index.

        Example:
            >>> from linearlens.engine.data import exclude, load_dataset
            >>> data = load_dataset("blobs")
            >>> run = Run(data)
            >>> run.change_data(exclude(data, "train", 0))
            >>> len(data.train) - len(run.data.train)
            1
        """
        self._editor.change_data(checks.instance(data, "data", Dataset), order)

    def one_undo(self) -> AbstractContextManager[None]:
        """Make the edits in this `with` block their own undo step, never merged into a drag."""
        return self._editor.outside_any_drag()

    def switch_data(self, number: int) -> None:
        """Go to the timeline of another version of the data.

        Args:
            number: The version. They are numbered from 1, in the order in which they were made.

        Example:
            >>> from linearlens.engine.data import exclude, load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.step(10)
            >>> run.change_data(exclude(run.data, "train", 0))
            >>> run.switch_data(1)
            >>> run.iteration
            10
        """
        histories = self.timelines.histories
        number = checks.whole_number(number, "The version of the data", 1, len(histories))
        self.timelines.enter(histories[number - 1])

    def reset(self) -> None:
        """Start a new branch from the same starting weights, with the settings now in force.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.step(10)
            >>> run.reset()
            >>> run.iteration, run.length
            (0, 0)
        """
        if self.length:
            self._editor.start_again(keep_start=True)

    def start_afresh(self) -> None:
        """Start a new branch from the seed's own weights, forgetting any that were set by hand.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.edit(bias=[1, 0, -1])
            >>> run.start_afresh()
            >>> run.bias.tolist()
            [0.0, 0.0, 0.0]
        """
        if self.length or self.state.change.edited:
            self._editor.start_again(keep_start=False)

    def restart_from(self, params: ArrayLike) -> None:
        """Start a new branch at step 0 from given weights.

        Args:
            params: (K, D + 1): the weights, with the bias as the last column.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.restart_from([[1, 0, 5], [0, 1, 6], [0, 0, 7]])
            >>> run.bias.tolist()
            [5.0, 6.0, 7.0]
        """
        if self.length or self.state.change.edited:
            self._editor.restart_from(params)
        else:
            with self.one_undo():
                self.edit_params(params)

    def add_recording(
        self,
        snapshots: object,
        every: int = 1,
        name: str = "my loop",
        interpretation: "Interpretation | None" = None,
        progress: Progress = silent,
    ) -> "TrainingReport":
        """Add a branch that shows weights from your own training loop, and go to its end.

        The report that is returned says what the snapshots show, such as steps that go uphill.

        Args:
            snapshots: A list of weights, a stack with time as its first axis, or the path of an
                npy or npz file that holds either. Each is read as `read_weights` reads one.
            every: The steps from one snapshot to the next. The first is at step 0.
            name: The name of the branch.
            interpretation: One of those that `read_weights` gives for a snapshot. By default the
                likeliest is used.
            progress: Called now and then with the fraction that is done.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> W = np.ones((3, 3))
            >>> report = run.add_recording([W, W, W], every=10)
            >>> run.length, report.slips[0]
            (20, 'weights that never change')
        """
        from linearlens.engine.coursework.loop_diagnosis import recording_of
        from linearlens.engine.coursework.training_report import report_on
        from linearlens.engine.weights.snapshots import Snapshots

        every = checks.whole_number(every, "every", 1, LONGEST_GAP)
        name = checked_name(name)
        read = Snapshots(snapshots, self.preprocessing, portion(progress, 0, 0.3))
        chosen = read.like(interpretation)
        recording = recording_of(read, chosen, every, portion(progress, 0.3, 0.6))
        self.add_recorded(recording, name, progress=portion(progress, 0.6, 1))
        return report_on(self.history.branch.name, recording.findings, self.history.branch.number)

    def add_recorded(
        self,
        recording: Recording,
        name: str,
        start: Change | None = None,
        steps: int = 0,
        progress: Progress = silent,
    ) -> None:
        """Add a finished recording and, given a `start`, a reference run of `steps` beside it."""
        recording = checks.instance(recording, "recording", Recording)
        self._editor.add_recording(recording, name, start, steps, progress)

    def restore_weights(self, number: int, index: int = -1) -> None:
        """Start a new branch from weights that an edit overwrote.

        Args:
            number: The branch on which they were overwritten.
            index: Their place in that branch's `replaced` list. The default is the latest.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.step(10)
            >>> trained = run.weights
            >>> run.edit(weights=0 * trained)
            >>> run.restore_weights(1)
            >>> bool((run.weights == trained).all())
            True
        """
        branch = self._numbered(number)
        count = len(branch.replaced)
        if not count:
            raise LensError(f"No edit has overwritten any weights on branch {number}.")
        index = checks.whole_number(index, "index", -count, count - 1)
        self._editor.restore_weights(branch, branch.replaced[index])

    def open_trial(self, trial: Trial, progress: Progress = silent) -> None:
        """Train a sweep's trial on a new branch, or switch to a branch that has its settings.

        Args:
            trial: One of the `trials` of a sweep of this run's data.
            progress: Called now and then with the fraction that is done.

        Example:
            >>> from linearlens.engine.sweeps import sweep_grid
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> sweep = sweep_grid(run.preprocessing, run.settings, {"l2": [0, 1]}, steps=20)
            >>> run.open_trial(sweep.trials[1])
            >>> run.iteration, run.settings.l2
            (20, 1.0)
        """
        settings = checks.instance(trial, "trial", Trial).settings
        if settings is None or trial.inputs.data is not self.data:
            raise LensError("The trial must be a linear model's, from a sweep of this run's data.")
        self.history.all_inputs.setdefault(trial.inputs.key, trial.inputs)
        self._editor.start_alone(settings)
        self.seek(trial.steps, progress)

    def race(self, setting: str, values: Iterable[Any], progress: Progress = silent) -> None:
        """Start a race: a branch for each value of a setting, all trained in step from step 0.

        Args:
            setting: The name of a field of `Settings`.
            values: Its value in each racer.
            progress: Called now and then with the fraction that is done.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.race("optimizer", ["sgd", "adam"])
            >>> run.step(5)
            >>> [racer.state.iteration for racer in run.racers]
            [5, 5]
        """
        setting = checks.one_of(setting, "setting", tuple(Settings.model_fields))
        self.race_between([{setting: value} for value in checks.items(values, "values")], progress)

    def race_between(
        self, rivals: Iterable[Mapping[str, Any]], progress: Progress = silent
    ) -> None:
        """Start a race, as `race` does, between runs that each change any number of settings.

        Args:
            rivals: For each racer, a dict of the settings that it changes.
            progress: Called now and then with the fraction that is done.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.race_between([{"learning_rate": 0.5}, {"optimizer": "adam"}])
            >>> [racer.state.settings.optimizer for racer in run.racers]
            ['sgd', 'adam']
        """
        self._editor.race(checks.items(rivals, "rivals"), progress)

    def leave_race(self) -> None:
        """Go on with the current racer alone. The race is kept.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.race("optimizer", ["sgd", "adam"])
            >>> run.leave_race()
            >>> run.racers
            ()
        """
        self._editor.leave_race()

    def retry(self, learning_rate: float, progress: Progress = silent) -> None:
        """Rewind to where the learning rate rose above this value, and use this value instead."""
        learning_rate = checks.number(learning_rate, "learning_rate")
        settings = changed(self.settings, {"learning_rate": learning_rate})
        start = self.iteration
        for change in reversed(self.history.branch.changes):
            if change.iteration <= start:
                if change.rate <= learning_rate:
                    break
                start = change.iteration
        self.seek(start, progress)
        self.change(**dict(settings))

    def undo(self) -> None:
        """Take back the last change, edit, reset or deletion. Later steps stay, as a branch.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.change(loss="softmax")
            >>> run.undo()
            >>> run.settings.loss
            'svm'
        """
        self._editor.undo()

    def switch(self, number: int, iteration: int | None = None) -> None:
        """Go to another branch.

        Args:
            number: The branch. They are numbered from 1.
            iteration: The step to go to. The default is the branch's end or, for another branch of
                the current race, the current step.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.step(10)
            >>> run.reset()
            >>> run.switch(1)
            >>> run.iteration
            10
        """
        branch = self._numbered(number)
        if iteration is not None:
            checks.whole_number(iteration, "The step")
        in_same_race = branch.race and branch.race == self.history.branch.race
        self.history.switch(
            branch, min(self.iteration, branch.length) if in_same_race else branch.length
        )
        if iteration is not None:
            self.seek(iteration)

    def rename(self, number: int, name: str | None) -> None:
        """Give a branch a short name.

        Args:
            number: The branch. They are numbered from 1.
            name: Up to 30 characters. With None, the branch is named by its settings.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.rename(1, "Baseline")
            >>> run.moment().branch.name
            'Baseline'
        """
        self._numbered(number).name = "" if name is None else checked_name(name)
        self.history.revision += 1

    def delete(self, number: int) -> None:
        """Hide a branch. `undo`, or a `switch` to it, brings it back.

        Args:
            number: The branch. They are numbered from 1.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.step(10)
            >>> run.reset()
            >>> run.delete(1)
            >>> [branch.number for branch in run.moment().branches]
            [2]
        """
        self._editor.delete(self._numbered(number))

    def pin(self, number: int | None = None, pinned: bool = True) -> None:
        """Keep a branch visible beside the current one, for comparison.

        Args:
            number: The branch, or None for the current one.
            pinned: False unpins it.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.step(10)
            >>> run.pin()
            >>> run.moment().branch.pinned
            True
        """
        branch = self.history.branch if number is None else self._numbered(number)
        self.history.pin(branch, checks.one_of(pinned, "pinned", (True, False)))

    def evaluate(self) -> Evaluation:
        """The current loss and accuracy on the whole training and validation splits.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> round(Run(load_dataset("worked-svm")).evaluate().train.loss, 2)
            5.27
        """
        return self.measure_states([self.state])[0]

    def test(self) -> Result | None:
        """The current loss and accuracy on the test split, or None if the data has no test split.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("fashion"))
            >>> run.step(50)
            >>> run.test().accuracy > 0.6
            True
        """
        return next(iter(measure(self.preprocessing, [self.state], "test")), None)

    def measure_states(self, states: Sequence[State]) -> list[Evaluation]:
        """Evaluate the states, and add the results to the visible branches' curves."""
        states = [
            checks.instance(each, "A state", State) for each in checks.items(states, "states")
        ]
        evaluations = []
        for inputs, alike in groupby(states, lambda each: self.history.inputs_for(each.settings)):
            evaluations += evaluate(inputs, list(alike))
        self.history.record(states, evaluations)
        return evaluations

    def measure_curves(self, progress: Progress = silent) -> None:
        """Evaluate the visible branches wherever their training and validation curves have gaps."""
        while states := self.moment().unmeasured(limit=16):
            progress(1 - len(self.moment().branch.unmeasured) / len(self.moment().branch.path))
            self.measure_states(states)

    def moment(self) -> Moment:
        """An immutable snapshot of the run, which is what panels and charts read.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> moment = run.moment()
            >>> run.step(10)
            >>> moment.iteration
            0
        """
        history = self.history
        return Moment(
            all_inputs=dict(history.all_inputs),
            state=self.state,
            branch=history.branch.view(),
            others=tuple(branch.view() for branch in history.compared()),
            branches=tuple(branch.view() for branch in history.branches if not branch.deleted),
            deleted=tuple(branch.view() for branch in history.branches if branch.deleted),
            racers=self.racers,
            divergence=self.divergence,
            can_undo=bool(self._editor.undo_stack),
            revision=history.revision,
            timelines=self.timelines.views(),
            timeline=self.timelines.histories.index(history) + 1,
            experiments=self.timelines.experiments,
        )

    def snapshot(self) -> storage.Snapshot:
        """A copy of the run's current contents, which can be saved while training continues."""
        return storage.snapshot_of(self.timelines)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write every timeline to a `.lens` file. An old file survives any failure.

        Args:
            path: The file to write.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.save("run.lens")
        """
        storage.write(_path(path), self.snapshot())

    @classmethod
    def open(cls, path: str | os.PathLike[str], progress: Progress = silent) -> "Run":
        """Read a run that was saved, with all its branches, at the step where it was left.

        Args:
            path: A `.lens` file.
            progress: Called now and then with the fraction that is done.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> run = Run(load_dataset("blobs"))
            >>> run.step(10)
            >>> run.save("run.lens")
            >>> Run.open("run.lens").iteration
            10
        """
        return cls.resume(storage.read(_path(path), progress)[0])

    @classmethod
    def resume(cls, timelines: Timelines) -> "Run":
        """A run that continues from existing timelines, with nothing to undo."""
        run = cls.__new__(cls)
        run.timelines = timelines
        run._editor = Editor(timelines)
        return run

    def _numbered(self, number: int) -> Branch:
        return self.history.numbered(checks.whole_number(number, "The branch", least=None))


def _divergence(head: Playhead) -> Divergence | None:
    return diagnose(head.inputs, head.state) if head.is_stuck else None


def _path(path: str | os.PathLike[str]) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path) or not Path(path).name:
        raise LensError(f"path must be a file's name, not {path!r}.")
    return Path(path)
