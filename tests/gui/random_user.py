"""A seeded random user of the real window: python -m tests.gui.random_user --actions N --seed S

The seed fixes the choices, but not how far the threads have come when each is made.
"""

import argparse
import os
import random
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, Qt, QTimer, QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox, QSpinBox

from linearlens.engine.data import BUILTINS, load_dataset, relabel
from linearlens.engine.data.editing import add_example, move_example, remove_example
from linearlens.engine.settings import choices_of
from linearlens.gui.documents.backups import all_backups
from linearlens.gui.lessons.editor.boxes import TextBox
from linearlens.gui.lessons.library import headings
from linearlens.gui.lessons.reading import open_lesson
from linearlens.gui.panels import PANELS
from linearlens.gui.panels.shared.job_bar import JobBar
from linearlens.gui.window.actions import ACTIONS, MENUS
from linearlens.gui.window.search_entries import all_entries
from tests import tiny_network
from tests.engine.coursework.test_checker import SVM
from tests.gui.hands import NUMBERS, Hands, submenu_of
from tests.gui.ledger import Ledger
from tests.gui.odd_data import MAKERS
from tests.gui.oversight import Overseer, assert_no_thread_is_left, assert_panels_agree
from tests.gui.pdfs import write_pdf
from tests.gui.support import open_window

BUNDLED = [name for name, entry in BUILTINS.items() if not entry.remotes]
DRIVING_KEYS = "Space Space Right Right Left E Home End ] ] [ R P Ctrl+Z I PgDown PgDown PgUp Esc"
PANEL_KEYS = "Up Down Shift+Left Shift+Right Shift+Up Shift+Down Return Del Tab F6 1 2 3"
EXPERIMENTS = {name: list(choices_of(name)) for name in ("loss", "optimizer", "features")} | {
    "learning_rate": [None, None, 0, 1e-30, 1, 100, 1e6, 1e9],
    "batch_size": [1, 7, 200, 10_000],
    "squared": [False, True],
    "bias": [False, True],
    **{name: [0, 0, 0.01, 1, 1e9] for name in ("l1", "l2", "margin", "start_spread")},
}
# How often each method of `RandomUser` is chosen.
# fmt: off
HABITS = {
    "drive": 200, "command": 90, "point": 200, "panel_key": 60, "control": 130, "option": 70,
    "show_panel": 50, "menu": 30, "scrub": 30, "change_data": 22, "lesson": 14, "drop": 6,
    "resize": 8, "cancel": 8, "wait": 40, "check": 20, "reopen": 6, "setting": 30,
    "explore_panel": 25, "export": 15, "experiment": 25, "edit_data": 25, "other_window": 15,
    "work_in_lesson": 8, "restore": 12, "save": 20, "sweep": 6, "race": 20,
    "search": 70, "ink": 40, "what_if": 15, "present": 8, "draw": 8, "author": 15,
    "chain": 8, "pretrained": 5, "study": 12,
    "task": 12, "paint": 10,
    "own_loop": 8, "train_code": 3,
    "look": 40, "undo": 20, "import_weights": 10, "rework": 30, "write": 25, "handout": 6,
    "detour": 15, "from_laptop": 12,
}
# fmt: on


