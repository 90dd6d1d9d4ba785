"""Other data in the middle of a lesson, for a question from the room."""

from collections.abc import Callable

from linearlens.engine.common.progress import Progress
from linearlens.engine.data import Dataset, load_dataset
from linearlens.engine.features import features_for
from linearlens.engine.run import Run
from linearlens.engine.settings import Settings
from linearlens.gui.documents.documents import Documents, carried_settings
from linearlens.gui.lessons.player import Player
from linearlens.gui.lessons.staging import ScriptedWork
from linearlens.gui.stage.stage import Stage
from linearlens.gui.stage.view import View
from linearlens.gui.widgets.keys import local_key_name


class Detour:
    """The scene keeps its place and panels. Its next page, or its reset, brings its own data back.

    Outside a lesson the data is simply changed.
    """

    def __init__(self, stage: Stage, documents: Documents, player: Player) -> None:
        self._stage = stage
        self._documents = documents
        self._player = player

    def use_builtin(self, name: str) -> None:
        if self._player.lesson:
            self._show(lambda progress: load_dataset(name, progress=progress))
        else:
            self._documents.use_builtin(name)

    def use_data(self, data: Dataset) -> None:
        if self._player.lesson:
            self._show(lambda progress: data)
        else:
            self._documents.use_data(data)

    def _show(self, load: Callable[[Progress], Dataset]) -> None:
        session = self._stage.session
        scripted = ScriptedWork()
        now = self._stage.view

        def make(old: Run, progress: Progress) -> Run:
            data = load(progress)
            settings = carried_settings(old, data)
            if old.settings.features in features_for(data.shape) and settings:
                settings["features"] = old.settings.features
            run = Run(data, Settings(**settings), progress)
            scripted.cover(run)
            text = f"The same view, on other data. {local_key_name('Shift+R')} puts the scene back."
            session.post(lambda: setattr(self._player, "detour_caption", text))
            return run

        view = View(layout=now.layout, options=now.options)
        name = f"{self._player.place}, on other data"
        self._documents.show_scene(name, make, view, scripted.is_exceeded)
