"""The area that holds the panels: it lays them out, enlarges one, and lets them be dragged."""

from typing import Any

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QMenu, QRubberBand, QSizePolicy, QSplitter, QWidget

from linearlens.gui.panels import PANELS, panel_class
from linearlens.gui.panels.base import Panel
from linearlens.gui.plots.strokes import Strokes
from linearlens.gui.session.session import Session
from linearlens.gui.stage.layout import (
    PICTURE,
    STANDARD,
    Layout,
    Node,
    Side,
    Size,
    fitted,
    key_of,
    least_size,
    leaves,
)
from linearlens.gui.stage.view import View
from linearlens.gui.theme.look import GAP, look_of
from linearlens.gui.theme.style import restyle_all

# A panel dropped within this fraction of another's edge goes beside it. Further in, they swap.
EDGE = 0.25


class Stage(QWidget):
    """Holds the panels. Each is created when first needed, and kept until another view is shown.

    A "visit" is a temporary layout, such as the step inspector. Escape returns to the user's own.
    """

    changed = Signal()
    menu_opening = Signal(str, QMenu)
    work_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        # The full layout. `_tree` is the part of it that fits, or else the enlarged panel.
        self.layout_wanted = STANDARD
        self.enlarged: str | None = None
        self.panels: dict[str, Panel[Any]] = {}
        # What has been drawn over the panels with the pen. The window paints it.
        self.ink: Strokes = ()
        self._tree: list[Node] = []
        self._root: QWidget | None = None
        self._splitters: list[tuple[QSplitter, list[Node]]] = []
        # The panel that was last added or moved, which is never hidden for lack of space.
        self._newest: str | None = None
        # The user's own layout during a visit, and otherwise None.
        self._home: Layout | None = None
        self._drop_mark = QRubberBand(QRubberBand.Shape.Rectangle, self)
        self._drop_mark.hide()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    @property
    def shown(self) -> list[str]:
        return list(leaves(self._tree))

    @property
    def crowded_out(self) -> list[str]:
        """The panels of the layout that are hidden for lack of space."""
        return (
            [] if self.enlarged else [p for p in self.layout_wanted.panels if p not in self.shown]
        )

    @property
    def follows_run(self) -> bool:
        """Whether any panel of the layout changes as the run steps."""
        wanted = [self.enlarged] if self.enlarged else self.layout_wanted.panels
        return any(panel_class(key).follows_run for key in wanted)

    @property
    def view(self) -> View:
        options = {
            key: chosen
            for key, panel in self.panels.items()
            if (chosen := panel.options.model_dump(mode="json", exclude_defaults=True))
        }
        # A picture that the user opened is not saved, so neither is the layout that shows it.
        layout = self.own_layout if self.is_visiting(PICTURE) else self.layout_wanted
        return View(layout=layout, options=options, selection=self.session.selection, ink=self.ink)

    def show_view(self, view: View) -> None:
        self.ink = view.ink
        for key in [*self.panels, *view.options]:
            self.panel(key).set_options(**dict(view.options_of(key)))
        self.set_layout(view.layout)
        self.session.select(**dict(view.selection))
        for key in self.panels.keys() - {*view.layout.panels, *view.options, *self.shown}:
            self._discard(key)

    def panel(self, key: str) -> Panel[Any]:
        if key not in self.panels:
            panel = self.panels[key] = panel_class(key)(self.session)
            panel.setParent(self)
            panel.hide()
            restyle_all(panel)
            panel.enlarge_asked.connect(lambda: self.toggle_enlarged(key))
            panel.menu_opening.connect(lambda menu: self.menu_opening.emit(key, menu))
            panel.work_changed.connect(self.work_changed)
            panel.title.setCursor(Qt.CursorShape.OpenHandCursor)
            panel.title.installEventFilter(self)
        return self.panels[key]

    def focused(self) -> str | None:
        """The panel that holds the keyboard's focus, or else the one under the pointer."""
        focus = self.window().focusWidget()
        holding = [key for key in self.shown if focus and self.panels[key].isAncestorOf(focus)]
        holding += [key for key in self.shown if self.panels[key].underMouse()]
        return next(iter(holding), None)

    def set_layout(self, layout: Layout, newest: str | None = None) -> None:
        self.layout_wanted = layout
        self.enlarged = None
        self._newest = newest
        self._home = None
        self._arrange()
        self.changed.emit()

    @property
    def own_layout(self) -> Layout:
        """The user's own layout, even during a visit."""
        return self._home or self.layout_wanted

    def visit(self, layout: Layout) -> None:
        home = self.own_layout
        self.set_layout(layout)
        self._home = home

    def is_visiting(self, layout: Layout) -> bool:
        """Whether this is the current temporary layout, even if its dividers have been dragged."""
        return self._home is not None and self.layout_wanted.tree == layout.tree

    def go_back(self) -> None:
        """Undo an enlargement if there is one, or else end the visit."""
        if self.enlarged:
            self.toggle_enlarged(None)
        elif self._home:
            self.set_layout(self._home)

    def set_shown(self, key: str, shown: bool = True) -> None:
        """Show or hide a panel. A new panel goes wherever it crowds out the fewest others."""
        layout = self.layout_wanted
        before = self.shown
        if not shown:
            self.set_layout(layout.without(key))
        elif key in layout.panels:
            self.set_layout(layout, newest=key)
        else:
            sides: tuple[Side, ...] = ("right", "below")
            places = [layout.moved(key, side, other) for side in sides for other in layout.panels]
            best = max(places, key=lambda place: len(list(leaves(self._fitted(place.tree, key)))))
            self.set_layout(best, newest=key)
        if gone := [PANELS[other].title for other in self.crowded_out if other in before]:
            self.session.notify(
                f"There is no space for {' or '.join(gone)} until a panel is hidden."
            )

    def toggle_enlarged(self, key: str | None) -> None:
        self.enlarged = None if key == self.enlarged else key
        self._arrange()
        self.changed.emit()

    def restyle(self) -> None:
        self._arrange()

    def resizeEvent(self, event: QEvent) -> None:
        self._arrange()

    def showEvent(self, event: QEvent) -> None:
        self._arrange()

    def eventFilter(self, title: QObject, event: QEvent) -> bool:
        """Move a panel when its title is dragged."""
        if not isinstance(event, QMouseEvent) or event.type() == QEvent.Type.MouseButtonDblClick:
            return False
        key = next(key for key, panel in self.panels.items() if panel.title is title)
        drop = self._drop_at(self.mapFromGlobal(event.globalPosition().toPoint()), key)
        dragging = bool(event.buttons() & Qt.MouseButton.LeftButton)
        self._drop_mark.setVisible(dragging and drop is not None)
        if drop and dragging:
            self._drop_mark.setGeometry(drop[2])
            self._drop_mark.raise_()
        elif drop and event.button() == Qt.MouseButton.LeftButton:
            self.set_layout(self.layout_wanted.moved(key, drop[0], drop[1]), newest=key)
        return event.button() != Qt.MouseButton.RightButton

    def _discard(self, key: str) -> None:
        """Delete a panel. If it were only hidden, it would keep its last run in memory."""
        panel = self.panels.pop(key)
        panel.title.removeEventFilter(self)
        self.session.runners.retire(panel)

    def _drop_at(self, point: QPoint, dragged: str) -> tuple[Side, str, QRect] | None:
        """Where a drop at this point would go: the side, the panel, and the area to highlight."""
        for key in self.shown:
            rect = QRect(self.panels[key].mapTo(self, QPoint()), self.panels[key].size())
            if key != dragged and rect.contains(point):
                w = rect.width()
                h = rect.height()
                across, down = (point.x() - rect.x()) / w, (point.y() - rect.y()) / h
                zones: list[tuple[float, Side, QRect]] = [
                    (across, "left", rect.adjusted(0, 0, -w // 2, 0)),
                    (1 - across, "right", rect.adjusted(w // 2, 0, 0, 0)),
                    (down, "above", rect.adjusted(0, 0, 0, -h // 2)),
                    (1 - down, "below", rect.adjusted(0, h // 2, 0, 0)),
                    (EDGE, "swap", rect),
                ]
                _, side, zone = min(zones, key=lambda each: each[0])
                return side, key, zone
        return None

    def _least(self, key: str) -> Size:
        look = look_of(self)
        (width, height) = panel_class(key).least_size
        return look.px(width), look.px(height)

    def _fitted(self, tree: list[Node], keep: str | None) -> list[Node]:
        space = self.width(), self.height()
        return fitted(tree, space, self._least, look_of(self).px(GAP), keep)

    def _arrange(self) -> None:
        if not self.isVisible():
            return
        wanted = self.layout_wanted.tree
        tree: list[Node] = [self.enlarged] if self.enlarged else self._fitted(wanted, self._newest)
        if tree != self._tree:
            self._rebuild(tree)
        assert self._root is not None
        self._root.setGeometry(self.rect())
        for splitter, nodes in self._splitters:
            self._share_out(splitter, nodes)

    def _rebuild(self, tree: list[Node]) -> None:
        focus = self.window().focusWidget()
        old = self._root
        # Create the panels first, so that if one fails, the old layout is left intact.
        for key in leaves(tree):
            self.panel(key)
        for key in set(self.shown) - set(leaves(tree)):
            self.panels[key].hide()
            self.panels[key].setParent(self)
        self._tree = tree
        self._splitters = []
        self._root = QSplitter(self)
        self._fill(self._root, tree, vertical=True)
        self._root.show()
        if old is not None:
            old.hide()
            old.deleteLater()
        if focus and self.isAncestorOf(focus):
            (focus if focus.isVisible() else self).setFocus()
        self.changed.emit()

    def _fill(self, splitter: QSplitter, nodes: list[Node], vertical: bool) -> None:
        """Fill a splitter, outermost widgets first, because reparenting makes Qt restyle them."""
        splitter.setOrientation(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
        splitter.setChildrenCollapsible(False)
        self._splitters.append((splitter, nodes))
        for node in nodes:
            child = self.panel(node) if isinstance(node, str) else QSplitter()
            splitter.addWidget(child)
            if isinstance(child, QSplitter):
                self._fill(child, list(node), not vertical)
            child.show()
        splitter.splitterMoved.connect(lambda: self._note_shares(splitter, nodes))

    def _share_out(self, splitter: QSplitter, nodes: list[Node]) -> None:
        """Size a splitter's children by their saved shares, or else by their minimum sizes."""
        gap = look_of(self).px(GAP)
        vertical = splitter.orientation() == Qt.Orientation.Vertical
        shares = self.layout_wanted.shares.get(key_of(nodes), [])
        if len(shares) != len(nodes) or min(shares) <= 0:
            shares = [least_size(n, self._least, gap, not vertical)[vertical] for n in nodes]
        if splitter.handleWidth() != gap:
            splitter.setHandleWidth(gap)
        # Only the ratios matter, but Qt would first raise any small size to the child's minimum.
        splitter.setSizes([round(share / max(shares) * 100_000) for share in shares])

    def _note_shares(self, splitter: QSplitter, nodes: list[Node]) -> None:
        shares = self.layout_wanted.shares | {key_of(nodes): list(map(float, splitter.sizes()))}
        self.layout_wanted = Layout(tree=self.layout_wanted.tree, shares=shares)
