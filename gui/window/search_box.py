"""The search box: a line to type in and the best matches, or the control of a chosen setting."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QWidget

from linearlens.gui.painting.canvas import RIGHT, draw_box, draw_note, draw_text
from linearlens.gui.panels.shared.setting_controls import SettingControls
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import GAP, Look, look_of
from linearlens.gui.theme.style import apply_look
from linearlens.gui.widgets.controls import IconButton, NumberControl, explain
from linearlens.gui.widgets.keys import arrow_of, is_enter, is_escape, overrides_shortcut
from linearlens.gui.widgets.layouts import Stretch, hbox, remove, vbox
from linearlens.gui.widgets.pointer import Interactive, Target
from linearlens.gui.window.search_ranking import Entry, ranked

WIDTH = 620
CONTROL_WIDTH = 340
ROWS = 6
# The box's text is this much larger than that of the window beneath it.
MAGNIFIED = 1.3
PROMPT = "A setting, panel, dataset, scene, term or what-if. Try: margin 5"


class MatchList(Interactive):
    """A few rows around the current match, and a line that says what it does."""

    clicked = Signal()

    def __init__(self) -> None:
        super().__init__("Matches", Qt.FocusPolicy.NoFocus)
        self.entries: list[Entry] = []
        self._index = self._first = 0

    @property
    def current(self) -> Entry | None:
        return self.entries[self._index] if self.entries else None

    @property
    def _row_height(self) -> int:
        return self.look.line_height("title") + self.look.px(7)

    def show_entries(self, entries: list[Entry]) -> None:
        self.entries = entries
        self._index = 0
        self._first = 0
        self.setFixedHeight((min(ROWS, len(entries)) + 1) * self._row_height)
        self.move_by(0)

    def move_by(self, rows: int) -> None:
        self._index = max(0, min(len(self.entries) - 1, self._index + rows))
        self._first = min(self._index, max(self._first, self._index - ROWS + 1))
        self.setAccessibleName(self.current.title if self.current else "Nothing matches")
        self.update()

    def paint(self, painter: QPainter, look: Look) -> None:
        theme = look.theme
        pad = look.px(GAP)
        row = QRectF(pad, 0, self.width() - 2 * pad, self._row_height)

        def write(text: str, aside: str, colour: str, bold: bool = False) -> None:
            draw_note(painter, look, row, aside, RIGHT)
            rest = row.adjusted(0, 0, -look.text_width(aside, "small") - pad, 0)
            draw_text(painter, look, rest, text, colour, bold=bold)
            row.translate(0, row.height())

        for entry in self.entries[self._first : self._first + ROWS]:
            if entry is self.current:
                draw_box(painter, row.adjusted(-pad, 0, pad, 0), theme.selected, look.px(5))
            colour = theme.ink if entry.act else theme.muted
            write(entry.title, entry.aside or entry.kind, colour, entry is self.current)
        more = len(self.entries) - self._first - ROWS
        tip = self.current.tip if self.current else "Nothing matches."
        aside = f"{more} more" if more > 0 else ""
        space = row.width() - look.text_width(aside, "small") - pad
        write(look.fitting(space, tip, tip.partition(". ")[0], size="body"), aside, theme.muted)

    def target_at(self, point: QPointF) -> Target:
        row = int(point.y() // self._row_height)
        if row < min(ROWS, len(self.entries)):
            return Target(self.entries[self._first + row].tip, partial(self._choose, row))
        return Target(self.current.tip if self.current else None)

    def _choose(self, row: int) -> None:
        self.move_by(self._first + row - self._index)
        self.clicked.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.move_by(-round(event.angleDelta().y() / 120))


class SearchBox(QFrame):
    """The search box.

    It floats on the main window, so an audience on a second display sees only its effects.

    `gather` returns the entries each time that it opens. `ground` returns the widget whose look it
    copies.
    """

    def __init__(
        self,
        window: QWidget,
        session: Session,
        gather: Callable[[], list[Entry]],
        ground: Callable[[], QWidget],
    ) -> None:
        super().__init__(window)
        self._session = session
        self._gather = gather
        self._ground = ground
        self._entries: list[Entry] = []
        self.setProperty("kind", "card")
        self.setProperty("lit", True)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.field = QLineEdit(placeholderText=PROMPT, maxLength=200)
        self.matches = MatchList()
        explain(self.field, "Search", "Up and Down choose, Enter acts, and Escape closes.")
        self.controls: SettingControls | None = None
        close = IconButton("close", "Close the search", "Close this. (Escape)", self.dismiss)
        self._row = hbox(Stretch(self.field), close)
        self._column = vbox(self._row, self.matches, on=self)
        self.hide()
        self.field.textChanged.connect(self._search)
        self.matches.clicked.connect(self._choose)
        self.field.installEventFilter(self)

    def open(self) -> None:
        self.dismiss()
        self._entries = self._gather()
        self.field.clear()
        self._appear(self.field)
        self._search()

    def adjust(self, names: Sequence[str]) -> None:
        """Show these settings' controls in one row, and focus the last that is visible."""
        self.dismiss()
        self.controls = SettingControls(self._session, names, stacked=False)
        self._row.insertWidget(0, self.controls, stretch=1)
        shown = [each.editor for each in self.controls.controls.values() if not each.isHidden()]
        editor = shown[-1] if shown else self
        self._appear(editor.slider if isinstance(editor, NumberControl) else editor)

    def dismiss(self) -> None:
        if self.isHidden():
            return
        if self.isAncestorOf(self.window().focusWidget()):
            # Qt would pass the focus to the next control, which may be a text field.
            self.window().setFocus()
        self.hide()
        self._entries = []
        self.matches.show_entries([])
        self.window().removeEventFilter(self)
        if self.controls:
            remove(self.controls)
            self.controls = None

    def event(self, event: QEvent) -> bool:
        return overrides_shortcut(event, self._wants) or super().event(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and watched is self.window():
            self._place()
        elif event.type() == QEvent.Type.FocusOut and watched is self.field:
            focus = QApplication.focusWidget()
            if focus and not self.isAncestorOf(focus) and focus is not self.window():
                self.dismiss()
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        number = self.controls.findChild(NumberControl) if self.controls else None
        if is_escape(event):
            self.dismiss()
        elif is_enter(event):
            self.dismiss() if self.controls else self._choose()
        elif number and event.text().isdigit():
            number.field.setFocus()
            number.field.selectAll()
            number.field.insert(event.text())
        elif arrow := arrow_of(event):
            self.matches.move_by(arrow[0])

    def _wants(self, event: QKeyEvent) -> bool:
        return is_escape(event) or event.text().isdigit()

    def _appear(self, focus: QWidget) -> None:
        for part in (self.field, self.matches):
            part.setVisible(self.controls is None)
        look = look_of(self._ground())
        apply_look(self, Look(look.theme, look.scale * MAGNIFIED, look.presenting))
        self.window().installEventFilter(self)
        self.show()
        self.raise_()
        self._place()
        self.activateWindow()
        focus.setFocus()

    def _place(self) -> None:
        look = look_of(self)
        space = self.window().width()
        gap = look.px(GAP)
        down = look.px(2) if self.controls else gap
        self._column.setContentsMargins(gap, down, gap, look.px(2))
        self._column.setSpacing(look.px(4))
        self._column.activate()
        usual = CONTROL_WIDTH * len(self.controls.controls) if self.controls else WIDTH
        width = min(max(look.px(usual), self.minimumSizeHint().width()), space - 2 * gap)
        # A control stays open for a while, so put it at the right, clear of the scene's title.
        left = space - width - gap if self.controls else (space - width) // 2
        self.setGeometry(left, look.px(3), width, self.sizeHint().height())

    def _search(self) -> None:
        self.matches.show_entries(ranked(self._entries, self.field.text()))
        self._place()

    def _choose(self) -> None:
        if (entry := self.matches.current) and entry.act:
            self.dismiss()
            self._session.attempt(entry.act)
