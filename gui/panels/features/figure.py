"""Paints the pipeline: an image and its features, wired to the classifier and its scores."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.common.arrays import Floats
from linearlens.engine.features import FEATURES
from linearlens.engine.features.colour import colour_histogram, mean_colours
from linearlens.engine.features.hog import SMALLEST_SIDE, hog_features, hog_picture
from linearlens.engine.model.inputs import Inputs
from linearlens.gui.painting.canvas import CENTRE, draw_box, draw_note, draw_text
from linearlens.gui.painting.pictures import draw_pixels, draw_weights
from linearlens.gui.painting.rects import centred, cut_bottom, cut_left, cut_top, tiles
from linearlens.gui.painting.typeset import Paragraph, Tex
from linearlens.gui.panels.shared.feature_pictures import draw_histogram, draw_hog
from linearlens.gui.panels.shared.prediction import PredictionFigure
from linearlens.gui.panels.shared.subject import Subject
from linearlens.gui.theme.look import RADIUS, Look

TIPS = {
    "pixels": "The values as they are. Move the object and every one of them changes.",
    "hog": "The histogram of oriented gradients: which way the edges run in each cell. It keeps "
    "shape, and ignores brightness and small shifts.",
    "colour": "How much of the image has each colour, wherever in the image it is.",
}


@dataclass(frozen=True)
class FeatureContent:
    subject: Subject
    inputs: Inputs
    scored: bool
    in_line: bool = False

    @cached_property
    def cells(self) -> Floats | None:
        """The image's HOG cells, or None if it is too small for HOG."""
        image = self.subject.image
        return hog_picture(image).cells if min(image.shape[:2]) >= SMALLEST_SIDE else None

    @cached_property
    def histogram(self) -> Floats:
        return colour_histogram(self.subject.image)

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many numbers describe the image, as pixels, as HOG and as a colour histogram."""
        image = self.subject.image
        hog = 0 if self.cells is None else hog_features(image[None]).size
        return {"pixels": image.size, "hog": hog, "colour": self.histogram.size}

    @property
    def used(self) -> tuple[str, ...]:
        """The cards that feed the classifier: one for each part of the features, or just one."""
        return self.inputs.feature.parts or (self.inputs.features,)

    @cached_property
    def x(self) -> Floats:
        return self.inputs.transform(self.subject.image[None])


class FeaturesFigure(PredictionFigure[FeatureContent]):
    def __init__(self, use: Callable[[str], object], pick: Callable[[int], object]) -> None:
        super().__init__("From the image to the prediction", pick)
        self._use = use

    def paint_content(
        self, painter: QPainter, look: Look, rect: QRectF, content: FeatureContent
    ) -> None:
        line = look.line_height("small")
        gap = look.px(20)
        theme = look.theme
        trim = 2 * line + look.px(6)
        scored = content.scored
        if scored and content.in_line and rect.width() > 2 * rect.height():
            self._paint_in_line(painter, look, rect, content)
            return
        tallest = rect.height() * (0.58 if scored else 1) - trim
        used = content.used if scored else ()
        names = list(dict.fromkeys(("hog", "colour", *(name for name in used if name != "pixels"))))
        count = len(names) + 1
        gaps = gap * (0.6 + 0.4 * len(names))
        side = max(line, min((rect.width() - gaps) / count - look.px(10), tallest))
        width = min((rect.width() - gaps) / count, side * 1.6)
        rect = centred(
            rect, max(count * width + gaps, look.px(420)), rect.height() if scored else side + trim
        )
        width = (rect.width() - gaps) / count
        top = cut_top(rect, side + trim, gap)
        cards = {"pixels": cut_left(top, width, gap)}
        cards |= zip(names, tiles(top, 1, len(names), gap * 0.4), strict=True)
        start = QPointF(cards["pixels"].right(), top.center().y())
        _draw_arrow(painter, look, [start, start + QPointF(gap, 0)], theme.axis)
        for name, card in cards.items():
            self._card(painter, look, QRectF(card), content, name, name in used)
        if not scored:
            return
        box = cut_left(rect, width, gap)
        self._classifier(painter, look, QRectF(box), content)
        end = QPointF(box.center().x(), box.top())
        level = box.top() - gap * 0.6
        for name in used:
            x = cards[name].center().x()
            wire = [QPointF(x, cards[name].bottom()), QPointF(x, level), QPointF(end.x(), level)]
            _draw_arrow(painter, look, [*wire, end], theme.accent)
        start = QPointF(box.right(), box.center().y())
        _draw_arrow(painter, look, [start, start + QPointF(gap * 0.8, 0)], theme.accent)
        self.live_rect = rect

    def _paint_in_line(
        self, painter: QPainter, look: Look, rect: QRectF, content: FeatureContent
    ) -> None:
        """Paint one row: the image, the features in use, the classifier and the scores."""
        used = ["inputs" if name == "pixels" else name for name in content.used]
        gap = look.px(20)
        trim = 2 * look.line_height("small") + look.px(6)
        width = min(rect.width() / (len(used) + 3.1) - gap, rect.height() - trim)
        row = centred(rect, rect.width(), width + trim)
        for name in ("pixels", *used):
            self._card(painter, look, cut_left(row, width, gap), content, name, name in used)
            if name in ("pixels", used[-1]):
                end = QPointF(row.left(), row.center().y())
                _draw_arrow(painter, look, [end - QPointF(gap, 0), end], look.theme.accent)
        box = cut_left(row, 0.7 * width, gap)
        self._classifier(painter, look, centred(box, box.width(), box.width()), content)
        end = QPointF(row.left() - gap * 0.2, row.center().y())
        _draw_arrow(painter, look, [QPointF(box.right(), end.y()), end], look.theme.accent)
        self.live_rect = QRectF(row.left(), rect.top(), row.width(), rect.height())

    def _card(
        self,
        painter: QPainter,
        look: Look,
        card: QRectF,
        content: FeatureContent,
        name: str,
        used: bool,
    ) -> None:
        line = look.line_height("small")
        theme = look.theme
        image = content.subject.image
        count = content.counts.get(name, content.inputs.width)
        grey = image.shape[2] == 1
        tip = TIPS.get(name, "Each square is one input, coloured by its standardized value.")
        advice = "The run uses this." if used else "Click to train on this, from step 0."
        if count and content.subject.suits_run:
            self.add_spot(card, f"{tip}\n{advice}", None if used else partial(self._use, name))
        else:
            self.add_spot(card, tip)
        _draw_card(painter, look, card, used)
        card.adjust(look.px(5), look.px(3), -look.px(5), -look.px(3))
        titles = {
            "pixels": (f"Image: {content.subject.name}", "Image"),
            "hog": ("HOG: edge directions", "HOG"),
            "colour": (
                "Colour histogram, of greys" if grey else FEATURES["colour"].title,
                "Histogram",
            ),
        }.get(name, (content.inputs.feature.title, "Inputs"))
        colour = theme.accent if used else theme.ink
        title = look.fitting(card.width() * 0.94, *titles)
        draw_text(painter, look, cut_top(card, line), title, colour, "small", CENTRE, True)
        state = ", in use" if used else ""
        sizes = f"{count:,} numbers{state}", f"{count:,}{state}"
        foot = look.fitting(card.width(), *sizes) if count else "too small"
        colour = theme.accent if used else theme.muted
        draw_text(painter, look, cut_bottom(card, line), foot, colour, "small", CENTRE)
        if name == "pixels":
            draw_pixels(painter, card, image)
        elif name == "colour":
            place = QRectF(card.toRect())
            fills = mean_colours(image)
            draw_histogram(painter, look, place, content.histogram, image.shape[2], fills=fills)
        elif name != "hog":
            draw_weights(painter, look, card, content.x[0], content.inputs, 3.0)
        elif content.cells is not None:
            draw_hog(painter, look, card, content.cells, image.shape, image=image)

    def _classifier(
        self, painter: QPainter, look: Look, box: QRectF, content: FeatureContent
    ) -> None:
        line = look.line_height("small")
        inputs = content.inputs
        self.add_spot(box, f"The same linear classifier, whatever x is.\nx: {inputs.description}")
        _draw_card(painter, look, box, False)
        inner = centred(box, box.width() - look.px(6), line * 4.4)
        head = cut_top(inner, line)
        foot = cut_bottom(inner, line)
        title = look.fitting(head.width() * 0.94, "Linear classifier", "Classifier")
        draw_text(painter, look, head, title, None, "small", CENTRE, True)
        Paragraph([Tex("s = Wx + b")], look, inner.width(), "title").paint(painter, inner, CENTRE)
        shape = f"{len(inputs.data.class_names):,} × {inputs.width:,}"
        weights = look.fitting(foot.width(), f"{shape} weights", shape)
        draw_note(painter, look, foot, weights, CENTRE)


def _draw_card(painter: QPainter, look: Look, rect: QRectF, lit: bool) -> None:
    theme = look.theme
    radius = look.px(RADIUS * 0.75)
    edge = look.pen(theme.accent, 1.5) if lit else look.pen(theme.line)
    draw_box(painter, rect, theme.selected if lit else theme.surface, radius, edge)


def _draw_arrow(painter: QPainter, look: Look, points: list[QPointF], colour: str) -> None:
    """Draw an arrow through points that are joined by horizontal or vertical lines."""
    tip = points[-1]
    last = points[-1] - points[-2]
    along = last * (look.px(4) / last.manhattanLength())
    across = QPointF(-along.y(), along.x())
    tip = tip - along * 0.4
    painter.setPen(look.pen(colour, 1.5))
    painter.drawPolyline([*points[:-1], tip])
    painter.drawPolyline([tip - along + across, tip, tip - along - across])
