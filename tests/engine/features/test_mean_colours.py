import numpy as np
import pytest

from linearlens.engine.features.colour import colour_histogram, mean_colours


@pytest.mark.parametrize("channels", [1, 3])
def test_a_bin_has_the_mean_colour_of_its_own_pixels(channels):
    pixels = np.array([[200, 70, 60], [204, 72, 56], [10, 10, 250]], np.uint8)[:, :channels]
    image = pixels[None]
    shares, colours = colour_histogram(image), mean_colours(image)
    assert colours[shares.argmax()].tolist() == ([202, 71, 58] if channels == 3 else [202] * 3)
    assert np.count_nonzero(colours.any(axis=1)) == np.count_nonzero(shares) == 2
