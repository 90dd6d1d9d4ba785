"""Rewrites the SVG that Qt makes, so that it looks the same in every viewer."""

import base64
import math
import re
from collections.abc import Callable
from html import unescape

from PySide6.QtGui import QImage, QPainterPath

from linearlens.gui.theme.look import font_of

# An image is enlarged to at most about this many pixels a side.
LARGEST_ENLARGEMENT = 2048
# An image that Qt drew without smoothing. The groups are the tag's start, width, height and data.
CRISP_IMAGE = re.compile(
    r'(<image [^>]*width="([\d.]+)" height="([\d.]+)"[^>]*"optimizeSpeed"[^>]*base64,)([^"]+)'
)
TEXT = re.compile(r"<text ([^>]*)>([^<]*)</text>")
ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')
# The SVG command for each `QPainterPath.ElementType`. A curve's later points need no letter.
COMMANDS = ("M", "L", "C", " ")
# The `font-weight` of text that is not bold.
NORMAL_WEIGHT = 400


def portable(drawing: str, png_of: Callable[[QImage], bytes]) -> str:
    """The SVG with its text as outlines, and its small images enlarged by nearest neighbour."""

    def enlarged(tag: re.Match[str]) -> str:
        """Enlarge an image now, as some viewers would blur it and blend a matrix's cells."""
        image = QImage.fromData(base64.b64decode(tag[4]))
        width, height = (
            pixels * max(1, math.ceil(min(float(shown), LARGEST_ENLARGEMENT) / pixels))
            for shown, pixels in ((tag[2], image.width()), (tag[3], image.height()))
        )
        return tag[1] + base64.b64encode(png_of(image.scaled(width, height))).decode()

    return CRISP_IMAGE.sub(enlarged, TEXT.sub(_outlined, drawing))


def _outlined(tag: re.Match[str]) -> str:
    """Replace a text element with outlines, as a viewer's own font would run words together.

    An invisible copy of the text is kept, so that it can be searched.
    """
    attributes = dict(ATTRIBUTE.findall(tag[1]))
    size = round(float(attributes["font-size"]))
    is_bold = int(attributes["font-weight"]) > NORMAL_WEIGHT
    font = font_of(attributes["font-family"], size, is_bold)
    shape = QPainterPath()
    shape.addText(float(attributes["x"]), float(attributes["y"]), font, unescape(tag[2]))
    points = map(shape.elementAt, range(shape.elementCount()))
    path = "".join(f"{COMMANDS[p.type.value]}{round(p.x, 2):g},{round(p.y, 2):g}" for p in points)
    colour = attributes["fill"]
    opacity = attributes["fill-opacity"]
    fill = f'fill="{colour}" fill-opacity="{opacity}" fill-rule="nonzero"'
    invisible = re.sub(r'fill-opacity="[^"]*"', 'fill-opacity="0"', tag[1])
    return f'<path {fill} stroke="none" d="{path}"/><text {invisible}>{tag[2]}</text>'
