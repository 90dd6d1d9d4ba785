"""The main window: it puts the parts together, and routes what concerns several of them."""

from __future__ import annotations

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QComboBox, QDialog, QMainWindow, QWidget

from linearlens.engine.data import load_dataset
from linearlens.engine.run import Run
from linearlens.gui.coursework.commands import Coursework
from linearlens.gui.documents.backups import unsaved_work
from linearlens.gui.documents.documents import Documents
from linearlens.gui.documents.file_dialogs import FileDialogs
from linearlens.gui.documents.last_chance import offer_to_save
from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.lessons.attempt import Attempt
from linearlens.gui.lessons.detour import Detour
from linearlens.gui.lessons.editor.author import Author
from linearlens.gui.lessons.player import Player
from linearlens.gui.lessons.task.progress import TaskProgress
from linearlens.gui.lessons.task_bar import TaskBar
from linearlens.gui.session.session import Session
from linearlens.gui.stage.layout import WHITEBOARD
from linearlens.gui.stage.stage import Stage
from linearlens.gui.stage.view import View
from linearlens.gui.theme.look import GAP, look_of
from linearlens.gui.theme.style import restyle_all
from linearlens.gui.widgets.controls import set_shown
from linearlens.gui.widgets.keys import is_enter
from linearlens.gui.widgets.layouts import Stretch, hbox, vbox
from linearlens.gui.window.actions import ACTIONS
from linearlens.gui.window.appearance import LEAST_SIZE, Appearance
from linearlens.gui.window.audience import AudienceView
from linearlens.gui.window.bookmarks import Bookmarks
from linearlens.gui.window.branch_menu import fill_branches
from linearlens.gui.window.dialogs import Dialogs
from linearlens.gui.window.experiments import undo
from linearlens.gui.window.files import Files
from linearlens.gui.window.ink import Ink
from linearlens.gui.window.menus import Menus, make_actions
from linearlens.gui.window.navigator import Navigator
from linearlens.gui.window.presenter import Presenter
from linearlens.gui.window.screen_readers import Announcer, describe_figures
from linearlens.gui.window.search_box import SearchBox
from linearlens.gui.window.search_entries import all_entries
from linearlens.gui.window.sidebar import Sidebar
from linearlens.gui.window.student import Student
from linearlens.gui.window.timeline import EMPTY, FIRST_HINT, Timeline
from linearlens.gui.window.transport import Transport

if TYPE_CHECKING:
    from linearlens.gui.export.exports import Exports
    from linearlens.gui.lessons.editor.pane import EditorPane
    from linearlens.gui.lessons.editor.scenes import Scenes
    from linearlens.gui.window.deck import Decks
    from linearlens.gui.window.handouts import Handouts
    from linearlens.gui.window.including import Including
    from linearlens.gui.window.presenter_view import PresenterView
    from linearlens.gui.window.scene_pictures import ScenePictures

LARGEST_FIRST_SIZE = 1920, 1080


