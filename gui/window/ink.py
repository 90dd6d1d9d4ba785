"""The pen, the highlighter and the eraser, which draw on a lesson's scene or on a run."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QPoint, QRectF, Qt
from PySide6.QtWidgets import QWidget

from linearlens.engine.common.arrays import Floats
from linearlens.gui.documents.documents import Documents
from linearlens.gui.lessons.editor.author import Author
from linearlens.gui.lessons.player import Player
from linearlens.gui.lessons.reading import Opened
from linearlens.gui.plots.ink import WIDTHS, InkLayer, share_within, stroke_on, stroke_over
from linearlens.gui.plots.strokes import Stroke, Strokes, Tool, check_amount
from linearlens.gui.stage.layout import WHITEBOARD
from linearlens.gui.stage.stage import Stage
from linearlens.gui.theme.look import look_of
from linearlens.gui.window.audience import AudienceView
from linearlens.gui.window.ink_sheet import InkSheet

# A stroke belongs to a panel, or to the caption, if this share of it lies there.
ON_A_PANEL = 0.8


class InkEdit(NamedTuple):
    before: Strokes
    after: Strokes


def _is_on_whiteboard(stroke: Stroke) -> bool:
    return stroke.place in ("whiteboard", ("whiteboard",))


class Ink(QObject):
    """Manages pen strokes.

    A scene's strokes are stored by the `Author`, and a run's in the stage's view. A widget gets an
    ink layer only when it has strokes, so there is no cost without them.
    """

    def __init__(
        self,
        audience: AudienceView,
        stage: Stage,
        player: Player,
        author: Author,
        documents: Documents,
    ) -> None:
        super().__init__(audience)
        self._audience = audience
        self._stage = stage
        self._player = player
        self._author = author
        self._documents = documents
        # The lesson and the scene's ink key. It is None outside a lesson, or during a detour to
        # other data.
        self._scene: tuple[Opened, str] | None = None
        self._edits: defaultdict[Hashable, list[InkEdit]] = defaultdict(list)
        self._is_erasing = False
        self._has_layers = False
        self._is_at_whiteboard = False
        self.sheet = InkSheet(audience, stage)
        self.sheet.stackUnder(audience.dissolve)
        self.sheet.drawn.connect(self._add)
        self.sheet.rubbed.connect(self._erase)
        self.sheet.lifted.connect(lambda: setattr(self, "_is_erasing", False))
        stage.changed.connect(self._show)
        stage.changed.connect(self._put_down_after_whiteboard)
        player.changed.connect(self._follow_surface)
        documents.leaving.connect(self.sheet.finish_stroke)
        documents.changed.connect(self._follow_surface)

    @property
    def tool(self) -> Tool | None:
        return self.sheet.tool

    @property
    def strokes(self) -> Strokes:
        return self._stage.ink

    def take(self, tool: Tool) -> None:
        """Select a tool, or deselect it if it is already selected."""
        self.sheet.hold(None if tool == self.tool else tool)

    def put_down(self) -> None:
        self.sheet.hold(None)

    def undo(self) -> None:
        edits = self._edits[self._surface_on_show()]
        # Two copies of a lesson have the same keys, so skip edits that were made to the other copy.
        own = [index for index, edit in enumerate(edits) if edit.after == self.strokes]
        if own:
            self._put(edits.pop(own[-1]).before)

    def clear(self) -> None:
        """Wipe the ink from the whiteboard or from the panels, whichever is on show."""
        on_board = self._stage.is_visiting(WHITEBOARD)
        left = tuple(each for each in self.strokes if _is_on_whiteboard(each) != on_board)
        if left != self.strokes:
            self._record(left)

    def toggle_whiteboard(self) -> None:
        """Show or leave the whiteboard. Each scene has one of its own, and so has each run."""
        if self._stage.is_visiting(WHITEBOARD):
            self._stage.set_layout(self._stage.own_layout)
        else:
            self._stage.visit(WHITEBOARD)
            self._is_at_whiteboard = True
            self.sheet.hold("pen")

    def _put_down_after_whiteboard(self) -> None:
        if self._is_at_whiteboard and not self._stage.is_visiting(WHITEBOARD):
            self._is_at_whiteboard = False
            self.put_down()

    def _surface_on_show(self) -> Hashable:
        """What is being drawn on: the scene's ink key, or else the run's document."""
        return self._scene[1] if self._scene else self._documents.current

    def _follow_surface(self) -> None:
        player = self._player
        is_scene = self._documents.shows_scene and not player.is_on_other_data
        scene = None
        if is_scene and player.opened and player.scene:
            scene = player.opened, player.scene.ink_key(player.larger)
        if (scene and scene[1]) != (self._scene and self._scene[1]):
            # A stroke that is still being drawn belongs to what is being left.
            self.sheet.finish_stroke()
        self._scene = scene
        if scene:
            opened, key = scene
            # Give the scene's run the ink too, in case it is saved or explored.
            self._stage.ink = self._author.ink_of(opened).get(key, ())
        self._show()

    def _widgets(self) -> dict[str | tuple[str, ...], QWidget]:
        """The widgets that can be drawn on, keyed by `Stroke.place`. The whole view is last."""
        stage = self._stage
        view = self._audience
        return dict(
            [*stage.panels.items(), ("caption", view.caption_bar), (tuple(stage.shown), view)]
        )

    def _corner(self, widget: QWidget) -> QPoint:
        return widget.mapTo(self._audience, QPoint())

    def _add(self, tool: Tool, pixels: Floats) -> None:
        """Add a stroke. It belongs to the panel or caption that holds most of it, or the view."""
        *parts, (across, view) = self._widgets().items()
        stroke = stroke_over(view, across, tool, pixels)
        for place, widget in parts:
            inside = pixels - self._corner(widget).toTuple()
            # A panel that is yet to be revealed is masked, and would hide its ink.
            is_shown = widget.isVisible() and widget.mask().isEmpty()
            if is_shown and share_within(inside, QRectF(widget.rect())) >= ON_A_PANEL:
                stroke = stroke_on(widget, str(place), tool, inside)
        self._stage.session.attempt(lambda: self._record((*self.strokes, stroke)))

    def _erase(self, pixels: Floats) -> None:
        reach = look_of(self._audience).px(WIDTHS["eraser"] / 2)
        gone = []
        for layer in self._audience.findChildren(InkLayer):
            if layer.isVisible():
                inside = np.subtract(pixels, self._corner(layer).toTuple())
                gone += layer.strokes_near(inside, reach)
        if gone:
            left = tuple(stroke for stroke in self.strokes if stroke not in gone)
            self._record(left, joins_last=self._is_erasing)
            self._is_erasing = True

    def _record(self, strokes: Strokes, joins_last: bool = False) -> None:
        """Change the strokes, and record the change for undo.

        With `joins_last`, it merges with the last change, so that a sweep of the eraser is one
        step.
        """
        edits = self._edits[self._surface_on_show()]
        before = edits.pop().before if joins_last else self.strokes
        self._put(strokes)
        edits.append(InkEdit(before, strokes))

    def _put(self, strokes: Strokes) -> None:
        check_amount(strokes)
        if self._scene:
            self._author.set_ink(*self._scene, strokes)
        self._stage.ink = strokes
        if not self._scene:
            self._documents.note_ink()
        self._is_erasing = False
        self._show()

    def _show(self) -> None:
        if not (self.strokes or self._has_layers):
            return
        self._has_layers = bool(self.strokes)
        for place, widget in self._widgets().items():
            strokes = [stroke for stroke in self.strokes if stroke.place == place]
            layer = widget.findChild(InkLayer, options=Qt.FindChildOption.FindDirectChildrenOnly)
            if strokes:
                layer = layer or InkLayer(widget)
                layer.set_strokes(strokes)
                layer.stackUnder(self.sheet) if widget is self._audience else layer.raise_()
            elif layer:
                layer.setParent(None)
                layer.deleteLater()
