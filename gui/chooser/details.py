"""The card beside the gallery: a source's name, its options, and its preview or its status."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QVBoxLayout

from linearlens.engine.data import BUILTINS, Dataset
from linearlens.gui.chooser.options import OptionRow
from linearlens.gui.chooser.preview import PreviewPane
from linearlens.gui.chooser.status import Status
from linearlens.gui.theme import GAP, look_of
from linearlens.gui.widgets.controls import label


class Details(QFrame):
    def __init__(self, acts: Mapping[str, Callable[[], object]]) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self.title, self.description = label(kind="large"), label(wrap=True)
        self.credit = label(kind="small", wrap=True)
        self.options, self.preview, self.status = OptionRow(), PreviewPane(), Status(acts)
        self._column, heading = QVBoxLayout(self), QVBoxLayout(spacing=2)
        for line in (self.title, self.description, self.credit, self.status.message):
            line.setMinimumWidth(1)
        for line in (self.title, self.description, self.credit):
            heading.addWidget(line)
        self._column.addLayout(heading)
        self._column.addWidget(self.options)
        self._column.addWidget(self.preview, 1000)
        self._column.addWidget(self.status, 1)
        self._name = ""

    def restyle(self) -> None:
        look = look_of(self)
        self._column.setContentsMargins(look.px(16), look.px(12), look.px(16), look.px(12))
        self._column.setSpacing(look.px(GAP + 2))

    def introduce(self, source: str | Path | Dataset) -> None:
        if isinstance(source, str):
            entry = BUILTINS[source]
            lines = entry.title, entry.description, entry.credit
        elif isinstance(source, Path):
            kind = "folder" if os.path.isdir(source) else "file"  # noqa: PTH112
            lines = source.name or str(source), f"Your own {kind}. It is only read.", ""
        else:
            lines = source.name, "The data that is in use now.", ""
        self._name = lines[0]
        self._fit_title()
        self.description.setText(lines[1])
        self.credit.setText(lines[2])
        self.credit.setVisible(bool(lines[2]))
        self.options.hide()
        self.preview.clear()

    def say(
        self, text: str, *actions: str, is_problem: bool = False, templates: bool = False
    ) -> None:
        self.status.say(text, actions, self.preview.isHidden(), is_problem, templates)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_title()

    def _fit_title(self) -> None:
        look = look_of(self)
        metrics, room = look.metrics("large", bold=True), self.width() - look.px(48)
        self.title.setText(metrics.elidedText(self._name, Qt.TextElideMode.ElideMiddle, room))
