"""Commands whose effect depends on which panels are shown."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from linearlens.engine.run import Run
from linearlens.gui.lessons.detour import Detour
from linearlens.gui.lessons.player import Player
from linearlens.gui.plots.plot import Plot
from linearlens.gui.session.session import Session
from linearlens.gui.stage.layout import RACING, STANDARD, STEPPING, layout_for
from linearlens.gui.stage.stage import Stage
from linearlens.gui.widgets.dialogs import home_of_dialogs
from linearlens.gui.window.audience import AudienceView
from linearlens.gui.window.experiments import ask_what_if
from linearlens.gui.window.presenter import Presenter

EXAMPLE_STEP_MS = 600


class Navigator:
    def __init__(
        self,
        stage: Stage,
        player: Player,
        audience: AudienceView,
        presenter: Presenter,
        detour: Detour,
    ) -> None:
        self._session = stage.session
        self._stage = stage
        self._player = player
        self._audience = audience
        self._presenter = presenter
        self._detour = detour
        self._ticker = QTimer(stage, interval=EXAMPLE_STEP_MS)
        self._ticker.timeout.connect(self._tick)
        player.turning.connect(self._stop_examples)
        player.turning.connect(self._forget_zooms)
        stage.changed.connect(self._stop_examples)
        detour.ended.connect(self._clear_view)

    @property
    def is_playing(self) -> bool:
        return self._session.playing or self._ticker.isActive()

    def toggle_play(self) -> None:
        """Play the run or, if no panel shows it, the panels' own examples."""
        if self._stage.follows_run or self._session.playing:
            self._session.toggle_play()
        elif self._ticker.isActive():
            self._stop_examples()
        else:
            self._ticker.start()
            self._session.redraw()
            self._tick()

    def step(self, count: int) -> None:
        """Step the run or, if no panel shows it, the panels' own examples."""
        if self._stage.follows_run:
            self._session.step(count)
            return
        self._stop_examples()
        for key in self._stage.shown:
            self._stage.panels[key].step_by(count)

    def turn_page(self, direction: int) -> None:
        veil = self._audience.veil
        if veil.blank:
            veil.set(blank=False, spotlight=veil.spotlight)
        elif self._player.lesson is None:
            self.step(direction)
        elif not self._player.turn(direction):
            keys = "L lists the lessons, and Shift+L goes back to your own run."
            self._session.notify(
                f"That is the end. {'Escape stops presenting.' if self._presenter.active else keys}"
            )

    def enlarge(self, place: int | None = None) -> None:
        stage = self._stage
        wanted = self._stage.layout_wanted.panels
        if place is None:
            stage.toggle_enlarged(stage.enlarged or stage.focused() or stage.shown[0])
        elif place < len(wanted):
            stage.toggle_enlarged(wanted[place])

    def zoom_plot(self, steps: int) -> None:
        """Zoom the plot under the pointer, or else one in the focused panel, and focus it."""
        plots = self._plots_on_show()
        pointed = [plot for plot in plots if plot.underMouse()]
        panel = self._stage.panels.get(self._stage.focused() or "")
        focused = [plot for plot in plots if panel and panel.isAncestorOf(plot)]
        if plot := next(iter(pointed + focused + plots), None):
            plot.setFocus()
            plot.zoom_by(
                steps,
                plot.mapFromGlobal(self._audience.veil.pointer_on_desktop) if pointed else None,
            )

    def show_whole_views(self) -> None:
        for plot in self._plots_on_show():
            plot.navigation.show_whole()

    def walk_phases(self, move: Callable[[Session], object]) -> None:
        """Move through a step's phases.

        The first press shows the step inspector until Escape, unless it or the pseudocode is
        already shown.
        """
        if "step" in self._stage.panels:
            self._stage.panels["step"].set_options(one_example=False)
        if {"step", "code"} & set(self._stage.shown):
            move(self._session)
        else:
            self._session.pause()
            self._stage.visit(STEPPING)
            self._session.select(phase="batch")

    def race(self) -> None:
        """Ask what to race, and then show the panels for a race until Escape is pressed."""
        from linearlens.gui.panels.runs.dialogs import ask_race

        def show() -> None:
            self._detour.depart()
            if "runs" not in self._stage.shown:
                self._stage.visit(RACING)

        ask_race(home_of_dialogs(self._stage.window()), self._session, show)

    def what_if(self, experiment: Callable[[Run], str]) -> None:
        self._detour.depart()
        ask_what_if(self._session, experiment)

    def focus_next_panel(self) -> None:
        shown = self._stage.shown
        focus = self._stage.window().focusWidget()
        holders = [i for i, key in enumerate(shown) if self._stage.panels[key].isAncestorOf(focus)]
        panel = self._stage.panels[shown[(holders[0] + 1) % len(shown) if holders else 0]]
        inside = panel.body_area.findChildren(QWidget)
        focusable = [
            w for w in inside if w.isVisible() and w.focusPolicy() & Qt.FocusPolicy.TabFocus
        ]
        [*focusable, panel.menu_button][0].setFocus(Qt.FocusReason.TabFocusReason)

    def reset_layout(self) -> None:
        scene = self._player.scene
        own = layout_for(self._session.moment.data) or STANDARD
        self._stage.set_layout(scene.layout_at(self._player.page_number) if scene else own)

    def escape(self) -> None:
        """Handle Escape: back out of one thing per press. A presentation is the last to end."""
        veil = self._audience.veil
        stage = self._stage
        if veil.isVisible():
            veil.set(blank=False, spotlight=False)
        elif not self._presenter.active:
            if not self._audience.notices.escape():
                stage.go_back()
        elif self._detour.is_away and not self._detour.has_jumped:
            self._detour.go_back()
        elif stage.enlarged or stage.own_layout is not stage.layout_wanted:
            stage.go_back()
        elif self._session.moment.racers and self._player.lesson is None:
            self._session.leave_race()
        else:
            self._presenter.stop()

    def _clear_view(self) -> None:
        self._audience.veil.set(blank=False, spotlight=False)
        self._audience.notices.dismiss()
        self._stage.setFocus()

    def _plots_on_show(self) -> list[Plot]:
        panels = [self._stage.panels[key] for key in self._stage.shown]
        return [plot for panel in panels for plot in panel.findChildren(Plot) if plot.isVisible()]

    def _forget_zooms(self) -> None:
        """Reset the plots' zoom, so that each page starts as it was written.

        The landscape, which is unbounded, is skipped, because the page's options set its view.
        """
        for plot in self._stage.findChildren(Plot):
            if plot.navigation.is_bounded:
                plot.navigation.show_whole()

    def _stop_examples(self) -> None:
        self._ticker.stop()
        self._session.redraw()

    def _tick(self) -> None:
        """Step the panels' own examples, and stop when none of them has further to go."""
        panels = [self._stage.panels[key] for key in self._stage.shown]
        before = [panel.options for panel in panels]
        for panel in panels:
            panel.step_by(1)
        if before == [panel.options for panel in panels]:
            self._stop_examples()
