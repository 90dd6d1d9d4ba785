"""Makes a handout: a copy of a lesson with only what its scenes show or train on.

The fields that go in are allow-listed below, so a new field of a scene or a dataset stays out until
it is added here.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, portion, silent
from linearlens.engine.data import BUILTINS, Dataset, LoadOptions, Split, drawing, fingerprint
from linearlens.engine.data.corrections import corrected
from linearlens.engine.data.derived import PHOTO_SIDE
from linearlens.engine.data.derived_packing import pack_derived
from linearlens.engine.data.listing import counted, listing
from linearlens.engine.data.packing import pack
from linearlens.engine.run import Run
from linearlens.engine.storage import Snapshot, snapshot_of
from linearlens.engine.timeline.timelines import Timelines
from linearlens.gui.lessons.archive import Contents
from linearlens.gui.lessons.assets import Asset, content_of, page_name, pages_in
from linearlens.gui.lessons.editor.sections import SLIDES, list_of
from linearlens.gui.lessons.model import Lesson, Scene, ink_of
from linearlens.gui.lessons.reading import Opened, with_assets
from linearlens.gui.lessons.store import Store

SHOWN_FIELDS = {
    *("title", "id", "status", "caption", "formula", "choices", "answer", "reasons"),
    *("explanation", "practice"),
    *("panels", "widths", "shares", "hidden", "controls", "options", "select", "seconds"),
    *("data", "load", "larger", "compare", "run", "reveal", "task"),
    *("pin", "reset", "settings", "edit", "race", "steps", "epochs"),
}
DATA_FIELDS = ("class_names", "feature_names", "raw", "start", "presets", "value_range")
INPUT_ROLES = ("feature", "category")
# A dataset's name reveals its file's name, so it is replaced by this, unless the lesson's text
# shows it with `{data}`.
UNNAMED = "Lesson data"
MOST_LISTED = 12


class Handout(NamedTuple):
    """The students' copy of a lesson.

    `included` and `left_out` are lines that tell the teacher what it does and does not contain.
    """

    contents: Contents
    included: list[str]
    left_out: list[str]

    def without_ink(self) -> "Handout":
        return self._replace(contents=self.contents._replace(ink={}))


def make_handout(opened: Opened, progress: Progress = silent) -> Handout:
    """Prepare a handout, with the ink of `opened`. Nothing is written yet."""
    source = opened.lesson
    skipped = len(source.scene) - len(source.played)
    scenes = [_shown_part(scene) for scene in source.scene if not scene.skip]
    lesson = Lesson(title=source.title, summary=source.summary, scene=scenes)
    copier = _Copier(opened, keeps_names="{data}" in lesson.model_dump_json())
    lesson = with_assets(lesson, copier.add, progress)
    contents = Contents(lesson, copier.store, ink_of(lesson, opened.ink))
    size = contents.check()
    pages = sum(len(scene.pages) for scene in scenes)
    included = [
        f"{counted(len(scenes), 'scene')} and {counted(pages - len(scenes), 'reveal')}, with the "
        f"answers to any questions: {max(size / 1e6, 0.1):,.1f} MB in all",
        *copier.included(),
    ]
    notes = sum(bool(page.notes) for scene in source.scene for page in scene.pages)
    left_out = [
        *([f"Your notes, on {counted(notes, 'page')}"] if notes else []),
        *([counted(skipped, "skipped scene")] if skipped else []),
        *copier.left_out(),
        "The original files, with their names and tags",
        "Unfinished typing, and words or pictures that no scene reveals",
    ]
    return Handout(contents, included, left_out)


def check_not_source(path: Path, source: Path) -> None:
    """Refuse to write a handout over its own lesson, which would lose that lesson's notes."""
    if path.exists() and source.exists() and path.samefile(source):
        raise LensError(f"{path.name} is the lesson itself. Give the handout another name.")


def _shown_part(scene: Scene) -> Scene:
    """The scene without its private fields, or the options that students never see."""
    content = {name: value for name, value in content_of(scene).items() if name in SHOWN_FIELDS}
    content["reveal"] = [
        {name: value for name, value in page.items() if name in SHOWN_FIELDS}
        for page in content.get("reveal", [])
    ]
    pages = pages_in(content)
    layouts = [scene.layout_at(number).panels for number in range(len(pages))]
    for number, page in enumerate(pages):
        options = page.get("options", {})
        for panel in list(options):
            if panel in (*SLIDES, "page"):
                options[panel] = _shown_of_slide(scene, number, panel, options[panel])
            elif not any(panel in layout for layout in layouts):
                del options[panel]
    return Scene.model_validate(content)


def _shown_of_slide(
    scene: Scene, first: int, slide: str, options: dict[str, Any]
) -> dict[str, Any]:
    """Of the `options` that page `first` gives a slide, those that are ever visible.

    Entries of the slide's list that are never revealed are blanked.
    """
    listed = list_of(slide)
    shown = {}
    for name, value in options.items():
        pages = list(_pages_showing(scene, first, slide, name))
        if pages and listed and name == listed[0]:
            counts = [scene.view_at(page).options[slide].get("shown", -1) for page in pages]
            most = len(value) if -1 in counts else max(counts)
            # Blank entries keep the others in their places.
            shown[name] = value[:most] + [""] * len(value[most:])
        elif pages or name == "shown":
            shown[name] = value
    return shown


def _pages_showing(scene: Scene, first: int, slide: str, option: str) -> Iterator[int]:
    """The pages on which a slide is visible with the value that page `first` gave an option."""
    for number, page in enumerate(scene.pages[first:], first):
        if number > first and option in page.options.get(slide, {}):
            return
        is_hidden = slide in (scene.latest("hidden", number) or [])
        if slide in scene.layout_at(number).panels and not is_hidden:
            yield number


