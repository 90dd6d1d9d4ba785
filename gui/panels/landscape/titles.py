"""The names of the directions, written along the edges of a map that has no axes."""

from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QTransform

from linearlens.engine.explain.landscape import axis_titles
from linearlens.engine.landscape import Chart
from linearlens.gui.painting.canvas import draw_note
from linearlens.gui.panels.landscape.flat import FlatView
from linearlens.gui.panels.landscape.surface_3d import SurfaceView
from linearlens.gui.theme.look import Look

# A map that is shorter than this many lines of text has no titles, to leave space for the paths'
# names.
LOWEST_TITLED = 8


class Title(NamedTuple):
    text: str
    place: QRectF
    transform: QTransform

    @property
    def rect(self) -> QRectF:
        return self.transform.mapRect(self.place)

    def draw(self, painter: QPainter, look: Look) -> None:
        painter.save()
        painter.setTransform(self.transform, True)
        draw_note(painter, look, self.place, self.text)
        painter.restore()


def titles_of(chart: Chart, view: FlatView | SurfaceView, look: Look, space: QRectF) -> list[Title]:
    names = axis_titles(chart)
    if space.height() < LOWEST_TITLED * look.line_height("small"):
        return []
    if isinstance(view, SurfaceView):
        floor = [QPointF(*corner) for corner in view.floor.tolist()]
        near = int(view.floor[:, 1].argmax())
        left = int(view.floor[:, 0].argmin())
        found = [_along(look, ("loss →",), floor[left], QPointF(*view.corners[left]), -1)]
        # The two edges that meet at the nearest corner.
        for edge in (near - 1, near):
            start, end = sorted((floor[edge], floor[(edge + 1) % 4]), key=QPointF.x)
            found.append(_along(look, names[edge % 2], start, end, 1))
    elif chart.framing.pair:
        return []
    else:
        found = [
            _along(look, names[0], space.bottomLeft(), space.bottomRight(), -1),
            _along(look, names[1], space.bottomLeft(), space.topLeft(), 1),
        ]
    titles: list[Title] = []
    for title in filter(None, found):
        if not any(title.rect.intersects(other.rect) for other in titles):
            titles.append(title)
    return titles


def _along(
    look: Look, versions: tuple[str, ...], start: QPointF, end: QPointF, side: int
) -> Title | None:
    """A title along an edge, in the first of `versions` that fits. None if none does.

    It goes under the edge if `side` is 1, and over it if -1.
    """
    edge = QLineF(start, end)
    line = look.line_height("small")
    for text in (version.replace("\n", " ") for version in versions):
        if (width := look.text_width(text, "small")) <= edge.length() - 2 * line:
            place = QRectF(-width / 2, (0.6 * side - 0.5) * line, width, line)
            middle = QTransform.fromTranslate(*edge.center().toTuple())
            return Title(text, place, middle.rotate(-edge.angle()))
    return None
