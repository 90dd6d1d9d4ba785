"""Paints the table of runs. Only its results are painted again during play."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from linearlens.engine.explain.comparison import RunColumn
from linearlens.engine.training.rates import Divergence
from linearlens.gui.painting.canvas import CENTRE, RIGHT, draw_box, draw_note, draw_text
from linearlens.gui.theme.look import Look, look_of
from linearlens.gui.widgets.figure import Figure
from linearlens.gui.widgets.zoom import TENTHS, zoomed

# Lengths are in pixels at scale 1.
GAP = 12
SWATCH = 26
LEAST_NAME = 70
TALLEST_ROW = 30
# Results are given the width of this text, so that the columns stay still as their numbers change.
USUAL_RESULT = "100.0%"
HINT = "Start a race, or pin this run, to compare it with others."


class Row(NamedTuple):
    number: int
    name: str
    colour: int
    is_current: bool
    divergence: Divergence | None


class Comparison(NamedTuple):
    rows: tuple[Row, ...]
    settings: tuple[RunColumn, ...]
    results: tuple[RunColumn, ...]


class RunsLayout(NamedTuple):
    """What fits: the rows, the settings, and the width of each column by its title."""

    look: Look
    rows: dict[int, Row]
    settings: tuple[RunColumn, ...]
    widths: dict[str, float]


class RunTable(Figure[RunsLayout]):
    """The table that compares runs. `left_out` names the columns and the runs that do not fit."""

    def __init__(self, go_to: Callable[[int], object]) -> None:
        super().__init__("Runs")
        self._go_to = go_to
        self.sheet = Comparison((), (), ())
        self.left_out: list[str] = []
        self._inside = QRectF()

    def show_sheet(self, sheet: Comparison) -> None:
        self.sheet = sheet
        plan = self._plan()
        self.left_out = [
            *(row.name for index, row in enumerate(sheet.rows) if index not in plan.rows),
            *(
                each.title
                for each in sheet.settings + sheet.results
                if each.title not in plan.widths
            ),
        ]
        self.show_content(plan)
        self.update_live()

    def paint_content(
        self, painter: QPainter, look: Look, rect: QRectF, content: RunsLayout
    ) -> None:
        look = content.look
        theme = content.look.theme
        heading, *places = self._row_rects(rect, content)
        names_end = rect.right() - sum(content.widths.values()) - look.px(GAP / 2)
        for row, place in zip(content.rows.values(), places, strict=True):
            if row.is_current and len(places) > 1:
                draw_box(painter, place, theme.selected, look.px(5))
            colour = look.run_colour(row.colour)
            thick = look.px(4)
            swatch = QRectF(place.left() + thick, place.center().y() - thick / 2, 4 * thick, thick)
            draw_box(painter, swatch, colour, thick / 2)
            words = place.adjusted(look.px(SWATCH), 0, names_end - rect.right(), 0)
            draw_text(painter, look, words, row.name, colour, bold=True)
            tip = f"{row.name}\n{row.divergence.reason}" if row.divergence else row.name
            self.add_spot(place, tip, partial(self._go_to, row.number))
        painter.fillRect(QRectF(rect.left(), heading.bottom() - 2, rect.width(), 1), theme.line)
        for column, strip in self._strips(rect, content, content.settings + self.sheet.results):
            place = strip.intersected(heading)
            draw_note(painter, look, place, column.title, RIGHT)
            self.add_spot(place, column.tip)
        self._paint_cells(painter, rect, content, content.settings)
        self._inside = rect
        self.live_rect = QRectF(rect)
        self.live_rect.setTop(heading.bottom())
        self.live_rect.setLeft(names_end + sum(content.widths[c.title] for c in content.settings))
        self.live_rect.setBottom(places[-1].bottom())
        if len(self.sheet.rows) == 1 and look.text_width(HINT, "small") < rect.width():
            below = rect.adjusted(0, places[0].bottom() - rect.top(), 0, 0)
            draw_note(painter, look, below, HINT, CENTRE)

    def paint_live(self, painter: QPainter, look: Look, rect: QRectF, content: RunsLayout) -> None:
        look = content.look
        places = self._row_rects(self._inside, content)[1:]
        for row, place in zip(content.rows.values(), places, strict=True):
            if row.is_current and len(places) > 1:
                # Repaint the current row's highlight, but only the part behind the results.
                painter.save()
                painter.setClipRect(rect.toAlignedRect(), Qt.ClipOperation.IntersectClip)
                draw_box(painter, place, look.theme.selected, look.px(5))
                painter.restore()
        self._paint_cells(painter, self._inside, content, self.sheet.results)

    def _paint_cells(
        self, painter: QPainter, rect: QRectF, plan: RunsLayout, columns: tuple[RunColumn, ...]
    ) -> None:
        look = plan.look
        places = self._row_rects(rect, plan)[1:]
        for column, strip in self._strips(rect, plan, columns):
            for (index, row), place in zip(plan.rows.items(), places, strict=True):
                text = column.cells[index]
                colour = look.theme.ink
                if column in plan.settings:
                    colour = look.theme.muted
                elif row.divergence and column is columns[1]:
                    text = "diverged"
                    colour = look.theme.bad
                cell = strip.intersected(place)
                bold = index in column.best
                draw_text(painter, look, cell, text, colour, align=RIGHT, bold=bold)

    def _row_rects(self, rect: QRectF, plan: RunsLayout) -> list[QRectF]:
        """The rectangles of the heading row and of each run's row."""
        count = len(plan.rows) + 1
        height = min(rect.height() // count, plan.look.px(TALLEST_ROW))
        return [
            QRectF(rect.left(), rect.top() + i * height, rect.width(), height) for i in range(count)
        ]

    def _strips(
        self, rect: QRectF, plan: RunsLayout, columns: tuple[RunColumn, ...]
    ) -> list[tuple[RunColumn, QRectF]]:
        """Each of `columns` that fits, with its rectangle."""
        strips = {}
        x = rect.right() - sum(plan.widths.values()) - plan.look.px(GAP / 2)
        for title, width in plan.widths.items():
            strips[title] = QRectF(x, rect.top(), width, rect.height())
            x += width
        return [(column, strips[column.title]) for column in columns if column.title in strips]

    def _plan(self) -> RunsLayout:
        """Use the largest text at which everything fits.

        If none does, drop the least important columns.
        """
        rows, settings, results = self.sheet
        base = look_of(self)
        margins = base.px(2 * GAP)
        space = self.width() - margins
        height = self.height() - margins / 2
        widths = {each.title: _width(base, each, each.cells) for each in settings} | {
            each.title: _width(base, each, (USUAL_RESULT,)) for each in results
        }
        widths[results[1].title] = _width(base, results[1], ("diverged",))
        widths[results[0].title] = _width(base, results[0], (USUAL_RESULT, *results[0].cells))
        names = base.px(SWATCH) + max(base.text_width(row.name, bold=True) for row in rows)
        needed = min(names, max(base.px(SWATCH + LEAST_NAME), space / 3))
        for column in (*reversed(settings), results[2], results[0]):
            if needed + sum(widths.values()) > space and column is not results[-1]:
                del widths[column.title]
        line = base.line_height()
        most = min(space / (names + sum(widths.values())), height / (1.5 * line * (len(rows) + 1)))
        zoom = next((each for each in TENTHS if each <= most), 1.0)
        kept = sorted(range(len(rows)), key=lambda index: not rows[index].is_current)
        return RunsLayout(
            zoomed(base, zoom),
            {index: rows[index] for index in sorted(kept[: max(1, int(height // line) - 1)])},
            tuple(column for column in settings if column.title in widths),
            {title: width * zoom for title, width in widths.items()},
        )


def _width(look: Look, column: RunColumn, cells: tuple[str, ...]) -> float:
    widest = max(look.text_width(cell, bold=True) for cell in cells)
    return max(widest, look.text_width(column.title, "small")) + look.px(GAP)
