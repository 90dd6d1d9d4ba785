"""HOG against scikit-image, and the accuracy that the features give on CIFAR-10."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from skimage.feature import hog

from linearlens.engine.data import load_dataset
from linearlens.engine.features.hog import hog_features
from linearlens.engine.run import Run
from linearlens.engine.settings import Settings
from tests.benchmarks.timing import Ratio, seconds, speedup


def measure(cifar: Path) -> Iterator[Ratio]:
    data = load_dataset(cifar)
    images = data.train.x[:2000]

    def peer():
        return [hog(image, 9, (8, 8), (2, 2), channel_axis=-1) for image in images]

    np.testing.assert_allclose(hog_features(images), peer(), atol=1e-5)
    ours = seconds(lambda: hog_features(images))
    yield speedup("HOG of 2,000 images, against scikit-image", ours, seconds(peer), at_least=3)

    for loss in ("svm", "softmax"):
        run = Run(data, Settings(features="hog+colour", loss=loss))
        run.seek_epoch(10)
        work = f"CIFAR-10 test accuracy, HOG + colour, {loss}"
        yield Ratio(work, 100 * run.test().accuracy, f"rate {run.rate:g}", at_least=56, unit="%")
