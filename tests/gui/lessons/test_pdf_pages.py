"""A lesson that includes pages of a PDF. Another library writes the PDFs and reads the results."""

import io
import re
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader, PdfWriter
from pypdf.annotations import Text
from PySide6.QtCore import QSize

from linearlens.engine import LensError
from linearlens.gui.cli.main import main
from linearlens.gui.lessons.editor.draft import Draft
from linearlens.gui.lessons.handout import make_handout
from linearlens.gui.lessons.reading import open_lesson
from linearlens.gui.painting.pdf import Pdf, PdfPage
from linearlens.gui.plots.ink import InkLayer
from tests.gui.lessons.test_include import slide, titles, write
from tests.gui.pdfs import COLOURS, write_pdf
from tests.gui.support import hit
from tests.gui.test_docs import ROOT


def colour_on_show(window):
    image = window.stage.panels["page"].grab().toImage()
    return image.pixelColor(image.rect().center()).name()


def colours_in(opened):
    pages = (opened.files.page(scene.options["page"]["file"]) for scene in opened.lesson.scene)
    return [page.draw(QSize(64, 64)).pixelColor(32, 20).name() for page in pages]


def test_each_page_is_a_scene_and_one_file_holds_them(tmp_path):
    write_pdf(tmp_path / "old.pdf")
    opened = open_lesson(write(tmp_path / "a.toml", "include = 'old.pdf'\nonly = [3, 1]"))
    assert titles(opened.lesson) == ["Page 3", "Page 1"]
    Draft(opened).write(tmp_path / "a.lesson")
    (tmp_path / "old.pdf").unlink()
    assert colours_in(open_lesson(str(tmp_path / "a.lesson"))) == [COLOURS[2], COLOURS[0]]
    names = zipfile.ZipFile(tmp_path / "a.lesson").namelist()
    assert sum(name.endswith(".pdf") for name in names) == 1


def locked(content, password="secret"):
    writer, out = PdfWriter(clone_from=io.BytesIO(content)), io.BytesIO()
    writer.encrypt(password, "owner", algorithm="RC4-128")
    writer.write(out)
    return out.getvalue()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (locked, r"line 3 .*old.pdf is locked with a password"),
        (lambda content: content[: len(content) // 2], "old.pdf is damaged"),
        (lambda content: content[:-30], "old.pdf is damaged"),
        (lambda content: b"", "old.pdf is damaged"),
        (lambda content: b"<html>Please log in</html>", "old.pdf is damaged, or is not a PDF"),
        (lambda content: locked(content, ""), r"line 4 .*no page 4: .* from 1 to 3"),
    ],
)
def test_a_pdf_that_cannot_be_used_says_why(tmp_path, spoil, message):
    path = write_pdf(tmp_path / "old.pdf")
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(LensError, match=message):
        open_lesson(write(tmp_path / "a.toml", "include = 'old.pdf'\nonly = [4]"))


def test_the_manuals_lecture_opens(tmp_path):
    manual = (ROOT / "docs" / "lessons.md").read_text("utf-8")
    (tmp_path / "week.toml").write_text(re.search(r"title = 'Week 3'[^`]*", manual)[0], "utf-8")
    write_pdf(tmp_path / "old-slides.pdf", count=5)
    expected = ["Page 1", "Page 2", "Page 5", *titles(open_lesson("svm-loss").lesson)[:2]]
    assert titles(open_lesson(str(tmp_path / "week.toml")).lesson) == expected


def test_a_heading_is_the_largest_type(tmp_path):
    pdf = Pdf.read(write_pdf(tmp_path / "old.pdf"))
    assert [pdf.page(n).heading() for n in (1, 3)] == ["Topic 1", "Topic 3"]


def test_a_handout_holds_only_the_pixels_of_the_pages_that_are_played(tmp_path):
    writer = PdfWriter(clone_from=write_pdf(tmp_path / "private.pdf"))
    writer.add_annotation(0, Text(rect=(5, 5, 20, 20), text="Remind them"))
    writer.add_attachment("marks.csv", b"Ann,71")
    writer.add_metadata({"/Author": "Dr Hidden"})
    writer.write(tmp_path / "private.pdf")
    skipped = (
        "title = 'S'\nskip = true\npanels = ['page']\noptions.page.file = 'private.pdf#page=2'"
    )
    source = write(tmp_path / "a.toml", "include = 'private.pdf'\nonly = [1]", skipped)
    make_handout(open_lesson(source)).contents.write(out := tmp_path / "out.lesson")
    assert colours_in(open_lesson(str(out))) == [COLOURS[0]]
    archive = zipfile.ZipFile(out)
    (member,) = (name for name in archive.namelist() if name != "lesson.json")
    content = archive.read(member) + archive.read("lesson.json")
    assert not any(word in content for word in (b"Remind", b"marks", b"Hidden", b"private"))
    (page,) = PdfReader(io.BytesIO(archive.read(member))).pages
    assert (page.extract_text(), page.annotations) == ("", None)
    assert [each.image.size for each in page.images] == [(3840, 2160)]


