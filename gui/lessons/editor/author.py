"""Starting, editing, saving and backing up a teacher's own lesson."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from linearlens.engine.common.atomic import Stamp
from linearlens.engine.common.errors import USER_ERRORS, LensError, describe
from linearlens.engine.common.progress import Progress
from linearlens.gui.documents.backups import is_backup
from linearlens.gui.documents.file_dialogs import LESSON_FILES, FileDialogs
from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.documents.saving import Unwritten, report_unsaved
from linearlens.gui.lessons.archive import Contents
from linearlens.gui.lessons.assets import assets_of
from linearlens.gui.lessons.editor.annotations import InkedLesson
from linearlens.gui.lessons.editor.draft import Draft, Place, Version
from linearlens.gui.lessons.editor.sections import Texts, only_adds, texts_of, written
from linearlens.gui.lessons.files import Folder
from linearlens.gui.lessons.library import lecture_of
from linearlens.gui.lessons.model import Lesson, LessonInk, Scene, with_ink
from linearlens.gui.lessons.player import Player
from linearlens.gui.lessons.reading import Opened, open_lesson, stored, whole_lecture
from linearlens.gui.lessons.store import Store
from linearlens.gui.plots.strokes import Strokes
from linearlens.gui.session.notices import Notice
from linearlens.gui.session.session import Session

BACKUP_MS = 1500
# A large lesson is backed up less often: the delay grows by 1 ms for every this many bytes.
BYTES_PER_MS = 20_000
NEW_TITLE = "My lesson"


class Author(QObject):
    """Owns the draft, which is the lesson being written, and the ink of all lessons.

    The draft is kept when the editor closes or the lesson is left, so that any view can still be
    added to it.
    """

    # Asks the editor's boxes to send any pending typing to the draft at once.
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
        # By path and stamp, the lessons that were drawn on without being edited.
        self._inked: dict[tuple[Path, Stamp | None], InkedLesson] = {}
        self._starting = session.runner()
        self._saving = session.runner()
        self._backing_up = session.runner()
        self._backup_due = QTimer(self, singleShot=True)
        self._backup_due.timeout.connect(self._back_up)
        player.turning.connect(self.typing_wanted)
        player.changed.connect(self._follow_player)

    @property
    def is_on_show(self) -> bool:
        """Whether the player is showing the draft."""
        return self._player.lesson is not None and self._was_last_played

    @property
    def current(self) -> Draft:
        """The draft, with all that has been typed."""
        self.typing_wanted.emit()
        if self.draft is None:
            raise LensError("No lesson is being written. Choose Teach ▸ New lesson.")
        return self.draft

    def attempt(self, act: Callable[[], object]) -> None:
        self._session.attempt(act)

    def new(self) -> None:
        slide = {"text": NEW_TITLE, "below": ""}
        scene = Scene(title="Title", panels=["title"], options={"title": slide})
        self.start(one_scene_lesson(scene), self.edit)

    def toggle(self) -> None:
        """Close the editor, or open it on the current lesson, the last draft or a new lesson."""
        player = self._player
        if self.is_editing:
            self.typing_wanted.emit()
            self.is_editing = False
            self.changed.emit()
        elif player.lesson and player.opened and not self.is_on_show:
            self.start(player.opened, self.edit)
        else:
            self.edit() if self.draft else self.new()

    def edit(self) -> None:
        self.is_editing = True
        self.changed.emit()
        self.moved.emit() if self.is_on_show else self.go_to(self.place)

    def open(self, path: Path) -> None:
        """Play a recent lesson, or put a backup back into the editor."""
        if is_backup(path):
            self.start(open_lesson(str(path)), self.edit)
        else:
            self._player.open(str(path))

    def start(self, source: Opened, then: Callable[[], object]) -> None:
        """Make a draft of a lesson, and call `then`. Any other draft is backed up first.

        For a built-in lesson, the draft holds its whole lecture.
        """
        whole = whole_lecture(source)

        def begin(contents: Contents) -> None:
            draft = Draft(whole, contents)
            if self._put_away_draft():
                self._take_up(draft, source)
                then()

        def begin_if_wanted(contents: Contents) -> None:
            if source is self._player.opened:
                self.attempt(partial(begin, contents))

        kinds = {asset.kind for asset in assets_of(source.lesson)}
        if isinstance(source.files, Folder) and kinds - {"picture"}:
            work = partial(stored, whole)
            self._starting.request(work, begin_if_wanted, title="Copying the lesson's data")
        else:
            begin(stored(whole))

    def ink_of(self, opened: Opened) -> LessonInk:
        """All the ink on a lesson: what its file holds, and what has been drawn since."""
        if self.draft and opened.files is self.draft.store:
            return self.draft.ink
        inked = self._inked.get(_ink_home(opened))
        return inked.ink if inked else opened.ink

    def has_ink(self, opened: Opened) -> bool:
        """Whether this lesson, or another in its lecture, has been drawn on."""
        return any(self.ink_of(opened).values())

    def set_ink(self, opened: Opened, key: str, strokes: Strokes) -> None:
        """Replace one scene's ink, and back the lesson up with it."""
        ink = with_ink(self.ink_of(opened), {key: strokes})
        if self.draft and opened.files is self.draft.store:
            self.draft.ink = ink
            self.changed.emit()
        else:
            inked = self._inked.setdefault(_ink_home(opened), InkedLesson(opened))
            inked.opened = whole_lecture(opened)
            inked.ink = ink
        self._back_up_soon()

    def go_to(self, place: Place) -> None:
        opened = self.current.opened
        self.place = place
        self._player.play(opened, *place, animate=False)
        self.moved.emit()

    def leave_skipped_scene(self) -> None:
        """Move to a scene that is played, as a presentation must not start on a skipped one."""
        player = self._player
        if self.is_on_show and player.lesson and player.scene and player.scene.skip:
            # Turn off the dissolve, which would show the scene to the audience as it faded.
            animates = player.animates
            player.animates = False
            player.go_to(player.lesson.played_from(player.scene_number), 0)
            player.animates = animates

    def commit(self, lesson: Lesson, place: Place) -> None:
        """Make `lesson` the draft's new version, and show `place` if the editor is open."""
        self.current.change(lesson, self.place)
        if self.is_editing:
            self.go_to(place)
        self._note_change()

    def type_in(self, place: Place, section: str, texts: Texts) -> str:
        """Put a section's texts in the draft. Returns a message on any mistake, or else "".

        Text with a mistake is kept too. A `LensError` is raised only if the lesson could not be
        saved.
        """
        assert self.draft is not None
        before = texts_of(self.draft.lesson.scene[place.scene], place.page, section)
        lesson, problem = written(self.draft, place, section, texts)
        self.draft.change(lesson, place, section, only_adds(before, texts))
        self._note_change()
        return problem

    def refuse(self, error: LensError) -> None:
        """Report why some typing was rejected, and refill the boxes from the draft."""
        self._session.report_error(error)
        self._session.post(self.moved.emit)

    def name(self, title: str) -> None:
        """Set the lesson's title."""
        assert self.draft is not None
        lesson = self.draft.lesson
        adds = only_adds({"text": lesson.title}, {"text": title})
        renamed = lesson.model_copy(update={"title": title})
        self.attempt(partial(self.draft.change, renamed, self.place, "name", adds))
        self._note_change()

    def undo(self) -> None:
        self._show_version(self.current.undo(self.place))

    def redo(self) -> None:
        self._show_version(self.current.redo(self.place))

    def _show_version(self, version: Version) -> None:
        """Show a version of the draft, after an undo or a redo.

        If only text changed, the current run is kept, as the author may be about to record it.
        """
        is_here = version.section and version.place == self.place and self.is_on_show
        self.moved.emit() if is_here else self.go_to(version.place)
        self._note_change()

    def save(self, ask: bool = False) -> None:
        draft = self.current
        if draft.path and not ask:
            self._write(draft, draft.path, in_place=True)
        else:
            name = draft.opened.path.stem
            if draft.path:
                suffix = "" if draft.owns_path else ", my copy"
                name = str(draft.path.absolute().with_stem(name + suffix))
            self._dialogs.ask_to_save(
                "Save the lesson", name, LESSON_FILES, lambda path: self._write(draft, path)
            )

    def back_up_now(self) -> list[Unwritten]:
        """Back up the lessons before the window closes. Returns those that could not be kept."""
        self.typing_wanted.emit()
        unwritten = []
        for lesson in self._lessons_to_keep():
            try:
                lesson.back_up()
            except USER_ERRORS as error:
                unwritten.append(Unwritten(lesson.lesson_title, lesson, describe(error)))
        return unwritten

    def finish(self) -> None:
        """Once the window has closed, let its backups be listed as unsaved work."""
        self._backup_due.stop()
        for lesson in self._lessons_to_keep():
            lesson.backup.release()

    def _lessons_to_keep(self) -> list[Draft | InkedLesson]:
        lessons = [self.draft, *self._inked.values()] if self._backs_up else []
        return [lesson for lesson in lessons if lesson]

    def _put_away_draft(self) -> bool:
        """Back up the draft before it is replaced.

        Returns False if the backup failed, in which case the draft must not be replaced.
        """
        self.typing_wanted.emit()
        old = self.draft
        if old is None or not self._backs_up:
            return True
        try:
            old.back_up()
        except USER_ERRORS as error:
            text = f"“{old.lesson.title}” could not be backed up, so it stays until you save it."
            notice = Notice(f"{text} {describe(error)}", "Save…", self.save, is_problem=True)
            self._session.noticed.emit(notice)
            return False
        old.backup.release()
        if old.is_modified:
            self._session.notify(f"“{old.lesson.title}” is kept under File ▸ Unsaved work.")
        return True

    def _take_up(self, draft: Draft, source: Opened) -> None:
        """Make `draft` current, taking over any ink on `source` and the player's place in it."""
        player = self._player
        if inked := self._inked.pop(_ink_home(source), None):
            draft.ink = inked.ink
            draft.backup = inked.hand_over()
        self.draft = draft
        # Start at the first scene with ink, since a backup may have been made for its ink.
        drawn_on = (n for n, scene in enumerate(draft.lesson.scene) if draft.ink.get(scene.id))
        self.place = Place(next(drawn_on, 0))
        if source is player.opened:
            scene = source.lesson.scene[player.scene_number]
            player.scene_number = whole_lecture(source).lesson.number_of(scene)
            self.place = Place(player.scene_number, player.page_number)
            player.replace_text(draft.opened)
        self._back_up_soon()

    @property
    def _was_last_played(self) -> bool:
        opened = self._player.opened
        return bool(self.draft and opened and opened.files is self.draft.store)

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
        self._back_up_soon()
        self.changed.emit()

    def _back_up_soon(self) -> None:
        if not self._backup_due.isActive():
            size = self.draft.size if self.draft else 0
            self._backup_due.start(BACKUP_MS + size // BYTES_PER_MS)

    def _back_up(self) -> None:
        lessons = self._lessons_to_keep()

        def work(progress: Progress) -> None:
            for lesson in lessons:
                lesson.back_up()

        def failed(error: Exception) -> None:
            text = f"The lesson cannot be backed up. {describe(error)}"
            self._session.noticed.emit(Notice(text, is_problem=True))

        if lessons:
            self._backing_up.request(work, lambda _: None, interrupt=False, failed=failed)

    def _follow_player(self) -> None:
        player = self._player
        place = Place(player.scene_number, player.page_number)
        if self.is_on_show and self.draft and player.lesson is not self.draft.lesson:
            self._show_latest_version(self.draft)
        elif self.is_on_show and place != self.place:
            self.place = place
            self.moved.emit()
        elif self.is_editing and player.lesson and not self.is_on_show:
            self.is_editing = False
            if self.current.is_modified:
                self._session.notify("Your own lesson is kept.", "Go back to it", self.edit)
        self.changed.emit()

    def _show_latest_version(self, draft: Draft) -> None:
        """Replace an older version of the draft, such as the one from before a detour."""
        player = self._player
        scene = player.scene
        assert scene is not None
        place = Place(*draft.lesson.find_again(scene.id, player.scene_number, player.page_number))
        if draft.lesson.scene[place.scene] == scene:
            player.scene_number = place.scene
            player.replace_text(draft.opened)
        else:
            self.go_to(place)


def _ink_home(opened: Opened) -> tuple[Path, Stamp | None]:
    """The key of a lesson in `Author._inked`. A built-in lesson shares its lecture's key."""
    return lecture_of(opened.path), opened.stamp


def one_scene_lesson(scene: Scene) -> Opened:
    """A lesson of one scene, which has no file."""
    scene = scene.model_copy(update={"id": "first"})
    return Opened(Lesson(title=NEW_TITLE, scene=[scene]), Path("my-lesson"), Store())
