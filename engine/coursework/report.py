"""What a check found. It holds only plain values, so that it can pass between processes."""

from dataclasses import dataclass, field
from pathlib import Path
from traceback import FrameSummary

from linearlens.engine.coursework.table import NumberTable


@dataclass(frozen=True)
class Fault:
    """An exception, at the student's own line."""

    message: str
    file: str
    line: int
    source: str

    @classmethod
    def at(cls, frame: FrameSummary, message: str) -> "Fault":
        return cls(message, Path(frame.filename).name, frame.lineno or 0, frame.line or "")

    def __str__(self) -> str:
        source = f"\n    {self.source}" if self.source else ""
        return f"{self.file}, line {self.line}: {self.message}{source}"


@dataclass(frozen=True, repr=False)
class Report:
    """`slips` are the short names of those found, and `remarks` explain them.

    `case` describes the smallest case that fails, `inputs` are its arguments, and `results` the
    function's numbers beside the right ones.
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

    @property
    def advice(self) -> str:
        """All of it, as text."""
        key = "* marks a wrong number." if any(table.wrong for table in self.results) else ""
        parts = self.verdict, self.fault, *self.remarks, self.case, *self.inputs, *self.results, key
        return "\n".join(str(part) for part in parts if part)

    def __str__(self) -> str:
        return f"{self.name}: {self.advice}"

    def __repr__(self) -> str:
        return f"<Report on {self.name}: {self.verdict}>"
