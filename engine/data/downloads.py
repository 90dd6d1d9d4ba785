"""Fetching the large built-in datasets and the pretrained weights, on request only."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from linearlens.engine.common import checks
from linearlens.engine.common.errors import LensError, NoNetwork, describe
from linearlens.engine.common.progress import Cancelled, Progress, in_stages, portion, silent
from linearlens.engine.data import cache
from linearlens.engine.data.catalog import Remote, builtin_named
from linearlens.engine.data.networks import download_weights, is_network, weight_files
from linearlens.engine.data.readers.registry import read_path
from linearlens.engine.data.source import ReadContext


def is_available(name: str) -> bool:
    """Whether the built-in dataset or the pretrained weights called `name` open with no network.

    >>> is_available("fashion")
    True
    """
    return bool(weight_files(name)) if is_network(name) else cache.is_available(name)


def download(name: str, progress: Progress = silent) -> None:
    """Puts the built-in dataset `name` in the cache, unless it is bundled or there already.

    `progress` is called with the fraction done. After a failure the next call resumes, and a
    cancelled download leaves nothing behind. `"resnet18"` fetches that network's weights.

    >>> download("fashion")  # It is bundled, so there is nothing to fetch.
    """
    checks.function(progress, "progress")
    if is_network(name):
        download_weights(name, progress)
        return
    entry = builtin_named(name)
    target = cache.downloaded_path(name)
    if not entry.needs_download or _opens(target):
        return
    folder = cache.unfinished_folder(name)
    try:
        # The target is opened first, so that a read-only cache fails before the long wait.
        with cache.writing(target) as file:
            folder.mkdir(exist_ok=True)
            fetching = portion(progress, 0, 0.9)
            for remote, stage in in_stages(entry.remotes, fetching, lambda each: each.size):
                _fetch(entry.title, remote, folder, stage)
            # Stored unpacked, which opens many times faster than the archive does.
            source = read_path(folder, ReadContext(), portion(progress, 0.9, 0.99))
            arrays: dict[str, Any] = {"class_names": np.array(source.class_names)}
            for split, part in source.parts.items():
                arrays |= {f"x_{split}": part.x, f"y_{split}": part.y}
            np.savez(file, **arrays)
            progress(1.0)
    except Cancelled:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    except (OSError, LensError) as error:
        with suppress(OSError):
            folder.rmdir()  # Only if nothing has arrived.
        # Another window may have finished first, and cleared the folder.
        if not _opens(target):
            if isinstance(error, LensError):
                raise
            raise LensError(f"Could not store {entry.title}: {describe(error)}.") from error
    shutil.rmtree(folder, ignore_errors=True)


def _opens(path: Path) -> bool:
    try:
        read_path(path, ReadContext(), silent)
    except LensError:
        return False
    return True


def _fetch(title: str, remote: Remote, folder: Path, progress: Progress) -> None:
    # Imported late, because requests is slow to import.
    from linearlens.engine.data.transfer import UNREACHABLE, SourceFailed, fetch, is_intact

    path = folder / remote.name
    if is_intact(path, remote):
        return
    hosts: dict[str, str | None] = {}
    for source in remote.folders:
        try:
            fetch(source + remote.name, remote, path, progress)
            return
        except SourceFailed as failure:
            hosts.setdefault(str(failure), urlsplit(source).hostname)
    if hosts.keys() == {UNREACHABLE}:
        raise NoNetwork(
            f"There is no network to download {title} from. Connect, or open a copy. "
            "If your network needs a proxy, put its address in HTTPS_PROXY."
        )
    # Each problem is reported once, since a proxy's failure is the same for every host.
    causes = "; ".join(f"{host} {problem}" for problem, host in hosts.items())
    again = "Try again to resume" if path.exists() else "Try again later"
    raise LensError(f"Could not download {title}: {causes}. {again}, or open a copy.")
