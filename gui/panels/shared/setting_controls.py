"""A control for each setting, made from the `Settings` model."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QSizePolicy, QWidget

from linearlens.engine.explain.wording import significant
from linearlens.engine.features import features_for
from linearlens.engine.settings import FULL_BATCH, Settings, full_choices_of, span_of
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.watch import Watch
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import look_of
from linearlens.gui.widgets.controls import (
    Dropdown,
    NumberControl,
    NumberField,
    button,
    explain,
    label,
    set_shown,
)
from linearlens.gui.widgets.layouts import DOWN, Stretch, hbox, vbox
from linearlens.gui.widgets.term_tips import TermTips

# Words that can be typed in place of a number, for each setting that has any.
WORDS: dict[str, dict[str, Any]] = {
    "batch_size": {"all": FULL_BATCH},
    "learning_rate": {"auto": None},
}


class SettingControl(QWidget):
    def __init__(self, name: str, session: Session, stacked: bool) -> None:
        super().__init__()
        self.name = name
        self._session = session
        # Whether the control is hidden while the setting has its default value.
        self.is_folded = False
        field = Settings.model_fields[name]
        title = field.title or name
        tip = field.description or ""
        row = hbox(on=self)
        self._show: Callable[[Any], object]
        self.editor: QWidget
        if span := span_of(name):
            self.editor = number = NumberControl(
                title,
                tip,
                span,
                whole=field.annotation is int,
                below=0.0 if name in ("l1", "l2") else None,
                above=FULL_BATCH if name == "batch_size" else None,
                words=WORDS.get(name),
                stacked=stacked,
            )
            number.changed.connect(self._set)
            number.field.refused.connect(session.report_error)
            self._show = number.show_value
        elif choices := full_choices_of(name):
            self.editor = dropdown = Dropdown(title, tip, choices)
            dropdown.chosen.connect(self._set)
            if stacked:
                # Beside its title, a long choice would be cut short.
                row.setDirection(DOWN)
                row.setSpacing(2)
                dropdown.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self._show = dropdown.show_value
            row.addWidget(label(title))
        elif field.annotation is bool:
            self.editor = box = QCheckBox(title)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            explain(box, title, tip)
            TermTips(box)
            box.clicked.connect(self._set)
            self._show = box.setChecked
        else:
            self.editor = entry = NumberField(title, tip)
            entry.entered.connect(self._set)
            entry.refused.connect(session.report_error)
            self._show = entry.show_value
            row.addWidget(label(title), stretch=int(stacked))
        row.addWidget(self.editor)
        if name == "learning_rate":
            self._add_rate_parts(row, stacked)

    def draw(self, moment: Moment) -> None:
        value = getattr(moment.settings, self.name)
        if self.name == "features" and isinstance(self.editor, Dropdown):
            self.editor.set_choices(features_for(moment.data.shape))
        self._show(moment.state.change.rate if self.name == "learning_rate" else value)
        if self.name == "learning_rate":
            self.auto.setChecked(value is None)
            self.in_force.setText(f"now {significant(moment.state.rate)}")
            is_scheduled = moment.settings.schedule != Settings.model_fields["schedule"].default
            set_shown(self.in_force, is_scheduled)
        usable = self.name != "pixel_range" or (moment.data.is_images and not moment.data.raw)
        is_away = self.is_folded and value == Settings.model_fields[self.name].default
        # Do not hide a control while it is in use, even though it is back at its default.
        if is_away and self.isVisible():
            is_away = not (
                self.underMouse() or any(w.hasFocus() for w in self.findChildren(QWidget))
            )
        set_shown(self, usable and moment.settings.applies(self.name) and not is_away)

    def _set(self, value: Any) -> None:
        self._session.change(**{self.name: value})
        # A change that needs a pretrained network is not queued yet and may be cancelled, so show
        # the current value.
        if self._session.caught_up:
            self.draw(self._session.moment)

    def _add_rate_parts(self, row: QBoxLayout, stacked: bool) -> None:
        def flip() -> None:
            self._set(None if self.auto.isChecked() else self._session.moment.state.change.rate)

        tip = (
            "Choose the learning rate to suit the data, the loss, the optimizer and the batch size."
        )
        self.auto = button("auto", tip, flip, kind="chip")
        self.auto.setCheckable(True)
        assert isinstance(self.editor, NumberControl)
        self.in_force = label(kind="small")
        explain(
            self.in_force,
            "Current learning rate",
            "The learning rate that the schedule gives the next step.",
        )
        grid = self.editor.grid
        right = Qt.AlignmentFlag.AlignRight
        if stacked:
            # The title's row is full, so shorten the slider to make space for the button.
            grid.addWidget(self.editor.slider, 1, 0, 1, 2)
            grid.addWidget(self.auto, 1, 2, right)
            grid.addWidget(self.in_force, grid.rowCount(), 0, 1, -1, right)
        else:
            row.addWidget(self.in_force)


class SettingControls(QWidget):
    """Some settings, in a column or in a row."""

    def __init__(self, session: Session, names: Sequence[str], stacked: bool) -> None:
        super().__init__()
        self._session = session
        self._stacked = stacked
        self._change = Watch()
        self.controls = {name: SettingControl(name, session, stacked) for name in names}
        if stacked:
            self._box = vbox(*self.controls.values(), on=self)
        else:
            parts = (
                Stretch(each, 3 if span_of(name) else 0) for name, each in self.controls.items()
            )
            self._box = hbox(*parts, Stretch(), on=self)
        self._draw()
        session.frame.connect(self._draw)

    def fold(self, names: Sequence[str]) -> None:
        """Hide the controls of these settings while they have their default values."""
        for name, control in self.controls.items():
            control.is_folded = name in names
        self._change.forget()
        self._draw()

    def restyle(self) -> None:
        self._box.setSpacing(look_of(self).px(6 if self._stacked else 20))

    def _draw(self) -> None:
        moment = self._session.moment
        # While a change is queued, the controls already show the new value, so leave them.
        if not self._session.caught_up:
            self._change.forget()
        elif self._change.changed(moment.state.change, moment.state.rate):
            for control in self.controls.values():
                control.draw(moment)
