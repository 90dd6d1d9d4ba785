"""The small dialogs: run to, the shortcut sheet, About, the glossary and the lesson gallery."""

import html
from collections.abc import Mapping, Sequence
from importlib.metadata import version

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTextBrowser, QWidget

from linearlens.engine.data import BUILTINS
from linearlens.engine.explain.glossary import Term
from linearlens.gui.documents.documents import Documents
from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.documents.unsaved_dialog import UnsavedDialog
from linearlens.gui.lessons.library import Done, place_of
from linearlens.gui.lessons.player import Player
from linearlens.gui.panels.shared.slide_pictures import BUNDLED
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import look_of
from linearlens.gui.theme.style import ICONS
from linearlens.gui.widgets.controls import Dropdown
from linearlens.gui.widgets.dialogs import ask_numbers, open_dialog
from linearlens.gui.widgets.layouts import vbox
from linearlens.gui.window.glossary import GlossaryDialog

# A shortcut's keys, title and explanation.
Shortcut = tuple[str, str, str]
FURTHEST_STEP = 2_000_000_000
PANEL_KEYS = (
    ("Tab", "Move between controls", ""),
    ("Enter", "Press the control in focus", "On a number in a table, edit it."),
    ("Up, Down", "Move a slider or a choice", "In a panel, these and Shift+arrows move the pick."),
)


class Dialogs:
    def __init__(
        self,
        window: QWidget,
        session: Session,
        documents: Documents,
        player: Player,
        preferences: Preferences,
    ) -> None:
        self._window = window
        self._session = session
        self._documents = documents
        self._player = player
        self._preferences = preferences

    def run_to(self) -> None:
        session = self._session
        unit = Dropdown(
            "Unit", "An epoch uses every example once.", {"step": "steps", "epoch": "epochs"}
        )

        def go(count: int) -> None:
            session.run_to_epoch(count) if unit.currentIndex() else session.run_to_step(count)

        fields = {"Go to": (min(FURTHEST_STEP, session.moment.iteration), 0, FURTHEST_STEP)}
        ask_numbers(self._window, "Run to", fields, go, {"Counted in": unit})

    def shortcuts(self, sections: Mapping[str, Sequence[Shortcut]]) -> None:
        self._page("Keyboard shortcuts", _sheet(sections, look_of(self._window).theme.muted))

    def about(self) -> None:
        users: dict[str, list[str]] = {}
        for entry in BUILTINS.values():
            users.setdefault(entry.credit, []).append(entry.title)
        credits = "".join(
            f"<p><b>{html.escape(', '.join(titles))}</b><br>{html.escape(credit)}.</p>"
            for credit, titles in users.items()
        )
        self._page(
            "About Linear Lens",
            f'<img src="{(ICONS / "app.svg").as_uri()}" width="64" height="64">'
            f"<h2>Linear Lens {version('linearlens')}</h2>"
            "<p>Watch a linear image classifier learn, one reversible step at a time.</p>"
            f"<h3>Data</h3>{credits}<p><b>The lessons’ cat</b><br>{BUNDLED['cat']}.</p>"
            "<h3>Made with</h3>"
            "<p>NumPy, Qt (through PySide6), pyqtgraph, contourpy and ziamath. The typefaces are "
            "Inter and STIX Two Math, both under the SIL Open Font License.</p>",
        )

    def gallery(self, done: Mapping[str, Done]) -> None:
        from linearlens.gui.lessons.gallery import LessonGallery, own_lessons

        gallery = LessonGallery(self._window, own_lessons(self._preferences))
        gallery.show_done(done)
        gallery.chosen.connect(lambda key: self._session.attempt(lambda: self._player.open(key)))
        open_dialog(gallery, "Lessons")

    def glossary(self, query: str = "") -> None:
        dialog = GlossaryDialog(self._window, query)
        dialog.scene_chosen.connect(self.open_scene_of)
        open_dialog(dialog, "Glossary")

    def open_scene_of(self, term: Term) -> None:
        self._session.attempt(lambda: self._player.open(term.lesson, *place_of(term)))

    def unsaved(self) -> None:
        dialog = UnsavedDialog(self._window)
        dialog.chosen.connect(self._documents.open)
        open_dialog(dialog, "Unsaved work")

    def _page(self, title: str, content: str) -> None:
        dialog = QDialog(self._window)
        look = look_of(self._window)
        text = QTextBrowser(dialog)
        text.setAccessibleName(title)
        text.document().setDocumentMargin(look.px(16))
        text.setHtml(content)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close, dialog)
        buttons.rejected.connect(dialog.reject)
        vbox(text, buttons, on=dialog, padded=True)
        dialog.resize(look.px(780), min(look.px(620), self._window.height() - look.px(60)))
        open_dialog(dialog, title)


def _sheet(sections: Mapping[str, Sequence[Shortcut]], muted: str) -> str:
    rows = []
    for title, entries in {**sections, "In any panel": PANEL_KEYS}.items():
        rows.append(f'<tr><td colspan="3"><h3>{title}</h3></td></tr>')
        rows += [
            f"<tr><td><b>{html.escape(keys)}</b></td><td>{html.escape(name)}</td>"
            f'<td style="color: {muted}">{html.escape(tip)}</td></tr>'
            for keys, name, tip in entries
        ]
    return f'<table cellpadding="4">{"".join(rows)}</table>'
