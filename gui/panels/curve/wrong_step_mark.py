"""Marks on the curve the first wrong step of a student's code."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.timeline.moment import BranchView
from linearlens.engine.training.state import recorded_state
from linearlens.gui.painting.canvas import CENTRE, draw_box, draw_segment, draw_text, outline
from linearlens.gui.panels.curve.time_axis import TimeAxis
from linearlens.gui.panels.shared.wrong_step import (
    draw_wrong_mark,
    first_wrong_step,
    wrong_step_target,
)
from linearlens.gui.plots.plot import Plot
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.pointer import Target


class WrongStepMark:
    """A vertical line with a clickable label. `flag` is the label's rectangle, as last painted."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._branch: BranchView | None = None
        self.flag = QRectF()

    def paint(self, painter: QPainter, look: Look, plot: Plot, time: TimeAxis) -> None:
        moment = self._session.moment
        # A recorded branch shows only its own mark, since another branch's would be mistaken for
        # it.
        shown = [moment.branch] if moment.branch.recording else moment.others
        branch = next((each for each in shown if first_wrong_step(each)), None)
        self._branch = branch
        self.flag = QRectF()
        step = first_wrong_step(branch) if branch else None
        state = recorded_state(branch.changes[0], step - 1) if branch and step else None
        if state is None:
            return
        area = plot.area
        x = time.pixel(time.time_of(state))
        if not area.left() <= x <= area.right():
            return
        bad = look.theme.bad
        line = look.pen(bad, 1.2, (2, 3))
        draw_segment(painter, QPointF(x, area.top()), QPointF(x, area.bottom()), line)
        text = f"first wrong step: {step:,}"
        height = look.line_height("small") + look.px(6)
        width = look.text_width(text, "small", bold=True) + height + look.px(8)
        left = x if x + width < area.right() else x - width
        self.flag = QRectF(left, area.bottom() - height - look.px(6), width, height)
        draw_box(painter, self.flag, look.theme.surface, look.px(4))
        outline(painter, look, self.flag, bad, 1, look.px(4))
        draw_wrong_mark(painter, look, QPointF(left + height / 2, self.flag.center().y()))
        words = self.flag.adjusted(height - look.px(6), 0, 0, 0)
        draw_text(painter, look, words, text, bad, "small", CENTRE, bold=True)

    def target_at(self, point: QPointF) -> Target | None:
        if self._branch and self.flag.contains(point):
            return wrong_step_target(self._session, self._branch)
        return None
