"""Paints an image passing through the network's stages to the linear classifier and its scores."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.common.arrays import Floats, Pixels
from linearlens.gui.painting.canvas import CENTRE, draw_box, draw_note, draw_text, outline
from linearlens.gui.painting.pictures import draw_pixels, fitted, signed_pixels
from linearlens.gui.painting.rects import around, centred, cut_bottom, cut_right, cut_top
from linearlens.gui.painting.typeset import Paragraph, Tex
from linearlens.gui.panels.shared.activation_picture import draw_activation_map, in_grey
from linearlens.gui.panels.shared.prediction import PredictionFigure
from linearlens.gui.plots.marks import draw_arrow
from linearlens.gui.theme.look import Look, faded

# The relative widths of the parts, from the image to the classifier, and of the gaps.
IMAGE = 1.7
STAGES = (1.15, 1.0, 0.85, 0.7)
FEATURES = 0.5
CLASSIFIER = 1.5
GAP = 0.3
FEATURE_COLUMNS = 8


@dataclass(frozen=True, eq=False)
class Layers:
    """One image's activations.

    `stages` has a few channels of each stage's output, and `channels` says how many each stage
    really has. `x` is the classifier's input.
    """

    image: Pixels
    stages: list[Floats]
    channels: list[int]
    x: Floats


class LayersFigure(PredictionFigure[Layers]):
    """`map` is a class activation map to lay over the image, if there is one."""

    def __init__(self, pick: Callable[[int], object]) -> None:
        super().__init__("The network, with the linear classifier as its last layer", pick)
        self.map: Floats | None = None

    def paint_content(self, painter: QPainter, look: Look, rect: QRectF, content: Layers) -> None:
        if rect.width() > 1.7 * rect.height():
            self.live_rect = cut_right(rect, rect.width() * 0.24, look.px(12))
        else:
            self.live_rect = cut_bottom(rect, rect.height() * 0.5, look.px(6))
        line = look.line_height("small")
        widths = (IMAGE, *STAGES, FEATURES, CLASSIFIER)
        total = sum(widths) + GAP * (len(widths) - 1)
        unit = max(1.0, min(rect.width() / total, (rect.height() - 4 * line) / 2.4))
        rect = centred(rect, unit * total, unit * 2.4 + 4 * line)
        headings = cut_top(rect, 2 * line)
        labels = cut_bottom(rect, 2 * line)
        lefts = rect.left() + unit * np.cumsum([0, *(width + GAP for width in widths[:-1])])
        parts = [
            QRectF(left, rect.center().y() - unit * width / 2, unit * width, unit * width)
            for left, width in zip(lefts.tolist(), widths, strict=True)
        ]
        image, *stages, features, classifier = parts
        self._heading(painter, look, headings, stages[0].left(), features.right(), False)
        self._heading(painter, look, headings, classifier.left(), classifier.right(), True)
        for before, after in pairwise(parts):
            ends = [[before.right() + unit * 0.05, 0], [after.left() - unit * 0.05, 0]]
            level = np.array([0, rect.center().y()])
            draw_arrow(painter, look, ends + level, look.pen(look.theme.axis, 1.1))

        def label(part: QRectF, first: str, second: str) -> None:
            place = around(QPointF(part.center().x(), labels.center().y()), 1, labels.height())
            reach = (part.width() + unit * GAP) / 2
            place.adjust(-reach, 0, reach, 0)
            top = cut_top(place, line)
            draw_text(
                painter, look, top, look.fitting(top.width(), first, ""), None, "small", CENTRE
            )
            draw_note(painter, look, place, look.fitting(top.width(), second, ""), CENTRE)

        self._image(painter, look, image, content.image)
        label(image, "image", "")
        for part, stage, channels in zip(stages, content.stages, content.channels, strict=True):
            self._stage(painter, look, part, stage, channels)
            label(part, f"{stage.shape[1]} × {stage.shape[0]}", f"× {channels}")
        self._features(
            painter, look, centred(rect, features.width(), rect.height()), features, content.x
        )
        label(features, f"{len(content.x)}", "means")
        self._classifier(painter, look, classifier)

    def _heading(
        self, painter: QPainter, look: Look, row: QRectF, left: float, right: float, is_ours: bool
    ) -> None:
        place = QRectF(left, row.top(), right - left, row.height() - look.px(8))
        colour = look.theme.accent if is_ours else look.theme.muted
        texts = ("ResNet-18, trained on ImageNet and now frozen", "ResNet-18, frozen", "Frozen")
        if is_ours:
            texts = ("Only this trains", "Trains", "")
        text = look.fitting(place.width() * 0.94, *texts)
        draw_text(painter, look, place, text, colour, "small", CENTRE, True)
        tick = QPointF(0, look.px(4))
        ends = place.bottomLeft(), place.bottomRight()
        painter.setPen(look.pen(colour, 1.1))
        painter.drawPolyline([ends[0] + tick, *ends, ends[1] + tick])

    def _image(self, painter: QPainter, look: Look, rect: QRectF, image: Pixels) -> None:
        if self.map is None:
            draw_pixels(painter, rect, image)
            return
        limit = float(np.abs(self.map).max())
        draw_activation_map(painter, look, rect, in_grey(image), self.map, limit)
        self.add_spot(
            rect, "The classifier’s score at each place. Their mean is the class’s score."
        )

    def _stage(
        self, painter: QPainter, look: Look, rect: QRectF, stage: Floats, channels: int
    ) -> None:
        count = stage.shape[2]
        self.add_spot(
            rect,
            f"{count} of this stage’s {channels} channels. Each is brighter where its filter "
            "responds more.",
        )
        shift = rect.width() * 0.09
        side = rect.width() - shift * (count - 1)
        for depth in reversed(range(count)):
            values = stage[..., depth : depth + 1]
            top = rect.bottom() - side - depth * shift
            place = fitted(QRectF(rect.left() + depth * shift, top, side, side), *values.shape[:2])
            draw_pixels(painter, place, (255 * values / (values.max() or 1)).astype(np.uint8))
            outline(painter, look, place, look.theme.surface, 1)

    def _features(
        self, painter: QPainter, look: Look, column: QRectF, part: QRectF, x: Floats
    ) -> None:
        column.moveLeft(part.left())
        grid = np.pad(x, (0, -len(x) % FEATURE_COLUMNS)).reshape(-1, FEATURE_COLUMNS)
        place = draw_pixels(painter, column, signed_pixels(grid, look.theme, 3.0))
        outline(painter, look, place, look.theme.line, 1)
        self.add_spot(column, "x: each channel’s mean over the image, standardized.")

    def _classifier(self, painter: QPainter, look: Look, box: QRectF) -> None:
        accent = look.theme.accent
        line = look.line_height("small")
        self.add_spot(box, "The same linear classifier as ever. It is the network’s last layer.")
        draw_box(painter, box, faded(accent, 0.08), look.px(6), look.pen(accent, 1.5))
        inner = centred(box, box.width() - look.px(6), min(box.height(), 2.6 * line))
        title = look.fitting(inner.width() * 0.94, "Linear classifier", "Classifier", "Linear", "")
        draw_text(painter, look, cut_top(inner, line), title, accent, "small", CENTRE, True)
        for text in ("s = Wx + b", "W"):
            formula = Paragraph([Tex(text)], look, inner.width(), "small")
            if formula.width <= inner.width() and formula.height <= inner.height():
                formula.paint(painter, inner, CENTRE)
                break
