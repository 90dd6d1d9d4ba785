"""Buttons, menus of choices and number controls. Scrolling past one never changes it."""

import math
import re
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QEvent, QLocale, QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSlider,
    QToolButton,
    QWidget,
)

from linearlens.engine.common.errors import LensError
from linearlens.engine.explain.wording import MINUS, read_number, significant
from linearlens.engine.settings import Span
from linearlens.gui.painting.canvas import menu_text, tooltip
from linearlens.gui.theme.look import look_of
from linearlens.gui.theme.style import icon
from linearlens.gui.widgets.keys import is_escape, overrides_shortcut
from linearlens.gui.widgets.term_tips import TermTips

# Where the decimal mark is a point, the comma of 1,250 may stand between thousands.
THOUSANDS_OR_DECIMALS = re.compile(rf"[-+{MINUS}]?[1-9]\d{{0,2}},\d{{3}}")


def explain(widget: QWidget, name: str, tip: str) -> None:
    """Give a widget its tooltip, and its name and description for a screen reader."""
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(tooltip(tip))


def label(text: str = "", kind: str | None = None, wrap: bool = False) -> QLabel:
    """A label that never reads its text as markup. `kind` is a variant in the style sheet."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("kind", kind)
    return widget


def button(text: str, tip: str, act: Callable[[], object], kind: str | None = None) -> QPushButton:
    widget = QPushButton(menu_text(text))
    widget.setProperty("kind", kind)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    explain(widget, text, tip)
    widget.clicked.connect(lambda: act())
    return widget


def refilled(menu: QMenu, fill: Callable[[QMenu], object]) -> QMenu:
    """Make a menu clear itself and call `fill` each time that it opens. Returns the menu."""

    def refill() -> None:
        for submenu in menu.findChildren(QMenu):
            submenu.deleteLater()
        menu.clear()
        fill(menu)
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    menu.aboutToShow.connect(refill)
    return menu


def scrolling(page: QWidget) -> QScrollArea:
    """The page in a frame that scrolls up and down when it must."""
    scroller = QScrollArea(widgetResizable=True)
    scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    scroller.setWidget(page)
    return scroller


def set_shown(widget: QWidget, shown: bool) -> None:
    if not shown:
        _release_focus(widget)
    widget.setVisible(shown)


def set_masked(widget: QWidget, masked: bool) -> None:
    """Mask or unmask a widget.

    A masked widget is unseen, but keeps its place and can still be reached by Tab.
    """
    if widget.mask().isEmpty() == masked:
        widget.setMask(QRect(-1, -1, 1, 1)) if masked else widget.clearMask()


def set_usable(widget: QWidget, usable: bool) -> None:
    if not usable:
        _release_focus(widget)
    widget.setEnabled(usable)


def _release_focus(widget: QWidget) -> None:
    """Move the focus from a widget to its panel.

    Qt might pass it to a text field, which would then swallow the window's shortcuts.
    """
    focused = widget.window().focusWidget()
    if focused and (focused is widget or widget.isAncestorOf(focused)):
        card_of(widget).setFocus()


def card_of(widget: QWidget) -> QWidget:
    """The panel or other card that holds a widget, or else its topmost ancestor."""
    while widget.property("kind") != "card" and (parent := widget.parentWidget()):
        widget = parent
    return widget


def parse_number(text: str) -> float:
    """Read a typed number, such as 0.5, 0,5, 5e-1 or 1/2. The minus sign may be - or −."""
    numerator, slash, denominator = text.partition("/")
    try:
        value = _read_decimal(numerator) / (_read_decimal(denominator) if slash else 1)
    except LensError:
        raise
    except (ValueError, ZeroDivisionError):
        value = math.nan
    if not math.isfinite(value):
        raise LensError(f"“{text}” is not a number. Write it like 0.001, 1e-3 or 3/2.")
    return value


def _read_decimal(text: str) -> float:
    text = text.strip().replace(QLocale().decimalPoint(), ".")
    if THOUSANDS_OR_DECIMALS.fullmatch(text):
        whole = text.replace(",", "")
        decimal = text.replace(",", ".")
        raise LensError(f"“{text}” could mean {whole} or {decimal}. Write the one that you mean.")
    return read_number(text.replace(",", "."))


class IconButton(QToolButton):
    """A button that shows the icon called `name`. `act` is its callback, or a menu to open."""

    def __init__(
        self,
        name: str,
        title: str,
        tip: str,
        act: Callable[[], object] | QMenu,
        kind: str = "quiet",
        size: int = 18,
    ) -> None:
        super().__init__()
        self.setMenu(act) if isinstance(act, QMenu) else self.clicked.connect(lambda: act())
        self._name = name
        self._size = size
        self.setProperty("kind", kind)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        explain(self, title, tip)
        self.restyle()

    def set_icon(self, name: str) -> None:
        if name != self._name:
            self._name = name
            self.restyle()

    def restyle(self) -> None:
        look = look_of(self)
        colours = {"primary": look.theme.on_accent, "quiet": look.theme.muted}
        self.setIcon(icon(self._name, colours.get(self.property("kind"), look.theme.ink)))
        self.setIconSize(QSize(look.px(self._size), look.px(self._size)))


class Dropdown(QComboBox):
    """A list of choices. It emits `chosen` when the user chooses, and not when code does."""

    chosen = Signal(object)

    def __init__(self, name: str, tip: str, choices: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        self._choices: dict[Any, str] = {}
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        explain(self, name, tip)
        self.set_choices(choices or {})
        self.activated.connect(lambda index: self.chosen.emit(list(self._choices)[index]))

    def set_choices(self, choices: Mapping[Any, str]) -> None:
        if choices != self._choices:
            self._choices = dict(choices)
            self.clear()
            self.addItems(list(choices.values()))
            self.updateGeometry()

    def show_value(self, value: Any) -> None:
        values = list(self._choices)
        self.setCurrentIndex(values.index(value) if value in values else -1)

    def sizeHint(self) -> QSize:
        """The size that fits the widest choice.

        Qt's hint assumes an arrow of fixed width, but ours grows with the text.
        """
        metrics = self.fontMetrics()
        widest = max(map(metrics.horizontalAdvance, self._choices.values()), default=0)
        return QSize(widest + look_of(self).px(38), super().sizeHint().height())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Slider(QSlider):
    """A slider that Up and Down move, because Left and Right step the run."""

    def __init__(self, name: str, tip: str, notches: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(notches)
        self.setPageStep(1 + notches // 12)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        explain(self, name, tip)

    def show_value(self, notch: int) -> None:
        if not self.isSliderDown() and notch != self.value():
            with QSignalBlocker(self):
                self.setValue(notch)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class TextField(QLineEdit):
    """A text field that emits `typed` when an entry is finished, then shows its value again."""

    typed = Signal(str)

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        self._shown = ""
        explain(self, name, tip)
        self.editingFinished.connect(self.finish)
        self.returnPressed.connect(self.clearFocus, Qt.ConnectionType.QueuedConnection)

    def show_text(self, text: str) -> None:
        self._shown = text
        if not self.isModified() and self.text() != text:
            self.setText(text)

    def event(self, event: QEvent) -> bool:
        # Escape cancels the entry before the window's own shortcut can take it.
        return overrides_shortcut(event, is_escape) or super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_escape(event):
            self.setText(self._shown)
            self.clearFocus()
        else:
            super().keyPressEvent(event)

    def finish(self) -> None:
        if self.isModified():
            text = self.text().strip()
            self.setText(self._shown)
            self.typed.emit(text)


class NumberField(TextField):
    """A field for a number. `words` names values that have no number, such as "auto"."""

    entered = Signal(object)
    refused = Signal(object)

    def __init__(self, name: str, tip: str, words: Mapping[str, Any] | None = None) -> None:
        super().__init__(name, tip)
        self._words = words or {}
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.typed.connect(self._read)

    def show_value(self, value: float) -> None:
        word = next((word for word, meaning in self._words.items() if meaning == value), None)
        text = str(value).replace("-", MINUS) if isinstance(value, int) else significant(value, 4)
        self.show_text(word or text.replace(".", QLocale().decimalPoint()))

    def restyle(self) -> None:
        look = look_of(self)
        self.setFixedWidth(round(look.text_width("0.000012")) + look.px(16))

    def _read(self, typed: str) -> None:
        try:
            word = typed.lower()
            self.entered.emit(self._words[word] if word in self._words else parse_number(typed))
        except LensError as error:
            self.refused.emit(error)


class NumberControl(QWidget):
    """A title, a slider over the usual range, and a field for any value.

    `below` and `above` each add a notch beyond that end of the span, such as 0 on a log scale.
    `stacked` puts the slider on a row of its own.
    """

    changed = Signal(object)

    def __init__(
        self,
        title: str,
        tip: str,
        span: Span,
        *,
        whole: bool = False,
        below: float | None = None,
        above: float | None = None,
        words: Mapping[str, Any] | None = None,
        stacked: bool = False,
    ) -> None:
        super().__init__()
        self._whole = whole
        self._log = span.log
        self._values = [v for v in (below, *_notches(span, whole), above) if v is not None]
        self.title = label(title)
        self.title.setToolTip(tooltip(tip))
        TermTips(self.title)
        self.slider = Slider(title, tip, len(self._values) - 1)
        self.field = NumberField(title, tip, words)
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setVerticalSpacing(0)
        self.grid.addWidget(self.title, 0, 0)
        self.grid.addWidget(self.field, 0, 2)
        self.grid.addWidget(self.slider, *((1, 0, 1, 3) if stacked else (0, 1, 1, 1)))
        self.grid.setColumnStretch(1, 1)
        self.slider.valueChanged.connect(lambda notch: self.changed.emit(self._values[notch]))
        self.field.entered.connect(self._entered)

    def show_value(self, value: float) -> None:
        def place(number: float) -> float:
            return math.log(max(number, 1e-300)) if self._log else number

        self.field.show_value(value)
        if value != self._values[self.slider.value()]:
            distances = [abs(place(notch) - place(value)) for notch in self._values]
            self.slider.show_value(distances.index(min(distances)))

    def _entered(self, value: float | None) -> None:
        is_whole = self._whole and value is not None and value == int(value)
        self.changed.emit(int(value) if is_whole and value is not None else value)


def _notches(span: Span, whole: bool) -> list[float]:
    """The round values at which a slider stops, across a span."""
    if span.log:
        decades = range(math.floor(math.log10(span.low)), math.ceil(math.log10(span.high)) + 1)
        factors = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
        values = [float(f"{factor}e{decade}") for decade in decades for factor in factors]
    else:
        step = 10.0 ** math.floor(math.log10((span.high - span.low) / 20))
        step = max(step, 1) if whole else step
        count = round((span.high - span.low) / step)
        values = [round(span.low + index * step, 10) for index in range(count + 1)]
    inside = {round(v) if whole else v for v in values if span.low <= v <= span.high}
    return sorted(inside)
