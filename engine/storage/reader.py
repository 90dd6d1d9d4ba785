"""Reads `.lens` files. Nothing in a file is trusted, and nothing in it is run."""

import json
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from linearlens.engine.common.arrays import Array, frozen
from linearlens.engine.common.errors import LensError, describe
from linearlens.engine.common.progress import Progress, in_stages, portion, silent
from linearlens.engine.data import limits
from linearlens.engine.data.files import File, on_disk, reading
from linearlens.engine.data.packing import unpack
from linearlens.engine.data.readers.npz import read_array
from linearlens.engine.settings import Settings
from linearlens.engine.storage import manifest
from linearlens.engine.storage.manifest import MANIFEST, VERSION, Manifest, Preamble, SavedTimeline
from linearlens.engine.storage.migrations import migrated
from linearlens.engine.storage.restorer import Damage, Restorer, require
from linearlens.engine.timeline.history import EXACT_BUDGET, History
from linearlens.engine.timeline.spill import Spill
from linearlens.engine.timeline.timelines import Timelines


def read(path: Path, progress: Progress = silent) -> tuple[Timelines, dict[str, Any]]:
    """Read a `.lens` file, and return the run's timelines and the view that was saved with it."""
    with members_of(path) as members:
        return read_members(path.name, members, progress)


@contextmanager
def members_of(path: Path) -> Iterator[dict[str, File]]:
    """The manifest and the arrays of a `.lens` file, by name. They can be read inside the block."""
    stranger = LensError(f"{path.name} is not a Linear Lens file.")
    with reading(path.name):
        file = on_disk(path)
        if file.head(2) != b"PK":
            raise stranger
        with file.open() as stream, zipfile.ZipFile(stream) as archive:
            members = {
                each.filename: File((each.filename,), each.file_size, partial(archive.open, each))
                for each in archive.infolist()
                if each.filename == MANIFEST or each.filename.endswith(".npy")
            }
            if MANIFEST not in members or any(each.flag_bits & 1 for each in archive.infolist()):
                raise stranger
            most_text = max(manifest.MOST_MANIFEST_BYTES, file.size)
            limits.check(members[MANIFEST].size, most_text, "bytes in the manifest")
            total = sum(member.size for member in members.values())
            limits.check(total, max(manifest.MOST_BYTES, file.size), "bytes once unpacked")
            yield members


def read_members(
    name: str, members: Mapping[str, File], progress: Progress = silent
) -> tuple[Timelines, dict[str, Any]]:
    """Read a run as `read` does, from members that may be kept anywhere.

    `name` is the run's name, for messages.
    """
    try:
        with reading(name):
            described, arrays = _load(name, members, portion(progress, 0, 0.3))
        return _timelines(described, arrays, portion(progress, 0.3, 1)), described.view
    except Damage as damage:
        raise LensError(f"{name} is damaged: {damage}.") from damage


def _load(
    run_name: str, members: Mapping[str, File], progress: Progress
) -> tuple[Manifest, dict[str, Array]]:
    arrays = {name[:-4]: each for name, each in members.items() if name.endswith(".npy")}
    described = _parse(members[MANIFEST].head(members[MANIFEST].size), arrays, run_name)
    data = {name for each in described.timelines for name in each.data_arrays.values()}
    loaded = {}
    spill = Spill(EXACT_BUDGET)
    for name, stage in in_stages(arrays, progress):
        array = read_array(arrays[name], stage)
        # Frozen once, so that an array which several branches share stays one array.
        loaded[name] = array if name in data else frozen(spill.admit(array))
    return described, loaded


def _parse(text: bytes, arrays: Collection[str], name: str) -> Manifest:
    try:
        version = Preamble.model_validate_json(text).version
        if version > VERSION:
            raise LensError(
                f"{name} was saved by a newer Linear Lens (format {version}; this one "
                f"reads up to {VERSION}). Update Linear Lens to open it."
            )
        if version < VERSION:
            text = json.dumps(migrated(json.loads(text), arrays)).encode()
        return Manifest.model_validate_json(text)
    except ValidationError as error:
        raise Damage(describe(error)) from error


def _timelines(described: Manifest, arrays: Mapping[str, Array], progress: Progress) -> Timelines:
    histories = []
    experiments = []
    require(1 <= described.timeline <= len(described.timelines), "its current timeline is missing")
    for saved, part in in_stages(described.timelines, progress):
        histories.append(_empty_history(saved, arrays, portion(part, 0, 0.4)))
        experiments += Restorer(histories[-1], arrays, portion(part, 0.4, 1)).restore(saved)
    return Timelines(histories, histories[described.timeline - 1], experiments)


def _empty_history(
    saved: SavedTimeline, arrays: Mapping[str, Array], progress: Progress
) -> History:
    try:
        Settings.model_validate(saved.data.presets)
    except ValidationError as error:
        raise Damage(describe(error)) from error
    require(all(name in arrays for name in saved.data_arrays.values()), "its data is missing")
    own = {role: arrays[name] for role, name in saved.data_arrays.items()}
    return History(unpack(saved.data, own, progress))
