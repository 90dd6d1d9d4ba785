"""The base class of panels: a card with a title, help, options and a menu."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from typing import Any, ClassVar, Generic, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError
from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QFrame, QMenu, QWidget

from linearlens.engine.data import BUILTINS
from linearlens.engine.kernels.nearest import METRICS
from linearlens.engine.settings import Span
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.canvas import CENTRE
from linearlens.gui.painting.typeset import Typeset, Words
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.catalog import PANELS, id_of
from linearlens.gui.panels.header import Header
from linearlens.gui.plots.steady_range import SteadyRange
from linearlens.gui.session.background import Background
from linearlens.gui.session.selection import Phase
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import PADDING, Look, look_of
from linearlens.gui.widgets.controls import NumberControl, button, card_of, refilled, set_masked
from linearlens.gui.widgets.layouts import Stretch, hbox, vbox
from linearlens.gui.widgets.option_bar import Option, OptionChoice, OptionCommand, Switch


class PanelOptions(BaseModel):
    """All that a user can set in a panel. Lessons set these, and saved files keep them."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


Options = TypeVar("Options", bound=PanelOptions)


class Panel(QFrame, Generic[Options]):
    """A subclass fills `body` in its constructor, and overrides `draw`."""

    options_model: type[Options]
    # One sentence on what the panel shows.
    help: ClassVar[str]
    # The phases of a step during which the panel is highlighted.
    phases: ClassVar[tuple[Phase, ...]] = ()
    # False for a panel that does not change as the run steps, such as a slide or k-means.
    follows_run: ClassVar[bool] = True
    # The smallest size, at scale 1, at which the panel is legible. With less space, the stage hides
    # the panel.
    least_size: ClassVar[tuple[int, int]] = (260, 180)

    enlarge_asked = Signal()
    menu_opening = Signal(QMenu)
    options_changed = Signal()
    # Emitted when the user's own work, such as paint on an image, changes. That work is stored only
    # in the options, so the file then needs saving.
    work_changed = Signal()

    def __init_subclass__(cls) -> None:
        """Take the options model from the brackets, as in `Panel[CurveOptions]`."""
        super().__init_subclass__()
        (cls.options_model,) = get_args(cls.__orig_bases__[0])  # type: ignore[attr-defined]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.options = self.options_model()
        self.id = id_of(type(self))
        self._watch = Watch()
        self._least_space = QSize(*self.least_size)
        self._sliders: dict[str, NumberControl] = {}
        # Controls in the body that an audience need not see. While presenting, they appear only
        # under the pointer.
        self.tools: list[QWidget] = []
        self.setProperty("kind", "card")
        self.setAccessibleName(PANELS[self.id].title)
        self.setAccessibleDescription(self.help)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._has_keyboard_focus = self._is_hiding_controls = False
        self._build()
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)
        session.frame.connect(self._draw_if_visible)

    @property
    def look(self) -> Look:
        return look_of(self)

    def draw(self, moment: Moment) -> None:
        """Show a moment. Called when an option, the selection, the size or a `watched` value
        changes.
        """
        raise NotImplementedError

    def watched(self, moment: Moment) -> tuple[object, ...] | None:
        """The values that the picture depends on: the panel is redrawn when one of them changes.

        Return None to be redrawn on every frame.
        """
        return (moment.inputs, moment.state) if self.follows_run else (moment.inputs,)

    @property
    def is_drawn(self) -> bool:
        """Whether what is on show is up to date."""
        return self.isVisible() and self._watch.matches(*self._redraw_key())

    def refresh(self) -> None:
        """Force a redraw, after a change that `watched` does not cover."""
        self._watch.forget()
        self.session.redraw()

    def background(self) -> Background[Any]:
        """Make a `Background` for slow work.

        The panel is redrawn when a result arrives, and the work ends when the panel does.
        """
        return Background(self.session.runner(self), self.refresh)

    def unavailable(self, moment: Moment) -> tuple[str, str | None] | None:
        """None if the panel can show this data. Otherwise the reason, and a dataset to suggest."""
        return None

    def values(self) -> dict[str, str | None]:
        """The panel's current numbers, as text, for captions to quote. None means not yet known."""
        return {}

    def memory(self) -> dict[str, Any]:
        """Display state that depends on earlier frames, such as the ranges of the axes."""
        return {"ranges": [copy(each) for each in self._steady_ranges()]}

    def recall(self, memory: dict[str, Any]) -> None:
        """Restore what `memory` returned, so that a moment is drawn exactly as it was before."""
        for steady, kept in zip(self._steady_ranges(), memory["ranges"], strict=False):
            vars(steady).update(vars(kept))
        self.refresh()

    def step_by(self, count: int) -> None:
        """Step the panel's own demo, if it has one.

        The step commands come here when none of the visible panels follows the run.
        """

    def undo(self) -> bool:
        """Undo the panel's own last edit, if it is newer than the run's. Returns whether it did."""
        return False

    def set_options(self, **changes: Any) -> None:
        options = self.options.model_validate(dict(self.options) | changes)
        if options != self.options:
            self.options = options
            self.options_changed.emit()
            self.session.redraw()
        for option in self.bar.options:
            option.show_value()
        for name, slider in self._sliders.items():
            slider.show_value(getattr(options, name))

    def pick_class(self, klass: int) -> None:
        self.session.select(klass=klass)

    def set_note(self, *versions: str) -> None:
        """Set the line under the title.

        It always shows, so use it to say what is left out or estimated. Give wordings from the
        longest to the shortest: the first that fits is used.
        """
        self.header.change(notes=versions)

    def set_small_print(self, *versions: str) -> None:
        """Set the text that replaces the note while the panel is hovered or has keyboard focus."""
        self.header.change(small_print=versions)

    def add_choice(
        self, name: str, title: str, tip: str, choices: Mapping[Any, str], in_header: bool = True
    ) -> OptionChoice:
        choice = OptionChoice(title, tip, choices, *self._binding(name))
        self.bar.add(choice, in_header)
        return choice

    def add_metric_choice(self) -> OptionChoice:
        """Add the control that chooses L1 or L2 distance, for an option named `metric`."""
        tip = (
            "L1 (Manhattan) adds up the absolute differences. L2 (Euclidean) is the square "
            "root of the sum of their squares."
        )
        return self.add_choice("metric", "Distance", tip, {name: name.upper() for name in METRICS})

    def add_switch(self, name: str, title: str, tip: str, in_header: bool = True) -> Switch:
        switch = Switch(title, tip, *self._binding(name))
        switch.name = name
        self.bar.add(switch, in_header)
        return switch

    def add_command(
        self, title: str, tip: str, act: Callable[[], object], in_header: bool = True
    ) -> OptionCommand:
        command = OptionCommand(title, tip, act)
        self.bar.add(command, in_header)
        return command

    def slider(self, name: str, title: str, tip: str, span: Span, **more: Any) -> NumberControl:
        """A control bound to a numeric option, for the subclass to place in `body`.

        `more` are further arguments of `NumberControl`.
        """
        read, write = self._binding(name)
        whole = type(self.options).model_fields[name].annotation is int
        control = self._sliders[name] = NumberControl(title, tip, span, whole=whole, **more)
        control.show_value(read())
        control.changed.connect(write)
        control.field.refused.connect(self.session.report_error)
        return control

    def offer(self, option: Option, offered: bool) -> None:
        """Show or hide an option that does not always apply."""
        if option.offered != offered:
            option.offered = offered
            self.bar.arrange()

    @contextmanager
    def hiding_controls(self) -> Iterator[None]:
        """Hide the header's buttons while a picture is taken, without moving anything else."""
        self._is_hiding_controls = True
        self._update_controls()
        try:
            yield
        finally:
            self._is_hiding_controls = False
            self._update_controls()

    def set_bare(self, bare: bool, keep_title: bool = False) -> None:
        """Hide the card, title and subtitle, for a figure that will have its own caption.

        With `keep_title`, only the card is hidden.
        """
        self.setProperty("bare", bare)
        self.style().polish(self)
        self.header.change(is_bare=bare and not keep_title)
        self._update_controls()

    def restyle(self) -> None:
        px = self.look.px
        # Cached, because splitters ask for it hundreds of times in each layout.
        self._least_space = QSize(*map(px, self.least_size))
        self.updateGeometry()
        self._column.setContentsMargins(px(PADDING), px(5), px(PADDING), px(PADDING - 3))
        self._column.setSpacing(px(1))
        self.body.setSpacing(px(3))
        self.refresh()

    def minimumSizeHint(self) -> QSize:
        return self._least_space

    def showEvent(self, event: QEvent) -> None:
        # Check availability now. Otherwise, until the next frame, the panel would accept clicks and
        # keys for data that it cannot show.
        self._show_reason_if_unavailable()
        self.session.redraw()

    def resizeEvent(self, event: QEvent) -> None:
        self.header.change(is_tall=self.height() > 1.2 * self.minimumSizeHint().height())
        self.session.redraw()

    def enterEvent(self, event: QEvent) -> None:
        self._update_controls()

    def leaveEvent(self, event: QEvent) -> None:
        self._update_controls()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.enlarge_asked.emit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu.popup(event.globalPos())

    def _steady_ranges(self) -> list[SteadyRange]:
        """Every `SteadyRange` that is an attribute of the panel or of a widget inside it."""
        parts = (
            part for each in (self, *self.findChildren(QWidget)) for part in vars(each).values()
        )
        return [part for part in parts if isinstance(part, SteadyRange)]

    def _build(self) -> None:
        entry = PANELS[self.id]
        self.menu = refilled(QMenu(self), self._fill_menu)
        self.menu.aboutToHide.connect(self.session.redraw)
        self.header = header = Header(entry.title, entry.subtitle, self.help, self.menu)
        self.title = header.title
        self.bar = header.bar
        self.note = header.note
        self.menu_button = header.menu_button
        self.body_area = QWidget()
        self._unavailable_page = QWidget()
        self._reason = Typeset(align=CENTRE)
        self.body = vbox(on=self.body_area)
        self._switch_button = button(
            "", "Your current run is kept, under Data.", self._switch_to_suggested_data
        )
        button_row = hbox(Stretch(), self._switch_button, Stretch())
        vbox(Stretch(), self._reason, button_row, Stretch(), on=self._unavailable_page, padded=True)
        self._column = vbox(
            header, Stretch(self.body_area), Stretch(self._unavailable_page), on=self
        )
        self._unavailable_page.hide()

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        # Ignore focus that came from a click, or the buttons would stay after the pointer left.
        self._has_keyboard_focus = new is not None and (
            self.header.isAncestorOf(new) or (self.isAncestorOf(new) and not self.underMouse())
        )
        self._update_controls()

    def _update_controls(self) -> None:
        """Show the header's buttons and the tools only while the user is working in the panel."""
        popup = QApplication.activePopupWidget()
        is_choosing = popup is not None and card_of(popup) is self
        wanted = self.underMouse() or self._has_keyboard_focus or is_choosing
        active = wanted and not (self._is_hiding_controls or self.property("bare"))
        self.header.change(active=active)
        for tool in self.tools:
            set_masked(tool, self.look.presenting and not active)

    def _binding(self, name: str) -> tuple[Callable[[], Any], Callable[[Any], object]]:
        """The getter and setter of an option. The setter reports an invalid value to the user."""

        def write(value: Any) -> None:
            try:
                self.set_options(**{name: value})
            except ValidationError as error:
                self.session.report_error(error)

        return lambda: getattr(self.options, name), write

    def _draw_if_visible(self) -> None:
        if not self.isVisible():
            return
        self._update_controls()
        lit = self.session.selection.phase in self.phases
        if lit != bool(self.property("lit")):
            self.setProperty("lit", lit)
            self.style().polish(self)
            self.update()
        if not self._show_reason_if_unavailable() and self._watch.changed(*self._redraw_key()):
            self.draw(self.session.moment)

    def _redraw_key(self) -> tuple[object, ...]:
        session = self.session
        space = (self.look, self.size(), self.body_area.size())
        watched = self.watched(session.moment) or (object(),)
        return self.options, session.selection, session.picture, session.playing, space, *watched

    def _show_reason_if_unavailable(self) -> bool:
        """Show either the panel's content or why it is unavailable. Returns True if unavailable."""
        unavailable = self.unavailable(self.session.moment)
        if self.body_area.isHidden() != (unavailable is not None):
            self.body_area.setVisible(unavailable is None)
            self._unavailable_page.setVisible(unavailable is not None)
            self._column.activate()
        if unavailable is None:
            return False
        reason, dataset = unavailable
        self._watch.forget()
        self.header.change(notes=(), small_print=())
        self._reason.show_pieces([Words(reason, "muted")])
        self._switch_button.setText(f"Switch to “{BUILTINS[dataset].title}”" if dataset else "")
        self._switch_button.setAccessibleName(self._switch_button.text())
        self._switch_button.setVisible(dataset is not None)
        return True

    def _switch_to_suggested_data(self) -> None:
        if (unavailable := self.unavailable(self.session.moment)) and unavailable[1]:
            self.session.data_asked.emit(unavailable[1])

    def _fill_menu(self, menu: QMenu) -> None:
        for option in self.bar.options:
            if option.offered:
                option.add_to(menu)
        menu.addSeparator()
        self.menu_opening.emit(menu)
