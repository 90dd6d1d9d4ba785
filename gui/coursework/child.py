"""Checks a student's file in another process, which may hang or crash without harm.

The child is this program again, as `check --report-to FILE`. That needs no fork, and works in a
frozen bundle, which has no Python to start and may have no standard output.
"""

import json
import os
import subprocess
import sys
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

from pydantic import TypeAdapter

from linearlens.engine.common.errors import USER_ERRORS, LensError, describe
from linearlens.engine.coursework.report import Fault, Report
from linearlens.engine.coursework.student_file import check_file

TIME_LIMIT = 10
# The child keeps its own time. This much later it is killed, in case it cannot.
GRACE = 20


class Child:
    """A check under way. `name` and `loss` are found from the file if they are not given."""

    def __init__(
        self, path: Path, name: str | None = None, loss: str | None = None, limit: int = TIME_LIMIT
    ) -> None:
        if not path.is_file():
            raise LensError(f"There is no file {path}.")
        if path.suffix.lower() != ".py":
            raise LensError(f"{path.name} is not a .py file. In a notebook, call check_loss.")
        self._path = path.absolute()
        self._deadline = time.perf_counter() + limit + GRACE
        self._folder = TemporaryDirectory(prefix="linearlens-", ignore_cleanup_errors=True)
        self._answer = Path(self._folder.name, "reports.json")
        # With -P, a student's own random.py cannot stand in for Python's.
        program = [] if getattr(sys, "frozen", False) else ["-P", "-m", "linearlens.gui"]
        target = f"{self._path}:{name}" if name else str(self._path)
        options = [f"--report-to={self._answer}", f"--time-limit={limit}"]
        options += [f"--loss={loss}"] if loss else []
        self._process = subprocess.Popen(
            [sys.executable, *program, "check", target, *options],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"MPLBACKEND": "agg", "PYTHONUTF8": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    @property
    def is_done(self) -> bool:
        return self._process.poll() is not None or time.perf_counter() > self._deadline

    def reports(self) -> list[Report]:
        """Waits for them. A file that cannot be checked raises `LensError`."""
        try:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(self._deadline - time.perf_counter())
            answer = json.loads(self._answer.read_bytes())
        except (OSError, ValueError):
            how = "did not finish" if self._process.poll() is None else "ended Python abruptly"
            return [Report(self._path.name, False, f"The code {how}.")]
        finally:
            self.stop()
        if isinstance(answer, str):
            raise LensError(answer)
        return TypeAdapter(list[Report]).validate_python(answer)

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._folder.cleanup()


def answer(path: Path, name: str | None, loss: str | None, limit: int, to: Path) -> NoReturn:
    """The child's side. It writes the reports, or else why there are none."""
    reports: list[Report] = []

    def finish(error: str = "") -> NoReturn:
        to.write_text(json.dumps(error or [asdict(report) for report in reports]))
        # Whatever the student's code has started must not keep the process alive.
        os._exit(0)

    def give_up() -> None:
        stack = traceback.extract_stack(sys._current_frames()[threading.main_thread().ident or 0])
        own = [frame for frame in stack if frame.filename == str(path)]
        fault = Fault.at(own[-1], "it was here when the time ran out") if own else None
        title = own[0].name if own and own[0].name.isidentifier() else path.name
        reports.append(Report(title, False, f"It did not finish in {limit} s.", fault=fault))
        finish()

    timer = threading.Timer(limit, give_up)
    timer.daemon = True
    timer.start()
    try:
        for report in check_file(path, name, loss):
            reports.append(report)
    except USER_ERRORS as error:
        finish(describe(error))
    finish()
