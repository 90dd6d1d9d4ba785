"""The pictures, PDFs, data and runs of a `.lesson` file, held while the lesson is open.

Each member is named by a hash of its content, so whatever several scenes use is stored once. A
thing of several parts, such as a run, is a *bundle*: a JSON member that maps each part's own name
to the member that holds it. To store a new kind of thing, use `add` or `add_bundle`.
"""

import hashlib
import io
import json
import threading
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import PurePosixPath
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QBuffer, QIODevice
from PySide6.QtGui import QImage, QImageWriter

from linearlens.engine.common.arrays import Array
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, in_stages, silent
from linearlens.engine.data import Dataset, LoadOptions
from linearlens.engine.data.files import File, reading
from linearlens.engine.data.packing import PackedData, pack, unpack
from linearlens.engine.data.readers.npz import read_array
from linearlens.engine.run import Run
from linearlens.engine.storage import Snapshot
from linearlens.engine.storage.manifest import MANIFEST
from linearlens.engine.storage.reader import members_of, read_members
from linearlens.engine.storage.writer import contents
from linearlens.engine.timeline.spill import Spill
from linearlens.gui.lessons.assets import Asset, page_name, split_page_name
from linearlens.gui.lessons.files import Folder, LessonFiles
from linearlens.gui.painting.pdf import Pdf, PdfPage
from linearlens.gui.panels.shared.slide_pictures import BUNDLED, decode_picture, load_picture

BUNDLE = ".bundle"
DESCRIPTION = "data.json"
# The only part of a bundle that holds an error message, because the data or run in a version 1 file
# could not be read.
PROBLEM = "problem.txt"
# Beyond this many bytes, members move from memory to unnamed files, which a disk cleaner cannot
# remove.
MEMORY_BYTES = 100_000_000


