"""Trains a run with a student's own loss function, beside the reference."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from linearlens.engine.common import checks
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, portion, silent
from linearlens.engine.coursework.checker import checked_name, judge_loss, signature_of
from linearlens.engine.coursework.student_function import StudentFunction
from linearlens.engine.coursework.student_training import USUAL_STEPS, Training, train_function
from linearlens.engine.coursework.training_report import TrainingReport
from linearlens.engine.run import Run


def train_with(
    run: Run,
    function: Callable[..., Any],
    steps: int = USUAL_STEPS,
    loss: str | None = None,
    progress: Progress = silent,
) -> TrainingReport:
    """Train with your own loss function, and add its branch beside the reference's.

    Both use the first weights, the settings and the batches of the run's current branch. The run
    is left at the end of your branch.

    The report is like that of `check_loss`. It also has `first_wrong_step`: the first step,
    counted from 1, whose loss or gradient is wrong, or None.

    Args:
        run: The run whose data and settings are used.
        function: A loss function, as for `check_loss`. Its X has a last column of ones, for the
            bias, and its `reg` is the run's `l2` in the function's own convention.
        steps: How many steps to take.
        loss: "svm", "softmax" or "logistic". By default the function's name decides, or else
            its numbers.
        progress: Called now and then with the fraction that is done.

    Example:
        >>> import numpy as np
        >>> from linearlens.engine import Run, load_dataset
        >>> def svm_loss(W, X, y, reg):
        ...     return 0.0, np.zeros_like(W)
        >>> run = Run(load_dataset("blobs"))
        >>> train_with(run, svm_loss, steps=20).first_wrong_step
        1
        >>> [branch.name for branch in run.moment().shown]
        ['reference', 'svm_loss']
    """
    checks.instance(run, "run", Run)
    checks.function(progress, "progress")
    student = StudentFunction.in_this_process(function)
    judgement = judge_loss(student, signature_of(student), checked_name(loss))
    training = train_function(judgement, run.moment(), steps, portion(progress, 0, 0.9))
    if isinstance(training, TrainingReport):
        return training
    return add_training(run, training, portion(progress, 0.9, 1))


def add_training(run: Run, training: Training, progress: Progress = silent) -> TrainingReport:
    """Add a finished `training` to the run, as the student's branch and a reference branch."""
    if run.history.all_inputs.get(training.inputs.key) is not training.inputs:
        raise LensError("The data has changed since your code started. Train with it again.")
    name = training.report.name
    run.add_recorded(training.recording, name, training.start, training.steps, progress)
    return replace(training.report, branch=run.history.branch.number)
