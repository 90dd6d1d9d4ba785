"""A table's examples as a CSV file that loads again with the same splits."""

from collections.abc import Iterator

from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.common.spreadsheets import as_text, csv_text
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.data.readers.tables.exported import LAST_TITLES, class_cells


def table_csv(data: Dataset, progress: Progress = silent) -> bytes:
    """The values as loaded, then each row's class and split."""
    return csv_text(_rows(data, progress)).encode("utf-8-sig")


def _rows(data: Dataset, progress: Progress) -> Iterator[list[object]]:
    cells = class_cells(data.class_names)
    classes = [cells[name] for name in data.class_names]
    columns = data.feature_names or [f"x{number + 1}" for number in range(data.shape[0])]
    yield [*map(as_text, columns), *LAST_TITLES]
    for name, split in data.splits.items():
        for row, (values, label) in enumerate(zip(split.x, split.y, strict=True)):
            progress(row / len(split))
            yield [*values, classes[label], name]
