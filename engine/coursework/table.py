"""A small matrix of numbers as a student sees it: on the terminal, in the window or on paper."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.explain.wording import significant

DIGITS = 5
# Numbers are rounded to this many decimals, so that a rounding error shows as 0.
DECIMALS = 7
WRONG_CELL = '<td style="color: #d1242f; outline: 1px solid"><b>{}</b></td>'


@dataclass(frozen=True)
class NumberTable:
    """A table of numbers as text.

    `names` label the rows, and `wrong` has each (row, column) to highlight.
    """

    title: str
    cells: list[list[str]]
    names: list[str] = field(default_factory=list)
    wrong: list[tuple[int, int]] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        title: str,
        values: ArrayLike,
        names: Sequence[str] = (),
        wrong: Sequence[tuple[int, int]] = (),
    ) -> "NumberTable":
        """Make a table from a matrix, or from a vector, which becomes a column."""
        matrix = np.asarray(values, float)
        rows = matrix.reshape(len(matrix), -1).tolist()
        cells = [[significant(round(value, DECIMALS), DIGITS) for value in row] for row in rows]
        return cls(title, cells, list(names), list(wrong))

    def as_html(self) -> str:
        """The table as HTML, for a notebook. A wrong number is bold as well as red."""
        rows = []
        for i, row in enumerate(self.cells):
            cells = (WRONG_CELL if (i, j) in self.wrong else "<td>{}</td>" for j in range(len(row)))
            rows.append(f"<tr>{''.join(cells).format(*row)}</tr>")
        return f"<table><caption>{html.escape(self.title)}</caption>{''.join(rows)}</table>"

    def __str__(self) -> str:
        width = max(len(text) for row in self.cells for text in row)
        rows = (
            "".join(
                f" {text:>{width}}{'*' if (i, j) in self.wrong else ' '}"
                for j, text in enumerate(row)
            )
            for i, row in enumerate(self.cells)
        )
        titles = [self.title, *[""] * (len(self.cells) - 1)]
        return "\n".join(f"  {t:<11}{row}".rstrip() for t, row in zip(titles, rows, strict=True))
