"""What a lesson file holds. docs/lessons.md describes each field."""

from typing import Annotated, Any, Self, TypeAlias

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

from linearlens.engine.common.errors import LensError
from linearlens.engine.data import LoadOptions, limits
from linearlens.engine.settings import SIMPLE_SETTINGS, Settings
from linearlens.engine.timeline.branch import checked_name
from linearlens.engine.timeline.history import MOST_PINS, MOST_RACERS
from linearlens.gui.lessons.task.goals import Condition, parse_condition
from linearlens.gui.lessons.task.limits import check_changeable
from linearlens.gui.panels import PANELS
from linearlens.gui.plots.strokes import Strokes, check_amount
from linearlens.gui.session.selection import Selection
from linearlens.gui.stage.layout import Layout, Node, check_panels, key_of
from linearlens.gui.stage.view import PanelChoices, View

MOST_STEPS = 1_000_000
MOST_EPOCHS = 10_000
MOST_CHARACTERS = 2000
MOST_CHOICES = 4
MOST_CONDITIONS = 4
MOST_HINTS = 6
MOST_REVEALS = 1000
MOST_SCENES = 5000

# A lesson's ink, by `Scene.ink_key`.
LessonInk: TypeAlias = dict[str, Strokes]


def _some_of(model: type[BaseModel]) -> AfterValidator:
    """A validator for a dict that gives any subset of a model's fields."""

    def check(values: dict[str, Any]) -> dict[str, Any]:
        checked = model.model_validate(values)
        return {name: getattr(checked, name) for name in values}

    return AfterValidator(check)


def _check_control(name: str) -> str:
    if name not in SIMPLE_SETTINGS:
        raise ValueError(f"there is no control {name!r}")
    return name


def _check_condition(text: str) -> str:
    parse_condition(text)
    return text


def _check_topic(key: str) -> str:
    from linearlens.engine.coursework.topics import topic_named

    topic_named(key)
    return key


def _check_row(row: list[Node]) -> list[Node]:
    check_panels(row)
    return row


def racer_changes_in(race: dict[str, list[Any]]) -> list[dict[str, Any]]:
    """Each racer's settings: the first value of every list, then the second, and so on."""
    lists = {name: values for name, values in race.items() if name != "name"}
    return [dict(zip(lists, values, strict=True)) for values in zip(*lists.values(), strict=True)]


def _check_race(race: dict[str, list[Any]]) -> dict[str, list[Any]]:
    counts = {len(values) for values in race.values()}
    if race and not (len(counts) == 1 and 2 <= len(racer_changes_in(race)) <= MOST_RACERS):
        raise ValueError(f"a race lists 2 to {MOST_RACERS} values of a setting, as many for each")
    for changes in racer_changes_in(race):
        Settings.model_validate(changes)
    for name in race.get("name", ()):
        checked_name(name)
    return race


