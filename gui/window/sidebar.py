"""The data in use, and every setting. The rare ones are folded away while at their defaults."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QWidget

from linearlens.engine.data import summary
from linearlens.engine.data.listing import counted
from linearlens.engine.settings import DESCENT_SETTINGS, SIMPLE_SETTINGS, with_options
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.canvas import menu_text
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.shared import class_balance
from linearlens.gui.panels.shared.setting_controls import SettingControl, SettingControls
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import PADDING, look_of
from linearlens.gui.widgets.controls import button, label, scrolling, set_shown
from linearlens.gui.widgets.layouts import extend, vbox
from linearlens.gui.widgets.term_tips import TermTips

WIDTH = 214
# The settings in each section. Any setting that is not listed goes in the last.
SECTIONS = ((*with_options("loss"), "l2", "l1"), DESCENT_SETTINGS, ())
RARE = ("squared", "l1", "schedule", "pixel_range", "bias", "seed", "start_spread")
# Settings that are changed from panels. While one is set, the sidebar shows a button to clear it.
SET_IN_PANELS = {
    "trainable": ("Train all weights again", "Only the chosen weights train. Press to undo that."),
    "class_weights": (
        "Remove class weights",
        "Some classes' losses count for more. Press to undo that.",
    ),
}
# The width that the data button's padding and arrow take, in pixels at scale 1.
BESIDE_DATA_NAME = 50


class Sidebar(QFrame):
    def __init__(self, session: Session, choose_data: QAction) -> None:
        super().__init__()
        self._session = session
        self._inputs = Watch()
        self._weights = Watch()
        self.setProperty("kind", "card")
        TermTips(self)
        self.data_button = button("", choose_data.statusTip(), choose_data.trigger)
        self.data_button.setAccessibleName("Choose data")
        self.summary = label(kind="small", wrap=True)
        inside = QWidget()
        self._column = vbox(self.data_button, self.summary, on=inside)
        self.controls: dict[str, SettingControl] = {}
        self._sections: list[SettingControls] = []
        placed = [name for names in SECTIONS for name in names]
        for names in SECTIONS:
            section = SettingControls(
                session,
                names or [name for name in SIMPLE_SETTINGS if name not in placed],
                stacked=True,
            )
            self.controls |= section.controls
            self._sections.append(section)
            extend(self._column, label(kind="rule"), section)
        self.releases = {
            name: button(text, tip, partial(session.change, **{name: None}), "choice")
            for name, (text, tip) in SET_IN_PANELS.items()
        }
        balance = partial(class_balance.balance_classes, session)
        self.balance = button(class_balance.TITLE, class_balance.TIP, balance, "choice")
        for each in (*self.releases.values(), self.balance):
            self._column.insertWidget(2, each)
        tip = "The rarer settings. One that is not at its default always shows."
        self.more = button("", tip, self._fold, "chip")
        self.more.setCheckable(True)
        self.more.setAccessibleName("More settings")
        self._column.addWidget(self.more, alignment=Qt.AlignmentFlag.AlignLeft)
        self._column.addStretch()
        self._fold()
        vbox(scrolling(inside), on=self)
        session.frame.connect(self._draw)

    def restyle(self) -> None:
        px = look_of(self).px
        self.setFixedWidth(px(WIDTH))
        self._column.setContentsMargins(*[px(PADDING)] * 4)
        self._column.setSpacing(px(7))
        self._describe(self._session.moment)

    def _fold(self) -> None:
        is_open = self.more.isChecked()
        self.more.setText("Fewer settings" if is_open else "More settings…")
        for section in self._sections:
            section.fold(() if is_open else RARE)

    def _draw(self) -> None:
        for name, release in self.releases.items():
            is_held = getattr(self._session.moment.settings, name) is not None
            if release.isHidden() == is_held:
                set_shown(release, is_held)
        moment = self._session.moment
        if self._weights.changed(moment.data, moment.settings.class_weights):
            set_shown(self.balance, class_balance.can_balance(moment))
        if self._inputs.changed(moment.inputs):
            self._describe(moment)

    def _describe(self, moment: Moment) -> None:
        data = moment.data
        look = look_of(self)
        space = look.px(WIDTH - 2 * PADDING - BESIDE_DATA_NAME)
        name = look.metrics().elidedText(data.name, Qt.TextElideMode.ElideRight, space)
        self.data_button.setText(menu_text(name) + "  ›")
        shape = " × ".join(map(str, data.shape[: 2 if data.shape[-1] == 1 else 3]))
        kind = (
            f"{shape} images" if data.is_images else f"rows of {counted(data.shape[0], 'number')}"
        )
        held_out = f", {len(data.val):,} to validate" if len(data.val) else ""
        self.summary.setText(
            f"{len(data.class_names):,} classes, {kind}: {len(data.train):,} to train{held_out}. "
            + f"{summary(data)} {moment.inputs.description}".lstrip()
        )
