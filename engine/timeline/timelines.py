"""All that a run holds: a timeline for each version of its data, and its experiments."""

from collections.abc import Sequence
from dataclasses import replace

from linearlens.engine.data.drawing import is_drawing
from linearlens.engine.sweeps import Sweep
from linearlens.engine.timeline.experiment import Experiment
from linearlens.engine.timeline.history import History
from linearlens.engine.timeline.moment import TimelineView


class Timelines:
    """A run's histories, oldest first. Its revision is that of the `current` one."""

    def __init__(
        self, histories: Sequence[History], current: History, experiments: Sequence[Experiment] = ()
    ) -> None:
        self.histories = list(histories)
        self.current = current
        self.experiments = tuple(experiments)

    @property
    def has_work(self) -> bool:
        """Whether anything has been trained, edited or drawn, and would be lost without a file."""
        branches = (branch for history in self.histories for branch in history.branches)
        return (
            bool(self.experiments)
            or any(is_drawing(history.data) for history in self.histories)
            or any(each.length or each.changes[0].edited or each.replaced for each in branches)
        )

    def views(self) -> tuple[TimelineView, ...]:
        return tuple(
            TimelineView(number, history.data, len(history.branches), history.branch.length)
            for number, history in enumerate(self.histories, start=1)
        )

    def enter(self, history: History) -> None:
        """Make a timeline the current one, and add it to the run if it is new."""
        if history is self.current:
            return
        if history not in self.histories:
            self.histories.append(history)
        history.revision = self.current.revision + 1
        self.current.shrink()
        self.current = history

    def record(self, experiment: Experiment) -> bool:
        """Store an experiment. Of two runs of the same experiment, only the longer is kept.

        Returns False, and stores nothing, if its data is not this run's.
        """
        history = next((each for each in self.histories if each.data is experiment.data), None)
        if history is None:
            return False
        earlier = next((each for each in self.experiments if each.repeats(experiment)), None)
        if earlier is None or earlier.size < experiment.size:
            others = (each for each in self.experiments if each is not earlier)
            self.experiments = (*others, _sharing_inputs(experiment, history))
            self.current.revision += 1
        return True


def _sharing_inputs(experiment: Experiment, history: History) -> Experiment:
    """The experiment with its trials using the history's `Inputs`, to avoid a second copy."""
    sweep = experiment.outcome
    if not isinstance(sweep, Sweep):
        return experiment
    trials = tuple(
        trial._replace(inputs=history.all_inputs.setdefault(trial.inputs.key, trial.inputs))
        for trial in sweep.trials
    )
    return replace(experiment, outcome=replace(sweep, trials=trials))
