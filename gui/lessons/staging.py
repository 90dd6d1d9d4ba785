"""Turns a scene into a run. All of this happens on the worker's thread."""

from collections.abc import Mapping
from typing import Any

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data import BUILTINS, Dataset, LoadOptions, load_dataset
from linearlens.engine.features import FEATURES, InputsKey
from linearlens.engine.features.pretrained import Pretrained
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.run import Run
from linearlens.engine.settings import Settings
from linearlens.engine.timeline.branch import Branch
from linearlens.engine.timeline.experiment import Experiment
from linearlens.engine.training.state import Change
from linearlens.gui.lessons.files import LessonFiles
from linearlens.gui.lessons.model import Page, Scene, Training, racer_changes_in

KEPT_DATASETS = 3


class SceneBuilder:
    """Builds a scene's run. It caches the last few datasets, so that scenes change quickly."""

    def __init__(self) -> None:
        self._loaded: dict[object, tuple[Dataset, dict[InputsKey, Inputs]]] = {}

    def set_up(
        self, scene: Scene, page: int, files: LessonFiles, larger: bool, progress: Progress
    ) -> Run:
        """The scene's run before any page is applied, with `compare` runs trained and pinned."""
        if saved := scene.pages_making_run(page)[0].run:
            return files.run(saved, progress)
        source = scene.data
        options = scene.load
        if larger and scene.larger:
            source = scene.larger.data
            options = scene.larger.load or options
        data, prepared = self._load(
            None if source in BUILTINS else files, source, options, progress
        )
        settings = Settings(**settings_of(scene, larger))
        if _shows_stored_figures(scene, settings, data):
            settings = settings.changed(features="pixels")
        run = Run(data, settings, progress, prepared)
        edit_weights(run, scene)
        own = dict(run.settings)
        for compared in scene.compare:
            run.change(progress=progress, **own | compared.settings)
            run.step(steps_of(run, compared), progress)
            run.pin()
            run.reset()
        run.change(progress=progress, **own)
        return run

    def _load(
        self, files: LessonFiles | None, source: str, options: LoadOptions, progress: Progress
    ) -> tuple[Dataset, dict[InputsKey, Inputs]]:
        """Load a dataset, or reuse a recent one. With no `files`, the source is built in."""
        key = files, source, options
        found = self._loaded.pop(key, None)
        if found is None and files:
            found = files.dataset(source, options, progress), {}
        self._loaded[key] = found or (load_dataset(source, **dict(options), progress=progress), {})
        for old in list(self._loaded)[:-KEPT_DATASETS]:
            del self._loaded[old]
        return self._loaded[key]


def settings_of(scene: Scene, larger: bool) -> Mapping[str, Any]:
    return scene.settings | (scene.larger.settings if larger and scene.larger else {})


def _shows_stored_figures(scene: Scene, settings: Settings, data: Dataset) -> bool:
    """Whether the network panel must show stored results, as the weights are not available."""
    feature = FEATURES[settings.features]
    if not isinstance(feature, Pretrained) or "network" not in scene.layout_at(0).panels:
        return False
    return not (feature.has_weights or feature.is_computed(data))


def begin_page(run: Run, page: Page, progress: Progress) -> int:
    """Apply a page's changes to the run without training. Returns the iteration to train to."""
    if page.pin:
        run.pin()
    if page.reset:
        run.reset()
    if not isinstance(page, Scene) or page.run:
        run.change(progress=progress, **page.settings)
        edit_weights(run, page)
    if page.race:
        run.race_between(racer_changes_in(page.race), progress)
        for racer, name in zip(run.racers, page.race.get("name", ()), strict=False):
            run.rename(racer.branch.number, name)
    return max(0, run.iteration + steps_of(run, page))


def edit_weights(run: Run, page: Page) -> None:
    params = run.state.params.copy()
    for klass, column, value in page.edit:
        if klass >= params.shape[0] or column >= params.shape[1]:
            raise LensError(f"`edit` names weight ({klass}, {column}) of {params.shape}.")
        params[klass, column] = value
    run.edit_params(params)


def steps_of(run: Run, training: Training) -> int:
    """The number of steps that `training` asks for, counting both its steps and its epochs."""
    epoch = int(run.epoch) + training.epochs
    count = len(run.data.train)
    return training.steps + run.state.cursor.steps_until(epoch, count, run.settings.batch_size)


class ScriptedWork:
    """Records what a lesson did to a scene's run, to tell it apart from the student's work."""

    def __init__(self) -> None:
        self._changes: set[Change] = set()
        self._lengths: dict[Branch, int] = {}
        self._experiments: tuple[Experiment, ...] = ()
        self._had_work = False

    def is_exceeded(self, run: Run) -> bool:
        """Whether the student has trained, edited or changed a setting."""
        return (
            self._had_work
            or run.timelines.experiments != self._experiments
            or any(
                branch.length > self._lengths.get(branch, 0)
                or not self._changes.issuperset(branch.changes)
                for branch in _branches(run)
            )
        )

    def cover(self, run: Run, target: int = 0) -> None:
        """Record the whole run as the lesson's work, including any training up to `target`."""
        self._changes = {change for branch in _branches(run) for change in branch.changes}
        self._experiments = run.timelines.experiments
        moving = [head.branch for head in run.history.heads]
        for branch in _branches(run):
            end = max(branch.length, target) if branch in moving else branch.length
            self._lengths[branch] = max(self._lengths.get(branch, 0), end)

    def remember_work(self, run: Run) -> None:
        """Note whether the run holds the student's own work, before the lesson builds on it."""
        self._had_work = self.is_exceeded(run)


def _branches(run: Run) -> list[Branch]:
    return [branch for history in run.timelines.histories for branch in history.branches]
