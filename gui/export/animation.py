"""A range of the timeline as a GIF."""

from __future__ import annotations

import io
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QWidget

from linearlens.engine.common.progress import Progress, silent
from linearlens.gui.export.pictures import image_of
from linearlens.gui.session.session import Session

# Pillow is slow to import, and the first screen does not need it.
if TYPE_CHECKING:
    from PIL import Image

USUAL_FRAMES = 40
MOST_FRAMES = 200
FRAME_MS = 100
LAST_FRAME_MS = 1500
# All frames are held at once, so large ones are scaled down to keep within this.
MOST_PIXELS = 120_000_000
# The pixels that are sampled from a frame to choose the palette. More are slower and no better.
PALETTE_PIXELS = 50_000
# So many of the commonest colours are kept exactly, or the landscape's pale bands would merge.
EXACT_COLOURS = 40


def frame_steps(first: int, last: int, count: int) -> list[int]:
    """The steps to show as frames.

    They are closer together at the start, where a run changes most.
    """
    return sorted({first + round(share**2 * (last - first)) for share in np.linspace(0, 1, count)})


def film(
    session: Session, widget: QWidget, steps: Sequence[int], progress: Progress = silent
) -> list[Image.Image]:
    """Capture the widget at each step, once background work is done. Then seek back."""
    from PIL import Image

    start = session.moment.iteration
    frames = []
    ratio = min(1.0, (MOST_PIXELS / (len(steps) * widget.width() * widget.height())) ** 0.5)
    size = round(widget.width() * ratio), round(widget.height() * ratio)
    try:
        for index, step in enumerate(steps):
            progress(index / len(steps))
            session.seek(step)
            session.settle()
            shot = image_of(widget)
            image = Image.frombytes("RGB", shot.size().toTuple(), shot.constBits(), "raw", "BGRX")
            frames.append(image.resize(size, Image.Resampling.LANCZOS) if ratio < 1 else image)
    finally:
        session.seek(start)
    return frames


def gif_bytes(frames: Sequence[Image.Image], progress: Progress = silent) -> bytes:
    """Encode the frames as a looping GIF.

    They share one palette, so that colours do not flicker and unchanged areas compress well.
    """
    from PIL import Image

    palette = _palette_for(frames)
    indexed = []
    for index, frame in enumerate(frames):
        progress(index / len(frames))
        indexed.append(frame.quantize(palette=palette, dither=Image.Dither.NONE))
    file = io.BytesIO()
    times = [FRAME_MS] * (len(frames) - 1) + [LAST_FRAME_MS]
    indexed[0].save(file, "GIF", save_all=True, append_images=indexed[1:], duration=times, loop=0)
    return file.getvalue()


def _palette_for(frames: Sequence[Image.Image]) -> Image.Image:
    """A palette chosen from a sample of the pixels of the first, middle and last frames."""
    from PIL import Image

    samples = [frames[0], frames[len(frames) // 2], frames[-1]]
    stride = math.ceil(math.sqrt(frames[0].width * frames[0].height / PALETTE_PIXELS))
    sheet = Image.fromarray(np.vstack([np.asarray(frame)[::stride, ::stride] for frame in samples]))
    palette = sheet.quantize(255 - EXACT_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=2)
    commonest = sorted(sheet.getcolors(sheet.width * sheet.height) or [])[-EXACT_COLOURS:]
    exact = np.ravel([colour for _, colour in commonest]).tolist()
    palette.putpalette(exact + (palette.getpalette() or []))
    return palette
