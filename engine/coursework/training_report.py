"""The report on a recorded branch."""

from dataclasses import dataclass

from linearlens.engine.coursework.comparison import side_by_side
from linearlens.engine.coursework.report import Report
from linearlens.engine.coursework.table import NumberTable
from linearlens.engine.training.recording import Findings, WrongStep


@dataclass(frozen=True, repr=False)
class TrainingReport(Report):
    """The result of checking a training loop.

    `first_wrong_step` counts from 1. `branch` is the recording's number, if it was added.
    """

    first_wrong_step: int | None = None
    branch: int | None = None


def report_on(name: str, findings: Findings, branch: int | None = None) -> TrainingReport:
    wrong_step = findings.wrong_step
    tables, case = _tables(wrong_step) if wrong_step else ([], "")
    return TrainingReport(
        name,
        findings.ok,
        findings.verdict,
        findings.remarks,
        findings.mistakes,
        case=case,
        results=tables,
        first_wrong_step=wrong_step.step if wrong_step else None,
        branch=branch,
    )


def _tables(wrong_step: WrongStep) -> tuple[list[NumberTable], str]:
    tables: list[NumberTable] = []
    case = ""
    if wrong_step.losses is not None:
        theirs, right, is_wrong = wrong_step.losses
        tables += side_by_side("loss", theirs, right, is_wrong > 0, with_difference=True)[0]
    if wrong_step.gradients is not None:
        theirs, right, is_wrong = wrong_step.gradients.transpose(0, 2, 1)
        more, note = side_by_side("dW", theirs, right, is_wrong > 0, with_difference=True)
        tables += more
        case = f"dW has a column for each class, and the bias in its last row. {note}"
    return tables, case.strip()
