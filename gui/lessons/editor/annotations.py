"""Ink on a lesson that is only being played, such as a built-in one."""

from pathlib import Path

from linearlens.gui.lessons.archive import Contents
from linearlens.gui.lessons.editor.backup import LessonBackup
from linearlens.gui.lessons.model import Lesson, ink_of
from linearlens.gui.lessons.reading import Opened, stored


class InkedLesson:
    """A lesson that has been drawn on without being edited.

    Its own file is left alone, and a copy with the ink is kept as unsaved work.
    """

    def __init__(self, opened: Opened) -> None:
        self.opened = opened
        self.ink = opened.ink
        self.backup = LessonBackup()
        # The lesson and its stored copy. The copy is made again if the lesson changes, as when its
        # TOML file is edited and reopened.
        self._copy: tuple[Lesson, Contents] | None = None
        self._is_handed_over = False

    @property
    def lesson_title(self) -> str:
        return self.opened.lesson.title

    def write(self, path: Path) -> None:
        self._contents().write(path)

    def back_up(self) -> None:
        with self.backup.writing:
            if self._is_handed_over:
                return
            if ink_of(self.opened.lesson, self.ink) == self.opened.ink:
                self.backup.remove()
            else:
                self.backup.write(self._contents(), f"{self.lesson_title}, with ink")

    def hand_over(self) -> LessonBackup:
        """Give this backup to the draft of the lesson, which is about to be edited."""
        with self.backup.writing:
            self._is_handed_over = True
            return self.backup

    def _contents(self) -> Contents:
        opened = self.opened
        if self._copy is None or self._copy[0] != opened.lesson:
            self._copy = opened.lesson, stored(opened)
        return self._copy[1]._replace(ink=self.ink)
