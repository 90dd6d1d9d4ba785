"""A pop-up for choosing the two weights that train."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from linearlens.engine.landscape.views import Pair
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.canvas import highlight
from linearlens.gui.painting.pictures import column_at, column_rect, draw_weights
from linearlens.gui.theme.look import PADDING, Look, look_of
from linearlens.gui.widgets.controls import Dropdown, label
from linearlens.gui.widgets.pointer import Interactive, Shape, Target

TEMPLATE_SIDE = 168


class Template(Interactive):
    """One class's weights as a picture. A click picks one weight."""

    picked = Signal(int)

    def __init__(self, moment: Moment, weight: tuple[int, int]) -> None:
        super().__init__("Template", Qt.FocusPolicy.NoFocus)
        self.moment = moment
        self.weight = weight
        self._place = QRectF(0, 0, 1, 1)

    def paint(self, painter: QPainter, look: Look) -> None:
        klass, column = self.weight
        inputs = self.moment.inputs
        values = self.moment.params[klass, :-1]
        self._place = draw_weights(painter, look, QRectF(self.rect()), values, inputs)
        if column < inputs.width:
            highlight(painter, look, column_rect(column, self._place, inputs), look.theme.ink)

    def target_at(self, point: QPointF) -> Target | None:
        if (column := column_at(point, self._place, self.moment.inputs)) is None:
            return None
        pick = partial(self.picked.emit, column)
        return Target("Click a weight to choose it.", pick, cursor=Shape.CrossCursor)


class PairPicker(QFrame):
    """The popup for choosing the weight on each axis.

    Choosing the other axis's weight swaps the two.
    """

    chosen = Signal(object)

    def __init__(self, parent: QWidget, moment: Moment, pair: Pair) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("kind", "card")
        self.pair = pair
        look = look_of(parent)
        classes = dict(enumerate(moment.data.class_names))
        count = moment.inputs.width + moment.settings.bias
        columns = {column: moment.inputs.name_of(column) for column in range(count)}
        self.classes = [Dropdown("Class", "Whose score the weight adds to.", classes) for _ in pair]
        self.columns = [Dropdown("Input", "What the weight multiplies.", columns) for _ in pair]
        self.templates = [Template(moment, weight) for weight in pair]
        grid = QGridLayout(self)
        side = look.px(TEMPLATE_SIDE)
        grid.setContentsMargins(*[look.px(PADDING)] * 4)
        for axis, title in enumerate(("Across", "Up")):
            parts = label(title, "title"), self.classes[axis], self.columns[axis]
            for row, widget in enumerate((*parts, self.templates[axis])):
                widget.setFixedWidth(side)
                grid.addWidget(widget, row, axis)
            self.templates[axis].setFixedHeight(side if moment.data.is_images else side // 3)
            self._connect(axis)
        self._show_pair()

    def _connect(self, axis: int) -> None:
        self.classes[axis].chosen.connect(lambda klass: self._pick(axis, klass, self.pair[axis][1]))
        for signal in (self.columns[axis].chosen, self.templates[axis].picked):
            signal.connect(lambda column: self._pick(axis, self.pair[axis][0], column))

    def _pick(self, axis: int, klass: int, column: int) -> None:
        other = self.pair[axis] if self.pair[1 - axis] == (klass, column) else self.pair[1 - axis]
        self.pair = (other, (klass, column)) if axis else ((klass, column), other)
        self._show_pair()
        self.chosen.emit(self.pair)

    def _show_pair(self) -> None:
        for axis, weight in enumerate(self.pair):
            self.classes[axis].show_value(weight[0])
            self.columns[axis].show_value(weight[1])
            self.templates[axis].weight = weight
            self.templates[axis].update()
