"""Turns a look into Qt's style sheet, palette and icons."""

from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QByteArray, QLoggingCategory, Qt
from PySide6.QtGui import QColor, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from linearlens import resources
from linearlens.gui.theme.look import RADIUS, Look, Theme

ICON_PIXELS = 96
ICONS = resources.FOLDER / "icons"


@cache
def load_fonts() -> None:
    """Load the app's fonts and the maths font, which live numbers use to match formulas."""
    # Otherwise Qt logs a message whenever it falls back to a system font for some language.
    QLoggingCategory.setFilterRules("qt.text.font.db.info=false")
    ziamath = find_spec("ziamath")
    assert ziamath is not None
    for folder in (resources.FOLDER, Path(str(ziamath.origin)).parent):
        for path in sorted(folder.glob("fonts/*.?tf")):
            QFontDatabase.addApplicationFont(str(path))


def apply_look(root: QWidget, look: Look) -> None:
    """Apply a look to a widget and its children, and call each one's `restyle`."""
    root.given_look = look  # type: ignore[attr-defined]
    root.setStyleSheet(style_sheet(look))
    restyle_all(root)


def restyle_all(root: QWidget) -> None:
    # Children first, so that a panel's plots are already restyled when the panel is.
    for widget in (*reversed(root.findChildren(QWidget)), root):
        if restyle := getattr(widget, "restyle", None):
            restyle()


@lru_cache(maxsize=256)
def icon(name: str, colour: str) -> QIcon:
    drawing = (ICONS / f"{name}.svg").read_bytes().replace(b"currentColor", colour.encode())
    pixmap = QPixmap(ICON_PIXELS, ICON_PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(drawing)).render(painter)
    return QIcon(pixmap)


def palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    result = QPalette(QColor(theme.inset), QColor(theme.page))
    for colour, roles in {
        theme.ink: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        theme.surface: (role.Base, role.ToolTipBase),
        theme.inset: (role.AlternateBase,),
        theme.accent: (role.Highlight, role.Link, role.Accent),
        theme.on_accent: (role.HighlightedText,),
        theme.muted: (role.PlaceholderText,),
    }.items():
        for each in roles:
            result.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        result.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.axis))
    return result


