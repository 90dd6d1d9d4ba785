"""The menu items that relabel, exclude and put back an image."""

from functools import partial

from PySide6.QtWidgets import QMenu

from linearlens.engine.common.progress import Progress
from linearlens.engine.data.corrections import correct, original_row
from linearlens.engine.data.dataset import Correction, Dataset, SplitName
from linearlens.engine.explain.wording import example_title
from linearlens.engine.run import Run
from linearlens.gui.painting.canvas import menu_text
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.actions import add_item, paged

LONGEST_NAME = 48


def can_correct(data: Dataset) -> bool:
    return data.is_images and not data.raw


def with_file_and_hint(tip: str, data: Dataset, split: SplitName, row: int) -> str:
    """Add to an example's tooltip its file's name, and a hint on how to correct its label."""
    names = data.split(split).names
    hint = "Right-click to relabel or exclude it." if can_correct(data) else ""
    return "\n".join(filter(None, [tip, "" if names is None else names[row], hint]))


def add_corrections(session: Session, menu: QMenu) -> None:
    """Add menu items to correct the selected image, and to undo earlier corrections."""
    data = session.moment.data
    split = session.selection.split
    row = session.selection.row
    if not can_correct(data):
        return
    part = data.split(split)
    name = example_title(split, row, "image") if part.names is None else _short(part.names[row])
    change = partial(_change, session, data, split, original_row(data, split, row))
    menu.addAction(menu_text(name)).setEnabled(False)
    for classes, (number, class_name) in paged(
        menu.addMenu("Relabel as"), enumerate(data.class_names), "More"
    ):
        said = f"Relabelled {name} as {class_name}."
        add_item(classes, class_name, partial(change, class_name, said), number == int(part.y[row]))
    add_item(menu, "Exclude", partial(change, None, f"Excluded {name}."))
    if data.corrections:
        listed = menu.addMenu(f"Put back ({len(data.corrections):,})")
        for page, each in paged(listed, reversed(data.corrections), "More"):
            said = f"Put back {_short(each.item)}."
            undo = partial(_change, session, data, each.split, each.row, each.was, said)
            add_item(page, _described(each), undo)
    menu.addSeparator()


def _change(
    session: Session, data: Dataset, split: SplitName, row: int, now: str | None, said: str
) -> None:
    """Relabel an example as the class `now`, or exclude it if `now` is None.

    `row` is the example's row in the data as loaded, which stays valid whatever other corrections
    are queued. `said` is the notice to show afterwards, if any.
    """

    def act(run: Run, progress: Progress) -> None:
        if run.data.as_loaded is not data.as_loaded:
            return
        before, after = run.data, correct(run.data, split, row, now)
        if set(after.corrections) != set(before.corrections):
            run.change_data(after)
            if said:
                session.post(lambda: session.notify(said, "Undo", undo))

    def undo() -> None:
        earlier = [each.now for each in data.corrections if (each.split, each.row) == (split, row)]
        loaded = data.class_names[data.as_loaded.split(split).y[row]]
        _change(session, data, split, row, earlier[0] if earlier else loaded, "")

    session.do(act, "Changing the data")


def _described(each: Correction) -> str:
    change = "excluded" if each.now is None else f"{each.was} → {each.now}"
    return f"{_short(each.item)}: {change}"


def _short(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"…{name[-LONGEST_NAME:]}"
