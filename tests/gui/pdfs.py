"""Slides for the tests to include."""

from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

COLOURS = ["#ff0000", "#00ff00", "#0000ff"]


def write_pdf(path, count=3, width=480):
    """Each page is red, green or blue, with a heading, small print and a thin black bar."""
    writer = PdfWriter()
    font = _named(Type=NameObject("/Font"), Subtype=NameObject("/Type1"))
    font |= _named(BaseFont=NameObject("/Helvetica"))
    for index in range(count):
        page = writer.add_blank_page(width, 270)
        page[NameObject("/Resources")] = _named(Font=_named(F=font))
        colour = " ".join("01"[index % 3 == channel] for channel in range(3))
        content = StreamObject()
        content.set_data(
            f"{colour} rg 0 0 {width} 270 re f 0 g 10 0 1 20 re f "
            f"BT /F 6 Tf 20 260 Td (Week 3) Tj /F 18 Tf 0 -25 Td (Topic {index + 1}) Tj ET".encode()
        )
        page.replace_contents(content)
    writer.write(path)
    return path


def _named(**values):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})
