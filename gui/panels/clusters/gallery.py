"""Each cluster as its centroid's picture, its nearest members and a bar for its size or classes."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QPainter

from linearlens.engine.data.listing import counted
from linearlens.gui.painting.canvas import RIGHT, draw_class_label, draw_note, draw_text, highlight
from linearlens.gui.painting.pictures import draw_example, draw_pixels, draw_weights, fitted
from linearlens.gui.painting.rects import cut_bottom, cut_left, cut_right, tiles
from linearlens.gui.panels.clusters.content import ClusterContent
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.pointer import Target
from linearlens.gui.widgets.tiles import Tile, TileGrid, TileShape

SHAPE = TileShape(aspect=2.85, caption_lines=1, least_width=92, least_height=24, most_height=220)
# A centroid this tall, at scale 1, has two rows of members beside it.
TWO_ROWS_FROM = 56


class ClusterGallery(TileGrid):
    """A tile for each cluster.

    `chosen` carries an index into the sample: the member that was clicked, or else the one nearest
    the centroid.
    """

    chosen = Signal(int)
    grows = True

    def __init__(self) -> None:
        super().__init__("The clusters")
        self.content: ClusterContent | None = None
        self.members: dict[int, QRectF] = {}
        self.picked.connect(self._choose_nearest)

    def show_content(self, content: ClusterContent | None) -> None:
        self.content = content
        current = None
        if content and content.state.steps and content.selected is not None:
            current = int(content.state.assignments[content.selected])
        self.show_tiles(len(content.state.centres) if content else 0, SHAPE, current)

    def paint(self, painter: QPainter, look: Look) -> None:
        self.members = {}
        super().paint(painter, look)

    def paint_tile(self, painter: QPainter, look: Look, tile: Tile) -> None:
        content = self.content
        cluster = tile.number
        rest = QRectF(tile.picture)
        assert content is not None
        inputs = content.inputs
        state = content.state
        gutter = round(rest.width() * 0.035)
        rest.adjust(gutter, 0, -gutter, 0)
        bar = cut_bottom(rest, max(look.px(4), round(rest.height() * 0.09)), look.px(2))
        centroid = cut_left(rest, rest.height(), look.px(5))
        if inputs.data.is_images:
            draw_pixels(painter, centroid, state.centre_images[cluster])
        else:
            limit = None if inputs.data.raw else 3.0
            draw_weights(painter, look, centroid, state.centres[cluster], inputs, limit)
        rows = 1 + (rest.height() >= look.px(TWO_ROWS_FROM))
        columns = max(1, round(rest.width() / rest.height() * rows))
        places = tiles(rest, rows, columns, look.px(2))
        for place in () if state.steps else places:
            painter.fillRect(fitted(place, 1, 1), QColor(look.theme.inset))
        for place, member in zip(places, state.members(cluster).tolist(), strict=False):
            drawn = draw_example(painter, look, place, inputs, int(content.sample.rows[member]))
            self.members[member] = drawn
            if content.reveal:
                colour = QColor(look.class_colour(int(content.sample.labels[member])))
                painter.fillRect(cut_bottom(QRectF(drawn), look.px(2.5)), colour)
            if member == content.selected:
                highlight(painter, look, drawn)
        self._draw_bar(painter, look, QRectF(bar), content, cluster)
        words = QRectF(bar.left(), tile.caption.top(), bar.width(), tile.caption.height())
        self._draw_caption(painter, look, words, content, cluster)

    def target_in(self, tile: Tile, point: QPointF) -> Target:
        under = [member for member, rect in self.members.items() if rect.contains(point)]
        press = (
            partial(self.chosen.emit, under[0]) if under else partial(self.picked.emit, tile.number)
        )
        return Target(self.content.about(tile.number) if self.content else None, press)

    def _choose_nearest(self, cluster: int) -> None:
        if self.content and len(members := self.content.state.members(cluster)):
            self.chosen.emit(int(members[0]))

    def _draw_bar(
        self, painter: QPainter, look: Look, bar: QRectF, content: ClusterContent, cluster: int
    ) -> None:
        """Draw a bar of the cluster's relative size or, if labels are shown, its mix of classes."""
        counts = content.counts[cluster]
        width = bar.width()
        painter.fillRect(bar, QColor(look.theme.line))
        if not counts.any():
            return
        if not content.reveal:
            share = counts.sum() / content.state.sizes.max()
            painter.fillRect(cut_left(bar, width * share), QColor(look.theme.axis))
            return
        for klass in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist():
            part = cut_left(bar, width * counts[klass] / counts.sum())
            painter.fillRect(part, QColor(look.class_colour(klass)))

    def _draw_caption(
        self, painter: QPainter, look: Look, rect: QRectF, content: ClusterContent, cluster: int
    ) -> None:
        size = int(content.counts[cluster].sum())
        if majority := content.majority(cluster):
            klass, share = majority
            place = cut_right(rect, look.text_width(share, "small"), look.px(2))
            draw_text(painter, look, place, share, None, "small", RIGHT)
            name = content.inputs.data.class_names[klass]
            draw_class_label(painter, look, rect, klass, name, "small")
            return
        name = f"centroid {cluster + 1}"
        draw_text(painter, look, rect, name, None, "small")
        if content.state.steps:
            space = rect.width() - look.text_width(name, "small") - look.px(4)
            count = look.fitting(space, counted(size, "member"), f"{size:,}", "")
            draw_note(painter, look, rect, count, RIGHT)
