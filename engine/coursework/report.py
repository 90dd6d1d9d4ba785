"""The result of checking a student's function, as text, as HTML and as an exit status."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field

from linearlens.engine.coursework.mistakes import Mistake
from linearlens.engine.coursework.student_runner.faults import Fault
from linearlens.engine.coursework.table import NumberTable

NOT_WRITTEN_YET = "It is not written yet."
UNKNOWN_MISTAKE = "None of the common mistakes gives these numbers, so compare them by hand."


class Stopped(Exception):
    """The student's code crashed, or exceeded its time or memory limit.

    `place` is the line that it had reached.
    """

    def __init__(self, verdict: str, place: Fault | None = None) -> None:
        super().__init__(f"{verdict} {place}" if place else verdict)
        self.verdict = verdict
        self.place = place


@dataclass(frozen=True, repr=False)
class Report:
    """The verdict on one function.

    `ok` is true if it is right. If it could not be checked, `ok` and `supported` are both false.
    `slips` has the short name of each mistake found, and `remarks` explain them. `case` describes
    the smallest case that fails, `inputs` are its arguments, and `results` are the function's
    numbers beside the right ones.
    """

    name: str
    ok: bool
    verdict: str
    remarks: list[str] = field(default_factory=list)
    slips: list[str] = field(default_factory=list)
    fault: Fault | None = None
    case: str = ""
    inputs: list[NumberTable] = field(default_factory=list)
    results: list[NumberTable] = field(default_factory=list)
    supported: bool = True

    @property
    def is_wrong(self) -> bool:
        return self.supported and not self.ok

    @property
    def mark(self) -> str:
        return "✓" if self.ok else "✗" if self.supported else "?"

    @property
    def advice(self) -> str:
        """The whole report, as text."""
        key = "* marks a wrong number." if any(table.wrong for table in self.results) else ""
        parts = self.verdict, self.fault, *self.remarks, self.case, *self.inputs, *self.results, key
        return "\n".join(str(part) for part in parts if part)

    def __str__(self) -> str:
        return f"{self.name}: {self.advice}"

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        parts = [f"<p><b>{self.mark} {html.escape(f'{self.name}: {self.verdict}')}</b></p>"]
        if self.fault:
            parts.append(f"<pre>{html.escape(str(self.fault))}</pre>")
        remarks = "".join(f"<li>{html.escape(each)}</li>" for each in self.remarks)
        parts.append(f"<ul>{remarks}</ul><p>{html.escape(self.case)}</p>")
        for row in filter(None, (self.inputs, self.results)):
            tables = "".join(table.as_html() for table in row)
            style = "display: flex; flex-wrap: wrap; gap: 2em; align-items: start"
            parts.append(f'<div style="{style}">{tables}</div>')
        return "".join(parts)


def wrong(
    name: str, verdict: str, mistakes: Sequence[Mistake], fault: Fault | None = None
) -> Report:
    """The report on a function that is wrong."""
    advice = list(dict.fromkeys(mistake.advice for mistake in mistakes))
    names = list(dict.fromkeys(mistake.name for mistake in mistakes))
    return Report(name, False, verdict, advice, names, fault)


def not_supported(name: str, reason: str, fault: Fault | None = None) -> Report:
    """The report on a function that cannot be checked. It may well be right."""
    return Report(
        name, False, f"Checking it is not supported: {reason}.", fault=fault, supported=False
    )


def exit_status(reports: Sequence[Report]) -> int:
    """The exit status: 1 if any report is wrong, else 2 if any could not be checked, else 0."""
    if any(report.is_wrong for report in reports):
        return 1
    return 0 if all(report.ok for report in reports) else 2
