import numpy as np
import pytest
from PySide6.QtCore import Qt

from tests.gui.audit import painted_text, text_faults, texts
from tests.gui.panels.datasets import noisy
from tests.gui.panels.gestures import click, press


def test_maps_are_ranked_and_a_click_shows_that_class_s_sum(stand):
    shown = stand("evidence", "worked-pixels")
    grid = shown.panel.grid
    ranked = [text for text in texts(grid) if text in ("cat", "bird", "plane")]
    assert ranked == ["bird", "plane", "cat"]
    assert "Drop or paste" in shown.panel.header.state.small_print[0]
    click(grid, grid.tiles[2].caption.center())
    assert "17.6 + (−115.5) + 1.1 = −96.8" in shown.panel.sum.text
    assert shown.panel.values()["score"] == "−96.80"


def test_a_picture_is_preprocessed_like_the_data_and_can_be_dismissed(stand):
    data = noisy(3, (4, 4, 3))
    shown = stand("evidence", data, steps=5)
    picture, params = data.test.x[1], shown.session.moment.params
    shown.session.show_picture(picture)
    shown.session.settle()
    x = (picture - data.train.x.mean(axis=0)).ravel() / 255
    assert shown.panel.values()["score"] == f"{np.max(params[:, :-1] @ x + params[:, -1]):.2f}"
    assert {"Your picture", "not known"} <= set(texts(shown))
    button = shown.panel.dismiss.button
    assert button.isVisible()
    click(button)
    assert shown.session.picture is None
    assert shown.panel.values()["true_class"] == "<b>x</b>"
    press(shown.panel.example_figure, Qt.Key.Key_Down)
    assert "Training example 1" in texts(shown)


@pytest.mark.parametrize("height", range(330, 700, 45))
def test_bars_that_leave_out_a_class_say_so(stand, height):
    made = stand("evidence", steps=5, size=(1200, height))
    written = [each.text for each in painted_text(made.panel.example_figure)]
    bars = len([spot for spot in made.panel.example_figure.spots if spot.target.press])
    assert bars == 10 or f"{bars} of 10 classes shown" in written
    assert bars == 10 or height < 480


@pytest.mark.parametrize("size", [(330, 290), (1200, 400)])
def test_one_class_is_multiplied_out_and_then_summed(stand, size):
    shown = stand("evidence", "worked-pixels", size=size, options={"view": "one", "reveal": 1})
    shown.session.select(klass=0)
    shown.session.settle()
    words = [text for text in texts(shown.panel.product) if text[0].isalpha()]
    assert words == ["input", "weights: cat" if size[0] > 1000 else "cat"]
    shown.panel.set_options(reveal=3)
    shown.session.settle()
    sums = ["for", "17.60", "against", "−115.50", "bias", "1.10", "score", "−96.80"]
    assert texts(shown.panel.product)[-8:] == sums
    assert text_faults(shown) == []


@pytest.mark.parametrize("features", ["pixels", "hog"])
def test_a_sum_of_rounded_terms_adds_up_or_says_that_it_does_not(stand, features):
    shown = stand("evidence", steps=20, options={"view": "one"}, features=features)
    for klass in range(10):
        shown.session.select(klass=klass)
        shown.session.settle()
        *terms, score = (text.replace("−", "-") for text in texts(shown.panel.product)[-7::2])
        adds_up = sum(map(float, terms)) == pytest.approx(float(score.lstrip("≈")))
        assert adds_up != score.startswith("≈")
