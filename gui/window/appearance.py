"""Chooses the theme and the scale of the controls and of the panels."""

import math

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QWidget

from linearlens.gui.documents.preferences import LARGEST_ZOOM, SMALLEST_ZOOM, Preferences
from linearlens.gui.theme.look import PRESENTED_TEXT, TEXT_PIXELS, THEMES, Look, Theme
from linearlens.gui.theme.style import apply_look, palette

# Up to this size a window is drawn at scale 1. Beyond it, the scale grows in steps of 1/8.
USUAL_SIZE = 1500, 830
# The window size that the controls need at scale 1. Their scale is capped so that they still fit.
LEAST_SIZE = 960, 560
ZOOM_STEP = 0.1
LARGEST_PRESENTED_ZOOM = 1.5


class Appearance(QObject):
    def __init__(self, window: QWidget, audience: QWidget, preferences: Preferences) -> None:
        super().__init__(window)
        self._window = window
        self._audience = audience
        self._preferences = preferences
        self.presenting = False
        self._presented_zoom = 1.0
        # The looks that were last applied to the controls and to the panels.
        self._given: tuple[Look, Look] | None = None
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.apply)

    @property
    def theme(self) -> Theme:
        if self._preferences.theme != "system":
            return THEMES[self._preferences.theme]
        dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        return THEMES["dark" if dark else "light"]

    def set_theme(self, name: str) -> None:
        self._preferences.theme = name  # type: ignore[assignment]
        self.apply()

    def next_theme(self) -> None:
        names = list(THEMES)
        self.set_theme(names[(list(THEMES.values()).index(self.theme) + 1) % len(names)])

    def zoom(self, steps: int | None) -> None:
        """Zoom by some steps or, with None, go back to the usual size.

        Presented text never goes below its minimum.
        """

        def moved(zoom: float, least: float, most: float) -> float:
            return (
                1.0 if steps is None else round(max(least, min(most, zoom + steps * ZOOM_STEP)), 1)
            )

        if self.presenting:
            self._presented_zoom = moved(self._presented_zoom, 1.0, LARGEST_PRESENTED_ZOOM)
        else:
            self._preferences.zoom = moved(self._preferences.zoom, SMALLEST_ZOOM, LARGEST_ZOOM)
        self.apply()

    def apply(self) -> None:
        theme = self.theme
        size = self._window.size().toTuple()
        growth = min(side / usual for side, usual in zip(size, USUAL_SIZE, strict=True))
        space = min(side / least for side, least in zip(size, LEAST_SIZE, strict=True))
        scale = max(1.0, math.floor(growth * 8) / 8) * self._preferences.zoom
        controls = Look(theme, min(scale, max(1.0, math.floor(space * 8) / 8)))
        panels = Look(theme, scale)
        if self.presenting:
            least_text = math.ceil(self._audience.window().height() * PRESENTED_TEXT)
            panels = Look(theme, least_text / TEXT_PIXELS["body"] * self._presented_zoom, True)
        old = self._given
        self._given = (controls, panels)
        if old is None or old[0].theme != theme:
            QApplication.setPalette(palette(theme))
        if old is None or old[1] != panels:
            apply_look(self._audience, panels)
        if old is None or old[0] != controls:
            apply_look(self._window, controls)
