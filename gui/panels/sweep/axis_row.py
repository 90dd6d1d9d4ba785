"""One axis of a grid: its setting, and the values to try, as they are typed."""

import re
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from linearlens.engine.common.errors import LensError
from linearlens.engine.explain.sweeps import title_of, value_text
from linearlens.engine.settings import FULL_BATCH, SIMPLE_SETTINGS, Settings, choices_of
from linearlens.gui.widgets.controls import Dropdown, TextField, parse_number
from linearlens.gui.widgets.layouts import Stretch, hbox


class AxisRow(QWidget):
    chosen = Signal(object)
    entered = Signal(object)
    refused = Signal(object)

    def __init__(self, title: str) -> None:
        super().__init__()
        self._name = ""
        titles = {name: title_of(name) for name in SIMPLE_SETTINGS}
        self.setting = Dropdown(title, "A setting to try values of.", titles)
        tip = "The values to try, between commas or spaces. Leave it empty for the usual ones."
        self.field = TextField(f"{title} values", tip)
        hbox(self.setting, Stretch(self.field), on=self)
        self.setting.chosen.connect(self.chosen)
        self.field.typed.connect(self._read)
        # Stay hidden until `show_axis` gives a setting, without which typed values cannot be
        # parsed.
        self.hide()

    def show_axis(self, name: str, values: Sequence[Any], is_typed: bool) -> None:
        self._name = name
        self.setting.show_value(name)
        text = ", ".join(value_text(name, value) for value in values)
        self.field.setPlaceholderText(text)
        self.field.show_text(text if is_typed else "")

    def _read(self, text: str) -> None:
        try:
            self.entered.emit(read_values(self._name, text))
        except LensError as error:
            self.refused.emit(error)


def read_values(name: str, text: str) -> tuple[Any, ...]:
    """Parse a setting's values: numbers or names, as they are shown or as in a Python list."""
    text = text.strip().strip("[]()")
    choices = list(choices_of(name))
    if Settings.model_fields[name].annotation is bool:
        choices = [False, True]
    if not choices:
        if re.search(r"(?<![\d.])\d+,\d+[\s;]|[\s;]\d+,\d|,0\d", text):
            raise LensError(
                "A comma separates two values here, so write numbers like 0.01 or 2500."
            )
        parts = filter(None, re.split(r"[,;\s]+", text))
        is_batch = name == "batch_size"
        return tuple(FULL_BATCH if is_batch and p == "full" else parse_number(p) for p in parts)
    known = {word.lower(): each for each in choices for word in (str(each), value_text(name, each))}
    words = [part.strip(" '\"").lower() for part in re.split("[,;]", text)]
    words = [word for part in words for word in ([part] if part in known else part.split())]
    if unknown := [word for word in words if word not in known]:
        offered = ", ".join(value_text(name, each) for each in choices)
        raise LensError(f"“{unknown[0]}” is not one of {offered}.")
    return tuple(known[word] for word in words)
