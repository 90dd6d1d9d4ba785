"""The editor's form for one scene or reveal. The lesson on show updates as the author types."""

from collections.abc import Callable
from functools import partial
from string import ascii_uppercase
from typing import TypeAlias, get_args

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QBoxLayout, QMenu, QRadioButton, QWidget

from linearlens.engine.common.errors import LensError
from linearlens.engine.coursework.topics import TOPICS
from linearlens.engine.settings import SIMPLE_SETTINGS, Settings
from linearlens.gui.lessons.editor.author import Author
from linearlens.gui.lessons.editor.boxes import ChoiceBox, PictureBox, TextBox, TickBox
from linearlens.gui.lessons.editor.scenes import Scenes
from linearlens.gui.lessons.editor.sections import (
    SLIDES,
    Texts,
    entries_in,
    list_of,
    only_adds,
    slide_section,
    texts_of,
    with_entries,
    written,
)
from linearlens.gui.lessons.model import MOST_CHOICES
from linearlens.gui.panels import PANELS
from linearlens.gui.panels.pipeline import EXAMPLE
from linearlens.gui.panels.shared.slide import MOST_ITEMS
from linearlens.gui.session.selection import Phase
from linearlens.gui.theme.look import TEXT_COLOURS, look_of
from linearlens.gui.widgets.actions import add_item
from linearlens.gui.widgets.controls import IconButton, button, explain, label
from linearlens.gui.widgets.layouts import Stretch, extend, hbox, remove, vbox

Box: TypeAlias = TextBox | ChoiceBox | TickBox | PictureBox
AskPicture: TypeAlias = Callable[[Callable[[str], None]], object]

# Typing is sent to the draft after a pause this long, so that a half-written formula is not
# typeset.
PAUSE_MS = 400
HINTS = {
    "title": "The scene's heading",
    "caption": "One sentence. {loss} is a live number",
    "formula": r"Such as $L = \sum_i L_i$",
    "explanation": "For a student who is alone. It is never presented",
    "notes": "For your own display",
    "above": "Above the title",
    "below": "Under the title",
    "label": "Under the picture",
    "credit": "Whose picture it is",
    "note": "A note",
    "feed": "An input from above",
    "row": "The heading of a new row",
    "reason": "Why, in one sentence",
}
CHOICES = {
    "numbered": {"False": "Bullets", "True": "Numbers"},
    "colour": {name: f"Colour: {name}" for name in TEXT_COLOURS},
    "phase": {"": "Never lit"} | {name: f"Lit for the {name}" for name in get_args(Phase)},
}
PICTURES = {
    "file": {"cat": "The cat"},
    "picture": {"": "None", "cat": "The cat", EXAMPLE: "The example"},
}


class Section(QWidget):
    """A group of boxes that are checked together, with space under them to say what is wrong."""

    def __init__(self, author: Author, key: str, title: str) -> None:
        super().__init__()
        self._author = author
        self._place = author.place
        self.key = key
        draft = author.current
        scene = draft.lesson.scene[self._place.scene]
        self.texts = dict(texts_of(scene, self._place.page, key))
        self.boxes: dict[str, Box] = {}
        # Whether the last key only removed words, as a held Backspace does.
        self._is_deleting = False
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self.send)
        self.problem = label(kind="error", wrap=True)
        self.rows = vbox()
        vbox(label(title, "small"), self.rows, self.problem, on=self).setSpacing(2)
        is_faulty = key in scene.pages[self._place.page].unfinished
        self._tell(written(draft, self._place, key, self.texts)[1] if is_faulty else "")
        author.typing_wanted.connect(self.send_pending)

    def hold(self, name: str, box: Box) -> Box:
        """Register a box as the editor of the text called `name`, and return it."""
        self.boxes[name] = box
        if isinstance(box, TextBox):
            box.refused.connect(self._tell)
        box.edited.connect(lambda: self.change(name, box.value, isinstance(box, TextBox)))
        return box

    def text_box(self, name: str, title: str, hint: str) -> Box:
        return self.hold(name, TextBox(title, hint, self.texts.get(name, "")))

    def change(self, name: str, value: str, is_typed: bool = False) -> None:
        if value != self.texts.get(name, ""):
            is_deletion = not only_adds(self.texts, {**self.texts, name: value})
            if is_deletion and not self._is_deleting:
                # Send the text before the deletion, so that undo can bring it back.
                self.send_pending()
            self._is_deleting = is_deletion and only_adds({name: value}, self.texts)
            self.texts[name] = value
            self._pause.start() if is_typed else self.send()

    def send_pending(self) -> None:
        if self._pause.isActive():
            self.send()

    def send(self) -> None:
        self._pause.stop()
        try:
            self._tell(self._author.type_in(self._place, self.key, dict(self.texts)))
        except LensError as refusal:
            self._author.refuse(refusal)

    def _tell(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))


