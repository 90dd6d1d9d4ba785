"""The images in an SVG or a PDF look as they do on the screen."""

import base64
import io
import re
import zlib
from xml.etree import ElementTree

import pytest
from PIL import Image

from linearlens.gui.export.pictures import picture_bytes
from linearlens.gui.panels import PANELS


def image_opacities(pdf):
    """The fill opacity in force as each image is drawn."""
    states = re.findall(rb"(\d+) 0 obj\s*<<\s*/ca ([\d.]+)", pdf)
    opacity = {b"/GSa": 1.0} | {b"/GState" + number: float(alpha) for number, alpha in states}
    page = re.search(rb"/Contents (\d+) 0 R", pdf)[1]
    stream = re.search(rb"\n" + page + rb" 0 obj.*?stream\n(.*)", pdf, re.DOTALL)[1]
    words, found, now = zlib.decompressobj().decompress(stream).split(), [], 1.0
    for word in words:
        now = opacity.get(word, now)
        found += [now] * (word == b"Do")
    return found


@pytest.mark.parametrize(
    ("panel", "options"),
    [*((key, {}) for key in PANELS), *(("pixels", {"view": v}) for v in ("channels", "vector"))],
)
def test_no_image_in_a_pdf_is_faded_or_lossy(stand, panel, options):
    data = "blobs" if panel == "plane" else "fashion"
    pdf = picture_bytes(stand(panel, data, steps=2, options=options).panel, "pdf")
    opacities = image_opacities(pdf)
    assert set(opacities) <= {1.0}
    assert bool(opacities) == (b"/Subtype /Image" in pdf)
    assert b"DCTDecode" not in pdf


def test_no_svg_viewer_can_blend_the_cells_of_a_matrix(stand):
    drawing = ElementTree.fromstring(picture_bytes(stand("confusion", steps=2).panel, "svg"))
    matrix = max(drawing.findall(".//{*}image"), key=lambda image: float(image.get("width")))
    content = matrix.get("{http://www.w3.org/1999/xlink}href").partition(",")[2]
    image = Image.open(io.BytesIO(base64.b64decode(content)))
    assert image.width >= float(matrix.get("width"))
    assert len(image.getcolors()) <= 10 * 10
