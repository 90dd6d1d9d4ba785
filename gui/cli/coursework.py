"""The commands for students."""

import os
import re
import sys
from argparse import Namespace
from pathlib import Path

from linearlens.engine.common.atomic import write_file
from linearlens.engine.common.errors import LensError
from linearlens.engine.coursework.process import Limits, StudentFile
from linearlens.engine.coursework.report import Report, exit_status
from linearlens.engine.coursework.student_file import check_file
from linearlens.gui.cli.commands import print_lines
from linearlens.gui.cli.system_check import check_system

MOST_SECONDS = 3600
LEAST_MEGABYTES = 100
# For a console or a pipe that has only a legacy code page.
PLAIN_SIGNS = str.maketrans(
    {"−": "-", "Σ": "sum", "²": "^2", "½": "1/2", "×": "*", "’": "'", "θ": "theta"}
)


def check(arguments: Namespace) -> int:
    # The colon of a Windows drive is not followed by a bare name.
    named = re.fullmatch(r"(.{2,}):(\w+(?:\.\w+)?)", arguments.file)
    file, name = named.groups() if named else (arguments.file, None)
    reports: list[Report] = []
    with StudentFile(Path(file).expanduser(), arguments.python, _limits(arguments)) as student_file:
        for report in check_file(student_file, name, arguments.loss):
            _print(report, is_first=not reports)
            reports.append(report)
    return exit_status(reports)


def _limits(arguments: Namespace) -> Limits:
    given = {"seconds": arguments.time_limit, "megabytes": arguments.memory_limit}
    limits = Limits(**{name: value for name, value in given.items() if value is not None})
    if not 1 <= limits.seconds <= MOST_SECONDS:
        raise LensError(f"--time-limit is from 1 to {MOST_SECONDS:,} seconds.")
    if limits.megabytes < LEAST_MEGABYTES:
        raise LensError(f"--memory-limit is at least {LEAST_MEGABYTES} MB.")
    return limits


def _print(report: Report, is_first: bool) -> None:
    text = str(report) if is_first else f"\n{report}"
    is_unicode = sys.stdout.encoding.lower().startswith("utf")
    print_lines((text if is_unicode else text.translate(PLAIN_SIGNS)).splitlines())


def problems(arguments: Namespace) -> None:
    if arguments.out.suffix.lower() != ".pdf":
        raise LensError(f"Cannot write {arguments.out.name}: end its name with .pdf.")
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    check_system()
    from linearlens.gui.cli.application import application
    from linearlens.gui.coursework.sheet import sheet_pdf

    application()
    write_file(arguments.out, sheet_pdf(arguments.seed, arguments.count, arguments.answers))
