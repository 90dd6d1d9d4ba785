"""Bars for one classifier's accuracy on three sets of features."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.analysis.feature_comparison import Comparison
from linearlens.engine.explain.wording import percent
from linearlens.gui.painting.canvas import (
    CENTRE,
    RIGHT,
    draw_box,
    draw_note,
    draw_segment,
    draw_text,
)
from linearlens.gui.painting.rects import centred, cut_bottom, cut_left, cut_top, tiles
from linearlens.gui.theme.look import Look, faded
from linearlens.gui.widgets.figure import Figure

TITLES = ("Pixels", "HOG", "ResNet-18")
KINDS = ("as they are", "designed by hand", "learnt from ImageNet")


class Accuracies(NamedTuple):
    """The bundled results and the run's own, if any. Only the first `shown` bars are revealed."""

    stored: Comparison
    live: Comparison | None
    shown: int


class AccuraciesFigure(Figure[Accuracies]):
    def __init__(self) -> None:
        super().__init__("Validation accuracy on each set of features")

    def paint_content(
        self, painter: QPainter, look: Look, rect: QRectF, content: Accuracies
    ) -> None:
        charts = {"Stored": content.stored} | ({"Live": content.live} if content.live else {})
        line = look.line_height()
        rect = centred(
            rect, min(rect.width(), line * (20 + 22 * len(charts))), min(rect.height(), line * 20)
        )
        names = cut_left(rect, max(look.text_width(each, "small") for each in KINDS), look.px(10))
        for title, kind, row in zip(TITLES, KINDS, _rows(names, look), strict=True):
            row = centred(row, row.width(), min(row.height(), line + look.line_height("small")))
            draw_text(painter, look, cut_top(row, line), title, align=RIGHT, bold=True)
            if row.height() >= look.line_height("small") - 1:
                draw_note(painter, look, row, kind, RIGHT)
        places = tiles(rect, 1, len(charts), look.px(18))
        for (origin, comparison), place in zip(charts.items(), places, strict=True):
            self._chart(painter, look, place, origin, comparison, content.shown)

    def _chart(
        self,
        painter: QPainter,
        look: Look,
        rect: QRectF,
        origin: str,
        comparison: Comparison,
        shown: int,
    ) -> None:
        theme = look.theme
        rows = _rows(rect, look)
        heading = f"{origin}: {comparison.name}"
        counts = f"{comparison.train_count:,} training images"
        heading = look.fitting(rect.width() * 0.92, f"{heading}, {counts}", heading, origin)
        colour = theme.warm if origin == "Stored" else theme.good
        line = look.line_height("small")
        draw_text(painter, look, cut_top(rect, line), heading, colour, "small", bold=True)
        for index, (row, accuracy) in enumerate(zip(rows, comparison.accuracies, strict=True)):
            track = centred(row, row.width(), row.height() * 0.62)
            draw_box(painter, track, theme.inset, look.px(3))
            if index >= shown or accuracy is None:
                draw_text(painter, look, track, "?", theme.muted, "title", CENTRE, True)
                continue
            self.add_spot(
                track,
                f"{TITLES[index]}: {percent(accuracy)} of {comparison.val_count:,} validation "
                f"images, from {counts}.",
            )
            bar = cut_left(track, track.width() * accuracy, look.px(6))
            is_pretrained = index == len(TITLES) - 1
            draw_box(painter, bar, faded(theme.accent, 1 if is_pretrained else 0.4), look.px(3))
            text = percent(accuracy, 0)
            if look.text_width(text, "title", bold=True) + look.px(4) < track.width():
                draw_text(painter, look, track, text, size="title", bold=True)
            else:
                inside = bar.adjusted(0, 0, -look.px(6), 0)
                colour = theme.surface if is_pretrained else theme.ink
                draw_text(painter, look, inside, text, colour, "title", RIGHT, True)
        x = rect.left() + rect.width() / comparison.class_count
        foot = cut_bottom(rect, line)
        dashed = look.pen(theme.muted, 1, (3, 3))
        draw_segment(painter, QPointF(x, rows[0].top()), QPointF(x, foot.center().y()), dashed)
        foot.setLeft(x + look.px(4))
        draw_note(painter, look, foot, look.fitting(foot.width(), "chance level", "chance"))


def _rows(rect: QRectF, look: Look) -> list[QRectF]:
    """The rectangle of each bar's row, between the heading and the footer."""
    line = look.line_height("small")
    return tiles(rect.adjusted(0, line, 0, -line), len(TITLES), 1)
