"""Turns the view and the run on show into a scene or a reveal.

If replaying a few settings, edits and steps reproduces the run bit for bit, only that *recipe* is
recorded, and a reveal can animate its training. Otherwise the whole run is saved in the lesson.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from pydantic import BaseModel

from linearlens.engine.common.errors import USER_ERRORS, LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data.dataset import SPLIT_NAMES
from linearlens.engine.run import Run
from linearlens.engine.settings import Settings
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.lessons.assets import content_of
from linearlens.gui.lessons.model import Scene
from linearlens.gui.lessons.staging import SceneBuilder, begin_page
from linearlens.gui.lessons.store import Store
from linearlens.gui.stage.layout import Layout, Node, key_of
from linearlens.gui.stage.stage import Stage
from linearlens.gui.stage.view import View

Fields: TypeAlias = dict[str, Any]

VIEW_FIELDS = ("panels", "widths", "shares", "options", "select")
RUN_FIELDS = (
    *("data", "load", "larger", "compare", "run"),
    *("pin", "reset", "settings", "edit", "race", "steps", "epochs"),
)
# Limits on a recipe's steps and edited weights. Beyond them, a saved run is faster or smaller.
MOST_REPLAYED = 5000
MOST_EDITS = 64
MOST_SOLUTION_EDITS = 10_000


def view_on(stage: Stage) -> View:
    """The stage's view. If a panel is enlarged, the layout has only that panel."""
    alone = {"layout": Layout(tree=[[stage.enlarged]])} if stage.enlarged else {}
    return stage.view.model_copy(update=alone)


def view_fields(view: View, before: View | None) -> Fields:
    """The page's fields that turn the view `before` into `view`. With None, the whole view."""
    fields: Fields = {}
    old = before or View()
    tree = view.layout.tree
    if before is None or view.layout != before.layout:
        # A scene's panels are one row, so several rows go in as one cell of it.
        row: list[Node] = list(tree[0]) if len(tree) == 1 and isinstance(tree[0], list) else [tree]
        shares = view.layout.shares
        fields = {"panels": row, "widths": shares.get(key_of(row), []), "shares": shares}
    options = {}
    for key in view.layout.panels:
        if changes := _changes(view.options_of(key), old.options_of(key)):
            options[key] = changes
    return fields | {"options": options, "select": _changes(view.selection, old.selection)}


class Recorder:
    """Turns a run into a scene's fields, on the worker's thread.

    A run that cannot be replayed is added to `store`.
    """

    def __init__(self, builder: SceneBuilder, store: Store, larger: bool) -> None:
        self._builder = builder
        self._store = store
        self._larger = larger

    def scene(self, run: Run, progress: Progress) -> Fields:
        """The fields for a scene that opens on this run."""
        moment = run.moment()
        data = run.data
        if data.builtin and moment.iteration <= MOST_REPLAYED:
            start = {
                "data": data.builtin,
                "load": data.options.model_dump(mode="json", exclude_defaults=True),
                "settings": _changes(moment.settings, Settings().over(data.presets)),
            }
            blank = {"title": "", "panels": ["curve"]} | start
            recipe = next(_recipes(self._replayed(blank, progress), moment)) | start
            if self._replays_to(blank | recipe, moment, progress):
                return recipe
        return self._saved_run(run, progress)

    def reveal(self, run: Run, scene: Scene, after: int, progress: Progress) -> Fields:
        """The fields for a reveal that leads from page `after` of the scene to this run."""
        content = _up_to(scene, after)
        moment = run.moment()
        before = self._replayed(content, progress)
        if _is_same(before, moment):
            return {}
        for recipe in _recipes(before, moment):
            longer = content | {"reveal": [*content["reveal"], recipe]}
            if recipe["steps"] <= MOST_REPLAYED and self._replays_to(longer, moment, progress):
                return recipe
        return self._saved_run(run, progress)

    def solution(self, run: Run, scene: Scene, progress: Progress) -> Fields:
        """The fields for a task's solution that leads to this run's weights and settings."""
        content = content_of(scene.model_copy(update={"task": None}))
        moment = run.moment()
        before = self._replayed(content, progress)
        has_restarted = moment.settings.inputs_key != before.settings.inputs_key
        recipe: Fields = {
            "settings": _changes(moment.settings, before.settings),
            "edit": _edits(before, moment, MOST_SOLUTION_EDITS),
            "steps": moment.iteration - (0 if has_restarted else before.iteration),
        }
        if recipe["steps"] > MOST_REPLAYED:
            raise LensError(f"A solution takes at most {MOST_REPLAYED:,} steps.")
        after = self._replayed(content | {"reveal": [recipe]}, progress)
        if not np.array_equal(after.params, moment.params):
            raise LensError(
                "This solution cannot be played back. Start the task again, make your changes "
                f"first (to at most {MOST_SOLUTION_EDITS:,} weights), and only then train."
            )
        return recipe

    def is_as_written(self, run: Run, scene: Scene, page: int, progress: Progress) -> bool:
        """Whether the run is exactly what this page of the scene already produces."""
        return self._replays_to(_up_to(scene, page), run.moment(), progress)

    def _replays_to(self, content: Fields, moment: Moment, progress: Progress) -> bool:
        try:
            return _is_same(self._replayed(content, progress), moment)
        except USER_ERRORS:
            return False

    def _replayed(self, content: Fields, progress: Progress) -> Moment:
        scene = Scene.model_validate(content)
        last = len(scene.reveal)
        run = self._builder.set_up(scene, last, self._store, self._larger, progress)
        for page in scene.pages_making_run(last):
            run.seek(begin_page(run, page, progress), progress)
        return run.moment()

    def _saved_run(self, run: Run, progress: Progress) -> Fields:
        return {"run": self._store.add_run(run.snapshot(), progress)}


