"""The editor, beside the lesson: its scenes and reveals, their commands, and the boxes of one."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import QFrame, QLineEdit, QListWidget, QListWidgetItem, QMenu, QWidget

from linearlens.gui.documents.file_dialogs import FileDialogs
from linearlens.gui.lessons.caption_bar import CaptionBar
from linearlens.gui.lessons.editor.author import Author
from linearlens.gui.lessons.editor.draft import Place
from linearlens.gui.lessons.editor.form import Section, sections_for
from linearlens.gui.lessons.editor.in_place import InPlace
from linearlens.gui.lessons.editor.scenes import Scenes
from linearlens.gui.lessons.editor.sections import SLIDES
from linearlens.gui.lessons.model import MOST_CHARACTERS, Scene
from linearlens.gui.panels import PANELS
from linearlens.gui.panels.shared.live_text import UNKNOWN, pieces_of
from linearlens.gui.stage.stage import Stage
from linearlens.gui.theme.look import GAP, Look, look_of
from linearlens.gui.theme.style import restyle_all
from linearlens.gui.widgets.actions import action_button, add_item, text_button
from linearlens.gui.widgets.controls import IconButton, button, explain, label, scrolling
from linearlens.gui.widgets.keys import local_key_name
from linearlens.gui.widgets.layouts import Stretch, hbox, vbox

WIDTH = 300
OUTLINE_SHARE = 0.22


class EditorPane(QFrame):
    """It has a box for all of a page's words. Those on show can be typed over `in_place` too."""

    def __init__(
        self,
        author: Author,
        scenes: Scenes,
        stage: Stage,
        bar: CaptionBar,
        dialogs: FileDialogs,
        actions: Mapping[str, QAction],
    ) -> None:
        super().__init__()
        self._author = author
        self._scenes = scenes
        self._dialogs = dialogs
        self.setProperty("kind", "card")
        self.sections: dict[str, Section] = {}
        self._places: list[Place] = []
        self.name = QLineEdit(maxLength=MOST_CHARACTERS, placeholderText="The lesson's name")
        explain(self.name, "The lesson's name", "The lesson's name.")
        self.name.textEdited.connect(author.name)
        self.save = button(
            "Save",
            f"Your own copy, with its notes. ({local_key_name('Ctrl+S')})",
            actions["save"].trigger,
        )
        self.outline = QListWidget()
        self.outline.setAccessibleName("Scenes and reveals")
        self.outline.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.outline.currentRowChanged.connect(self._go_to_row)
        self.outline.itemClicked.connect(self._come_back)
        self.buttons = self._commands(actions)
        self._away = label("Add this view, or click a scene to go back to it.", "muted", wrap=True)
        self._scroller = scrolling(QWidget())
        add, *changes, record, retake, settings = self.buttons.values()
        self._column = vbox(
            hbox(Stretch(self.name), self.save, action_button(actions["edit"], "close", "quiet")),
            self.outline,
            hbox(Stretch(add), *changes),
            hbox(Stretch(record), retake, settings),
            self._away,
            Stretch(self._scroller),
            on=self,
        )
        self.in_place = InPlace(self, stage, bar, self.sections)
        stage.changed.connect(self.in_place.follow)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        author.changed.connect(self._draw)
        author.moved.connect(self._fill)

    def restyle(self) -> None:
        look = look_of(self)
        self.setFixedWidth(look.px(WIDTH))
        self._column.setContentsMargins(*[look.px(GAP)] * 4)
        self._column.setSpacing(look.px(5))
        self.outline.setStyleSheet(f"QListView::item {{ padding: {look.px(2)}px; }}")
        self._draw()

    def resizeEvent(self, event: QEvent) -> None:
        self.outline.setFixedHeight(round(self.height() * OUTLINE_SHARE))

    @property
    def has_keys(self) -> bool:
        focus = self.window().focusWidget()
        return focus is self or self.isAncestorOf(focus) or self.in_place.overlay is not None

    def showEvent(self, event: QEvent) -> None:
        self.in_place.follow()

    def hideEvent(self, event: QEvent) -> None:
        self.in_place.follow()

    def _commands(self, actions: Mapping[str, QAction]) -> dict[str, QWidget]:
        scenes = self._scenes
        attempt = self._author.attempt

        def icon(name: str, title: str, tip: str, act: Callable[[], object]) -> IconButton:
            return IconButton(name, title, tip, partial(attempt, act))

        add = button("Add a scene", "Of this view, or a slide.", lambda: None)
        menu = QMenu(add)
        add_item(menu, "This view", partial(attempt, scenes.add_view))
        menu.addSeparator()
        beside = QMenu("A slide beside this view", menu)
        for key in SLIDES:
            add_item(menu, PANELS[key].title, partial(attempt, partial(scenes.add_slide, key)))
            add_item(beside, PANELS[key].title, partial(attempt, partial(scenes.put_beside, key)))
        menu.addSeparator()
        menu.addMenu(beside)
        add.setMenu(menu)
        record = "Train, or change a setting or a panel. Then this makes that the next reveal."
        retake = "Keep the words here, and take the view and the run as they now are."
        return {
            "add": add,
            "up": icon("up", "Move up", "Move it earlier.", partial(scenes.move, -1)),
            "down": icon("down", "Move down", "Move it later.", partial(scenes.move, 1)),
            "copy": icon("copy", "Copy", "Make a copy of it.", scenes.copy),
            "delete": icon("bin", "Delete", "Delete it. Undo brings it back.", scenes.delete),
            "undo": icon("undo", "Undo", f"Undo. ({local_key_name('Ctrl+Z')})", self._author.undo),
            "record": button(
                "Record reveal", record, partial(attempt, scenes.record_reveal), "primary"
            ),
            "retake": button("Retake", retake, partial(attempt, scenes.retake)),
            "settings": text_button(actions["sidebar"], "Settings"),
        }

    def _go_to_row(self, row: int) -> None:
        self._author.attempt(partial(self._author.go_to, self._places[row]))

    def _come_back(self) -> None:
        if not self._author.is_on_show:
            self._go_to_row(self.outline.currentRow())

    def _draw(self) -> None:
        author = self._author
        draft = self._author.draft
        if draft is None or not author.is_editing:
            return
        if self.name.text() != draft.lesson.title:
            self.name.setText(draft.lesson.title)
        self.save.setText("Saved" if draft.path and not draft.is_modified else "Save")
        self.buttons["undo"].setEnabled(bool(draft.undos))
        self._away.setVisible(not author.is_on_show)
        self._scroller.setEnabled(author.is_on_show)
        scenes = draft.lesson.scene
        theme = look_of(self).theme
        self._places = [
            Place(n, b) for n, scene in enumerate(scenes) for b in range(len(scene.pages))
        ]
        with QSignalBlocker(self.outline):
            while self.outline.count() > len(self._places):
                self.outline.takeItem(0)
            for row, (number, page) in enumerate(self._places):
                item = self.outline.item(row) or QListWidgetItem(self.outline)
                is_faulty = bool(scenes[number].pages[page].unfinished)
                item.setText(_line(scenes[number], number, page, is_faulty))
                item.setForeground(
                    QColor(theme.bad if is_faulty else theme.muted if page else theme.ink)
                )
            if author.place in self._places:
                self.outline.setCurrentRow(self._places.index(author.place))

    def _fill(self) -> None:
        if not self._author.is_editing:
            return
        self.in_place.close()
        focus = self.window().focusWidget()
        held = [(k, n) for k, s in self.sections.items() for n, b in s.boxes.items() if b is focus]
        sections = sections_for(self._author, self._scenes, self._ask_picture)
        self.sections.clear()
        self.sections |= {section.key: section for section in sections}
        form = QWidget()
        scrolled = self._scroller.verticalScrollBar().value()
        vbox(*self.sections.values(), Stretch(), on=form).setSpacing(look_of(self).px(GAP))
        if focus and self._scroller.isAncestorOf(focus):
            self.setFocus()
        # Later, as one of its own buttons may have asked for this.
        self._scroller.takeWidget().deleteLater()
        self._scroller.setWidget(form)
        restyle_all(form)
        for key, name in held:
            box = self.sections[key].boxes.get(name) if key in self.sections else None
            if box and box.isVisibleTo(form):
                box.setFocus()
                self._scroller.verticalScrollBar().setValue(scrolled)
        self._draw()

    def _ask_picture(self, use: Callable[[str], None]) -> None:
        add = self._author.current.add_picture
        self._dialogs.ask_for_picture("Choose a picture", lambda path: use(add(path)))


def _line(scene: Scene, number: int, page: int, is_faulty: bool) -> str:
    mark = "Mistake · " if is_faulty else ""
    if not page:
        return f"{number + 1}   {mark}{scene.title}"
    pieces = pieces_of(scene.pages[page].caption or "", Look().theme, lambda name: UNKNOWN)
    caption = "".join(piece.text for piece in pieces)
    return f"      {number + 1}.{page}   {mark}{caption or 'Reveal'}"
