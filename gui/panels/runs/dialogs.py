"""The dialogs that set up a race and rename a run."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFormLayout,
    QGridLayout,
    QInputDialog,
    QLineEdit,
    QWidget,
)

from linearlens.engine.common.errors import LensError
from linearlens.engine.explain.wording import setting_text, significant
from linearlens.engine.features import features_for
from linearlens.engine.settings import DECLARED, SIMPLE_SETTINGS, Settings, choices_of, span_of
from linearlens.engine.timeline.changes import racer_settings
from linearlens.engine.timeline.history import MOST_RACERS
from linearlens.engine.timeline.moment import BranchView, Moment
from linearlens.engine.training.usual_values import usual_axis
from linearlens.gui.painting.canvas import menu_text
from linearlens.gui.panels.shared.setting_controls import WORDS
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import look_of
from linearlens.gui.widgets.controls import Dropdown, explain, label, parse_number
from linearlens.gui.widgets.dialogs import ok_and_cancel, open_dialog
from linearlens.gui.widgets.layouts import remove


class RaceDialog(QDialog):
    """The dialog that sets up a race.

    It stays open, and says why, until the values are valid. Then it calls `start`.
    """

    def __init__(
        self, parent: QWidget, moment: Moment, start: Callable[[str, Sequence[Any]], object]
    ) -> None:
        super().__init__(parent)
        self._moment = moment
        self._start = start
        titles = {
            name: Settings.model_fields[name].title or name
            for name in SIMPLE_SETTINGS
            if moment.settings.applies(name) and len(self._choices(name)) != 1
        }
        self.setting = Dropdown("Setting", "The setting in which the runs differ.", titles)
        self.numbers = QLineEdit()
        self.problem = label(kind="error", wrap=True)
        explain(self.numbers, "Values", "One run for each, separated by spaces.")
        self.boxes: dict[Any, QCheckBox] = {}
        self._grid = QGridLayout()
        self._form = QFormLayout(self)
        self._form.addRow(label("One run for each value. They start and move together.", "muted"))
        self._form.addRow("Setting", self.setting)
        self._form.addRow("Values", self.numbers)
        self._form.addRow("Values", self._grid)
        self._form.addRow(self.problem)
        self._form.addRow(ok_and_cancel(self, "Line them up"))
        self.setMinimumWidth(look_of(parent).px(420))
        self.setting.show_value("optimizer")
        self.setting.chosen.connect(self._offer)
        self._offer("optimizer")
        self.setting.setFocus()

    def accept(self) -> None:
        try:
            values = self._values()
            racer_settings(self._moment.settings, [{self._name: value} for value in values])
        except LensError as error:
            self.problem.setText(str(error))
            self._form.setRowVisible(self.problem, True)
            return
        self._start(self._name, values)
        super().accept()

    def _choices(self, name: str) -> dict[Any, str]:
        if Settings.model_fields[name].annotation is bool:
            return {value: setting_text(name, value) for value in (True, False)}
        return features_for(self._moment.data.shape) if name == "features" else choices_of(name)

    def _offer(self, name: str) -> None:
        self._name = name
        for box in self.boxes.values():
            remove(box)
        self.boxes = {
            value: QCheckBox(menu_text(text)) for value, text in self._choices(name).items()
        }
        for index, box in enumerate(self.boxes.values()):
            box.setChecked(True)
            self._grid.addWidget(box, *divmod(index, 2))
        if not self.boxes:
            text = "  ".join(_suggested(name, self._moment))
            self.numbers.setText(text.replace(".", QLocale().decimalPoint()))
        self._form.setRowVisible(self.numbers, not self.boxes)
        self._form.setRowVisible(self._grid, bool(self.boxes))
        self._form.setRowVisible(self.problem, False)
        self.adjustSize()

    def _values(self) -> list[Any]:
        if self.boxes:
            return [value for value, box in self.boxes.items() if box.isChecked()]
        text = self.numbers.text().lower().replace(";", " ")
        words = WORDS.get(self._name, {})
        # Split only at spaces: a comma inside a number may be a decimal mark or a thousands
        # separator.
        parts = filter(None, (part.rstrip(",") for part in text.split()))
        return [words[part] if part in words else parse_number(part) for part in parts]


def ask_race(parent: QWidget, session: Session, then: Callable[[], object] = lambda: None) -> None:
    def start(setting: str, values: Sequence[Any]) -> None:
        session.race(setting, values)
        then()

    open_dialog(RaceDialog(parent, session.moment, start), "Race")


def ask_name(parent: QWidget, session: Session, branch: BranchView) -> None:
    dialog = QInputDialog(parent)
    dialog.setLabelText("A short name. Leave it empty to name the run by its settings.")
    dialog.setTextValue(branch.name)
    dialog.textValueSelected.connect(lambda name: session.rename(branch.number, name))
    open_dialog(dialog, "Rename the run")


def _suggested(name: str, moment: Moment) -> list[str]:
    """A few values to race, far enough apart to give visibly different results."""
    span = span_of(name)
    if name == "batch_size":
        return ["1", "10", "100", "all"]
    if name in DECLARED:
        usual = usual_axis(name, moment.data, moment.settings)
        return [f"{value:g}" for value in usual[:MOST_RACERS]]
    if name == "learning_rate":
        values = [(moment.state.change.rate or 1) * factor for factor in (0.01, 0.1, 1, 10)]
    elif span is None:
        values = [0, 1, 2, 3]
    elif span.log:
        values = [span.high / factor for factor in (1000, 100, 10, 1)]
    else:
        values = [span.high * share for share in (0, 0.5, 0.9, 1)]
    return [significant(value, 2) for value in values]
