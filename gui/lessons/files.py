"""Where a lesson's pictures, PDFs, data and runs are read from."""

from pathlib import Path, PureWindowsPath
from typing import Protocol
from weakref import WeakValueDictionary

from PySide6.QtGui import QImage

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data import Dataset, LoadOptions, load_dataset
from linearlens.engine.run import Run
from linearlens.gui.lessons.assets import Asset, split_page_name
from linearlens.gui.painting.pdf import Pdf, PdfPage
from linearlens.gui.panels.shared.slide_pictures import load_picture


class LessonFiles(Protocol):
    """A `Folder` or a `Store`."""

    def has(self, name: str) -> bool: ...

    def picture(self, name: str) -> QImage: ...

    def page(self, name: str) -> PdfPage: ...

    def dataset(self, name: str, options: LoadOptions, progress: Progress) -> Dataset: ...

    def run(self, name: str, progress: Progress) -> Run: ...


class Folder:
    """The files beside a lesson that is written in TOML, and those of lessons that it includes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # Datasets that are still in use, so that saving the lesson need not load them again.
        self._loaded: WeakValueDictionary[tuple[str, LoadOptions], Dataset] = WeakValueDictionary()
        # The assets of included lessons, by the names that `borrow` gave them.
        self._borrowed: dict[str, tuple[LessonFiles, Asset]] = {}
        self._borrowed_names: dict[tuple[LessonFiles, Asset], str] = {}
        self._pdfs: dict[str, Pdf] = {}

    def borrow(self, source: LessonFiles, asset: Asset) -> str:
        """Give a name to another lesson's asset, which is read only when it is needed."""
        unused = f"<included {len(self._borrowed) + 1}>"
        name = self._borrowed_names.setdefault((source, asset), unused)
        self._borrowed[name] = source, asset
        return name

    def origin(self, asset: Asset) -> tuple[LessonFiles, Asset]:
        """Where an asset is really kept, and what it is called there."""
        return self._borrowed.get(asset.name, (self, asset))

    def has(self, name: str) -> bool:
        try:
            return name in self._borrowed or (self.path / name).exists()
        except OSError:
            # The name is too long for the system.
            return False

    def picture(self, name: str) -> QImage:
        if name in self._borrowed:
            source, asset = self._borrowed[name]
            return source.picture(asset.name)
        return load_picture(name, self.path)

    def pdf(self, name: str) -> Pdf:
        """A PDF beside the lesson.

        It is read once, so a lecture goes on if the file is rebuilt or its drive is removed.
        """
        if name not in self._pdfs:
            relative = PureWindowsPath(name).as_posix()
            if not (self.has(relative) and (self.path / relative).is_file()):
                raise LensError(f"{name!r} is not a file beside the lesson")
            self._pdfs[name] = Pdf.read(self.path / relative)
        return self._pdfs[name]

    def page(self, name: str) -> PdfPage:
        if name in self._borrowed:
            source, asset = self._borrowed[name]
            return source.page(asset.name)
        file, number = split_page_name(name)
        return self.pdf(file).page(number)

    def dataset(self, name: str, options: LoadOptions, progress: Progress) -> Dataset:
        if name in self._borrowed:
            source, asset = self._borrowed[name]
            return source.dataset(asset.name, asset.options or options, progress)
        data = self._loaded.get((name, options))
        if data is None:
            data = load_dataset(str(self.path / name), **dict(options), progress=progress)
            self._loaded[name, options] = data
        return data

    def run(self, name: str, progress: Progress) -> Run:
        if name in self._borrowed:
            source, asset = self._borrowed[name]
            return source.run(asset.name, progress)
        return Run.open(self.path / name, progress)
