from PySide6.QtCore import QPoint

from tests.gui.audit import painted_text, texts


def test_the_title_says_accuracy_and_the_last_change_is_marked(stand):
    shown = stand("curve", "blobs")
    shown.session.step(20)
    shown.session.change(l2=0.5)
    shown.session.step(20)
    shown.panel.set_options(show="accuracy")
    shown.session.settle()
    assert {"Accuracy", "L2 0.5"} <= set(texts(shown.panel))
    assert "Loss curve" not in texts(shown.panel)


def test_no_name_lies_under_the_dot_at_the_end_of_a_line(stand):
    shown = stand("curve", "blobs")
    panel = shown.panel
    for _ in range(10):
        shown.session.step(1)
        shown.session.settle()
        corner = panel.plot.mapTo(panel, QPoint()).toTuple()
        ends = [trace[-1] + corner for trace in panel._traces if len(trace)]
        names = [each.rect for each in painted_text(panel) if each.text.strip() == "batch"]
        assert not any(name.contains(*end) for name in names for end in ends)
