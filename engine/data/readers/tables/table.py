"""A table as named columns, whatever format it came in."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from linearlens.engine.data import limits
from linearlens.engine.data.dataset import Skipped, SplitName
from linearlens.engine.data.files import clean_name
from linearlens.engine.data.readers.tables.columns import CELL_END, Column

_BLOCK_CELLS = 200_000


@dataclass
class Table:
    columns: list[Column] = field(default_factory=list)
    # Each row's number in its file. `unit` is the word for it in messages: "line" or "row".
    lines: list[int] = field(default_factory=list)
    unit: str = "row"
    has_header: bool = True
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The column that the format marks as the label, and the class names for its numbers.
    usual_label: Column | None = None
    class_names: list[str] = field(default_factory=list)
    # Whether a column that the file never mentions is all zeros.
    is_sparse: bool = False
    # The shape of each example, where the file keeps its numbers in nested lists.
    nested_shape: tuple[int, ...] = ()
    # Each row's file or sheet, and its split, if this table was joined from several.
    origins: list[str] = field(default_factory=list)
    splits: list[SplitName] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        """Where the user will find this row."""
        return f"{self.origins[row] if self.origins else ''} {self.unit} {self.lines[row]}".strip()

    def skip(self, row: int, reason: str, kind: Literal["row", "value"] = "row") -> Skipped:
        return Skipped(self.place(row), reason, kind)


def columns_of(
    titles: list[str], rows: Iterator[list[str]], tick: Callable[[int], None]
) -> list[Column]:
    """Transpose rows into columns, one for each title. `tick` gets the count of rows so far."""
    text_blocks: list[list[str]] = [[] for _ in titles]
    count = 0
    while block := list(islice(rows, max(32, _BLOCK_CELLS // max(1, len(titles))))):
        count += len(block)
        tick(count)
        limits.check_size(count, 8 * len(titles))
        for own, cells in zip(text_blocks, zip(*block, strict=True), strict=True):
            own.append(CELL_END.join(cells))
    columns = []
    for (name, title), own in zip(column_names(titles), text_blocks, strict=True):
        columns.append(Column(name, title, CELL_END.join(own)))
        own.clear()
    return columns


def column_names(header: Iterable[str]) -> list[tuple[str, str]]:
    """Each column's name, which is unique and never empty, and its title."""
    names: list[tuple[str, str]] = []
    used: Counter[str] = Counter()
    for number, cell in enumerate(header):
        # np.savetxt puts "# " before a header.
        title = " ".join(clean_name(cell).split()).removeprefix("# ")
        name = stem = title or f"column {number + 1}"
        while used[name]:
            used[stem] += 1
            name = f"{stem} ({used[stem]})"
        used[name] += 1
        names.append((name, title))
    return names
