"""A thread that stays alive between jobs."""

import threading
from collections.abc import Callable

# A thread that has had nothing to do for this long ends, which frees its working arrays.
IDLE_SECONDS = 5.0


class StandbyThread:
    """Runs one job at a time, and must be used from one other thread.

    Play asks for dozens of short jobs a second. A new thread for each would have to allocate the
    engine's per-thread working arrays every time.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        self._changed = threading.Condition()
        self._thread: threading.Thread | None = None
        self._job: Callable[[], object] | None = None
        self._is_serving = False
        self._is_closed = False

    def start(self, job: Callable[[], object]) -> None:
        """Begin a job, which must not raise. The previous job must have finished."""
        with self._changed:
            self._job = job
            self._changed.notify_all()
            if self._is_serving:
                return
            self._is_serving = True
        self._join()
        self._thread = threading.Thread(target=self._serve, name=self._name, daemon=True)
        self._thread.start()

    def wait(self) -> None:
        """Return once the job has finished and the thread holds no reference to it."""
        with self._changed:
            self._changed.wait_for(lambda: self._job is None)

    def close(self) -> None:
        """Let the job finish, and end the thread."""
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        self._join()

    def _join(self) -> None:
        if self._thread:
            self._thread.join()

    def _serve(self) -> None:
        while self._wait_for_job():
            assert self._job is not None
            try:
                self._job()
            finally:
                with self._changed:
                    self._job = None
                    self._changed.notify_all()

    def _wait_for_job(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._job or self._is_closed, IDLE_SECONDS)
            self._is_serving = self._job is not None
            return self._is_serving
