"""Trains with a student's loss function, and records the weights and the first wrong step."""

from typing import NamedTuple

import numpy as np

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Floats
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.coursework import mistakes
from linearlens.engine.coursework.judging import Judgement, verdict_on
from linearlens.engine.coursework.mistakes import Mistake
from linearlens.engine.coursework.report import UNKNOWN_MISTAKE, Stopped, not_supported
from linearlens.engine.coursework.step_judging import JudgedStep, StepJudge
from linearlens.engine.coursework.student_runner.faults import Fault
from linearlens.engine.coursework.training_report import TrainingReport, report_on
from linearlens.engine.data.listing import counted
from linearlens.engine.explain.wording import setting_text
from linearlens.engine.kernels.blas import one_thread
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.settings import Settings
from linearlens.engine.timeline import changes
from linearlens.engine.timeline.moment import Moment
from linearlens.engine.training.recording import Findings, Recording, WrongStep, check_size
from linearlens.engine.training.state import Change, descend, first_state, is_bounded

USUAL_STEPS = 200
# A batch is sent to the function whole, in float64.
MOST_BATCH_BYTES = 400_000_000
# Functions are checked with a margin of 1, no squaring and no class weights, so train that way.
PLAIN_SETTINGS = {"margin": 1.0, "squared": False, "class_weights": None}


class Training(NamedTuple):
    """The result of training with a student's function for `steps` steps from `start`."""

    report: TrainingReport
    inputs: Inputs
    start: Change
    steps: int
    recording: Recording


def train_function(
    judgement: Judgement, moment: Moment, steps: int, progress: Progress
) -> Training | TrainingReport:
    """Train from the start of the moment's branch, under its settings. The run is not touched.

    If the function could not take a single step, there is only a report.
    """
    inputs = moment.inputs
    steps = checks.whole_number(steps, "steps", 1)
    check_size(steps + 1, moment.params.nbytes, "Train for fewer steps.")
    report = judgement.report
    if report.supported and judgement.parts == ("loss",):
        report = not_supported(report.name, "it returns no gradient to train with")
    if not report.supported:
        return TrainingReport(**vars(report))
    start = changes.start(inputs, _settings_for(judgement, moment), moment.branch.changes[0])
    snapshots, first_wrong, ending = _train(judgement, inputs, start, steps, progress)
    findings = _findings(judgement, len(snapshots) - 1, first_wrong)
    findings.remarks.extend(
        filter(None, [ending, _settings_remark(moment.settings, start.settings)])
    )
    recording = Recording(snapshots, 1, len(inputs.data.train), findings)
    result = report_on(report.name, findings)
    return Training(result, inputs, start, steps, recording) if recording.length else result


def _settings_for(judgement: Judgement, moment: Moment) -> Settings:
    """The run's settings, with the loss that the function is meant to be."""
    loss = judgement.caller.loss
    data = moment.data
    if loss.is_binary and len(data.class_names) != 2:
        raise LensError(
            f"{judgement.report.name} is logistic regression, which needs two classes, and "
            f"{data.name} has {len(data.class_names)}. Choose two of them."
        )
    batch = min(moment.settings.batch_size, len(data.train))
    if batch * moment.params.shape[1] * 8 > MOST_BATCH_BYTES:
        raise LensError(
            f"A batch of {batch:,} is too large to send to your code. Use a smaller one."
        )
    return moment.settings.changed(loss=loss.setting, **PLAIN_SETTINGS)


def _settings_remark(own: Settings, used: Settings) -> str:
    changed = [name for name in used.differences(own) if used.applies(name)]
    texts = ", ".join(setting_text(name, getattr(used, name)) for name in changed)
    return f"To match your function, both runs use: {texts}." if changed else ""


@one_thread()
@np.errstate(all="ignore")
def _train(
    judgement: Judgement, inputs: Inputs, start: Change, steps: int, progress: Progress
) -> tuple[list[Floats], tuple[int, JudgedStep] | None, str]:
    """The weights at each step, the first wrong step, and why training ended early if it did."""
    judge = StepJudge(judgement, start.settings.l2)
    state = first_state(start)
    snapshots = [state.params]
    first_wrong = None
    for number in range(1, steps + 1):
        progress((number - 1) / steps)
        rows = state.batch(inputs)
        try:
            step = judge.judge(state.params, inputs.rows(rows), inputs.labels(rows))
        except Stopped as stopped:
            step = JudgedStep({}, {}, {}, problem=Mistake("stopped", str(stopped)))
        if first_wrong is None and (step.problem or step.wrong_parts or step.overwritten):
            first_wrong = number, step
        if step.data_gradient is None:
            is_told = first_wrong is not None and first_wrong[0] == number
            reason = "" if is_told else _problem_text(step.problem)
            return snapshots, first_wrong, f"Training ended at step {number:,}. {reason}".strip()
        # The run adds its own regularization, which unlike the assignment's leaves out the bias.
        state = descend(inputs, state, rows, step.data_gradient.astype(inputs.dtype))[-1]
        if not is_bounded(state.params):
            cause = "" if first_wrong else " The learning rate is too large."
            return snapshots, first_wrong, f"The weights diverged at step {number:,}.{cause}"
        snapshots.append(state.params)
    return snapshots, first_wrong, ""


def _findings(
    judgement: Judgement, length: int, first_wrong: tuple[int, JudgedStep] | None
) -> Findings:
    """The verdict on `length` steps of training, combined with the function's own check."""
    check = judgement.report
    known = [] if check.ok else [each for each in check.remarks if each != UNKNOWN_MISTAKE]
    if first_wrong is None:
        verdict = f"The loss and the gradient are right in all {counted(length, 'step')}."
        if check.ok:
            return Findings(True, verdict, check.remarks[:1], [])
        remarks = [f"On other inputs it fails its check. {check.verdict}", *known]
        return Findings(False, verdict, remarks, list(check.slips))
    number, step = first_wrong
    names = list(check.slips)
    if step.problem:
        verdict = "It gave no result."
        known = list(dict.fromkeys([_problem_text(step.problem), *known]))
    elif step.wrong_parts:
        right_parts = [part for part in step.theirs if part not in step.wrong_parts]
        verdict = verdict_on(list(step.theirs), right_parts)
    else:
        verdict = f"It overwrites {step.overwritten[0]}."
    if not known and not all(np.isfinite(each).all() for each in step.theirs.values()):
        names.append(mistakes.NOT_FINITE.name)
        known.append(mistakes.NOT_FINITE.advice)
    losses, gradients = (
        np.array([step.theirs[part], step.right[part], step.is_wrong[part]])
        if part in step.theirs
        else None
        for part in ("loss", "gradient")
    )
    verdict = f"Step {number:,} is the first wrong step. {verdict}"
    wrong_step = WrongStep(number, losses, gradients)
    return Findings(False, verdict, known or [UNKNOWN_MISTAKE], names, wrong_step)


def _problem_text(problem: Fault | Mistake | None) -> str:
    return problem.advice if isinstance(problem, Mistake) else str(problem)
