"""Saving a snapshot, which can go on while the run trains."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from linearlens.engine.common.arrays import Array
from linearlens.engine.common.atomic import Stamp, check_target, replacing, stamp_of
from linearlens.engine.common.progress import Progress, in_stages, silent
from linearlens.engine.data.packing import pack
from linearlens.engine.storage import manifest
from linearlens.engine.storage.manifest import MANIFEST, Manifest, SavedTimeline
from linearlens.engine.storage.snapshot import ArrayNames, Snapshot
from linearlens.engine.timeline.spill import release


def write(
    path: Path,
    run: Snapshot,
    view: dict[str, Any] | None = None,
    progress: Progress = silent,
    expected: Stamp | None = None,
) -> Stamp | None:
    """Write a .lens file, and return its stamp.

    If `expected` is given and the existing file's stamp differs, raises `ChangedOnDisk`.
    """
    check_target(path, "lens")
    text, arrays = contents(run, view)
    total = sum(array.nbytes for array in arrays.values())
    # The reader limits only how much decompression adds, so a very large run is stored uncompressed
    # to make sure that it opens.
    is_small = len(text) <= manifest.MOST_MANIFEST_BYTES and total <= manifest.MOST_BYTES / 2
    with replacing(path, expected) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(MANIFEST, text, zipfile.ZIP_DEFLATED if is_small else zipfile.ZIP_STORED)
        for name, stage in in_stages(arrays, progress, lambda each: arrays[each].nbytes):
            stage(0)
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, arrays[name], allow_pickle=False)
            release()
    return stamp_of(path)


def contents(run: Snapshot, view: dict[str, Any] | None = None) -> tuple[bytes, dict[str, Array]]:
    """The text of the manifest, and the arrays that it names."""
    data_names = ArrayNames("data")
    timelines = []
    for data, fields in run.timelines:
        packed, own = pack(data)
        named = {role: data_names.add(array) for role, array in own.items()}
        timelines.append(SavedTimeline(data=packed, data_arrays=named, **fields))
    described = Manifest(timelines=timelines, timeline=run.timeline, view=view or {})
    return described.model_dump_json().encode(), run.arrays | data_names.arrays