class _Copier:
    """Copies a lesson's assets into a new store, and notes what was included and left out."""

    def __init__(self, opened: Opened, keeps_names: bool) -> None:
        self.store = Store()
        self._files = opened.files
        self._keeps_names = keeps_names
        self._pictures: set[str] = set()
        self._pages: set[str] = set()
        self._runs: set[str] = set()
        self._other_timelines = 0
        # By fingerprint, a line on each dataset that goes in.
        self._datasets: dict[str, str] = {}
        self._left_out_columns: dict[str, None] = {}
        # By the fingerprint of data as it was loaded, the examples that each use of it excludes.
        self._excluded: dict[str, list[set[tuple[str, int]]]] = {}

    def add(self, asset: Asset, progress: Progress) -> str:
        reading = portion(progress, 0, 0.5)
        storing = portion(progress, 0.5, 1)
        if asset.kind == "picture":
            name = self.store.add_picture(self._files.picture(asset.name))
            self._pictures.add(name)
        elif asset.kind == "page":
            progress(0)
            name = page_name(self.store.add(self._files.page(asset.name).flattened(), ".pdf"), 1)
            self._pages.add(asset.name)
        elif asset.kind == "data":
            data = self._files.dataset(asset.name, asset.options or LoadOptions(), reading)
            name = self.store.add_dataset(self._shown_data(data), storing)
        else:
            run = self._files.run(asset.name, reading)
            name = self.store.add_run(self._shown_run(run), storing)
            self._runs.add(name)
        return name

    def included(self) -> list[str]:
        lines = []
        uses = self._excluded.values()
        if still := sum(len(set.union(*each) - set.intersection(*each)) for each in uses):
            lines.append(f"{counted(still, 'example')} excluded in one scene but used by another")
        lines += self._datasets.values()
        if self._runs:
            lines.append(f"{counted(len(self._runs), 'saved run')}: weights, settings and curves")
        if self._pictures:
            lines.append(f"{counted(len(self._pictures), 'picture')} on slides, as pixels alone")
        if self._pages:
            lines.append(f"{counted(len(self._pages), 'page')} of PDF slides, as pixels alone")
        return lines

    def left_out(self) -> list[str]:
        lines = []
        if self._left_out_columns:
            lines.append(f"Columns that are not inputs: {_some(list(self._left_out_columns))}")
        if excluded := sum(len(set.intersection(*each)) for each in self._excluded.values()):
            lines.append(counted(excluded, "excluded example"))
        if self._pages:
            lines.append("The PDF's other pages, comments, attachments and metadata")
        if self._other_timelines:
            lines.append("Training on other versions of the data")
        return lines

    def _shown_run(self, run: Run) -> Snapshot:
        """A snapshot of the run's current timeline alone.

        The other timelines may hold examples that were later excluded.
        """
        history = run.history
        self._other_timelines += len(run.timelines.histories) - 1
        for branch in history.branches:
            branch.replaced = []
            if branch.deleted:
                branch.name = ""
        experiments = [each for each in run.timelines.experiments if each.data is history.data]
        snapshot = snapshot_of(Timelines([history], history, experiments))
        timeline = snapshot.timelines[0]._replace(data=self._shown_data(history.data))
        return replace(snapshot, timelines=(timeline,))

    def _shown_data(self, data: Dataset) -> Dataset:
        """The data with only what is needed to train on it and show it."""
        packed, _ = pack(data)
        if not packed.inside and packed.builtin:
            return _public_data(data, packed.builtin)
        is_built_in = any(data.name == each.title for each in BUILTINS.values())
        shown = Dataset(
            name=data.name if self._keeps_names or is_built_in else UNNAMED,
            train=Split(data.train.x, data.train.y),
            val=Split(data.val.x, data.val.y),
            test=Split(data.test.x, data.test.y),
            builtin=data.builtin,
            options=data.options if data.builtin else LoadOptions(),
            # When this is saved, only the entries for the images above are written.
            derived=data.derived,
            notes=(drawing.NOTE,) if drawing.is_drawing(data) else (),
            columns=tuple(use for use in data.columns if use.role in INPUT_ROLES),
            **{field: getattr(data, field) for field in DATA_FIELDS},
        )
        self._datasets[fingerprint(data)] = f"From {data.name}: {_describe(shown)}"
        self._left_out_columns |= {use.name: None for use in data.columns if use.role == "left-out"}
        excluded = {(str(each.split), each.row) for each in data.corrections if each.now is None}
        self._excluded.setdefault(fingerprint(data.as_loaded), []).append(excluded)
        return shown


def _public_data(data: Dataset, builtin: str) -> Dataset:
    """A built-in dataset with its corrections, and no trace of the user's own copy of it."""
    loaded = data.as_loaded
    title = BUILTINS[builtin].title
    original = replace(loaded, name=title, skipped=(), notes=())
    corrections = [replace(each, item=f"{each.split} {each.row}") for each in data.corrections]
    return corrected(original, corrections)


def _describe(data: Dataset) -> str:
    text = f"{counted(data.count, data.noun)} in the classes {_some(data.class_names)}"
    if data.is_images:
        text += f", as {data.shape[1]} × {data.shape[0]} pixels"
        has_photos = "photos" in pack_derived(data)
        return f"{text} and, for the network, {PHOTO_SIDE} × {PHOTO_SIDE}" if has_photos else text
    columns = [use.name for use in data.columns] or list(data.feature_names)
    return f"{text}, with the columns {_some(columns)}" if columns else text


def _some(names: list[str]) -> str:
    """The names as a list in a sentence, cut short if there are many."""
    more = [f"{len(names) - MOST_LISTED:,} more"] if len(names) > MOST_LISTED else []
    return listing([*names[:MOST_LISTED], *more])
