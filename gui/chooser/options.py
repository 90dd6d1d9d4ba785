"""The controls for how a source is read. Each shows only where it applies."""

from functools import partial
from typing import Any

from PySide6.QtCore import QRegularExpression, Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QLineEdit, QWidget

from linearlens.engine.data import Dataset, LoadOptions
from linearlens.engine.data.guesses import shape_title
from linearlens.engine.data.listing import counted
from linearlens.engine.data.options import Role, split_size
from linearlens.engine.data.source import SourceChoices
from linearlens.gui.chooser.text_options import show_with_guess
from linearlens.gui.theme.look import GAP, look_of
from linearlens.gui.widgets.controls import Dropdown, explain, label
from linearlens.gui.widgets.layouts import extend, hbox, vbox

SIDES = (8, 14, 16, 24, 28, 32, 48, 64, 96, 128, 256)
# These limit the picture shapes that are offered.
FEWEST_PIXELS = 32
SHORTEST_SIDE = 4
LONGEST_ASPECT = 8
# For each option, the others that are reset when it changes, as they may no longer make sense.
OUTDATES = {
    "label": ("classes",),
    "class_level": ("classes",),
    "sheet": ("classes", "label", "roles", "header_row"),
    "encoding": ("classes", "label", "roles"),
    "delimiter": ("classes", "label", "roles"),
    "header_row": ("classes", "label", "roles"),
    "picture_shape": ("column_major", "image_size", "whole_picture"),
}


def with_option(options: LoadOptions, name: str, value: Any) -> LoadOptions:
    changed = options.without(*OUTDATES.get(name, ())).model_copy(update={name: value})
    if name == "label":
        roles = {c: r for c, r in (options.roles or {}).items() if c != value and r != "label"}
        return changed.model_copy(update={"roles": roles or None})
    return changed


def with_role(options: LoadOptions, column: str, role: Role, was: Role) -> LoadOptions:
    if role == "label":
        return with_option(options, "label", column)
    options = options.without("label", "classes") if was == "label" else options
    return with_option(options, "roles", (options.roles or {}) | {column: role})


