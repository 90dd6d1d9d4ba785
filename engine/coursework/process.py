"""Runs a student's file in a child process, where it may hang or crash without harm.

The parent process enforces the time and memory limits. That works alike on Linux, macOS and
Windows, whereas macOS ignores a process's own memory limit and Windows has no such call.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple, Self

import psutil

from linearlens.engine.common.atomic import protect_input
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.coursework import student_runner
from linearlens.engine.coursework.report import Stopped
from linearlens.engine.coursework.student_function import StudentFunction
from linearlens.engine.coursework.student_runner.calls import Call, Result
from linearlens.engine.coursework.student_runner.faults import Fault
from linearlens.engine.coursework.student_runner.functions import Description
from linearlens.engine.coursework.student_runner.loading import SkippedLine
from linearlens.engine.coursework.student_runner.messages import READY, receive, send
from linearlens.engine.coursework.student_runner.watched_loss import LossCall
from linearlens.engine.coursework.unsupported import invalid_syntax

# Extra seconds for starting Python and for the file's imports, as PyTorch's can be slow.
START_SECONDS = 20
POLL_SECONDS = 0.02
# Finding a process's children is slow, so it is done less often than measuring them.
CHILDREN_SECONDS = 0.2
# Seconds to wait for a stopped child to report its line. The wait is short at the memory limit,
# because memory keeps filling.
WAIT_AT_TIME_LIMIT = 2
WAIT_AT_MEMORY_LIMIT = 0.1


class Limits(NamedTuple):
    """The time that one call may take, and the memory of the process and its children."""

    seconds: int = 10
    megabytes: int = 2000


class StudentFile:
    """A student's file, loaded in a child process. Use it in a `with` block.

    `python` is the interpreter to run it with, if not the app's own. `progress` is called while
    waiting, so that the wait can be cancelled. After a call raises `Stopped`, the next call loads
    the file again in a new process.
    """

    def __init__(
        self,
        path: Path,
        python: str | None = None,
        limits: Limits | None = None,
        progress: Progress = silent,
    ) -> None:
        if not path.is_file():
            raise LensError(f"There is no file {path}.")
        if path.suffix.lower() != ".py":
            raise LensError(f"{path.name} is not a .py file. In a notebook, call check_loss.")
        protect_input(path)
        self.path = path.absolute()
        self.functions: list[StudentFunction] = []
        self.skipped: list[SkippedLine] = []
        self._new_child = partial(_Child, python, limits or Limits(), progress)
        self._child: _Child | None = None

    def __enter__(self) -> Self:
        try:
            self._load()
        except Stopped as stopped:
            raise LensError(f"{self.path.name} could not be run. {stopped}") from None
        return self

    def __exit__(self, *error: object) -> None:
        if self._child:
            self._child.end()
        self._child = None

    def function_named(self, name: str) -> StudentFunction | None:
        found = self._ask("describe", name)
        return self._function(found) if found else None

    def _load(self) -> "_Child":
        child = self._new_child()
        try:
            child.wait_until_ready()
            answer = child.ask(["load", str(self.path)], START_SECONDS)
            if "invalid" in answer:
                raise LensError(invalid_syntax(Fault(*answer["invalid"])))
        except BaseException:
            child.end()
            raise
        self.functions = [self._function(each) for each in answer["functions"]]
        self.skipped = [SkippedLine(Fault(*fault), names) for fault, names in answer["skipped"]]
        self._child = child
        return child

    def _ask(self, *request: object) -> Any:
        try:
            return (self._child or self._load()).ask(request)
        except Stopped:
            self.__exit__()
            raise

    def _function(self, description: list[Any]) -> StudentFunction:
        about = Description(*description)
        return StudentFunction(about, partial(self._call, about.name), self.path.stem)

    def _call(self, name: str, call: Call) -> Result:
        result = Result(*self._ask("call", name, call))
        return result._replace(
            fault=Fault(*result.fault) if result.fault else None,
            loss_calls=[LossCall(*each) for each in result.loss_calls],
        )


class _Child:
    """One process. A thread does the reading and writing, while the caller watches the limits."""

    def __init__(self, python: str | None, limits: Limits, progress: Progress) -> None:
        self._python = python or "Python"
        self._limits = limits
        self._progress = progress
        command = _command(python)
        self._errors = TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env=_environment(python),
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self._to_child = self._process.stdin
        self._from_child = self._process.stdout
        self._thread = ThreadPoolExecutor(1, "student code")
        self._family: list[psutil.Process] = []
        self._family_found_at = 0.0

    def wait_until_ready(self) -> None:
        def is_ready() -> bool:
            return any(line == READY for line in self._from_child)

        if not self._watch(is_ready, START_SECONDS + self._limits.seconds):
            self._errors.seek(0)
            lines = self._errors.read().decode(errors="replace").strip().splitlines()
            raise LensError(
                f"{self._python} did not start. It must be Python 3.10 or later, with NumPy. "
                f"{lines[-1] if lines else ''}".strip()
            )

    def ask(self, request: object, extra_seconds: int = 0) -> Any:
        def exchange() -> Any:
            send(self._to_child, request)
            return receive(self._from_child)

        try:
            return self._watch(exchange, self._limits.seconds + extra_seconds)
        except (EOFError, OSError):
            raise Stopped("The code ended Python abruptly.") from None

    def end(self) -> None:
        """End the process, and any that the student's code started."""
        self._find_family()
        for process in self._family:
            with suppress(psutil.Error):
                process.kill()
        self._process.kill()
        self._process.wait()
        self._thread.shutdown()
        for stream in (self._to_child, self._from_child, self._errors):
            with suppress(OSError):
                stream.close()

    def _watch(self, work: Callable[[], Any], seconds: int) -> Any:
        """Run `work` on the thread and return its result. Raise `Stopped` at either limit."""
        deadline = time.perf_counter() + seconds
        answer = self._thread.submit(work)
        while True:
            is_done = not wait([answer], POLL_SECONDS).not_done
            self._progress(0)
            if self._megabytes_used() > self._limits.megabytes:
                verdict = f"It was stopped for using over {self._limits.megabytes:,} MB of memory."
                raise Stopped(verdict, self._place(answer, WAIT_AT_MEMORY_LIMIT))
            if is_done:
                return answer.result()
            if time.perf_counter() > deadline:
                verdict = f"It did not finish in {seconds} s."
                raise Stopped(verdict, self._place(answer, WAIT_AT_TIME_LIMIT))

    def _place(self, answer: Future[Any], seconds: float) -> Fault | None:
        """Ask the process to stop, and to say which line it was on."""
        with suppress(OSError, EOFError):
            send(self._to_child, ["stop"])
            reply = answer.result(seconds)
            if isinstance(reply, dict) and "stopped" in reply:
                place = Fault(*reply["stopped"])
                return place if place.line else None
        return None

    def _megabytes_used(self) -> float:
        if time.perf_counter() > self._family_found_at + CHILDREN_SECONDS:
            self._find_family()
        used = 0
        for process in self._family:
            with suppress(psutil.Error):
                used += process.memory_info().rss
        return used / 1e6

    def _find_family(self) -> None:
        # Include descendants: on Windows, a virtual environment's python.exe is only a launcher.
        if self._process.poll() is None:
            with suppress(psutil.Error):
                parent = psutil.Process(self._process.pid)
                self._family = [parent, *parent.children(recursive=True)]
        self._family_found_at = time.perf_counter()


def _command(python: str | None) -> list[str]:
    script = str(Path(student_runner.__file__).with_name("start.py"))
    if python is None:
        # In the bundle, `sys.executable` is the app itself, which runs a script given after -P.
        return [sys.executable, "-P", script]
    path = Path(python).expanduser()
    places = path, path / "bin" / "python", path / "Scripts" / "python.exe", path / "python.exe"
    program = shutil.which(python) or next(filter(None, map(shutil.which, map(str, places))), None)
    if program is None:
        raise LensError(f"There is no Python at {python}. Name its program or its environment.")
    return [program, script]


def _environment(python: str | None) -> dict[str, str]:
    environment = os.environ | {"MPLBACKEND": "agg", "PYTHONUTF8": "1"}
    if python and getattr(sys, "frozen", False):
        # Otherwise the student's Python would load the bundle's libraries.
        environment["LD_LIBRARY_PATH"] = environment.get("LD_LIBRARY_PATH_ORIG", "")
    return environment
