"""Fills in the training and validation curves, which are too slow for the worker."""

from linearlens.engine.timeline.moment import Moment
from linearlens.engine.training.evaluation import Evaluation, evaluate
from linearlens.gui.session.tasks import TaskRunner
from linearlens.gui.session.worker import Command, Worker

STATES_AT_ONCE = 8
# Fast play is evaluated once in so many readouts, and sooner if the run has grown by this factor.
READOUTS_BETWEEN = 2
NOTABLE_GROWTH = 1.08
# Above this many steps a second, training needs the cores, so each evaluation earns a rest.
BUSY_SPEED = 60


class Measurer:
    """Evaluates the state on show, and then the states that the curves lack.

    Each evaluation is a pass over all the data. So fast play gets only as many as can be read, or
    seen in the curves, and their narrow gaps are left until the pause.
    """

    def __init__(self, runner: TaskRunner, worker: Worker) -> None:
        self._runner = runner
        self._worker = worker
        self._last_tick = 0

    def measure_next(self, moment: Moment, playing: bool, readout_tick: int | None) -> None:
        if self._runner.busy or not self._is_due(moment, readout_tick):
            return
        self._last_tick = readout_tick or 0
        limit = STATES_AT_ONCE if moment.is_measured or playing else 1
        states = moment.unmeasured(limit, coarse=readout_tick is not None)
        if not states:
            return
        inputs = moment.inputs_of(states[0])

        def record(evaluations: list[Evaluation]) -> None:
            self._worker.send(Command(lambda run, _: run.history.record(states, evaluations)))

        self._runner.request(lambda progress: evaluate(inputs, states, progress), record)

    def _is_due(self, moment: Moment, readout_tick: int | None) -> bool:
        if readout_tick is None or moment.evaluation is None:
            return True
        if self._worker.current_speed > BUSY_SPEED and self._runner.is_resting:
            return False
        has_grown = moment.iteration > moment.evaluation.iteration * NOTABLE_GROWTH
        return has_grown or readout_tick >= self._last_tick + READOUTS_BETWEEN