class RandomUser:
    """`folder` takes all that it saves. Only `wait` and `check` let the threads catch up."""

    def __init__(self, seed, folder):
        self.random, self.folder, self.overseer = random.Random(seed), folder, Overseer()
        self.pick, self.note = self.random.choice, self.overseer.note
        self.hands = Hands(self.random, self.note, lambda: self.window)
        self.sources = [make(folder) for make in MAKERS.values()]
        self.checks = self.while_busy = self.number = 0
        self.ledger = Ledger(folder, lambda: self.number)
        self.window, self.other = self._launch("fashion"), None
        self._is_closing = False
        # A button's menu runs an event loop of its own, which only a timer can end.
        self._in_menus = QTimer(interval=20, timeout=self._close_popup)

    def act(self, count, keep_going=False):
        """Returns a report of each fault."""
        with self.overseer.watching(), self.ledger.following_discards():
            self._in_menus.start()
            for self.number in range(count):
                habit = self.random.choices(list(HABITS), list(HABITS.values()))[0]
                if QApplication.activeModalWidget() and habit != "reopen":
                    habit = "answer"
                self.note(f"{self.number}: {habit}")
                session = self.window.session
                self.while_busy += session.playing or not session.caught_up or bool(session.tasks)
                self._try(getattr(self, habit))
                if self.overseer.faults and not keep_going:
                    break
            self._try(self.quit)
            self._in_menus.stop()
        return list(self.overseer.faults.values())

    def drive(self):
        self.hands.press(self.pick(DRIVING_KEYS.split()))

    def command(self):
        action = self.pick([each for each in ACTIONS.values() if each.id != "quit"])
        self.note(f"  {action.id}")
        if action.keys:
            self.hands.press(action.keys[0])
        else:
            self.window.menus.actions[action.id].trigger()

    def search(self):
        """A kind first, or the many scenes would crowd out the rest."""
        window = self.window
        entries = [each for each in all_entries(window, window.menus) if each.title != "Quit"]
        kind = self.pick(sorted({each.kind for each in entries}))
        entry = self.pick([each for each in entries if each.kind == kind])
        words = f"{entry.title} {self.pick(NUMBERS)}" if entry.given else entry.title
        self.note(f"  {kind}: {words}")
        window.menus.actions["search"].trigger()
        QTest.keyClicks(window.search.field, words.encode("ascii", "ignore").decode())
        for key in self.pick(["Return"] * 5 + ["Return Up Up Return", "Down Up", "Esc"]).split():
            self.hands.press(key)

    def ink(self):
        for _ in range(4):
            self.hands.press(self.pick(["D", "D", "H", "Shift+D", "U", "C", "PgDown", "F"]))
            if self.window.ink.tool:
                self.hands.point_in(self.window.ink.sheet)
                self.hands.scribble(self.window.ink.sheet)
        self.window.ink.put_down()

    def study(self):
        """As a student alone: the tour, the explanations, a lesson's practice and the record."""
        window = self.window
        if self.random.random() < 0.3:
            window.student.tour.offer()
        else:
            commands = ["tour", "explanation", "lesson_practice", "practice", "record", "gallery"]
            command = self.pick(commands)
            self.note(f"  {command}")
            window.menus.actions[command].trigger()
        for _ in range(self.random.randrange(8)):
            self.look()
            self.hands.use_control_in(QApplication.activeModalWidget() or window.student.tour)

    def what_if(self):
        action = self.pick([each for each in MENUS["What &if"] if each])
        self.note(f"  {action.id}")
        self.window.menus.actions[action.id].trigger()
        self.point()

    def look(self):
        """Do nothing for two seconds, after which what is on screen must never be lost."""
        self.check()
        if not self.window.documents.shows_scene:
            self.ledger.let_stand(self.window.session.moment)
        self.ledger.lessons.let_stand(self.window)

    def undo(self):
        for _ in range(self.pick([1, 1, 2, 5])):
            self.window.menus.actions["undo"].trigger()

    def own_loop(self):
        path = self.folder / f"loop {self.number}.npy"
        np.save(path, [self._some_weights() for _ in range(self.pick([2, 9]))])
        self.window.coursework.own_runs.offer_interpretations(path)
        self.check()
        if dialog := QApplication.activeModalWidget():
            for box in dialog.findChildren(QSpinBox):
                box.setValue(self.pick([1, 7]))
            dialog.accept()

    def train_code(self):
        path = self.folder / "mine.py"
        path.write_text(f"import numpy as np\n{SVM.replace('G / n', self.pick(['G', 'G / n']))}")
        self.window.coursework.own_runs.train(path, "f", self.pick([1, 12]))

    def import_weights(self):
        path = self.folder / f"weights {self.number}.npy"
        np.save(path, self._some_weights())
        self.window.files.read_weights(path)
        self.check()
        if dialog := QApplication.activeModalWidget():
            dialog.accept()

    def edit_weights(self):
        self.window.session.edit(self._some_weights())

    def correct(self):
        session = self.window.session
        data = session.moment.data
        if data.is_images and not data.raw:
            row = self.random.randrange(len(data.train))
            session.edit_data(relabel(data, "train", row, self.pick(data.class_names)))

    def bring_back(self):
        session = self.window.session
        branch = session.moment.branch
        if branch.replaced:
            session.restore_weights(branch.number, self.pick(branch.replaced))

    def rework(self):
        """Edits of every kind, one over another, with no training to make them worth keeping."""
        session = self.window.session
        edits = [self.what_if, self.what_if, self.undo, self.import_weights, self.edit_weights]
        edits += [self.edit_data, self.correct, self.bring_back, session.reset]
        edits += [lambda: session.change(pixel_range=self.pick(list(choices_of("pixel_range"))))]
        for _ in range(5):
            self.pick([self.look, self.look, self.check])()
            if QApplication.activeModalWidget():
                return
            edit = self.pick(edits)
            self.note(f"  {edit.__name__}")
            edit()

    def present(self):
        """Here, or with the panels in a window of their own."""
        self.window.presenter.start(False, self.pick([None, self.window.screen()]))

    def detour(self):
        """Whatever comes between, the return key goes back to the same page and weights."""
        window = self.window
        self.lesson()
        self.check()
        mark = window.detour.way_back
        if mark is None or QApplication.activeModalWidget():
            return
        self._end_detour()
        before = window.session.moment.params.tobytes()
        for _ in range(3):
            self.pick([self.what_if, self.race, self.edit_weights, self.point, self.change_data])()
        self._end_detour()
        if not (window.detour.is_editing or QApplication.activeModalWidget()):
            assert window.detour.way_back.place == mark.place
            assert window.session.moment.params.tobytes() == before

    def from_laptop(self):
        """The presenter view, with its copy of the room's picture and its overview."""
        window = self.window
        window.presenter.stop()
        window.presenter.start(False, window.screen())
        view = window.presenter_view
        for _ in range(6):
            if QApplication.activeModalWidget() or not view.isVisible():
                return
            self.hands.press(self.pick(["PgDown", "PgDown", "O", "Shift+W", "D", "B", "Shift+R"]))
            self.hands.point_in(view.overview.viewport() if view.shows_overview else view.mirror)
            self.pick([self.wait, lambda: self.hands.use_control_in(view)])()

    def author(self):
        """Type over the lesson's words, and use the editor's own controls."""
        window = self.window
        if not window.author.is_editing:
            window.menus.actions["edit"].trigger()
        self.wait()
        for _ in range(4):
            if QApplication.activeModalWidget() or not (
                window.editor and window.editor.isVisible()
            ):
                return
            self.hands.point_in(self.pick([window.audience.caption_bar, self._panel()]))
            if box := window.editor.in_place.overlay:
                self.note("  types in place")
                QTest.keyClicks(box, self.pick(["words", "$x^", "$y$", "{step}", "{no}", "<b>&"]))
                self.hands.press(self.pick(["Return", "Esc", "Ctrl+Z", "Tab", "PgDown"]))
            else:
                self.hands.use_control_in(window.editor)

    def write(self):
        """Typing, deleting, undoing and rearranging in the editor, with and without pauses."""
        window = self.window
        if not window.author.is_editing:
            window.menus.actions["edit"].trigger()
        buttons = ["copy", "delete", "up", "down", "undo", "skip"]
        edits = [self.type_words] * 5 + [lambda: window.editor.buttons[self.pick(buttons)].click()]
        edits += [window.menus.actions["redo"].trigger, self.scribble]
        for _ in range(8):
            self.pick([self.look, self.look, self.check])()
            if QApplication.activeModalWidget() or not (
                window.editor and window.editor.isVisible()
            ):
                return
            self.pick(edits)()

    def chain(self):
        """Add a PDF's pages or built-in scenes, and then move, skip or delete several at once."""
        window = self.window
        if not window.author.is_editing:
            window.menus.actions["edit"].trigger()
        self.check()
        if QApplication.activeModalWidget() or not (window.editor and window.editor.isVisible()):
            return
        if self.pick([True, False]):
            window.including.offer(write_pdf(self.folder / "file of slides.pdf"))
        else:
            window.menus.actions["include_built_in"].trigger()
        picker = QApplication.activeModalWidget()
        self.pick(picker.cards).click()
        self.pick([picker.accept, picker.accept, picker.reject])()
        window.activateWindow()
        self.check()
        outline = window.editor.outline
        for _ in range(self.pick([0, 1, 3])):
            outline.item(self.random.randrange(outline.count())).setSelected(True)
        window.editor.buttons[self.pick(["up", "down", "skip", "delete", "undo"])].click()

    def type_words(self):
        boxes = [
            box for each in self.window.editor.sections.values() for box in each.boxes.values()
        ]
        box = self.pick([box for box in boxes if isinstance(box, TextBox) and not box.isHidden()])
        if box.isEnabled():
            self.note(f"  types in {box.accessibleName()}")
            box.setFocus()
            for key in self.pick(["", "", "Ctrl+A", "Home", "Backspace Backspace"]).split():
                self.hands.press(key)
            QTest.keyClicks(box, self.pick(["", "x", f"words {self.number}", "{no", "$y$"]))
            self.hands.press(self.pick(["End", "End", "Return", "Ctrl+Z"]))

    def scribble(self):
        self.window.ink.take("pen")
        self.hands.scribble(self.window.ink.sheet)
        self.window.ink.put_down()

    def handout(self):
        """Whatever the lesson has become, its handout opens and has no notes."""
        self.window.menus.actions["handout"].trigger()
        self.check()
        dialog = QApplication.activeModalWidget()
        if dialog and dialog.windowTitle() == "Export a handout":
            path = self.folder / f"handout {self.number}.lesson"
            dialog.accept()
            dialog = QApplication.activeModalWidget()
            dialog.fileSelected.emit(str(path))
            dialog.reject()
            self.check()
            scenes = open_lesson(str(path)).lesson.scene
            assert not any(page.notes or page.unfinished for each in scenes for page in each.pages)

    def draw(self):
        """The command asks for a number of classes, and strokes must then follow."""
        self.window.menus.actions["draw"].trigger()
        for _ in range(5):
            self._try(self.answer if QApplication.activeModalWidget() else self.point)

    def setting(self):
        fields = self.window.sidebar.findChildren(QLineEdit)
        field = self.pick([each for each in fields if not each.parent().isHidden()])
        self.note(f"  {field.accessibleName()}")
        self.hands.type_in(field)
        self.hands.press(self.pick(["Right", "Space", "E"]))

    def experiment(self):
        """Several settings at once, and enough steps for them to show."""
        session = self.window.session
        names = self.random.sample(list(EXPERIMENTS), 4)
        changes = {name: self.pick(EXPERIMENTS[name]) for name in names}
        self.note(f"  {changes}")
        for name, value in changes.items():
            session.change(**{name: value})
        session.step(self.pick([3, 20, 60]))
        if self.random.random() < 0.5:
            self.check()
            self.explore_panel()

    def pretrained(self):
        """On few images, so that the features are ready before the next change of data."""
        self.window.documents.use_data(
            load_dataset("fashion", per_class=3, val_size=9, test_size=9)
        )
        self.window.session.settle()
        if self.random.random() < 0.7:
            tiny_network.install()
        self.window.session.change(features="resnet18")
        self.window.session.settle()

    def race(self):
        session, name = self.window.session, self.pick(list(EXPERIMENTS))
        values = list(dict.fromkeys(EXPERIMENTS[name]))
        self.note(f"  {name}")
        session.race(name, values)
        session.step(self.pick([3, 20, 60]))
        if self.random.random() < 0.3:
            session.delete(self.pick(session.moment.branches).number)

    def explore_panel(self):
        """Stay with one panel for a while, as its deeper states take several actions to reach."""
        key = self.pick(list(PANELS))
        self.note(f"  {key}")
        self.window.stage.toggle_enlarged(key)
        habits = [self.point, self.point, self.panel_key, self.option, self.drive, self.wait]
        habits += [lambda: self.hands.use_control_in(self._panel())] * 2
        for _ in range(10):
            if not QApplication.activeModalWidget():
                self._try(self.pick(habits))

    def export(self):
        name = self.pick(["save", "save", "open", "picture", "table", "curve", "weights", "script"])
        rare = ["animation", "save_scene", "sweep", "examples", "corrections", "import", "copy"]
        self.note(f"  {name}")
        self.window.menus.actions[self.pick([name] * 12 + rare)].trigger()

    def point(self):
        self.hands.point_in(self._panel())

    def scrub(self):
        self.hands.point_in(self.window.timeline.track)

    def panel_key(self):
        self.hands.press(self.pick(PANEL_KEYS.split()))

    def control(self):
        self.hands.use_control_in(self.pick([self.window, self.window.sidebar, self._panel()]))

    def option(self):
        """As a lesson or a saved file may set it, which reaches values that no control offers."""
        panel = self._panel()
        fields = panel.options.model_json_schema()["properties"]
        name = self.pick([*fields, None])
        field = fields.get(name, {})
        ends = [field[end] for end in ("minimum", "maximum") if end in field]
        values = field.get("enum") or ([True, False] if field.get("type") == "boolean" else ends)
        if values:
            value = self.pick([*values, field.get("default", values[0])])
            self.note(f"  {panel.id}.{name} = {value}")
            with suppress(ValueError):
                panel.options.model_validate(dict(panel.options) | {name: value})
                self.window.session.post(lambda: panel.set_options(**{name: value}))

    def show_panel(self):
        key, stage = self.pick(list(PANELS)), self.window.stage
        self.note(f"  {key}")
        self.pick([stage.toggle_enlarged, stage.set_shown, stage.set_shown])(key)

    def menu(self):
        bar = [submenu_of(action) for action in self.window.menuBar().actions()]
        self.hands.choose_from(self.pick([self._panel().menu, self.pick(bar)]))

    def change_data(self):
        source = self.pick([self.pick(BUNDLED), self.pick(self.sources)])
        self.note(f"  {source}")
        if source in BUNDLED:
            self.window.documents.use_builtin(source)
        else:
            self.window.documents.use_data(load_dataset(source))

    def lesson(self):
        key = self.pick(list(headings()))
        self.note(f"  {key}")
        self.window.player.open(key)
        for _ in range(self.pick([0, 1, 3, 8, 15])):
            self.hands.press("PgDown")

    def drop(self):
        path = self.pick([*self.sources, *self._files(), self.sources[0] / "class 0" / "0.png"])
        self.note(f"  {path.name}")
        content = QMimeData()
        content.setUrls([QUrl.fromLocalFile(path)])
        self.window.session.attempt(lambda: self.window.files.take(content))

    def resize(self):
        self.window.resize(self.random.randint(700, 1920), self.random.randint(450, 1080))

    def cancel(self):
        self.window.audience.notices.cancel.click()
        # A sweep or a search has a Stop button of its own.
        for job in self.window.stage.findChildren(JobBar):
            if job.busy:
                job.button.click()

    def wait(self):
        until = time.perf_counter() + self.pick([0.02, 0.05, 0.15])
        while time.perf_counter() < until:
            QApplication.processEvents()
            time.sleep(0.002)

    def check(self):
        session, deadline = self.window.session, time.perf_counter() + 60
        while True:
            session.pause()
            try:
                session.settle(timeout=0.5)
                break
            except TimeoutError:
                assert time.perf_counter() < deadline, "Cancel does not end the work."
                self.cancel()
        assert_panels_agree(self.window)
        self.checks += 1

    def edit_data(self):
        session = self.window.session
        data = session.moment.data
        if data.is_images and not data.raw:
            self.window.documents.use_builtin(self.pick(["blobs", "xor"]))
            return
        row, values = self.random.randrange(len(data.train)), self.pick(data.train.x)
        edits = [lambda: move_example(data, row, values), lambda: add_example(data, values, 0)]
        edits += [lambda: remove_example(data, row)]
        self.window.session.attempt(lambda: session.edit_data(self.pick(edits)()))
        self.hands.press(self.pick(["Right", "E", "Ctrl+Z", "Space"]))

    def work_in_lesson(self):
        """Train past the end of a scene, which a lesson never does by itself, and then leave."""
        player, session = self.window.player, self.window.session
        player.animates = False
        player.open(self.pick(["margin", "momentum", "descent"]), self.pick([0, 1]))
        self.check()
        player.animates = True
        before = session.moment.branch.length
        session.seek(before)
        session.step(3)
        self.check()
        if session.moment.branch.length > before:
            self.ledger.note(session.moment)
        self.hands.press(self.pick(["PgUp", "PgDown", "Shift+R", "Shift+L", "W"]))

    def task(self):
        """Try a task on its panels, ask for help and, in the editor, record a solution."""
        window = self.window
        opened = open_lesson(self.pick(list(headings())))
        numbers = [number for number, scene in enumerate(opened.lesson.scene) if scene.task]
        window.player.play(opened, self.pick(numbers))
        habits = [self.wait, self.point, self.panel_key, self.drive, self.undo, self.type_answer]
        habits += [lambda: self.hands.press("Shift+H")] * 4 + [self.record_solution]
        for _ in range(10):
            if not QApplication.activeModalWidget():
                self._try(self.pick(habits))

    def type_answer(self):
        for key in ("F6", "Down", self.pick("0123"), "Return"):
            self.hands.press(key)

    def record_solution(self):
        editor = self.window.editor
        if editor and editor.isVisible() and "task" in editor.sections:
            editor.sections["task"].record.click()

    def paint(self):
        stage = self.window.stage
        if "paint" not in stage.shown:
            stage.toggle_enlarged("paint")
        self.wait()
        for _ in range(4):
            if "paint" in stage.shown and not QApplication.activeModalWidget():
                panel = stage.panels["paint"]
                easel = self.pick([panel.image, panel.template])
                if easel.isVisible():
                    self.hands.scribble(easel)
                self.pick([self.look, self.undo, self.drive, self.check])()

    def sweep(self):
        key, stage = self.pick(["sweep", "search"]), self.window.stage
        stage.set_shown(key)
        self.wait()
        if key in stage.shown and stage.panels[key].job.button.isVisible():
            stage.panels[key].job.button.click()
            self.wait()

    def save(self):
        self.hands.press("Ctrl+S")

    def restore(self):
        """Also a backup that a window has open, which no menu offers but Open can reach."""
        if paths := [each.path for each in all_backups()] + sorted(self.folder.glob("*.lens")):
            self.window.documents.open(self.pick(paths))
        if self.random.random() < 0.3 and not self.window.presenter.covers_controls:
            self.window.dialogs.unsaved()

    def other_window(self):
        self.window, self.other = self.other or self._launch(self.pick(BUNDLED)), self.window

    def reopen(self):
        try:
            self._close(self.window)
        finally:
            self.window.deleteLater()
            self.window = self._launch(self.pick(BUNDLED))
        if self.random.random() < 0.5:
            self.window.audience.notices.act()

    def quit(self):
        other, self.other = self.other, None
        if other:
            self._close(other)
        self._close(self.window)
        assert_no_thread_is_left()
        assert (lost := self.ledger.lost()) == [], f"Lost, as (action, step): {lost}"

    def answer(self):
        dialog = QApplication.activeModalWidget()
        if self.random.random() < 0.15:
            dialog.close()
        elif isinstance(dialog, QFileDialog):
            saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
            new = self.folder / f"file {self.random.randrange(4)}.{dialog.defaultSuffix()}"
            path = new if saving else self.pick(self._files() or self.sources[-1:])
            self.note(f"  {dialog.windowTitle()}: {path.name}")
            if saving:
                self.ledger.may_replace(path)
            dialog.fileSelected.emit(str(path))
            dialog.reject()
        elif boxes := dialog.findChildren(
            QSpinBox, options=Qt.FindChildOption.FindDirectChildrenOnly
        ):
            for box in boxes:
                box.setValue(self.pick([0, 2, 3]))
            self.note(f"  {dialog.windowTitle()}: {[box.value() for box in boxes]}")
            QTest.keyClick(dialog, Qt.Key.Key_Return)
        else:
            self.pick([self.wait, lambda: self.hands.use_control_in(dialog)])()
            if self.random.random() < 0.3:
                self.hands.press("Return")

    def _try(self, habit):
        try:
            habit()
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if not (QApplication.activeModalWidget() or self.window.isActiveWindow()):
                self.window.activateWindow()
                QApplication.processEvents()
        except Exception as error:
            self.overseer.exception(error)

    def _end_detour(self):
        """Let the return finish first, since `check` cancels work that takes half a second."""
        session, deadline = self.window.session, time.perf_counter() + 60
        self.window.menus.actions["end_detour"].trigger()
        while not session.caught_up:
            assert time.perf_counter() < deadline, "The return does not finish."
            QApplication.processEvents()
            time.sleep(0.002)
        self.check()

    def _some_weights(self):
        shape = self.window.session.moment.params.shape
        return np.random.default_rng(self.random.randrange(2**32)).normal(0, 0.01, shape)

    def _launch(self, data):
        window = open_window(data, remembers=True)
        self.ledger.watch(window)
        return window

    def _close(self, window):
        self._is_closing = True
        window.close()
        self._is_closing = False

    def _files(self):
        return sorted(
            p
            for p in self.folder.glob("file *")
            if p.suffix in (".lens", ".lesson", ".png", ".pdf")
        )

    def _panel(self):
        return self.window.stage.panels[self.pick(self.window.stage.shown)]

    def _close_popup(self):
        if popup := QApplication.activePopupWidget():
            popup.close()
        # A last Save may have been refused, as the other window had changed the file.
        if self._is_closing and isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            if "changed by another window" not in box.text():
                self.overseer.fault(box.text())
            box.button(QMessageBox.StandardButton.Discard).click()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep-going", action="store_true", help="report every distinct fault")
    arguments, start = parser.parse_args(), time.perf_counter()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(LINEARLENS_HOME=f"{folder}/home", LINEARLENS_CACHE=f"{folder}/cache")
        user = RandomUser(arguments.seed, Path(folder))
        faults = user.act(arguments.actions, arguments.keep_going)
    print(*faults, sep="\n\n")
    print(f"{len(faults)} faults, {user.checks} checks, {time.perf_counter() - start:.0f} seconds")
    print(f"{len(user.ledger.trained)} trained states and experiments were looked for on disk")
    print(f"{len(user.ledger.stood)} edits that stood for two seconds were looked for too")
    lessons = user.ledger.lessons
    print(f"So were {len(lessons.words)} texts in the editor and {len(lessons.strokes)} strokes")
    print(f"{user.while_busy} of the actions came while the worker or a task was busy")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
