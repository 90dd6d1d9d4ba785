"""One module for each panel. A panel draws a moment and sends intents to the session."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from linearlens.gui.panels.catalog import PANELS

# Commands that only print read the catalog, and must not load Qt.
if TYPE_CHECKING:
    from linearlens.gui.panels.base import Panel

__all__ = ["PANELS", "panel_class"]


def panel_class(panel_id: str) -> type[Panel[Any]]:
    """Import a panel's module, and return its class."""
    module = import_module(f"{__name__}.{panel_id}")
    if hasattr(module, "__path__"):
        module = import_module(f"{module.__name__}.panel")
    found: type[Panel[Any]] = getattr(module, PANELS[panel_id].class_name)
    return found