class MainWindow(QMainWindow):
    """The application's window.

    With `remembers=False`, it leaves no preferences and no unsaved work on disk.

    A part that the first screen does not need is a cached property, which imports it too.
    """

    def __init__(
        self,
        run: Run,
        view: View | None = None,
        path: Path | None = None,
        remembers: bool = True,
    ) -> None:
        super().__init__()
        describe_figures()
        self._remembers = remembers
        self._closed = False
        self.preferences, problem = Preferences.load() if remembers else (Preferences(), None)
        self.session = Session(run, self)
        self.stage = Stage(self.session)
        self.documents = Documents(self.session, self.stage, self.preferences, remembers)
        self.player = Player(self.session, self.stage, self.documents, self.preferences)
        actions = make_actions(self)
        self.transport = Transport(self.session, actions)
        self.sidebar = Sidebar(self.session, actions["data"])
        self.audience = AudienceView(
            self.session, self.stage, self.player, self.preferences, actions
        )
        self.task_progress = TaskProgress(remembers, self)
        self.attempt = Attempt(self.stage, self.player, self.task_progress)
        self.task_bar = TaskBar(self.stage, self.player, self.attempt)
        self.audience.caption_bar.add_task_bar(self.task_bar)
        self.audience.notices.float_on(self.transport)
        self.timeline = Timeline(self.session, actions, partial(fill_branches, self.session))
        # It is made when a second display is first used.
        self.presenter_view: PresenterView | None = None
        self.appearance = Appearance(self, self.audience, self.preferences)
        self.presenter = Presenter(
            self, self.stage, self.audience, self.appearance, self.preferences
        )
        self.detour = Detour(self.stage, self.documents, self.player)
        self.navigator = Navigator(
            self.stage, self.player, self.audience, self.presenter, self.detour
        )
        self.file_dialogs = FileDialogs(self, self.session, self.preferences)
        self.author = Author(
            self.session, self.player, self.file_dialogs, self.preferences, remembers
        )
        # It is made when it is first needed.
        self.editor: EditorPane | None = None
        self.files = Files(
            self.file_dialogs,
            self.stage,
            self.documents,
            self.player,
            lambda: self.presenter.covers_controls,
            self._take_pdf,
        )
        self.coursework = Coursework(self.session, self.file_dialogs, self.preferences, remembers)
        self.dialogs = Dialogs(self, self.session, self.documents, self.player, self.preferences)
        self.bookmarks = Bookmarks(
            self.stage, self.player, self.author, self.audience, self.preferences, remembers
        )
        self.student = Student(
            self.stage,
            self.player,
            self.coursework,
            self.task_progress,
            self.file_dialogs,
            self.preferences,
            self.transport.buttons["step"],
        )
        self.announcer = Announcer(self.session, self.audience, self)
        self.ink = Ink(self.audience, self.stage, self.player, self.author, self.documents)
        self.ink.sheet.add_buttons(actions)
        self.search = SearchBox(
            self,
            self.session,
            lambda: all_entries(self, self.menus),
            lambda: self.audience if self.presenter.covers_controls else self,
        )
        self.menus = Menus(self.menuBar(), actions, self)
        actions["lecture_tasks"].setCheckable(True)
        actions["motion"].setCheckable(True)
        actions["motion"].setChecked(self.preferences.motion)
        # The key is whether a lesson is on, since a lesson has controls of its own.
        self._wants_sidebar = {False: True, True: False}
        self._lay_out()
        self.documents.start(view, path)
        self.stage.menu_opening.connect(self.menus.for_panel)
        self.session.data_asked.connect(self.detour.use_builtin)
        self.session.frame.connect(self._draw)
        self.session.frame.connect(self._watch_sidebar)
        self.detour.changed.connect(self._offer_way_back)
        self.detour.ended.connect(self.ink.put_down)
        self.player.changed.connect(self.show_chrome)
        self.presenter.changed.connect(self.show_chrome)
        for change in (self.player.turning, self.presenter.changed, self.documents.changed):
            change.connect(self.search.dismiss)
        self.presenter.changed.connect(self.student.end_tour)
        self.documents.changed.connect(self.student.withdraw_offer)
        self.presenter.returned.connect(self._dock_audience_view)
        self.documents.changed.connect(self.show_chrome)
        self.documents.data_missing.connect(self.files.fetch_for_file)
        self.documents.lesson_chosen.connect(
            lambda path: self.session.attempt(partial(self.author.open, path))
        )
        self.author.changed.connect(self._show_editor)
        self.show_chrome()
        self.setAcceptDrops(True)
        self.stage.setFocus()
        if problem:
            self.session.notify(problem)
        if remembers:
            self._offer_last_work()

    @cached_property
    def exports(self) -> Exports:
        from linearlens.gui.export.exports import Exports

        return Exports(self.file_dialogs, self.stage, self._clear_view)

    @cached_property
    def decks(self) -> Decks:
        from linearlens.gui.window.deck import Decks

        return Decks(
            self,
            self.player,
            self.author,
            self.preferences,
            self.exports,
            self._new_offscreen_window,
        )

    @cached_property
    def handouts(self) -> Handouts:
        from linearlens.gui.window.handouts import Handouts

        return Handouts(self.session, self.player, self.author, self.file_dialogs)

    @cached_property
    def scenes(self) -> Scenes:
        from linearlens.gui.lessons.editor.scenes import Scenes

        return Scenes(self.author, self.stage, self.player, self.attempt)

    @cached_property
    def scene_pictures(self) -> ScenePictures:
        from linearlens.gui.window.scene_pictures import ScenePictures

        return ScenePictures(self.session, self._new_offscreen_window)

    @cached_property
    def including(self) -> Including:
        from linearlens.gui.window.including import Including

        return Including(self.author, self.scenes, self.file_dialogs, self.scene_pictures)

    @property
    def whole_view(self) -> QWidget:
        """What a picture of the window shows."""
        return self.audience if self.presenter.active else self._centre

    def toggle_sidebar(self) -> None:
        self._wants_sidebar[self.player.lesson is not None] ^= True
        self.show_chrome()

    def toggle_overview(self) -> None:
        if self.presenter_view:
            self.presenter_view.toggle_overview()

    def escape(self) -> None:
        if self.ink.tool and not self.stage.is_visiting(WHITEBOARD):
            self.ink.put_down()
        elif self.presenter_view and self.presenter_view.shows_overview:
            self.presenter_view.close_overview()
        else:
            self.navigator.escape()

    def undo(self) -> None:
        """Undo the last change.

        In the editor that is its last edit, unless the run on show has a change to take back.
        """
        editor = self.editor
        if editor and editor.isVisible() and (editor.has_keys or not self.session.moment.can_undo):
            self.author.undo()
        else:
            undo(self.stage, self.documents)

    def _take_pdf(self, path: Path) -> None:
        """Offer to add a PDF's pages if the editor is open, and otherwise play it."""
        if self.editor and self.editor.isVisible():
            self.including.offer(path)
        else:
            self.player.open(str(path))

    def _watch_sidebar(self) -> None:
        """Count an open sidebar as a detour, since the audience cannot see what is changed
        there.
        """
        if self.presenter.projection and self.sidebar.isVisible():
            self.detour.depart()

    def _offer_way_back(self) -> None:
        self.menus.actions["end_detour"].setEnabled(self.detour.way_back is not None)

    def _show_editor(self) -> None:
        self.detour.is_editing = self.author.is_editing and not self.presenter.active
        if self.author.is_editing and self.editor is None:
            from linearlens.gui.lessons.editor.pane import EditorPane

            bar = self.audience.caption_bar
            actions = self.menus.actions
            self.editor = EditorPane(
                self.author, self.scenes, self.stage, bar, self.file_dialogs, actions
            )
            self._middle.insertWidget(0, self.editor)
            restyle_all(self.editor)
        if self.editor:
            set_shown(self.editor, self.author.is_editing and not self.presenter.active)
        for key in ("redo", "include_built_in", "include_file"):
            self.menus.actions[key].setEnabled(bool(self.editor and self.editor.isVisible()))

    def _show_presenter_view(self, shown: bool) -> None:
        view = self.presenter_view
        if shown and view is None:
            from linearlens.gui.window.presenter_view import PresenterView

            parts = self.session, self.audience, self.player, self.detour, self.ink
            view = self.presenter_view = PresenterView(*parts, self.preferences, self.menus.actions)
            self.presenter.painted.connect(view.mirror.source_painted)
            self._middle.addWidget(view, stretch=1)
            restyle_all(view)
        if view:
            view.set_in_use(shown)

    def _dock_audience_view(self) -> None:
        self._middle.addWidget(self.audience, stretch=1)
        self.audience.show()

    def show_chrome(self) -> None:
        """Show the bars, and enable the actions, that suit what is going on."""
        controls = not self.presenter.covers_controls
        in_lesson = self.player.lesson is not None
        apart = self.presenter.projection is not None
        for bar in (self.menuBar(), self.transport, self.timeline):
            bar.setVisible(controls)
        self.sidebar.setVisible(controls and self._wants_sidebar[in_lesson])
        self._show_presenter_view(apart)
        for key, item in ACTIONS.items():
            enabled = {"lesson": in_lesson, "controls": controls, None: True}[item.needs]
            self.menus.actions[key].setEnabled(enabled)
        self.menus.actions["resume"].setEnabled(self.bookmarks.can_resume)
        self.menus.actions["overview"].setEnabled(in_lesson and apart)
        for key in ("deck", "lesson_practice"):
            self.menus.actions[key].setEnabled(in_lesson and controls)
        self.menus.actions["return"].setEnabled(self.documents.previous is not None)
        self._offer_way_back()
        self._show_editor()
        self.restyle()
        self.session.redraw()

    def restyle(self) -> None:
        gap = 0 if self.presenter.covers_controls else look_of(self).px(GAP)
        self._middle.setContentsMargins(gap, gap, gap, 0)
        self._middle.setSpacing(gap)

    def resizeEvent(self, event: QEvent) -> None:
        self.appearance.apply()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Let Enter press the control that has the focus, since Space plays and pauses."""
        focus = self.focusWidget()
        if is_enter(event):
            if isinstance(focus, QComboBox):
                focus.showPopup()
            elif isinstance(focus, QAbstractButton):
                focus.animateClick()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(self.files.can_take(event.mimeData()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.session.attempt(lambda: self.files.take(event.mimeData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._closed:
            return
        self._closed = True
        for dialog in self.findChildren(QDialog):
            dialog.close()
        self.presenter.stop()
        if self._remembers and not self._keep_work():
            self._closed = False
            event.ignore()
            return
        if "scene_pictures" in vars(self):
            self.scene_pictures.stop()
        run = self.session.close()
        self.author.finish()
        if not self._remembers:
            return
        self.documents.finish(run)
        self.preferences.geometry = bytes(self.saveGeometry().data()).hex()
        self.preferences.save()

    def _keep_work(self) -> bool:
        """Back up, save or discard all unsaved work. False if the user would rather stay."""
        offer = partial(offer_to_save, dialogs=self.file_dialogs, preferences=self.preferences)
        runs = self.documents.back_up_now()
        lessons = self.author.back_up_now()
        return all(offer(each, is_lesson=True) for each in lessons) and all(map(offer, runs))

    def _new_offscreen_window(self) -> MainWindow:
        spare = MainWindow(Run(load_dataset("worked-svm")), remembers=False)
        spare.appearance.set_theme(self.preferences.theme)
        return spare

    def _clear_view(self) -> QWidget:
        self.audience.notices.dismiss()
        self.ink.put_down()
        return self.whole_view

    def _lay_out(self) -> None:
        self._middle = hbox(self.sidebar)
        self._centre = QWidget()
        self.setCentralWidget(self._centre)
        vbox(self.transport, Stretch(self._middle), self.timeline, on=self._centre).setSpacing(0)
        self._dock_audience_view()
        self.setMinimumSize(*LEAST_SIZE)
        if not self.restoreGeometry(QByteArray(bytes.fromhex(self.preferences.geometry))):
            space = self.screen().availableSize()
            self.resize(*map(min, space.toTuple(), LARGEST_FIRST_SIZE))

    def _draw(self) -> None:
        moment = self.session.moment
        path = self.documents.current.path
        lesson = self.player.lesson
        name = lesson.title if lesson else path.name if path else moment.data.name
        title = name.replace("[*]", "[*][*]")
        if path and not lesson and self.documents.is_modified:
            title += " (edited)"
        if title != self.windowTitle():
            self.setWindowTitle(title)
        if moment.branch.length and not self.preferences.has_trained:
            self.preferences.has_trained = True
        self.transport.buttons["play"].set_icon("pause" if self.navigator.is_playing else "play")
        self.transport.readout.setVisible(self.audience.wants_figures)
        self.timeline.track.set_hint(EMPTY if self.preferences.has_trained else FIRST_HINT)

    def _offer_last_work(self) -> None:
        """Offer the lesson that was left part of the way through, or else what was left unsaved."""
        fresh = [e for e in unsaved_work() if e.time > self.preferences.offered_until]
        if not self.bookmarks.offer_at_launch(has_unsaved_work=bool(fresh)) and fresh:
            self.preferences.offered_until = fresh[0].time
            # A lesson matters more than the runs that were tried while writing it.
            newest = next((each for each in fresh if each.path.suffix == ".lesson"), fresh[0])
            text = f"Unsaved work from last time: {newest.title}. It is also under File."
            self.session.notify(text, "Restore", lambda: self.documents.open(newest.path))