def style_sheet(look: Look) -> str:
    """The Qt style sheet for a look. Widgets choose a variant by their `kind` property."""
    t = look.theme
    px = look.px
    body = look.text_px("body")
    small = look.text_px("small")
    arrow = (ICONS / "arrow.svg").as_posix()
    tick = (ICONS / f"tick-{'dark' if t.is_dark else 'light'}.svg").as_posix()
    return f"""
    QWidget {{ color: {t.ink}; font-size: {body}px; }}
    QWidget:disabled {{ color: {t.axis}; }}
    QMainWindow, QDialog, [kind="page"] {{ background: {t.page}; }}
    [kind="card"] {{ background: {t.surface}; border: 1px solid {t.line};
        border-radius: {px(RADIUS)}px; }}
    [kind="card"][lit="true"] {{ border-color: {t.accent}; }}
    [kind="card"][bare="true"] {{ border: none; border-radius: 0; }}
    [kind="group"] {{ background: {t.inset}; border-radius: {px(6)}px; }}
    [kind="rule"] {{ background: {t.line}; min-height: 1px; max-height: 1px; }}
    [kind="bar"] {{ background: {t.surface}; border-bottom: 1px solid {t.line}; }}
    [kind="notice"] {{ background: {t.selected}; border: 1px solid {t.accent};
        border-radius: {px(RADIUS)}px; }}
    QLabel[kind="muted"] {{ color: {t.muted}; }}
    QLabel[kind="small"] {{ color: {t.muted}; font-size: {small}px; }}
    QLabel[kind="title"] {{ font-size: {look.text_px("title")}px; font-weight: 600; }}
    QLabel[kind="large"] {{ font-size: {look.text_px("large")}px; font-weight: 600; }}
    QLabel[kind="error"] {{ color: {t.bad}; }}
    QToolTip {{ background: {t.surface}; color: {t.ink}; border: 1px solid {t.axis};
        padding: {px(5)}px; font-size: {body}px; }}

    QMenuBar {{ background: {t.surface}; }}
    QMenuBar::item {{ padding: {px(3)}px {px(9)}px; background: transparent; }}
    QMenu {{ background: {t.surface}; border: 1px solid {t.axis}; padding: {px(4)}px; }}
    QMenu::item {{ padding: {px(4)}px {px(18)}px {px(4)}px {px(10)}px; }}
    QMenu::item:selected, QMenuBar::item:selected {{ background: {t.selected}; }}
    QMenu::separator {{ height: 1px; background: {t.line}; margin: {px(4)}px; }}

    QPushButton, QToolButton {{ background: {t.surface}; border: 1px solid {t.line};
        border-radius: {px(6)}px; padding: {px(4)}px {px(10)}px; }}
    QToolButton {{ padding: {px(2)}px; }}
    QPushButton[kind="quiet"], QToolButton[kind="quiet"] {{ background: transparent;
        border-color: transparent; }}
    QPushButton[kind="chip"] {{ background: transparent; border-color: transparent;
        color: {t.muted}; font-size: {small}px; padding: {px(2)}px {px(6)}px; }}
    QPushButton[kind="choice"] {{ border-color: {t.accent}; color: {t.accent};
        padding: {px(3)}px {px(14)}px; }}
    QPushButton[kind="chip"][boxed="true"] {{ border-color: {t.line}; }}
    QPushButton:hover, QToolButton:hover, QPushButton[kind]:hover, QToolButton[kind]:hover {{
        background: {t.inset}; }}
    QPushButton:checked, QToolButton:checked, QPushButton[kind]:checked,
    QToolButton[kind]:checked {{ background: {t.selected}; color: {t.accent}; }}
    QPushButton[kind="primary"], QToolButton[kind="primary"], QPushButton[kind="primary"]:hover,
    QToolButton[kind="primary"]:hover {{ background: {t.accent}; color: {t.on_accent};
        border-color: {t.accent}; font-weight: 600; }}
    QPushButton[kind]:disabled {{ color: {t.axis}; }}
    QPushButton[kind="primary"]:disabled {{ background: {t.inset}; border-color: {t.line}; }}
    QPushButton:focus, QToolButton:focus, QPushButton[kind]:focus, QToolButton[kind]:focus,
    QPushButton[kind][boxed]:focus {{ border-color: {t.ink}; }}
    QPushButton::menu-indicator, QToolButton::menu-indicator {{ image: none; width: 0; }}

    QLineEdit, QComboBox, QAbstractSpinBox {{ background: {t.surface}; border: 1px solid {t.line};
        border-radius: {px(5)}px; padding: {px(2)}px {px(5)}px; }}
    QLineEdit:focus, QComboBox:focus, QAbstractSpinBox:focus {{ border-color: {t.accent}; }}
    TextBox {{ border-radius: {px(5)}px; }}
    TextBox:focus {{ border-color: {t.accent}; }}
    QComboBox {{ padding: {px(3)}px {px(7)}px; }}
    QComboBox[kind="chip"] {{ font-size: {small}px; padding: {px(2)}px {px(6)}px; }}
    QComboBox::drop-down {{ border: none; width: {px(18)}px; }}
    QComboBox::down-arrow {{ image: url("{arrow}"); width: {px(14)}px; height: {px(14)}px; }}
    QAbstractItemView, QTextEdit, QPlainTextEdit {{ background: {t.surface};
        border: 1px solid {t.line}; selection-background-color: {t.selected};
        selection-color: {t.ink}; }}
    QCheckBox {{ spacing: {px(6)}px; }}
    QCheckBox::indicator {{ width: {px(13)}px; height: {px(13)}px; border: 1px solid {t.axis};
        border-radius: {px(3)}px; background: {t.surface}; }}
    QCheckBox::indicator:checked {{ background: {t.accent}; border-color: {t.accent};
        image: url("{tick}"); }}
    QCheckBox:focus, QRadioButton:focus {{ color: {t.accent}; }}
    QRadioButton {{ spacing: {px(4)}px; padding-top: {px(4)}px; }}
    QRadioButton::indicator {{ width: {2 * px(7)}px; height: {2 * px(7)}px; background: {t.surface};
        border: 1px solid {t.axis}; border-radius: {px(7) + 1}px; }}
    QRadioButton::indicator:checked {{ background: {t.good}; border-color: {t.good};
        image: url("{tick}"); }}

    QSlider {{ min-height: {px(16)}px; }}
    QSlider::groove:horizontal {{ height: {2 * px(2)}px; background: {t.line};
        border-radius: {px(2)}px; }}
    QSlider::sub-page:horizontal {{ background: {t.accent}; border-radius: {px(2)}px; }}
    QSlider::handle:horizontal {{ width: {2 * px(6) - 2}px; margin: -{px(6) - px(2)}px 0;
        background: {t.surface}; border: 1px solid {t.accent}; border-radius: {px(6)}px; }}
    QSlider::handle:horizontal:focus, QSlider::handle:horizontal:hover {{
        background: {t.accent}; }}
    QProgressBar {{ background: {t.line}; border: none; border-radius: {px(3)}px;
        max-height: {px(6)}px; }}
    QProgressBar::chunk {{ background: {t.accent}; border-radius: {px(3)}px; }}

    QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
    QSplitter::handle {{ background: transparent; }}
    QScrollArea, QScrollArea > QWidget > QWidget {{ background: transparent; border: none; }}
    QScrollBar {{ background: transparent; border: none; }}
    QScrollBar:vertical {{ width: {px(8)}px; }}
    QScrollBar:horizontal {{ height: {px(8)}px; }}
    QScrollBar::handle {{ background: {t.axis}; border-radius: {px(2)}px; margin: {px(2)}px;
        min-height: {px(24)}px; min-width: {px(4)}px; }}
    QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
    QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
    """
