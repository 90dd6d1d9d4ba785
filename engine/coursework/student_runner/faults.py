"""Exceptions, placed at the student's own line."""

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
    first_line = str(error).strip().partition("\n")[0]
    # NumPy raises a private subclass of MemoryError.
    kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    message = f"{kind}: {first_line}" if first_line else kind
    return fault_in(traceback.extract_tb(error.__traceback__), message)


def fault_in(stack: Sequence[traceback.FrameSummary], message: str) -> Fault:
    """A fault at the deepest line in the student's folder, and so not inside a library."""
    here = Path(__file__).parent
    folders = [Path(frame.filename).parent for frame in stack]
    start = folders.index(here) if here in folders else 0
    called = [folder for folder in folders[start:] if folder != here]
    if not called:
        return Fault(message, "", 0, "")
    frame = [each for each in stack if Path(each.filename).parent == called[0]][-1]
    return Fault(message, Path(frame.filename).name, frame.lineno or 0, frame.line or "")
