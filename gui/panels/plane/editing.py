"""Picking, adding, moving and removing the 2-D view's points."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QPointF, Signal

from linearlens.engine.common.arrays import Floats
from linearlens.engine.common.errors import LensError
from linearlens.engine.data.dataset import Dataset, SplitName
from linearlens.engine.data.editing import add_example, move_example, remove_example
from linearlens.gui.panels.plane.field import Field
from linearlens.gui.panels.plane.tools import DrawingTools
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.pointer import Shape, Target, following

# How far a key moves a point, in pixels at scale 1.
NUDGE = 8
# The degrees of turn for each pixel of a drag, and for each press of a key.
TURN_RATE = 0.4
TURN_STEP = 5


def is_edit_of(data: Dataset, other: Dataset) -> bool:
    """Whether one dataset is an edit of the other.

    Edits never change the test split, so such datasets share that object.
    """
    return data.test is other.test


class PointEditor(QObject):
    # Carries changes to the panel's options.
    changed = Signal(dict)

    def __init__(self, session: Session, field: Field) -> None:
        super().__init__(field)
        self._session = session
        self._field = field
        self._sent: Dataset | None = None
        self.tools = DrawingTools(session, field)
        field.target_at = self._target_at
        field.cycled.connect(self._pick_next)
        field.nudged.connect(self._nudge)
        field.entered.connect(self._add_beside)
        field.deleted.connect(self._remove)
        session.frame.connect(self._forget_applied_edit)

    @property
    def _data(self) -> Dataset:
        """The data, including edits that the run has not yet applied, so that fast edits add up."""
        data = self._session.moment.data
        return self._sent if self._sent and is_edit_of(self._sent, data) else data

    @property
    def _row(self) -> int | None:
        """The selected example, if it is ringed and can be edited."""
        picked = self._session.selection
        editable = picked.split == "train" and picked.row < len(self._data.train)
        editable = editable and not self.tools.begin_run
        return picked.row if editable and self._is_editable and self._field.options.ring else None

    @property
    def _is_editable(self) -> bool:
        """Whether points can be edited.

        They cannot in the lifted view, or if the table has more columns than the two shown.
        """
        field = self._field
        return field.shown is not None and field.shown.is_editable and not field.is_lifted

    @property
    def _adds(self) -> bool:
        return self._is_editable and 0 <= self._field.options.add < len(self._data.class_names)

    def _forget_applied_edit(self) -> None:
        if self._session.caught_up:
            self._sent = None

    def _edit(self, edit: Callable[[Dataset], Dataset]) -> None:
        try:
            self._sent = edit(self._data)
        except LensError as error:
            self._session.report_error(error)
        else:
            self._session.edit_data(self._sent)

    def _under(self, point: QPointF) -> tuple[SplitName, int] | None:
        field = self._field
        content = self._field.shown
        for split in field.splits:
            assert content is not None
            if (index := field.index_near(point, content.points(split))) is not None:
                return split, int(content.rows[split][index])
        return None

    def _pick(self, split: SplitName, row: int) -> None:
        self._session.select(split=split, row=row)
        self.changed.emit({"ring": True, "query": None})

    def _target_at(self, point: QPointF) -> Target | None:
        field = self._field
        options = self._field.options
        if field.is_lifted:
            drag = partial(self._rotate, point, options.turn, options.tilt)
            return Target(drag=drag, cursor=Shape.OpenHandCursor)
        if options.tool == "line" or (options.tool != "pick" and self._is_editable):
            return self.tools.target_at(point)
        asking = following(self._place_query, point, Shape.CrossCursor)
        if field.query and field.index_near(point, field.query.place[None]) is not None:
            return asking._replace(cursor=Shape.SizeAllCursor)
        if under := self._under(point):
            movable = under[0] == "train" and self._is_editable
            shape = Shape.SizeAllCursor if movable else None
            return Target(None, partial(self._pick, *under), self._move, cursor=shape)
        if self._adds:
            return Target(press=partial(self._add, point, options.add), cursor=Shape.CrossCursor)
        return asking if options.model == "knn" else None

    def _place_query(self, point: QPointF) -> None:
        self.changed.emit({"query": self._field.inside(point.x(), point.y())})

    def _rotate(self, start: QPointF, turn: float, tilt: float, end: QPointF) -> None:
        way = self._field.to_pixel(*end.toTuple()) - self._field.to_pixel(*start.toTuple())
        self._look_from(turn - way.x() * TURN_RATE, tilt + way.y() * TURN_RATE)

    def _look_from(self, turn: float, tilt: float) -> None:
        self.changed.emit({"turn": turn, "tilt": min(max(tilt, 0), 90)})

    def _move(self, point: QPointF) -> None:
        if (row := self._row) is not None:
            place = self._field.inside(point.x(), point.y())
            self._edit(lambda data: move_example(data, row, place))

    def _add(self, point: QPointF, klass: int) -> None:
        place = self._field.inside(point.x(), point.y())
        self._edit(lambda data: add_example(data, place, klass))
        self._pick("train", len(self._data.train) - 1)

    def _beside(self, place: Floats, across: int, up: int) -> QPointF:
        field = self._field
        x, y = place.tolist()
        left, right, bottom, top = field.bounds
        width, height = np.array(field.area.size().toTuple()) / field.look.px(NUDGE)
        return QPointF(x + across * (right - left) / width, y + up * (top - bottom) / height)

    def _nudge(self, across: int, up: int) -> None:
        options = self._field.options
        if self._field.is_lifted:
            self._look_from(options.turn - across * TURN_STEP, options.tilt + up * TURN_STEP)
        elif query := self._field.query:
            self._place_query(self._beside(query.place, across, up))
        elif (row := self._row) is not None:
            self._move(self._beside(self._data.train.x[row], across, up))

    def _add_beside(self) -> None:
        if (row := self._row) is not None:
            klass = self._field.options.add if self._adds else int(self._data.train.y[row])
            self._add(self._beside(self._data.train.x[row], 2, 0), klass)

    def _pick_next(self, by: int) -> None:
        self._pick("train", (self._session.selection.row + by) % len(self._data.train))

    def _remove(self) -> None:
        if self._field.query:
            self.changed.emit({"query": None})
        elif (row := self._row) is not None:
            self._edit(lambda data: remove_example(data, row))
