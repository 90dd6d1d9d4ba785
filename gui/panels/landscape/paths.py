"""Paints the runs' paths, or one step's arrows, on a flat map or a 3-D surface."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.common.arrays import Floats
from linearlens.engine.landscape.chart import Chart, Course
from linearlens.engine.landscape.paths import Track
from linearlens.gui.panels.landscape import marks
from linearlens.gui.panels.landscape.captions import arrow_colour, arrow_label
from linearlens.gui.panels.landscape.flat import FlatView
from linearlens.gui.panels.landscape.labels import Label, Labeller
from linearlens.gui.panels.landscape.surface_3d import SurfaceView
from linearlens.gui.panels.landscape.terrain import Terrain, colours_at
from linearlens.gui.panels.landscape.titles import titles_of
from linearlens.gui.panels.landscape.trails import Trail
from linearlens.gui.theme.look import Look, faded

# An arrow shorter than this many pixels is named only in the legend.
SHORTEST_LABELLED = 45
# A racer's arrow is this many steps long, up to this many pixels.
VELOCITY_STEPS = 3
LONGEST_VELOCITY = 48
PATH_SAMPLES = 150
# Multiplying a point by this drops it onto the surface.
ON_GROUND = np.array([1, 1, 0])

# A point, its name and its colour.
PointLabel: TypeAlias = tuple[Floats, str, str]


class PathPainter:
    """Paints one chart from one viewpoint. A point is (a, b, height above the surface)."""

    def __init__(
        self,
        chart: Chart,
        terrain: Terrain,
        view: FlatView | SurfaceView,
        look: Look,
        space: QRectF,
    ) -> None:
        self.view = view
        self._chart = chart
        self._terrain = terrain
        self._look = look
        self._points: dict[Track, Floats] = {}
        self._titles = titles_of(chart, view, look, space)
        self._title_rects = [title.rect for title in self._titles]
        self._labels: list[Label] = []
        self._labeller = Labeller(look, space)
        self._lines: list[Floats] = []
        self._arrows: tuple[Floats, ...] = ()
        self._path_pixels: Floats | None = None

    def points_of(self, track: Track) -> Floats:
        if track not in self._points:
            rises = np.zeros(len(track.states))
            if isinstance(self.view, SurfaceView) and track.places[:, 2].any():
                losses = self._chart.losses_on(track, self._terrain.loss_grid.surface)
                rises = np.nan_to_num(losses - self.view.loss_at(track.points))
            self._points[track] = np.column_stack([track.points, rises])
        return self._points[track]

    def paint_settled(self, painter: QPainter, trails: Sequence[Trail]) -> None:
        """Paint the parts of the paths that the chart already holds, which can be cached."""
        look = self._look
        view = self.view
        loss_grid = self._terrain.loss_grid
        paths = [self._settled(trail.course) for trail in trails]
        for trail, path in zip(trails, paths, strict=True):
            if 0 < len(path) < len(whole := self.points_of(trail.course.track)):
                ahead = view.segments(whole[len(path) - 1 :])[0]
                marks.draw_faint(painter, look, ahead, trail.colour)
        if paths[-1][:, 2].any():
            self._paint_drop_lines(painter, paths[-1], trails[-1].colour)
        for trail, path in zip(trails, paths, strict=True):
            self._paint_line(painter, path, trail.colour)
        if len(trails) == 1:
            # A run that has just become the current one has no known losses until the next chart.
            losses = self._chart.losses_on(trail.course.track, loss_grid.surface)[: len(path)]
            seen = np.flatnonzero(view.is_seen(path) & ~np.isnan(losses))
            pixels = view.pixels(path[seen])
            dots = marks.uncrowded(look, pixels)
            fills = colours_at(look.theme, loss_grid.scale.place(losses[seen[dots]]))
            marks.draw_filled_dots(painter, look, pixels[dots], trail.colour, fills)

    def paint_live(self, painter: QPainter, trails: Sequence[Trail], can_drag: bool) -> None:
        """Paint the steps newer than the chart, the start, and each run's current point."""
        look = self._look
        view = self.view
        paths = [(trail, path) for trail in trails if len(path := self._whole(trail.course))]
        if not paths:
            self._labels = []
            return
        for trail, path in paths:
            self._paint_line(painter, path[max(0, trail.course.settled - 1) :], trail.colour)
        own = paths[-1][1]
        heads = np.array([path[-1] for _, path in paths])
        shown = np.flatnonzero(view.shows(heads)).tolist()
        racing = [index for index in shown if paths[index][0].is_racing]
        arrows = self._paint_velocities(painter, heads[racing], [paths[i][0] for i in racing])
        lines = [path for _, path in paths]
        labels = []
        if view.shows(own[:1]).all():
            marks.draw_start(painter, look, self._pixel(own[0]))
        pixels = view.pixels(heads).tolist()
        is_seen = view.is_seen(heads).tolist()
        has_moved = (heads != own[0]).any(axis=1).tolist()
        for index in shown:
            trail = paths[index][0]
            colour = trail.colour if is_seen[index] else faded(trail.colour, 0.45)
            radius = marks.HEAD_RADIUS if has_moved[index] else marks.DOT_RADIUS
            marks.draw_point(painter, look, QPointF(*pixels[index]), colour, radius)
            if trail.name and (has_moved[index] or len(paths) > 1):
                labels.append((heads[index], trail.name, trail.colour))
        start = "start: drag me" if can_drag and (own == own[0]).all() else "start"
        labels.append((own[0], start, look.theme.ink))
        self._keep(lines, labels, *arrows)

    def paint_step(self, painter: QPainter) -> None:
        look = self._look
        view = self.view
        chart = self._chart
        now, after = self.points_of(chart.track)[[0, -1]]
        step = chart.moment.iteration
        ink = look.theme.ink
        lines = [np.array([now, after])]
        labels = [(now, f"step {step:,}", ink)]
        if (after != now).any():
            labels.append((after, f"step {step + 1:,}", ink))
        # Draw the longest arrow first, so that it does not hide the others.
        for arrow in sorted(chart.framing.arrows, key=lambda each: -math.hypot(each.a, each.b)):
            lines.append(np.array([now, (arrow.a, arrow.b, 0)]))
            ends = view.pixels(lines[-1])
            colour = arrow_colour(look, arrow)
            marks.draw_cased_arrow(painter, look, ends, colour)
            if math.dist(*ends) > look.px(SHORTEST_LABELLED):
                labels.append((lines[-1][1], arrow_label(chart, arrow), colour))
        marks.draw_ring(painter, look, self._pixel(after))
        marks.draw_point(painter, look, self._pixel(now), look.theme.accent)
        self._keep(lines, labels)

    def paint_titles(self, painter: QPainter, card: QRectF) -> None:
        for title in self._titles:
            if not title.rect.intersects(card):
                title.draw(painter, self._look)

    def paint_words(self, painter: QPainter, card: QRectF) -> None:
        """Paint the names of what was last painted, clear of the titles and of a preview's card."""
        labels = [label for label in self._labels if not card.contains(label.at)]
        self._labeller.paint(painter, labels, [card, *self._title_rects], self.path_pixels)

    def path_pixels(self) -> Floats:
        """Pixels along the lines last painted, for the labels and the preview card to avoid."""
        if self._path_pixels is None:
            lines = [line[:: -(1 + len(line) // PATH_SAMPLES)] for line in self._lines]
            between = (np.linspace(p[:-1], p[1:], 1 + PATH_SAMPLES // len(p)) for p in lines)
            points = np.vstack([np.empty((0, 3)), *lines, *(p.reshape(-1, 3) for p in between)])
            arrows = (np.linspace(start, tip, 12) for start, tip in self._arrows)
            self._path_pixels = np.vstack([self.view.pixels(points), *arrows])
        return self._path_pixels

    def _pixel(self, point: Floats) -> QPointF:
        return QPointF(*self.view.pixels(point[None])[0])

    def _settled(self, course: Course) -> Floats:
        return self.points_of(course.track)[: course.settled]

    def _whole(self, course: Course) -> Floats:
        """A run's whole path. Steps newer than the chart are given the last known height."""
        settled = self._settled(course)
        rises = np.full(len(course.tail.states), settled[-1, 2] if len(settled) else 0)
        return np.vstack([settled, np.column_stack([course.tail.points, rises])])

    def _paint_velocities(
        self, painter: QPainter, heads: Floats, trails: Sequence[Trail]
    ) -> list[Floats]:
        """Draw each racer's velocity as an arrow, and return the arrows' ends.

        Each arrow is lengthened by the size of the racer's dot, so that a short one still shows.
        """
        if not trails:
            return []
        look = self._look
        arrows = []
        starts = self.view.pixels(heads)
        steps = self.view.pixels(heads + [(*trail.course.velocity, 0) for trail in trails]) - starts
        for trail, start, step in zip(trails, starts, steps, strict=True):
            length = min(VELOCITY_STEPS * (pace := math.hypot(*step)), look.px(LONGEST_VELOCITY))
            if length > 1:
                reach = length + look.px(2 * marks.HEAD_RADIUS)
                arrows.append(np.array([start, start + step * (reach / pace)]))
                marks.draw_cased_arrow(painter, look, arrows[-1], trail.colour)
        return arrows

    def _paint_line(self, painter: QPainter, points: Floats, colour: str) -> None:
        if len(points) > 1:
            kept = np.append(marks.spaced(self.view.pixels(points[:-1]), self._look.px(2)), -1)
            seen, hidden = self.view.segments(points[kept])
            marks.draw_faint(painter, self._look, hidden, colour)
            marks.draw_path(painter, self._look, seen, colour)

    def _paint_drop_lines(self, painter: QPainter, points: Floats, colour: str) -> None:
        """Paint the shadow of a path that is off the plane, and the lines that join the two."""
        look = self._look
        view = self.view
        marks.draw_faint(painter, look, view.segments(points * ON_GROUND)[0], look.theme.muted)
        points = points[view.is_seen(points)]
        tops = view.pixels(points)
        kept = marks.spaced(tops, look.px(marks.DOT_SPACING / 2))
        drop_lines = np.hstack([tops[kept], view.pixels(points[kept] * ON_GROUND)])
        marks.draw_faint(painter, look, drop_lines, colour)

    def _keep(self, lines: list[Floats], labels: list[PointLabel], *arrows: Floats) -> None:
        """Remember what was painted, so that the labels and the preview card can avoid it."""
        self._lines = lines
        self._arrows = arrows
        self._path_pixels = None
        points = np.array([point for point, _, _ in labels])
        found = zip(self.view.pixels(points).tolist(), self.view.shows(points), labels, strict=True)
        self._labels = [Label(QPointF(*at), *label[1:]) for at, shows, label in found if shows]
