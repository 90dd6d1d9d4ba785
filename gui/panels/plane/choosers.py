"""The 2-D view's lists of classes and columns, and its legend."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from linearlens.gui.panels.plane.field import Field
from linearlens.gui.plots.legend import Key
from linearlens.gui.theme.look import faded
from linearlens.gui.widgets.controls import Dropdown, label
from linearlens.gui.widgets.layouts import Stretch, extend, hbox


class Choosers(QWidget):
    """The row of dropdowns that picks a table's two columns.

    It also owns `adding`, the dropdown of the class to add, which the panel places elsewhere.
    """

    def __init__(self, set_options: Callable[..., object]) -> None:
        super().__init__()
        self._set = set_options
        self._columns = (0, 1)
        self._tool = "pick"
        self.adding = Dropdown("Add points", "Choose the class that a click or the brush adds.")
        self.adding.setProperty("kind", "chip")
        self.adding.chosen.connect(self.choose_class)
        self.axes = [Dropdown(name, "A column of the table.") for name in ("Across", "Up")]
        row = hbox(on=self)
        for axis, each in enumerate(self.axes):
            each.setProperty("kind", "chip")
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            each.chosen.connect(partial(self._choose_column, axis))
            extend(row, label(each.accessibleName(), "small"), Stretch(each))
        self.hide()

    def choose_class(self, klass: int) -> None:
        """Choose the class to add. If the eraser or the line is in use, switch to the brush."""
        self._set(add=klass, tool="pick" if klass < 0 or self._tool == "pick" else "brush")

    def show_choices(self, field: Field, columns: Sequence[str], space: float) -> None:
        content = field.shown
        options = field.options
        look = field.look
        assert content is not None
        self._columns = content.columns
        self._tool = options.tool
        self.setVisible(len(columns) > 2)
        for each, column in zip(self.axes, content.columns, strict=True):
            each.set_choices(dict(enumerate(columns)))
            each.show_value(column)
        metrics = look.metrics("small")
        pad = look.px(38)
        verb, klass = ("Paint", field.brush) if options.tool == "brush" else ("Add", options.add)
        choices = {
            index: metrics.elidedText(f"{verb} {name}", Qt.TextElideMode.ElideRight, space)
            for index, name in enumerate(content.data.class_names)
        }
        self.adding.set_choices({-1: "Add…"} | choices)
        self.adding.show_value(klass if klass in choices else -1)
        self.adding.setFixedWidth(round(metrics.horizontalAdvance(self.adding.currentText())) + pad)
        self.adding.view().setMinimumWidth(round(space) + pad)
        self.adding.setVisible(content.is_editable and (klass in choices or not look.presenting))

    def _choose_column(self, axis: int, column: int) -> None:
        """Put a column on an axis. Choosing the other axis's column swaps the two."""
        across, up = self._columns[::-1] if column == self._columns[1 - axis] else self._columns
        self._set(across=across if axis else column, up=column if axis else up, query=None)


def keys_for(field: Field, in_batches: bool) -> list[Key]:
    content = field.shown
    options = field.options
    theme = field.look.theme
    assert content is not None
    tip = "\nClick here, and then on the plane, to add its points." if content.is_editable else ""
    names = enumerate(content.data.class_names)
    keys = [Key(name, shape="class", klass=k, tip=name + tip) for k, name in names]
    if options.mistakes:
        keys.append(Key("incorrect", theme.bad, "ring", tip="The model predicts another class."))
    if in_batches and options.batch and not field.is_lifted:
        shade = faded(theme.ink, 0.3)
        keys.append(Key("next batch", shade.name(shade.NameFormat.HexArgb), "dot"))
    if "val" in field.splits:
        keys.append(Key("validation", theme.muted, "ring", tip="Hollow points never train."))
    return keys
