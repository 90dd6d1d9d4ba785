"""Finds the line of the student's own code at which an exception happened."""

import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Fault(NamedTuple):
    """What went wrong, and on which line of which file."""

    message: str
    file: str
    line: int
    source: str

    def __str__(self) -> str:
        source = f"\n    {self.source}" if self.source else ""
        return f"{self.file}, line {self.line}: {self.message}{source}"


def fault_of(error: BaseException) -> Fault:
    """Summarize an exception in one line, and locate it in the student's code."""
    first_line = str(error).strip().partition("\n")[0]
    # NumPy raises a private subclass of MemoryError.
    kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    message = f"{kind}: {first_line}" if first_line else kind
    return fault_in(traceback.extract_tb(error.__traceback__), message)


def fault_in(stack: Sequence[traceback.FrameSummary], message: str) -> Fault:
    """A fault at the innermost line of the student's code in a stack, skipping library frames.

    The student's folder is taken to be that of the first frame that this package called.
    """
    here = Path(__file__).parent
    folders = [Path(frame.filename).parent for frame in stack]
    start = folders.index(here) if here in folders else 0
    called = [folder for folder in folders[start:] if folder != here]
    if not called:
        return Fault(message, "", 0, "")
    frame = [each for each in stack if Path(each.filename).parent == called[0]][-1]
    return Fault(message, Path(frame.filename).name, frame.lineno or 0, frame.line or "")
