"""An empty panel to draw on with the pen."""

from linearlens.engine.timeline.moment import Moment
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.session.session import Session


class WhiteboardOptions(PanelOptions):
    """The whiteboard has no options."""


class WhiteboardPanel(Panel[WhiteboardOptions]):
    help = "A blank page for the pen. Its ink is saved with the scene or the run."
    follows_run = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.header.change(is_bare=True)

    def draw(self, moment: Moment) -> None:
        """Draw nothing, because the ink is painted over the panel by a layer of its own."""
