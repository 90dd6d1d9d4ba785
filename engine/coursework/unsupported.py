"""Recognises errors that come from the student's environment, not from mistakes in their code.

Code that was written for Python 2, an older NumPy or a missing package may be perfectly right.
"""

import re
from collections.abc import Sequence

from linearlens.engine.coursework.student_runner.faults import Fault
from linearlens.engine.coursework.student_runner.loading import SkippedLine

NAME_YOUR_PYTHON = "Name a Python that has it, with --python or the Python button in Check my code"
# A pattern for each kind of line that only Python 2 accepts, and its modern form.
PYTHON_2_SYNTAX = {
    r"\bprint\s+[^\s(=]": "print is now a function, so it needs parentheses",
    r"\bexec\s+[^\s(=]": "exec is now a function, so it needs parentheses",
    r"^except\s+[\w.]+\s*,\s*\w+\s*:": "write except … as … in place of the comma",
    r"\braise\s+\w+\s*,": "the exception now takes its message in parentheses",
    r"<>": "write != in place of <>",
    r"`.+`": "write repr(…) in place of the backquotes",
    r"\b\d+L\b": "a whole number no longer ends in L",
    r"\blambda\s*\(": "a lambda can no longer unpack a tuple",
}
# A pattern for each error message that is not the student's mistake, and its real cause.
OUTSIDE_CAUSES = {
    r"ModuleNotFoundError: No module named '([\w.]+)'": (
        rf"it needs the package \1, which is not installed here. {NAME_YOUR_PYTHON}"
    ),
    r"`(np\.\w+)` was removed": r"it uses \1, which was removed in NumPy 2",
    r"module 'numpy' has no attribute '(bool|float|int|object|str|long|asscalar|product|cumproduct"
    r"|alltrue|sometrue|rank|row_stack|in1d|trapz)'": (
        r"it uses np.\1, which was removed from NumPy"
    ),
    r"numpy boolean (subtract|negative)": (
        "it applies a minus sign to an array of booleans, which was removed from NumPy"
    ),
    r"only 0-dimensional arrays can be converted": (
        "it uses an array of one element as a number, which was removed from NumPy. Use .item()"
    ),
    r"NameError: name '(xrange|reduce|unicode|long|raw_input|basestring|cmp)'": (
        r"it uses \1, which only Python 2 has"
    ),
    r"has no attribute '(iteritems|itervalues|iterkeys|has_key)'": (
        r"it uses \1, which only Python 2 has"
    ),
    r"'(map|zip|filter|dict_keys|dict_values|dict_items)' object is not subscriptable": (
        r"it indexes a \1 object, which was a list only in Python 2"
    ),
    r"(?i)not compiled with CUDA|no NVIDIA driver|no CUDA GPUs|on the same device": (
        "it moves tensors to a GPU, and checks use the CPU. Take the device from the arguments"
    ),
}


def invalid_syntax(fault: Fault) -> str:
    """Why a file cannot be read, in one line."""
    place = f"{fault.file}, line {fault.line}" if fault.line else fault.file
    fixes = [fix for pattern, fix in PYTHON_2_SYNTAX.items() if re.search(pattern, fault.source)]
    if "tabs and spaces" in fault.message:
        fixes.append("tabs and spaces can no longer be mixed")
    if fixes:
        return f"{place}: Python 2 syntax is not supported: {fixes[0]}."
    return f"{place}: this is not valid Python 3: {fault.message}"


def outside_cause(fault: Fault, skipped: Sequence[SkippedLine] = ()) -> str | None:
    """Why the error is not a mistake in the function, or None if it may be one."""
    for pattern, cause in OUTSIDE_CAUSES.items():
        if found := re.search(pattern, fault.message):
            return found.expand(cause)
    missing = re.match(r"NameError: name '(\w+)'", fault.message)
    for line in skipped:
        # Without PyTorch a function is given NumPy's arrays, and may fail in any way.
        lacks_torch = "No module named 'torch'" in line.fault.message
        if lacks_torch or (missing and {missing[1], "*"} & set(line.names)):
            return outside_cause(line.fault) or (
                f"it needs line {line.fault.line}, which could not run ({line.fault.message})"
            )
    return None
