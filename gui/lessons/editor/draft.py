"""A lesson that is being written: its versions, its files, and how much of it is on disk."""

import shutil
import threading
import uuid
from collections.abc import Hashable
from pathlib import Path
from typing import Any, NamedTuple

from linearlens.engine.common.atomic import stamp_of
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, silent
from linearlens.gui.documents.backups import Backup, is_backup
from linearlens.gui.lessons.archive import SUFFIX, check_inside, check_size, pack
from linearlens.gui.lessons.assets import content_of, files_under, rename_files
from linearlens.gui.lessons.model import Lesson, Scene
from linearlens.gui.lessons.reading import Mistake, Opened, Scratch, check_lesson, validated
from linearlens.gui.panels.shared.slide_pictures import load_picture

MOST_UNDOS = 500


class Place(NamedTuple):
    """Both count from 0. Page 0 is the scene as it opens, and the others are its reveals."""

    scene: int = 0
    page: int = 0


class Version(NamedTuple):
    """`typing` names the box whose words alone set it apart from its neighbour, if one does."""

    lesson: Lesson
    place: Place
    typing: Hashable = None


class Draft:
    """It can always be played. It is saved as a `.lesson` file, and so never over any TOML."""

    def __init__(self, source: Opened) -> None:
        self.scratch = source.scratch or Scratch()
        self._stem = source.path.stem
        self._taken: dict[Path, str] = {}
        self.lesson = source.lesson
        if source.scratch is None:
            taken = (self.take(content_of(scene), source.folder) for scene in self.lesson.scene)
            self.lesson = self.with_scenes([self.checked(content) for content in taken])
        self.undos: list[Version] = []
        self.redos: list[Version] = []
        # One write at a time, so that an older version never lands on a newer.
        self._writing = threading.Lock()
        self._saved: Lesson | None = self.lesson
        self._backed_up: Lesson | None = None
        self._backup: Backup | None = None
        self.path = source.path if source.stamp else None
        self._stamp = source.stamp
        if self.path and is_backup(self.path):
            if (backup := Backup(self.path)).claim():
                self._backup = backup
                self._backed_up = self.lesson
            self.path = None
            self._saved = None
            self._stem = "my-lesson"

    @property
    def opened(self) -> Opened:
        return Opened(self.lesson, self.path or Path(self._stem), self.scratch)

    @property
    def is_modified(self) -> bool:
        return self.lesson != self._saved

    def checked(self, content: dict[str, Any]) -> Scene:
        """A scene from its content. A mistake in it raises `Mistake`."""
        lesson = validated({"title": "", "scene": [content]})
        check_lesson(lesson, self.scratch.path)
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

    def change(self, lesson: Lesson, place: Place, typing: Hashable = None) -> None:
        """`place` is where undoing it goes. A stretch of typing in one box is undone as one."""
        if lesson == self.lesson:
            return
        if self.redos or typing is None or not self.undos or self.undos[-1][1:] != (place, typing):
            self.undos = [*self.undos[1 - MOST_UNDOS :], Version(self.lesson, place, typing)]
        self.lesson = lesson
        self.redos = []

    def undo(self, place: Place) -> Version:
        if not self.undos:
            raise LensError("There is nothing to undo in the lesson.")
        return self._restore(self.undos, self.redos, place)

    def redo(self, place: Place) -> Version:
        if not self.redos:
            raise LensError("There is nothing to redo in the lesson.")
        return self._restore(self.redos, self.undos, place)

    def _restore(self, source: list[Version], target: list[Version], place: Place) -> Version:
        version = source.pop()
        target.append(
            Version(self.lesson, version.place if version.typing else place, version.typing)
        )
        self.lesson = version.lesson
        return version

    def take(self, content: dict[str, Any], folder: Path) -> dict[str, Any]:
        """A scene's content, with the files that it names copied here from another folder."""

        def copy(name: str, is_picture: bool) -> str:
            source = (folder / name.replace("\\", "/")).resolve()
            if source not in self._taken:
                self._taken[source] = self.add_picture(source) if is_picture else self._add(source)
            return self._taken[source]

        if folder != self.scratch.path:
            rename_files(content, copy)
        return content

    def add_picture(self, source: Path) -> str:
        """Only its pixels are kept, as a photograph's other data may say where it was taken."""
        name = self.new_name("picture.png")
        if not load_picture(source.name, source.parent).save(str(self.scratch.path / name)):
            raise LensError(f"Could not copy {source.name} into the lesson. Is the disk full?")
        return name

    def new_name(self, name: str) -> str:
        """For a new file of the lesson, in a folder of its own."""
        folder = uuid.uuid4().hex[:8]
        (self.scratch.path / folder).mkdir()
        return f"{folder}/{name}"

    def write(self, path: Path, progress: Progress = silent, in_place: bool = False) -> None:
        """From any thread. `in_place`, it spares a file that something else has changed."""
        with self._writing:
            lesson = self.lesson
            expected = self._stamp if in_place else None
            self._stamp = pack(path, lesson, self.scratch.path, progress, expected)
            self.path = path
            self._saved = lesson

    def back_up(self, progress: Progress = silent) -> None:
        """From any thread: keep what is in no file as unsaved work, or drop a needless backup."""
        with self._writing:
            lesson = self.lesson
            if self.path and self.undos and stamp_of(self.path) != self._stamp:
                self._saved = None
            if lesson == self._saved:
                if self._backup:
                    self._backup.path.unlink(missing_ok=True)
                self._backed_up = None
            elif lesson is not self._backed_up:
                self._backup = self._backup or Backup.named(f"{lesson.title}, a lesson", SUFFIX)
                self._backup.path.parent.mkdir(parents=True, exist_ok=True)
                self._backup.claim()
                pack(self._backup.path, lesson, self.scratch.path, progress)
                self._backed_up = lesson

    def close(self) -> None:
        """Back it up, and let that be listed as unsaved work."""
        self.back_up()
        if self._backup:
            self._backup.release()

    def _add(self, source: Path) -> str:
        files = files_under(source)
        check_size(0, [file.stat().st_size for file in files])
        name = self.new_name(source.name)
        for file in files:
            inside = Path(name, file.relative_to(source))
            check_inside(inside.as_posix())
            (self.scratch.path / inside).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, self.scratch.path / inside)
        return name
