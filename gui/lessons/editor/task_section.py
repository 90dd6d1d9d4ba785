"""The editor's boxes for a scene's task."""

from linearlens.engine.settings import SIMPLE_SETTINGS
from linearlens.gui.lessons.editor.author import Author
from linearlens.gui.lessons.editor.boxes import TickBox
from linearlens.gui.lessons.editor.form import Box, Section
from linearlens.gui.lessons.editor.scenes import Scenes
from linearlens.gui.lessons.editor.sections import SLIDES
from linearlens.gui.lessons.editor.task_words import LISTS
from linearlens.gui.lessons.model import Scene
from linearlens.gui.lessons.task.limits import ACTS, LOOKS, title_of
from linearlens.gui.panels import panel_class
from linearlens.gui.widgets.controls import button, label
from linearlens.gui.widgets.layouts import extend, holding, vbox

PLACEHOLDERS = {"goal": "A condition, such as loss < 0.2", "hint": "A hint"}
TITLES = {"goal": "Condition", "hint": "Hint"}


class TaskSection(Section):
    """The form for a scene's task.

    Only the first box shows until it has text. Each list then offers one empty box at its end.
    """

    def __init__(self, author: Author, scenes: Scenes) -> None:
        super().__init__(author, "task", "Task, if the student is to act")
        scene = author.current.lesson.scene[author.place.scene]
        tip = "What the student may change. Any other change that could move the goal is refused."
        allowed = TickBox("May change", tip, _changeables(scene), self.texts["may_change"])
        tip = "Solve the task on the panels, and then press this. Students can play it back."
        self.record = button("Record the solution", tip, lambda: self._record(scenes))
        self.rows.addWidget(self.text_box("text", "Task", "What to do, in a sentence"))
        column = vbox(label("Goal: all must hold", "small"))
        column.setSpacing(2)
        extend(column, *self._list("goal"), label("The student may change", "small"))
        extend(column, self.hold("may_change", allowed), label("Help, in turn", "small"))
        extend(column, *self._list("hint"))
        extend(column, self.text_box("solution", "Solution", "The worked solution, in words"))
        extend(column, self.record, label("Once it is solved", "small"))
        extend(column, self.text_box("success", "Once it is solved", "What it has shown"))
        self._details = holding(column)
        self.rows.addWidget(self._details)
        for box in self.boxes.values():
            box.edited.connect(self._unfold)
        self._unfold()

    def _list(self, kind: str) -> list[Box]:
        return [
            self.text_box(f"{index}.{kind}", f"{TITLES[kind]} {index + 1}", PLACEHOLDERS[kind])
            for index in range(LISTS[kind][1])
        ]

    def _unfold(self) -> None:
        typed = [name for name, box in self.boxes.items() if box.value and name != "may_change"]
        self._details.setVisible(bool(typed))
        for kind, (_, count) in LISTS.items():
            used = [index for index in range(count) if f"{index}.{kind}" in typed]
            for index in range(count):
                self.boxes[f"{index}.{kind}"].setVisible(index <= max(used, default=-1) + 1)

    def _record(self, scenes: Scenes) -> None:
        self.send_pending()
        self._author.attempt(scenes.record_solution)


def _changeables(scene: Scene) -> dict[str, str]:
    options = [
        f"{panel}.{option}"
        for panel in scene.layout_at(0).panels
        if panel not in (*SLIDES, "page")
        for option in panel_class(panel).options_model.model_fields
        if option not in LOOKS.get(panel, ())
    ]
    names = (*ACTS, *SIMPLE_SETTINGS, *options)
    titles = {name: title_of(name).removeprefix("the ") for name in names}
    return {name: title[0].upper() + title[1:] for name, title in titles.items()}
