"""The card beside the gallery: a source's name, its options, and its preview or its status."""

import os
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from linearlens.engine.data import BUILTINS, Dataset, summary
from linearlens.engine.data.previewer import Preview
from linearlens.engine.data.source import ColumnOffer
from linearlens.gui.chooser.options import OptionRows
from linearlens.gui.chooser.preview import Facts, PreviewPane
from linearlens.gui.chooser.roles import RoleTable
from linearlens.gui.chooser.status import Status
from linearlens.gui.chooser.text_options import TextOptions
from linearlens.gui.theme.look import GAP, look_of
from linearlens.gui.widgets.controls import label
from linearlens.gui.widgets.layouts import Stretch, extend, vbox


class Details(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self.title = label(kind="large")
        self.description = label(wrap=True)
        self.credit = label(kind="small", wrap=True)
        self.text_options = TextOptions()
        self.options = OptionRows()
        self.preview = PreviewPane()
        self.status = Status()
        self.facts = Facts()
        self.summary = label(wrap=True)
        self.roles = RoleTable()
        heading = vbox(self.title, self.description, self.credit)
        heading.setSpacing(2)
        for line in (self.title, self.description, self.credit, self.summary, self.status.message):
            line.setMinimumWidth(1)
        # The status replaces the facts while it shows, so the list below does not move.
        self._column = vbox(heading, self.text_options, self.options, on=self)
        extend(self._column, self.facts, Stretch(self.status))
        extend(self._column, self.summary, Stretch(self.preview, 1000), Stretch(self.roles, 1000))
        self._name = ""

    def restyle(self) -> None:
        look = look_of(self)
        self._column.setContentsMargins(look.px(16), look.px(12), look.px(16), look.px(12))
        self._column.setSpacing(look.px(GAP + 2))
        self.facts.setFixedHeight(look.px(36))
        self.status.setMinimumHeight(look.px(36))

    def introduce(self, source: str | Path | Dataset) -> None:
        """Show a source's title, description and credit, and clear its options and preview."""
        if isinstance(source, str):
            entry = BUILTINS[source]
            lines = entry.title, entry.description, entry.credit
        elif isinstance(source, Path):
            kind = "folder" if os.path.isdir(source) else "file"  # noqa: PTH112
            lines = (
                source.name or str(source),
                f"Your own {kind}, which is read and never changed.",
                "",
            )
        else:
            lines = source.name, "The data that is in use now.", ""
        self._name = lines[0]
        self._fit_title()
        self.description.setText(lines[1])
        self.credit.setText(lines[2])
        self.credit.setVisible(bool(lines[2]))
        self.text_options.hide()
        self.options.reset()
        self.roles.show_columns([], None)
        self.clear()

    def clear(self) -> None:
        self.facts.hide()
        self.summary.hide()
        self.preview.clear()

    def show_preview(self, preview: Preview, columns: list[ColumnOffer]) -> None:
        data = preview.data
        self.status.hide()
        self.facts.show_facts(data, len(preview.classes))
        self.facts.show()
        self.summary.setText(summary(data))
        self.summary.setVisible(bool(self.summary.text()))
        self.preview.show_preview(preview, bool(columns))
        self.roles.show_columns(columns, data)
        # Pictures and points get more height than the columns, and a plain list of classes less.
        is_drawn = data.is_images or data.shape == (2,)
        self._column.setStretchFactor(self.preview, 2000 if is_drawn or not columns else 0)

    def say(
        self, text: str, *actions: str, is_problem: bool = False, templates: bool = False
    ) -> None:
        """Show a status message with the buttons named in `actions`.

        `templates` adds a picture of CIFAR-10's templates.
        """
        self.facts.hide()
        is_page = self.preview.isHidden() and self.roles.isHidden()
        self.status.say(text, actions, is_page, is_problem, templates)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_title()

    def _fit_title(self) -> None:
        look = look_of(self)
        metrics = look.metrics("large", bold=True)
        space = self.width() - look.px(48)
        self.title.setText(metrics.elidedText(self._name, Qt.TextElideMode.ElideMiddle, space))
