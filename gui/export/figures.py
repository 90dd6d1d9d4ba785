"""A panel as a figure for a report: at a chosen size, with no card around it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from PySide6.QtCore import QSize
from shiboken6 import isValid

from linearlens.gui.export.divergence import panel_to_mark
from linearlens.gui.panels.base import Panel

# Six by four inches in a PDF, which is as wide as a page's text.
USUAL_SIZE = QSize(576, 384)
LARGEST_SIDE = 4096
# Slow work, such as a sweep, is drawn as far as it has got after this long.
LONGEST_WAIT_SECONDS = 5


def strip_card(panel: Panel[Any]) -> None:
    """Remove the panel's frame and title. A diverged run keeps the title, beside its badge."""
    panel.set_bare(True, keep_title=panel_to_mark(panel) is not None)


@contextmanager
def as_figure(panel: Panel[Any], size: QSize) -> Iterator[None]:
    """Temporarily resize a panel and remove its card, to export it as a figure.

    The panel itself is used, so that the figure shows just what the user has set up in it.
    """
    limits = panel.minimumSize(), panel.maximumSize()
    panel.session.pause()
    strip_card(panel)
    panel.setFixedSize(size)
    try:
        with suppress(TimeoutError):
            panel.session.settle(LONGEST_WAIT_SECONDS)
        yield
    finally:
        if isValid(panel):
            panel.setMinimumSize(limits[0])
            panel.setMaximumSize(limits[1])
            panel.set_bare(False)
