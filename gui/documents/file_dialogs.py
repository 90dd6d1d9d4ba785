"""Asking where to read or write a file."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from linearlens.engine.data.pictures import PICTURE_SUFFIXES
from linearlens.engine.storage.exports import free_name
from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.dialogs import confirm

RUNS = {"lens": "Linear Lens run"}
LESSON_FILES = {"lesson": "Linear Lens lesson"}
LESSONS = LESSON_FILES | {"toml": "Lesson in TOML"}
PLAYABLE = "Lessons and PDF slides (*.lesson *.toml *.pdf)"
ONE_AT_A_TIME = "Drop one thing at a time: for many pictures, the folder of their classes."


class FileDialogs:
    def __init__(self, parent: QWidget, session: Session, preferences: Preferences) -> None:
        self.parent = parent
        self._session = session
        self._preferences = preferences
        self._last_folder: Path | None = None

    def ask_to_open(
        self, title: str, patterns: str, use: Callable[[Path], object], over: QWidget | None = None
    ) -> None:
        """Ask for a file to open, and pass it to `use`.

        When asking from another dialog, give that dialog as `over`.
        """
        dialog = QFileDialog(
            over or self.parent, title, self._folder(), f"{patterns};;All files (*)"
        )
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        show_file_dialog(dialog, lambda path: self._use_soon(path, use))

    def ask_for_picture(self, title: str, use: Callable[[Path], object]) -> None:
        self.ask_to_open(title, f"Pictures (*{' *'.join(PICTURE_SUFFIXES)})", use)

    def ask_to_save(
        self,
        title: str,
        stem: str,
        kinds: Mapping[str, str],
        use: Callable[[Path], object],
    ) -> None:
        """Ask where to save, and pass the path to `use`.

        `stem` is the name that is suggested, and `kinds` describes each suffix on offer.
        """
        dialog = self._save_dialog(title, stem, kinds)

        def chosen(typed: Path) -> None:
            path = _with_suffix(typed, kinds, dialog.defaultSuffix())
            # If a suffix was added, the dialog has not asked about replacing that file.
            confirmed = path == typed
            self._use_soon(path, use if confirmed else partial(self._confirm, use))

        show_file_dialog(dialog, chosen)

    def wait_for_name(self, title: str, stem: str, kinds: Mapping[str, str]) -> Path | None:
        """Ask where to save, and block until the user answers, as the window is closing.

        Returns None if they cancel.
        """
        dialog = self._save_dialog(title, stem, kinds)
        if not dialog.exec():
            return None
        typed = Path(dialog.selectedFiles()[0])
        path = _with_suffix(typed, kinds, dialog.defaultSuffix())
        return path if path == typed else free_name(path)

    def _folder(self) -> str:
        """Where a dialog starts: where the last one ended, or else beside the latest run."""
        for folder in (self._last_folder, *(p.parent for p in self._preferences.recent)):
            with suppress(OSError):
                if folder and folder.is_dir():
                    return str(folder)
        return ""

    def _confirm(self, use: Callable[[Path], object], path: Path) -> None:
        if path.exists():
            text = f"{path.name} already exists. Replace it?"
            confirm(self.parent, text, "Replace", lambda: self._use_soon(path, use))
        else:
            use(path)

    def _save_dialog(self, title: str, stem: str, kinds: Mapping[str, str]) -> QFileDialog:
        dialog = QFileDialog(self.parent, title, self._folder(), filters(kinds))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(next(iter(kinds)))
        dialog.filterSelected.connect(
            lambda text: dialog.setDefaultSuffix(text.rpartition(".")[2][:-1])
        )
        dialog.selectFile(stem)
        return dialog

    def _use_soon(self, path: Path, use: Callable[[Path], object]) -> None:
        """Call `use` once the dialog has closed, and report any error that it raises."""
        self._last_folder = path.parent
        self._session.post(lambda: self._session.attempt(lambda: use(path)))


def show_file_dialog(dialog: QFileDialog, chosen: Callable[[Path], object]) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(lambda name: chosen(Path(name)))
    dialog.open()


def paths_in(content: QMimeData) -> list[Path]:
    """The files and folders that were dropped or copied."""
    return [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]


def _with_suffix(path: Path, kinds: Mapping[str, str], suffix: str) -> Path:
    """The path with `suffix` added, as Qt adds none to a name with a dot, such as "rate 0.1"."""
    typed = path.suffix.lower()[1:]
    # When the suffix chooses the format, keep an unknown one such as .jpg, so that the writer can
    # report it.
    names_a_format = len(kinds) > 1 and re.fullmatch("[a-z]{3,4}", typed)
    if typed in kinds or names_a_format:
        return path
    return path.with_name(f"{path.name.removesuffix('.')}.{suffix}")


def filters(kinds: Mapping[str, str]) -> str:
    return ";;".join(f"{name} (*.{suffix})" for suffix, name in kinds.items())