def picture_shapes(length: int) -> list[tuple[int, ...]]:
    """The shapes that have this many values, the squarest first."""
    shapes = [
        (height, length // (height * channels), channels)
        for channels in (1, 3)
        for height in range(1, length + 1)
        if length % (height * channels) == 0
    ]

    def aspect(shape: tuple[int, ...]) -> float:
        return max(shape[:2]) / min(shape[:2])

    likely = (s for s in shapes if min(s[:2]) >= SHORTEST_SIDE and aspect(s) <= LONGEST_ASPECT)
    return sorted(likely, key=aspect)


class SizeField(QLineEdit):
    """A share or a count. `sized` gives None for an empty field or for text that is neither."""

    sized = Signal(object)

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(placeholderText="Auto")
        explain(self, name, f"{tip}: a share such as 20%, or a count such as 1,000.")
        self.textEdited.connect(lambda _: self.sized.emit(self.value))

    @property
    def value(self) -> float | None:
        try:
            return split_size(self.text())
        except ValueError:
            return None

    @property
    def is_unreadable(self) -> bool:
        return self.value is None and bool(self.text().strip())

    def show_value(self, size: float | None) -> None:
        if size != self.value and size is not None:
            self.setText(f"{size:,}" if isinstance(size, int) else f"{100 * size:g}%")


class OptionRows(QWidget):
    """The controls for how a source is loaded.

    `changed` gives the name of an option and its new value.
    """

    changed = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self.sheet = Dropdown("Sheet", "The sheet of the workbook that holds the data.")
        self.column = Dropdown("Label column", "The column that holds each row's class.")
        self.level = Dropdown("Class folders", "Which level of folders gives the classes.")
        self.side = Dropdown("Image size", "Images are made square and scaled to this.")
        self.shape = Dropdown("Picture shape", "The height and width that each row folds into.")
        self.order = Dropdown("Pixel order", "Change this if the pictures lie on their sides.")
        self.fit = Dropdown(
            "Fit",
            "What happens to a picture that is not square.",
            {None: "Crop to the centre", True: "Whole picture"},
        )
        self.count = QLineEdit(placeholderText="All")
        self.count.setValidator(QRegularExpressionValidator(QRegularExpression("[1-9][0-9]{0,6}")))
        explain(self.count, "Examples per class", "Train on only the first so many of each class.")
        self.val = SizeField("Validation size", "How many examples are held out to tune by")
        self.test = SizeField("Test size", "How many examples are held out for the final test")
        for names in (self.sheet, self.column):
            names.setPlaceholderText("Choose…")
            names.setSizeAdjustPolicy(
                Dropdown.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            names.setMinimumContentsLength(9)
        self.sheet.chosen.connect(partial(self.changed.emit, "sheet"))
        self.column.chosen.connect(partial(self.changed.emit, "label"))
        self.level.chosen.connect(partial(self.changed.emit, "class_level"))
        self.side.chosen.connect(partial(self.changed.emit, "image_size"))
        self.shape.chosen.connect(partial(self.changed.emit, "picture_shape"))
        self.order.chosen.connect(partial(self.changed.emit, "column_major"))
        self.fit.chosen.connect(partial(self.changed.emit, "whole_picture"))
        self.val.sized.connect(partial(self.changed.emit, "val_size"))
        self.test.sized.connect(partial(self.changed.emit, "test_size"))
        self.count.textEdited.connect(
            lambda text: self.changed.emit("per_class", int(text) if text else None)
        )
        self._rows = vbox(on=self)
        self._titles: dict[QWidget, QWidget] = {}
        self._add_row({self.sheet: "Sheet", self.column: "Label", self.level: "Class folders"})
        self._add_row({self.shape: "Pictures", self.order: "Order", self.fit: "Fit"})
        self._add_row(
            {self.side: "Size", self.count: "Per class", self.val: "Validation", self.test: "Test"}
        )

    @property
    def problem(self) -> str:
        """What is wrong with the text in a field, if anything."""
        names = [field.accessibleName() for field in (self.val, self.test) if field.is_unreadable]
        return f"{names[0]}: give a share such as 20%, or a count such as 1,000." if names else ""

    def restyle(self) -> None:
        look = look_of(self)
        self._rows.setSpacing(look.px(GAP - 2))
        for field in (self.count, self.val, self.test):
            field.setFixedWidth(look.px(62))
        for names in (self.sheet, self.column):
            names.setMaximumWidth(look.px(220))

    def reset(self) -> None:
        self.val.clear()
        self.test.clear()
        self.hide()

    def show_options(
        self,
        options: LoadOptions,
        choices: SourceChoices,
        data: Dataset | None,
        can_split: bool,
        problem: str = "",
    ) -> None:
        """Show the options that apply to a source.

        `data` is None if the source did not load, and `problem` then says why.
        """
        for names, offered, value in (
            (self.sheet, choices.sheets, options.sheet or choices.sheet),
            (self.column, choices.labels, options.label or (data and data.label_column)),
        ):
            names.set_choices({name: name for name in offered})
            names.show_value(value)
            names.view().setMinimumWidth(min(self.width(), names.view().sizeHintForColumn(0)))
        self.level.set_choices(
            {
                n: f"Level {n}: {counted(count, 'class')}"
                for n, count in enumerate(choices.levels, 1)
            }
        )
        self.level.show_value(options.class_level or 1)
        sides = sorted({*SIDES, options.image_size or SIDES[0]})
        self.side.set_choices({None: "Automatic"} | {side: f"{side} × {side}" for side in sides})
        self.side.show_value(options.image_size)
        if self.count.text() != (count := str(options.per_class or "")):
            self.count.setText(count)
        self.val.show_value(options.val_size)
        self.test.show_value(options.test_size)

        self._show_folding(options, choices)
        self.fit.show_value(options.whole_picture or None)

        is_free = data is not None and not data.raw
        is_images = data is not None and data.is_images
        # A control that a message or the summary points to must be there to use.
        remarks = " ".join([problem, *(data.notes if data else ())])
        is_folded = options.picture_shape or "picture_shape" in choices.guessed
        can_fold = choices.row_length >= FEWEST_PIXELS and self.shape.count() > 2
        can_size = (is_free and can_split) or self.val.text() or self.test.text()
        shown = {
            self.sheet: choices.sheets,
            self.column: choices.labels,
            self.level: choices.levels,
            self.shape: can_fold or is_folded or options.picture_shape is not None,
            self.order: is_folded,
            self.fit: "whole picture" in remarks or options.whole_picture,
            self.side: (is_free and is_images) or "image size" in problem or options.image_size,
            self.count: is_free,
            self.val: can_size,
            self.test: can_size,
        }
        for control, applies in shown.items():
            control.setVisible(bool(applies))
            self._titles[control].setVisible(bool(applies))
        self.setVisible(any(shown.values()))

    def _show_folding(self, options: LoadOptions, choices: SourceChoices) -> None:
        show_with_guess(
            self.shape,
            [(), *picture_shapes(choices.row_length)],
            lambda shape: shape_title(shape) if shape else "not pictures",
            options.picture_shape,
            choices.guessed.get("picture_shape", () if options.picture_shape is None else None),
        )
        show_with_guess(
            self.order,
            [False, True],
            lambda by_column: "by columns" if by_column else "by rows",
            options.column_major,
            choices.guessed.get("column_major"),
        )

    def _add_row(self, titles: dict[QWidget, str]) -> None:
        row = hbox()
        for control, text in titles.items():
            self._titles[control] = title = label(text)
            title.setToolTip(control.toolTip())
            extend(row, title, control)
        row.addStretch(1)
        self._rows.addLayout(row)
