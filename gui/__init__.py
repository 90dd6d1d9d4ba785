"""The window and the command line. All maths lives in `linearlens.engine`.

Importing this loads no Qt. `draw` and `show` run it in a process of its own.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from linearlens.gui.notebook import draw, show

__all__ = ["draw", "show"]


def __getattr__(name: str) -> Any:
    """Import the notebook functions on first use, so that the command line does not wait for
    them.
    """
    if name in __all__:
        return getattr(import_module("linearlens.gui.notebook"), name)
    raise AttributeError(name)
