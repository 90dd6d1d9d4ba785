"""ResNet-18's features against timm's, their accuracy, and the wait for a folder of photographs.

It downloads the network's weights, and takes about three minutes.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import timm
import torch
from PIL import Image
from safetensors.torch import load

from linearlens.engine.data import download, load_dataset
from linearlens.engine.data.networks import read_weights_file
from linearlens.engine.features import FEATURES
from linearlens.engine.features.pretrained import BATCH, THREADS, network_input
from linearlens.engine.run import Run
from linearlens.engine.settings import Settings
from tests.benchmarks.timing import Ratio, seconds

TIMED_IMAGES = 48
PHOTOGRAPHS = 200
PHONE_SIZE = 4032, 3024
RESNET = Settings(features="resnet18")


def measure(cifar: Path) -> Iterator[Ratio]:
    download("resnet18")
    data = load_dataset(cifar, per_class=100, val_size=1000, test_size=0)
    yield from against_timm(data)
    run = Run(data, RESNET)
    run.step(2000)
    accuracy = 100 * run.evaluate().val.accuracy
    work = "CIFAR-10 from 1,000 images, default settings"
    yield Ratio(work, accuracy, "on 1,000 others", at_least=80, unit="%")
    yield from_a_folder(data)


def against_timm(data) -> Iterator[Ratio]:
    images = data.train.x[:TIMED_IMAGES]
    model = timm.create_model("resnet18.a1_in1k").eval()
    model.load_state_dict(load(read_weights_file("resnet18")))
    model.reset_classifier(0)
    model = model.to(memory_format=torch.channels_last)
    mean, spread = (torch.tensor(model.pretrained_cfg[name]) for name in ("mean", "std"))
    enlarged = torch.from_numpy(np.stack([network_input(image) for image in images]))
    x = ((enlarged / 255 - mean) / spread).permute(0, 3, 1, 2)

    @torch.inference_mode()
    def peer():
        return torch.cat([model(batch) for batch in x.split(BATCH)]).numpy()

    def ours():
        return np.concatenate(list(FEATURES["resnet18"].in_batches(data, images)))

    error = float(np.abs(ours() - peer()).max())
    yield Ratio("Largest difference from timm", error * 1e6, "", at_most=1000, unit="millionths")
    torch.set_num_threads(1)
    cpu = [[cpu_seconds(ours), cpu_seconds(peer)] for _ in range(3)]
    yield speed("on one core, in CPU time", len(images), *np.min(cpu, axis=0))
    # A turn each, so that a busy spell of the machine slows both alike.
    times = {"ours": [], "peer": []}
    for threads in (1, THREADS) * 3:
        torch.set_num_threads(threads)
        times["peer"].append(seconds(peer, 1))
        times["ours"].append(seconds(ours, 1))
    yield speed("on all the cores", len(images), *map(min, times.values()))


def cpu_seconds(work) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def speed(how: str, count: int, ours: float, peer: float) -> Ratio:
    detail = f"{count / ours:.0f} images a second against {count / peer:.0f}"
    return Ratio(f"ResNet-18 against PyTorch, {how}", peer / ours, detail, at_least=1)


def from_a_folder(data) -> Ratio:
    """The photographs are CIFAR-10's cats and dogs, enlarged, with a sensor's grain added."""
    grain = np.random.default_rng(0).integers(0, 12, (*PHONE_SIZE[::-1], 1), np.uint8)
    with TemporaryDirectory() as folder:
        for name in ("cat", "dog"):
            Path(folder, name).mkdir()
            images = data.train.x[data.train.y == data.class_names.index(name)]
            for number, image in enumerate(images[: PHOTOGRAPHS // 2]):
                large = Image.fromarray(image.clip(0, 243)).resize(PHONE_SIZE, Image.BILINEAR)
                Image.fromarray(large + grain).save(Path(folder, name, f"{number}.jpg"), quality=90)
        start = time.perf_counter()
        cpu_start = time.process_time()
        run = Run(load_dataset(folder), RESNET)
        run.step(200)
        wait = time.perf_counter() - start
        cpu = time.process_time() - cpu_start
    detail = f"{cpu:.1f} s of CPU time; {run.evaluate().val.accuracy:.0%} in validation"
    return Ratio(
        "From 200 12-megapixel photographs to a trained classifier", wait, detail, unit="s"
    )
