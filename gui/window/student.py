"""The commands for a student who is learning alone."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit, QWidget

from linearlens.engine.common.atomic import write_file
from linearlens.engine.common.errors import LensError
from linearlens.gui.coursework.commands import Coursework
from linearlens.gui.documents.file_dialogs import FileDialogs
from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.lessons.explanation import topics_around
from linearlens.gui.lessons.library import Done, headings, work_in
from linearlens.gui.lessons.player import Player
from linearlens.gui.lessons.task.progress import TaskProgress
from linearlens.gui.stage.stage import Stage
from linearlens.gui.widgets.dialogs import ask_numbers

if TYPE_CHECKING:
    from linearlens.gui.window.tour import Tour

LONGEST_NAME = 100


class Student:
    def __init__(
        self,
        stage: Stage,
        player: Player,
        coursework: Coursework,
        tasks: TaskProgress,
        files: FileDialogs,
        preferences: Preferences,
        step_button: QWidget,
    ) -> None:
        self._stage = stage
        self._player = player
        self._coursework = coursework
        self._tasks = tasks
        self._files = files
        self._preferences = preferences
        self._step_button = step_button

    @cached_property
    def tour(self) -> "Tour":
        from linearlens.gui.window.tour import Tour

        return Tour(self._stage, self._player, self._preferences, self._step_button)

    def greet(self) -> None:
        """Offer the tour to someone who has not taken it, turned it down or played a lesson."""
        has_played = any(bookmark.time for bookmark in self._preferences.bookmarks)
        if self._preferences.offers_tour and not has_played:
            self.tour.offer()

    def end_tour(self) -> None:
        if "tour" in vars(self):
            self.tour.end()

    def withdraw_offer(self) -> None:
        """Close the tour if it was only being offered, as when the user opens a file or data."""
        if "tour" in vars(self) and self.tour.is_only_offered:
            self.tour.end()

    def practise_lesson(self) -> None:
        player = self._player
        topics = topics_around(player.lesson, player.scene_number) if player.lesson else []
        if not topics:
            raise LensError("This lesson has no practice of its own. Practice lists every topic.")
        self._coursework.practise(topics)

    def done_by_lesson(self) -> dict[str, Done]:
        """What has been done in each lesson, by its title.

        For a teacher's lesson, only the tasks solved are known.
        """
        solved: dict[str, set[str]] = {}
        for record in self._tasks.solved_tasks():
            solved.setdefault(record.lesson, set()).add(record.title)
        done = {title: Done(len(tasks)) for title, tasks in solved.items()}
        practice = self._coursework.progress
        for key, (title, _) in headings().items():
            tasks, topics = work_in(key)
            done[title] = Done(
                tasks=len(solved.get(title, set()) & set(tasks)),
                of_tasks=len(tasks),
                topics=sum(practice.of(topic).solved > 0 for topic in topics),
                of_topics=len(topics),
            )
        return done

    def export_record(self) -> None:
        name = QLineEdit(maxLength=LONGEST_NAME)
        name.setAccessibleName("Your name")
        title = "Export my record"

        def choose_file() -> None:
            self._files.ask_to_save(title, "my-record", {"pdf": "PDF"}, self._writer(name.text()))

        ask_numbers(self._files.parent, title, {}, choose_file, {"Your name": name})

    def _writer(self, name: str) -> Callable[[Path], None]:
        from linearlens.gui.window.student_record import record_pdf

        def write(path: Path) -> None:
            write_file(path, record_pdf(name.strip(), self._tasks, self._coursework.progress))
            self._stage.session.notify(f"Saved {path.name}.")

        return write
