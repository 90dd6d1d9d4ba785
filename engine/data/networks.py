"""The weights of pretrained networks: where they are, and fetching them on request."""

import hashlib
import logging
import tempfile
import threading
from concurrent.futures import Future, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from linearlens.engine.common.errors import LensError, NoNetwork, describe
from linearlens.engine.common.portable import added
from linearlens.engine.common.progress import Cancelled, Progress
from linearlens.engine.data import cache

FILE_NAME = "model.safetensors"
POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Network:
    """One file on the Hugging Face Hub. `width` is the number of features that it gives."""

    title: str
    repository: str
    revision: str
    size: int
    sha256: str
    width: int

    @property
    def size_text(self) -> str:
        return f"{self.size / 1e6:.0f} MB"


NETWORKS = {
    "resnet18": Network(
        "ResNet-18",
        "timm/resnet18.a1_in1k",
        "491b427b45c94c7fb0e78b5474cc919aff584bbf",
        46_807_446,
        "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
        512,
    )
}


class WeightsMissing(LensError):
    """The weights of the network `name` must be downloaded, or a copy of them opened, first."""

    def __init__(self, name: str, problem: str = "are not on this computer yet") -> None:
        network = NETWORKS[name]
        self.name = name
        self.problem = f"The weights of {network.title} {problem}."
        super().__init__(
            f"{self.problem} Run `linearlens data {name} --download` ({network.size_text}), or "
            f"open a copy of {FILE_NAME} from {network.repository}."
        )


def is_network(name: object) -> bool:
    return isinstance(name, str) and name in NETWORKS


def weight_files(name: str) -> list[Path]:
    """The files of the right size, in the cache and in the app's data folder."""
    places = [_cached_path(name), *map(_file_in, added("data"))]
    return [path for path in places if _has_size(path, NETWORKS[name].size)]


def read_weights_file(name: str) -> bytes:
    """The content of the first copy that is intact."""
    problem = WeightsMissing(name)
    for path in weight_files(name):
        try:
            return _checked(name, path)
        except LensError:
            problem = WeightsMissing(name, f"in {path} are damaged")
    raise problem


def keep_copy(name: str, path: Path) -> None:
    """Check the user's file of weights and copy it to the cache, so the original can be moved."""
    _store(name, _checked(name, _file_in(path)))


def download_weights(name: str, progress: Progress) -> None:
    try:
        read_weights_file(name)
    except WeightsMissing:
        _store(name, _fetched(name, progress))
    progress(1.0)


def _cached_path(name: str) -> Path:
    return cache.cache_folder() / f"{name}.safetensors"


def _file_in(path: Path) -> Path:
    return path / FILE_NAME if path.is_dir() else path


def _has_size(path: Path, size: int) -> bool:
    try:
        return path.stat().st_size == size
    except OSError:
        return False


def _checked(name: str, path: Path) -> bytes:
    network = NETWORKS[name]
    try:
        with path.open("rb") as file:
            content = file.read(network.size + 1)
    except OSError as error:
        raise LensError(f"Could not read {path.name}: {describe(error)}.") from error
    if hashlib.sha256(content).hexdigest() != network.sha256:
        raise LensError(
            f"{path.name} is not the published weights of {network.title}, which are "
            f"{FILE_NAME} from {network.repository} ({network.size_text})."
        )
    return content


def _store(name: str, content: bytes) -> None:
    try:
        with cache.writing(_cached_path(name)) as file:
            file.write(content)
    except OSError as error:
        raise LensError(f"Could not store {NETWORKS[name].title}: {describe(error)}.") from error


def _fetched(name: str, progress: Progress) -> bytes:
    """Download a network's weights.

    The Hub's client cannot be interrupted while it waits, so it has a thread of its own.
    """
    transfer = _Transfer(name)
    threading.Thread(target=transfer.run, name="linearlens-download", daemon=True).start()
    try:
        while wait([transfer.content], POLL_SECONDS).not_done:
            progress(min(0.99, transfer.arrived / NETWORKS[name].size))
    finally:
        transfer.is_unwanted = True
    return transfer.content.result()


class _Transfer:
    """One download, into a temporary folder."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.arrived = 0.0
        self.is_unwanted = False
        self.content: Future[bytes] = Future()

    def run(self) -> None:
        try:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                self.content.set_result(_checked(self.name, self._download_to(folder)))
        except BaseException as error:
            self.content.set_exception(error)

    def _download_to(self, folder: str) -> Path:
        # Imported late, because these modules are slow to import.
        try:
            from huggingface_hub import hf_hub_download
            from huggingface_hub.errors import LocalEntryNotFoundError
        except ImportError as error:
            raise LensError(
                "The Hugging Face Hub's client is not installed, as on Windows for ARM it needs "
                "Python 3.12. Open a copy of the weights instead."
            ) from error
        from tqdm import tqdm

        transfer = self
        network = NETWORKS[self.name]

        class Counter(tqdm):  # type: ignore[misc]
            """A hidden progress bar, which records the bytes received and stops on a cancel."""

            def __init__(self, **options: Any) -> None:
                super().__init__(**options | {"disable": True})

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0
                transfer.arrived = max(transfer.arrived, self.n)
                if transfer.is_unwanted:
                    raise Cancelled

        try:
            path = hf_hub_download(
                network.repository,
                FILE_NAME,
                revision=network.revision,
                local_dir=folder,
                # The file is public, so the user's own login is not sent.
                token=False,
                tqdm_class=Counter,
            )
        except LocalEntryNotFoundError as error:
            raise NoNetwork(
                f"The Hugging Face Hub cannot be reached to download {network.title}. Connect, or "
                f"open a copy of {FILE_NAME} from {network.repository}."
            ) from error
        except Exception as error:  # The client passes on the errors of several libraries.
            logging.getLogger("linearlens").info("The download failed", exc_info=error)
            raise LensError(
                f"Could not download {network.title} ({type(error).__name__}). Try again later, "
                "or open a copy."
            ) from error
        return Path(path)
