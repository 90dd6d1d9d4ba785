"""The command that exports a handout. It says what goes in before it writes anything."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QLayout

from linearlens.engine.common.errors import LensError
from linearlens.gui.documents.file_dialogs import LESSON_FILES, FileDialogs
from linearlens.gui.lessons.editor.author import Author
from linearlens.gui.lessons.handout import Handout, check_not_source, make_handout
from linearlens.gui.lessons.player import Player
from linearlens.gui.lessons.reading import Opened
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import PADDING, look_of
from linearlens.gui.widgets.controls import explain, label
from linearlens.gui.widgets.dialogs import ok_and_cancel, open_dialog
from linearlens.gui.widgets.layouts import hbox, vbox

WIDTH = 520
MOST_LINES = 8


class Handouts:
    def __init__(
        self, session: Session, player: Player, author: Author, dialogs: FileDialogs
    ) -> None:
        self._session = session
        self._player = player
        self._author = author
        self._dialogs = dialogs
        self._preparing = session.runner()
        self._writing = session.runner()

    def ask(self) -> None:
        """Offer a handout of the lesson on show, or else of the one that is being written."""
        author = self._author
        opened = self._player.opened if self._player.lesson else None
        if author.is_on_show or (opened is None and author.draft):
            opened = author.current.opened
        if opened is None:
            raise LensError("Open or write a lesson first, to make a handout of it.")
        work = partial(make_handout, opened._replace(ink=author.ink_of(opened)))
        self._preparing.request(work, partial(self._show, opened), title="Preparing the handout")

    def _show(self, opened: Opened, handout: Handout) -> None:
        dialog = QDialog(self._dialogs.parent)
        look = look_of(self._dialogs.parent)
        column = vbox(on=dialog)
        column.setContentsMargins(*[look.px(2 * PADDING)] * 4)
        column.setSpacing(look.px(6))
        column.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        for heading, lines in (("Goes in", handout.included), ("Stays out", handout.left_out)):
            column.addWidget(label(heading, "title"))
            for line in _shortened(lines):
                text = label(f"{line}.", wrap=True)
                text.setFixedWidth(look.px(WIDTH))
                bullet = label("•", "muted")
                bullet.setAlignment(Qt.AlignmentFlag.AlignTop)
                column.addLayout(hbox(bullet, text))
            column.addSpacing(look.px(PADDING))
        ink = QCheckBox("Include your ink")
        explain(ink, "Include your ink", "What you drew on the scenes with the pen.")
        column.addWidget(ink)
        ink.setVisible(bool(handout.contents.ink))
        column.addWidget(ok_and_cancel(dialog, "Export…"))

        def ask_where() -> None:
            chosen = handout if ink.isChecked() else handout.without_ink()
            write = partial(self._write, opened, chosen)
            name = f"{opened.path.stem} handout"
            self._dialogs.ask_to_save("Export a handout", name, LESSON_FILES, write)

        dialog.accepted.connect(ask_where)
        open_dialog(dialog, "Export a handout")

    def _write(self, opened: Opened, handout: Handout, path: Path) -> None:
        draft = self._author.draft
        for source in filter(None, (opened.path, draft.path if draft else None)):
            check_not_source(path, source)
        self._writing.request(
            partial(handout.contents.write, path),
            lambda _: self._session.notify(f"Exported {path.name}."),
            interrupt=False,
            title="Writing the handout",
        )


def _shortened(lines: list[str]) -> list[str]:
    """Cut the list short, so that the dialog fits on a small screen."""
    if len(lines) <= MOST_LINES:
        return lines
    more = len(lines) - MOST_LINES + 1
    return [*lines[: MOST_LINES - 1], f"{more} more, which the command “linearlens handout” lists"]
