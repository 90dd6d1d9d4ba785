"""The text of `Chart.plane_note`, which says how faithfully the plane shows the path."""

from typing import NamedTuple

from linearlens.engine.landscape.views import Framing, free_pair
from linearlens.engine.timeline.moment import Moment


class Note(NamedTuple):
    full: str
    short: str


def share_text(share: float) -> str:
    # Rounding up would claim the whole path for a plane that misses some of it.
    return f"{share if share > 1 - 1e-9 else min(share, 0.999):.1%}"


def plane_note(framing: Framing, moment: Moment, share: float | None, sampled: bool) -> Note:
    """The note for a framing. `sampled` means that the surface only estimates the loss."""
    if len(framing.step) == 1:
        return Note("The next step diverges", "Diverges")
    if framing.step:
        return Note("The step lies exactly in this plane", "Exact step")
    if framing.pair and free_pair(moment):
        if sampled:
            return Note("Only these two weights train; the surface is an estimate", "An estimate")
        return Note("Only these two weights train, so the path is exact", "Only two train")
    if framing.pair:
        if moment.settings.trainable is None:
            return Note("A slice: the other weights train too", "A slice")
        return Note("A slice: training is not of these two weights alone", "A slice")
    if share is None:
        return Note("The weights have not moved", "No movement")
    held = share_text(share)
    if moment.branch.length:
        return Note(f"This flat slice holds {held} of the path", f"Shows {held} of the path")
    full = f"This flat slice holds {held} of the next {framing.ahead[-1].iteration} steps"
    return Note(full, f"Shows {held} of the path ahead")
