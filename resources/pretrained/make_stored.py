"""Remakes stored.npz, the figures that the `features` lesson shows until the weights are there.

It needs CIFAR-10 and the weights of ResNet-18, and takes about a minute:

    linearlens data cifar10 --download
    linearlens data resnet18 --download
    python resources/pretrained/make_stored.py

The file holds accuracies, and the network's response to the bundled photograph of a cat. It holds
no image of CIFAR-10's, and none of the network's weights.
"""

from typing import Any

import numpy as np

from linearlens import resources
from linearlens.engine.analysis.activation_maps import activation_maps
from linearlens.engine.analysis.feature_comparison import (
    COMPARED,
    STORED_FILE,
    most_varied_channels,
    train_compared,
)
from linearlens.engine.data import load_dataset, read_picture
from linearlens.engine.data.derived import PHOTO_SIDE
from linearlens.engine.features.pretrained import Pretrained
from linearlens.engine.model.inputs import Inputs


def main() -> None:
    data = load_dataset("cifar10", per_class=100, val_size=1000, test_size=0)
    inputs = Inputs(data, "resnet18")
    trials = train_compared(inputs)
    trained = trials["resnet18"].state
    assert trained
    assert isinstance(inputs.feature, Pretrained)

    photograph = resources.FOLDER / "pictures" / "cat.png"
    cat = read_picture(photograph, data.shape)
    data.derived.add_photo(cat, read_picture(photograph, (PHOTO_SIDE, PHOTO_SIDE, 3)))
    stages = inputs.feature.activations(data, cat)
    arrays: dict[str, Any] = {
        "accuracies": [trials[name].val_accuracy for name in COMPARED],
        "counts": [len(data.train), len(data.val)],
        "class_names": data.class_names,
        "channels": [stage.shape[2] for stage in stages],
        "x": inputs.transform(cat[None])[0],
        "maps": activation_maps(inputs, trained.params, cat),
    }
    for index, stage in enumerate(stages):
        arrays[f"stage_{index}"] = most_varied_channels(stage).astype(np.float16)
    np.savez_compressed(STORED_FILE, **arrays)
    print(dict(zip(COMPARED, arrays["accuracies"], strict=True)))


if __name__ == "__main__":
    main()
