import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication
from PySide6.QtWidgets import QApplication

from linearlens.gui.lessons.library import outlines
from linearlens.gui.theme.look import THEMES, look_of
from tests.gui.audit import painted_text, texts
from tests.gui.support import hit, walk


def test_the_keyboard_alone_gives_the_svm_lesson_and_then_steps_sgd(window_on, qtbot):
    window = window_on()
    session, player = window.session, window.player
    player.animates = False
    hit(window, "Right", "L")
    qtbot.waitActive(QApplication.activeModalWidget())
    QApplication.activeModalWidget().activateWindow()
    hit(window, "Down", "Right", "Return")
    window.activateWindow()
    session.settle()
    assert player.path.stem == "svm-loss"
    hit(window, "F5")
    means = []
    while not player.at_end:
        hit(window, "PgDown")
        if "scores" in window.stage.shown:
            means.append(window.stage.panels["scores"].values()["mean"])
        assert QApplication.activeModalWidget() is None
    assert means.index("5.27") < means.index("0")
    hit(window, "F5", "Shift+L")
    assert (session.moment.data.builtin, session.moment.iteration) == ("fashion", 1)
    second = session.moment.params.tobytes()
    hit(window, "Right", "Right", "Left", "Left")
    assert (session.moment.params.tobytes(), session.moment.branch.length) == (second, 3)


def test_presenting_hides_the_controls_and_escape_restores_everything(window_on):
    window = window_on()
    before = window.size(), window.stage.shown, look_of(window.stage)
    hit(window, "F5")
    assert window.isFullScreen()
    assert not any(bar.isVisible() for bar in (window.sidebar, window.transport, window.timeline))
    assert min(each.pixels for each in painted_text(window)) >= window.height() / 45
    hit(window, "Ctrl+O", "L", "F1", "PgDown", "PgDown", "PgUp")
    assert QApplication.activeModalWidget() is None
    assert texts(window.audience.status)[:2] == ["step", "1"]
    hit(window, "3", "S", "Esc", "Esc")
    assert window.presenter.active
    hit(window, "Esc")
    assert (window.size(), window.stage.shown, look_of(window.stage)) == before
    assert window.sidebar.isVisible()
    assert window.audience.veil.isHidden()


def test_a_blank_screen_comes_back_on_the_next_press_without_moving_on(window_on):
    window = window_on("worked-svm")
    hit(window, "F5", ".")
    assert window.grab().toImage().pixelColor(300, 300) == QColor("black")
    hit(window, "PgDown")
    assert (window.audience.veil.isHidden(), window.session.moment.iteration) == (True, 0)


def test_a_panel_fills_the_stage_on_a_double_click_or_a_key(window_on, qtbot):
    window = window_on()
    qtbot.mouseDClick(window.stage.panels["curve"].plot.viewport(), Qt.MouseButton.LeftButton)
    window.session.settle()
    assert window.stage.panels["curve"].size() == window.stage.size()
    hit(window, "F")
    assert len(window.stage.shown) == 5
    hit(window, "2")
    assert window.stage.shown == ["landscape"]


def test_text_size_has_its_own_keys_and_never_goes_under_the_presented_minimum(window_on):
    window = window_on("worked-svm")
    hit(window, "Ctrl+=", "Ctrl+=")
    assert look_of(window.stage).scale == pytest.approx(1.2)
    hit(window, "F5", "-", "-")
    assert look_of(window.stage).text_px("small") >= window.height() / 45


def test_a_second_display_takes_the_panels_and_unplugging_it_loses_nothing(window_on):
    window = window_on()
    window.player.open("svm-loss")
    window.session.settle()
    presenter, screen = window.presenter, window.screen()
    presenter.start(on=screen)
    window.activateWindow()
    hit(window, "PgDown")
    assert window.stage.window() is presenter.projection
    assert "Read down each column" in window.presenter_view.notes.text
    assert not look_of(window.sidebar).presenting
    QGuiApplication.instance().screenRemoved.emit(screen)
    window.session.settle()
    assert window.stage.window() is window
    assert (window.stage.shown, window.player.page_number) == (["scores"], 1)


def test_the_theme_follows_the_system_until_one_is_chosen(window_on, monkeypatch):
    window, hints = window_on("worked-svm"), QGuiApplication.styleHints()
    monkeypatch.setattr(hints, "colorScheme", lambda: Qt.ColorScheme.Dark)
    hints.colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    window.session.settle()
    assert window.grab().toImage().pixelColor(2, 300) == QColor(THEMES["dark"].page)
    hit(window, "T")
    assert look_of(window.stage).theme is THEMES["projector"]


def test_the_clicker_goes_on_from_one_lesson_to_the_next(window_on):
    window = window_on("worked-svm")
    *_, (number, reveal) = (each for each in walk(window, "svm-loss") if not window.attempt.task)
    last = window.player.lesson.scene[number - 1]
    hit(window, "F5", "PgDown")
    assert (window.player.scene.section, window.presenter.active) == (outlines()["margin"][0], True)
    hit(window, "PgUp")
    assert (window.player.scene.id, window.player.page_number) == (last.id, reveal)
    hit(window, "X", "Shift+X")
    assert (window.player.scene.id, window.player.page_number) == (last.id, reveal)


def test_a_panel_with_no_room_is_named_by_its_key(window_on):
    window = window_on(size=(1024, 768))
    window.presenter.start(full_screen=False)
    window.session.settle()
    assert window.audience.unseen.text() == "more panels: key 5"
    hit(window, "5")
    assert (window.stage.shown, window.audience.unseen.isVisible()) == (["templates"], False)