def _up_to(scene: Scene, page: int) -> Fields:
    content = content_of(scene)
    return content | {"reveal": content.get("reveal", [])[:page]}


def _changes(new: BaseModel, old: BaseModel) -> Fields:
    before = old.model_dump(mode="json")
    return {k: value for k, value in new.model_dump(mode="json").items() if value != before[k]}


def _recipes(before: Moment, after: Moment) -> Iterator[Fields]:
    """Yield guesses at what was done between two moments: training on, or starting again."""
    pins = [sum(branch.pinned for branch in moment.branches) for moment in (before, after)]
    common = {"pin": pins[1] > pins[0], "settings": _changes(after.settings, before.settings)}
    racing = [racer.state.settings for racer in after.racers]
    if racing and racing != [racer.state.settings for racer in before.racers]:
        raced = {name for settings in racing for name in _changes(settings, racing[0])}
        dumps = [settings.model_dump(mode="json") for settings in racing]
        race = {name: [each[name] for each in dumps] for name in sorted(raced)}
        yield common | {"race": race, "steps": after.iteration}
        return
    yield common | {"edit": _edits(before, after), "steps": after.iteration - before.iteration}
    yield common | {"reset": True, "steps": after.iteration}


def _edits(before: Moment, after: Moment, most: int = MOST_EDITS) -> list[tuple[int, int, float]]:
    """The weights that were edited by hand at the step of `before`, up to `most` of them."""
    change = after.branch.changes[-1]
    params = change.params if change.edited and change.iteration == before.iteration else None
    if params is None or params.shape != before.params.shape:
        return []
    cells = np.argwhere(params != before.params)[:most].tolist()
    return [(klass, column, float(params[klass, column])) for klass, column in cells]


def _is_same(one: Moment, other: Moment) -> bool:
    """Whether two moments have identical data, settings, weights and compared runs."""

    def facts(moment: Moment) -> list[object]:
        states = [moment.state, *map(moment.state_of, moment.shown)]
        return [
            (moment.data.class_names, len(moment.experiments), len(moment.racers)),
            [(branch.pinned, branch.name) for branch in moment.shown],
            [
                (c.iteration, c.settings)
                for c in moment.branch.changes
                if c.iteration < moment.iteration
            ],
            [(state.iteration, state.settings, state.params.tobytes()) for state in states],
        ]

    splits = ((one.data.split(name), other.data.split(name)) for name in SPLIT_NAMES)
    return facts(one) == facts(other) and all(
        a is b or (np.array_equal(a.y, b.y) and np.array_equal(a.x, b.x)) for a, b in splits
    )
