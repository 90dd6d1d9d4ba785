"""The 2-D view's picture: regions below, and points, rings and arrows above."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPixmap, QResizeEvent

from linearlens.engine.analysis.plane import Decisions, Rows
from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.data.dataset import Dataset, SplitName
from linearlens.engine.data.drawing import is_drawing
from linearlens.engine.regions import Rectangle, view_around
from linearlens.gui.painting.cache import blank_pixmap, is_on_screen
from linearlens.gui.painting.canvas import painting
from linearlens.gui.painting.pictures import rgb_of, to_image
from linearlens.gui.panels.plane.lift import Lift
from linearlens.gui.panels.plane.markers import (
    PALE_TINT,
    STRONG_TINT,
    draw_markers,
    fill_regions,
    placed,
    tint,
)
from linearlens.gui.panels.plane.options import PlaneOptions
from linearlens.gui.plots.camera import Camera, Glide
from linearlens.gui.plots.marks import CachedLayer, draw_arrow, draw_dots, draw_line, draw_trace
from linearlens.gui.plots.point_plot import PointPlot
from linearlens.gui.plots.polylines import draw_segments
from linearlens.gui.theme.look import Look, faded

# If the two columns' ranges differ by more than this ratio, each axis gets its own scale. Otherwise
# the points would form a thin line.
MOST_UNEVEN = 5.0
# Below that ratio, one axis may still be stretched by up to this factor, to fill the plot.
MOST_STRETCH = 1.6
# The corners of a blank drawing.
CANVAS = np.array([(-4.0, -3.0), (4.0, 3.0)])
FRAME_MILLISECONDS = 16
# With more classes than this, the weight arrows are too crowded to tell apart.
MOST_ARROWS = 10
KEYS = (
    "Up and Down pick a point, Shift and the arrows move it, Delete removes it, and Enter adds "
    "one beside it."
)


NOTHING: Floats = np.empty((0, 2))

# With this many points or fewer, they are drawn larger, unless the user painted the dataset.
FEW_POINTS = 40
FEW_POINTS_ZOOM = 1.5


class PlaneContent(NamedTuple):
    """The points that are shown, as rows of each split and two columns."""

    data: Dataset
    rows: Rows
    columns: tuple[int, int]

    @property
    def is_editable(self) -> bool:
        return self.data.shape == (2,) and self.columns == (0, 1)

    def points(self, split: SplitName, rows: Ints | None = None) -> Floats:
        rows = self.rows[split] if rows is None else rows
        return self.data.split(split).x[rows[:, None], self.columns]


class PlaneQuery(NamedTuple):
    """A place, its nearest training points, and how they vote."""

    place: Floats
    neighbours: Floats
    labels: Ints
    winner: int


class Field(PointPlot):
    resized = Signal()

    def __init__(self) -> None:
        super().__init__("Points in the plane", KEYS, "", "", grid=False)
        self.options = PlaneOptions()
        self.shown: PlaneContent | None = None
        self.decisions: Decisions | None = None
        self.wrong = self.batch = self.picked = NOTHING
        self.query: PlaneQuery | None = None
        # The class whose score difference is the height in the lifted view.
        self.lifted = 0
        # The points of the stroke in progress, in data coordinates.
        self.stroke = NOTHING
        self.stroke_width = 0.0
        self.glide = Glide()
        self._was_seen = False
        self.next_frame = QTimer(self, singleShot=True, interval=FRAME_MILLISECONDS)
        self.next_frame.timeout.connect(self.refresh)
        self._is_even = True
        self._around = Rectangle(0, 1, 0, 1)
        self._points = CachedLayer(self)
        self._cells = CachedLayer(self)
        self._stamps: dict[object, QPixmap] = {}
        self.navigation.keeps_shape = True
        self.underlay = self._paint_regions
        self.overlay = self._paint_points

    @property
    def bounds(self) -> Rectangle:
        across, up = self.view.viewRange()
        return Rectangle(*across, *up)

    @property
    def splits(self) -> list[SplitName]:
        rows = self.shown.rows if self.shown else ()
        return [name for name in rows if name == "train" or self.options.validation]

    @property
    def suits_arrows(self) -> bool:
        """Whether to draw the weight vectors.

        On stretched axes an arrow would not meet its decision boundary at a right angle.
        """
        few = self.shown is not None and len(self.shown.data.class_names) <= MOST_ARROWS
        return few and self._is_even

    @property
    def is_lifted(self) -> bool:
        return self.options.lift and self.options.model == "linear"

    @property
    def mark_scale(self) -> float:
        shown = self.shown
        few = shown and len(shown.rows["train"]) <= FEW_POINTS and not is_drawing(shown.data)
        return super().mark_scale * (FEW_POINTS_ZOOM if few else 1)

    def show_content(self, shown: PlaneContent, edited: bool) -> None:
        self.shown = shown
        # Animate the camera only for data that is already on screen.
        self._was_seen &= edited
        if not edited:
            self.navigation.show_whole()

    @property
    def brush(self) -> int:
        """The class that the brush paints."""
        count = len(self.shown.data.class_names) if self.shown else 0
        return self.options.add if 0 <= self.options.add < count else 0

    def values_at(self, pixels: Floats) -> Floats | None:
        return None if self.glide.shown.lift else super().values_at(pixels)

    def pixels_of(self, values: Floats) -> Floats | None:
        return None if self.glide.shown.lift else super().pixels_of(values)

    def frame(self, edited: bool) -> None:
        """Show all the points. After an edit the view stays put, unless a point is outside it."""
        assert self.shown is not None
        self._fit_view()
        points = np.vstack([self.shown.points(name) for name in self.shown.rows])
        low, high = np.transpose(self.navigation.whole)
        if not (edited and (points >= low - 1e-6).all() and (points <= high + 1e-6).all()):
            is_drawn = is_drawing(self.shown.data)
            self._around = view_around(np.vstack([points, CANVAS]) if is_drawn else points, 0.05)
            self._fit_view()

    def paint(self, painter: QPainter, look: Look) -> None:
        options = self.options
        decisions = self.decisions
        on_screen = is_on_screen(painter, self)
        if decisions is None or decisions.node_scores is None:
            super().paint(painter, look)
            self._was_seen |= on_screen and decisions is not None
            return
        wanted = Camera(1, options.turn, options.tilt) if options.lift else Camera()
        before = self.glide.shown
        self.glide.follow(wanted, eased=on_screen and self._was_seen)
        self._was_seen |= on_screen
        if self.glide.is_moving or self.glide.shown != before:
            self.next_frame.start()
        if not self.glide.shown.lift:
            super().paint(painter, look)
            return
        painter.fillRect(self.rect(), QColor(look.theme.surface))
        splits = [name for name in self.splits if name in decisions.scores]
        lift = Lift(decisions, self.lifted, splits, self.glide.shown, self.area, look)
        lift.paint(painter, look, self.mark_scale, options.mistakes)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:
            self.resized.emit()

    def _fit_view(self) -> None:
        low, high = self._around.corners[[0, 2]]
        middle = (low + high) / 2
        half = (high - low) / 2
        options = self.options
        self._is_even = bool(half.max() <= MOST_UNEVEN * half.min())
        # Do not stretch an axis when angles or distances matter.
        stretch = 1 if options.equal or options.arrows or options.model == "knn" else MOST_STRETCH
        # Fit twice, because the ranges set the tick labels, whose width changes the plot's area.
        for _ in range(2):
            self.refresh()
            space = np.array(self.area.size().toTuple())
            even = np.maximum(half, space * (half / space).max() / stretch)
            reach = even if self._is_even else half
            across, up = np.column_stack([middle - reach, middle + reach]).tolist()
            self.set_range(tuple(across), tuple(up))

    def _paint_regions(self, painter: QPainter, look: Look) -> None:
        decisions = self.decisions
        shaded = self.options.regions
        if decisions is None:
            return
        if decisions.grid is not None and shaded:
            self._cells.paint(
                painter, decisions, lambda still: self._paint_cells(still, look, decisions)
            )
        regions, zero_loss = (
            placed(group, lambda loop: self.to_pixels(*loop.T))
            for group in (decisions.regions if shaded else {}, decisions.zero_loss_regions)
        )
        if shaded:
            fill_regions(
                painter, look, regions, PALE_TINT if zero_loss else (PALE_TINT + STRONG_TINT) / 2
            )
            fill_regions(painter, look, zero_loss, STRONG_TINT)
        for klass, loops in zero_loss.items():
            for loop in loops:
                draw_trace(painter, loop, look.pen(look.class_colour(klass), 1.3, (4, 3)))
        # Every boundary is shared by two regions, so the first region needs no outline.
        for loop in (loop for loops in list(regions.values())[1:] for loop in loops):
            draw_trace(painter, loop, look.pen(look.theme.ink, 1.5))

    def _paint_cells(self, painter: QPainter, look: Look, decisions: Decisions) -> None:
        assert decisions.grid is not None
        tints = [tint(look, klass, STRONG_TINT) for klass in range(decisions.grid.max() + 1)]
        colours = np.array([rgb_of(each) for each in tints], np.uint8)
        left, right, bottom, top = decisions.slice.view
        place = QRectF(self.to_pixel(left, top), self.to_pixel(right, bottom))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        cells = decisions.grid[::-1]
        picture = colours[cells]
        changes = (np.diff(cells, axis=0)[:, 1:] != 0) | (np.diff(cells, axis=1)[1:] != 0)
        picture[1:, 1:][changes] = rgb_of(look.theme.axis)
        painter.drawImage(place, to_image(picture))

    def _paint_points(self, painter: QPainter, look: Look) -> None:
        content = self.shown
        theme = look.theme
        mark_scale = self.mark_scale
        if content is None:
            return
        self._stamp(painter, self.batch, 7.5 * mark_scale, faded(theme.ink, 0.2), None)
        self._stamp(painter, self.wrong, 6.4 * mark_scale, None, theme.bad)
        key = content.data, content.columns, self.splits
        self._points.paint(painter, key, lambda still: self._paint_markers(still, look, content))
        draw_dots(
            painter, self.to_pixels(*self.picked.T), 9 * mark_scale, None, look.pen(theme.ink, 2)
        )
        arrows = self.decisions.arrows if self.decisions else None
        if self.options.arrows and self.suits_arrows and arrows is not None:
            self._paint_arrows(painter, look, arrows, content.data.class_names)
        if self.query:
            self._paint_query(painter, look, self.query, content.data.class_names)
        if len(self.stroke):
            self._paint_stroke(painter, look)
        elif not len(content.data.train):
            self.hint(
                painter, "Drag to paint points. A class’s key changes the brush.", "Paint here."
            )

    def _paint_markers(self, painter: QPainter, look: Look, content: PlaneContent) -> None:
        for split in reversed(self.splits):
            labels = content.data.split(split).y[content.rows[split]]
            pixels = self.to_pixels(*content.points(split).T).round()
            draw_markers(painter, look, pixels, labels, self.mark_scale, split != "train")

    def _paint_stroke(self, painter: QPainter, look: Look) -> None:
        pixels = self.to_pixels(*self.stroke.T)
        if self.options.tool == "brush":
            draw_markers(painter, look, pixels, np.full(len(pixels), self.brush), self.mark_scale)
        elif self.options.tool == "eraser":
            draw_dots(painter, pixels, self.stroke_width / 2, faded(look.theme.surface, 0.6), None)
        else:
            draw_line(painter, pixels, look.pen(look.theme.accent, 3))

    def _paint_query(
        self, painter: QPainter, look: Look, query: PlaneQuery, names: list[str]
    ) -> None:
        at = self.to_pixels(*query.place)
        ends = self.to_pixels(*query.neighbours.T)
        ink = look.theme.ink
        mark_scale = self.mark_scale
        votes = (query.labels == query.winner).sum()
        draw_segments(
            painter, np.hstack([np.broadcast_to(at, ends.shape), ends]), look.pen(ink, 1.2)
        )
        draw_dots(painter, ends, 7 * mark_scale, look.theme.surface, look.pen(ink, 1.2))
        draw_markers(painter, look, ends, query.labels, mark_scale)
        draw_dots(painter, at, 7 * mark_scale, look.class_colour(query.winner), look.pen(ink, 2.5))
        words = f"{names[query.winner][:24]}: {votes} of {len(ends)}"
        # Put the label above or below all the neighbours, whichever is nearer to the query.
        low, high = np.vstack([at, ends]).min(axis=0), np.vstack([at, ends]).max(axis=0)
        clear = (low[1] - 6 * mark_scale, -1), (high[1] + 6 * mark_scale, 1)
        for y, side in (*sorted(clear, key=lambda each: abs(each[0] - at[0, 1])), (at[0, 1], 1)):
            if self.label(painter, QPointF(at[0, 0], y), words, None, "body", True, ((0, side),)):
                break

    def _paint_arrows(
        self, painter: QPainter, look: Look, arrows: Floats, names: list[str]
    ) -> None:
        width = self.mark_scale / look.scale
        tips = []
        for klass, arrow in enumerate(arrows):
            ends = self.to_pixels(*arrow.T)
            draw_arrow(painter, look, ends, look.pen(look.theme.ink, 4.4 * width), -2 * width)
            draw_arrow(painter, look, ends, look.pen(look.class_colour(klass), 2.8 * width))
            tips.append((names[klass], ends))
        for name, (tail, tip) in tips:
            if np.hypot(*(way := tip - tail)) > look.px(16):
                across, down = np.round(way / np.abs(way).max()).astype(int).tolist()
                self.label(painter, QPointF(*tip), name[:16], bold=True, sides=((across, down),))

    def _stamp(
        self,
        painter: QPainter,
        points: Floats,
        radius: float,
        fill: QColor | None,
        edge: str | None,
    ) -> None:
        """Draw dots as `draw_dots` does, but by copying one ready-made dot, which is quicker."""
        pixels = self.to_pixels(*points.T)
        half = round(radius + self.look.px(2))
        pen = self.look.pen(edge, 1.1) if edge else None
        if not is_on_screen(painter, self):
            draw_dots(painter, pixels, radius, fill, pen)
            return
        key = self.look, radius, edge, painter.device().devicePixelRatioF()
        if key not in self._stamps:
            self._stamps[key] = blank_pixmap(painter, 2 * half, 2 * half)
            with painting(self._stamps[key]) as stamp:
                draw_dots(stamp, np.full((1, 2), float(half)), radius, fill, pen)
        dot = self._stamps[key]
        for x, y in (pixels - half).round().astype(int).tolist():
            painter.drawPixmap(x, y, dot)
