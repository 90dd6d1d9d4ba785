"""What a dataset holds: its sizes, its classes, some examples, and what was left out."""

import math
from collections import Counter

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGridLayout, QHeaderView, QPlainTextEdit, QTableWidgetItem, QWidget

from linearlens.engine.data import Dataset, Skipped
from linearlens.engine.data.listing import listing
from linearlens.engine.data.previewer import Preview, one_of_each
from linearlens.engine.data.summaries import skipped_counts
from linearlens.engine.explain.wording import significant
from linearlens.gui.chooser.class_list import TEXT_ROW, ClassList
from linearlens.gui.chooser.covers import draw_points
from linearlens.gui.chooser.plain_table import PlainTable
from linearlens.gui.painting.canvas import (
    CENTRE,
    LEFT,
    RIGHT,
    Canvas,
    draw_box,
    draw_note,
    draw_upright_title,
)
from linearlens.gui.theme.look import GAP, Look, look_of
from linearlens.gui.widgets.controls import button, explain, label
from linearlens.gui.widgets.layouts import Stretch, extend, hbox, vbox

SAMPLE_ROWS = 30
SAMPLE_COLUMNS = 40
MOST_SKIPPED = 2000
BRIEF_CLASSES = 4
FACTS = ("training", "validation", "test", "classes", "shape")


