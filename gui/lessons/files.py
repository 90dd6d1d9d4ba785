"""Where a lesson's pictures, data and runs are read from."""

from pathlib import Path
from typing import Protocol
from weakref import WeakValueDictionary

from PySide6.QtGui import QImage

from linearlens.engine.common.progress import Progress
from linearlens.engine.data import Dataset, LoadOptions, load_dataset
from linearlens.engine.run import Run
from linearlens.gui.panels.shared.slide_pictures import load_picture


class LessonFiles(Protocol):
    """A `Folder` or a `Store`."""

    def has(self, name: str) -> bool: ...

    def picture(self, name: str) -> QImage: ...

    def dataset(self, name: str, options: LoadOptions, progress: Progress) -> Dataset: ...

    def run(self, name: str, progress: Progress) -> Run: ...


class Folder:
    """The files beside a lesson that is written in TOML."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # Data that a scene still holds need not be decoded again to be saved.
        self._loaded: WeakValueDictionary[tuple[str, LoadOptions], Dataset] = WeakValueDictionary()

    def has(self, name: str) -> bool:
        try:
            return (self.path / name).exists()
        except OSError:
            # The name is too long for the system.
            return False

    def picture(self, name: str) -> QImage:
        return load_picture(name, self.path)

    def dataset(self, name: str, options: LoadOptions, progress: Progress) -> Dataset:
        data = self._loaded.get((name, options))
        if data is None:
            data = load_dataset(str(self.path / name), **dict(options), progress=progress)
            self._loaded[name, options] = data
        return data

    def run(self, name: str, progress: Progress) -> Run:
        return Run.open(self.path / name, progress)
