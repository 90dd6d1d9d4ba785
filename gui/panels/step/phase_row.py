"""The five phases in a row, each a button."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter

from linearlens.gui.painting.canvas import CENTRE, draw_box, draw_focus, draw_text
from linearlens.gui.session.phases import PHASES
from linearlens.gui.session.selection import Phase
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.keys import arrow_of
from linearlens.gui.widgets.pointer import Interactive, Target

TIPS: dict[Phase, str] = {
    "batch": "Draw the next examples from this epoch’s shuffle.",
    "scores": "Give each example a score for each class.",
    "loss": "The loss function turns the scores into one number that says how wrong they are.",
    "gradient": "Find the derivative of the loss with respect to each weight.",
    "update": "Subtract the learning rate times the gradient from each weight.",
}
# Buttons wider than this, in pixels at scale 1, also show the phase's number.
NUMBERED_FROM = 84


class PhaseRow(Interactive):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__("Phases of a step", Qt.FocusPolicy.TabFocus)
        self._phase: Phase | None = None

    def show_phase(self, phase: Phase | None) -> None:
        if phase != self._phase:
            self._phase = phase
            self.update()

    def place_of(self, phase: Phase) -> QRectF:
        gap = self.look.px(3)
        slot = (self.width() + gap) / len(PHASES)
        return QRectF(PHASES.index(phase) * slot, 0, slot - gap, self.height())

    def sizeHint(self) -> QSize:
        return QSize(0, self.look.px(23))

    def paint(self, painter: QPainter, look: Look) -> None:
        theme = look.theme
        current = PHASES.index(self._phase or PHASES[0])
        for index, phase in enumerate(PHASES):
            place = self.place_of(phase)
            lit = phase == self._phase
            fill = theme.selected
            ink = theme.accent
            if lit or index > current:
                fill, ink = (theme.accent, theme.on_accent) if lit else (theme.inset, theme.muted)
            draw_box(painter, place, fill, look.px(6))
            is_numbered = place.width() > look.px(NUMBERED_FROM)
            text = f"{index + 1}  {phase.title()}" if is_numbered else phase.title()
            draw_text(painter, look, place, text, ink, "small", CENTRE, bold=index == current)
        draw_focus(painter, look, self)

    def target_at(self, point: QPointF) -> Target:
        phase = PHASES[max(0, min(len(PHASES) - 1, int(point.x() / self.width() * len(PHASES))))]
        return Target(TIPS[phase], partial(self.chosen.emit, phase))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        move, _ = arrow_of(event) or (0, 0)
        if move:
            self.chosen.emit(PHASES[(PHASES.index(self._phase or PHASES[0]) + move) % len(PHASES)])
        else:
            super().keyPressEvent(event)
