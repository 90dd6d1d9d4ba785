from itertools import product

import numpy as np
import pytest
from PySide6.QtGui import QColor

from linearlens.gui.painting.pictures import diverging_colours
from linearlens.gui.panels.landscape.terrain import BAND_MIDDLES, colours_at
from linearlens.gui.theme.look import BACKGROUNDS, TEXT_COLOURS, THEMES, Look, class_marker

LEAST_CONTRAST = {"light": 4.5, "dark": 4.5, "projector": 7.0}
# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
PROTANOPIA = [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]]
DEUTERANOPIA = [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]]


def linear(colour):
    values = np.array(QColor(colour).getRgbF()[:3]) if isinstance(colour, str) else colour / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def luminance(colour):
    return linear(colour) @ [0.2126, 0.7152, 0.0722]


def contrast(one, other):
    darker, lighter = sorted([luminance(one), luminance(other)])
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("name", THEMES)
def test_every_text_colour_stands_out_on_every_background(name):
    theme = THEMES[name]
    inks = [*(getattr(theme, role) for role in TEXT_COLOURS), *theme.runs]
    pairs = [
        *product(inks, (getattr(theme, role) for role in BACKGROUNDS)),
        (theme.on_accent, theme.accent),
    ]
    assert [pair for pair in pairs if contrast(*pair) < LEAST_CONTRAST[name]] == []


@pytest.mark.parametrize("eye", [PROTANOPIA, DEUTERANOPIA])
@pytest.mark.parametrize("theme", THEMES.values())
def test_paired_colours_differ_without_red_and_green(theme, eye):
    signed = diverging_colours(theme)
    for one, other in [(theme.accent, theme.warm), (signed[40], signed[214])]:
        seen = [np.clip(eye @ linear(colour), 0, 1) ** (1 / 2.2) for colour in (one, other)]
        assert np.linalg.norm(seen[0] - seen[1]) > 0.4


@pytest.mark.parametrize("theme", THEMES.values())
def test_in_greyscale_the_landscape_keeps_its_order_and_marks_tell_things_apart(theme):
    look = Look(theme)
    steps = np.diff(luminance(colours_at(theme, BAND_MIDDLES)))
    assert (steps > 0).all() if theme.is_dark else (steps < 0).all()
    assert len({class_marker(index) for index in range(10)}) == 10
    assert len({(class_marker(index), look.class_colour(index)) for index in range(100)}) == 100
    assert len({look.run_colour(index) for index in range(8)}) == 8
