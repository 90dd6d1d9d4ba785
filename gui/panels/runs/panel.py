"""A row for each run on show. A click goes to that run, F2 renames it and Delete deletes it."""

from PySide6.QtCore import Qt

from linearlens.engine.explain.comparison import RunColumn, result_columns, setting_columns
from linearlens.engine.explain.wording import branch_labels
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.panels.runs.dialogs import ask_name, ask_race
from linearlens.gui.panels.runs.table import Comparison, Row, RunTable
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.keys import ENTER_KEYS, local_key_name, up_and_down_keys


class RunsPanel(Panel[PanelOptions]):
    help = (
        "The settings in which the runs on show differ, and how each is doing; the best is in "
        "bold. Click a run to see it in the other panels."
    )
    least_size = (300, 170)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        tip = "Train several values of a setting together."
        self.add_command("Race…", tip, lambda: ask_race(self, session))
        self.add_command("Rename…", f"Name the current run. ({local_key_name('F2')})", self._rename)
        self.add_command("Delete", "Delete the current run. Undo brings it back.", self._delete)
        self.table = RunTable(session.switch)
        self.table.keys = {
            **up_and_down_keys(self._move),
            **dict.fromkeys((Qt.Key.Key_F2, *ENTER_KEYS), self._rename),
            Qt.Key.Key_Delete: self._delete,
        }
        self.body.addWidget(self.table, stretch=1)
        self._described = Watch()
        self._names: list[str] = []
        self._settings: list[RunColumn] = []

    def watched(self, moment: Moment) -> tuple[object, ...]:
        if self.session.readout_tick is not None:
            return moment.branch.number, self.session.readout_tick
        return moment.state, moment.branch, moment.others, moment.stopped

    def draw(self, moment: Moment) -> None:
        shown = moment.shown
        if self._described.changed(*((b.number, b.name, b.changes[-1]) for b in shown)):
            self._names = branch_labels(shown)
            self._settings = [
                column
                for column in setting_columns(shown)
                if not all(map(str.endswith, self._names, column.cells))
            ]
        rows = tuple(
            Row(
                each.number,
                name,
                each.colour,
                each is moment.branch,
                moment.stopped.get(each.number),
            )
            for each, name in zip(shown, self._names, strict=True)
        )
        self.table.show_sheet(
            Comparison(rows, tuple(self._settings), tuple(result_columns(moment)))
        )
        left_out = self.table.left_out
        notes = [f"No space for {', '.join(left_out)}", f"No space for {len(left_out)} more"]
        self.set_note(*notes if left_out else ())

    def _move(self, rows: int) -> None:
        moment = self.session.moment
        index = (moment.shown.index(moment.branch) + rows) % len(moment.shown)
        self.session.switch(moment.shown[index].number)

    def _rename(self) -> None:
        ask_name(self, self.session, self.session.moment.branch)

    def _delete(self) -> None:
        self.session.delete(self.session.moment.branch.number)
