import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.gui.audit import text_faults, texts
from tests.gui.panels.gestures import SHIFT, click, click_plot, drag
from tests.gui.support import ROOMS


def test_the_lectures_step_is_written_out_and_taken(stand):
    shown = stand("descent", "blobs", size=(760, 480))
    panel = shown.panel
    assert panel.rule.text.endswith("12 − 1/3 × 6 = 10")
    assert {"w = 12", "derivative 6"} <= set(texts(shown))
    click(panel.step)
    assert (panel.values()["weight"], panel.values()["loss"]) == ("10", "8")
    click(panel.step)
    click(panel.back)
    assert panel.options.steps == 1
    click(panel.reset)
    assert panel.values()["weight"] == "12"
    assert shown.session.moment.iteration == 0


@pytest.mark.parametrize(
    ("rate", "verdict"),
    [(0.05, "converges slowly"), (1 / 3, "converges:"), (1.8, "overshoots"), (2.1, "diverges")],
)
def test_each_named_rate_does_what_it_says(stand, rate, verdict):
    shown = stand("descent", "blobs", size=(760, 480), options={"steps": 5})
    click(shown.panel.rates.buttons[rate])
    weight = float(shown.panel.values()["weight"].replace("−", "-"))
    assert weight == pytest.approx(6 + 6 * (1 - rate) ** 5, rel=1e-3)
    assert verdict in shown.panel.note.text


def test_the_start_moves_by_pointer_and_by_key(stand):
    panel = stand("descent", "blobs").panel
    click_plot(panel.plot, 6, 25)
    assert panel.options.start == 12
    drag(panel.plot, (12, 18), (1, 20))
    assert panel.options.start == 1
    QTest.keyClick(panel.plot, Qt.Key.Key_Right, SHIFT)
    QTest.keyClick(panel.plot, Qt.Key.Key_Up)
    assert (panel.options.start, panel.values()["weight"]) == (1.5, "3")


def test_stepping_stops_at_the_start_and_where_the_path_leaves_the_chart(stand):
    shown = stand("descent", "blobs", options={"rate": 10})
    shown.panel.step_by(-3)
    assert shown.panel.options.steps == 0
    shown.panel.step_by(50)
    shown.session.settle()
    assert shown.panel.values()["weight"] == "−4368"
    assert "off the chart" in shown.panel.rule.text
    shown.panel.step_by(-1)
    assert shown.panel.values()["weight"] == "492"


@pytest.mark.parametrize(("size", "look"), [((320, 270), None), *ROOMS])
def test_random_search_is_legible_beside_descent(stand, size, look):
    shown = stand("descent", "blobs", size=size, look=look, options={"steps": 8, "search": True})
    figures = shown.panel.values()
    assert float(figures["loss"]) < float(figures["search_loss"])
    assert f"loss {figures['search_loss']}" in texts(shown)
    assert text_faults(shown, shown.panel.look.text_px("small")) == []


def test_on_a_non_convex_loss_descent_stops_in_a_local_minimum(stand):
    options = {"ripple": 16, "flats": True, "start": 14, "rate": 0.03, "steps": 60}
    shown = stand("descent", "blobs", size=(760, 480), options=options)
    figures = shown.panel.values()
    assert float(figures["weight"]) == pytest.approx(11.9, abs=0.01)
    assert float(figures["loss"]) > 18
    names = [
        text for text in texts(shown) if text.startswith(("local", "global", "minimum", "maximum"))
    ]
    expected = "local minimum local maximum global minimum local maximum local minimum"
    assert " ".join(names) == expected
    assert "to the minimum" not in " ".join(texts(shown))
