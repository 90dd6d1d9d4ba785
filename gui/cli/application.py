"""What the process needs before any widget is made."""

import ctypes
import gc
import os
import sys
from functools import cache
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QTimer, QUrl, Signal
from PySide6.QtGui import QFileOpenEvent, QFontDatabase, QIcon
from PySide6.QtWidgets import QApplication

from linearlens.engine.kernels.blas import keep_to_one_thread
from linearlens.gui.theme.look import Look
from linearlens.gui.theme.style import ICONS, load_fonts

NAME = "Linear Lens"
# Python's default lets a busy thread keep a key press waiting for 5 ms at every call into Qt.
# Windows counts this wait in whole milliseconds, and less than one would be no wait at all.
SWITCH_SECONDS = 0.001 if sys.platform == "win32" else 0.0005
COLLECTION_MS = 2000


class Application(QApplication):
    # A Mac sends a double-clicked or dropped file as an event, not as an argument.
    file_sent = Signal(QUrl)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_sent.emit(event.url())
            return True
        return super().event(event)


@cache
def application() -> QApplication:
    """The one application, made ready on the first call."""
    # Cocoa would send each argument as a file to open, unless Qt knows it for an argument.
    arguments = sys.orig_argv if sys.platform == "darwin" else ["linearlens"]
    app = QApplication.instance() or Application(arguments)
    assert isinstance(app, QApplication)
    app.setApplicationName("linearlens")
    app.setApplicationDisplayName(NAME)
    app.setWindowIcon(QIcon(str(ICONS / "app.svg")))
    _suit_windows(app)
    app.setStyle("Fusion")
    load_fonts()
    app.setFont(Look().font())
    pg.setConfigOptions(imageAxisOrder="row-major")
    sys.setswitchinterval(SWITCH_SECONDS)
    # One thread trains as fast as two, and leaves the window a core.
    keep_to_one_thread()
    # Modules last as long as the process. Going through them again would drop frames.
    gc.freeze()
    # A collection on the worker's thread could destroy a widget there, which crashes Qt.
    gc.disable()
    collector = QTimer(app, interval=COLLECTION_MS)
    collector.timeout.connect(_collect_garbage)
    collector.start()
    return app


def _collect_garbage() -> None:
    """Collect as many generations as Python would have by now."""
    pairs = zip(gc.get_count(), gc.get_threshold(), strict=True)
    is_due = [count > threshold for count, threshold in pairs]
    if generations := [*is_due, False].index(False):
        gc.collect(generations - 1)


def _suit_windows(app: QApplication) -> None:
    if sys.platform == "win32":
        # Otherwise every wait, such as one for Python's lock, is rounded up to 15.6 ms.
        ctypes.windll.winmm.timeBeginPeriod(1)
        if app.platformName() == "offscreen":
            # Offscreen, Qt looks only where it is told, and passes over the Chinese collections.
            fonts = os.environ.setdefault(
                "QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts"))
            )
            for path in Path(fonts).glob("*.ttc"):
                QFontDatabase.addApplicationFont(str(path))
