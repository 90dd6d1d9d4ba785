"""The forward pass of ResNet-18, up to its last layer. Nothing here trains."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

import numpy as np

from linearlens.engine.common.arrays import Floats, Pixels
from linearlens.engine.features.convolution import Convolution, WinogradConvolution, padded

Layer: TypeAlias = Callable[[Floats], Floats]

# Each channel's mean and standard deviation in ImageNet, on which the network was trained.
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
SPREAD = np.array([0.229, 0.224, 0.225], np.float32)
BATCH_NORM_EPSILON = 1e-5


class ResNet:
    """A first convolution, and then four stages of two residual blocks each.

    `weights` are named as in timm and torchvision.
    """

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self.first = _layer(weights, "conv1", "bn1", stride=2)
        self.stages = [
            [ResidualBlock(weights, f"layer{stage}.{block}") for block in (0, 1)]
            for stage in (1, 2, 3, 4)
        ]

    def activations(self, images: Pixels) -> list[Floats]:
        """Each stage's (N, rows, columns, channels) output, for (N, H, W, 1 or 3) images.

        The features are the mean of the last over its rows and columns.
        """
        # An image at a time, as the first layer's large arrays then stay in the processor's cache.
        x = np.concatenate([self._stem(image[None]) for image in images])
        outputs = []
        for stage in self.stages:
            for block in stage:
                x = block(x)
            outputs.append(x)
        return outputs

    def _stem(self, images: Pixels) -> Floats:
        x = (images / np.float32(255) - MEAN) / SPREAD
        return max_pool(relu(self.first(x)))


class ResidualBlock:
    """Two convolutions, whose result is added to the block's own input."""

    def __init__(self, weights: Mapping[str, Floats], name: str) -> None:
        halves = f"{name}.downsample.0.weight" in weights
        self.first = _layer(weights, f"{name}.conv1", f"{name}.bn1", stride=2 if halves else 1)
        self.second = _layer(weights, f"{name}.conv2", f"{name}.bn2", stride=1)
        self.shortcut: Layer = lambda x: x
        if halves:
            self.shortcut = _layer(weights, f"{name}.downsample.0", f"{name}.downsample.1", 2)

    def __call__(self, x: Floats) -> Floats:
        out = self.second(relu(self.first(x)))
        out += self.shortcut(x)
        return relu(out)


def relu(x: Floats) -> Floats:
    """Apply ReLU in place."""
    np.maximum(x, 0, out=x)
    return x


def max_pool(x: Floats) -> Floats:
    """The largest in each 3 × 3 patch, at stride 2. After a ReLU, padding with zeros is safe."""
    x = padded(x, 1, 1, 1)
    x = np.maximum(np.maximum(x[:, :-2:2], x[:, 1:-1:2]), x[:, 2::2])
    return np.maximum(np.maximum(x[:, :, :-2:2], x[:, :, 1:-1:2]), x[:, :, 2::2])


def _layer(weights: Mapping[str, Floats], convolution: str, norm: str, stride: int) -> Layer:
    """A convolution with its batch normalization, which is linear and so folds into the filters."""
    scale = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + BATCH_NORM_EPSILON)
    filters = weights[f"{convolution}.weight"] * scale[:, None, None, None]
    bias = weights[f"{norm}.bias"] - scale * weights[f"{norm}.running_mean"]
    # The last stage's images are too small to fill Winograd's tiles.
    if stride == 1 and not convolution.startswith("layer4"):
        return WinogradConvolution(filters, bias)
    return Convolution(filters, bias, stride)
