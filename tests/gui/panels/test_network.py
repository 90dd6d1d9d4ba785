import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from linearlens.engine import load_dataset
from linearlens.engine.analysis.feature_comparison import stored_figures
from linearlens.gui.panels import panel_class
from tests import tiny_network
from tests.gui.audit import text_faults
from tests.gui.support import ROOMS


@pytest.fixture(autouse=True)
def network(private_folders):
    with tiny_network.published():
        tiny_network.install()
        yield


def test_the_stored_figures_bear_out_the_lessons_answer():
    pixels, hog, pretrained = stored_figures().comparison.accuracies
    assert pixels < hog < 0.5
    assert 0.8 <= pretrained < 0.85


def test_a_click_on_a_stored_score_shows_its_map_and_leaves_the_run_alone(stand):
    shown = stand("network", "blobs", size=(900, 400), options={"map": True})
    figure = shown.panel.layers
    assert shown.panel.values()["class"] == "cat"
    shown.grab()
    bar = next(spot for spot in figure.spots if spot.target.tip.startswith("truck"))
    QTest.mouseClick(figure, Qt.MouseButton.LeftButton, pos=bar.rect.center().toPoint())
    shown.session.settle()
    assert shown.panel.values()["class"] == "truck"
    assert figure.map.mean() == pytest.approx(figure.prediction.scores[0, 9])
    assert shown.session.selection.klass is None


@pytest.mark.parametrize(
    ("panel", "options"),
    [("network", {}), ("network", {"view": "accuracy"}), ("templates", {"numbers": True})],
)
def test_live_figures_are_legible(stand, panel, options):
    data = load_dataset("fashion", per_class=2, val_size=10, test_size=0)
    for size, look in [(panel_class(panel).least_size, None), *ROOMS]:
        shown = stand(panel, data, 5, size, look, options, features="resnet18")
        assert not text_faults(shown.panel), size
        assert not shown.notices
