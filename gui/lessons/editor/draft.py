"""A lesson that is being written: its versions, its files, and how much of it is on disk."""

import time
from collections.abc import Hashable
from pathlib import Path
from typing import Any, NamedTuple

from linearlens.engine.common.atomic import stamp_of
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, silent
from linearlens.gui.documents.backups import is_backup
from linearlens.gui.lessons.archive import Contents
from linearlens.gui.lessons.assets import replace_assets
from linearlens.gui.lessons.checking import Mistake, check_lesson, validated
from linearlens.gui.lessons.editor.backup import LessonBackup
from linearlens.gui.lessons.files import LessonFiles
from linearlens.gui.lessons.model import Lesson, Scene, ink_of
from linearlens.gui.lessons.reading import Opened, stored
from linearlens.gui.panels.shared.slide_pictures import load_picture

# A pause in typing that is longer than this starts a new undo step. Typing reaches the draft after
# a short delay, so this is well under the two seconds that the docs promise.
STEP_SECONDS = 1.0


class Place(NamedTuple):
    """A scene and one of its pages, both counted from 0.

    Page 0 is the scene as it opens, and the others are its reveals.
    """

    scene: int = 0
    page: int = 0


class Version(NamedTuple):
    """A lesson that undo or redo can bring back, and the place to show when it does.

    If the edit was only typing, `section` is the section of the form that was typed in.
    """

    lesson: Lesson
    place: Place
    section: Hashable = None


class Draft:
    """The lesson being edited, which can always be played and saved.

    Every edit passes through `change`. A draft is saved as a `.lesson` file, so it never overwrites
    a TOML file.

    `contents` is `stored(source)`, if the caller has it already. That is slow for a lesson with its
    own data.
    """

    def __init__(self, source: Opened, contents: Contents | None = None) -> None:
        contents = contents or stored(source)
        self.size = contents.check()
        self.lesson, self.store, self.ink = contents
        self.undos: list[Version] = []
        self.redos: list[Version] = []
        self.backup = LessonBackup()
        self.path = source.path if source.stamp else None
        # Whether the user has saved this draft to `path`. If not, it may be someone else's file.
        self.owns_path = False
        self._stem = source.path.stem
        self._stamp = source.stamp
        self._saved: Contents | None = self.contents
        # The time of the last edit, if that edit only added text.
        self._added_at: float | None = None
        if self.path and is_backup(self.path):
            self.backup.take_over(self.path, self.contents)
            self.path = None
            self._saved = None
            self._stem = "my-lesson"

    @property
    def opened(self) -> Opened:
        return Opened(self.lesson, self.path or Path(self._stem), self.store, ink=self.ink)

    @property
    def contents(self) -> Contents:
        """What would be saved now.

        It leaves out the ink of deleted scenes, which `ink` keeps for undo.
        """
        lesson = self.lesson
        return Contents(lesson, self.store, ink_of(lesson, self.ink))

    @property
    def lesson_title(self) -> str:
        return self.lesson.title

    @property
    def is_modified(self) -> bool:
        return self.contents != self._saved

    def checked(self, content: dict[str, Any]) -> Scene:
        """Validate a scene's content, and return the scene. Raises `Mistake` if it is invalid."""
        lesson = validated({"title": "", "scene": [content]})
        check_lesson(lesson, self.store)
        return lesson.scene[0]

    def with_scenes(self, scenes: list[Scene]) -> Lesson:
        return self.lesson.model_copy(update={"scene": scenes})

    def with_scene(self, number: int, content: dict[str, Any]) -> Lesson:
        scenes = list(self.lesson.scene)
        try:
            scenes[number] = self.checked(content)
        except Mistake as mistake:
            raise Mistake(("scene", number, *mistake.place[2:]), mistake.problem) from mistake
        return self.with_scenes(scenes)

    def change(
        self, lesson: Lesson, place: Place, section: Hashable = None, only_adds: bool = False
    ) -> None:
        """Make `lesson` the current version, or raise a `LensError` if it could not be saved.

        Undoing the edit goes to `place`. For typing, `section` says where it was typed. Edits that
        only add text to one section, with no pause between them, merge into one undo step. Others
        never merge, so undo can bring back any deleted text.
        """
        if lesson == self.lesson:
            return
        try:
            self.size = Contents(lesson, self.store, {}).check()
        except LensError as error:
            raise LensError(f"Nothing was changed, as it could not be saved. {error}") from error
        now = time.perf_counter()
        is_soon = self._added_at is not None and now - self._added_at < STEP_SECONDS
        if not (only_adds and is_soon and self.undos[-1][1:] == (place, section)):
            self._keep_redos()
            self.undos.append(Version(self.lesson, place, section))
        self._added_at = now if only_adds else None
        self.lesson = lesson

    def undo(self, place: Place) -> Version:
        if not self.undos:
            raise LensError("There is nothing to undo in the lesson.")
        return self._restore(self.undos, self.redos, place)

    def redo(self, place: Place) -> Version:
        if not self.redos:
            raise LensError("There is nothing to redo in the lesson.")
        return self._restore(self.redos, self.undos, place)

    def copy_assets(self, content: dict[str, Any], source: LessonFiles) -> None:
        """Copy the assets in a scene's `content` from `source` to the draft, and rename them."""
        replace_assets(content, lambda asset: self.store.add_from(source, asset))

    def add_picture(self, source: Path) -> str:
        return self.store.add_picture(load_picture(source.name, source.parent))

    def write(self, path: Path, progress: Progress = silent, in_place: bool = False) -> None:
        """Save the draft, from any thread.

        With `in_place`, a file that something else has changed is not overwritten.
        """
        contents = self.contents
        self._stamp = contents.write(path, progress, self._stamp if in_place else None)
        self.path = path
        self.owns_path = True
        self._saved = contents

    def back_up(self) -> None:
        """Back up any unsaved changes, or else remove the backup. Any thread may call this."""
        with self.backup.writing:
            if self.path and (self.undos or self.owns_path) and stamp_of(self.path) != self._stamp:
                self._saved = None
            if self.is_modified:
                self.backup.write(self.contents, f"{self.lesson.title}, a lesson")
            else:
                self.backup.remove()

    def _restore(self, source: list[Version], target: list[Version], place: Place) -> Version:
        version = source.pop()
        left_at = version.place if version.section else place
        target.append(Version(self.lesson, left_at, version.section))
        self.lesson = version.lesson
        self._added_at = None
        return version

    def _keep_redos(self) -> None:
        """Move the redo stack onto the undo stack, so that a new edit loses no version."""
        if self.redos:
            passed = [*self.undos[-1:], *reversed(self.redos)]
            self.undos[-1:] = [version._replace(section=None) for version in passed]
            self.redos = []
