from tests.gui.audit import texts


def test_the_title_says_accuracy_and_the_last_change_is_marked(stand):
    shown = stand("curve", "blobs")
    shown.session.step(20)
    shown.session.change(l2=0.5)
    shown.session.step(20)
    shown.panel.set_options(show="accuracy")
    shown.session.settle()
    assert {"Accuracy", "L2 0.5"} <= set(texts(shown.panel))
    assert "Loss curve" not in texts(shown.panel)
