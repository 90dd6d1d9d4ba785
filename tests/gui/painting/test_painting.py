"""The quick ways of painting give the same picture as the plain ones."""

import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from linearlens.engine.explain.wording import read_number
from linearlens.gui.cli.application import application
from linearlens.gui.export.pictures import image_of, picture_bytes
from linearlens.gui.painting.cache import PixmapCache
from linearlens.gui.painting.pictures import signed_pixels
from linearlens.gui.painting.typeset import Tex, Typeset
from linearlens.gui.plots.marks import draw_line, draw_trace
from linearlens.gui.theme.look import Look


def levels(image):
    grey = image.convertToFormat(QImage.Format.Format_Grayscale8)
    rows = np.frombuffer(grey.constBits(), np.uint8).reshape(grey.height(), -1)
    return rows[:, : grey.width()].astype(int)


def painted(paint, ratio=1):
    application()
    image = QImage(400, 120, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(QColor("white"))
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint(painter)
    return levels(image)


@pytest.mark.parametrize("ratio", [1, 2])
@pytest.mark.parametrize("dashes", [(), (3, 2), (1, 2), (6, 2, 1, 2)])
def test_a_trace_looks_like_the_plain_line(dashes, ratio):
    x = np.linspace(0, 190, 30)
    points, pen = (
        np.column_stack([x + 5, 55 - 50 * np.exp(-x / 30)]),
        Look().pen("black", 3, dashes),
    )
    plain = painted(lambda painter: draw_line(painter, points, pen), ratio)
    quick = painted(lambda painter: draw_trace(painter, points, pen), ratio)
    assert np.abs(plain - quick).sum() < 0.2 * (255 - plain).sum()


def test_kept_marks_are_painted_again_only_for_a_new_key_or_an_export(qtbot):
    qtbot.addWidget(widget := QWidget())
    kept, calls, rect = PixmapCache(widget), [], QRectF(10, 10, 50, 50)

    def show(colour, ratio=1):
        def marks(painter):
            calls.append(colour)
            painter.fillRect(rect, QColor(colour))

        return painted(lambda painter: kept.paint(painter, rect, colour, marks), ratio)[30, 30]

    assert [show("black"), show("black"), show("gray"), show("gray")] == [0, 0, 128, 128]
    assert calls == ["black", "gray"]
    assert show("gray", ratio=3) == 128
    assert calls == ["black", "gray", "gray"]


@pytest.mark.parametrize("panel", ["curve", "scores", "hinge"])
def test_nothing_kept_is_stale_after_changes(stand, monkeypatch, panel):
    shown = stand(panel, "blobs")
    session = shown.session
    for act in (
        lambda: session.step(5),
        lambda: session.select(row=2, klass=1),
        lambda: session.change(margin=2.0, squared=True),
        lambda: session.change(class_weights=(3.0, 1.0, 1.0)),
        lambda: session.step(-2),
    ):
        act()
        session.settle()
        on_screen = levels(shown.grab().toImage())
        with monkeypatch.context() as patch:
            patch.setattr("linearlens.gui.painting.cache.is_on_screen", lambda *_: False)
            afresh = levels(shown.grab().toImage())
        assert np.abs(on_screen - afresh).max() <= 24


def test_an_exported_formula_has_no_more_ink_than_on_the_screen(qtbot):
    application()
    qtbot.addWidget(line := Typeset(lines=2))
    line.resize(100, 30)
    line.show_pieces([Tex("s_y - s_j")])
    drawing = QSvgRenderer(picture_bytes(line, "svg"))
    images = painted(drawing.render), levels(image_of(line, 4))
    exported, shown = ((image[60, -20] - image).clip(0).sum() for image in images)
    assert exported == pytest.approx(shown, rel=0.05)


@pytest.mark.parametrize("text", ["3.217e9", "−1.137e−16", "12,345", "loss 1,234.5 at 87.5%"])
def test_a_number_is_never_cut_into_another(text):
    application()
    for width in range(5, 140):
        shown = Look().elided(text, width)
        assert Look().text_width(shown) <= width + 1
        for word in shown.removesuffix("…").split():
            if any(map(str.isdigit, word)) and word not in text.split():
                assert "…" not in shown
                assert read_number(word) == pytest.approx(read_number(text), rel=0.15, abs=0)


def test_weights_that_have_all_but_vanished_are_drawn_like_any_others():
    values, theme = np.array([[-1, 0, 0.5, 1]], np.float32), Look().theme
    assert np.array_equal(signed_pixels(values * 2.0**-135, theme), signed_pixels(values, theme))
