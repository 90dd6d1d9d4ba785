import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from linearlens.gui.panels import PANELS
from tests.gui.audit import texts


def point_at(window, widget):
    QTest.mouseMove(window.windowHandle(), widget.mapTo(window, QPoint(20, 12)))
    window.session.settle()


@pytest.mark.parametrize("presenting", [False, True])
def test_options_show_only_under_the_pointer_or_the_keys_and_move_nothing(window_on, presenting):
    window = window_on()
    if presenting:
        window.presenter.start(full_screen=False)
    panel, other = window.stage.panels["scores"], window.stage.panels["curve"]
    point_at(window, other)
    at_rest = panel.body_area.geometry()
    assert "Worst" not in texts(panel)
    assert PANELS["scores"].subtitle in texts(panel)
    point_at(window, panel)
    assert "Worst" in texts(panel)
    assert panel.body_area.geometry() == at_rest
    panel.table.setFocus(Qt.FocusReason.MouseFocusReason)
    point_at(window, other)
    assert "Worst" not in texts(panel)
    panel.menu_button.setFocus(Qt.FocusReason.TabFocusReason)
    assert "Worst" in texts(panel)


def test_the_first_screen_names_all_five_in_plain_words_and_gives_the_plots_room(window_on):
    window = window_on(size=(1280, 700))
    point_at(window, window.sidebar)
    assert len(window.stage.shown) == 5
    assert {PANELS[key].subtitle for key in window.stage.shown} <= set(texts(window))
    assert min(window.stage.panels[key].height() for key in ("curve", "landscape")) > 290
    assert len(window.stage.panels["scores"].sheet().classes) == 10