class Store:
    """The pictures, data and runs inside a lesson.

    Members are only ever added, so any thread may use the store, and undo always finds them.
    """

    def __init__(self) -> None:
        self._members: dict[str, memoryview] = {}
        self._bundles: dict[str, dict[str, str]] = {}
        self._spill = Spill(MEMORY_BYTES)
        self._adding = threading.Lock()
        self._decoded = lru_cache(maxsize=16)(lambda name: decode_picture(self._file(name)))
        self._pdfs: dict[str, Pdf] = {}
        # The member for each PDF that was added, so that it is not hashed again for every page.
        self._added_pdfs: WeakKeyDictionary[Pdf, str] = WeakKeyDictionary()

    def has(self, name: str) -> bool:
        return name in self._members

    def content(self, name: str) -> memoryview:
        if name not in self._members:
            raise LensError(f"{name!r} is not in the lesson")
        return self._members[name]

    def parts(self, bundle: str) -> dict[str, str]:
        """The member that holds each part of a bundle."""
        if bundle not in self._bundles:
            raise LensError(f"{bundle!r} is not a run or a dataset in the lesson")
        parts = self._bundles[bundle]
        if PROBLEM in parts:
            raise LensError(bytes(self.content(parts[PROBLEM])).decode(errors="replace"))
        return parts

    def members_for(self, names: Iterable[str]) -> list[str]:
        """These members, and the parts of those that are bundles."""
        needed = set(names)
        needed |= {part for name in needed for part in self._bundles.get(name, {}).values()}
        return sorted(needed)

    def put(self, name: str, content: bytes) -> None:
        """Store a member under the name that it already has, as when a file is opened."""
        with self._adding:
            if name.endswith(BUNDLE):
                self._bundles[name] = {key: str(part) for key, part in json.loads(content).items()}
            if name not in self._members:
                self._members[name] = self._spill.admit(np.frombuffer(content, np.uint8)).data

    def add(self, content: bytes, suffix: str) -> str:
        """Store a new member, and return its name. That is a hash, so it reveals no file name."""
        name = f"assets/{hashlib.sha256(content).hexdigest()[:32]}{suffix}"
        self.put(name, content)
        return name

    def add_bundle(self, parts: Mapping[str, bytes | Array | File], progress: Progress) -> str:
        members = {}
        for name, stage in in_stages(parts, progress):
            stage(0)
            members[name] = self.add(_bytes_of(parts[name]), PurePosixPath(name).suffix)
        return self.add(json.dumps(members).encode(), BUNDLE)

    def add_picture(self, image: QImage) -> str:
        """Store only a picture's pixels, as a photograph's tags may say where it was taken."""
        buffer = QBuffer()
        buffer.open(QIODevice.OpenModeFlag.WriteOnly)
        if not QImageWriter(buffer, b"png").write(image):
            raise LensError("The picture could not be added to the lesson.")
        return self.add(bytes(buffer.data().data()), ".png")

    def add_page(self, page: PdfPage) -> str:
        """Store a page by keeping the whole of its PDF.

        A handout takes `PdfPage.flattened` instead.
        """
        if page.pdf not in self._added_pdfs:
            self._added_pdfs[page.pdf] = self.add(bytes(page.pdf.content), ".pdf")
        return page_name(self._added_pdfs[page.pdf], page.number)

    def add_dataset(self, data: Dataset, progress: Progress = silent) -> str:
        packed, arrays = pack(data)
        return self._add_arrays(DESCRIPTION, packed.model_dump_json().encode(), arrays, progress)

    def add_problem(self, problem: str) -> str:
        return self.add_bundle({PROBLEM: problem.encode()}, silent)

    def add_run(self, snapshot: Snapshot, progress: Progress = silent) -> str:
        return self._add_arrays(MANIFEST, *contents(snapshot), progress)

    def add_from(self, source: LessonFiles, asset: Asset, progress: Progress = silent) -> str:
        """Copy another lesson's asset into this store, and return its name here.

        Pictures and data are stored as decoded pixels and arrays. A PDF is stored as it is.
        """
        if isinstance(source, Folder) and source.origin(asset)[0] is not source:
            return self.add_from(*source.origin(asset), progress)
        if source is self:
            return asset.name
        if asset.kind == "picture":
            return self.add_picture(source.picture(asset.name))
        if asset.kind == "page":
            return self.add_page(source.page(asset.name))
        if asset.kind == "data":
            data = source.dataset(asset.name, asset.options or LoadOptions(), progress)
            return self.add_dataset(data, progress)
        if isinstance(source, Folder):
            # The run is not opened, as it may name a dataset that has not been downloaded.
            with members_of(source.path / asset.name) as members:
                return self.add_bundle(members, progress)
        return self.add_run(source.run(asset.name, progress).snapshot(), progress)

    def picture(self, name: str) -> QImage:
        return load_picture(name, None) if name in BUNDLED else self._decoded(name)

    def page(self, name: str) -> PdfPage:
        member, number = split_page_name(name)
        if member not in self._pdfs:
            self._pdfs[member] = Pdf(self.content(member), "The lesson's PDF")
        return self._pdfs[member].page(number)

    def dataset(self, name: str, options: LoadOptions, progress: Progress) -> Dataset:
        """A stored dataset.

        It was stored as it had been loaded, so `options` are not applied again.
        """
        parts = self.parts(name)
        if DESCRIPTION not in parts:
            raise LensError(f"{name!r} is not a dataset in the lesson")
        with reading("The lesson's data"):
            packed = PackedData.model_validate_json(bytes(self.content(parts[DESCRIPTION])))
            arrays = {
                part.removesuffix(".npy"): read_array(self._file(member), silent)
                for part, member in parts.items()
                if part != DESCRIPTION
            }
        return unpack(packed, arrays, progress)

    def run(self, name: str, progress: Progress) -> Run:
        members = {part: self._file(member) for part, member in self.parts(name).items()}
        if MANIFEST not in members:
            raise LensError(f"{name!r} is not a run in the lesson")
        timelines, _ = read_members("The scene's run", members, progress)
        return Run.resume(timelines)

    def _add_arrays(
        self, name: str, description: bytes, arrays: Mapping[str, Array], progress: Progress
    ) -> str:
        parts: dict[str, bytes | Array] = {f"{key}.npy": array for key, array in arrays.items()}
        return self.add_bundle({name: description, **parts}, progress)

    def _file(self, name: str) -> File:
        content = self.content(name)
        return File((name,), len(content), lambda: io.BytesIO(content))


def _bytes_of(part: bytes | Array | File) -> bytes:
    if isinstance(part, File):
        return part.head(part.size)
    if isinstance(part, bytes):
        return part
    buffer = io.BytesIO()
    np.save(buffer, part, allow_pickle=False)
    return buffer.getvalue()
