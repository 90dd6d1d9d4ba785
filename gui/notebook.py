"""`draw` and `show`: a run from a script or a notebook, as a picture or in the window.

Both start another process on a copy of the run. So the caller needs no event loop, and its own Qt
and threads are untouched. It can also use both, though one process cannot run Qt both off screen
and on screen.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

import numpy as np
from pydantic_core import to_jsonable_python

from linearlens.engine import storage
from linearlens.engine.common import checks
from linearlens.engine.common.atomic import write_file
from linearlens.engine.common.errors import LensError
from linearlens.engine.run import Run

PANEL_SIZE = (900, 600)
WINDOW_SIZE = (1600, 900)
COPY = "run.lens"
POLL_SECONDS = 0.02


class Picture:
    """A picture of a run, as it was when `draw` was called. A notebook displays it inline."""

    def __init__(self, run: storage.Snapshot, view: dict[str, Any], flags: list[str]) -> None:
        self._run = run
        self._view = view
        self._flags = flags
        self._png = self._render("picture.png")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture to a file.

        Args:
            path: It ends in .png, .svg or .pdf, or in .gif for an animation of the run up to this
                step.

        Example:
            >>> from linearlens.engine import load_dataset
            >>> draw(Run(load_dataset("blobs")), "plane").save("plane.svg")
        """
        if not isinstance(path, str | os.PathLike):
            raise LensError(f"path must be a file's name, not {path!r}.")
        path = Path(path).expanduser()
        write_file(path, self._png if path.suffix.lower() == ".png" else self._render(path.name))

    def _repr_png_(self) -> bytes:
        return self._png

    def __repr__(self) -> str:
        return f"<Picture {' '.join(self._flags).replace('--', '')}>"

    def _render(self, name: str) -> bytes:
        with _copy_of(self._run, self._view) as (copy, errors):
            out = copy.with_name(name)
            if _start(["render", copy, *self._flags, "--out", out], errors).wait():
                raise _failure(errors)
            return out.read_bytes()


def draw(
    run: Run,
    panel: str | None = None,
    *,
    size: tuple[int, int] | None = None,
    theme: str = "light",
    **options: Any,
) -> Picture:
    """Make a picture of one panel or of the whole window. It needs no display.

    Args:
        run: The run to draw, at its current step.
        panel: A panel's ID, or None for the whole window.
        size: The width and the height, in pixels.
        theme: "light", "dark" or "projector".
        **options: Any of the panel's options.

    Example:
        >>> from linearlens.engine import load_dataset
        >>> picture = draw(Run(load_dataset("blobs")), "curve", size=(600, 400), theme="dark")
    """
    snapshot = checks.instance(run, "run", Run).snapshot()
    if options and panel is None:
        raise LensError(f"Name the panel whose option {next(iter(options))} is.")
    width, height = checks.items(size or (PANEL_SIZE if panel else WINDOW_SIZE), "size", 2)
    flags = [f"--step={run.iteration}", f"--size={width}x{height}", f"--theme={theme}"]
    view = {"options": {panel: to_jsonable_python(options, fallback=_plain)}} if options else {}
    return Picture(snapshot, view, flags if panel is None else [f"--panel={panel}", *flags])


def show(run: Run, wait: bool | None = None) -> None:
    """Open the window on a copy of the run.

    Args:
        run: The run to show. What is done in the window does not change it.
        wait: Whether to return only once the window is closed. By default a script waits, and a
            notebook or an interactive prompt does not.

    Example:
        >>> from linearlens.engine import load_dataset
        >>> show(Run(load_dataset("blobs")), wait=False)  # doctest: +SKIP
    """
    with _copy_of(checks.instance(run, "run", Run).snapshot(), {}) as (copy, errors):
        opened = copy.with_name("opened")
        window = _start([copy, "--copy-opened", opened], errors)
        while not opened.exists():
            if window.poll() is not None:
                raise _failure(errors)
            time.sleep(POLL_SECONDS)
    if wait is None:
        # Only an interactive session has a prompt string.
        wait = not hasattr(sys, "ps1")
    if wait:
        window.wait()
    else:
        # Reap the process when it ends, so that it does not stay as a zombie.
        threading.Thread(target=window.wait, daemon=True).start()


@contextmanager
def _copy_of(run: storage.Snapshot, view: dict[str, Any]) -> Iterator[tuple[Path, IO[bytes]]]:
    """Save a temporary copy of the run, and open a file for the child process's errors."""
    with TemporaryDirectory(prefix="linearlens-") as folder, TemporaryFile() as errors:
        storage.write(Path(folder, COPY), run, view)
        yield Path(folder, COPY), errors


def _start(arguments: list[str | Path], errors: IO[bytes]) -> subprocess.Popen[bytes]:
    # Use a new process session, so that interrupting or restarting a kernel leaves the window open.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "linearlens.gui", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=errors,
        env=os.environ | {"PYTHONUTF8": "1"},
        start_new_session=True,
    )


def _failure(errors: IO[bytes]) -> LensError:
    """The error that the child process printed, to raise in this one."""
    errors.seek(0)
    text = errors.read().decode(errors="replace").rpartition("linearlens: ")[2].strip()
    return LensError(text.removeprefix(f"{COPY} is damaged: ") or "Linear Lens ended unexpectedly.")


def _plain(value: Any) -> Any:
    """Convert NumPy's numbers and arrays to Python's numbers and lists."""
    return np.asarray(value).tolist()
