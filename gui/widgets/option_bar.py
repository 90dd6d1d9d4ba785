"""A panel's choices and switches, in the widest forms that fit its header.

Every option is also in the panel's menu.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from linearlens.gui.painting.canvas import menu_text
from linearlens.gui.theme.look import look_of
from linearlens.gui.widgets.actions import add_item
from linearlens.gui.widgets.controls import Dropdown, button
from linearlens.gui.widgets.layouts import hbox


class Option:
    """One option of a panel. `forms` are the widgets that can show it, the widest first."""

    def __init__(self, title: str, tip: str) -> None:
        self.title = title
        self.tip = tip
        # The option's name in lessons and the docs, if its title differs from that.
        self.name = ""
        self.forms: list[QWidget] = []
        # Whether the option applies at present. If not, it is left out of the header and the menu.
        self.offered = True

    def show_value(self) -> None:
        """Bring the widgets up to date."""

    def add_to(self, menu: QMenu) -> None:
        raise NotImplementedError


class OptionCommand(Option):
    def __init__(self, title: str, tip: str, act: Callable[[], object]) -> None:
        super().__init__(title, tip)
        self._act = act
        self.button = _chip(title, tip, act, boxed=True)
        self.forms = [self.button]

    def add_to(self, menu: QMenu) -> None:
        add_item(menu, self.title, self._act)


class Switch(Option):
    def __init__(
        self, title: str, tip: str, read: Callable[[], Any], write: Callable[[Any], object]
    ) -> None:
        super().__init__(title, tip)
        self._read = read
        self._flip = lambda: write(not read())
        self.button = _chip(title, tip, self._flip, boxed=True)
        self.button.setCheckable(True)
        self.forms = [self.button]

    def show_value(self) -> None:
        self.button.setChecked(bool(self._read()))

    def add_to(self, menu: QMenu) -> None:
        add_item(menu, self.title, self._flip, bool(self._read()))


class OptionChoice(Option):
    def __init__(
        self,
        title: str,
        tip: str,
        choices: Mapping[Any, str],
        read: Callable[[], Any],
        write: Callable[[Any], object],
    ) -> None:
        super().__init__(title, tip)
        self._choices = choices
        self._read = read
        self._write = write
        self.buttons = {v: _chip(text, tip, self._writer(v)) for v, text in choices.items()}
        for each in self.buttons.values():
            each.setCheckable(True)
        segments = QWidget()
        segments.setProperty("kind", "group")
        hbox(*self.buttons.values(), on=segments).setSpacing(0)
        self.dropdown = Dropdown(title, tip, choices)
        self.dropdown.setProperty("kind", "chip")
        self.dropdown.chosen.connect(write)
        self.forms = [segments, self.dropdown]

    def show_value(self) -> None:
        self.dropdown.show_value(self._read())
        for value, each in self.buttons.items():
            each.setChecked(value == self._read())

    def add_to(self, menu: QMenu) -> None:
        submenu = menu.addMenu(menu_text(self.title))
        for value, text in self._choices.items():
            add_item(submenu, text, self._writer(value), value == self._read())

    def _writer(self, value: Any) -> Callable[[], None]:
        def write() -> None:
            self._write(value)
            self.show_value()

        return write


class OptionBar(QWidget):
    """The row of options in a header. When it is too narrow, the last added is dropped first."""

    def __init__(self) -> None:
        super().__init__()
        self.options: list[Option] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def add(self, option: Option, in_header: bool = True) -> None:
        self.options.append(option)
        for form in option.forms:
            form.setParent(self)
            form.hide()
        if not in_header:
            option.forms = []
        option.show_value()

    def sizeHint(self) -> QSize:
        return QSize(0, look_of(self).text_px("small") + look_of(self).px(11))

    def resizeEvent(self, event: object) -> None:
        self.arrange()

    def restyle(self) -> None:
        self.updateGeometry()
        self.arrange()

    def arrange(self) -> None:
        gap = look_of(self).px(6)
        # Lay out as if every option were offered, with the first at the right. Then showing or
        # hiding an option does not move the earlier ones.
        forms = {option: option.forms[0] for option in self.options if option.forms}

        def too_wide(row: Iterable[QWidget]) -> bool:
            return sum(form.sizeHint().width() + gap for form in row) > self.width()

        # Switch to the narrow forms until the row fits, starting with the last option. The first
        # stays wide unless even the first two do not fit.
        for option in list(forms)[:0:-1]:
            if too_wide(forms.values()):
                forms[option] = option.forms[-1]
        for option in list(forms)[:1]:
            if too_wide(list(forms.values())[:2]):
                forms[option] = option.forms[-1]
        shown = [form for option, form in forms.items() if option.offered]
        while shown and too_wide(shown):
            shown.pop()
        right = self.width()
        for form in shown:
            width = form.sizeHint().width()
            form.setGeometry(right - width, 0, width, self.height())
            right -= width + gap
        for form in (form for option in self.options for form in option.forms):
            form.setVisible(form in shown)


def _chip(text: str, tip: str, act: Callable[[], object], boxed: bool = False) -> QPushButton:
    chip = button(text, tip, act, kind="chip")
    chip.setProperty("boxed", boxed)
    return chip
