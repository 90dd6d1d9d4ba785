"""Paints the curves, the band, the batch, the points and their labels."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from pydantic import Field
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFocusEvent, QPainter

from linearlens.engine.analysis.score_differences import ScoreDifferences
from linearlens.engine.common.arrays import Floats
from linearlens.engine.explain.wording import fixed, percent, shortened, significant
from linearlens.engine.model.losses import Loss
from linearlens.engine.model.losses.hinge import HingeLoss
from linearlens.gui.painting.canvas import (
    CENTRE,
    draw_box,
    draw_class_marker,
    draw_segment,
    draw_text,
    set_paint,
)
from linearlens.gui.painting.rects import around
from linearlens.gui.panels.base import PanelOptions
from linearlens.gui.panels.hinge.histogram import paint_bars, zones_of
from linearlens.gui.plots.marks import draw_line
from linearlens.gui.plots.plot import SIDES, Plot
from linearlens.gui.theme.look import Look, TextSize, faded

# A handle is something that can be dragged. Points are identified by their class's index, and the ε
# line by MARGIN.
MARGIN = -1
# The most incorrect classes that get a point, and how many are named even when crowded.
MOST_LABELLED = 9
FEWEST_NAMED = 3
CURVE_POINTS = 48
LONGEST_NAME = 18


class HingeOptions(PanelOptions):
    batch: bool = Field(default=True, description="Draw the next batch's terms as a histogram.")
    selected: bool = Field(default=True, description="Draw the selected example's terms.")
    curve: bool = Field(default=True, description="Draw the hinge. Off, only 0-1 loss shows.")
    zero_one: bool = Field(default=True, description="Draw the 0-1 loss.")
    band: bool = Field(
        default=True,
        description="Shade the score differences that are correct but within the margin.",
    )


@dataclass(frozen=True, eq=False)
class HingeContent:
    loss: Loss
    options: HingeOptions
    names: list[str]
    incorrect: ScoreDifferences
    batch: Floats
    picked: int | None
    # Set only in fast play. The labels and the bars are then repainted only when it changes.
    readout_tick: int | None = None

    @property
    def margin(self) -> float | None:
        return self.loss.margin if isinstance(self.loss, HingeLoss) else None

    @property
    def hinge(self) -> HingeLoss | None:
        """The loss, if its curve is on show and is a hinge."""
        return self.loss if isinstance(self.loss, HingeLoss) and self.options.curve else None

    @cached_property
    def handles(self) -> dict[int, float]:
        """The x position of each handle: ε, and the selected and top-scoring incorrect classes."""
        classes = self.incorrect.classes
        differences = self.incorrect.differences
        order = np.argsort(differences, kind="stable")[:MOST_LABELLED].tolist()
        if self.picked in classes:
            order.insert(0, classes.index(self.picked))
        points = {classes[i]: float(differences[i]) for i in order if self.options.selected}
        return points | ({MARGIN: self.hinge.margin} if self.hinge else {})

    def height_of(self, differences: Floats) -> Floats:
        return (
            self.loss.term_loss(differences)
            if self.options.curve
            else (differences <= 0).astype(float)
        )


class HingeFigure(Plot):
    """The plot of the loss against the score difference.

    `active` is the handle under the pointer, or the one picked with the keyboard.
    """

    def __init__(self) -> None:
        super().__init__(grid=False)
        self.content: HingeContent | None = None
        self.active: int | None = None
        self.backdrop = self._paint_curves
        self.overlay = self._paint_labels
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Loss against the score difference")

    def show_content(self, content: HingeContent) -> None:
        self.content = content
        self.backdrop_key = (content.loss, content.options, content.readout_tick)

    def places(self) -> dict[int, QPointF]:
        """Each handle, in pixels."""
        if (content := self.content) is None:
            return {}
        high = self.view.viewRange()[0][1]
        handles = {
            handle: difference
            for handle, difference in content.handles.items()
            if difference <= high
        }
        differences = np.array(list(handles.values()))
        pixels = self.to_pixels(differences, content.height_of(differences)).tolist()
        places = {handle: QPointF(*pixel) for handle, pixel in zip(handles, pixels, strict=True)}
        if MARGIN in places:
            places[MARGIN].setY(self.area.top() + 2.9 * self.look.line_height(self._text_size))
        return places

    def handle_at(self, point: QPointF) -> int | None:
        """The handle near a point in data coordinates. The ε line can be grabbed anywhere."""
        pixel = self.to_pixel(point.x(), point.y())
        places = self.places()
        distances = {key: (place - pixel).manhattanLength() for key, place in places.items()}
        nearest = min(distances, key=distances.__getitem__, default=None)
        if nearest is not None and distances[nearest] <= self.look.px(13):
            return nearest
        on_line = MARGIN in places and abs(places[MARGIN].x() - pixel.x()) <= self.look.px(6)
        return MARGIN if on_line else None

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self.active is None and event.reason() != Qt.FocusReason.MouseFocusReason:
            self.active = next(iter(self.places()), None)
        self.refresh()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.active = None
        self.refresh()

    @property
    def _text_size(self) -> TextSize:
        # The text grows with the plot's size, which is measured in pixels at scale 1.
        space = min(self.width() / 1.3, self.height()) / self.look.scale
        return "formula" if space > 520 else "body" if space > 300 else "small"

    def _paint_curves(self, painter: QPainter, look: Look) -> None:
        if (content := self.content) is None:
            return
        theme = look.theme
        area = self.area
        hinge = content.hinge
        low, high = self.view.viewRange()[0]
        zero = self.to_pixel(0, 0).x()
        if hinge and content.options.band:
            edge = self.to_pixel(hinge.margin, 0).x()
            band = QRectF(zero, area.top(), edge - zero, area.height())
            painter.fillRect(band, faded(theme.warm, 0.14))
        painter.fillRect(QRectF(round(zero), area.top(), 1, area.height()), QColor(theme.line))
        if content.options.zero_one:
            stair = self.to_pixels([low, 0, 0, high], [1, 1, 0, 0])
            draw_line(painter, stair, look.pen(theme.ink, 1.5, (3, 2)))
        if content.options.curve:
            straight = hinge and hinge.power == 1
            evenly = np.linspace(low, high, 2 if straight else CURVE_POINTS)
            differences = np.sort(np.append(evenly, hinge.margin if hinge else 0))
            curve = self.to_pixels(differences, content.height_of(differences))
            draw_line(painter, curve, look.pen(theme.accent, 2))
        if content.readout_tick is not None:
            self._paint_batch(painter, look, content)
            places = self.places()
            if MARGIN in places:
                self._paint_margin(painter, look, places[MARGIN])
            self._name_parts(painter, look, content, places)

    def _paint_batch(self, painter: QPainter, look: Look, content: HingeContent) -> None:
        if len(content.batch):
            clear = 2 * look.line_height(self._text_size)
            paint_bars(painter, look, self, content.batch, content.margin or 0.0, clear)

    def _paint_labels(self, painter: QPainter, look: Look) -> None:
        if (content := self.content) is None:
            return
        if content.readout_tick is None:
            self._paint_batch(painter, look, content)
        places = self.places()
        theme = look.theme
        reach = look.px(7)
        if MARGIN in places and content.readout_tick is None:
            self._paint_margin(painter, look, places[MARGIN])
        points = {klass: place for klass, place in places.items() if klass != MARGIN}
        lit = [klass for klass in points if klass in (self.active, content.picked)]
        for group, pen in ((points, look.pen(theme.axis, 0.7)), (lit, look.pen(theme.ink, 1.5))):
            set_paint(painter, theme.surface, pen)
            for klass in group:
                painter.drawEllipse(points[klass], reach, reach)
            for klass in reversed(group):
                draw_class_marker(painter, look, points[klass], klass)
        if content.readout_tick is not None:
            return
        # Label the classes with the largest losses first, before other labels take the space.
        names = self._point_names(look, content, points)
        fit = all(self._name_point(painter, look, *n, insist=True) for n in names[:FEWEST_NAMED])
        self._name_parts(painter, look, content, places)
        for name in names[FEWEST_NAMED:]:
            fit = fit and self._name_point(painter, look, *name)

    def _name_parts(
        self, painter: QPainter, look: Look, content: HingeContent, places: dict[int, QPointF]
    ) -> None:
        self._name_curves(painter, look, content, places)
        if len(content.batch):
            self._name_zones(painter, look, content)
        beyond = content.incorrect.differences > self.view.viewRange()[0][1]
        if beyond.any() and content.options.selected:
            every = f"all {len(beyond):,} classes" if len(beyond) > 1 else "the other class"
            text = f"{every} →" if beyond.all() else f"{beyond.sum():,} more →"
            end = QPointF(self.area.right() + look.px(3), self.to_pixel(0, 0).y() - look.px(5))
            self.label(painter, end, text, look.theme.muted, sides=((-1, -1),))

    def _name_zones(self, painter: QPainter, look: Look, content: HingeContent) -> None:
        low, high = self.view.viewRange()[0]
        size = self._text_size
        top = self.to_pixel(0, 0).y() + look.px(8)
        line = look.line_height(size)
        for zone in zones_of(content.batch, content.margin):
            left, right = (self.to_pixel(x, 0).x() for x in np.clip(zone[2:4], low, high))
            share = zone.terms / len(content.batch)
            figure = percent(share, 1 if 0 < min(share, 1 - share) < 0.01 else 0)
            colour = getattr(look.theme, zone.colour)
            for row, text in enumerate((figure, zone.name)):
                place = QRectF(left, top + row * line, right - left, line)
                is_inside = place.bottom() + row * line <= self.area.bottom()
                if is_inside and look.text_width(text, size, not row) <= place.width():
                    draw_text(painter, look, place, text, colour, size, CENTRE, bold=not row)

    def _point_names(
        self, look: Look, content: HingeContent, points: dict[int, QPointF]
    ) -> list[tuple[int, str, QPointF, QRectF]]:
        """The (class, text, point, label rectangle) of each point to name, largest loss first.

        Beyond the first few, points go unnamed once their markers overlap or space runs out.
        """
        size = self._text_size
        handles = content.handles
        texts = {klass: _shortened(content.names[klass]) for klass in points}
        for klass in points:
            if content.options.curve and (
                klass == self.active or len(content.incorrect.classes) <= 3
            ):
                texts[klass] += f": {fixed(content.height_of(np.array([handles[klass]])).item())}"
        named = sorted(points, key=handles.__getitem__)
        gaps = ((points[a] - points[b]).manhattanLength() for a, b in pairwise(named))
        apart = next((n for n, gap in enumerate(gaps, 1) if gap < look.px(14)), len(named))
        lit = [klass for klass in (self.active, content.picked) if klass in points]
        named = list(dict.fromkeys(named[:1] + lit + named[: max(apart, FEWEST_NAMED)]))
        highest = self.area.top() + 2.3 * look.line_height(size)
        pad = 2 * look.px(2)
        poles = {
            klass: (
                at.x(),
                at.y(),
                look.text_width(texts[klass], size, klass == self.active) + pad,
            )
            for klass, at in points.items()
        }
        while True:
            flags = self._flags(look, {klass: poles[klass] for klass in named})
            if len(named) <= FEWEST_NAMED or min(flag.top() for flag in flags.values()) >= highest:
                break
            named.pop()
        return [(klass, texts[klass], points[klass], flags[klass]) for klass in named]

    def _name_point(
        self,
        painter: QPainter,
        look: Look,
        klass: int,
        text: str,
        point: QPointF,
        flag: QRectF,
        insist: bool = False,
    ) -> bool:
        """Write a point's label at `flag` or near it.

        With `insist`, fall back to any side of the point.
        """
        at = QPointF(flag.left() - look.px(4), flag.center().y())
        bold = klass == self.active
        for lift in (0, 1, 2, -1, -2):
            end = at - QPointF(0, lift * flag.height())
            if end.y() <= point.y() and self.label(
                painter, end, text, None, self._text_size, bold, ((1, 0),)
            ):
                foot = point - QPointF(0, look.px(7))
                tip = end.y() + flag.height() / 2 * (flag.left() < foot.x())
                painter.setPen(look.pen(look.theme.axis, 0.7))
                painter.drawLine(foot, QPointF(foot.x(), min(tip, foot.y())))
                return True
        return insist and self.label(painter, point, text, None, self._text_size, bold)

    def _flags(self, look: Look, poles: dict[int, tuple[float, float, float]]) -> dict[int, QRectF]:
        """Place the labels like flags on poles, and return their rectangles.

        `poles` has each point's x and y, and its label's width. A label goes higher than those that
        it would overlap on its right, so that no pole crosses a label.
        """
        line = look.line_height(self._text_size)
        lift = look.px(8)
        edge = self.area.right() - 1
        flags: dict[int, tuple[float, float, float]] = {}
        for klass, (x, y, width) in sorted(poles.items(), key=lambda item: -item[1][0]):
            left = min(x + 1, edge - width)
            tops = [top for start, top, _ in flags.values() if start < left + width]
            flags[klass] = left, min([y - lift, *tops]) - 0.01 - line, width
        return {klass: QRectF(*flag, line) for klass, flag in flags.items()}

    def _paint_margin(self, painter: QPainter, look: Look, place: QPointF) -> None:
        theme = look.theme
        x = place.x()
        pen = look.pen(theme.warm)
        fill = theme.surface
        if self.active == MARGIN:
            pen = look.pen(theme.warm, 2)
            fill = theme.warm
        draw_segment(painter, QPointF(x, self.area.top()), QPointF(x, self.to_pixel(0, 0).y()), pen)
        grip = around(place, look.px(8), look.px(18))
        draw_box(painter, grip, fill, look.px(4), pen)
        self.reserve(grip.adjusted(look.px(1), 0, -look.px(1), 0))

    def _name_curves(
        self, painter: QPainter, look: Look, content: HingeContent, places: dict[int, QPointF]
    ) -> None:
        theme = look.theme
        size = self._text_size
        hinge = content.hinge
        low = self.view.viewRange()[0][0]
        if content.options.curve:
            name = content.loss.title.lower()
            if hinge:
                name = "squared hinge" if hinge.power == 2 else "hinge"
            for share in (0.94, 0.8, 0.65, 0.5, 0.35, 0.2):
                at = self.to_pixel(low * share, content.height_of(np.array([low * share])).item())
                if self.label(painter, at, name, theme.accent, size, True, ((1, -1), (-1, 1))):
                    break
        if content.options.zero_one:
            self._name_zero_one(painter, look, content)
        if hinge and MARGIN in places:
            grip = places[MARGIN]
            beside = ((1, 0), (-1, 0), *SIDES)
            text = f"ε = {significant(hinge.margin, 4)}"
            self.label(painter, grip + QPointF(look.px(3), 0), text, theme.warm, size, True, beside)
            if content.options.band and hinge.margin:
                self._name_band(painter, look, grip.x())

    def _name_zero_one(self, painter: QPainter, look: Look, content: HingeContent) -> None:
        """Label the 0-1 loss beside its line, clear of the curve, or else at its right end."""
        area = self.area
        size = self._text_size
        low, high = self.view.viewRange()[0]
        one = self.to_pixel(0, 1).y()
        floor = self.to_pixel(0, 0).y()
        for text in ("0-1 loss", "0-1\nloss"):
            lines = text.split("\n")
            width = max(look.text_width(each, size, True) for each in lines) + look.px(8)
            height = len(lines) * look.line_height(size) + look.px(4)
            # The curve never rises, so it comes closest to the label at the label's right end.
            difference = np.array([low + (high - low) * width / area.width()])
            curve = self.to_pixel(0, content.height_of(difference).item()).y()
            for down, top in ((1, one + look.px(4)), (-1, one - height)):
                clear = curve <= top or not content.options.curve
                if clear and (down < 0 or one + height <= floor):
                    at = QPointF(area.left(), one)
                    if self.label(painter, at, text, None, size, True, ((1, down),)):
                        return
        at = QPointF(area.right(), floor - look.px(4))
        self.label(painter, at, "0-1 loss", None, size, True, ((-1, -1),))

    def _name_band(self, painter: QPainter, look: Look, edge: float) -> None:
        """Label the margin's band, inside it if it is wide enough, or else beside it."""
        zero = self.to_pixel(0, 0).x()
        top = self.area.top() - look.px(3)
        size = self._text_size
        tries = [
            ((zero + edge) / 2, 0, "within\nthe margin"),
            (edge, 1, "← within\nthe margin"),
            (zero, -1, "within →\nthe margin"),
        ]
        for x, side, text in tries[edge - zero < 5.2 * look.text_px(size) :]:
            if self.label(
                painter, QPointF(x, top), text, look.theme.warm, size, sides=((side, 1),)
            ):
                return


def _shortened(name: str) -> str:
    return shortened(" ".join(name.split()), LONGEST_NAME)
