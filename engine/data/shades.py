"""Converts pixels on any scale to bytes."""

import numpy as np

from linearlens.engine.common.arrays import Array, Pixels, slices

_NEARLY_WHITE = 224


def value_range(train: Array) -> tuple[float, float]:
    """The values that stand for black and for white in these images."""
    if train.dtype == np.uint8:
        return 0, 255
    low, high = float(train.min()), float(train.max())
    if low >= 0:
        # Resampling or added noise takes fractions past 1.
        if 1.001 < high < 15 and np.any(train[:100] % 1):
            return 0, high
        # Fractions, the 0 to 16 of the classic 8 x 8 digits, or bytes.
        for white in (1, 16, 255):
            if high <= white * 1.001 and (white != 16 or high >= 15):
                return 0, white
        # Cameras and scanners keep 10, 12 or 14 bits in 16.
        return 0, 65535 if train.dtype == np.uint16 and high >= 1 << 15 else high
    return (-1, 1) if -1 <= low < -0.5 and high <= 1 else (low, max(high, 0))


def to_pixels(x: Array, shades: tuple[float, float]) -> Pixels:
    """Convert (N, H, W, C) images to bytes, with no transparency."""
    black, white = shades
    if x.dtype != np.uint8:
        scaled = np.empty(x.shape, np.uint8)
        for part in slices(len(x), 256):
            block = (x[part].astype(np.float64) - black) / (white - black)
            scaled[part] = np.rint(block.clip(0, 1) * 255)
        x = scaled
    if x.shape[3] == 4:
        x = np.array([opaque(picture) for picture in x], np.uint8).reshape(*x.shape[:3], 3)
    return np.ascontiguousarray(x)


def opaque(picture: Pixels) -> Pixels:
    """An RGBA picture composed on white, or on black if white would hide all that it shows."""
    colours = picture[..., :3]
    opacity = picture[..., 3:].astype(np.uint16)
    # Adding 127 makes the division by 255 round to the nearest whole number.
    on_white: Pixels = (255 - ((255 - colours) * opacity + 127) // 255).astype(np.uint8)
    if on_white.min() < _NEARLY_WHITE or not opacity.any() or colours.max() < _NEARLY_WHITE:
        return on_white
    on_black: Pixels = ((colours * opacity + 127) // 255).astype(np.uint8)
    return on_black if np.ptp(on_black) > np.ptp(on_white) else on_white
