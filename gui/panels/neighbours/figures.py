"""Paints the query, its neighbours' vote, and the costs of kNN beside the linear model's."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from linearlens.engine.data.dataset import SplitName
from linearlens.engine.data.listing import counted
from linearlens.engine.explain.wording import example_title, significant
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.neighbours import Costs, Neighbours
from linearlens.gui.painting.canvas import CENTRE, RIGHT, draw_class_label, draw_segment, draw_text
from linearlens.gui.painting.pictures import draw_example
from linearlens.gui.painting.rects import centred, cut_bottom, cut_left, cut_right, cut_top, tiles
from linearlens.gui.panels.shared.class_bars import ClassBars
from linearlens.gui.panels.shared.prediction import draw_headline
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.figure import Figure

# The least width of a column of votes, at scale 1.
VOTE_WIDTH = 135


class Query(NamedTuple):
    inputs: Inputs
    split: SplitName
    row: int

    @property
    def label(self) -> int:
        return int(self.inputs.data.split(self.split).y[self.row])

    @property
    def title(self) -> str:
        return example_title(self.split, self.row)


@dataclass(frozen=True, eq=False)
class Vote:
    query: Query
    found: Neighbours
    picked: int | None

    @property
    def winner(self) -> int:
        return int(self.found.predictions[0])

    @property
    def tally(self) -> str:
        return f"{self.found.votes[0, self.winner]} of {self.found.rows.size}"


class QueryFigure(Figure[Query]):
    def __init__(self, select: Callable[[], object]) -> None:
        super().__init__("The query")
        self._select = select

    def paint_content(self, painter: QPainter, look: Look, rect: QRectF, content: Query) -> None:
        line = look.line_height("small")
        name = content.inputs.data.class_names[content.label]
        draw_segment(painter, rect.topRight(), rect.bottomRight(), look.pen(look.theme.line))
        cut_right(rect, look.px(7))
        side = min(rect.width(), rect.height() - 2 * line)
        rect = centred(rect, rect.width(), side + 2 * line)
        self.add_spot(rect, f"{content.title}: {name}. Its label is not used.", self._select)
        draw_text(painter, look, cut_top(rect, line), "query", None, "small", CENTRE, True)
        draw_class_label(
            painter, look, cut_bottom(rect, line), content.label, name, "small", CENTRE
        )
        draw_example(painter, look, rect, content.inputs, content.row, content.split)


class VoteFigure(Figure[Vote]):
    def __init__(self, pick: Callable[[int], object]) -> None:
        super().__init__("The vote")
        self._pick = pick

    def paint_content(self, painter: QPainter, look: Look, rect: QRectF, content: Vote) -> None:
        names = content.query.inputs.data.class_names
        votes = content.found.votes
        label = content.query.label
        winner = content.winner
        tied = bool((votes == votes.max()).sum() > 1)
        headline = f"{names[winner]} wins {'a tie' if tied else 'the vote'}, {content.tally}"
        keys = ["a tie goes to the first class", "votes"] if tied else ["votes"]
        row = cut_top(rect, look.line_height() + look.px(3))
        self.add_spot(row, f"{headline}. The correct class is {names[label]}.")
        draw_headline(painter, look, row, headline, winner == label, keys)
        voted = sorted({label, *content.found.labels[0].tolist()}, key=lambda k: (-votes[0, k], k))
        rows = max(1, int(rect.height() // look.line_height("small")))
        columns = min(math.ceil(len(voted) / rows), max(1, int(rect.width() / look.px(VOTE_WIDTH))))
        space = rows * columns
        pooled = None
        if len(voted) > space:
            voted = [klass for klass in voted if votes[0, klass]]
        if len(voted) > space:
            # Pool the remaining classes in the last bar, so that the bars always add up to k.
            rest = voted[space - 1 :]
            pooled = len(names)
            names = [*names, f"{len(rest)} others"]
            votes = np.append(votes, [[votes[0, rest].sum()]], axis=1)
            voted[space - 1 :] = [pooled]
        bars = ClassBars(votes, names, content.picked, self._pick, pooled=pooled)
        self.spots += bars.draw_columns(painter, look, rect, voted, columns)


def bytes_text(count: float) -> str:
    return _scaled(count, ((1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1, "bytes")))


def seconds_text(seconds: float) -> str:
    return _scaled(seconds, ((1, "s"), (1e-3, "ms"), (1e-6, "µs")))


def ratio_text(ratio: float) -> str:
    return f"{ratio:,.0f}" if ratio >= 10 else significant(ratio, 2)


def _numbers(count: int, nbytes: int) -> str:
    each = round(nbytes / count)
    # The division may not be exact, because a label takes more bytes than a pixel.
    of = " of" if each * count == nbytes else ", most of"
    return f"{count:,} numbers{of} {counted(each, 'byte')}"


def _scaled(value: float, units: tuple[tuple[float, str], ...]) -> str:
    size, name = next((unit for unit in units if value >= unit[0] * 0.9995), units[-1])
    return f"{significant(value / size)} {name}"


class CostFigure(Figure[Costs]):
    def __init__(self) -> None:
        super().__init__("Memory and time of kNN and of the linear model")

    def paint_content(self, painter: QPainter, look: Look, rect: QRectF, content: Costs) -> None:
        rect = centred(rect, rect.width(), look.line_height() * 15)
        memory, time = tiles(rect, 2, 1, look.line_height() * 0.6)
        knn, linear = content
        kept = (
            (
                f"keeps every training example: {_numbers(knn.numbers, knn.nbytes)}",
                "keeps every example",
            ),
            (
                f"keeps only its weights: {_numbers(linear.numbers, linear.nbytes)}",
                "keeps its weights",
            ),
        )
        done = (
            ("measures the distance to every example", "measures every distance"),
            ("takes one weighted sum for each class", "one sum for each class"),
        )
        sizes = (knn.nbytes, linear.nbytes)
        times = (knn.seconds, linear.seconds)
        self._pair(painter, look, memory, "Memory", sizes, bytes_text, kept)
        self._pair(painter, look, time, "Time for one prediction", times, seconds_text, done)
        self.add_spot(time, "Measured on this computer just now: the best of a few tries.")

    def _pair(
        self,
        painter: QPainter,
        look: Look,
        rect: QRectF,
        title: str,
        values: tuple[float, float],
        write: Callable[[float], str],
        reasons: tuple[tuple[str, ...], ...],
    ) -> None:
        theme = look.theme
        ratio = ratio_text(values[0] / values[1])
        keys = [f"kNN takes {ratio} times as much", f"{ratio} times as much", f"{ratio} ×"]
        head = cut_top(rect, look.line_height() * 1.2, rect.height() * 0.04)
        draw_headline(painter, look, head, title, None, keys)
        rows = zip(("kNN", "linear"), (theme.warm, theme.accent), values, reasons, strict=True)
        for place, (name, colour, value, reason) in zip(tiles(rect, 2, 1), rows, strict=True):
            words = cut_top(place, look.line_height("small"))
            label = cut_left(words, look.text_width(f"{name} ", "small", True))
            draw_text(painter, look, label, name, colour, "small", bold=True)
            draw_text(painter, look, words, look.fitting(words.width(), *reason), None, "small")
            bar = cut_top(place, min(place.height() * 0.85, look.line_height() * 1.1))
            number = cut_right(bar, look.text_width("000 bytes", bold=True))
            draw_text(painter, look, number, write(value), colour, align=RIGHT, bold=True)
            painter.fillRect(bar, QColor(theme.inset))
            length = max(look.px(1), bar.width() * value / max(values))
            painter.fillRect(cut_left(bar, length), QColor(colour))
