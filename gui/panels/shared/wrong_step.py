"""The mark of the first wrong step of a student's code, on the curve and on the timeline."""

from functools import partial

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from linearlens.engine.timeline.moment import BranchView
from linearlens.gui.painting.canvas import draw_segment
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.pointer import Shape, Target


def first_wrong_step(branch: BranchView) -> int | None:
    """The first step that a student's code got wrong, counted from 1.

    The mark for step n is drawn at n − 1, which has the weights that the code was given.
    """
    wrong_step = branch.recording and branch.recording.findings.wrong_step
    return wrong_step.step if wrong_step else None


def wrong_step_target(session: Session, branch: BranchView) -> Target:
    tip = f"Step {first_wrong_step(branch):,} is the first wrong one. Click to see why."
    ask = partial(session.findings_asked.emit, branch.number)
    # Open the dialog on release. Opened on the press, it would swallow the release event.
    return Target(tip, drag=lambda _: None, release=ask, cursor=Shape.PointingHandCursor)


def draw_wrong_mark(painter: QPainter, look: Look, centre: QPointF) -> None:
    pen = look.pen(look.theme.bad, 2.2)
    for arm in (QPointF(3.5, 3.5) * look.scale, QPointF(3.5, -3.5) * look.scale):
        draw_segment(painter, centre - arm, centre + arm, pen)
