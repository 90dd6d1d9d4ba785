"""The commands for students: `check` and `problems`."""

import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from linearlens.engine.common.atomic import check_target, write_file
from linearlens.engine.common.errors import LensError
from linearlens.engine.coursework.process import Limits, StudentFile
from linearlens.engine.coursework.report import Report, exit_status
from linearlens.engine.coursework.student_file import check_file, losses_in, train_from_file
from linearlens.engine.coursework.student_training import USUAL_STEPS, Training
from linearlens.engine.run import Run
from linearlens.engine.settings import Settings
from linearlens.engine.student_runs import add_training
from linearlens.gui.cli.commands import given_settings, load, print_lines, shown_progress
from linearlens.gui.cli.system_check import check_system

MOST_SECONDS = 3600
LEAST_MEGABYTES = 100
# Plain stand-ins for signs, for a console or a pipe that has only a legacy code page.
PLAIN_SIGNS = str.maketrans(
    {"−": "-", "Σ": "sum", "²": "^2", "½": "1/2", "×": "*", "’": "'", "θ": "theta"}
)


def check(arguments: Namespace) -> int:
    # Split FILE:FUNCTION. The file needs two characters, so that a Windows drive does not match.
    named = re.fullmatch(r"(.{2,}):(\w+(?:\.\w+)?)", arguments.file)
    file, name = named.groups() if named else (arguments.file, None)
    if not arguments.train and (arguments.save or arguments.steps or arguments.epochs):
        raise LensError("--save, --steps and --epochs need --train.")
    if arguments.save:
        check_target(arguments.save, "lens")
    reports: list[Report] = []
    with StudentFile(Path(file).expanduser(), arguments.python, _limits(arguments)) as student_file:
        if arguments.train:
            found = _train(student_file, name, arguments)
        else:
            found = check_file(student_file, name, arguments.loss)
        for report in found:
            _print(report, is_first=not reports)
            reports.append(report)
    return exit_status(reports)


def _train(file: StudentFile, name: str | None, arguments: Namespace) -> Iterator[Report]:
    """Train with each loss in turn, all on one run."""
    functions = losses_in(file, name, arguments.loss)
    given = given_settings(arguments)
    given.pop("loss", None)
    settings = Settings(**given)
    data = load(arguments)
    with shown_progress("Preparing") as progress:
        run = Run(data, settings, progress)
    steps = USUAL_STEPS if arguments.steps is None else arguments.steps
    if arguments.epochs is not None:
        steps = run.steps_toward_epoch(arguments.epochs)
    for function in functions:
        with shown_progress(f"Training with {function.name}") as progress:
            result = train_from_file(file, function, arguments.loss, run.moment(), steps, progress)
        if isinstance(result, Training):
            report = add_training(run, result)
            result = replace(report, remarks=[*report.remarks, _accuracies(run)])
        yield result
    if arguments.save:
        run.save(arguments.save)


def _accuracies(run: Run) -> str:
    """A sentence that compares the accuracy of the student's branch with the reference's."""
    reference = run.moment().others[-1].path[-1]
    own, right = (each.val or each.train for each in run.measure_states([run.state, reference]))
    split = "Validation" if len(run.data.val) else "Training"
    return (
        f"{split} accuracy is {own.accuracy:.1%} at step {run.iteration:,}. The reference has "
        f"{right.accuracy:.1%} at step {reference.iteration:,}."
    )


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
    from linearlens.engine.coursework.topics import ARITHMETIC, TOPICS

    topics = ARITHMETIC if arguments.topics is None else arguments.topics.replace(",", " ").split()
    if topics == ["all"]:
        topics = list(TOPICS)
    count = max(len(topics), len(ARITHMETIC)) if arguments.count is None else arguments.count
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    check_system()
    from linearlens.gui.cli.application import application
    from linearlens.gui.coursework.sheet import sheet_pdf

    application()
    write_file(arguments.out, sheet_pdf(arguments.seed, count, arguments.answers, topics))
