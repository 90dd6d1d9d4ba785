import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from linearlens.engine.perturb import PERTURBATIONS
from tests.gui.audit import text_faults, texts
from tests.gui.panels.datasets import noise
from tests.gui.panels.gestures import choose, click, press, spot


def test_distances_are_those_of_the_pixels(stand):
    made = stand("perturb", noise(), options={"kind": "flip"})
    train = made.session.moment.data.train
    image = train.x[0].astype(float)
    for metric, order in (("l1", 1), ("l2", 2)):
        choose(made, metric=metric)
        flipped = np.linalg.norm((image - image[:, ::-1]).ravel(), order)
        others = np.linalg.norm((train.x[train.y != 0] - image).reshape(40, -1), order, axis=1)
        values = made.panel.values()
        assert values["distance"] == f"{flipped:,.0f}"
        assert values["other_distance"] == f"{others.min():,.0f}"
        assert {values["distance"], values["other_distance"]} <= set(texts(made))


def test_a_changed_prediction_is_marked_and_scores_follow_the_run(stand):
    made = stand("perturb", noise(names=("dim", "bright")), options={"kind": "lighting"})
    click(made.panel.browser.next)
    made.session.step(30)
    made.session.settle()
    moment = made.session.moment
    scores = moment.params[:, :-1] @ moment.inputs.rows([1])[0] + moment.params[:, -1]
    np.testing.assert_allclose(made.panel.figure.prediction.scores[0], scores, atol=1e-4)
    assert "Changed: bright → dim" in texts(made)
    choose(made, amount=0)
    assert "Still predicts bright" in texts(made)
    click(made.panel.figure, spot(made.panel.figure, "dim:"))
    assert made.session.selection.klass == 0


def test_each_change_has_its_own_slider_and_amount(stand):
    made = stand("perturb", noise())
    panel = made.panel
    press(panel.amounts["shift"].slider, Qt.Key.Key_Up)
    assert panel.options.amount == PERTURBATIONS["shift"].usual + 1
    press(panel.kinds, Qt.Key.Key_Down)
    assert (panel.options.kind, panel.amount) == ("turn", PERTURBATIONS["turn"].usual)
    assert [name for name, control in panel.amounts.items() if control.isVisible()] == ["turn"]
    field = panel.amounts["turn"].field
    field.selectAll()
    QTest.keyClicks(field, "999")
    press(field, Qt.Key.Key_Return)
    assert (panel.amount, field.text()) == (180, "180")


def test_the_users_picture_has_no_other_class(stand):
    made = stand("perturb", noise(), options={"kind": "lighting", "amount": -50})
    made.session.show_picture(np.full((12, 16, 3), 100, np.uint8))
    made.session.settle()
    values = made.panel.values()
    assert (values["distance"], values["other_distance"]) == ("1,200", None)


def test_the_photograph_is_changed_with_no_scores_whatever_the_data(stand):
    made = stand("perturb", "blobs", options={"source": "photo", "kind": "lighting"})
    content = made.panel.figure.content
    assert content.subject.image.shape == (256, 256, 3)
    np.testing.assert_allclose(content.changed, content.subject.image / 2, atol=0.5)
    assert "Stefan van der Walt" in made.panel.header.state.small_print[0]
    assert (made.panel.values()["after"], text_faults(made)) == (None, [])


def test_the_scores_can_be_hidden(stand):
    made = stand("perturb", steps=5, size=(340, 300), options={"scores": False})
    assert "to other class" in texts(made)
    assert ("trousers" in texts(made), text_faults(made)) == (False, [])


def test_clutter_spares_the_cat_and_a_guessed_background_is_declared(stand):
    options = {"source": "wide-photo", "kind": "background", "amount": 100}
    made = stand("perturb", noise(), options=options)
    content = made.panel.figure.content
    is_changed = (content.changed != content.subject.image).any(axis=2)
    assert not is_changed[:, 32:220].any(), "the face"
    assert not is_changed[95:, :32].any(), "the shoulder"
    assert is_changed[:, 275:].mean() > 0.99, "the room behind"
    assert made.panel.header.state.notes == ()
    choose(made, source="example")
    assert "central oval" in made.panel.header.state.notes[0]
