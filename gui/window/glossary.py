"""The whole glossary in a dialog, with a filter and a button for each term's scene."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QDialog, QFrame, QLineEdit, QSizePolicy, QWidget

from linearlens.engine.explain.glossary import Term, glossary
from linearlens.gui.lessons.library import outlines
from linearlens.gui.painting.canvas import CENTRE, Canvas
from linearlens.gui.painting.typeset import Paragraph, Tex
from linearlens.gui.theme.look import GAP, Look, look_of
from linearlens.gui.widgets.controls import button, explain, label, scrolling
from linearlens.gui.widgets.keys import is_enter
from linearlens.gui.widgets.layouts import Stretch, hbox, vbox
from linearlens.gui.window.search_ranking import Entry, ranked

SIZE = 900, 660
FORMULA_WIDTH = 290
# A formula is this many times the size of body text, where it fits.
FORMULA_ZOOM = 1.2
SCROLL_KEYS = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown


def entry_for(term: Term) -> Entry:
    """A term's entry for the search and the dialog's filter. It has no action yet."""
    synonyms = " ".join([*term.spellings, *term.questions])
    return Entry("term", term.title, term.definition, None, aside="glossary", synonyms=synonyms)


class FormulaView(Canvas):
    """A term's formula.

    It is typeset only when it scrolls into view, as typesetting them all would take a second.
    """

    def __init__(self, formula: str) -> None:
        super().__init__()
        self._pieces = [Tex(rf"\displaystyle {formula}")]
        self.setAccessibleName(formula)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)

    def paint(self, painter: QPainter, look: Look) -> None:
        usual = Paragraph(self._pieces, look, self.width())
        filling = min(self.width() / usual.width, self.height() / usual.height)
        zoom = min(FORMULA_ZOOM, 0.95 * filling)
        fitted = Paragraph(self._pieces, replace(look, scale=look.scale * zoom), self.width())
        fitted.paint(painter, QRectF(self.rect()), CENTRE)


class TermCard(QFrame):
    scene_chosen = Signal(object)

    def __init__(self, term: Term, look: Look) -> None:
        super().__init__()
        self.term = term
        self.setProperty("kind", "card")
        synonyms = label(", ".join(term.synonyms), "muted")
        synonyms.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        heading = hbox(label(term.title, "title"), look.px(GAP), Stretch(synonyms))
        words = vbox(heading, label(term.definition, wrap=True))
        words.setSpacing(look.px(4))
        if term.scene:
            tip = f"Open “{term.scene}”, in the lesson “{outlines()[term.lesson][0]}”."
            choose = partial(self.scene_chosen.emit, term)
            self.scene_button = button(f"Scene: {term.scene}", tip, choose, "chip")
            self.scene_button.setProperty("boxed", True)
            self.scene_button.setAutoDefault(False)
            words.addWidget(self.scene_button, alignment=Qt.AlignmentFlag.AlignLeft)
        row = hbox(Stretch(words), on=self, padded=True)
        if term.formula:
            formula = FormulaView(term.formula)
            formula.setFixedWidth(look.px(FORMULA_WIDTH))
            row.addWidget(formula)


class GlossaryDialog(QDialog):
    """The glossary.

    Typing filters the terms, best match first. Enter then opens the first one's scene.
    """

    scene_chosen = Signal(object)

    def __init__(self, parent: QWidget, query: str = "") -> None:
        super().__init__(parent)
        look = look_of(parent)
        self.field = QLineEdit(placeholderText="A term, a synonym or a question", maxLength=200)
        explain(self.field, "Filter", "Enter opens the scene of the first match.")
        self.count = label(kind="muted")
        self.shown: list[TermCard] = []
        self._entries = [entry_for(term) for term in glossary()]
        self._cards = {term.title: TermCard(term, look) for term in glossary()}
        self._page = QWidget()
        self._column = vbox(*self._cards.values(), Stretch(), on=self._page)
        self._scroller = scrolling(self._page)
        vbox(hbox(Stretch(self.field), self.count), self._scroller, on=self, padded=True)
        for card in self._cards.values():
            card.scene_chosen.connect(self._choose)
        width, height = map(look.px, SIZE)
        margin = look.px(60)
        self.resize(min(width, parent.width() - margin), min(height, parent.height() - margin))
        self.field.setText(query)
        self.field.selectAll()
        self.field.setFocus()
        self.field.textChanged.connect(self._filter)
        self._filter(query)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_enter(event):
            focused = [card for card in self.shown if card.isAncestorOf(self.focusWidget())]
            for card in (focused or self.shown)[:1]:
                self._choose(card.term)
        elif event.key() in SCROLL_KEYS:
            self._scroller.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _filter(self, query: str) -> None:
        self.shown = [self._cards[entry.title] for entry in ranked(self._entries, query)]
        # Showing cards one by one on a visible page would lay the whole page out for each card.
        self._page.hide()
        for card in self._cards.values():
            card.setVisible(card in self.shown)
        for place, card in enumerate(self.shown):
            self._column.removeWidget(card)
            self._column.insertWidget(place, card)
        self._page.show()
        self._scroller.verticalScrollBar().setValue(0)
        self.count.setText(f"{len(self.shown)} of {len(self._cards)} terms")

    def _choose(self, term: Term) -> None:
        if term.scene:
            self.accept()
            self.scene_chosen.emit(term)