class QuestionSection(Section):
    """The boxes for a question. Each choice's box appears once the one before it has text."""

    def __init__(self, author: Author) -> None:
        super().__init__(author, "question", "Choices, if the caption asks. Mark the right one")
        self.marks: list[QRadioButton] = []
        for index, letter in enumerate(ascii_uppercase[:MOST_CHOICES]):
            mark = QRadioButton(letter, self)
            explain(mark, f"{letter} is right", "Mark this as the right answer.")
            mark.setChecked(self.texts.get("answer") == str(index + 1))
            mark.clicked.connect(lambda _=False, n=index + 1: self.change("answer", str(n)))
            self.marks.append(mark)
            choice = self.text_box(f"{index}.choice", f"Choice {letter}", "A choice")
            choice.edited.connect(self._unfold)
            reason = self.text_box(f"{index}.reason", f"Reason {letter}", HINTS["reason"])
            self.rows.addLayout(hbox(vbox(mark, Stretch()), Stretch(vbox(choice, reason))))
        self._unfold()

    def _unfold(self) -> None:
        used = [int(name.partition(".")[0]) for name, box in self.boxes.items() if box.value]
        for index, mark in enumerate(self.marks):
            is_offered = index <= max(used, default=-1) + 1
            mark.setVisible(is_offered)
            self.boxes[f"{index}.choice"].setVisible(is_offered)
            self.boxes[f"{index}.reason"].setVisible(index in used)


