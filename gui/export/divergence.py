"""The warning badge on a picture of a diverged run, as the window's notices are not exported."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from linearlens.engine.explain.divergence import diagnose
from linearlens.engine.timeline.moment import Moment
from linearlens.engine.training.rates import Divergence
from linearlens.engine.training.state import is_bounded, take_step
from linearlens.gui.painting.canvas import CENTRE, draw_box, draw_text
from linearlens.gui.panels.base import Panel

PADDING = 9


def divergence_of(moment: Moment) -> Divergence | None:
    """The diagnosis if the step after the branch's last would diverge, or else None.

    Unlike `moment.divergence`, this is also known at earlier steps and in a reopened run.
    """
    end = moment.branch.path[-1]
    inputs = moment.inputs_of(end)
    with np.errstate(over="ignore", invalid="ignore"):
        return None if is_bounded(take_step(inputs, end).after.params) else diagnose(inputs, end)


def panel_to_mark(widget: QWidget) -> tuple[Panel[Any], Divergence] | None:
    """The panel that gets the badge, and the divergence. None if the run does not diverge.

    It is the leftmost of the widget's visible panels that show the run.
    """
    panels = [widget] if isinstance(widget, Panel) else widget.findChildren(Panel)
    shown = [p for p in panels if p.follows_run and (p is widget or p.isVisibleTo(widget))]
    if not shown:
        return None
    first = min(shown, key=lambda panel: panel.mapTo(widget, QPoint()).toTuple())
    divergence = divergence_of(first.session.moment)
    return (first, divergence) if divergence else None


def draw_mark(
    painter: QPainter, widget: QWidget, panel: Panel[Any], divergence: Divergence
) -> None:
    """Draw the badge in the panel's header, where its buttons were."""
    look = panel.look
    title = panel.title.geometry().translated(panel.header.pos())
    pad = look.px(PADDING)
    right = panel.width() - title.left()
    space = right - title.right() - 3 * pad
    step = f"{divergence.iteration:,}"
    versions = f"This run diverges at step {step}", f"Diverges at step {step}", "Diverges"
    text = look.fitting(space, *versions, size="body")
    width, height = look.text_width(text) + 2 * pad, look.line_height() + look.px(2)
    rect = QRectF(right - width, QRectF(title).center().y() - height / 2, width, height)
    rect.translate(panel.mapTo(widget, QPoint()))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    draw_box(painter, rect, look.theme.bad, height / 2)
    draw_text(painter, look, rect, text, look.theme.surface, align=CENTRE)
