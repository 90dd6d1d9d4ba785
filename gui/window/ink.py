"""The pen, the highlighter and the eraser, and the ink that each scene holds."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QPoint, QRectF, Qt
from PySide6.QtWidgets import QWidget

from linearlens.engine.common.arrays import Floats
from linearlens.gui.documents.documents import Documents
from linearlens.gui.lessons.player import Player
from linearlens.gui.plots.ink import WIDTHS, InkLayer, Stroke, Tool, share_within, stroke_on
from linearlens.gui.stage.stage import Stage
from linearlens.gui.theme.look import look_of
from linearlens.gui.window.audience import AudienceView
from linearlens.gui.window.ink_sheet import InkSheet

# A stroke belongs to a panel, or to the caption, if this share of it lies there.
ON_A_PANEL = 0.8
MOST_UNDOS = 200


class Mark(NamedTuple):
    """`place` is a panel's ID, "caption" or, for a stroke across several, the panels on show."""

    place: str | tuple[str, ...]
    stroke: Stroke


class Ink(QObject):
    """Only a widget that has ink has a layer for it, so that no ink costs nothing."""

    def __init__(
        self, audience: AudienceView, stage: Stage, player: Player, documents: Documents
    ) -> None:
        super().__init__(audience)
        self._audience = audience
        self._stage = stage
        self._player = player
        # For each scene, or each dataset outside a lesson: its marks after each change.
        self._histories: dict[Hashable, list[tuple[Mark, ...]]] = {}
        self._page = self._page_on_show()
        self._is_erasing = False
        self.sheet = InkSheet(audience, stage)
        self.sheet.stackUnder(audience.dissolve)
        self.sheet.drawn.connect(self._add)
        self.sheet.rubbed.connect(self._erase)
        self.sheet.lifted.connect(lambda: setattr(self, "_is_erasing", False))
        stage.changed.connect(self._show)
        player.changed.connect(self._turn_page)
        documents.changed.connect(lambda: stage.session.when_caught_up(self._turn_page))

    @property
    def tool(self) -> Tool | None:
        return self.sheet.tool

    @property
    def marks(self) -> tuple[Mark, ...]:
        return self._histories.get(self._page, [()])[-1]

    def take(self, tool: Tool) -> None:
        """Taking the tool that is in hand puts it down."""
        self.sheet.hold(None if tool == self.tool else tool)

    def put_down(self) -> None:
        self.sheet.hold(None)

    def undo(self) -> None:
        if len(history := self._histories.get(self._page, [])) > 1:
            history.pop()
            self._is_erasing = False
            self._show()

    def clear(self) -> None:
        if self.marks:
            self._record(())

    def _page_on_show(self) -> Hashable:
        player = self._player
        data = self._stage.session.moment.data
        return (player.path, player.scene_number) if player.lesson else None, data.name

    def _turn_page(self) -> None:
        if (page := self._page_on_show()) != self._page:
            self._page = page
            self._is_erasing = False
            self.sheet.drop_stroke()
            self._show()

    def _widgets(self) -> dict[str | tuple[str, ...], QWidget]:
        """By place. The whole view is last."""
        stage = self._stage
        view = self._audience
        return dict(
            [*stage.panels.items(), ("caption", view.caption_bar), (tuple(stage.shown), view)]
        )

    def _corner(self, widget: QWidget) -> QPoint:
        return widget.mapTo(self._audience, QPoint())

    def _add(self, tool: Tool, pixels: Floats) -> None:
        *parts, (across, view) = self._widgets().items()
        mark = Mark(across, Stroke(tool, pixels / view.size().toTuple()))
        for place, widget in parts:
            inside = pixels - self._corner(widget).toTuple()
            # A panel that is yet to be revealed is masked, and would hide its ink.
            is_shown = widget.isVisible() and widget.mask().isEmpty()
            if is_shown and share_within(inside, QRectF(widget.rect())) >= ON_A_PANEL:
                mark = Mark(place, stroke_on(widget, tool, inside))
        self._record((*self.marks, mark))

    def _erase(self, pixels: Floats) -> None:
        reach = look_of(self._audience).px(WIDTHS["eraser"] / 2)
        gone = []
        for layer in self._audience.findChildren(InkLayer):
            if layer.isVisible():
                inside = np.subtract(pixels, self._corner(layer).toTuple())
                gone += layer.strokes_near(inside, reach)
        if gone:
            left = tuple(mark for mark in self.marks if mark.stroke not in gone)
            # One sweep of the eraser is one undo.
            if self._is_erasing:
                self._histories[self._page].pop()
            self._record(left)
            self._is_erasing = True

    def _record(self, marks: tuple[Mark, ...]) -> None:
        history = self._histories.setdefault(self._page, [()])
        history.append(marks)
        del history[: -MOST_UNDOS - 1]
        self._is_erasing = False
        self._show()

    def _show(self) -> None:
        for place, widget in self._widgets().items() if self._histories else ():
            strokes = [mark.stroke for mark in self.marks if mark.place == place]
            layer = widget.findChild(InkLayer, options=Qt.FindChildOption.FindDirectChildrenOnly)
            if strokes:
                layer = layer or InkLayer(widget)
                layer.strokes = strokes
                layer.stackUnder(self.sheet) if widget is self._audience else layer.raise_()
                layer.update()
            elif layer:
                layer.setParent(None)
                layer.deleteLater()