def test_a_page_of_photographs_stays_small_in_a_handout(tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (270, 480, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / "photo.pdf")
    flat = Pdf.read(tmp_path / "photo.pdf").page(1).flattened()
    assert b"DCTDecode" in flat
    assert Pdf(flat, "").page(1).draw(QSize(480, 480)).size() == QSize(480, 270)


def test_threads_may_draw_at_once_from_more_files_than_stay_open(tmp_path):
    path = write_pdf(tmp_path / "old.pdf")
    pages = [Pdf.read(path).page(1 + n % 3) for n in range(9)] * 5
    with ThreadPoolExecutor(4) as pool:
        images = list(pool.map(lambda page: page.draw(QSize(64, 64)), pages))
    assert [image.pixelColor(32, 20).name() for image in images] == COLOURS * 15


@pytest.mark.parametrize("width", [360, 480])
def test_a_page_fills_a_4k_projector_and_has_sharp_edges(tmp_path, width):
    source, out = write_pdf(tmp_path / "old.pdf", width=width), tmp_path / "page.png"
    words = ["--lesson", str(source), "--present", "--size", "3840x2160", "--out", str(out)]
    assert main(["render", *words]) == 0
    pixels = np.asarray(Image.open(out).convert("RGB"))
    is_red = (pixels == (255, 0, 0)).all(axis=2)
    assert is_red[1080].sum() == width * 8
    assert is_red[:, 1920 + width * 3].all()
    # The black bar is a point wide, which is eight pixels. Enlarging a picture would blur it.
    left = 1920 - width * 4
    assert pixels[2100, left + 78 : left + 90, 0].tolist() == [255] * 2 + [0] * 8 + [255] * 2


def test_the_next_page_is_drawn_before_it_is_asked_for(window_on, tmp_path, monkeypatch):
    window, drawn, draw = window_on("worked-svm"), [], PdfPage.draw
    window.player.animates = False

    def note(page, space):
        drawn.append((page.number, threading.current_thread() is threading.main_thread()))
        return draw(page, space)

    window.presenter.start(full_screen=False)
    write_pdf(tmp_path / "old.pdf")
    window.session.settle()
    monkeypatch.setattr(PdfPage, "draw", note)
    window.player.open(write(tmp_path / "a.toml", slide("Mine"), "include = 'old.pdf'"))
    window.session.settle()
    assert drawn == [(1, False), (2, False)]
    for colour in COLOURS:
        hit(window, "PgDown")
        assert colour_on_show(window) == colour
    assert drawn == [(1, False), (2, False), (3, False)]


def test_ink_stays_on_its_place_of_the_page_when_the_view_changes_shape(window_on, tmp_path):
    window = window_on("worked-svm")
    window.player.open(str(write_pdf(tmp_path / "old.pdf", width=360)))
    window.session.settle()
    panel = window.stage.panels["page"]
    frame, shift = panel.canvas.frame, panel.mapTo(window.audience, panel.rect().topLeft())
    corners = np.array(frame.adjusted(1, 1, -1, -1).getCoords()).reshape(2, 2)
    window.ink.sheet.drawn.emit("pen", corners + shift.toTuple())
    window.presenter.start(full_screen=False)
    window.session.settle()
    ((_, pixels, _),) = panel.findChild(InkLayer).placed()
    assert panel.canvas.frame != frame
    assert pixels.ravel() == pytest.approx(panel.canvas.frame.getCoords(), abs=2)


def test_a_deck_has_the_pages_among_the_scenes(tmp_path):
    write_pdf(tmp_path / "old.pdf")
    source = write(tmp_path / "a.toml", "include = 'old.pdf'\nonly = [2]", slide("Mine"))
    assert main(["render", "--lesson", source, "--deck", "--out", str(tmp_path / "d.pdf")]) == 0
    first, second = PdfReader(tmp_path / "d.pdf").pages
    (image,) = (each.image for each in first.images)
    assert (image.size, image.getpixel((1280, 720))[:3]) == ((2560, 1440), (0, 255, 0))
    assert first.extract_text() == ""
    assert "2 of 2" in " ".join(second.extract_text().split())
