"""The run's timeline: scrub it, see where things changed, and move between its branches."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QKeyEvent, QPainter
from PySide6.QtWidgets import QMenu, QWidget

from linearlens.engine.explain.wording import change_text
from linearlens.engine.training.state import Change
from linearlens.gui.painting.canvas import CENTRE, RIGHT, draw_box, draw_note, draw_polygon
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.shared.wrong_step import (
    draw_wrong_mark,
    first_wrong_step,
    wrong_step_target,
)
from linearlens.gui.plots.marks import draw_dots
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import Look, faded, look_of
from linearlens.gui.widgets.actions import action_button
from linearlens.gui.widgets.controls import IconButton, explain, refilled
from linearlens.gui.widgets.keys import local_key_name
from linearlens.gui.widgets.layouts import Stretch, hbox
from linearlens.gui.widgets.pointer import Interactive, Target

EMPTY = "Every step lands on this timeline. Drag along it to go back."
FIRST_HINT = (
    "New here? Press Space to train, then drag along this timeline to rewind. "
    f"{local_key_name('F1')} lists the keys."
)


# The marks' corners: a diamond for edited weights, and a triangle for changed settings.
EDITED = ((0, -9), (4, -5), (0, -1), (-4, -5))
CHANGED = ((-4, -9), (4, -9), (0, -2))


class Scrubber(Interactive):
    """The timeline's slider, with a mark at each change. A click near a mark snaps to it."""

    def __init__(self, session: Session) -> None:
        super().__init__("Timeline", Qt.FocusPolicy.TabFocus)
        self.session = session
        self._drawn = Watch()
        self.hint = EMPTY
        self.set_background("page")
        explain(self, "Timeline", EMPTY)
        session.frame.connect(self._draw)

    def sizeHint(self) -> QSize:
        return QSize(0, self.look.px(24))

    def set_hint(self, hint: str) -> None:
        if hint != self.hint:
            self.hint = hint
            self.update()

    def x_of(self, iteration: int) -> float:
        rail = self._rail(self.look)
        return rail.left() + rail.width() * iteration / max(1, self.session.moment.length)

    def paint(self, painter: QPainter, look: Look) -> None:
        moment = self.session.moment
        theme = look.theme
        rail = self._rail(look)
        if not moment.length:
            draw_note(painter, look, QRectF(self.rect()), self.hint, CENTRE)
            return
        now = self.x_of(moment.iteration)
        middle = rail.center().y()
        draw_box(painter, rail, faded(theme.axis, 0.45), rail.height() / 2)
        past = QRectF(rail.topLeft(), QPointF(now, rail.bottom()))
        draw_box(painter, past, theme.accent, rail.height() / 2)
        for x, (_, change) in self._marks().items():
            shape, colour = (EDITED, theme.violet) if change.edited else (CHANGED, theme.warm)
            corners = (QPointF(x, middle) + QPointF(*at) * look.scale for at in shape)
            draw_polygon(painter, corners, colour, look.pen(theme.page))
        if (wrong_x := self._wrong_step_x()) is not None:
            draw_wrong_mark(painter, look, QPointF(wrong_x, middle - look.px(6)))
        ring = look.pen(theme.ink if self.hasFocus() else theme.accent, 2)
        draw_dots(painter, np.array([[now, middle]]), look.px(5), theme.surface, ring)
        length = f"{self.session.readout_moment.length:,}"
        draw_note(painter, look, QRectF(self.rect()), length, RIGHT)

    def target_at(self, point: QPointF) -> Target | None:
        if not self.session.moment.length:
            return None
        branch = self.session.moment.branch
        wrong_x = self._wrong_step_x()
        is_above_rail = point.y() < self._rail(self.look).top()
        if wrong_x is not None and is_above_rail and abs(wrong_x - point.x()) <= self.look.px(6):
            return wrong_step_target(self.session, branch)
        mark = self._mark_near(point.x())
        seek = self.session.seek
        step = mark[1].iteration if mark else self._iteration_at(point.x())
        tip = f"Step {step:,}: {change_text(*mark)}" if mark else f"Step {step:,}"
        if (recording := branch.recording) and step % recording.every:
            tip += f": the weights are those of step {recording.snapshot_step(step):,}"
        return Target(tip, partial(seek, step), lambda to: seek(self._iteration_at(to.x())))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        direction = {int(Qt.Key.Key_Up): 1, int(Qt.Key.Key_Down): -1}.get(event.key())
        if direction is None:
            super().keyPressEvent(event)
            return
        moment = self.session.moment
        stride = max(1, moment.length // 20)
        self.session.seek(max(0, moment.iteration + direction * stride))

    def _rail(self, look: Look) -> QRectF:
        length = f"{max(999_999, self.session.moment.length):,}"
        width = self.width() - look.px(18) - look.text_width(length, "small")
        return QRectF(look.px(8), self.height() / 2 - look.px(2), max(1, width), 2 * look.px(2))

    def _iteration_at(self, x: float) -> int:
        rail = self._rail(self.look)
        share = max(0.0, min(1.0, (x - rail.left()) / rail.width()))
        return round(share * self.session.moment.length)

    def _marks(self) -> dict[float, tuple[Change, Change]]:
        """Each (previous, new) change, by x position. Of overlapping marks, the last is kept."""
        branch = self.session.moment.branch
        rail = self._rail(self.look)
        scale = rail.width() / max(1, self.session.moment.length)
        piles = {pair[1].iteration * scale // 5: pair for pair in pairwise(branch.changes)}
        return {rail.left() + pair[1].iteration * scale: pair for pair in piles.values()}

    def _wrong_step_x(self) -> float | None:
        step = first_wrong_step(self.session.moment.branch)
        return None if step is None else self.x_of(step - 1)

    def _mark_near(self, x: float) -> tuple[Change, Change] | None:
        marks = self._marks()
        near = [at for at in marks if abs(at - x) <= self.look.px(5)]
        return marks[min(near, key=lambda at: abs(at - x))] if near else None

    def _draw(self) -> None:
        moment = self.session.moment
        shown: tuple[object, ...] = moment.iteration, moment.branch, moment.length
        if (readout_tick := self.session.readout_tick) is not None:
            # The knob stays at the end while the run grows, and then only the number changes.
            knob = None if moment.iteration == moment.length else round(self.x_of(moment.iteration))
            marks = self._marks() if len(moment.branch.changes) > 1 else ()
            shown = readout_tick, knob, *map(round, marks)
        if self._drawn.changed(*shown):
            self.update()


class Timeline(QWidget):
    def __init__(
        self,
        session: Session,
        actions: Mapping[str, QAction],
        fill_branches: Callable[[QMenu], object],
    ) -> None:
        super().__init__()
        self._session = session
        self.track = Scrubber(session)
        self.undo = action_button(actions["undo"], "undo", "quiet", 18)
        self.pin = action_button(actions["pin"], "pin", "quiet", 18)
        self.pin.setCheckable(True)
        tip = "A change made in the past starts a branch. Go to any of them, or pin it."
        self.branches = IconButton("branch", "Branches", tip, refilled(QMenu(self), fill_branches))
        self._row = hbox(Stretch(self.track), self.undo, self.pin, self.branches, on=self)
        session.frame.connect(self._draw)

    def restyle(self) -> None:
        px = look_of(self).px
        self._row.setContentsMargins(px(8), px(2), px(8), px(2))
        self._row.setSpacing(px(4))

    def _draw(self) -> None:
        self.pin.setChecked(self._session.moment.branch.pinned)
        self.undo.setEnabled(self._session.moment.can_undo)
