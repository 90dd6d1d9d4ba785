"""The editor's command that adds built-in scenes, those of a lesson file, or a PDF's pages."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from linearlens.engine.common.errors import USER_ERRORS, describe
from linearlens.gui.documents.file_dialogs import PLAYABLE, FileDialogs
from linearlens.gui.lessons.editor.author import Author
from linearlens.gui.lessons.editor.scenes import Scenes
from linearlens.gui.lessons.reading import open_lesson
from linearlens.gui.widgets.dialogs import open_dialog
from linearlens.gui.window.scene_pictures import ScenePictures

if TYPE_CHECKING:
    from linearlens.gui.lessons.editor.picker import ScenePicker


class Including:
    def __init__(
        self, author: Author, scenes: Scenes, dialogs: FileDialogs, pictures: ScenePictures
    ) -> None:
        self._scenes = scenes
        self._dialogs = dialogs
        self._pictures = pictures
        self._attempt = author.attempt

    def ask_built_in(self) -> None:
        # The first row is a whole lecture, which is too many scenes to begin with.
        self._open_picker().sources.setCurrentRow(1)

    def ask_file(self) -> None:
        self._dialogs.ask_to_open("Add from a PDF or a lesson", PLAYABLE, self.offer)

    def offer(self, path: Path) -> None:
        """Let the user choose among a file's pages or scenes."""
        opened = open_lesson(str(path))
        self._open_picker().show_file(opened)

    def _open_picker(self) -> ScenePicker:
        from linearlens.gui.lessons.editor.picker import ScenePicker

        picker = ScenePicker(self._dialogs.parent, self._pictures)
        picker.accepted.connect(
            lambda: self._attempt(partial(self._scenes.include, picker.choices))
        )
        picker.finished.connect(self._pictures.stop)
        picker.file_wanted.connect(partial(self._ask_for_picker, picker))
        open_dialog(picker, "Add scenes")
        return picker

    def _ask_for_picker(self, picker: ScenePicker) -> None:
        def show(path: Path) -> None:
            try:
                picker.show_file(open_lesson(str(path)))
            except USER_ERRORS as error:
                # The window's own messages are behind the dialog.
                picker.show_problem(describe(error))

        self._dialogs.ask_to_open("Add from a PDF or a lesson", PLAYABLE, show, over=picker)
