"""Adding, recording, moving, copying and deleting a draft's scenes and reveals."""

import uuid
from collections.abc import Callable, Mapping
from copy import deepcopy

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.run import Run
from linearlens.gui.lessons.assets import content_of, pages_in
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
from linearlens.gui.lessons.library import FOLDER
from linearlens.gui.lessons.model import Scene, with_ink
from linearlens.gui.lessons.player import Player
from linearlens.gui.panels import PANELS
from linearlens.gui.plots.strokes import Strokes
from linearlens.gui.stage.layout import Layout, leaves
from linearlens.gui.stage.stage import Stage


class Scenes:
    """Each command acts at the author's place, on a scene or on one of its reveals."""

    def __init__(self, author: Author, stage: Stage, player: Player) -> None:
        self._author = author
        self._stage = stage
        self._player = player

    def save_view(self) -> None:
        """Add the view to the teacher's own lesson, or start one with it, and write its file."""
        author = self._author
        opened = self._player.opened

        def add(is_first: bool = False) -> None:
            # A file that was only opened may be someone else's, so its name is asked for.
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
        draft = self._author.current
        seen = self._view_changes(None)
        ink = {False: self._stage.ink}

        def add(fields: Fields) -> None:
            scenes = [] if is_first else draft.lesson.scene
            title = {"title": PANELS[next(leaves(seen["panels"]))].title}
            self._insert(draft.checked(title | seen | fields), scenes, ink)
            if is_first:
                draft.undos.clear()
            if then:
                then()

        self._record(lambda recorder, run, progress: recorder.scene(run, progress), add)

    def add_slide(self, key: str) -> None:
        scene = Scene(title=PANELS[key].title, panels=[key])
        self._insert(scene, self._author.current.lesson.scene, {})

    def put_beside(self, key: str) -> None:
        """A slide or a panel, at the left of those on show."""
        layout = view_on(self._stage).layout
        if key not in layout.panels:
            row = view_fields(view_on(self._stage), None)["panels"]
            self._stage.set_layout(Layout(tree=[[key, *row]], shares=layout.shares))
            self.retake()

    def record_reveal(self) -> None:
        """What has changed since this page becomes the next press of Page Down."""
        scene = self._scene
        (number, page) = self._author.place
        seen = self._view_changes(page)

        def add(fields: Fields) -> None:
            content = content_of(self._scene)
            content.setdefault("reveal", []).insert(page, seen | fields)
            self._replace(content, Place(number, page + 1))

        self._record(lambda recorder, run, p: recorder.reveal(run, scene, page, p), add)

    def retake(self) -> None:
        """This page keeps its words, and takes the view and the run that are on show."""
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
            ink = {larger: draft.ink.get(scene.ink_key(larger), ()) for larger in (False, True)}
            self._insert(scene, draft.lesson.scene, ink)
            return
        content = content_of(scene)
        content["reveal"].insert(page, deepcopy(content["reveal"][page - 1]))
        self._replace(content, Place(number, page + 1))

    def delete(self) -> None:
        draft = self._author.current
        (number, page) = self._author.place
        if page:
            content = content_of(self._scene)
            del content["reveal"][page - 1]
            self._replace(content, Place(number, page - 1))
            return
        scenes = [scene for index, scene in enumerate(draft.lesson.scene) if index != number]
        if not scenes:
            raise LensError("A lesson needs a scene. Add another before deleting this one.")
        self._author.commit(draft.with_scenes(scenes), Place(min(number, len(scenes) - 1)))

    def move(self, by: int) -> None:
        draft = self._author.current
        (number, page) = self._author.place
        if not page and 0 <= number + by < len(scenes := list(draft.lesson.scene)):
            scenes.insert(number + by, scenes.pop(number))
            self._author.commit(draft.with_scenes(scenes), Place(number + by))
        elif page and 1 <= page + by <= len(self._scene.reveal):
            content = content_of(self._scene)
            content["reveal"].insert(page + by - 1, content["reveal"].pop(page - 1))
            self._replace(content, Place(number, page + by))

    @property
    def _scene(self) -> Scene:
        return self._author.current.lesson.scene[self._author.place.scene]

    def _view_changes(self, since: int | None) -> Fields:
        """How the view differs from that of a page of this scene, or all of it."""
        before = None if since is None else self._scene.view_at(since)
        fields = view_fields(view_on(self._stage), before)
        opened = self._player.opened
        if opened:
            self._author.current.copy_assets(fields, opened.files)
        return fields

    def _insert(self, scene: Scene, scenes: list[Scene], ink: Mapping[bool, Strokes]) -> None:
        """After the scene that is being edited, or else at the end.

        `ink` is the new scene's, by whether it is on the larger dataset.
        """
        author = self._author
        draft = author.current
        scene = scene.model_copy(update={"id": uuid.uuid4().hex[:12]})
        new_ink = {scene.ink_key(larger): strokes for larger, strokes in ink.items()}
        draft.ink = with_ink(draft.ink, new_ink)
        at = min(author.place.scene + 1, len(scenes)) if author.is_editing else len(scenes)
        author.commit(draft.with_scenes([*scenes[:at], scene, *scenes[at:]]), Place(at))

    def _replace(self, content: Fields, place: Place) -> None:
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
