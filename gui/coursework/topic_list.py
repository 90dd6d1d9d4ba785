"""The list in which a problem sheet's topics are ticked."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from linearlens.engine.coursework.topics import ARITHMETIC, TOPICS
from linearlens.gui.widgets.controls import explain

TICKED = Qt.CheckState.Checked


class TopicList(QListWidget):
    """A checklist of topics. At least one stays ticked, as a sheet needs a topic."""

    def __init__(self) -> None:
        super().__init__()
        explain(self, "Topics", "The problems take the ticked topics in turn.")
        self._keys = list(dict.fromkeys([*ARITHMETIC, *TOPICS]))
        for key in self._keys:
            item = QListWidgetItem(TOPICS[key].title, self)
            item.setCheckState(TICKED if key in ARITHMETIC else Qt.CheckState.Unchecked)
        self.setMinimumHeight(self.sizeHintForRow(0) * 2 * len(ARITHMETIC))
        self.itemChanged.connect(self._keep_one)

    @property
    def chosen(self) -> list[str]:
        return [key for row, key in enumerate(self._keys) if self.item(row).checkState() == TICKED]

    def _keep_one(self, item: QListWidgetItem) -> None:
        if not self.chosen:
            item.setCheckState(TICKED)
