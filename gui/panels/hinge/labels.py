"""Finds room on the hinge plot for the names of its points, curves and zones."""

from functools import partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.explain.wording import fixed, percent, shortened, significant
from linearlens.gui.painting.canvas import CENTRE, draw_text
from linearlens.gui.panels.hinge.content import MARGIN, HingeContent
from linearlens.gui.panels.hinge.histogram import zones_of
from linearlens.gui.plots.plot import SIDES, Plot
from linearlens.gui.theme.look import TextSize

# How many incorrect classes are named even when crowded.
FEWEST_NAMED = 3
LONGEST_NAME = 18


class HingeLabels:
    """Writes the labels of one paint. `active` is the handle whose label is bold."""

    def __init__(
        self,
        plot: Plot,
        painter: QPainter,
        content: HingeContent,
        size: TextSize,
        active: int | None,
    ) -> None:
        self._plot = plot
        self._painter = painter
        self._look = plot.look
        self._content = content
        self._size = size
        self._active = active
        self._write = partial(plot.label, painter)

    def name_all(self, places: dict[int, QPointF]) -> None:
        """Name the points and everything else, given each handle's place in pixels."""
        points = {klass: place for klass, place in places.items() if klass != MARGIN}
        # Label the classes with the largest losses first, before other labels take the space.
        names = self._point_names(points)
        fit = all(self._name_point(*n, insist=True) for n in names[:FEWEST_NAMED])
        self.name_parts(places)
        for name in names[FEWEST_NAMED:]:
            fit = fit and self._name_point(*name)

    def name_parts(self, places: dict[int, QPointF]) -> None:
        """Name the curves and the zones, and count the points that are out of view."""
        look = self._look
        content = self._content
        self._name_curves(places)
        if len(content.batch):
            self._name_zones()
        beyond = content.incorrect.differences > self._plot.view.viewRange()[0][1]
        if beyond.any() and content.options.selected:
            every = f"all {len(beyond):,} classes" if len(beyond) > 1 else "the other class"
            text = f"{every} →" if beyond.all() else f"{beyond.sum():,} more →"
            end = QPointF(
                self._plot.area.right() + look.px(3), self._plot.to_pixel(0, 0).y() - look.px(5)
            )
            self._write(end, text, look.theme.muted, sides=((-1, -1),))

    def _name_zones(self) -> None:
        look = self._look
        content = self._content
        low, high = self._plot.view.viewRange()[0]
        top = self._plot.to_pixel(0, 0).y() + look.px(8)
        line = look.line_height(self._size)
        for zone in zones_of(content.batch, content.margin):
            left, right = (self._plot.to_pixel(x, 0).x() for x in np.clip(zone[2:4], low, high))
            share = zone.terms / len(content.batch)
            figure = percent(share, 1 if 0 < min(share, 1 - share) < 0.01 else 0)
            colour = getattr(look.theme, zone.colour)
            for row, text in enumerate((figure, zone.name)):
                place = QRectF(left, top + row * line, right - left, line)
                is_inside = place.bottom() + row * line <= self._plot.area.bottom()
                if is_inside and look.text_width(text, self._size, not row) <= place.width():
                    draw_text(
                        self._painter, look, place, text, colour, self._size, CENTRE, bold=not row
                    )

    def _point_names(self, points: dict[int, QPointF]) -> list[tuple[int, str, QPointF, QRectF]]:
        """The (class, text, point, label rectangle) of each point to name, largest loss first.

        Beyond the first few, points go unnamed once their markers overlap or space runs out.
        """
        look = self._look
        content = self._content
        handles = content.handles
        texts = {klass: _shortened(content.names[klass]) for klass in points}
        for klass in points:
            if content.options.curve and (
                klass == self._active or len(content.incorrect.classes) <= 3
            ):
                texts[klass] += f": {fixed(content.height_of(np.array([handles[klass]])).item())}"
        named = sorted(points, key=handles.__getitem__)
        gaps = ((points[a] - points[b]).manhattanLength() for a, b in pairwise(named))
        apart = next((n for n, gap in enumerate(gaps, 1) if gap < look.px(14)), len(named))
        lit = [klass for klass in (self._active, content.picked) if klass in points]
        named = list(dict.fromkeys(named[:1] + lit + named[: max(apart, FEWEST_NAMED)]))
        highest = self._plot.area.top() + 2.3 * look.line_height(self._size)
        pad = 2 * look.px(2)
        poles = {
            klass: (
                at.x(),
                at.y(),
                look.text_width(texts[klass], self._size, klass == self._active) + pad,
            )
            for klass, at in points.items()
        }
        while True:
            flags = self._flags({klass: poles[klass] for klass in named})
            if len(named) <= FEWEST_NAMED or min(flag.top() for flag in flags.values()) >= highest:
                break
            named.pop()
        return [(klass, texts[klass], points[klass], flags[klass]) for klass in named]

    def _name_point(
        self, klass: int, text: str, point: QPointF, flag: QRectF, insist: bool = False
    ) -> bool:
        """Write a point's label at `flag` or near it.

        With `insist`, fall back to any side of the point.
        """
        look = self._look
        at = QPointF(flag.left() - look.px(4), flag.center().y())
        bold = klass == self._active
        for lift in (0, 1, 2, -1, -2):
            end = at - QPointF(0, lift * flag.height())
            if end.y() <= point.y() and self._write(end, text, None, self._size, bold, ((1, 0),)):
                foot = point - QPointF(0, look.px(7))
                tip = end.y() + flag.height() / 2 * (flag.left() < foot.x())
                self._painter.setPen(look.pen(look.theme.axis, 0.7))
                self._painter.drawLine(foot, QPointF(foot.x(), min(tip, foot.y())))
                return True
        return insist and self._write(point, text, None, self._size, bold)

    def _flags(self, poles: dict[int, tuple[float, float, float]]) -> dict[int, QRectF]:
        """Place the labels like flags on poles, and return their rectangles.

        `poles` has each point's x and y, and its label's width. A label goes higher than those that
        it would overlap on its right, so that no pole crosses a label.
        """
        line = self._look.line_height(self._size)
        lift = self._look.px(8)
        edge = self._plot.area.right() - 1
        flags: dict[int, tuple[float, float, float]] = {}
        for klass, (x, y, width) in sorted(poles.items(), key=lambda item: -item[1][0]):
            left = min(x + 1, edge - width)
            tops = [top for start, top, _ in flags.values() if start < left + width]
            flags[klass] = left, min([y - lift, *tops]) - 0.01 - line, width
        return {klass: QRectF(*flag, line) for klass, flag in flags.items()}

    def _name_curves(self, places: dict[int, QPointF]) -> None:
        content = self._content
        theme = self._look.theme
        hinge = content.hinge
        low = self._plot.view.viewRange()[0][0]
        if content.options.curve:
            name = content.loss.title.lower()
            if hinge:
                name = "squared hinge" if hinge.power == 2 else "hinge"
            for share in (0.94, 0.8, 0.65, 0.5, 0.35, 0.2):
                at = self._plot.to_pixel(
                    low * share, content.height_of(np.array([low * share])).item()
                )
                if self._write(at, name, theme.accent, self._size, True, ((1, -1), (-1, 1))):
                    break
        if content.options.zero_one:
            self._name_zero_one()
        if hinge and MARGIN in places:
            grip = places[MARGIN]
            beside = ((1, 0), (-1, 0), *SIDES)
            text = f"ε = {significant(hinge.margin, 4)}"
            self._write(
                grip + QPointF(self._look.px(3), 0), text, theme.warm, self._size, True, beside
            )
            if content.options.band and hinge.margin:
                self._name_band(grip.x())

    def _name_zero_one(self) -> None:
        """Label the 0-1 loss beside its line, clear of the curve, or else at its right end."""
        look = self._look
        area = self._plot.area
        low, high = self._plot.view.viewRange()[0]
        one = self._plot.to_pixel(0, 1).y()
        floor = self._plot.to_pixel(0, 0).y()
        for text in ("0-1 loss", "0-1\nloss"):
            lines = text.split("\n")
            width = max(look.text_width(each, self._size, True) for each in lines) + look.px(8)
            height = len(lines) * look.line_height(self._size) + look.px(4)
            # The curve never rises, so it comes closest to the label at the label's right end.
            difference = np.array([low + (high - low) * width / area.width()])
            curve = self._plot.to_pixel(0, self._content.height_of(difference).item()).y()
            for down, top in ((1, one + look.px(4)), (-1, one - height)):
                clear = curve <= top or not self._content.options.curve
                if clear and (down < 0 or one + height <= floor):
                    at = QPointF(area.left(), one)
                    if self._write(at, text, None, self._size, True, ((1, down),)):
                        return
        at = QPointF(area.right(), floor - look.px(4))
        self._write(at, "0-1 loss", None, self._size, True, ((-1, -1),))

    def _name_band(self, edge: float) -> None:
        """Label the margin's band, inside it if it is wide enough, or else beside it."""
        look = self._look
        zero = self._plot.to_pixel(0, 0).x()
        top = self._plot.area.top() - look.px(3)
        tries = [
            ((zero + edge) / 2, 0, "within\nthe margin"),
            (edge, 1, "← within\nthe margin"),
            (zero, -1, "within →\nthe margin"),
        ]
        for x, side, text in tries[edge - zero < 5.2 * look.text_px(self._size) :]:
            if self._write(QPointF(x, top), text, look.theme.warm, self._size, sides=((side, 1),)):
                return


def _shortened(name: str) -> str:
    return shortened(" ".join(name.split()), LONGEST_NAME)
