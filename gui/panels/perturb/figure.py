"""Paints an image, its changed copy, the nearest image of another class, and their distances."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from linearlens.engine.common.arrays import Pixels
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.kernels.nearest import METRICS
from linearlens.engine.perturb import Stranger, pixel_changes
from linearlens.gui.painting.canvas import CENTRE, RIGHT, draw_class_label, draw_text, outline
from linearlens.gui.painting.pictures import draw_pixels, signed_pixels
from linearlens.gui.painting.rects import centred, cut_left, cut_right, cut_top, tiles
from linearlens.gui.panels.shared.prediction import PredictionFigure
from linearlens.gui.panels.shared.subject import Subject, draw_subject_name
from linearlens.gui.theme.look import Look

# Aspect ratios. Past the first, the scores go beside the distances. Past the second, they go beside
# the pictures too.
WIDE = 1.6
VERY_WIDE = 2.5


@dataclass(frozen=True, eq=False)
class PerturbContent:
    """What the perturbation panel shows.

    `stranger` is the nearest image of another class. It is None during the search, or if there is
    no such image.
    """

    data: Dataset
    subject: Subject
    changed: Pixels
    metric: str
    distance: float
    stranger: Stranger | None
    is_scored: bool


def distance_text(distance: float) -> str:
    return f"{distance:,.0f}"


class PerturbFigure(PredictionFigure[PerturbContent]):
    def __init__(self, pick: Callable[[int], object]) -> None:
        super().__init__("The image before and after the change", pick)

    def paint_content(
        self, painter: QPainter, look: Look, rect: QRectF, content: PerturbContent
    ) -> None:
        line = look.line_height("small")
        gap = look.px(7)
        bars = line * 3.3
        aspect = rect.width() / max(1.0, rect.height())
        if not content.is_scored:
            self._unscored(painter, look, rect, content)
            return
        if aspect > VERY_WIDE:
            upper = cut_left(rect, rect.width() * 0.6, gap * 3)
            below = bars + gap
        else:
            upper = rect
            below = max(line * 4, rect.height() * 0.34) + (line if aspect > WIDE else bars)
        side = max(line, min((upper.width() - 3 * gap) / 4, upper.height() - below - 2 * line))
        if aspect > VERY_WIDE:
            upper = centred(upper, upper.width(), side + 2 * line + below)
        self._pictures(painter, look, cut_top(upper, side + 2 * line, gap * 0.8), content)
        if WIDE < aspect <= VERY_WIDE:
            upper = cut_left(rect, rect.width() / 2 - gap * 2, gap * 4)
            bars = min(upper.height(), line * 4.5)
        self._distances(painter, look, cut_top(upper, bars, gap * 0.6), content)
        self.live_rect = rect

    def _unscored(
        self, painter: QPainter, look: Look, rect: QRectF, content: PerturbContent
    ) -> None:
        """Paint the images without scores.

        An image with no class has no other class to be compared with, so it gets no distance bars.
        """
        line = look.line_height("small")
        gap = look.px(7)
        count, bars = (3, 0.0) if content.subject.label is None else (4, line * 3.3)
        rows, columns = content.changed.shape[:2]
        widest = (rect.width() + gap) / count - gap
        height = min(widest * rows / columns, rect.height() - bars - 2 * line)
        width = max(height, height * columns / rows)
        rect = centred(rect, count * (width + 3 * gap), height + 2 * line + bars)
        self._pictures(painter, look, cut_top(rect, height + 2 * line), content, count)
        if bars:
            self._distances(painter, look, rect, content)

    def _pictures(
        self, painter: QPainter, look: Look, rect: QRectF, content: PerturbContent, count: int = 4
    ) -> None:
        line = look.line_height("small")
        theme = look.theme
        image = content.subject.image
        heads = tiles(cut_top(rect, line), 1, count, look.px(7))
        places = tiles(cut_top(rect, rect.height() - line), 1, count, look.px(7))
        feet = tiles(rect, 1, count, look.px(7))
        changes = pixel_changes(image, content.changed)
        stranger = content.stranger
        columns = (
            (image, theme.muted, ("original",), content.subject.title),
            (content.changed, theme.accent, ("changed",), "The same object, to the eye."),
            (
                signed_pixels(changes, theme, 255),
                theme.muted,
                ("difference",),
                "The changed image minus the original, value by value.",
            ),
            (
                content.data.train.x[stranger.row] if stranger else None,
                theme.warm,
                ("nearest of another class", "another class", "other class", "other"),
                "The training image of another class that is nearest to the original.",
            ),
        )
        for (pixels, colour, titles, tip), head, place in zip(columns, heads, places, strict=False):
            if pixels is not None:
                title = look.fitting(head.width(), *titles)
                draw_text(painter, look, head, title, colour, "small", CENTRE)
                drawn = draw_pixels(painter, place, pixels)
                outline(painter, look, drawn, theme.line, 1)
                self.add_spot(drawn, tip)
        draw_subject_name(painter, look, feet[0], content.subject)
        draw_subject_name(painter, look, feet[1], content.subject)
        moved = int((changes != 0).sum())
        counts = f"{moved:,} of {changes.size:,} differ", f"{moved:,} differ", f"{moved:,}"
        draw_text(
            painter, look, feet[2], look.fitting(feet[2].width(), *counts), None, "small", CENTRE
        )
        if stranger:
            name = content.data.class_names[stranger.label]
            draw_class_label(painter, look, feet[3], stranger.label, name, "small", CENTRE)

    def _distances(
        self, painter: QPainter, look: Look, rect: QRectF, content: PerturbContent
    ) -> None:
        theme = look.theme
        stranger = content.stranger
        self.add_spot(rect, "How far the original's pixels, from 0 to 255, are from each image's.")
        head, *rows = tiles(rect, 3, 1)
        title = f"{METRICS[content.metric]} from the original"
        headings = [title]
        if stranger and content.distance > stranger.distance:
            headings.insert(0, f"{title}: another class is nearer")
        draw_text(painter, look, head, look.fitting(head.width(), *headings), None, "small")
        bars = [("to changed", content.distance, theme.accent)]
        if stranger:
            bars.append(("to other class", stranger.distance, theme.warm))
        longest = max(distance for _, distance, _ in bars) or 1.0
        number_width = look.text_width(distance_text(max(longest, 1000)), "small", bold=True)
        for row, (name, distance, colour) in zip(rows, bars, strict=False):
            label = cut_left(row, look.text_width("to other class", "small"), look.px(8))
            draw_text(painter, look, label, name, colour, "small")
            number = cut_right(row, number_width, look.px(6))
            draw_text(painter, look, number, distance_text(distance), colour, "small", RIGHT, True)
            bar = centred(row, row.width(), row.height() * 0.6)
            painter.fillRect(bar, QColor(theme.inset))
            painter.fillRect(cut_left(bar, bar.width() * distance / longest), QColor(colour))
