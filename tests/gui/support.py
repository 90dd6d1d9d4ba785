"""Shows one panel on its own, or the whole window, over a real session."""

from functools import cache

from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QVBoxLayout, QWidget

from linearlens.engine.data import load_dataset
from linearlens.engine.run import Run
from linearlens.engine.settings import Settings
from linearlens.gui.cli.application import application
from linearlens.gui.panels import panel_class
from linearlens.gui.panels.scores.painting import written_sums
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import THEMES, Look
from linearlens.gui.theme.style import apply_look
from linearlens.gui.window.main_window import MainWindow

dataset = cache(load_dataset)
# Sizes and looks in which every panel must be legible, besides its least size.
ROOMS = [
    ((495, 520), Look(THEMES["projector"], 1.39, presenting=True)),
    ((1000, 620), Look(THEMES["dark"])),
]


class Stand(QWidget):
    """`data` is a name, a path or a dataset. `notices` gathers what the session tells the user."""

    def __init__(
        self,
        panel_id,
        data="fashion",
        steps=0,
        size=(640, 400),
        look=None,
        options=None,
        **settings,
    ):
        application()
        super().__init__()
        run = Run(dataset(data) if isinstance(data, str) else data, Settings(**settings))
        run.step(steps)
        self.session = Session(run, self)
        self.notices = []
        self.session.noticed.connect(self.notices.append)
        self.panel = panel_class(panel_id)(self.session)
        self.panel.set_options(**options or {})
        QVBoxLayout(self).addWidget(self.panel)
        self.layout().setContentsMargins(0, 0, 0, 0)
        apply_look(self, look or Look())
        self.setFixedSize(*size)
        self.show()
        self.session.settle()

    def photograph(self, path):
        self.session.settle()
        self.grab().save(str(path))

    def closeEvent(self, event):
        self.session.close()


def open_window(data="fashion", size=(1280, 720), remembers=False, **settings):
    """The real main window, shown and settled. `notices` gathers what it tells the user."""
    application()
    run = Run(dataset(data) if isinstance(data, str) else data, Settings(**settings))
    window = MainWindow(run, remembers=remembers)
    window.notices = []
    window.session.noticed.connect(window.notices.append)
    window.resize(*size)
    window.show()
    window.activateWindow()
    window.session.settle()
    return window


def walk(window, lesson):
    """Yields (scene, reveal), from (1, 0), at each press of Page Down, without its animation.

    It stops before any scenes that the lesson includes, which are walked in their own lessons.
    """
    player = window.player
    player.animates = False
    player.open(lesson)
    while True:
        window.session.settle()
        yield player.scene_number + 1, player.page_number
        following = player.place_beside(1)
        if following is None or player.lesson.scene[following[0]].section:
            return
        player.next()


def hit(window, *keys):
    """Press keys such as "Ctrl+Z" wherever the focus is, and wait for each to take effect."""
    for key in keys:
        combination = QKeySequence(key)[0]
        target = QApplication.focusWidget() or window
        QTest.keyClick(target, combination.key(), combination.keyboardModifiers())
        if not window.session.playing:
            window.session.settle()


def sum_text(panel):
    """The score table's written-out sum, with formulas as their source."""
    sums = written_sums(panel.table.cells.sheet, panel.table.places)
    return "\n".join(each.text for each, _ in sums)
