"""Editing a lesson's text in place, by clicking it in the caption bar or on a slide."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt
from PySide6.QtGui import QFocusEvent, QMouseEvent
from PySide6.QtWidgets import QWidget

from linearlens.gui.lessons.caption_bar import CaptionBar
from linearlens.gui.lessons.editor.boxes import TextBox
from linearlens.gui.lessons.editor.form import Section
from linearlens.gui.lessons.editor.sections import slide_section
from linearlens.gui.lessons.prose import caption_look
from linearlens.gui.lessons.question import SMALLER
from linearlens.gui.panels.shared.slide import Slide
from linearlens.gui.stage.stage import Stage
from linearlens.gui.widgets.layouts import remove

# A box's least width, as a multiple of its font size, so that a short text has space to grow.
LEAST_WIDTH = 14


class Editable(NamedTuple):
    """A text on screen: its box in the editor's pane, its rectangle, and its font size."""

    box: TextBox
    rect: QRect
    pixels: int


class Overlay(TextBox):
    """A text box that covers the text being edited.

    It copies each edit to the pane's box, which handles checking, saving and undo.
    """

    def __init__(self, view: QWidget, words: Editable, done: Callable[[], object]) -> None:
        super().__init__(words.box.accessibleName(), words.box.placeholderText(), words.box.value)
        self._done = done
        self.setParent(view)
        self.setStyleSheet(f"font-size: {words.pixels}px;")
        self.ensurePolished()
        width = min(max(words.rect.width(), LEAST_WIDTH * words.pixels), view.width())
        left = max(0, min(words.rect.left(), view.width() - width))
        self.setGeometry(left, words.rect.top(), width, words.rect.height())
        self._least_height = words.rect.height()
        self._fit()
        self.edited.connect(lambda: words.box.setPlainText(self.value))
        self.edited.connect(self._fit)
        self.entered.connect(done)
        self.refused.connect(words.box.refused)
        self.show()
        self.setFocus()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (
            Qt.FocusReason.PopupFocusReason,
            Qt.FocusReason.ActiveWindowFocusReason,
        ):
            self._done()

    def _fit(self) -> None:
        view = self.parentWidget()
        assert view is not None
        height = max(self._least_height, self.sizeHint().height())
        self.setGeometry(
            self.x(), max(0, min(self.y(), view.height() - height)), self.width(), height
        )


class InPlace(QObject):
    """While `pane` is open, a click on a title, caption, formula, choice or slide edits it."""

    def __init__(
        self, pane: QWidget, stage: Stage, bar: CaptionBar, sections: Mapping[str, Section]
    ) -> None:
        super().__init__(pane)
        self._pane = pane
        self._stage = stage
        self._bar = bar
        self._sections = sections
        self.overlay: Overlay | None = None

    def follow(self) -> None:
        """Watch the current texts for clicks if the pane is open, and otherwise stop watching."""
        is_open = self._pane.isVisible()
        for widget in self._clickable():
            widget.installEventFilter(self) if is_open else widget.removeEventFilter(self)
            if widget not in self._bar.question.choices:
                widget.setCursor(Qt.CursorShape.IBeamCursor) if is_open else widget.unsetCursor()
        if not is_open:
            self.close()

    def close(self) -> None:
        overlay = self.overlay
        self.overlay = None
        if overlay:
            if overlay.hasFocus():
                self._pane.setFocus()
            remove(overlay)
            for section in list(self._sections.values()):
                section.send_pending()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QMouseEvent) and event.button() == Qt.MouseButton.LeftButton):
            return False
        assert isinstance(watched, QWidget)
        if (words := self._words_in(watched, event)) is None or not words.box.isEnabled():
            return False
        if event.type() == QEvent.Type.MouseButtonRelease:
            self.close()
            view = self._bar.parentWidget()
            assert view is not None
            place = words.rect.translated(watched.mapTo(view, QPoint()))
            self.overlay = Overlay(view, words._replace(rect=place), self.close)
        return True

    def _clickable(self) -> Iterator[QWidget]:
        bar = self._bar
        yield from (bar.heading, bar.caption, bar.formula, *bar.question.choices)
        yield from (each.canvas for each in self._slides())

    def _slides(self) -> Iterator[Slide[Any]]:
        return (each for each in self._stage.panels.values() if isinstance(each, Slide))

    def _boxes(self, key: str) -> dict[str, TextBox]:
        boxes = self._sections[key].boxes if key in self._sections else {}
        return {name: box for name, box in boxes.items() if isinstance(box, TextBox)}

    def _words_in(self, widget: QWidget, event: QMouseEvent) -> Editable | None:
        """The editable text under a click, if there is one."""
        bar = self._bar
        rect = widget.rect()
        pixels = caption_look(bar).text_px("large" if widget is bar.heading else "caption")
        if slide := next((each for each in self._slides() if each.canvas is widget), None):
            boxes = list(self._boxes(slide_section(slide.id)).values())
            if found := slide.canvas.passage_at(event.position()):
                passage, place = found
                rect = place.toRect()
                pixels = passage.pixels
                rect.setRight(widget.width())
                boxes = [box for box in boxes if box.value == passage.source][passage.repeat :]
        elif widget in bar.question.choices:
            boxes = [
                b for n, b in self._boxes("question").items() if n.endswith("choice") and b.value
            ]
            boxes = boxes[bar.question.choices.index(widget) :]
            pixels = caption_look(bar, SMALLER).text_px("caption")
        else:
            names: dict[QWidget, str] = {
                bar.heading: "title",
                bar.caption: "caption",
                bar.formula: "formula",
            }
            # A slide from the previous scene may still get a mouse release, and has no boxes.
            boxes = list(self._boxes(names.get(widget, "")).values())
        return Editable(boxes[0], rect, pixels) if boxes else None
