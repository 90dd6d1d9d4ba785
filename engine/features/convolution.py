"""Convolutions of (N, H, W, C) arrays, each turned into matrix products."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from linearlens.engine.common.arrays import Floats


class Convolution:
    """Convolution by im2col: each patch becomes a row, and one product applies all the filters.

    `filters` is (out, in, height, width), as PyTorch keeps it. Zeros pad the image.
    """

    def __init__(self, filters: Floats, bias: Floats, stride: int) -> None:
        self.size = filters.shape[-1]
        self.matrix = filters.transpose(2, 3, 1, 0).reshape(-1, len(filters)).astype(np.float32)
        self.bias = bias.astype(np.float32)
        self.stride = stride

    def __call__(self, x: Floats) -> Floats:
        margin = self.size // 2
        patches = _patches(padded(x, margin, margin, margin), self.size, self.stride)
        out: Floats = patches.reshape(-1, len(self.matrix)) @ self.matrix
        out += self.bias
        return out.reshape(*patches.shape[:3], -1)


class WinogradConvolution:
    """A convolution with 3 × 3 filters at stride 1 that needs a quarter of the multiplications.

    This is Winograd's F(4 × 4, 3 × 3). Convolving is like multiplying polynomials, so each 6 × 6
    tile and each filter is transformed to 36 values. Those are multiplied in pairs, and transformed
    back into 4 × 4 outputs.
    """

    def __init__(self, filters: Floats, bias: Floats) -> None:
        flat = filters.transpose(2, 3, 1, 0).reshape(9, -1).astype(np.float32)
        self.matrices = (_FROM_FILTER @ flat).reshape(36, -1, len(filters))
        self.bias = bias.astype(np.float32)

    def __call__(self, x: Floats) -> Floats:
        count, height, width, channels = x.shape
        tiles = _patches(padded(x, 1, 1 + -height % 4, 1 + -width % 4), 6, 4)
        rows, columns = tiles.shape[1:3]
        points = _FROM_TILE @ tiles.transpose(3, 4, 0, 1, 2, 5).reshape(36, -1)
        products = points.reshape(36, -1, channels) @ self.matrices
        blocks = (_TO_OUTPUT @ products.reshape(36, -1)).reshape(4, 4, count, rows, columns, -1)
        out = blocks.transpose(2, 3, 0, 4, 1, 5).reshape(count, 4 * rows, 4 * columns, -1)
        result: Floats = out[:, :height, :width] + self.bias
        return result


def padded(x: Floats, before: int, below: int, right: int) -> Floats:
    """Pad images with zeros: `before` at the top and left, then `below` and `right`."""
    count, height, width, channels = x.shape
    out = np.zeros((count, before + height + below, before + width + right, channels), x.dtype)
    out[:, before : before + height, before : before + width] = x
    return out


def _patches(x: Floats, size: int, stride: int) -> Floats:
    """A view of shape (N, rows, columns, size, size, C)."""
    windows = sliding_window_view(x, (size, size), axis=(1, 2))
    return windows[:, ::stride, ::stride].transpose(0, 1, 2, 4, 5, 3)


def _in_two_dimensions(matrix: Floats) -> Floats:
    return np.kron(matrix, matrix).astype(np.float32)


def _evaluation(terms: int) -> Floats:
    """The matrix from a polynomial's coefficients to its values at five points and infinity."""
    powers = np.vander([0.0, 1, -1, 2, -0.5], terms, increasing=True)
    return np.vstack([powers, np.eye(terms)[-1]])


_FROM_FILTER = _in_two_dimensions(_evaluation(3))
_FROM_TILE = _in_two_dimensions(np.linalg.inv(_evaluation(6)).T.round(12))
_TO_OUTPUT = _in_two_dimensions(_evaluation(4).T)
