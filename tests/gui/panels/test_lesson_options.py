"""Options with which a lesson shows only a part of a panel."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.gui.audit import texts


def test_a_hidden_ring_appears_with_the_first_pick_and_guards_its_point(stand):
    shown = stand("plane", "blobs", options={"ring": False})
    field, data = shown.panel.field, shown.session.moment.data
    QTest.keyClick(field, Qt.Key.Key_Delete)
    shown.session.settle()
    assert shown.session.moment.data is data
    assert len(field.picked) == 0
    QTest.keyClick(field, Qt.Key.Key_Up)
    shown.session.settle()
    assert field.picked.tolist() == [data.train.x[1].tolist()]


def test_bare_points_have_no_accuracy(stand):
    shown = stand("plane", "blobs", options={"regions": False, "mistakes": False})
    assert shown.panel.figures.text == "201 training points"


def test_no_clustered_point_is_ringed_until_one_is_picked(stand):
    shown = stand("clusters", "blobs", options={"k": 3, "ring": False})
    assert shown.panel.content.selected is None
    QTest.keyClick(shown.panel.scatter, Qt.Key.Key_Up)
    shown.session.settle()
    assert shown.panel.content.selected is not None


def test_the_marked_template_stands_alone(stand):
    shown = stand("templates", options={"source": "cifar10", "marked": 7, "alone": True})
    assert {"horse", "deer"} & set(texts(shown)) == {"horse"}


def test_a_ring_is_drawn_around_its_place_on_a_template(stand):
    shown = stand("templates", options={"source": "cifar10", "marked": 7, "alone": True})
    grid = shown.panel.grid
    plain = grid.grab().toImage()
    shown.panel.set_options(rings=[(0.25, 0.5)])
    shown.session.settle()
    ringed, picture = grid.grab().toImage(), grid.map_rect(grid.tiles[0])
    y = round(picture.center().y())
    changed = [x for x in range(plain.width()) if plain.pixel(x, y) != ringed.pixel(x, y)]
    assert abs((changed[0] + changed[-1]) / 2 - picture.left() - picture.width() / 4) < 2


def test_a_step_shows_only_its_pictures_or_its_check(stand):
    shown = stand("step", "worked-step", options={"show": "check"}, loss="softmax")
    titles = [line.title for line in shown.panel.figure.page.lines]
    assert titles == ["Data gradient", "Numerical gradient"]
    assert not shown.panel.row.isVisible()
    shown.panel.set_options(show="pictures")
    shown.session.settle()
    assert shown.panel.figure.page.lines == []
    assert shown.panel.row.isVisible()