class SlideSection(Section):
    """The boxes for a slide. Enter adds an entry, and an entry's menu has its other commands."""

    def __init__(self, author: Author, scenes: Scenes, slide: str, ask: AskPicture) -> None:
        super().__init__(author, slide_section(slide), f"{PANELS[slide].title} slide")
        self._ask = ask
        self._listed = list_of(slide)
        self._in_turn = partial(scenes.reveal_in_turn, slide)
        self._form = QWidget()
        self.rows.addWidget(self._form)
        self._fill()

    def _fill(self) -> None:
        remove(self._form)
        self._form = QWidget()
        self.boxes = {}
        self.rows.addWidget(self._form)
        column = vbox(on=self._form)
        column.setSpacing(2)
        for index, entry in enumerate(entries_in(self.texts) if self._listed else []):
            self._add_entry(column, index, entry)
        options = [self._box(name, name) for name in self.texts if "." not in name]
        if self._listed:
            count = len(entries_in(self.texts))
            add = button("Add a line", "Or press Enter.", partial(self._insert, count))
            reveal = button("Reveal in turn", "Add a reveal for each line.", self._reveal)
            extend(column, hbox(*options), hbox(add, reveal))
        else:
            extend(column, *options)
        self._form.show()

    def _add_entry(self, column: QBoxLayout, index: int, entry: Texts) -> None:
        assert self._listed is not None
        text = self._box(f"{index}.text", "text")
        menu = QMenu(self._form)
        assert isinstance(text, TextBox)
        text.entered.connect(partial(self._insert, index + 1))
        column.addLayout(
            hbox(Stretch(text), IconButton("more", "More", "More for this line.", menu))
        )
        for name in self._listed[1][1:]:
            box = self._box(f"{index}.{name}", name)
            column.addLayout(indented := hbox(box))
            indented.setContentsMargins(look_of(self).px(18), 0, 0, 0)
            box.setVisible(entry.get(name, "") not in ("", "muted"))
            add_item(menu, f"{name.capitalize()}…", partial(_offer, box))
        menu.addSeparator()
        add_item(menu, "Move up", partial(self._move, index, max(0, index - 1)))
        add_item(menu, "Move down", partial(self._move, index, index + 1))
        add_item(menu, "Delete", partial(self._move, index, None))

    def _box(self, name: str, kind: str) -> Box:
        value = self.texts.get(name, "")
        title = kind.capitalize()
        if kind == "shown":
            counts = {str(n): f"Show {n}" for n in range(len(entries_in(self.texts)) + 1)}
            return self.hold(name, ChoiceBox(title, {"-1": "Show all"} | counts, value))
        if kind in CHOICES:
            return self.hold(name, ChoiceBox(title, CHOICES[kind], value))
        if kind in PICTURES:
            return self.hold(name, PictureBox(value, PICTURES[kind], self._ask))
        return self.text_box(name, title, HINTS.get(kind, "Words, or a $formula$"))

    def _insert(self, index: int) -> None:
        entries = entries_in(self.texts)
        if len(entries) < MOST_ITEMS:
            self._rearrange([*entries[:index], {"text": ""}, *entries[index:]], index)

    def _move(self, index: int, to: int | None) -> None:
        entries = entries_in(self.texts)
        entry = entries.pop(index)
        if to is not None:
            entries.insert(to, entry)
        self._rearrange(entries or [{"text": ""}], index if to is None else to)

    def _rearrange(self, entries: list[Texts], focus: int) -> None:
        self.send_pending()
        self.texts = with_entries(self.texts, entries)
        self.send()
        self._fill()
        self.boxes[f"{min(focus, len(entries) - 1)}.text"].setFocus()

    def _reveal(self) -> None:
        self._author.attempt(self._in_turn)


def sections_for(author: Author, scenes: Scenes, ask: AskPicture) -> list[Section]:
    """The sections of the form for the page that the author is editing."""
    scene = author.current.lesson.scene[author.place.scene]
    page = author.place.page
    panels = scene.layout_at(page).panels

    def prose(key: str) -> Section:
        section = Section(author, key, key.capitalize())
        section.rows.addWidget(section.text_box("text", key.capitalize(), HINTS[key]))
        return section

    def names(key: str, title: str, tip: str, choices: dict[str, str]) -> Section:
        section = Section(author, key, title)
        box = TickBox(title, tip, choices, section.texts.get("text", ""))
        section.rows.addWidget(section.hold("text", box))
        return section

    settings = {name: Settings.model_fields[name].title or name for name in SIMPLE_SETTINGS}
    topics = {key: topic.title for key, topic in TOPICS.items()}
    titles = {key: PANELS[key].title for key in panels}
    sections = [
        prose("title"),
        *(SlideSection(author, scenes, key, ask) for key in panels if key in SLIDES),
        prose("caption"),
        prose("formula"),
        QuestionSection(author),
        prose("explanation"),
        prose("notes"),
        names("controls", "Controls", "Settings to offer under the caption.", settings),
        names("practice", "Practice", "Topics to offer at the lesson's end.", topics),
    ]
    if len(panels) > 1 or scene.latest("hidden", page):
        tip = "They keep their space, for a later reveal."
        sections.append(names("hidden", "Panels kept blank", tip, titles))
    return sections


def _offer(box: Box) -> None:
    box.show()
    box.setFocus()
