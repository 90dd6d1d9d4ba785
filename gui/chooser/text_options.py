"""How a file's text is cut into a table, beside the first rows as the file has them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGridLayout, QTableWidgetItem, QWidget

from linearlens.engine.data import LoadOptions
from linearlens.engine.data.guesses import ENCODINGS, encoding_title
from linearlens.engine.data.options import DELIMITERS
from linearlens.engine.data.source import Row, SourceChoices
from linearlens.gui.chooser.plain_table import ROW_HEIGHT, PlainTable
from linearlens.gui.painting.canvas import RIGHT, tooltip
from linearlens.gui.theme.look import GAP, look_of
from linearlens.gui.widgets.controls import Dropdown, label
from linearlens.gui.widgets.layouts import Stretch, hbox, vbox

# Each option's title, and its tip.
TITLES = {
    "encoding": ("Encoding", "How bytes become letters. Change it if names look garbled."),
    "delimiter": ("Delimiter", "What stands between the cells of a row."),
    "decimal": ("Decimal mark", "Whether one and a half is written 1.5 or 1,5."),
    "header_row": ("Header", "The row that names the columns."),
}
SHOWN_ROWS = 5
LONGEST_CELL = 200
WIDEST_COLUMN = 130


def show_with_guess(
    dropdown: Dropdown, values: list[Any], title: Callable[[Any], str], chosen: Any, guessed: Any
) -> None:
    """Fills a dropdown whose first entry leaves the choice to the reader, and shows its guess."""
    first = "Guess" if guessed is None else f"Guessed: {title(guessed)}"
    offered = values if chosen is None or chosen in values else [*values, chosen]
    dropdown.set_choices({None: first} | {value: title(value) for value in offered})
    dropdown.show_value(chosen)
    dropdown.view().setMinimumWidth(dropdown.sizeHint().width())


class RawRows(PlainTable):
    def __init__(self) -> None:
        super().__init__("The file's first rows", "The first rows, as the file has them.")
        self.horizontalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.setSelectionMode(PlainTable.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(PlainTable.ScrollMode.ScrollPerPixel)

    def show_rows(self, rows: list[Row], header_line: int) -> None:
        """List a file's first rows, with their numbers.

        The header is marked, and titles above it are pale.
        """
        look = look_of(self)
        theme = look.theme
        width = max((len(cells) for _, cells in rows), default=0)
        self.clear()
        self.setRowCount(len(rows))
        self.setColumnCount(1 + width)
        for place, (line, cells) in enumerate(rows):
            padded = [str(line), *cells, *[""] * (width - len(cells))]
            for column, cell in enumerate(padded):
                item = QTableWidgetItem(cell[:LONGEST_CELL].replace("\t", " → "))
                item.setToolTip(tooltip(item.text()))
                is_pale = column == 0 or line < header_line
                item.setForeground(QColor(theme.muted if is_pale else theme.ink))
                item.setBackground(QColor(theme.selected if line == header_line else theme.inset))
                if column == 0:
                    item.setTextAlignment(RIGHT)
                self.setItem(place, column, item)
        self.resizeColumnsToContents()
        if width > 1:
            for column in range(1, 1 + width):
                self.setColumnWidth(column, min(self.columnWidth(column), look.px(WIDEST_COLUMN)))


class TextOptions(QWidget):
    """The controls for how a text table is read.

    `changed` gives the name of an option and its new value.
    """

    changed = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self.rows = RawRows()
        self.dropdowns = {name: Dropdown(*words) for name, words in TITLES.items()}
        self._titles = {name: label(title) for name, (title, _) in TITLES.items()}
        self._form = QGridLayout()
        for row, (name, dropdown) in enumerate(self.dropdowns.items()):
            dropdown.chosen.connect(partial(self.changed.emit, name))
            self._form.addWidget(self._titles[name], row, 0)
            self._form.addWidget(dropdown, row, 1)
        self._row = hbox(vbox(self._form, Stretch()), Stretch(self.rows), on=self)

    def restyle(self) -> None:
        look = look_of(self)
        self._row.setSpacing(look.px(GAP + 2))
        self._form.setVerticalSpacing(look.px(3))
        self.setFixedHeight(look.px(SHOWN_ROWS * ROW_HEIGHT + 6))
        for dropdown in self.dropdowns.values():
            dropdown.setFixedWidth(look.px(176))

    def show_options(self, options: LoadOptions, choices: SourceChoices) -> None:
        guessed = choices.guessed
        lines = [line for line, _ in choices.raw_rows]
        offers: Mapping[str, tuple[list[Any], Callable[[Any], str]]] = {
            "encoding": (list(ENCODINGS), encoding_title),
            "delimiter": (list(DELIMITERS), lambda value: DELIMITERS.get(value, value)),
            "decimal": ([".", ","], {".": "point, 1.5", ",": "comma, 1,5"}.__getitem__),
            "header_row": ([0, *lines], lambda line: f"row {line}" if line else "none"),
        }
        for name, (values, title) in offers.items():
            chosen = getattr(options, name)
            show_with_guess(self.dropdowns[name], values, title, chosen, guessed.get(name))
            applies = name in choices.applicable or chosen is not None
            self.dropdowns[name].setVisible(applies)
            self._titles[name].setVisible(applies)
        if "encoding" in guessed:
            # The language would not fit beside the word "Guessed".
            self.dropdowns["encoding"].setItemText(0, f"Guessed: {guessed['encoding']}")
        header_line = guessed.get("header_row", options.header_row)
        self.rows.show_rows(choices.raw_rows, header_line or 0)
        self.setVisible(any(not each.isHidden() for each in self.dropdowns.values()))
