"""A table's columns, each with its role, which a click or Space changes."""

from functools import partial

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import (
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidgetItem,
)

from linearlens.engine.data import ColumnUse, Dataset
from linearlens.engine.data.listing import counted
from linearlens.engine.data.options import Role
from linearlens.engine.data.source import ColumnOffer
from linearlens.engine.explain.wording import significant
from linearlens.gui.chooser.plain_table import PlainTable
from linearlens.gui.painting.canvas import LEFT, tooltip
from linearlens.gui.theme.look import look_of
from linearlens.gui.theme.style import icon

ROLES: dict[Role, tuple[str, str]] = {
    "feature": ("Feature", "A number to learn from."),
    "category": ("Category", "One feature for each of its values, which is 1 or 0."),
    "label": ("Label", "The class to predict."),
    "split": ("Split", "Says whether a row is for training, validation or the test."),
    "file": ("File name", "Names each row's picture."),
    "left-out": ("Left out", "Not used."),
}
# Each heading with its share of the width.
HEADINGS = {"Column": 0.22, "Role": 0.17, "What is done": 0.39, "First values": 0.22}
ROLE_CELL = 1
MOST_LISTED = 1_000


class RoleTable(PlainTable):
    """The table in which each column's role is chosen.

    `chosen` gives a column's name, its new role and its old one.
    """

    chosen = Signal(str, str, str)

    def __init__(self) -> None:
        super().__init__("Columns", "What each column is for. Click one to change its role.")
        self._offers: list[ColumnOffer] = []
        self.menu = QMenu(self)
        self.menu.setToolTipsVisible(True)
        self.setColumnCount(len(HEADINGS))
        self.setHorizontalHeaderLabels(list(HEADINGS))
        self.horizontalHeader().setDefaultAlignment(LEFT)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSelectionBehavior(PlainTable.SelectionBehavior.SelectRows)
        self.setSelectionMode(PlainTable.SelectionMode.SingleSelection)
        self.setItemDelegateForColumn(ROLE_CELL, _ArrowAfter(self))
        self.cellClicked.connect(lambda row, _: self._offer_roles(row))

    def show_columns(self, offers: list[ColumnOffer], data: Dataset | None) -> None:
        """List the columns with their roles.

        `data` is None if the table did not load with these roles.
        """
        # Beyond `MOST_LISTED`, list only the columns that are not plain features.
        self._offers = [o for n, o in enumerate(offers) if n < MOST_LISTED or o.role != "feature"][
            : 2 * MOST_LISTED
        ]
        uses = {use.name: use for use in data.columns} if data else {}
        reasons = {s.item: s.reason for s in data.skipped if s.kind == "column"} if data else {}
        theme = look_of(self).theme
        more = len(offers) - len(self._offers)
        arrow = icon("down", theme.muted)
        self.setRowCount(len(self._offers) + bool(more))
        for row, offer in enumerate(self._offers):
            role: Role = "left-out" if offer.name in reasons else offer.role
            done = (
                reasons.get(offer.name) or offer.reason or _done(role, uses.get(offer.name), data)
            )
            ink = {"label": theme.accent, "left-out": theme.muted}.get(role, theme.ink)
            for column, text in enumerate((offer.name, ROLES[role][0], done, offer.sample)):
                item = QTableWidgetItem(text)
                item.setForeground(QColor(ink if column <= ROLE_CELL else theme.muted))
                item.setToolTip(tooltip(text))
                if column == ROLE_CELL:
                    item.setIcon(arrow)
                self.setItem(row, column, item)
        if more:
            for column, text in enumerate((f"{more:,} more", "", "", "")):
                self.setItem(len(self._offers), column, QTableWidgetItem(text))
        self.setVisible(bool(offers))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._offer_roles(max(0, self.currentRow()))
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        for column, share in enumerate(HEADINGS.values()):
            self.setColumnWidth(column, int(share * self.viewport().width()))

    def _offer_roles(self, row: int) -> None:
        if row >= len(self._offers):
            return
        offer = self._offers[row]
        self.menu.clear()
        for role, (title, tip) in ROLES.items():
            action = self.menu.addAction(title)
            action.setToolTip(tip)
            action.setCheckable(True)
            action.setChecked(role == offer.role)
            if role == offer.role:
                self.menu.setActiveAction(action)
            else:
                action.triggered.connect(partial(self._choose, offer, role))
        cell = self.visualRect(self.model().index(row, ROLE_CELL))
        self.menu.popup(self.viewport().mapToGlobal(cell.bottomLeft()))

    def _choose(self, offer: ColumnOffer, role: Role, *_: object) -> None:
        self.chosen.emit(offer.name, role, offer.role)


class _ArrowAfter(QStyledItemDelegate):
    """Draws a cell's arrow icon on the right, so that the cell looks like a dropdown."""

    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().initStyleOption(option, index)
        option.decorationPosition = QStyleOptionViewItem.Position.Right


def _done(role: Role, use: ColumnUse | None, data: Dataset | None) -> str:
    """A column's text under "What is done"."""
    if data is None:
        return ""
    if role == "label":
        return f"predicted: {counted(len(data.class_names), 'class')}"
    if use is None:
        return "a pixel"
    if use.is_tick:
        return f"1 if {use.categories[0]}, and 0 if blank"
    parts = [f"{len(use.categories):,} one-hot"] if use.categories else []
    if use.unit:
        parts.append(f"in {use.unit}")
    if use.gaps:
        fill = significant(use.fill, 4) if isinstance(use.fill, float) else use.fill
        parts.append(f"{use.gaps:,} missing, filled with {fill}")
    return "; ".join(parts)
