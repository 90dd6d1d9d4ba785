"""What a teacher can do to a lesson of their own, and keeping it safe meanwhile."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from linearlens.engine.common.errors import USER_ERRORS, LensError, describe
from linearlens.engine.common.progress import Progress
from linearlens.gui.documents.backups import is_backup
from linearlens.gui.documents.file_dialogs import HANDOUTS, FileDialogs
from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.documents.saving import Unwritten, report_unsaved
from linearlens.gui.lessons.editor.draft import Draft, Place, Version
from linearlens.gui.lessons.editor.sections import Texts, written
from linearlens.gui.lessons.model import Lesson, Scene
from linearlens.gui.lessons.player import Player
from linearlens.gui.lessons.reading import Opened, Scratch, open_lesson
from linearlens.gui.session.session import Session

BACKUP_MS = 1500
NEW_TITLE = "My lesson"


class Author(QObject):
    """The draft outlasts the editor and the player, so that any view can still be added to it."""

    # Typing that has not reached the draft must do so now.
    typing_wanted = Signal()
    changed = Signal()
    # The draft or the place in it has changed, other than by typing.
    moved = Signal()

    def __init__(
        self,
        session: Session,
        player: Player,
        dialogs: FileDialogs,
        preferences: Preferences,
        backs_up: bool,
    ) -> None:
        super().__init__(session)
        self._session = session
        self._player = player
        self._dialogs = dialogs
        self._preferences = preferences
        self._backs_up = backs_up
        self.draft: Draft | None = None
        self.place = Place()
        self.is_editing = False
        self._saving = session.runner()
        self._backing_up = session.runner()
        self._backup_due = QTimer(self, singleShot=True, interval=BACKUP_MS)
        self._backup_due.timeout.connect(self._back_up)
        player.turning.connect(self.typing_wanted)
        player.changed.connect(self._follow_player)

    @property
    def is_on_show(self) -> bool:
        return self._player.lesson is not None and self._was_last_played

    @property
    def current(self) -> Draft:
        """The draft, with all that has been typed."""
        self.typing_wanted.emit()
        if self.draft is None:
            raise LensError("No lesson is being written. Choose Lessons ▸ New lesson.")
        return self.draft

    def attempt(self, act: Callable[[], object]) -> None:
        self._session.attempt(act)

    def new(self) -> None:
        slide = {"text": NEW_TITLE, "below": ""}
        self.start(
            one_scene_lesson(Scene(title="Title", panels=["title"], options={"title": slide}))
        )
        self.edit()

    def toggle(self) -> None:
        """Edit the lesson on show or, with none, the last draft or a new one. Or stop."""
        player = self._player
        if self.is_editing:
            self.typing_wanted.emit()
            self.is_editing = False
            self.changed.emit()
        elif player.lesson and player.opened and not self.is_on_show:
            self.start(player.opened, Place(player.scene_number, player.page_number))
            self.edit()
        else:
            self.edit() if self.draft else self.new()

    def edit(self) -> None:
        self.is_editing = True
        self.changed.emit()
        self.moved.emit() if self.is_on_show else self.go_to(self.place)

    def open(self, path: Path) -> None:
        """A recent lesson is played, and a backup goes back into the editor."""
        if is_backup(path):
            self.start(open_lesson(str(path)))
            self.edit()
        else:
            self._player.open(str(path))

    def start(self, source: Opened, place: Place | None = None) -> Draft:
        """Any other draft is kept first, as unsaved work."""
        self.typing_wanted.emit()
        draft = Draft(source)
        old = self.draft
        player = self._player
        if old and old.is_modified and self._backs_up:
            self._session.notify(f"“{old.lesson.title}” is kept under File ▸ Unsaved work.")
        if old and self._backs_up:
            old.close()
        self.draft = draft
        self.place = place or Place()
        if source is player.opened:
            player.replace_text(draft.opened)
        return draft

    def go_to(self, place: Place) -> None:
        opened = self.current.opened
        self.place = place
        self._player.play(opened, *place, animate=False)
        self.moved.emit()

    def commit(self, lesson: Lesson, place: Place) -> None:
        """Take a new version, and show a place in it if the editor is open."""
        self.current.change(lesson, self.place)
        if self.is_editing:
            self.go_to(place)
        self._note_change()

    def type_in(self, place: Place, section: str, texts: Texts) -> str:
        """Returns what is wrong with the typing, if anything is. It is kept either way."""
        assert self.draft is not None
        lesson, problem = written(self.draft, place, section, texts)
        self.draft.change(lesson, place, section)
        self._note_change()
        return problem

    def name(self, title: str) -> None:
        assert self.draft is not None
        self.draft.change(self.draft.lesson.model_copy(update={"title": title}), self.place, "name")
        self._note_change()

    def undo(self) -> None:
        self._show_version(self.current.undo(self.place))

    def redo(self) -> None:
        self._show_version(self.current.redo(self.place))

    def _show_version(self, version: Version) -> None:
        """Words change under the run on show, which may be about to be recorded."""
        is_here = version.typing and version.place == self.place and self.is_on_show
        self.moved.emit() if is_here else self.go_to(version.place)
        self._note_change()

    def save(self, ask: bool = False) -> None:
        draft = self.current
        if draft.path and not ask:
            self._write(draft, draft.path, in_place=True)
        else:
            name = str(draft.path.absolute()) if draft.path else draft.opened.path.stem
            self._dialogs.ask_to_save(
                "Save the lesson", name, HANDOUTS, lambda path: self._write(draft, path)
            )

    def finish(self) -> list[Unwritten]:
        """As the window closes. Returns the draft if it could not be kept."""
        self._backup_due.stop()
        if self.draft and self._backs_up:
            try:
                self.draft.close()
            except USER_ERRORS as error:
                return [Unwritten(self.draft.lesson.title, self.draft, describe(error))]
        return []

    @property
    def _was_last_played(self) -> bool:
        opened = self._player.opened
        return bool(self.draft and opened and opened.scratch is self.draft.scratch)

    def _write(self, draft: Draft, path: Path, in_place: bool = False) -> None:
        def work(progress: Progress) -> None:
            draft.write(path, progress, in_place)

        def done(_: None) -> None:
            self._preferences.note_file(path)
            self._note_change()
            self._back_up()
            text = f"Saved {path.name}."
            if faulty := [n for n, scene in enumerate(draft.lesson.scene, 1) if scene.has_mistake]:
                text += (
                    f" Scene {faulty[0]} has typing with a mistake, which is kept but not shown."
                )
            self._session.notify(text, "Edit", None if self.is_editing else self.edit)

        failed = partial(report_unsaved, self._session, partial(self.save, ask=True))
        self._saving.request(work, done, interrupt=False, title="Saving", failed=failed)

    def _note_change(self) -> None:
        if self.draft and self._was_last_played:
            self._player.replace_text(self.draft.opened)
        if not self._backup_due.isActive():
            self._backup_due.start()
        self.changed.emit()

    def _back_up(self) -> None:
        if self.draft and self._backs_up:
            self._backing_up.request(self.draft.back_up, lambda _: None, interrupt=False)

    def _follow_player(self) -> None:
        player = self._player
        place = Place(player.scene_number, player.page_number)
        if self.is_on_show and place != self.place:
            self.place = place
            self.moved.emit()
        elif self.is_editing and player.lesson and not self.is_on_show:
            self.is_editing = False
            if self.current.is_modified:
                self._session.notify("Your own lesson is kept.", "Go back to it", self.edit)
        self.changed.emit()


def one_scene_lesson(scene: Scene) -> Opened:
    """A lesson of one scene, which has no file."""
    return Opened(Lesson(title=NEW_TITLE, scene=[scene]), Path("my-lesson"), Scratch())
