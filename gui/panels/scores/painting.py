"""Paints a score sheet into the rectangles that the layout gives it."""

from collections.abc import Iterator

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from linearlens.engine.explain.score_table import COVERED, REGULARIZATION, ScoreSheet
from linearlens.engine.explain.wording import significant
from linearlens.gui.painting.canvas import (
    CENTRE,
    LEFT,
    RIGHT,
    draw_box,
    draw_class_label,
    draw_note,
    draw_polygon,
    draw_text,
    draw_tick_or_cross,
)
from linearlens.gui.painting.pictures import draw_example, fitted
from linearlens.gui.painting.rects import around, tiles
from linearlens.gui.painting.typeset import BREAK, Digits, Paragraph, Piece, Tex, Words
from linearlens.gui.panels.scores.formula import GLUE, versions
from linearlens.gui.panels.scores.layout import HEADING, KEY_MARK, CellRects
from linearlens.gui.session.selection import Selection
from linearlens.gui.theme.look import Look, TextSize, faded

# Names from the longest to the shortest, for wherever the full word does not fit.
REGULARIZATION_NAMES = REGULARIZATION, "reg. loss", "reg."
AS_ZEROS = str.maketrans("123456789", "0" * 9)
# A narrow character's width and a line's height, as multiples of the text size.
NARROW_CHARACTER = 0.38
LINE_HEIGHT = 1.36


def frame_key(sheet: ScoreSheet, places: CellRects, selection: Selection) -> object:
    """All that `paint_frame` depends on."""
    titles = [line.title for line in sheet.lines]
    rows = sheet.form, sheet.classes, titles, sheet.settings
    return sheet.inputs, sheet.examples, rows, vars(places), selection


def paint_frame(
    painter: QPainter, sheet: ScoreSheet, places: CellRects, selection: Selection
) -> None:
    """Paint what does not depend on the scores: background, key, headings and labels."""
    look = places.look
    _paint_background(painter, look, sheet, places, selection)
    _paint_key(painter, look, places)
    _paint_heads(painter, look, sheet, places)
    _paint_labels(painter, look, sheet, places, selection.klass)


def paint_numbers(
    painter: QPainter, sheet: ScoreSheet, places: CellRects, notes: list[str]
) -> None:
    look = places.look
    _paint_predictions(painter, look, sheet, places)
    _paint_cells(painter, look, sheet, places)
    if places.has_side:
        _paint_side(painter, look, sheet, places.figures, notes)
    else:
        _paint_figures(painter, look, sheet, places.figures)
    if places.note.height():
        note = look.fitting(places.note.width(), *notes)
        draw_note(painter, look, places.note, note)
    for paragraph, space in written_sums(sheet, places):
        paragraph.paint(painter, space, LEFT)