class DataScatter(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.data: Dataset | None = None
        self.setAccessibleName("The training points")

    def paint(self, painter: QPainter, look: Look) -> None:
        if self.data is None:
            return
        line = look.line_height("small") + look.px(4)
        inset = look.px(12)
        side = min(self.width(), self.height()) - line
        plot = QRectF(self.width() - side, 0, side, side)
        draw_box(painter, plot, look.theme.inset, look.px(6))
        draw_points(painter, look, plot.adjusted(inset, inset, -inset, -inset), self.data, 0.75)
        across, up = feature_titles(self.data)
        below = QRectF(plot.left(), side, side, line)
        draw_note(painter, look, below, across, CENTRE)
        draw_upright_title(painter, look, plot.bottomLeft() - QPointF(line, 0), side, up)


class Facts(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.facts = {name: (label(kind="title"), label(name, "small")) for name in FACTS}
        grid = QGridLayout(self)
        grid.setSpacing(0)
        grid.setContentsMargins(0, 0, 0, 0)
        for column, (figure, caption) in enumerate(self.facts.values()):
            grid.addWidget(figure, 0, column)
            grid.addWidget(caption, 1, column)

    def show_facts(self, data: Dataset, offered: int) -> None:
        kept = len(data.class_names)
        sizes = [f"{len(split):,}" for split in (data.train, data.val, data.test)]
        classes = f"{kept:,}" if kept == offered else f"{kept:,} of {offered:,}"
        shape = " × ".join(f"{side:,}" for side in data.shape[:2])
        for (figure, _), text in zip(self.facts.values(), (*sizes, classes, shape), strict=True):
            figure.setText(text)
        pixels = "colour pixels" if data.shape[-1] == 3 else "grey pixels"
        self.facts["shape"][1].setText(pixels if data.is_images else "features")


class PreviewPane(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.classes = ClassList()
        self.scatter = DataScatter()
        self.rows = PlainTable("Sample rows", "Some training rows, as they were read.")
        self._is_brief = False
        self.rows.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.skipped_title = label(kind="muted")
        self.skipped = QPlainTextEdit(readOnly=True)
        explain(self.skipped, "Left out", "What could not be used, and why.")
        self.skipped.setTabChangesFocus(True)
        self.skipped.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self._heading = label(kind="muted")
        self.all = button("All", "Keep every class.", lambda: self.classes.tick_all(True), "chip")
        self.none = button(
            "None",
            "Untick every class, to pick a few.",
            lambda: self.classes.tick_all(False),
            "chip",
        )
        heading = hbox(Stretch(self._heading), self.all, self.none)
        middle = hbox(Stretch(self.classes, 2), Stretch(self.scatter, 3))
        self._column = vbox(label(kind="rule"), heading, Stretch(middle), on=self)
        extend(self._column, Stretch(self.rows), self.skipped_title, self.skipped)

    def restyle(self) -> None:
        look = look_of(self)
        self._column.setSpacing(look.px(GAP - 2))
        lines = min(3, self.skipped.blockCount())
        margin = self.skipped.document().documentMargin()
        self.skipped.setFixedHeight(lines * math.ceil(look.metrics().height()) + int(margin) + 4)
        # Sample rows, or the columns below, take the space that a short list of classes leaves.
        listed = min(self.classes.count(), BRIEF_CLASSES if self._is_brief else 99)
        is_short = self._is_brief or not self.rows.isHidden()
        self.classes.setMaximumHeight(listed * look.px(TEXT_ROW) + 2 if is_short else look.px(9999))
        self.classes.setMinimumHeight(2 * look.px(TEXT_ROW))

    def clear(self) -> None:
        self.classes.show_classes([])
        self.scatter.data = None
        self.hide()

    def show_preview(self, preview: Preview, columns_listed: bool) -> None:
        """Show a dataset's preview.

        With `columns_listed`, the columns' values and roles are shown elsewhere.
        """
        data = preview.data
        skipped = tuple(s for s in data.skipped if not (columns_listed and s.kind == "column"))
        can_choose = not data.raw and len(preview.classes) > 2
        self.classes.show_classes(preview.classes, can_choose)
        self.all.setVisible(can_choose)
        self.none.setVisible(can_choose)
        classes = "Classes to keep" if can_choose else "Classes"
        self._heading.setText(f"{classes}, with their training examples")
        is_planar = data.shape == (2,)
        self._is_brief = columns_listed and not (is_planar or data.is_images)
        self.scatter.data = data if is_planar else None
        self.scatter.setVisible(is_planar)
        self.scatter.update()
        self.rows.setVisible(not (is_planar or data.is_images or columns_listed))
        if not self.rows.isHidden():
            self._show_rows(preview)
        self.skipped_title.setText(f"Left out: {listing(skipped_counts(skipped))}")
        self.skipped.setPlainText(skipped_text(skipped))
        self.skipped_title.setVisible(bool(skipped))
        self.skipped.setVisible(bool(skipped))
        self.restyle()
        self.show()

    def _show_rows(self, preview: Preview) -> None:
        kept = [each for each in preview.classes if each.number is not None]
        samples = one_of_each(kept, SAMPLE_ROWS)
        titles = [preview.data.label_column or "class", *feature_titles(preview.data)]
        self.rows.clear()
        self.rows.setRowCount(len(samples))
        self.rows.setColumnCount(len(titles))
        for column, title in enumerate(titles):
            header = QTableWidgetItem(title)
            header.setTextAlignment(RIGHT if column else LEFT)
            self.rows.setHorizontalHeaderItem(column, header)
        for line, (each, row) in enumerate(samples):
            self.rows.setItem(line, 0, QTableWidgetItem(each.name))
            for column, value in enumerate(each.x[row, :SAMPLE_COLUMNS].tolist(), 1):
                cell = QTableWidgetItem(significant(value, 6))
                cell.setTextAlignment(RIGHT)
                self.rows.setItem(line, column, cell)


def feature_titles(data: Dataset) -> list[str]:
    count = min(data.shape[0], SAMPLE_COLUMNS)
    return list(data.feature_names[:count]) or [f"x{number + 1}" for number in range(count)]


def skipped_text(skipped: tuple[Skipped, ...]) -> str:
    lines = [f"{each.item}: {each.reason}" for each in skipped[:MOST_SKIPPED]]
    rest = Counter(each.reason for each in skipped[MOST_SKIPPED:])
    return "\n".join(lines + [f"{n:,} more: {reason}" for reason, n in rest.most_common(50)])
