"""The editor's pane beside the lesson: the outline, the commands, and the form for one page."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QLineEdit, QMenu, QWidget

from linearlens.gui.documents.file_dialogs import FileDialogs
from linearlens.gui.lessons.caption_bar import CaptionBar
from linearlens.gui.lessons.editor.author import Author
from linearlens.gui.lessons.editor.draft import Place
from linearlens.gui.lessons.editor.form import Section, sections_for
from linearlens.gui.lessons.editor.in_place import InPlace
from linearlens.gui.lessons.editor.outline import Outline
from linearlens.gui.lessons.editor.scenes import Scenes
from linearlens.gui.lessons.editor.sections import SLIDES
from linearlens.gui.lessons.editor.task_section import TaskSection
from linearlens.gui.lessons.model import MOST_CHARACTERS
from linearlens.gui.panels import PANELS
from linearlens.gui.stage.stage import Stage
from linearlens.gui.theme.look import GAP, look_of
from linearlens.gui.theme.style import restyle_all
from linearlens.gui.widgets.actions import action_button, add_item, text_button
from linearlens.gui.widgets.controls import IconButton, button, explain, label, scrolling
from linearlens.gui.widgets.keys import local_key_name
from linearlens.gui.widgets.layouts import Stretch, hbox, vbox

WIDTH = 300
OUTLINE_SHARE = 0.22
LONG_OUTLINE_SHARE = 0.4


class EditorPane(QFrame):
    """The lesson editor's pane, with a box for each text of a page.

    The texts on show can also be typed over, through `in_place`.
    """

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
        self.name = QLineEdit(maxLength=MOST_CHARACTERS, placeholderText="The lesson's name")
        explain(self.name, "The lesson's name", "The lesson's name.")
        self.name.textEdited.connect(author.name)
        self.save = button(
            "Save",
            f"Your own copy, with its notes. ({local_key_name('Ctrl+S')})",
            actions["save"].trigger,
        )
        self.outline = Outline()
        self.outline.picked.connect(self._go_to)
        self.outline.dropped.connect(self._move_selected)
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
        self._draw()

    def resizeEvent(self, event: QEvent) -> None:
        self._fit_outline()

    @property
    def has_keys(self) -> bool:
        """Whether the keyboard focus is in the editor."""
        focus = self.window().focusWidget()
        return focus is self or self.isAncestorOf(focus) or self.in_place.overlay is not None

    def showEvent(self, event: QEvent) -> None:
        self.in_place.follow()

    def hideEvent(self, event: QEvent) -> None:
        self.in_place.follow()
        # Qt also sends this event when the whole window is hidden, so check the pane itself.
        if self.isHidden():
            self._author.attempt(self._author.leave_skipped_scene)

    def _commands(self, actions: Mapping[str, QAction]) -> dict[str, QWidget]:
        scenes = self._scenes
        attempt = self._author.attempt

        def icon(name: str, title: str, tip: str, act: Callable[[], object]) -> IconButton:
            return IconButton(name, title, tip, partial(attempt, act))

        def for_selected(act: Callable[[list[int]], object]) -> Callable[[], object]:
            return lambda: act(self.outline.selected)

        add = button("Add", "Add this view, a slide, built-in scenes or PDF pages.", lambda: None)
        menu = QMenu(add)
        add_item(menu, "This view", partial(attempt, scenes.add_view))
        add_item(menu, "Built-in scenes…", actions["include_built_in"].trigger)
        add_item(menu, "PDF pages, or another lesson's scenes…", actions["include_file"].trigger)
        menu.addSeparator()
        beside = QMenu("A slide beside this view", menu)
        for key in SLIDES:
            add_item(menu, PANELS[key].title, partial(attempt, partial(scenes.add_slide, key)))
            add_item(beside, PANELS[key].title, partial(attempt, partial(scenes.put_beside, key)))
        menu.addSeparator()
        menu.addMenu(beside)
        add.setMenu(menu)
        record = "Train, or change a setting or a panel. Then this makes that the next reveal."
        skip = "Keep the scene, but do not play it. Press again to bring it back."
        retake = "Keep the words here, and take the view and the run as they now are."
        return {
            "add": add,
            "up": icon("up", "Move up", "Move it earlier.", for_selected(partial(scenes.move, -1))),
            "down": icon(
                "down", "Move down", "Move it later.", for_selected(partial(scenes.move, 1))
            ),
            "copy": icon("copy", "Copy", "Make a copy of it.", scenes.copy),
            "skip": icon("skip", "Skip", skip, for_selected(scenes.toggle_skip)),
            "delete": icon(
                "bin", "Delete", "Delete it. Undo brings it back.", for_selected(scenes.delete)
            ),
            "undo": icon("undo", "Undo", f"Undo. ({local_key_name('Ctrl+Z')})", self._author.undo),
            "record": button(
                "Record reveal", record, partial(attempt, scenes.record_reveal), "primary"
            ),
            "retake": button("Retake", retake, partial(attempt, scenes.retake)),
            "settings": text_button(actions["sidebar"], "Settings"),
        }

    def _go_to(self, place: Place) -> None:
        self._author.attempt(partial(self._author.go_to, place))

    def _come_back(self) -> None:
        if not self._author.is_on_show:
            self._go_to(self._author.place)

    def _move_selected(self, before: int) -> None:
        self._author.attempt(partial(self._scenes.move_before, before, self.outline.selected))

    def _fit_outline(self) -> None:
        share = LONG_OUTLINE_SHARE if self.outline.is_long else OUTLINE_SHARE
        self.outline.setFixedHeight(round(self.height() * share))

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
        self.outline.show_scenes(draft.lesson.scene, author.place)
        self._fit_outline()

    def _fill(self) -> None:
        if not self._author.is_editing:
            return
        self.in_place.close()
        focus = self.window().focusWidget()
        held = [(k, n) for k, s in self.sections.items() for n, b in s.boxes.items() if b is focus]
        sections = sections_for(self._author, self._scenes, self._ask_picture)
        scene = self._author.current.lesson.scene[self._author.place.scene]
        if not scene.reveal:
            # Under the title if the scene is about its task, and otherwise out of the way.
            place = 1 if scene.task else len(sections)
            sections.insert(place, TaskSection(self._author, self._scenes))
        self.sections.clear()
        self.sections |= {section.key: section for section in sections}
        form = QWidget()
        scrolled = self._scroller.verticalScrollBar().value()
        vbox(*self.sections.values(), Stretch(), on=form).setSpacing(look_of(self).px(GAP))
        if focus and self._scroller.isAncestorOf(focus):
            self.setFocus()
        # Delete the old form later, since one of its own buttons may have triggered this call.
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
