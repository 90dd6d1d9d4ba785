"""The built-in datasets as groups of tiles. It is one stop for Tab, and arrows move within it."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QScrollArea, QSizePolicy, QWidget

from linearlens.engine.data import BUILTINS, is_available
from linearlens.gui.chooser.covers import Cover, draw_cover
from linearlens.gui.painting.canvas import CENTRE, draw_box, draw_note, draw_text, painting, tooltip
from linearlens.gui.theme.look import RADIUS, Look, look_of
from linearlens.gui.widgets.controls import label
from linearlens.gui.widgets.keys import arrow_of

COLUMNS = 3
TILE_WIDTH = 118
TILE_HEIGHT = 80
TILE_GAP = 6


def group_of(name: str) -> str:
    if not BUILTINS[name].make:
        return "Pictures"
    return "Worked examples" if name.startswith("worked") else "Points in the plane"


def download_size(name: str) -> str:
    return f"{max(1, round(BUILTINS[name].download_bytes / 1e6))} MB"


class DatasetTile(QAbstractButton):
    """A built-in dataset's tile in the gallery.

    `fetched` is how much of a download has arrived, while one is under way.
    """

    moved = Signal(int, int)

    def __init__(self, name: str) -> None:
        super().__init__(checkable=True)
        self.name = name
        self.is_here = True
        self.cover: Cover | None = None
        self.fetched: float | None = None
        self.setAccessibleName(BUILTINS[name].title)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)

    def look_for_data(self) -> None:
        self.is_here = is_available(self.name)
        missing = "" if self.is_here else f" A download of {download_size(self.name)}."
        self.setAccessibleDescription(BUILTINS[self.name].description + missing)
        self.setToolTip(tooltip(self.accessibleDescription()))
        self.update()

    def show_fetched(self, fraction: float | None) -> None:
        if fraction != self.fetched:
            self.fetched = fraction
            self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(look_of(self).px(TILE_WIDTH), look_of(self).px(TILE_HEIGHT))

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if arrow := arrow_of(event):
            self.moved.emit(*arrow)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            self._paint(painter, look_of(self))

    def _paint(self, painter: QPainter, look: Look) -> None:
        theme = look.theme
        chosen = self.isChecked()
        card = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        inset = look.px(6)
        edge = theme.accent if chosen else theme.axis if self.underMouse() else theme.line
        width = 2 if self.hasFocus() else 1
        pen = look.pen(theme.ink if self.hasFocus() and not chosen else edge, width)
        draw_box(painter, card, theme.selected if chosen else theme.surface, look.px(RADIUS), pen)
        title = card.adjusted(0, card.height() - look.line_height("small") - inset * 1.5, 0, 0)
        colour = theme.accent if chosen else theme.ink
        draw_text(painter, look, title, BUILTINS[self.name].title, colour, "small", CENTRE, chosen)
        picture = card.adjusted(inset, inset, -inset, -title.height())
        if self.is_here and self.cover is not None:
            draw_cover(painter, look, picture, self.cover)
            return
        draw_box(painter, picture, theme.inset, look.px(4))
        if not self.is_here:
            self._paint_download(painter, look, picture)
        elif BUILTINS[self.name].needs_download:
            draw_note(painter, look, picture, "On this computer", CENTRE)

    def _paint_download(self, painter: QPainter, look: Look, picture: QRectF) -> None:
        painter.setPen(look.pen(look.theme.accent, 1.6))
        centre = picture.center() - QPointF(0, look.px(8))
        for stroke in ([(0, -8), (0, 3)], [(-4, -1), (0, 3), (4, -1)], [(-7, 7), (7, 7)]):
            painter.drawPolyline([centre + QPointF(x, y) * look.scale for x, y in stroke])
        text = download_size(self.name) if self.fetched is None else f"{self.fetched:.0%}"
        below = picture.translated(0, look.px(12))
        draw_note(painter, look, below, text, CENTRE)


class DatasetGallery(QScrollArea):
    picked = Signal(str)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName("Built-in datasets")
        self.tiles: dict[str, DatasetTile] = {}
        self._rows: list[list[DatasetTile]] = []
        page = QWidget()
        self._grid = QGridLayout(page)
        for group in ("Pictures", "Points in the plane", "Worked examples"):
            self._grid.addWidget(label(group, "muted"), self._grid.rowCount(), 0, 1, COLUMNS)
            names = [name for name in BUILTINS if group_of(name) == group]
            for start in range(0, len(names), COLUMNS):
                self._add_row(names[start : start + COLUMNS])
        self.setWidget(page)
        # The one tile that Tab stops at.
        self.entry = self._rows[0][0]

    def restyle(self) -> None:
        look = look_of(self)
        self._grid.setSpacing(look.px(TILE_GAP))
        self._grid.setContentsMargins(0, 0, look.px(2), 0)
        self.setFixedWidth(COLUMNS * (look.px(TILE_WIDTH) + look.px(TILE_GAP)) + look.px(4))

    def show_choice(self, name: str | None) -> None:
        self.entry = self.tiles.get(name or "", self.entry)
        for tile in self.tiles.values():
            tile.setChecked(tile.name == name)
            tile.look_for_data()
            policy = Qt.FocusPolicy.StrongFocus if tile is self.entry else Qt.FocusPolicy.ClickFocus
            tile.setFocusPolicy(policy)
        self.ensureWidgetVisible(self.entry)

    def show_covers(self, covers: dict[str, Cover]) -> None:
        for name, cover in covers.items():
            self.tiles[name].cover = cover
            self.tiles[name].update()

    def _add_row(self, names: list[str]) -> None:
        line = self._grid.rowCount()
        row = len(self._rows)
        self._rows.append([DatasetTile(name) for name in names])
        for column, tile in enumerate(self._rows[-1]):
            self.tiles[tile.name] = tile
            self._grid.addWidget(tile, line, column)
            tile.clicked.connect(lambda _=False, name=tile.name: self.picked.emit(name))
            tile.moved.connect(lambda down, across, c=column: self._move(row, c, down, across))

    def _move(self, row: int, column: int, down: int, across: int) -> None:
        tiles = list(self.tiles.values())
        line = self._rows[_within(row + down, len(self._rows))]
        place = tiles.index(line[_within(column, len(line))]) + across
        tile = tiles[_within(place, len(tiles))]
        tile.setFocus()
        self.picked.emit(tile.name)


def _within(place: int, count: int) -> int:
    return max(0, min(place, count - 1))
