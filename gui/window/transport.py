"""The bar that drives the run: its buttons, its speed and its headline figures."""

from bisect import bisect_left
from collections.abc import Mapping

from PySide6.QtCore import QRect
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from linearlens.gui.session.session import Session
from linearlens.gui.session.worker import FLAT_OUT
from linearlens.gui.theme.look import GAP, look_of
from linearlens.gui.widgets.actions import action_button, text_button
from linearlens.gui.widgets.controls import Slider, label
from linearlens.gui.widgets.layouts import Stretch, extend, hbox, vbox
from linearlens.gui.window.readout import Readout

SPEEDS = (0.5, 1, 2, 5, 10, 20, 30, 60, 120, 250, 500, 1000, FLAT_OUT)
FIGURES_WIDTH = 410
LINKS = {"worked": "Worked example", "gallery": "Lessons", "present": "Present"}


def change_speed(session: Session, notches: int) -> None:
    session.set_speed(
        SPEEDS[max(0, min(len(SPEEDS) - 1, bisect_left(SPEEDS, session.speed) + notches))]
    )


class Transport(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.setProperty("kind", "bar")
        self.buttons = {
            name: action_button(actions[name], name, "primary" if name == "play" else "plain")
            for name in ("reset", "back", "play", "step", "epoch", "phase")
        }
        tip = "How many steps are taken each second. It changes nothing about the result."
        self.speed = Slider("Speed", tip, len(SPEEDS) - 1)
        self.speed.valueChanged.connect(lambda notch: session.set_speed(SPEEDS[notch]))
        self._speed_text = label(kind="small")
        speed = vbox(self._speed_text, self.speed)
        speed.setSpacing(0)
        self.readout = Readout(session)
        policy = self.readout.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.readout.setSizePolicy(policy)
        self.links = {name: text_button(actions[name], text) for name, text in LINKS.items()}
        self._row = hbox(*self.buttons.values(), GAP, speed, 2 * GAP, on=self)
        extend(self._row, Stretch(self.readout), *self.links.values())
        session.frame.connect(self._draw)

    def spare_space(self) -> QRect:
        """The area right of the readout. It may be covered, as its buttons are in the menus too."""
        px = look_of(self).px
        left = self.readout.x() + px(FIGURES_WIDTH) + self.readout.extra_width
        return self.rect().adjusted(left, 1, -px(GAP) + 1, -px(3))

    def restyle(self) -> None:
        px = look_of(self).px
        self._row.setContentsMargins(px(GAP), px(3), px(GAP), px(5))
        self._row.setSpacing(px(4))
        self.speed.setFixedWidth(px(108))
        for name, each in self.buttons.items():
            each.setFixedSize(px(50 if name == "play" else 32), px(32))

    def _draw(self) -> None:
        speed = self._session.speed
        self.speed.show_value(bisect_left(SPEEDS, speed))
        words = {0.5: "a step every 2 s", 1: "1 step a second", FLAT_OUT: "full speed"}
        self._speed_text.setText(words.get(speed) or f"{speed:,.0f} steps a second")
