"""Rows and columns of widgets, written in the order in which they are seen."""

from typing import NamedTuple, TypeAlias

from PySide6.QtWidgets import QBoxLayout, QLayout, QWidget

ACROSS, DOWN = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom


class Stretch(NamedTuple):
    """A part that takes a share of the spare space. With no part, that space stays empty."""

    part: QWidget | QLayout | None = None
    share: int = 1


# A number is a gap of that many pixels.
Part: TypeAlias = QWidget | QLayout | Stretch | int


def hbox(*parts: Part, on: QWidget | None = None, padded: bool = False) -> QBoxLayout:
    """A row of parts. It becomes the layout of the widget `on`, if that is given."""
    box = QBoxLayout(ACROSS, on)
    if not padded:
        box.setContentsMargins(0, 0, 0, 0)
    extend(box, *parts)
    return box


def vbox(*parts: Part, on: QWidget | None = None, padded: bool = False) -> QBoxLayout:
    box = hbox(*parts, on=on, padded=padded)
    box.setDirection(DOWN)
    return box


def extend(box: QBoxLayout, *parts: Part) -> None:
    for each in parts:
        part, share = each if isinstance(each, Stretch) else (each, 0)
        if isinstance(part, QWidget):
            box.addWidget(part, share)
        elif isinstance(part, QLayout):
            box.addLayout(part, share)
        elif part is None:
            box.addStretch(share)
        else:
            box.addSpacing(part)


def holding(layout: QLayout) -> QWidget:
    """Wrap a layout in a widget, so that its parts can be shown and hidden together."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def remove(widget: QWidget) -> None:
    """Take a widget out of its layout now, and delete it once back in the event loop."""
    if (parent := widget.parentWidget()) and (layout := parent.layout()):
        layout.removeWidget(widget)
    widget.hide()
    widget.deleteLater()
