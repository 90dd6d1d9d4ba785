"""The commands that draw a dataset or a decision boundary, run a what-if, or show a panel."""

from collections.abc import Callable
from functools import partial
from typing import Any
from weakref import WeakSet

from linearlens.engine.data.dataset import Dataset
from linearlens.engine.data.drawing import CLASS_NAMES
from linearlens.engine.run import Run
from linearlens.gui.documents.documents import Documents
from linearlens.gui.session.session import Session
from linearlens.gui.stage.layout import Layout
from linearlens.gui.stage.stage import Stage
from linearlens.gui.widgets.dialogs import ask_numbers

# Drawings that have only their first stroke. That stroke created the run, so the run's own undo
# cannot remove it.
_first_strokes: WeakSet[Dataset] = WeakSet()


def ask_what_if(session: Session, experiment: Callable[[Run], str]) -> None:
    """Pause, run the experiment, and show its message with an Undo button."""
    session.pause()
    session.ask(experiment, lambda notice: session.notify(notice, "Undo", session.undo))


def draw_dataset(stage: Stage, documents: Documents) -> None:
    fields = {"Classes": (2, 2, len(CLASS_NAMES))}
    ask_numbers(stage, "Draw a dataset", fields, partial(_start_drawing, stage, documents))


def _start_drawing(stage: Stage, documents: Documents, classes: int) -> None:
    """Show a blank plane to draw on.

    The other panels are hidden until the first stroke creates the new dataset.
    """
    from linearlens.gui.panels.plane.panel import PlanePanel

    stage.session.pause()
    stage.visit(Layout(tree=["plane"]))
    panel = stage.panel("plane")
    assert isinstance(panel, PlanePanel)

    def begin_run(data: Dataset) -> None:
        options = dict(panel.options)
        _first_strokes.add(data)
        stage.go_back()
        documents.use_data(data)
        # New data resets the panel's options, which would deselect the brush.
        stage.session.when_caught_up(lambda: stage.panel("plane").set_options(**options))

    panel.start_drawing(classes, begin_run)


def undo(stage: Stage, documents: Documents) -> None:
    """Undo a panel's own last edit, or else the run's last change.

    If the run is an untrained drawing with one stroke, go back to the blank plane.
    """
    if any(stage.panels[key].undo() for key in stage.shown):
        return
    moment = stage.session.moment
    is_first = moment.data in _first_strokes and stage.session.caught_up
    if not is_first or moment.can_undo or moment.length:
        stage.session.undo()
        return
    _first_strokes.remove(moment.data)
    documents.return_to_previous()
    classes = len(moment.data.class_names)
    draw = partial(_start_drawing, stage, documents, classes)
    # Wait for the previous run to return, or its layout would replace the blank plane.
    stage.session.ask(lambda run: None, lambda _: stage.session.when_caught_up(draw))


def show_or_enlarge(stage: Stage, key: str) -> None:
    """Show a panel beside the others. One that is among them already is enlarged."""
    if key in stage.layout_wanted.panels:
        if stage.enlarged != key:
            stage.toggle_enlarged(key)
    else:
        stage.set_shown(key)


def show_with_options(stage: Stage, key: str, options: dict[str, Any]) -> None:
    """Make sure that a panel is on show, with these options."""
    if key not in stage.shown:
        show_or_enlarge(stage, key)
    stage.panel(key).set_options(**options)


def draw_decision_boundary(stage: Stage) -> None:
    show_with_options(stage, "plane", {"tool": "line", "model": "linear", "lift": False})
    stage.session.notify(
        "Drag a line across the points. It becomes the classifier's decision boundary."
    )