Race = Annotated[dict[str, list[Any]], AfterValidator(_check_race)]
Text = Annotated[str, Field(max_length=MOST_CHARACTERS)]
SomeSettings = Annotated[dict[str, Any], _some_of(Settings)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Training(_Part):
    settings: SomeSettings = {}
    steps: int = Field(default=0, ge=-MOST_STEPS, le=MOST_STEPS)
    epochs: int = Field(default=0, ge=0, le=MOST_EPOCHS)


class Page(Training):
    """What one press of Page Down shows: a scene as it opens, or one of its reveals.

    Text, panels and controls that a page does not set carry over from the page before.
    """

    caption: Text | None = None
    formula: Text | None = None
    notes: Text | None = None
    explanation: Text | None = None
    choices: list[Text] = Field(default=[], max_length=MOST_CHOICES)
    answer: PositiveInt | None = None
    reasons: list[Text] = []
    panels: Annotated[list[Node], AfterValidator(_check_row)] | None = None
    widths: list[Annotated[float, Field(gt=0)]] | None = None
    shares: dict[str, list[float]] | None = None
    hidden: list[str] | None = None
    controls: list[Annotated[str, AfterValidator(_check_control)]] | None = None
    options: PanelChoices = {}
    select: Annotated[dict[str, Any], _some_of(Selection)] = {}
    run: str | None = None
    pin: bool = False
    reset: bool = False
    edit: list[tuple[NonNegativeInt, NonNegativeInt, float]] = []
    race: Race = {}
    seconds: float | None = Field(default=None, ge=0, le=600)
    # Invalid text that the author has typed and not yet fixed, by the editor's section and box.
    unfinished: dict[str, dict[str, str]] = {}

    @model_validator(mode="after")
    def _answer_is_a_choice(self) -> Self:
        if (self.answer or 0) > len(self.choices) or (self.choices and not self.answer):
            raise ValueError("`answer` must be the number, from 1, of one of the `choices`")
        if self.reasons and len(self.reasons) != len(self.choices):
            raise ValueError("`reasons` must have one for each of the `choices`")
        return self


class Solution(Training):
    """A task's worked solution: its text, and the changes that it makes to the fresh scene."""

    text: Text = ""
    options: PanelChoices = {}
    select: Annotated[dict[str, Any], _some_of(Selection)] = {}
    edit: list[tuple[NonNegativeInt, NonNegativeInt, float]] = []

    def as_page(self) -> Page:
        return Page(**{name: value for name, value in self if name != "text"})


class Task(_Part):
    """Something for the student to do on the scene's panels. All of the `goal` must hold."""

    text: Text
    goal: list[Annotated[Text, AfterValidator(_check_condition)]] = Field(
        min_length=1, max_length=MOST_CONDITIONS
    )
    may_change: list[Annotated[str, AfterValidator(check_changeable)]] | None = None
    hints: list[Text] = Field(default=[], max_length=MOST_HINTS)
    solution: Solution | None = None
    # What the student reads once the goal is met.
    success: Text = ""

    @property
    def conditions(self) -> list[Condition]:
        return [parse_condition(text) for text in self.goal]

    @property
    def names(self) -> list[str]:
        """The live numbers that the goal reads."""
        return [name for condition in self.conditions for name in condition.names]

    @property
    def panels(self) -> list[str]:
        """The panels whose figures the goal reads."""
        return sorted({name.partition(".")[0] for name in self.names if "." in name})

    @property
    def texts(self) -> list[str]:
        return [self.text, *self.hints, self.solution.text if self.solution else "", self.success]


class Larger(_Part):
    """A larger dataset that a scene can use instead, with the settings that it needs."""

    data: str
    settings: SomeSettings = {}
    load: LoadOptions | None = None


class Scene(Page):
    title: Text
    # Stays the same when the scene is edited or moved. If missing, it is generated on loading.
    id: str = Field(default="", pattern=r"^[\w-]{0,64}$")
    # The title of the lesson or the name of the PDF that it was included from.
    section: Text = ""
    # A skipped scene stays in the file and the editor, but is not played, printed or handed out.
    skip: bool = False
    data: str = "fashion"
    load: LoadOptions = LoadOptions()
    # Whether to show the run's loss and accuracy. With None, a presentation shows them on hover.
    status: bool | None = None
    larger: Larger | None = None
    compare: list[Training] = Field(default=[], max_length=MOST_PINS)
    reveal: list[Page] = Field(default=[], max_length=MOST_REVEALS)
    task: Task | None = None
    practice: list[Annotated[str, AfterValidator(_check_topic)]] = []

    @model_validator(mode="after")
    def _has_panels(self) -> Self:
        if self.panels is None:
            raise ValueError("a scene needs `panels`")
        for index, page in enumerate(self.pages):
            if strays := set(page.hidden or []) - set(self.layout_at(index).panels):
                raise ValueError(f"`hidden` names {min(strays)!r}, which is not in `panels`")
        return self

    @model_validator(mode="after")
    def _suits_its_task(self) -> Self:
        if self.task is None:
            return self
        if self.reveal or self.seconds:
            raise ValueError("a scene with a task has no reveals, and its training is not played")
        if missing := set(self.task.panels) - set(self.layout_at(0).panels):
            raise ValueError(f"the task's goal reads the panel {min(missing)!r}, which is not here")
        solved_on = self.task.solution.options if self.task.solution else {}
        for panel in solved_on:
            if panel not in self.layout_at(0).panels or not PANELS[panel].in_menus:
                raise ValueError(f"the solution sets {panel!r}, which the student cannot act on")
        return self

    @property
    def changeable(self) -> list[str]:
        """What the student may change in the task. By default, the controls and the steps."""
        given = self.task.may_change if self.task else None
        return [*(self.controls or []), "steps"] if given is None else given

    @property
    def pages(self) -> list[Page]:
        return [self, *self.reveal]

    @property
    def has_mistake(self) -> bool:
        return any(page.unfinished for page in self.pages)

    def ink_key(self, larger: bool) -> str:
        """The key of this scene's ink. Ink that was drawn on the larger dataset is kept apart."""
        return f"{self.id} larger" if larger else self.id

    def latest(self, field: str, page: int) -> Any:
        """The value of `field` at this page, which carries over from the last page that set it."""
        given = (getattr(each, field) for each in reversed(self.pages[: page + 1]))
        return next((value for value in given if value is not None), None)

    def layout_at(self, page: int) -> Layout:
        row = self.latest("panels", page)
        widths = {key_of(row): self.latest("widths", page) or []}
        return Layout(tree=[row], shares=(self.latest("shares", page) or {}) | widths)

    def pages_making_run(self, page: int) -> list[Page]:
        """The pages that build this page's run, starting at the last one to load a saved `run`."""
        first = max(index for index in range(page + 1) if not index or self.pages[index].run)
        return self.pages[first : page + 1]

    def view_at(self, page: int) -> View:
        options: dict[str, dict[str, Any]] = {}
        selection: dict[str, Any] = {}
        for each in self.pages[: page + 1]:
            selection |= each.select
            for panel, values in each.options.items():
                options[panel] = options.get(panel, {}) | values
        return View(layout=self.layout_at(page), options=options, selection=Selection(**selection))


class Lesson(_Part):
    """A sequence of scenes. Any `include` has already been replaced by its scenes."""

    title: Text
    summary: Text = ""
    scene: list[Scene] = Field(min_length=1)

    @property
    def played(self) -> list[int]:
        """The numbers of the scenes that are not skipped."""
        return [number for number, scene in enumerate(self.scene) if not scene.skip]

    def in_order(self, with_tasks: bool) -> list[int]:
        """The scenes that Page Down visits. Tasks are never left out if there is nothing else."""
        played = self.played
        return [n for n in played if with_tasks or self.scene[n].task is None] or played

    def played_from(self, number: int) -> int:
        """The first scene from `number` on that is not skipped, or else the last one played."""
        return next((other for other in self.played if other >= number), self.played[-1])

    def find_again(self, scene_id: str, number: int, page: int) -> tuple[int, int]:
        """The scene and page to go back to, in a lesson that may have been rearranged.

        The scene is found by its ID. If it is gone or skipped, the next one that is played will do.
        """
        found = (other for other, scene in enumerate(self.scene) if scene.id == scene_id)
        number = self.played_from(next(found, number))
        scene = self.scene[number]
        return number, min(page, len(scene.reveal)) if scene.id == scene_id else 0

    def page_beside(
        self, number: int, page: int, direction: int, with_tasks: bool = True
    ) -> tuple[int, int] | None:
        """The scene and page that are played next, or previously if `direction` is -1."""
        if 0 <= page + direction <= len(self.scene[number].reveal):
            return number, page + direction
        ahead = [other for other in self.in_order(with_tasks) if (other - number) * direction > 0]
        if not ahead:
            return None
        return (ahead[0], 0) if direction > 0 else (ahead[-1], len(self.scene[ahead[-1]].reveal))

    def number_of(self, scene: Scene) -> int:
        """A scene's index, found by its ID."""
        return [each.id for each in self.scene].index(scene.id)

    def check_length(self) -> None:
        limits.check(len(self.scene), MOST_SCENES, "scenes in a lesson")
        if not self.played:
            raise LensError("A lesson needs a scene that is not skipped.")


def ink_of(lesson: Lesson, ink: LessonInk) -> LessonInk:
    """Only the entries of `ink` that belong to this lesson's scenes."""
    keys = (scene.ink_key(larger) for scene in lesson.scene for larger in (False, True))
    return {key: ink[key] for key in keys if ink.get(key)}


def with_ink(ink: LessonInk, changes: LessonInk) -> LessonInk:
    """The ink with some scenes' strokes replaced. Raises if it is too much to save."""
    changed = ink | changes
    check_amount(stroke for strokes in changed.values() for stroke in strokes)
    return changed
