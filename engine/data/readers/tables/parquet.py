"""Parquet, read by pyarrow. Its columns may hold pictures, as the Hugging Face Hub's do."""

import json
from collections.abc import Iterator
from typing import Any

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data import limits
from linearlens.engine.data.files import File, clean_name, in_memory
from linearlens.engine.data.readers.libraries import using
from linearlens.engine.data.readers.tables.columns import CELL_END, Column
from linearlens.engine.data.readers.tables.table import Table, column_names


def read(file: File, progress: Progress) -> Table:
    with using("pyarrow.parquet", "a Parquet file", file) as parquet, file.open() as stream:
        opened = parquet.ParquetFile(stream, page_checksum_verification=True)
        about = opened.metadata
        limits.check_size(about.num_rows, 8 * about.num_columns)
        groups = [about.row_group(number) for number in range(about.num_row_groups)]
        limits.check_bytes(sum(g.total_byte_size for g in groups))
        if not about.num_rows:
            raise LensError(f"{file.name} has no rows of data.")
        content = opened.read(use_threads=False)
        described = json.loads((content.schema.metadata or {}).get(b"huggingface", "{}"))
        features = described.get("info", {}).get("features", {})
        table = Table(lines=list(range(1, content.num_rows + 1)))
        flat = list(_flattened(content))
        limits.check_size(content.num_rows, 8 * len(flat))
        every_name = column_names(title for title, _ in flat)
        for names, (title, values) in zip(every_name, flat, strict=True):
            progress(len(table.columns) / len(flat))
            feature = features.get(title)
            classes = feature.get("names", ()) if isinstance(feature, dict) else ()
            table.columns.append(_column(names, values, list(map(clean_name, classes)), file))
    return table


def _flattened(content: Any) -> Iterator[tuple[str, Any]]:
    """The columns, with one for each place in a list of numbers such as an embedding."""
    import pyarrow as pa
    import pyarrow.compute as pc

    for title, values in zip(content.column_names, content.columns, strict=True):
        kind = values.type
        if (
            not pa.types.is_dictionary(kind)
            and pa.types.is_floating(getattr(kind, "value_type", kind))
            and pa.types.is_nested(kind)
        ):
            lengths = pc.unique(pc.list_value_length(values)).to_pylist()
            if len(lengths) == 1 and lengths[0]:
                limits.check(lengths[0], limits.MAX_VALUES, "columns")
                for place in range(lengths[0]):
                    yield f"{title}[{place}]", pc.list_element(values, place)
                continue
        yield title, values


def _column(names: tuple[str, str], values: Any, classes: list[str], file: File) -> Column:
    import pyarrow as pa

    kind = values.type
    is_bytes = pa.types.is_binary(kind) or pa.types.is_large_binary(kind)
    if is_bytes or (pa.types.is_struct(kind) and kind.get_field_index("bytes") >= 0):
        cells = [{"bytes": cell} if is_bytes else cell or {} for cell in values.to_pylist()]
        # Older writers keep text as bytes too, but no picture is as short as a word.
        if not is_bytes or any(len(cell["bytes"] or b"") > 60 for cell in cells[:100]):
            return _pictures(names, cells, file)
    if classes:
        # The Hub hides a test split's labels as -1.
        named = dict(enumerate(classes))
        texts = [named.get(number) for number in values.to_pylist()]
    elif pa.types.is_nested(kind):
        texts = [str(cell) for cell in values.to_pylist()]
    else:
        texts = values.cast(pa.string()).to_pylist()
    return Column(*names, CELL_END.join((t or "").replace(CELL_END, "") for t in texts), classes)


def _pictures(names: tuple[str, str], cells: list[dict[str, Any]], file: File) -> Column:
    paths = [
        clean_name(cell.get("path") or "").replace("\\", "/").rpartition("/")[2] for cell in cells
    ]
    titles = [
        f"row {row} {path}".replace(CELL_END, "").strip() for row, path in enumerate(paths, 1)
    ]
    column = Column(*names, CELL_END.join(titles))
    column.pictures = [
        in_memory((*file.parts, title), content) if content else None
        for title, content in zip(titles, (cell.get("bytes") for cell in cells), strict=True)
    ]
    return column
