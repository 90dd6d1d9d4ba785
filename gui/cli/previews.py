"""The process that draws the presenter view's previews, in a window that is never on screen."""

import json
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, Qt

from linearlens.engine.common.atomic import write_file
from linearlens.engine.common.errors import USER_ERRORS
from linearlens.engine.data import load_dataset
from linearlens.engine.run import Run
from linearlens.gui.cli.application import application
from linearlens.gui.export.pictures import image_of, png_bytes
from linearlens.gui.lessons.reading import open_lesson
from linearlens.gui.window.main_window import MainWindow

# A page is laid out at the projector's size, and then shrunk to this width in pixels.
WIDTH = 960

_open_once = lru_cache(maxsize=1)(open_lesson)


def serve() -> int:
    """Draw a preview for each line of JSON on the standard input, until the input closes.

    An empty line on the standard output tells the app that a request is finished.
    """
    app = application()
    window = MainWindow(Run(load_dataset("worked-svm")), remembers=False)
    window.player.animates = False
    window.presenter.start(full_screen=False)
    window.show()
    # Open the streams by number, since a program with no console has no `sys.stdin`.
    with open(0, "rb") as requests, open(1, "wb", buffering=0) as answers:
        for line in requests:
            with suppress(*USER_ERRORS):
                _draw(window, json.loads(line))
            answers.write(b"\n")
            app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    window.close()
    return 0


def _draw(window: MainWindow, request: dict[str, Any]) -> None:
    player = window.player
    window.setFixedSize(*request["size"])
    window.appearance.set_theme(request["theme"])
    window.preferences.larger_data = request["larger_data"]
    last = window.detour.way_back
    player.play(_open_once(request["lesson"]), request["scene"], request["page"])
    player.shows_answer = request["shows_answer"]
    window.session.settle(timeout=None)
    # If the scene could not be staged, the previous page is still on show, so write no picture.
    if window.detour.way_back is not last:
        window.audience.notices.dismiss()
        image = image_of(window.audience)
        preview = image.scaledToWidth(WIDTH, Qt.TransformationMode.SmoothTransformation)
        write_file(Path(request["picture"]), png_bytes(preview))


if __name__ == "__main__":
    sys.exit(serve())
