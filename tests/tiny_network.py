"""A ResNet-18 with few channels and random weights, which stands in for the published one."""

import hashlib
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image
from safetensors.numpy import save

from linearlens.engine.data import cache_folder
from linearlens.engine.data.networks import NETWORKS
from linearlens.engine.features import pretrained

CHANNELS = (4, 6, 8, 12)


@cache
def weights():
    random = np.random.default_rng(0)
    made = {}

    def add(convolution, norm, inputs, outputs, size):
        spread = np.sqrt(2 / (inputs * size * size))
        made[f"{convolution}.weight"] = random.normal(0, spread, (outputs, inputs, size, size))
        for name in ("weight", "running_var"):
            made[f"{norm}.{name}"] = random.uniform(0.5, 1.5, outputs)
        for name in ("bias", "running_mean"):
            made[f"{norm}.{name}"] = random.normal(0, 0.2, outputs)

    add("conv1", "bn1", 3, CHANNELS[0], 7)
    inputs = CHANNELS[0]
    for stage, outputs in enumerate(CHANNELS, start=1):
        for block in (f"layer{stage}.0", f"layer{stage}.1"):
            add(f"{block}.conv1", f"{block}.bn1", inputs, outputs, 3)
            add(f"{block}.conv2", f"{block}.bn2", outputs, outputs, 3)
            if inputs != outputs:
                add(f"{block}.downsample.0", f"{block}.downsample.1", inputs, outputs, 1)
            inputs = outputs
    return {name: array.astype(np.float32) for name, array in made.items()}


def content():
    return save(weights())


@contextmanager
def published(side=64):
    """Makes these the published weights. Yields a mock of the Hub's client.

    Small images are enlarged only to `side`, which is quicker.
    """

    def download(repository, name, *, local_dir, tqdm_class, **options):
        with tqdm_class(total=len(content())) as bar:
            bar.update(len(content()))
        path = Path(local_dir, name)
        path.write_bytes(content())
        return str(path)

    digest = hashlib.sha256(content()).hexdigest()
    tiny = replace(NETWORKS["resnet18"], size=len(content()), sha256=digest, width=CHANNELS[-1])
    with (
        patch.dict(NETWORKS, resnet18=tiny),
        patch.object(pretrained, "SMALL_SIDE", side),
        patch("huggingface_hub.hf_hub_download", side_effect=download) as client,
    ):
        try:
            yield client
        finally:
            forget_loaded()


def install():
    (cache_folder() / "resnet18.safetensors").write_bytes(content())


def uninstall():
    """As on another computer, which has neither the weights nor any features in its cache."""
    for path in cache_folder().rglob("*"):
        if path.is_file():
            path.unlink()
    forget_loaded()


def forget_loaded():
    pretrained._network.cache_clear()
    pretrained._activations.cache_clear()


def write_photographs(folder, per_class=10):
    """Two classes that differ only in fine stripes, which a 32 × 32 copy averages away."""
    random = np.random.default_rng(0)
    stripes = np.tile(60.0 * (np.arange(224) // 2 % 2) - 30, (224, 1))
    for name, pattern in (("across", stripes.T), ("down", stripes)):
        (folder / name).mkdir(parents=True)
        for number in range(per_class):
            colour = random.uniform(120, 136, 3)
            pixels = (pattern[..., None] + colour).astype(np.uint8)
            Image.fromarray(pixels).save(folder / name / f"{number}.png")
    return folder
