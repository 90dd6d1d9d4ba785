"""Every colour, size and spacing."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal, TypeAlias

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPen, qGray
from PySide6.QtWidgets import QWidget

from linearlens.engine.explain.wording import cut_short, with_fewer_digits

TextSize: TypeAlias = Literal["small", "body", "title", "caption", "formula", "large"]

FAMILY = "Inter"
MATH_FAMILY = "STIX Two Math"
TEXT_PIXELS: dict[TextSize, int] = {
    "small": 11,
    "body": 13,
    "title": 14,
    "caption": 15,
    "formula": 17,
    "large": 20,
}
GAP = 8
PADDING = 10
RADIUS = 8
BLANK = "#000000"
HIGHLIGHTER = "#ffcc00"
# Presented text is at least this share of the screen's height.
PRESENTED_TEXT = 1 / 45

# A class is told apart by its marker and its name as well as by its colour.
CLASS_MARKERS = (
    *("circle", "square", "triangle up", "diamond", "triangle down"),
    *("pentagon", "star", "hexagon", "cross", "triangle right"),
)


@dataclass(frozen=True)
class Theme:
    """A set of colours.

    `TEXT_COLOURS` may be written on any of the `BACKGROUNDS`. The rest are for shapes.
    """

    title: str
    is_dark: bool
    page: str
    surface: str
    inset: str
    selected: str
    line: str
    axis: str
    ink: str
    muted: str
    accent: str
    on_accent: str
    warm: str
    violet: str
    good: str
    bad: str
    classes: tuple[str, ...]
    # Pinned runs, in order. The current run takes the accent, and validation is warm.
    runs: tuple[str, ...]
    # The colours from the most negative value, through zero, to the most positive.
    diverging: tuple[str, ...]
    # The landscape, from its valleys to its heights.
    ground: tuple[str, ...]
    weight: float = 1.0


TEXT_COLOURS = ("ink", "muted", "accent", "warm", "violet", "good", "bad")
BACKGROUNDS = ("page", "surface", "inset", "selected")

_CLASSES = (
    *("#2f74d0", "#e08600", "#12937a", "#c9508f", "#7a5bd0"),
    *("#4fb0e0", "#c8452c", "#8f9a1c", "#8a6244", "#66707f"),
)
_DIVERGING = ("#8a3b00", "#ec9a3c", "#f6f5f2", "#6aa5dc", "#123f8c")

THEMES = {
    "light": Theme(
        title="Light",
        is_dark=False,
        page="#f2f3f5",
        surface="#ffffff",
        inset="#f3f4f7",
        selected="#e7eefc",
        line="#e1e4ea",
        axis="#8b94a3",
        ink="#1b2330",
        muted="#596273",
        accent="#2458c5",
        on_accent="#ffffff",
        warm="#a84c00",
        violet="#7446b8",
        good="#0a7160",
        bad="#bb2d2d",
        classes=_CLASSES,
        runs=("#0a7160", "#b02a72", "#5f6600", "#1b2330", "#7446b8", "#00688f", "#bb2d2d"),
        diverging=_DIVERGING,
        ground=("#fbfcfe", "#d5deeb", "#9aabc6"),
    ),
    "dark": Theme(
        title="Dark",
        is_dark=True,
        page="#12151b",
        surface="#1c2029",
        inset="#272c37",
        selected="#263452",
        line="#323846",
        axis="#737d8f",
        ink="#e9ecf2",
        muted="#a3adbd",
        accent="#7fadff",
        on_accent="#0e1626",
        warm="#f5a94e",
        violet="#c3a2f7",
        good="#52d0b2",
        bad="#ff8d85",
        classes=(
            *("#5b9bf0", "#f2a02e", "#2fbf9f", "#ea7db3", "#a48af0"),
            *("#8ad4f5", "#f0705a", "#c2cc4a", "#bf9470", "#a0a9b8"),
        ),
        runs=("#52d0b2", "#f58fc4", "#ccd35a", "#e9ecf2", "#c3a2f7", "#6fd3f5", "#ff8d85"),
        diverging=("#ffd29a", "#c4741c", "#23272f", "#3b78c9", "#bcdcff"),
        ground=("#222836", "#36425a", "#586987"),
    ),
    "projector": Theme(
        title="Projector (high contrast)",
        is_dark=False,
        page="#ffffff",
        surface="#ffffff",
        inset="#efefef",
        selected="#dfeaff",
        line="#b4b4b4",
        axis="#333333",
        ink="#000000",
        muted="#333333",
        accent="#003aa8",
        on_accent="#ffffff",
        warm="#7a3300",
        violet="#5a2199",
        good="#004f40",
        bad="#930000",
        classes=(
            *("#0050c8", "#d97400", "#007a5e", "#b8237a", "#5b34c0"),
            *("#1595d0", "#b02508", "#737d00", "#6b4220", "#404854"),
        ),
        runs=("#004f40", "#86004b", "#434800", "#000000", "#5a2199", "#004a68", "#930000"),
        diverging=_DIVERGING,
        ground=("#ffffff", "#d3dcea", "#93a5c2"),
        weight=1.35,
    ),
}


@dataclass(frozen=True)
class Look:
    """A theme at a size. Text, lines and markers all follow `scale`."""

    theme: Theme = THEMES["light"]
    scale: float = 1.0
    presenting: bool = False

    def px(self, size: float) -> int:
        return round(size * self.scale)

    def text_px(self, size: TextSize = "body") -> int:
        # From the back row nothing smaller than body text can be read.
        return self.px(TEXT_PIXELS["body" if self.presenting and size == "small" else size])

    def font(self, size: TextSize = "body", bold: bool = False) -> QFont:
        """The font for a size of text. It is shared, so copy it before changing it."""
        return font_of(FAMILY, self.text_px(size), bold)

    def metrics(self, size: TextSize = "body", bold: bool = False) -> QFontMetricsF:
        return metrics_of(FAMILY, self.text_px(size), bold)

    def text_width(self, text: str, size: TextSize = "body", bold: bool = False) -> float:
        return advance(text, FAMILY, self.text_px(size), bold)

    def line_height(self, size: TextSize = "body") -> int:
        return round(self.text_px(size) * 1.3)

    def fitting(self, width: float, *versions: str, size: TextSize = "small") -> str:
        """The first version of a text that fits a width, or else the last version."""
        return next((v for v in versions if self.text_width(v, size) <= width), versions[-1])

    def elided(self, text: str, width: float, size: TextSize = "body", bold: bool = False) -> str:
        """Shorten text to fit a width. Numbers are rounded or dropped, never cut mid-number."""
        if self.text_width(text, size, bold) <= width:
            return text
        short = self.metrics(size, bold).elidedText(text, Qt.TextElideMode.ElideRight, width)
        if short in (text, ""):
            return short
        rounded = (
            each for each in with_fewer_digits(text) if self.text_width(each, size, bold) <= width
        )
        return next(rounded, None) or cut_short(text, len(short) - 1)

    def pen(self, colour: str | QColor, width: float = 1.0, dashes: tuple[int, ...] = ()) -> QPen:
        name = colour if isinstance(colour, str) else colour.name(QColor.NameFormat.HexArgb)
        return QPen(_pen(name, round(width * self.scale * self.theme.weight, 3), dashes))

    def hairline(self, colour: str | QColor) -> QPen:
        """A pen one screen pixel wide at any scale. Wider lines are many times slower to draw."""
        return self.pen(colour, 1 / self.scale / self.theme.weight)

    def class_colour(self, index: int) -> str:
        return self.theme.classes[index % len(self.theme.classes)]

    def run_colour(self, index: int) -> str:
        """The colour for a branch's `colour` number, which never changes. 0 is the accent."""
        colours = self.theme.accent, *self.theme.runs
        return colours[index % len(colours)]


