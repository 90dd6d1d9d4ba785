"""The child process's main loop: it answers requests from standard input until that closes."""

import os
import queue
import sys
import threading
import traceback
from pathlib import Path
from typing import IO, Any

from .calls import Call, make_call
from .faults import Fault, fault_in
from .functions import target_named, targets_in
from .loading import run_file
from .messages import READY, receive, send


class Server:
    """Each public method answers the request of the same name."""

    def __init__(self) -> None:
        self._names: dict[str, Any] = {}

    def load(self, path: str) -> dict[str, Any]:
        try:
            self._names, skipped = run_file(Path(path))
        except (SyntaxError, ValueError) as error:
            line = getattr(error, "lineno", None) or 0
            source = (getattr(error, "text", None) or "").strip()
            return {"invalid": Fault(error.args[0], Path(path).name, line, source)}
        functions = [target.describe() for target in targets_in(self._names)]
        return {"functions": functions, "skipped": skipped}

    def describe(self, name: str) -> object:
        target = target_named(self._names, name)
        return target and target.describe()

    def call(self, name: str, call: list[Any]) -> object:
        target = target_named(self._names, name)
        assert target is not None
        return make_call(target, Call(*call))


def serve() -> None:
    incoming, outgoing = _take_standard_streams()
    requests: queue.SimpleQueue[list[Any]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, outgoing, requests), daemon=True).start()
    outgoing.write(b"\n" + READY)
    outgoing.flush()
    server = Server()
    while True:
        method, *arguments = requests.get()
        send(outgoing, getattr(server, method)(*arguments))


def _listen(incoming: IO[bytes], outgoing: IO[bytes], requests: "queue.SimpleQueue[Any]") -> None:
    """Queue the requests. On "stop", report the line that is running and exit.

    This has its own thread, so that it works even if the student's code is in an infinite loop.
    """
    try:
        while (request := receive(incoming)) != ["stop"]:
            requests.put(request)
        frame = sys._current_frames()[threading.main_thread().ident or 0]
        place = fault_in(traceback.extract_stack(frame), "it was here when it was stopped")
        send(outgoing, {"stopped": place})
    finally:
        # Threads that the student's code has started must not keep the process alive.
        os._exit(0)


def _take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Reserve standard input and output for messages, and return them.

    The student's code gets the null device instead, so that its prints cannot corrupt a message.
    """
    incoming = os.fdopen(os.dup(0), "rb")
    outgoing = os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nowhere, descriptor)
    return incoming, outgoing
