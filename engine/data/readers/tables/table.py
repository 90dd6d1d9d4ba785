"""A table as named columns, whatever format it came in."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from linearlens.engine.data.dataset import Skipped, SplitName
from linearlens.engine.data.files import clean_name
from linearlens.engine.data.readers.tables.columns import Column


@dataclass
class Table:
    columns: list[Column] = field(default_factory=list)
    # Each row's number in its file, which counts lines or rows.
    lines: list[int] = field(default_factory=list)
    unit: str = "row"
    has_header: bool = True
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The column that the file's own layout marks as the label, and the names of its numbers.
    usual_label: Column | None = None
    class_names: list[str] = field(default_factory=list)
    # For tables that were joined: each row's file or sheet, and its split.
    origins: list[str] = field(default_factory=list)
    splits: list[SplitName] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        """Where the user will find this row."""
        return f"{self.origins[row] if self.origins else ''} {self.unit} {self.lines[row]}".strip()

    def skip(self, row: int, reason: str, kind: Literal["row", "value"] = "row") -> Skipped:
        return Skipped(self.place(row), reason, kind)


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