def class_marker(index: int) -> str:
    """A class's marker. After ten classes the markers shift, to pair with other colours."""
    return CLASS_MARKERS[(index + index // len(CLASS_MARKERS)) % len(CLASS_MARKERS)]


def look_of(widget: QWidget | None) -> Look:
    """The look of this widget, or of its nearest ancestor that has a `given_look`."""
    while widget is not None:
        # `hasattr` is several times slower than this when a Qt widget lacks the attribute.
        if "given_look" in vars(widget) or "given_look" in vars(type(widget)):
            look: Look = widget.given_look  # type: ignore[attr-defined]
            return look
        widget = widget.parentWidget()
    return Look()


def faded(colour: str | QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def ink_on(background: QColor) -> str:
    """Black or white, whichever reads better on a colour that comes from the data."""
    return "#000000" if qGray(background.rgb()) > 117 else "#ffffff"


@lru_cache(maxsize=256)
def _pen(colour: str, width: float, dashes: tuple[int, ...]) -> QPen:
    pen = QPen(QColor(colour), width)
    # A cosmetic pen is one device pixel wide, which is fast. Wider pens scale with screen density.
    pen.setCosmetic(width <= 1)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap if dashes else Qt.PenCapStyle.RoundCap)
    if dashes:
        pen.setDashPattern(dashes)
    return pen


@cache
def font_of(family: str, pixels: int, bold: bool = False) -> QFont:
    font = QFont(family)
    font.setPixelSize(pixels)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    font.setFeature(QFont.Tag("tnum"), 1)
    # Turn off contextual alternates, whose glyphs cannot be copied as text from a PDF.
    font.setFeature(QFont.Tag("calt"), 0)
    # Without hinting, text has the same width on every screen and in every export.
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return font


@lru_cache(maxsize=256)
def metrics_of(family: str, pixels: int, bold: bool = False) -> QFontMetricsF:
    return QFontMetricsF(font_of(family, pixels, bold))


@lru_cache(maxsize=4096)
def advance(text: str, family: str, pixels: int, bold: bool) -> float:
    return metrics_of(family, pixels, bold).horizontalAdvance(text)
