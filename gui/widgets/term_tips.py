"""The glossary's entry for the term under the pointer, as a tooltip."""

import html
import math

from PySide6.QtCore import QBuffer, QEvent, QObject, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QImage
from PySide6.QtWidgets import QCheckBox, QLabel, QToolTip, QWidget

from linearlens.engine.explain.glossary import Term, term_named, term_pattern
from linearlens.gui.painting.canvas import painting
from linearlens.gui.painting.text_probe import words_at
from linearlens.gui.painting.typeset import Paragraph, Tex
from linearlens.gui.theme.look import Look, look_of

# The tooltip's width, and how far the pointer may stray before it closes, in pixels at scale 1.
WIDTH = 340
STRAY = 24


class TermTips(QObject):
    """Shows glossary tooltips on a widget, and on its children where they have no tooltip."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QHelpEvent) and isinstance(watched, QWidget)):
            return False
        widget = watched.childAt(event.pos()) or watched
        point = widget.mapFrom(watched, event.pos())
        if not (terms := terms_at(widget, point)):
            return False
        look = look_of(widget)
        stray = look.px(STRAY)
        near = QRect(point, point).adjusted(-stray, -stray, stray, stray)
        QToolTip.showText(event.globalPos(), _tooltip(widget, terms, look), widget, near)
        return True


def terms_at(widget: QWidget, point: QPoint) -> list[Term]:
    """Every term of a one-line label, or the one that is painted at the point."""
    if isinstance(widget, QCheckBox) or (isinstance(widget, QLabel) and not widget.wordWrap()):
        found = term_pattern().findall(widget.text())
    else:
        found = [words_at(widget, point, term_pattern()) or ""]
    return list(dict.fromkeys(filter(None, map(term_named, found))))


def _tooltip(widget: QWidget, terms: list[Term], look: Look) -> str:
    """The HTML of a tooltip: a control's own explanation, and then the entries for its terms."""
    own = widget.toolTip().removeprefix("<qt>").removesuffix("</qt>")
    parts = [own, *(_entry(term, look, widget.devicePixelRatioF()) for term in terms)]
    rows = "".join(f"<tr><td>{part}</td></tr>" for part in parts if part)
    style = f"font-size: {look.text_px()}px"
    return f'<table width="{look.px(WIDTH)}" cellpadding="4" style="{style}">{rows}</table>'


def _entry(term: Term, look: Look, pixel_ratio: float) -> str:
    heading = f"<b>{html.escape(term.title)}</b>"
    if term.synonyms:
        synonyms = html.escape(", ".join(term.synonyms))
        heading += f' <span style="color: {look.theme.muted}">({synonyms})</span>'
    formula = _formula_image(term.formula, look, pixel_ratio) if term.formula else ""
    return f"{heading}<br>{html.escape(term.definition)}{formula}"


def _formula_image(formula: str, look: Look, pixel_ratio: float) -> str:
    """A typeset formula as an HTML picture, to go into a tooltip."""
    paragraph = Paragraph([Tex(rf"\displaystyle {formula}")], look, look.px(WIDTH))
    width = math.ceil(paragraph.width) + 2
    height = math.ceil(paragraph.height) + 2
    pixels = round(width * pixel_ratio), round(height * pixel_ratio)
    image = QImage(*pixels, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(Qt.GlobalColor.transparent)
    with painting(image) as painter:
        paragraph.paint(painter, QRectF(0, 0, width, height))
    png = QBuffer()
    image.save(png, "PNG")  # type: ignore[call-overload]
    source = f"data:image/png;base64,{png.data().toBase64().toStdString()}"
    return f'<p align="center"><img src="{source}" width="{width}" height="{height}"></p>'
