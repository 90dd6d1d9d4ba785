"""Adding, recording, moving, copying and deleting a draft's scenes and reveals."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from typing import NamedTuple

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, in_stages, portion
from linearlens.engine.run import Run
from linearlens.gui.lessons.assets import content_of, pages_in
from linearlens.gui.lessons.attempt import Attempt
from linearlens.gui.lessons.editor.author import Author, one_scene_lesson
from linearlens.gui.lessons.editor.draft import Place
from linearlens.gui.lessons.editor.recording import (
    RUN_FIELDS,
    VIEW_FIELDS,
    Fields,
    Recorder,
    view_fields,
    view_on,
)
from linearlens.gui.lessons.editor.sections import entries_in, slide_section, texts_of
from linearlens.gui.lessons.including import as_section
from linearlens.gui.lessons.library import FOLDER
from linearlens.gui.lessons.model import LessonInk, Scene, with_ink
from linearlens.gui.lessons.pdf_pages import with_heading
from linearlens.gui.lessons.player import Player
from linearlens.gui.lessons.reading import Opened, with_assets
from linearlens.gui.lessons.store import Store
from linearlens.gui.panels import PANELS
from linearlens.gui.plots.strokes import Strokes
from linearlens.gui.stage.layout import Layout, leaves
from linearlens.gui.stage.stage import Stage

# A scene and its ink. The key is True for ink that was drawn on the larger dataset.
InkedScene = tuple[Scene, Mapping[bool, Strokes]]


class Choice(NamedTuple):
    """Some scenes of a lesson, by their numbers."""

    source: Opened
    numbers: list[int]


class Scenes:
    """The editor's commands for scenes and reveals.

    Each acts on the scene or reveal that is being edited, or on the `selected` scenes if given any.
    """

    def __init__(self, author: Author, stage: Stage, player: Player, attempt: Attempt) -> None:
        self._attempt = attempt
        self._author = author
        self._stage = stage
        self._player = player
        self._copying = stage.session.runner()

    def save_view(self) -> None:
        """Add the view to the teacher's own lesson, or start one with it, and write its file."""
        author = self._author
        opened = self._player.opened

        def add(is_first: bool = False) -> None:
            # A file that was only opened may be someone else's, so ask where to save.
            self.add_view(lambda: author.save(ask=not author.current.owns_path), is_first)

        is_from_file = self._player.lesson and opened and opened.path.parent != FOLDER
        is_draft = author.is_on_show or (author.draft and author.draft.path == self._player.path)
        if opened and is_from_file and not is_draft:
            author.start(opened, add)
        elif author.draft is None:
            author.start(one_scene_lesson(Scene(title="", panels=["title"])), lambda: add(True))
        else:
            add()

    def add_view(self, then: Callable[[], object] | None = None, is_first: bool = False) -> None:
        """Add the current view and run as a scene, and call `then`.

        With `is_first`, it replaces the placeholder scene of a new lesson.
        """
        draft = self._author.current
        seen = self._view_changes(None)
        ink = {False: self._stage.ink}

        def add(fields: Fields) -> None:
            scenes = [] if is_first else draft.lesson.scene
            title = {"title": PANELS[next(leaves(seen["panels"]))].title}
            self._insert([(draft.checked(title | seen | fields), ink)], scenes)
            if is_first:
                draft.undos.clear()
            if then:
                then()

        self._record(lambda recorder, run, progress: recorder.scene(run, progress), add)

    def add_slide(self, key: str) -> None:
        scene = Scene(title=PANELS[key].title, panels=[key])
        self._insert([(scene, {})], self._author.current.lesson.scene)

    def include(self, choices: Sequence[Choice]) -> None:
        """Add copies of other lessons' scenes, with their files and ink, as one step of undo."""
        draft = self._author.current

        def work(progress: Progress) -> list[InkedScene]:
            stages = in_stages(choices, progress)
            return [new for each, stage in stages for new in _copies(each, draft.store, stage)]

        def add(copies: list[InkedScene]) -> None:
            if self._author.current is not draft:
                raise LensError("Nothing was added, as you had gone on to another lesson.")
            self._insert(copies, draft.lesson.scene)

        def done(copies: list[InkedScene]) -> None:
            self._author.attempt(partial(add, copies))

        self._copying.request(work, done, interrupt=False, title="Adding the scenes")

    def put_beside(self, key: str) -> None:
        """Add a slide or a panel at the left of those on show."""
        layout = view_on(self._stage).layout
        if key not in layout.panels:
            row = view_fields(view_on(self._stage), None)["panels"]
            self._stage.set_layout(Layout(tree=[[key, *row]], shares=layout.shares))
            self.retake()

    def record_reveal(self) -> None:
        """Add a reveal after this page, made of all that has changed since the page was shown."""
        scene = self._scene
        if scene.task:
            raise LensError("A scene with a task has no reveals. Record its solution instead.")
        (number, page) = self._author.place
        seen = self._view_changes(page)

        def add(fields: Fields) -> None:
            content = content_of(self._scene)
            content.setdefault("reveal", []).insert(page, seen | fields)
            self._replace(content, Place(number, page + 1))

        self._record(lambda recorder, run, p: recorder.reveal(run, scene, page, p), add)

    def record_solution(self) -> None:
        """Record all that has changed since the scene opened as its task's worked solution."""
        scene = self._scene
        if scene.task is None or scene.has_mistake:
            raise LensError("Give the task a goal first, and mend any mistake in its boxes.")
        if not self._attempt.is_met:
            reason = self._attempt.broken or "Solve the task on the panels first."
            raise LensError(f"Nothing was recorded, as the goal is not met. {reason}")
        seen = self._view_changes(0)
        acted_on = [key for key in scene.layout_at(0).panels if PANELS[key].in_menus]
        options = {key: values for key, values in seen["options"].items() if key in acted_on}

        def keep(fields: Fields) -> None:
            content = content_of(self._scene)
            task = content["task"]
            words = {"text": task.get("solution", {}).get("text", "")}
            task["solution"] = words | fields | {"options": options, "select": seen["select"]}
            self._replace(content, self._author.place)
            self._stage.session.notify("The solution is recorded, and the task starts again.")

        self._record(lambda recorder, run, progress: recorder.solution(run, scene, progress), keep)

    def retake(self) -> None:
        """Record the view and the run on show into this page, keeping its words."""
        scene = self._scene
        place = self._author.place
        page = place.page
        seen = self._view_changes(page - 1 if page else None)

        def work(recorder: Recorder, run: Run, progress: Progress) -> Fields:
            if recorder.is_as_written(run, scene, page, progress):
                old = pages_in(content_of(scene))[page]
                return {name: old[name] for name in RUN_FIELDS if name in old}
            if page:
                return recorder.reveal(run, scene, page - 1, progress)
            return recorder.scene(run, progress)

        def change(fields: Fields) -> None:
            content = content_of(self._scene)
            own = pages_in(content)[page]
            for name in (*RUN_FIELDS, *VIEW_FIELDS):
                own.pop(name, None)
            own |= seen | fields
            self._replace(content, place)

        self._record(work, change)

    def reveal_in_turn(self, slide: str) -> None:
        """Show a slide's first entry here, and add a reveal for each of the others."""
        scene = self._scene
        place = self._author.place
        count = len(entries_in(texts_of(scene, place.page, slide_section(slide))))
        content = content_of(scene)
        pages_in(content)[place.page].setdefault("options", {}).setdefault(slide, {})["shown"] = 1
        reveals = [{"options": {slide: {"shown": shown}}} for shown in range(2, count + 1)]
        content.setdefault("reveal", [])[place.page : place.page] = reveals
        self._replace(content, place)

    def copy(self) -> None:
        scene = self._scene
        (number, page) = self._author.place
        if not page:
            draft = self._author.current
            self._insert([(scene, _ink_on(scene, draft.ink))], draft.lesson.scene)
            return
        content = content_of(scene)
        content["reveal"].insert(page, deepcopy(content["reveal"][page - 1]))
        self._replace(content, Place(number, page + 1))

    def delete(self, selected: Sequence[int] = ()) -> None:
        draft = self._author.current
        (number, page) = self._author.place
        if page and not selected:
            content = content_of(self._scene)
            del content["reveal"][page - 1]
            self._replace(content, Place(number, page - 1))
            return
        numbers = set(selected or [number])
        scenes = [scene for index, scene in enumerate(draft.lesson.scene) if index not in numbers]
        if not scenes:
            raise LensError("A lesson needs a scene. Add another before deleting this one.")
        self._author.commit(draft.with_scenes(scenes), Place(min(*numbers, len(scenes) - 1)))

    def toggle_skip(self, selected: Sequence[int] = ()) -> None:
        """Skip the scenes or, if all are skipped already, play them again."""
        draft = self._author.current
        scenes = list(draft.lesson.scene)
        numbers = selected or [self._author.place.scene]
        skip = not all(scenes[number].skip for number in numbers)
        for number in numbers:
            scenes[number] = scenes[number].model_copy(update={"skip": skip})
        self._author.commit(draft.with_scenes(scenes), self._author.place)

    def move(self, by: int, selected: Sequence[int] = ()) -> None:
        """Move scenes or a reveal one place earlier if `by` is -1, or later if it is 1."""
        (number, page) = self._author.place
        numbers = selected or [number]
        if selected or not page:
            self.move_before(max(0, min(numbers) - 1) if by < 0 else max(numbers) + 2, numbers)
        elif 1 <= page + by <= len(self._scene.reveal):
            content = content_of(self._scene)
            content["reveal"].insert(page + by - 1, content["reveal"].pop(page - 1))
            self._replace(content, Place(number, page + by))

    def move_before(self, target: int, selected: Sequence[int]) -> None:
        draft = self._author.current
        scenes = draft.lesson.scene
        moving = set(selected)
        staying = [number for number in range(len(scenes)) if number not in moving]
        at = sum(number < target for number in staying)
        order = [*staying[:at], *selected, *staying[at:]]
        (number, page) = self._author.place
        lesson = draft.with_scenes([scenes[each] for each in order])
        self._author.commit(lesson, Place(order.index(number), page))

    @property
    def _scene(self) -> Scene:
        return self._author.current.lesson.scene[self._author.place.scene]

    def _view_changes(self, since: int | None) -> Fields:
        """The fields that lead from page `since` to the current view. With None, all of it."""
        before = None if since is None else self._scene.view_at(since)
        fields = view_fields(view_on(self._stage), before)
        opened = self._player.opened
        if opened:
            self._author.current.copy_assets(fields, opened.files)
        return fields

    def _insert(self, added: Sequence[InkedScene], scenes: list[Scene]) -> None:
        """Insert scenes after the one that is being edited, or else at the end."""
        author = self._author
        draft = author.current
        new = []
        new_ink: LessonInk = {}
        for scene, ink in added:
            new.append(scene.model_copy(update={"id": uuid.uuid4().hex[:12]}))
            new_ink |= {new[-1].ink_key(larger): strokes for larger, strokes in ink.items()}
        draft.ink = with_ink(draft.ink, new_ink)
        at = min(author.place.scene + 1, len(scenes)) if author.is_editing else len(scenes)
        author.commit(draft.with_scenes([*scenes[:at], *new, *scenes[at:]]), Place(at))

    def _replace(self, content: Fields, place: Place) -> None:
        """Replace a scene's content, dropping from `hidden` any panel that it no longer has."""
        panels: list[str] = []
        hidden: list[str] = []
        for page in pages_in(content):
            panels = list(leaves(page["panels"])) if page.get("panels") else panels
            hidden = page.get("hidden", hidden)
            if not set(hidden) <= set(panels):
                hidden = page["hidden"] = [key for key in hidden if key in panels]
        try:
            lesson = self._author.current.with_scene(place.scene, content)
        except LensError as error:
            raise LensError(f"Nothing was changed, as that would break {error}") from error
        self._author.commit(lesson, place)

    def _record(
        self, work: Callable[[Recorder, Run, Progress], Fields], use: Callable[[Fields], object]
    ) -> None:
        """Run `work` on the worker's thread, and pass its fields to `use` on the window's."""
        author = self._author
        session = self._stage.session
        player = self._player
        draft = author.current
        place = author.place
        larger = author.is_on_show and player.larger
        recorder = Recorder(player.builder, draft.store, larger)

        def done(fields: Fields) -> None:
            if (author.draft, author.place) != (draft, place):
                raise LensError("Nothing was recorded, as you had gone on to another place.")
            use(fields)

        def act(run: Run, progress: Progress) -> None:
            fields = work(recorder, run, progress)
            session.post(lambda: session.attempt(lambda: done(fields)))

        session.pause_and_do(act, "Recording")


def _ink_on(scene: Scene, ink: LessonInk) -> dict[bool, Strokes]:
    return {larger: ink.get(scene.ink_key(larger), ()) for larger in (False, True)}


def _copies(choice: Choice, store: Store, progress: Progress) -> list[InkedScene]:
    """Copies of the chosen scenes, with their assets added to `store`."""
    source = choice.source
    every = as_section(source.lesson)
    scenes = []
    for number, stage in in_stages(choice.numbers, portion(progress, 0, 0.5)):
        stage(0)
        scenes.append(with_heading(every[number], source.files).model_copy(update={"skip": False}))
    chosen = source.lesson.model_copy(update={"scene": scenes})
    stored = with_assets(chosen, partial(store.add_from, source.files), portion(progress, 0.5, 1))
    return [(scene, _ink_on(scene, source.ink)) for scene in stored.scene]