def written_sums(sheet: ScoreSheet, places: CellRects) -> Iterator[tuple[Paragraph, QRectF]]:
    """Each loss's written sum, in the fullest version that fits its share of the space."""
    if places.sum.isEmpty():
        return
    spaces = tiles(places.sum, len(sheet.workings), 1)
    for working, space in zip(sheet.workings, spaces, strict=True):
        # Skip versions with too many characters, which is far faster than typesetting them.
        pixels = places.look.text_px()
        most = (
            space.width()
            / (NARROW_CHARACTER * pixels)
            * max(1, (space.height() + 2) // (LINE_HEIGHT * pixels))
        )
        paragraph = Paragraph([], places.look, space.width())
        for pieces in versions(sheet, working):
            if sum(len(piece.text) for piece in pieces if not isinstance(piece, Tex)) > most:
                continue
            paragraph = Paragraph(pieces, places.look, space.width())
            fits = paragraph.height <= space.height() + 2 and paragraph.width <= space.width()
            # A sum may wrap only if it has all its terms. Otherwise, try a shorter version.
            is_whole = not any("…" in piece.text for piece in pieces if isinstance(piece, Digits))
            wraps = len(paragraph.lines) > 1 + pieces.count(BREAK)
            if fits and (is_whole or not wraps):
                break
        yield paragraph, space


def _paint_background(
    painter: QPainter, look: Look, sheet: ScoreSheet, places: CellRects, selection: Selection
) -> None:
    theme = look.theme
    parts = len(sheet.parts)
    for index, example in enumerate(sheet.examples):
        if example == (selection.split, selection.row) and places.lights_pick:
            draw_box(painter, places.column(index), theme.selected, look.px(6))
        elif index:
            edge = QRectF(round(places.column(index).left()), places.head, 1, 0)
            edge.setBottom(places.edges[-1])
            painter.fillRect(edge, QColor(theme.line))
    if selection.klass in sheet.classes:
        row = places.label(sheet.classes.index(selection.klass))
        row.setRight(places.right)
        draw_box(painter, row, faded(theme.accent, 0.1), look.px(4))
    painter.fillRect(QRectF(0, places.edges[0] - 1, places.right, 1), QColor(theme.line))
    painter.fillRect(QRectF(0, places.rule, places.right, look.px(1)), QColor(theme.axis))
    for index, label in enumerate(sheet.scores.labels):
        if label in sheet.classes:
            cell = places.cell(sheet.classes.index(label), index * parts)
            slack = max(0.5, (cell.height() - look.px(19)) / 2)
            _draw_correct(painter, look, cell.adjusted(0, slack, 0, -slack))


def _paint_predictions(painter: QPainter, look: Look, sheet: ScoreSheet, places: CellRects) -> None:
    data = sheet.inputs.data
    parts = len(sheet.parts)
    shape = data.shape[:2] if data.is_images else (1, 1)
    for index, predicted in enumerate(sheet.scores.predicted.tolist()):
        picture = fitted(_picture_space(look, places, index), *shape)
        mark = QPointF(picture.right() + look.px(8), picture.center().y())
        draw_tick_or_cross(painter, look, mark, sheet.scores.is_right(index))
        if predicted in sheet.classes:
            cell = places.cell(sheet.classes.index(predicted), index * parts)
            _draw_predicted(painter, look, QPointF(cell.left() + look.px(4.5), cell.center().y()))


def _draw_correct(painter: QPainter, look: Look, rect: QRectF) -> None:
    draw_box(painter, rect, look.theme.surface, look.px(3), look.pen(look.theme.good, 1.1))


def _draw_predicted(painter: QPainter, look: Look, centre: QPointF) -> None:
    corners = (-2.5, -3.5), (2.5, 0), (-2.5, 3.5)
    draw_polygon(painter, (centre + QPointF(*at) * look.scale for at in corners), look.theme.ink)


def _paint_key(painter: QPainter, look: Look, places: CellRects) -> None:
    line = look.line_height("small")
    indent = look.px(KEY_MARK - 2)
    for row, text in ((2, "correct"), (1, "predicted")):
        place = QRectF(indent, places.head - row * line - look.px(2), places.left - indent, line)
        draw_note(painter, look, place, text)
        centre = QPointF(look.px(5), place.center().y())
        if text == "correct":
            _draw_correct(painter, look, around(centre, 2 * look.px(4), 2 * look.px(4)))
        else:
            _draw_predicted(painter, look, centre)


def _picture_space(look: Look, places: CellRects, index: int) -> QRectF:
    inset = look.px(4) + look.px(11)
    space = places.column(index).adjusted(inset, look.px(2), -inset, 0)
    text = HEADING * look.scale * (places.has_titles + (not places.stacked))
    space.setBottom(places.head - text - look.px(2) * places.has_titles)
    return space


def _paint_heads(painter: QPainter, look: Look, sheet: ScoreSheet, places: CellRects) -> None:
    line = HEADING * look.scale
    for index, (split, row) in enumerate(sheet.examples):
        frame = _picture_space(look, places, index)
        draw_example(painter, look, frame, sheet.inputs, row, split)
        space = frame.adjusted(-look.px(11), 0, look.px(11), 0)
        if places.has_titles:
            place = QRectF(space.left(), space.bottom() + look.px(1), space.width(), line)
            draw_text(painter, look, place, sheet.titles[index], None, "small", CENTRE)
        # Until something is revealed, leave out the headings of the empty columns.
        parts = sheet.parts if sheet.form.reveal or sheet.form.asks_terms else sheet.parts[:1]
        for offset, part in enumerate(() if places.stacked else parts):
            left, width = places.span(index * len(sheet.parts) + offset)
            place = QRectF(left - look.px(8), places.head - line - 1, width + look.px(5), line)
            draw_note(painter, look, place, sheet.heading(part), RIGHT)


def _paint_labels(
    painter: QPainter, look: Look, sheet: ScoreSheet, places: CellRects, picked: int | None
) -> None:
    weights = sheet.settings.class_factors
    size = places.text_size
    for index, (kind, title, _, klass) in enumerate(sheet.lines):
        place = places.label(index).adjusted(0, 0, -look.px(2), 0)
        if klass is None:
            colour = None if kind == "loss" else look.theme.muted
            draw_text(painter, look, place, title, colour, size, bold=kind == "loss")
            continue
        for offset, part in enumerate(sheet.parts[1:] if places.stacked else (), start=1):
            under = places.label(index, offset).adjusted(look.px(13), 0, 0, 0)
            draw_note(painter, look, under, sheet.heading(part))
        if weights and weights[klass] != 1:
            factor = f"×{significant(weights[klass])}"
            draw_text(painter, look, place, factor, look.theme.violet, "small", RIGHT)
            place.adjust(0, 0, -look.text_width(factor, "small") - look.px(2), 0)
        draw_class_label(painter, look, place, klass, title, size, bold=klass == picked)


def _paint_cells(painter: QPainter, look: Look, sheet: ScoreSheet, places: CellRects) -> None:
    """Paint the cells grouped by style, because changing font and pen is slower than drawing."""
    parts = sheet.parts
    labels = sheet.scores.labels.tolist()
    size = places.text_size
    count = len(parts)
    inset = look.px(3)
    drop = look.text_px(size) * 0.36
    rights = [sum(places.span(place)) - inset for place in range(len(labels) * count)]
    groups: dict[tuple[str, bool], list[tuple[float, float, str]]] = {}
    for index, (kind, _, cells, klass) in enumerate(sheet.lines):
        bands = (places.band(index, part) for part in range(count))
        baselines = [round(top + height / 2 + drop) for top, height in bands]
        for place, text in enumerate(cells):
            if not text:
                continue
            part = parts[place % count]
            is_true = klass == labels[place // count]
            style = _cell_style(look, text, kind, part, is_true, count)
            if places.squeezed:
                cell = places.cell(index, place).adjusted(0, 0, -inset, 0)
                draw_text(painter, look, cell, text, style[0], size, RIGHT, style[1])
                continue
            groups.setdefault(style, []).append((rights[place], baselines[place % count], text))
    for (colour, bold), texts in groups.items():
        painter.setFont(look.font(size, bold))
        painter.setPen(QColor(colour))
        # All digits have the same width, so replace them with zeros and measure each pattern once.
        shapes = [text.translate(AS_ZEROS) for _, _, text in texts]
        widths = {shape: look.text_width(shape, size, bold) for shape in set(shapes)}
        for (right, y, text), shape in zip(texts, shapes, strict=True):
            painter.drawText(QPointF(right - widths[shape], y), text)


def _cell_style(
    look: Look, text: str, kind: str, part: str, is_true_class: bool, part_count: int
) -> tuple[str, bool]:
    """A cell's colour, and whether it is bold. `kind` is its row's, and `part` its column's."""
    theme = look.theme
    if text == COVERED:
        return theme.muted, False
    if kind in ("loss", "weighted"):
        is_weight = part == "score" and part_count > 1
        return (theme.violet, False) if is_weight else (theme.ink, True)
    if part == "score":
        return theme.ink, is_true_class
    adds_loss = text != "0" if part == "hinge" else part == "p" and is_true_class
    return theme.warm if adds_loss else theme.muted, adds_loss and part == "p"


def _paint_side(
    painter: QPainter, look: Look, sheet: ScoreSheet, space: QRectF, notes: list[str]
) -> None:
    """Paint the side column from the bottom up, so that the figures stand beside the losses."""
    bottom = space.bottom()

    def take(height: float) -> QRectF:
        nonlocal bottom
        bottom -= height
        return QRectF(space.left(), bottom, space.width(), height)

    for title, text, over, _ in reversed(sheet.summaries):
        if not over:
            place = take(look.line_height())
            draw_text(painter, look, place, text, align=RIGHT, bold=title == "total")
            place.adjust(0, 0, -look.text_width(text, bold=True) - look.px(3), 0)
            names = REGULARIZATION_NAMES if title == REGULARIZATION else (title,)
            draw_note(painter, look, place, look.fitting(place.width(), *names))
            continue
        place = take(look.line_height("large"))
        draw_text(painter, look, place, text, look.theme.accent, "large", LEFT, bold=True)
        words = [Words(title, bold=True), BREAK, Words(over, "muted")]
        paragraph = Paragraph(words, look, space.width(), "small")
        paragraph.paint(painter, take(paragraph.height))
        take(look.px(4))
    for text in notes:
        paragraph = Paragraph([Words(text, "muted")], look, space.width(), "small")
        if space.top() + paragraph.height <= bottom:
            paragraph.paint(painter, QRectF(space.left(), space.top(), space.width(), 0))
            break


def _paint_figures(painter: QPainter, look: Look, sheet: ScoreSheet, space: QRectF) -> None:
    """Paint the overall losses under the table, in the fullest wording that fits."""
    styles: tuple[tuple[int, TextSize], ...] = (0, "formula"), (0, "body"), (1, "body"), (2, "body")
    for brief, size in styles:
        pieces: list[Piece] = []
        for title, text, _, names in sheet.summaries:
            if names:
                if pieces:
                    pieces.append(BREAK)
                pieces += [Words(f"{names[brief]}: ", "muted"), Words(text, "accent", bold=True)]
            else:
                is_total = title != REGULARIZATION
                sign = sheet.total_sign if is_total else "+"
                name = title if is_total else REGULARIZATION_NAMES[brief].replace(" ", GLUE)
                pieces += [Words(f" {sign}{GLUE}{name}", "muted"), Words(GLUE + text)]
        paragraph = Paragraph(pieces, look, space.width(), size)
        if paragraph.height <= space.height() + 2:
            break
    paragraph.paint(painter, space)
